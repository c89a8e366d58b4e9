/* tools/recorder/heap/map.h: which addresses are glibc's heap. Its own mmap and brk go unseen. */
#pragma once
#include "stats/format/arenas.h"
#include "tools/recorder/areas.h"
#include "tools/recorder/pagemap.h"

struct hw_heap_map {
	struct hw_arenas arenas;
	bool is_known;
	unsigned failures; /* in a row */
	struct hw_malloc_parameters parameters;
	struct hw_arena_heap *heaps; /* in order of address */
	uint32_t heap_count, arena_count;
	/* Beneath the tops of the heaps, with the blocks that have a mapping; and above them. */
	uint64_t footprint_bytes, top_bytes;

	/* For one census. */
	uintptr_t mapped_end;
	uint64_t unfound_bytes;
	int probes_left;
	/* The blocks with a mapping to themselves that it met. */
	uint64_t mapped_bins[HW_CLASSES][HW_BIN_USABLE_BYTES + 1];
};

/* If the process is in the middle of a change, the map stays as it was. */
void hw_heap_map_update(struct hw_heap_map *map);
void hw_heap_map_free(struct hw_heap_map *map);

void hw_heap_map_begin_census(struct hw_heap_map *map);
/* How much of some anonymous memory to count as the blocks that the search has given up on. */
uint64_t hw_heap_map_take_unfound(struct hw_heap_map *map, uint64_t resident_bytes);
/*
 * The first range of heap in a part of an area that the program did not map; it is empty, at `end`,
 * if there is none. Addresses must not go down. An unknown map takes all that may be heap.
 */
struct hw_range hw_heap_map_claim(struct hw_heap_map *map, struct hw_pagemap *pagemap,
				  const struct hw_area *area, uintptr_t start, uintptr_t end);
