/* The scenarios of set a, and the shop that most of them run inside. */
#pragma once
#include "bench/accuracy/support/support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the run's clock, and loads a product table of about so many MiB as the baseline. */
void shop_open(double seconds, double table_mib);

/* Answers a few lookups, then acts as run_tick(). Only one thread may call it. */
bool shop_tick(void);

void play_aborted_compression(void);
void play_buffer_free_list(void);
void play_fiber_stacks(void);
void play_interned_symbols(void);
void play_mailboxes(void);
void play_memtable(void);
void play_message_trees(void);
void play_order_book(void);
void play_orphaned_fragments(void);
void play_parked_importers(void);
void play_pinned_configurations(void);
void play_recycled_workers(void);
void play_refreshed_records(void);
void play_rising_calls(void);
void play_squeezed_cache(void);
void play_stalled_epoch(void);

#ifdef __cplusplus
}
#endif
