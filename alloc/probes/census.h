/*
 * alloc/probes/census.h: whose the resident anonymous pages are. For the recorder's thread alone.
 *
 * The kernel merges jemalloc's mappings with the host's, so pages are counted by address, in
 * pagemap. Counting all that is outside the heap leaves the heap as the rest, at a cost that does
 * not grow with the heap.
 */
#pragma once
#include "alloc/probes/kernel.h"

/*
 * Sets the stacks, other anonymous and profiler gauges, their swap, and what is shared by fork; and
 * the counts of the buckets outside the heap. False if it cannot.
 */
bool hw_census_take(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
/* What share of a large block has no page behind it, judged from a few call sites. */
double hw_census_untouched_share(const struct hw_kernel *kernel, uintptr_t address, uint64_t bytes);
