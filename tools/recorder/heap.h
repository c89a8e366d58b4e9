/*
 * tools/recorder/heap.h: the allocator's figures at this moment.
 *
 * Only the host can ask for them, and only as it allocates. So they are its latest reading, moved
 * on by what the samples say has been allocated, freed and purged since.
 */
#pragma once
#include "tools/recorder/view.h"

struct hw_heap {
	uint64_t page_bytes;
	uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS], bins[HW_CLASSES][HW_BIN_COLUMNS];
};

void hw_heap_begin(struct hw_heap *heap, const struct hw_view *view);
/*
 * Sets the bins and the allocator's gauges, after the kernel's gauges. They stay as they were if
 * the host is in the middle of a reading, and then it returns false.
 */
bool hw_heap_update(struct hw_heap *heap, const struct hw_view *view, uint64_t gauges[HW_GAUGES]);
uint64_t hw_heap_waste_bytes(const struct hw_heap *heap, unsigned size_class);
