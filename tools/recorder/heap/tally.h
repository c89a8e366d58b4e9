/* tools/recorder/heap/tally.h: sums the chunks of glibc's heap, a segment at a time. */
#pragma once
#include "tools/recorder/heap/entrances.h"
#include "tools/recorder/heap/segments.h"
#include "tools/recorder/heap/walk.h"

struct hw_heap_tally {
	const struct hw_segments *segments;
	struct hw_transcript *transcript;
	struct hw_chunks chunks;
	struct hw_entrances entrances;

	struct hw_heap_sums arenas[HW_ARENAS];
	/* Free space counts for the class, and the bucket, of the block just above it. */
	double bins[HW_CLASSES][HW_BIN_COLUMNS];
	struct hw_pinned *pinned;            /* by the host's bucket */
	double walked_bytes, guess_variance; /* the second is of what is used past the cuts */
	const struct hw_arena_heap *heap;    /* that the last segment was in */
	uintptr_t unpinned_from; /* the lowest gap above all that was seen in use there; or 0 */
	uint32_t break_count;
	double fenced_bytes; /* lost behind the ends of the main heap's pieces */
};

/*
 * Adds a segment `weight` times. What lies past `most_pages` reads, or past a break in the chain,
 * is taken to be like the rest. Returns the segment's own sums, which are 0 if none of it was read.
 */
struct hw_heap_sums hw_heap_tally_add(struct hw_heap_tally *tally, const struct hw_segment *segment,
				      double weight, uint64_t most_pages);
/* Call after the last segment. */
void hw_heap_tally_end_heap(struct hw_heap_tally *tally);
/* The resident whole pages in a free stretch, which malloc_trim would give back. */
double hw_heap_tally_dirty(struct hw_heap_tally *tally, uintptr_t start, uintptr_t end);
void hw_heap_sums_add(struct hw_heap_sums *sums, const struct hw_heap_sums *part, double weight);
