/*
 * alloc/base/pages.h: the library's own memory, apart from the heap under study.
 *
 * Nothing is ever unmapped, so a reader that holds no lock can follow a stale pointer safely.
 */
#pragma once
#include "alloc/base/base.h"

/* mmap, past our own interposer. */
void *hw_raw_mmap(void *address, size_t bytes, int protection, int flags, int file, long offset);

/* Zeroed pages. NULL if there are none, and then recording has stopped. */
void *hw_pages_take(size_t bytes);
/* Gives the whole pages in a range back to the kernel. They read as zeros afterwards. */
void hw_pages_release(void *start, size_t bytes);
void hw_pages_after_fork(void);

/* Memory for one job at a time. */
struct hw_scratch {
	void *start;
	size_t capacity_bytes, used_bytes;
	bool optional; /* recording goes on without it */
};

/* With whatever was left in it, or NULL. */
void *hw_scratch_reserve(struct hw_scratch *scratch, size_t bytes);
/* Zeroed, or NULL. */
void *hw_scratch_open(struct hw_scratch *scratch, size_t bytes);
void hw_scratch_close(struct hw_scratch *scratch);

/* An array that grows without moving or locking. Index 0 is never given out. */
#define HW_POOL_CHUNKS 1024

struct hw_unit_pool {
	uint32_t used;
	char *chunks[HW_POOL_CHUNKS];
};

struct hw_pool_shape {
	unsigned unit_bytes, chunk_shift;
};

/* The index of `units` zeroed, adjacent units; or 0. */
uint32_t hw_pool_take(struct hw_unit_pool *pool, struct hw_pool_shape shape, uint32_t units);

/* NULL for an index that is still being given out. */
static inline void *hw_pool_at(struct hw_unit_pool *pool, struct hw_pool_shape shape,
			       uint32_t index)
{
	char *chunk = HW_LOAD(pool->chunks[index >> shape.chunk_shift]);

	return chunk ? chunk + (size_t)(index & ((1u << shape.chunk_shift) - 1)) * shape.unit_bytes
		     : NULL;
}
