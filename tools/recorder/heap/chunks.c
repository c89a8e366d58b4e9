#include "tools/recorder/heap/chunks.h"

#include <sys/param.h>

#define MOST_PAGES_AHEAD 16
/* A fast bin with fewer chunks holds a few KiB, and they are left to count as used. */
#define LONG_LIST 24
#define TELLING_LINKS 4
#define LARGE_CHUNK_BYTES (256 << 10)

static uint64_t window[MOST_PAGES_AHEAD * HW_MOST_PAGE_BYTES / sizeof(uint64_t)];

static bool is_resident(struct hw_chunks *chunks, uintptr_t start, uintptr_t end)
{
	return hw_pagemap_count(&chunks->pagemap, start, end).anonymous_bytes == end - start;
}

/* Among small chunks it reads ever further ahead, and among large ones hardly at all. */
static bool move_window(struct hw_chunks *chunks, uintptr_t address)
{
	uintptr_t page = address & -HW_PAGE_BYTES;
	bool is_near = address - chunks->window_end < HW_PAGE_BYTES / 2;

	chunks->pages_ahead = is_near ? MIN(2 * chunks->pages_ahead, MOST_PAGES_AHEAD) : 1;

	uintptr_t end = MIN(page + chunks->pages_ahead * HW_PAGE_BYTES,
			    (MAX(chunks->end, address) & -HW_PAGE_BYTES) + HW_PAGE_BYTES);
	chunks->window_start = chunks->window_end = 0;
	if (!is_resident(chunks, page, end) &&
	    !is_resident(chunks, page, end = page + HW_PAGE_BYTES))
		return false;
	chunks->page_reads += (end - page) / HW_PAGE_BYTES;
	if (!hw_arenas_read(&chunks->map->arenas, address, window, end - address))
		return false;
	chunks->window_start = address;
	chunks->window_end = end;
	return true;
}

/* Two words, or NULL. The address is aligned as a chunk is. */
static inline const uint64_t *fetch(struct hw_chunks *chunks, uintptr_t address)
{
	return (address >= chunks->window_start && address < chunks->window_end) ||
			       move_window(chunks, address)
		       ? &window[(address - chunks->window_start) / sizeof *window]
		       : NULL;
}

bool hw_chunks_copy(struct hw_chunks *chunks, uintptr_t start, uintptr_t end, void *to)
{
	chunks->page_reads++;
	return is_resident(chunks, start & -HW_PAGE_BYTES, end) &&
	       hw_arenas_read(&chunks->map->arenas, start, to, end - start);
}

bool hw_chunks_seek(struct hw_chunks *chunks, const struct hw_arena_heap *heap, uintptr_t address,
		    uintptr_t end)
{
	if (heap != chunks->heap)
		chunks->asked_bins = chunks->long_bins = 0;
	chunks->heap = heap;
	chunks->at = address;
	chunks->end = end;
	chunks->last_state = HW_CHUNK_USED;
	chunks->window_start = chunks->window_end = 0;
	chunks->pagemap.reads = 0;

	const uint64_t *words = address % HW_CHUNK_ALIGNMENT ? NULL : fetch(chunks, address);
	chunks->header = words ? words[1] : 0;
	return words;
}

/* A link is mangled with the address that it is stored at. */
static uint64_t reveal(uintptr_t chunk, uint64_t link)
{
	return link ^ (chunk + HW_CHUNK_ALIGNMENT) >> 12;
}

static bool may_be_chunk(const struct hw_chunks *chunks, uint64_t address)
{
	const struct hw_heap_map *map = chunks->map;
	/* The main heap lies apart from the threads' heaps, at one end or the other. */
	const struct hw_arena_heap *first = map->heaps, *last = first + map->heap_count - 1;

	if (chunks->heap->arena == 0)
		first = last = chunks->heap;
	else if (first->arena == 0)
		first++;
	else if (last->arena == 0)
		last--;
	return address % HW_CHUNK_ALIGNMENT == 0 && address >= first->start && address < last->end;
}

static bool has_long_list(struct hw_chunks *chunks, unsigned bin)
{
	uint64_t chunk = 0, link;
	unsigned length = 0;

	if (chunks->asked_bins >> bin & 1)
		return chunks->long_bins >> bin & 1;
	hw_arenas_read(&chunks->map->arenas, chunks->heap->fast_bins + bin * sizeof chunk, &chunk,
		       sizeof chunk);
	while (length < LONG_LIST && may_be_chunk(chunks, chunk) &&
	       hw_arenas_read(&chunks->map->arenas, chunk + HW_CHUNK_ALIGNMENT, &link,
			      sizeof link)) {
		chunk = reveal(chunk, link);
		length++;
	}
	chunks->asked_bins |= (uint16_t)(1u << bin);
	chunks->long_bins |= (uint16_t)((unsigned)(length == LONG_LIST) << bin);
	return length == LONG_LIST;
}

/* Whether several links in a row lead to chunks of this size. */
static bool leads_to_its_like(const struct hw_chunks *chunks, const struct hw_chunk *chunk,
			      uint64_t link)
{
	uint64_t words[2] = { 0, link };
	uintptr_t at = chunk->address;

	for (int links = 0; links < TELLING_LINKS; links++) {
		at = reveal(at, words[1]);
		if (!may_be_chunk(chunks, at) ||
		    !hw_arenas_read(&chunks->map->arenas, at + sizeof link, words, sizeof words) ||
		    (words[0] & ~HW_CHUNK_FLAGS) != chunk->bytes)
			return false;
	}
	return true;
}

/*
 * A chunk in a fast bin looks used to its neighbour. To follow a list of millions would take
 * seconds, so it is known by its link, which a program's data hardly ever resembles.
 */
static enum hw_chunk_state state_of_small(struct hw_chunks *chunks, const struct hw_chunk *chunk,
					  const uint64_t words[2])
{
	uint64_t bin = (chunk->bytes - HW_LEAST_CHUNK_BYTES) / HW_CHUNK_ALIGNMENT,
		 next = reveal(chunk->address, words[0]); /* 0 at the list's end */

	if (chunks->cache_key && words[1] == chunks->cache_key)
		return HW_CHUNK_CACHED;
	if (!chunks->heap->fast_bins || bin >= HW_FAST_BINS ||
	    (next && !may_be_chunk(chunks, next)) || !has_long_list(chunks, (unsigned)bin))
		return HW_CHUNK_USED;
	/* At low addresses, mangling leaves some pointers within the heap. */
	return may_be_chunk(chunks, words[0]) && chunks->last_state != HW_CHUNK_FREE &&
			       !leads_to_its_like(chunks, chunk, words[0])
		       ? HW_CHUNK_USED
		       : HW_CHUNK_FREE;
}

bool hw_chunks_next(struct hw_chunks *chunks, struct hw_chunk *chunk)
{
	const uint64_t *words;

	*chunk = (struct hw_chunk){ chunks->at, chunks->header & ~HW_CHUNK_FLAGS, HW_CHUNK_USED };
	if (chunk->bytes < HW_LEAST_CHUNK_BYTES || chunk->bytes % HW_CHUNK_ALIGNMENT ||
	    chunks->header & HW_CHUNK_IS_MAPPED || chunk->address >= chunks->heap->top ||
	    chunk->bytes > chunks->heap->end - chunk->address)
		return false;
	if (chunk->bytes <= HW_LARGEST_CACHED_CHUNK &&
	    (words = fetch(chunks, chunk->address + HW_CHUNK_ALIGNMENT)))
		chunk->state = state_of_small(chunks, chunk, words);

	chunks->at += chunk->bytes;
	/* The top may have taken this chunk in since the map was made. */
	if (chunks->at == chunks->heap->end) {
		chunk->state = HW_CHUNK_FREE;
		return true;
	}
	if (!(words = fetch(chunks, chunks->at)))
		return false;
	chunks->header = words[1];
	if (!(words[1] & HW_CHUNK_FOLLOWS_USED))
		chunk->state = HW_CHUNK_FREE;
	chunks->last_state = chunk->state;
	/* A busy program takes from the front of a large free chunk, and gives back, all the time.
	 */
	return words[1] & HW_CHUNK_FOLLOWS_USED || words[0] == chunk->bytes ||
	       (words[0] % HW_CHUNK_ALIGNMENT == 0 && words[0] > chunk->bytes / 2 &&
		words[0] < 2 * chunk->bytes && chunk->bytes >= LARGE_CHUNK_BYTES);
}

bool hw_chunks_met_fence(struct hw_chunks *chunks)
{
	const uint64_t *next;

	return chunks->heap->arena == 0 &&
	       (chunks->header & ~HW_CHUNK_FLAGS) == HW_CHUNK_ALIGNMENT &&
	       (next = fetch(chunks, chunks->at + HW_CHUNK_ALIGNMENT)) &&
	       next[1] == (HW_CHUNK_ALIGNMENT | HW_CHUNK_FOLLOWS_USED);
}
