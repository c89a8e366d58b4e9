/* The scenarios of set c, and the relay that they run inside. */
#pragma once
#include "bench/accuracy/support/support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts a run of 7 to 12 s, and loads a list of peers of about so many MiB as the baseline. */
void relay_open(double peers_mib);

/*
 * Forwards a few messages, then acts as run_tick(). Only one thread may call it. The thread cache
 * serves them all, so they never make glibc consolidate the fast bins.
 */
bool relay_tick(void);

void play_abandoned_retries(void);
void play_cleared_visited_set(void);
void play_harvested_titles(void);
void play_pipeline(void);
void play_query_threads(void);
void play_shared_tiles(void);
void play_shrunk_datagrams(void);
void play_stitched_panorama(void);

#ifdef __cplusplus
}
#endif
