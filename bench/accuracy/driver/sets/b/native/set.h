/* The scenarios of set b, and the gateway that they run inside. */
#pragma once
#include "bench/accuracy/support/support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the run's clock, and loads a table of clients of about so many MiB as the baseline. */
void gateway_open(double seconds, double table_mib);

/* Logs a few requests, then acts as run_tick(). Only one thread may call it. */
bool gateway_tick(void);

/* Forks the workers, and waits for all of them to end well. */
void family_run(size_t workers, void (*work)(size_t number));

void play_aligned_descriptors(void);
void play_buffered_uploads(void);
void play_compacted_documents(void);
void play_copied_handlers(void);
void play_copied_settings(void);
void play_draining_work_list(void);
void play_outage_spool(void);
void play_poisoned_shard(void);
void play_resized_cache(void);
void play_shared_model(void);
void play_staged_jobs(void);
void play_static_counters(void);
void play_thread_contexts(void);
void play_undo_history(void);
void play_unfreed_patterns(void);

#ifdef __cplusplus
}
#endif
