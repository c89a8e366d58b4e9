/*
 * tools/recorder/census.h: whose the resident anonymous pages are.
 *
 * The kernel merges the heap's mappings with the host's, so pages are counted by address, in
 * pagemap. Counting all that is outside the heap leaves the heap as the rest, at a cost that does
 * not grow with the heap.
 */
#pragma once
#include "tools/recorder/charge.h"
#include "tools/recorder/heap/heap.h"
#include "tools/recorder/jvm.h"
#include "tools/recorder/kernel.h"

/* What one census leaves for the next. */
struct hw_census {
	struct hw_kernel *kernel;
	struct hw_heap *heap;
	struct hw_charge_books books;
	struct hw_jvm jvm; /* which is found among the mappings */
	bool counts_heap;
	uint64_t file_bytes, unowned_stack_bytes; /* as they were when last counted */
};

/*
 * Sets the stacks, other anonymous and profiler gauges, their swap, and what is shared by fork; and
 * writes the counts of the buckets outside the heap. `channel_bytes` are those of RSS that the
 * kernel does not call anonymous, and we do. False if it cannot.
 */
bool hw_census_take(struct hw_census *census, int64_t age_ns, uint64_t channel_bytes,
		    uint64_t gauges[HW_GAUGES]);
void hw_census_free(struct hw_census *census);
/* What share of a large block has no page behind it, judged from a few places in it. */
double hw_census_untouched_share(const struct hw_kernel *kernel, uintptr_t address, uint64_t bytes);
