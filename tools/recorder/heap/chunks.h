/*
 * tools/recorder/heap/chunks.h: steps through the chunks of one of glibc's heaps.
 *
 * It reads only pages that are resident, so it brings nothing in from swap. It reads through
 * /proc/PID/mem, since process_vm_readv would end the sharing of pages after a fork.
 */
#pragma once
#include "tools/recorder/heap/map.h"

enum hw_chunk_state {
	HW_CHUNK_USED,
	HW_CHUNK_FREE, /* in any of the arena's bins, the fast ones too */
	HW_CHUNK_CACHED
};

struct hw_chunk {
	uintptr_t address;
	uint64_t bytes;
	enum hw_chunk_state state;
};

struct hw_chunks {
	const struct hw_heap_map *map;
	struct hw_pagemap pagemap;
	uint64_t cache_key;
	uint64_t page_reads;

	const struct hw_arena_heap *heap;
	uint16_t asked_bins, long_bins; /* of its fast bins */
	uintptr_t at, end, window_start, window_end;
	uint64_t header; /* of the chunk at `at` */
	enum hw_chunk_state last_state;
	unsigned pages_ahead;
};

/* `address` must start a chunk. Nothing far past `end` is read ahead. False if it cannot be read.
 */
bool hw_chunks_seek(struct hw_chunks *chunks, const struct hw_arena_heap *heap, uintptr_t address,
		    uintptr_t end);
/* Of one page. It counts as a read even if the page is not resident, and then returns false. */
bool hw_chunks_copy(struct hw_chunks *chunks, uintptr_t start, uintptr_t end, void *to);
/* False where the chain breaks: the heap ends, has changed meanwhile, or is corrupt. */
bool hw_chunks_next(struct hw_chunks *chunks, struct hw_chunk *chunk);
/* Whether it broke at the two stubs that glibc puts before what the program took with sbrk. */
bool hw_chunks_met_fence(struct hw_chunks *chunks);
