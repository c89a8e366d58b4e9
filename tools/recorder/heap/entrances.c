#include "tools/recorder/heap/entrances.h"

#include <sys/param.h>

#define TELLING_STEPS 8
#define MOST_PAGES_A_TURN 256
#define MOST_BREAKS 3
#define MOST_TURNS 64

static uintptr_t end_of(const struct hw_chunk *chunk)
{
	return chunk->address + chunk->bytes;
}

/* False if the chain breaks. */
static bool step_towards(struct hw_entrances *entrances, struct hw_chunks *chunks,
			 uintptr_t address, uint64_t pages)
{
	uint64_t most_reads = chunks->page_reads + pages;
	struct hw_chunk chunk;

	bool holds = hw_chunks_seek(chunks, entrances->heap, end_of(&entrances->last), address);
	while (holds && hw_chunks_next(chunks, &chunk)) {
		entrances->last = chunk;
		if (chunks->at >= address || chunks->page_reads > most_reads)
			return true;
	}
	entrances->is_fenced = hw_chunks_met_fence(chunks);
	return false;
}

static bool starts_chain(struct hw_chunks *chunks, const struct hw_arena_heap *heap,
			 uintptr_t address)
{
	bool holds = hw_chunks_seek(chunks, heap, address, address);
	struct hw_chunk chunk;

	for (int steps = 0; holds && steps < TELLING_STEPS && chunks->at != heap->top; steps++)
		holds = hw_chunks_next(chunks, &chunk);
	return holds;
}

/* A free chunk has its size at both of its ends. */
static bool ends_free_chunk(struct hw_chunks *chunks, const struct hw_arena_heap *heap,
			    uintptr_t address, uint64_t bytes)
{
	return bytes >= HW_LEAST_CHUNK_BYTES && bytes <= address - heap->first_chunk &&
	       hw_chunks_seek(chunks, heap, address - bytes, address - bytes) &&
	       chunks->header == (bytes | HW_CHUNK_FOLLOWS_USED);
}

/*
 * A program's numbers may look like a chain. Another then starts within its first chunk, and
 * neither is believed. The address is 0 if there is none.
 */
static struct hw_chunk search_page(struct hw_chunks *chunks, const struct hw_arena_heap *heap,
				   uintptr_t start)
{
	uint64_t words[HW_MOST_PAGE_BYTES / HW_CHUNK_ALIGNMENT][2];
	uintptr_t end = (start & -HW_PAGE_BYTES) + HW_PAGE_BYTES, first = 0,
		  stop = MIN(end, heap->top + 1);
	bool is_disputed = false;

	if (!hw_chunks_copy(chunks, start, end, words))
		return (struct hw_chunk){ .address = 0 };
	for (uintptr_t at = start; at < stop; at += HW_CHUNK_ALIGNMENT) {
		const uint64_t *header = words[(at - start) / HW_CHUNK_ALIGNMENT];
		uint64_t bytes = header[1] & ~HW_CHUNK_FLAGS;

		if (bytes == 0 || bytes % HW_CHUNK_ALIGNMENT || header[1] & HW_CHUNK_IS_MAPPED ||
		    bytes > heap->end - at)
			continue;
		if (!(header[1] & HW_CHUNK_FOLLOWS_USED)) {
			if (ends_free_chunk(chunks, heap, at, header[0]))
				return (struct hw_chunk){ at - header[0], header[0],
							  HW_CHUNK_FREE };
		} else if (!is_disputed && starts_chain(chunks, heap, at)) {
			is_disputed = first;
			first = is_disputed ? 0 : at;
			stop = MIN(is_disputed ? end : MIN(at + bytes, end), heap->top + 1);
		}
	}
	return (struct hw_chunk){ .address = first };
}

static struct hw_chunk search_on(struct hw_entrances *entrances, struct hw_chunks *chunks,
				 uint64_t pages)
{
	const struct hw_arena_heap *heap = entrances->heap;
	struct hw_chunk found = { .address = 0 };

	for (uint64_t most_reads = chunks->page_reads + pages;
	     !found.address && chunks->page_reads < most_reads;) {
		if (entrances->searched >= heap->top)
			return (struct hw_chunk){ .address = heap->top };
		found = search_page(chunks, heap, entrances->searched);
		entrances->searched = (entrances->searched & -HW_PAGE_BYTES) + HW_PAGE_BYTES;
	}
	return found;
}

bool hw_entrances_find(struct hw_entrances *entrances, struct hw_chunks *chunks,
		       const struct hw_arena_heap *heap, uintptr_t address)
{
	uint64_t pages = 1, first_reads = chunks->page_reads;
	unsigned breaks = 0;

	if (entrances->heap != heap)
		*entrances = (struct hw_entrances){ heap,
						    { .address = heap->first_chunk },
						    .has_stepped = entrances->has_stepped,
						    .stepping_reads = entrances->stepping_reads };
	entrances->searched = MAX(entrances->searched, address);
	for (int turn = 0; end_of(&entrances->last) < address; turn++) {
		if (turn == MOST_TURNS)
			return false;
		/* A chunk that was changing may be whole again a moment later. */
		breaks += breaks < MOST_BREAKS && !step_towards(entrances, chunks, address, pages);
		entrances->is_broken = breaks > 0 && end_of(&entrances->last) < address;
		if (end_of(&entrances->last) >= address) {
			entrances->stepping_reads += chunks->page_reads - first_reads;
			entrances->has_stepped = true;
			break;
		}

		/* Where stepping won last, it will probably win again. */
		struct hw_chunk found =
			search_on(entrances, chunks,
				  entrances->has_stepped && !breaks ? howmany(pages, 4) : pages);
		if (found.address >= address)
			found = (struct hw_chunk){ address - HW_CHUNK_ALIGNMENT,
						   found.address - address + HW_CHUNK_ALIGNMENT,
						   HW_CHUNK_USED };
		if (found.address) {
			entrances->last = found;
			entrances->has_stepped = false;
			entrances->searched = 0;
		}
		pages = MIN(2 * pages, MOST_PAGES_A_TURN);
	}
	return true;
}
