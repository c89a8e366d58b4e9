#include "tools/recorder/heap/tally.h"

#include <math.h>
#include <sys/param.h>

/* A free chunk's header and links, whose page stays. */
#define LINKS_BYTES 48
#define PART_BYTES (64 * HW_PAGE_BYTES)
#define LEAST_ESTIMATED_BYTES (4 << 20)
/* Each of the blocks above a gap holds it down. One this large is worth a look at the next few. */
#define LARGE_GAP_BYTES (1 << 20)
#define NEAR_BYTES (256 << 10)
/* A full heap ends in two stubs of chunks, as does a piece that the program's own sbrk follows. */
#define FENCE_BYTES 64

struct cursor {
	struct hw_heap_tally *tally;
	const struct hw_segment *segment;
	double weight;
	struct hw_heap_sums sums;
	uintptr_t gap_start; /* 0 outside a gap */
	bool gap_is_cut;     /* its chunk began in an earlier segment */
	uint32_t anchor;
	unsigned pinning_class; /* of the block above the last gap */
};

void hw_heap_sums_add(struct hw_heap_sums *sums, const struct hw_heap_sums *part, double weight)
{
	sums->used += weight * part->used;
	sums->cached += weight * part->cached;
	sums->free += weight * part->free;
	sums->waste += weight * part->waste;
	sums->dirty += weight * part->dirty;
	sums->untrimmable += weight * part->untrimmable;
}

static uintptr_t first_free_page(uintptr_t start)
{
	return roundup(start + LINKS_BYTES, HW_PAGE_BYTES);
}

static double resident_bytes(struct hw_heap_tally *tally, uintptr_t start, uintptr_t end)
{
	struct hw_pagemap *pagemap = &tally->chunks.pagemap;

	if (start >= end)
		return 0;

	/* Of a middling stretch, a part stands for the whole. Many of them average out. */
	uintptr_t bytes = end - start,
		  parts = bytes < LEAST_ESTIMATED_BYTES ? howmany(bytes, PART_BYTES) : 1;
	start += (start / HW_PAGE_BYTES * UINT64_C(0x9e3779b97f4a7c15) >> 32) % parts * PART_BYTES;
	end = parts > 1 ? MIN(start + PART_BYTES, end) : end;

	struct hw_residence found = bytes < LEAST_ESTIMATED_BYTES
					    ? hw_pagemap_count(pagemap, start, end)
					    : hw_pagemap_estimate(pagemap, start, end, bytes);
	return (double)(found.anonymous_bytes + found.swapped_bytes) * (double)bytes /
	       (double)(end - start);
}

double hw_heap_tally_dirty(struct hw_heap_tally *tally, uintptr_t start, uintptr_t end)
{
	return resident_bytes(tally, first_free_page(start), end & -HW_PAGE_BYTES);
}

/* The first sample from there on, if it is no further than `reach`; or NULL. */
static const struct hw_anchor *anchor_near(struct cursor *cursor, uintptr_t chunk, uint64_t reach)
{
	const struct hw_segments *segments = cursor->tally->segments;

	while (cursor->anchor < segments->anchor_count &&
	       segments->anchors[cursor->anchor].chunk < chunk)
		cursor->anchor++;

	const struct hw_anchor *anchor = &segments->anchors[cursor->anchor];
	return cursor->anchor < segments->anchor_count && anchor->chunk - chunk <= reach &&
			       anchor->chunk < cursor->tally->chunks.heap->top &&
			       hw_transcript_known(cursor->tally->transcript, anchor->bucket)
		       ? anchor
		       : NULL;
}

static unsigned class_of_anchor(const struct cursor *cursor, const struct hw_anchor *anchor)
{
	return hw_transcript_known(cursor->tally->transcript, anchor->bucket)->size_class;
}

static void pin(struct cursor *cursor, const struct hw_anchor *anchor, double blocks,
		const struct hw_heap_sums *gap)
{
	struct hw_pinned *pinned = &cursor->tally->pinned[anchor->bucket];
	double weight = cursor->weight * blocks, bytes = gap->waste + gap->dirty;

	pinned->waste_bytes += (float)(weight * gap->waste);
	pinned->dirty_bytes += (float)(weight * gap->dirty);
	pinned->variance += (float)(weight * (weight - 1) * bytes * bytes);
}

static void add_to_bin(struct cursor *cursor, const struct hw_heap_sums *gap)
{
	double *bin = cursor->tally->bins[cursor->pinning_class];

	bin[HW_BIN_WASTE_BYTES] += cursor->weight * gap->waste;
	bin[HW_BIN_DIRTY_BYTES] += cursor->weight * gap->dirty;
}

/* `size_class` is of the block at `end`, or 0 if none is known to be there. */
static void close_gap(struct cursor *cursor, uintptr_t end, unsigned size_class)
{
	uintptr_t start = cursor->gap_start,
		  first_page = cursor->gap_is_cut ? roundup(start, HW_PAGE_BYTES)
						  : first_free_page(start),
		  past_page = MAX(end & -HW_PAGE_BYTES, first_page);
	struct hw_heap_sums gap = { .free = (double)(end - start),
				    .waste = (double)(end - start - (past_page - first_page)),
				    .dirty = resident_bytes(cursor->tally, first_page, past_page) };
	bool is_large = gap.dirty >= LARGE_GAP_BYTES;
	const struct hw_anchor *anchor = anchor_near(cursor, end, is_large ? NEAR_BYTES : 0);

	cursor->tally->unpinned_from = cursor->tally->unpinned_from ?: start;
	hw_heap_sums_add(&cursor->sums, &gap, 1);
	cursor->gap_start = 0;
	cursor->pinning_class = anchor ? class_of_anchor(cursor, anchor) : size_class;
	add_to_bin(cursor, &gap);
	if (anchor)
		pin(cursor, anchor, anchor->chunk == end ? anchor->blocks : 1, &gap);
}

static void add_chunk(struct cursor *cursor, const struct hw_chunk *chunk)
{
	const struct hw_segment *segment = cursor->segment;
	uintptr_t start = MAX(chunk->address, segment->start),
		  end = MIN(chunk->address + chunk->bytes, segment->end);

	if (chunk->state == HW_CHUNK_FREE) {
		cursor->gap_is_cut =
			cursor->gap_start ? cursor->gap_is_cut : chunk->address < start;
		cursor->gap_start = cursor->gap_start ?: start;
		return;
	}

	unsigned size_class = hw_chunk_class(chunk->bytes);
	if (cursor->gap_start)
		close_gap(cursor, start, size_class);
	cursor->tally->unpinned_from = 0;
	if (chunk->state == HW_CHUNK_CACHED) {
		cursor->sums.cached += (double)(end - start);
		return;
	}
	cursor->sums.used += (double)(end - start);
	if (chunk->address < start)
		return;
	cursor->tally->bins[size_class][HW_BIN_BLOCKS] += cursor->weight;
	cursor->tally->bins[size_class][HW_BIN_USABLE_BYTES] +=
		cursor->weight * (double)(chunk->bytes - HW_CHUNK_HEADER_BYTES);
}

/* A long segment has no sample within it, so the one at its end speaks for blocks of its size. */
static void extend(struct cursor *cursor, double rest_share)
{
	const struct hw_anchor *anchor = anchor_near(cursor, cursor->segment->end, 0);
	struct hw_heap_sums rest = { 0, 0, 0, 0, 0, 0 };

	hw_heap_sums_add(&rest, &cursor->sums, rest_share);
	hw_heap_sums_add(&cursor->sums, &rest, 1);
	add_to_bin(cursor, &rest);
	cursor->tally->guess_variance += pow(cursor->weight * fmin(rest.used, rest.free) / 2, 2);
	if (anchor && class_of_anchor(cursor, anchor) == cursor->pinning_class)
		pin(cursor, anchor, 1, &rest);
}

/* Returns the chunk to go on from, or 0. It adds the one that reaches into a grid's cell. */
static uintptr_t enter(struct cursor *cursor, const struct hw_arena_heap *heap)
{
	struct hw_heap_tally *tally = cursor->tally;
	const struct hw_segment *segment = cursor->segment;
	const struct hw_chunk *last = &tally->entrances.last;

	if (!tally->segments->cell_bytes)
		return hw_segments_entrance(tally->segments, tally->chunks.map,
					    tally->transcript->view, segment);
	if (!hw_entrances_find(&tally->entrances, &tally->chunks, heap, segment->start))
		return 0;
	if (last->address + last->bytes > segment->start)
		add_chunk(cursor, last);
	if (tally->entrances.is_broken) {
		tally->walked_bytes -= cursor->sums.used;
		tally->fenced_bytes +=
			tally->entrances.is_fenced * cursor->weight * cursor->sums.used;
	}
	return last->address + last->bytes;
}

/* Any other free chunk would have merged with the top. */
static bool ends_in_fast_bin(struct hw_chunks *chunks, const struct hw_arena_heap *heap)
{
	struct hw_chunk chunk;

	for (uint64_t bin = 0; bin < HW_FAST_BINS; bin++)
		if (hw_chunks_seek(chunks, heap,
				   heap->top - HW_LEAST_CHUNK_BYTES - bin * HW_CHUNK_ALIGNMENT,
				   heap->top) &&
		    hw_chunks_next(chunks, &chunk) && chunks->at == heap->top &&
		    chunk.state == HW_CHUNK_FREE)
			return true;
	return false;
}

/* A trim joins chunks from fast bins to the top, and then leaves a thread's top be. */
void hw_heap_tally_end_heap(struct hw_heap_tally *tally)
{
	const struct hw_arena_heap *heap = tally->heap;
	uintptr_t start = tally->unpinned_from;

	tally->unpinned_from = 0;
	if (start && start + LARGE_GAP_BYTES / 16 < heap->top && heap->arena > 0 &&
	    heap->top < heap->end && ends_in_fast_bin(&tally->chunks, heap))
		tally->arenas[MIN(heap->arena, HW_ARENAS - 1)].untrimmable +=
			hw_heap_tally_dirty(tally, start, heap->top);
}

struct hw_heap_sums hw_heap_tally_add(struct hw_heap_tally *tally, const struct hw_segment *segment,
				      double weight, uint64_t most_pages)
{
	struct hw_chunks *chunks = &tally->chunks;
	const struct hw_arena_heap *heap = &chunks->map->heaps[segment->heap];
	struct cursor cursor = { tally, segment, weight, .anchor = segment->anchor };

	if (heap != tally->heap)
		hw_heap_tally_end_heap(tally);
	tally->heap = heap;

	uintptr_t entrance = enter(&cursor, heap),
		  done = MIN(MAX(entrance, segment->start), segment->end);
	bool holds = entrance && done < segment->end &&
		     hw_chunks_seek(chunks, heap, entrance, segment->end);
	struct hw_chunk chunk = { 0, 0, HW_CHUNK_USED };

	most_pages += chunks->page_reads;
	while (holds && done < segment->end && chunks->page_reads <= most_pages &&
	       (holds = hw_chunks_next(chunks, &chunk))) {
		if (chunks->at <= done)
			continue;
		add_chunk(&cursor, &chunk);
		done = MIN(chunks->at, segment->end);
		tally->entrances.last = chunk;
		tally->entrances.is_broken = false;
	}
	if (!holds && done < segment->end && heap->end - done > FENCE_BYTES) {
		tally->break_count++;
		/* With no entrance, nothing of this heap may have been read. */
		if (chunks->heap == heap && hw_chunks_met_fence(chunks))
			tally->fenced_bytes += weight * (double)(segment->end - done);
		tally->guess_variance +=
			tally->segments->cell_bytes
				? pow(weight * (double)(segment->end - done) / 2, 2)
				: 0;
	}
	if (done == segment->start)
		return cursor.sums;
	tally->walked_bytes += (double)(done - segment->start);
	/* Where all that was read is one gap, so is the rest. */
	if (cursor.gap_start && cursor.sums.used < (double)(done - cursor.gap_start) / 64)
		done = segment->end;
	if (cursor.gap_start)
		close_gap(&cursor, done, 0);
	if (done < segment->end)
		extend(&cursor, (double)(segment->end - done) / (double)(done - segment->start));
	hw_heap_sums_add(&tally->arenas[MIN(heap->arena, HW_ARENAS - 1)], &cursor.sums, weight);
	return cursor.sums;
}
