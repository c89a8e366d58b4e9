/*
 * tools/recorder/heap/segments.h: cuts glibc's heaps into stretches that can be walked apart.
 *
 * A walk must start at a chunk, and old headers linger within free space. But each live sample is
 * known to be one, so the cuts are made at those. A heap that is older than its samples is cut on
 * a grid of addresses instead.
 */
#pragma once
#include "tools/recorder/heap/map.h"
#include "tools/recorder/view.h"

/* A live sample. */
struct hw_anchor {
	uintptr_t chunk;
	uint32_t witness, bucket, size;
	float blocks; /* that it stands for */
};

struct hw_segment {
	uintptr_t start, end;
	uint32_t heap, anchor; /* the second is the first one that is not beneath it */
};

struct hw_segments {
	struct hw_anchor *anchors; /* in order of address, those with a mapping of their own too */
	struct hw_segment *list;
	uint32_t anchor_count, count;
	uint64_t bytes, cell_bytes; /* the second is 0 unless it is a grid */
};

/* False if there is no memory. Free it either way. */
bool hw_segments_cut(struct hw_segments *segments, const struct hw_heap_map *map,
		     struct hw_view *view, bool on_grid);
void hw_segments_free(struct hw_segments *segments);
/* A chunk at its start, or as little beneath as may be, since samples are freed meanwhile. Or 0. */
uintptr_t hw_segments_entrance(const struct hw_segments *segments, const struct hw_heap_map *map,
			       struct hw_view *view, const struct hw_segment *segment);
