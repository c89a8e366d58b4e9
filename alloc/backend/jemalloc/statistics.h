/*
 * alloc/backend/jemalloc/statistics.h: jemalloc's own account of the heap. One caller at a time.
 *
 * 5.3.1 rounds a large block to pages, and counts such blocks by class but their bytes only in all.
 * The rest of the block's class is kept as dirty pages that were never touched. 5.2.1 leaves large
 * blocks out of its count of cached bytes.
 */
#pragma once
#include "alloc/base/base.h"

/* What jemalloc answers about a block's slab. */
struct hw_slab_use {
	size_t free_regions, regions, bytes;
};

/* Publishes the size classes and the options. False if jemalloc keeps no statistics. */
bool hw_statistics_open(struct hw_channel *channel);
/* Purges nothing. */
void hw_statistics_read(struct hw_heap_reading *reading);
/* Each block must once have come from jemalloc. The answer for a freed one means nothing. */
bool hw_statistics_ask_slabs(void *const *blocks, struct hw_slab_use *uses, size_t count);
