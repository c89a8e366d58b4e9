/* alloc/probes/heap.h: jemalloc's own account of the heap. For the recorder's thread alone. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

struct hw_heap {
	uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS]; /* zeros for a class of large blocks */
	uint64_t bins[HW_CLASSES][HW_BIN_COLUMNS];
	const char *version;
};

/* What jemalloc answers about a block's slab. */
struct hw_slab_use {
	size_t free_regions, regions, bytes;
};

/* Keeps the calling thread out of the host's arenas and caches. */
void hw_heap_stand_apart(void);
/* Learns the size classes and the options. Returns -ENOTSUP if jemalloc keeps no statistics. */
int hw_heap_open(struct hw_heap *heap, uint64_t facts[HW_FACTS]);
/* Purges nothing. */
void hw_heap_read(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);
uint64_t hw_heap_waste_bytes(const struct hw_heap *heap, unsigned size_class);
/* Each block must once have come from jemalloc. The answer for a freed one means nothing. */
bool hw_heap_ask_slabs(void *const *blocks, struct hw_slab_use *uses, size_t count);
