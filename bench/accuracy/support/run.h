/*
 * The run's clock. Scenarios derive their memory from progress, never from a count of ticks, so a
 * starved process catches up and keeps its shape.
 *
 * All that precedes the first tick is set-up, and counts as baseline: the run is lengthened if
 * set-up would otherwise reach past its first tenth.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

void run_begin(double seconds);

/* Sleeps for about 10 ms. Returns false once the run is over. Any thread may call it. */
bool run_tick(void);

/* From 0 at the end of set-up to 1 at the end of the run. The first call ends set-up too. */
double run_progress(void);

/* An amount that is 0 until progress `from`, then rises evenly to reach `total` at `to`. */
size_t run_ramp(size_t total, double from, double to);

/* An amount that swings between 0 and `crest`. It ends on a crest if `waves` ends in a half. */
size_t run_wave(size_t crest, double waves);

void run_pause(double seconds);
void run_idle_to_end(void);
