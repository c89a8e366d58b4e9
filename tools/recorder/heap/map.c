#include "tools/recorder/heap/map.h"

#include <sys/param.h>

#include "stats/array.h"

/* A map that cannot be read so many times in a row is given up, and then seldom tried. */
#define MOST_FAILURES 4
#define TRIES_APART 16
/* What a census may spend on pages that turn out to start no block. Reading one costs the most. */
#define MOST_PROBES 16384
#define PROBES_A_READ 32

static bool add_heap(void *context, const struct hw_arena_heap *heap)
{
	struct hw_heap_map *map = context;

	map->footprint_bytes += heap->top - heap->first_chunk;
	map->top_bytes += heap->end - heap->top;
	map->arena_count = heap->arena + 1;
	return HW_APPEND(map->heaps, map->heap_count, *heap) == 0;
}

static int compare_heaps(const void *a, const void *b)
{
	return HW_ORDER(((const struct hw_arena_heap *)a)->start,
			((const struct hw_arena_heap *)b)->start);
}

void hw_heap_map_update(struct hw_heap_map *map)
{
	struct hw_heap_map fresh = { map->arenas, .is_known = true };

	if (map->arenas.memory < 0 ||
	    (map->failures >= MOST_FAILURES && map->failures++ % TRIES_APART != 0))
		return;
	if (!hw_arenas_visit(&fresh.arenas, &fresh.parameters, add_heap, &fresh)) {
		map->is_known &= ++map->failures < MOST_FAILURES;
		free(fresh.heaps);
		return;
	}
	qsort(fresh.heaps, fresh.heap_count, sizeof *fresh.heaps, compare_heaps);
	fresh.footprint_bytes += fresh.parameters.mapped_bytes;
	free(map->heaps);
	memcpy(fresh.mapped_bins, map->mapped_bins, sizeof fresh.mapped_bins);
	*map = fresh;
}

void hw_heap_map_free(struct hw_heap_map *map)
{
	free(map->heaps);
}

void hw_heap_map_begin_census(struct hw_heap_map *map)
{
	map->mapped_end = 0;
	map->unfound_bytes = map->parameters.mapped_bytes;
	map->probes_left = MOST_PROBES;
	memset(map->mapped_bins, 0, sizeof map->mapped_bins);
}

/* The first that ends above an address, or NULL. */
static const struct hw_arena_heap *heap_above(const struct hw_heap_map *map, uintptr_t address)
{
	uint32_t low = 0;

	for (uint32_t high = map->heap_count; low < high;) {
		uint32_t middle = (low + high) / 2;

		if (map->heaps[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low < map->heap_count ? &map->heaps[low] : NULL;
}

/* The length of the block that has a mapping to itself from this page on, or 0. */
static uint64_t mapped_block_at(struct hw_heap_map *map, struct hw_pagemap *pagemap, uintptr_t page)
{
	uint64_t header[2];

	map->probes_left--;
	if (!hw_pagemap_count(pagemap, page, page + HW_PAGE_BYTES).anonymous_bytes)
		return 0;

	/* From glibc 2.43 the size leaves out the header. */
	if (hw_arenas_read(&map->arenas, page, header, sizeof header) && header[0] == 0 &&
	    (header[1] & HW_CHUNK_FLAGS) == HW_CHUNK_IS_MAPPED &&
	    (header[1] + HW_CHUNK_ALIGNMENT) % HW_PAGE_BYTES < 2 * HW_CHUNK_ALIGNMENT &&
	    header[1] <= map->parameters.mapped_bytes + HW_CHUNK_FLAGS)
		return roundup(header[1] & ~HW_CHUNK_FLAGS, HW_PAGE_BYTES);
	map->probes_left -= PROBES_A_READ;
	return 0;
}

/* The kernel joins these mappings to their neighbours, and madvise may split one. */
static uintptr_t find_mapped_block(struct hw_heap_map *map, struct hw_pagemap *pagemap,
				   uintptr_t start, uintptr_t end)
{
	for (; start >= map->mapped_end; start += HW_PAGE_BYTES) {
		if (start >= end || !map->unfound_bytes || map->probes_left <= 0)
			return end;

		uint64_t bytes = mapped_block_at(map, pagemap, start);
		map->unfound_bytes -= MIN(bytes, map->unfound_bytes);
		map->mapped_end = start + bytes;
		if (bytes) {
			/* Its last page is in part left over. */
			uint64_t *bin = map->mapped_bins[hw_class_of(
				MAX(bytes - HW_PAGE_BYTES, HW_PAGE_BYTES))];

			bin[HW_BIN_BLOCKS]++;
			bin[HW_BIN_USABLE_BYTES] += bytes - HW_CHUNK_ALIGNMENT;
			map->probes_left++;
			break;
		}
	}
	return start;
}

uint64_t hw_heap_map_take_unfound(struct hw_heap_map *map, uint64_t resident_bytes)
{
	uint64_t bytes = map->probes_left > 0 ? 0 : MIN(resident_bytes, map->unfound_bytes);

	map->unfound_bytes -= bytes;
	return bytes;
}

struct hw_range hw_heap_map_claim(struct hw_heap_map *map, struct hw_pagemap *pagemap,
				  const struct hw_area *area, uintptr_t start, uintptr_t end)
{
	struct hw_range none = { end, end, HW_OWNER_HEAP }, all = { start, end, HW_OWNER_HEAP };

	if (area->is_file || !area->writable)
		return none;

	bool is_brk = strcmp(area->name, "[heap]") == 0;
	if (!map->is_known)
		return area->looks_like_stack && !is_brk ? none : all;
	/* The main heap may have grown since the map. Around it is the program's own sbrk. */
	if (is_brk) {
		all.start = MAX(start, map->arenas.base & -HW_PAGE_BYTES);
		all.end = MIN(end, hw_arenas_main_heap_end(&map->arenas));
		return all.start < all.end ? all : none;
	}

	const struct hw_arena_heap *heap = heap_above(map, start);
	uintptr_t stop = heap ? MIN(MAX(heap->start, start), end) : end;
	start = find_mapped_block(map, pagemap, start, stop);
	if (start < stop)
		return (struct hw_range){ start, MIN(map->mapped_end, stop), HW_OWNER_HEAP };
	if (stop == end)
		return none;
	/* A thread's heap keeps the pages beyond its end mapped when it shrinks. */
	return (struct hw_range){ stop,
				  MIN(end, heap->arena ? heap->start + HW_HEAP_ALIGNMENT
						       : roundup(heap->end, HW_PAGE_BYTES)),
				  HW_OWNER_HEAP };
}
