/*
 * stats/format/arenas.h: glibc's arenas, read through /proc/PID/mem with no symbols and no lock.
 *
 * The layouts are those of malloc/malloc.c and malloc/arena.c, from 2.35 to 2.43. They are private,
 * and the process may be changing them, so all that is read is checked. Nothing here allocates.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "stats/format/format.h"

/* A chunk starts two words before its block. The second has its size, and these flags. */
#define HW_CHUNK_FOLLOWS_USED UINT64_C(1)
#define HW_CHUNK_IS_MAPPED UINT64_C(2)
#define HW_CHUNK_FLAGS UINT64_C(7)
#define HW_CHUNK_ALIGNMENT UINT64_C(16)
/* The first word is lent to the block before. */
#define HW_CHUNK_HEADER_BYTES UINT64_C(8)
#define HW_LEAST_CHUNK_BYTES UINT64_C(32)
#define HW_LARGEST_CACHED_CHUNK 1040
#define HW_FAST_BINS 10
/* The heaps of threads' arenas start at multiples of this, and are no larger. */
#define HW_HEAP_ALIGNMENT (UINT64_C(64) << 20)
/* Where the threshold starts, above which a block gets a mapping of its own. */
#define HW_FIRST_MMAP_THRESHOLD (UINT64_C(128) << 10)

static inline uint64_t hw_chunk_bytes_for(uint64_t size)
{
	uint64_t bytes =
		(size + HW_CHUNK_HEADER_BYTES + HW_CHUNK_ALIGNMENT - 1) & -HW_CHUNK_ALIGNMENT;

	return bytes < HW_LEAST_CHUNK_BYTES ? HW_LEAST_CHUNK_BYTES : bytes;
}

/* A large chunk is classed without its last word, so that a request of 4 KiB is in that class. */
static inline unsigned hw_chunk_class(uint64_t bytes)
{
	return hw_class_of(bytes - (bytes > 256 ? HW_CHUNK_ALIGNMENT : HW_CHUNK_HEADER_BYTES));
}

struct hw_arenas {
	int memory;
	uintptr_t data; /* libc's dynamic section, which its variables follow */

	/* Found at the first visit. */
	uintptr_t main_start, main_end, parameters;
	uintptr_t base; /* of the main heap */
	bool has_fast_bins;
};

struct hw_malloc_parameters {
	uint64_t trim_threshold, mmap_threshold, arena_max;
	uint64_t mapped_bytes, mapped_count; /* of the blocks that have a mapping to themselves */
	bool thresholds_are_fixed;
};

/* One of an arena's heaps. The main arena has one. */
struct hw_arena_heap {
	uintptr_t start, end;
	uintptr_t first_chunk, top; /* `top` is `end` unless it is the arena's newest heap */
	uint32_t arena;             /* the main one is 0, and the others follow from the newest */
	uint32_t thread_count;
	uintptr_t fast_bins; /* the address of their heads; 0 if there are none */
};

/* Returns false to give up. */
typedef bool hw_arena_heap_visitor(void *context, const struct hw_arena_heap *heap);

/* False if the heap is not laid out as expected, or not at this moment. */
bool hw_arenas_visit(struct hw_arenas *arenas, struct hw_malloc_parameters *parameters,
		     hw_arena_heap_visitor *visit, void *context);
/* At this moment, after a visit. The highest address if that is unknown. */
uintptr_t hw_arenas_main_heap_end(const struct hw_arenas *arenas);
bool hw_arenas_read(const struct hw_arenas *arenas, uintptr_t address, void *to, size_t bytes);
