/*
 * tools/recorder/earlier.h: the blocks that were there before an attach, as a site of their own.
 *
 * They are what the allocator counts in each size class beyond the samples.
 */
#pragma once
#include "tools/recorder/heap/heap.h"

struct hw_earlier {
	bool has_begun;
	uint64_t first_blocks[HW_CLASSES], blocks[HW_CLASSES];
	double block_bytes[HW_CLASSES];
};

/* Call when the heap's tables are fresh. The first call must come before much is sampled. */
void hw_earlier_write(struct hw_earlier *earlier, const struct hw_heap *heap,
		      struct hw_catalogue *catalogue);
