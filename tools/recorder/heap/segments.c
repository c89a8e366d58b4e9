#include "tools/recorder/heap/segments.h"

#include <sys/param.h>

#include "stats/array.h"
#include "stats/format/poisson.h"

#define LEAST_SEGMENT_BYTES (16 << 10)
#define LEAST_CELL_BYTES (64 << 10)
#define MOST_CELLS (1 << 18)
#define MOST_STEPS_BACK 8
#define DIGIT_BITS 11

static uintptr_t chunk_of(const struct hw_witness *witness)
{
	return (HW_LOAD(witness->address_weight) >> 16) - HW_CHUNK_ALIGNMENT;
}

static void gather(struct hw_segments *segments, struct hw_view *view, uint32_t length)
{
	struct hw_witness run[HW_WITNESS_RUN];

	for (uint32_t first = 0; first < length; first += HW_WITNESS_RUN) {
		float scale = (float)(1u << hw_witness_level(hw_witness_rank(first))) /
			      (1 << HW_WEIGHT_FRACTION_BITS);

		if (!hw_view_copy(view, HW_ARRAY_WITNESSES, first, HW_WITNESS_RUN, run))
			continue;
		for (uint32_t i = 0; i < HW_WITNESS_RUN; i++)
			if (chunk_of(&run[i]) < HW_TOP_ADDRESS)
				segments->anchors[segments->anchor_count++] = (struct hw_anchor){
					chunk_of(&run[i]), first + i, run[i].size_bucket & 0xffffff,
					(uint32_t)MIN(run[i].size_bucket >> 24, UINT32_MAX),
					scale * (float)hw_weight_fixed(
							(hw_weight_t)run[i].address_weight)
				};
	}
}

/* qsort would take ten times as long as a usual walk does. The passes are even in number. */
static void sort_anchors(struct hw_anchor *from, struct hw_anchor *to, uint32_t count)
{
	for (unsigned shift = 4; shift < 4 + 4 * DIGIT_BITS; shift += DIGIT_BITS) {
		uint32_t starts[(1 << DIGIT_BITS) + 1] = { 0 };
		struct hw_anchor *sorted = to;

		for (uint32_t i = 0; i < count; i++)
			starts[(from[i].chunk >> shift) % (1 << DIGIT_BITS) + 1]++;
		for (size_t digit = 1; digit < 1 << DIGIT_BITS; digit++)
			starts[digit] += starts[digit - 1];
		for (uint32_t i = 0; i < count; i++)
			to[starts[(from[i].chunk >> shift) % (1 << DIGIT_BITS)]++] = from[i];
		to = from;
		from = sorted;
	}
}

static void pass_anchors(const struct hw_segments *segments, uintptr_t address, uint32_t *anchor)
{
	while (*anchor < segments->anchor_count && segments->anchors[*anchor].chunk < address)
		++*anchor;
}

static bool cut_heap(struct hw_segments *segments, const struct hw_heap_map *map, uint32_t index,
		     uint32_t *anchor)
{
	const struct hw_arena_heap *heap = &map->heaps[index];
	struct hw_segment segment = { .end = heap->first_chunk, .heap = index };

	segments->bytes += heap->top - heap->first_chunk;
	while (segment.end < heap->top) {
		segment.start = segment.end;
		pass_anchors(segments, segment.start, anchor);
		segment.anchor = *anchor;
		if (segments->cell_bytes) {
			segment.end = roundup(segment.start + 1, segments->cell_bytes);
		} else {
			pass_anchors(segments, MIN(segment.start + LEAST_SEGMENT_BYTES, heap->top),
				     anchor);
			segment.end = *anchor < segments->anchor_count
					      ? segments->anchors[*anchor].chunk
					      : heap->top;
		}
		segment.end = MIN(segment.end, heap->top);
		if (HW_APPEND(segments->list, segments->count, segment) != 0)
			return false;
	}
	return true;
}

bool hw_segments_cut(struct hw_segments *segments, const struct hw_heap_map *map,
		     struct hw_view *view, bool on_grid)
{
	uint32_t length = hw_view_length(view, HW_ARRAY_WITNESSES, HW_MOST_WITNESSES), anchor = 0;

	*segments = (struct hw_segments){ .anchors = malloc(2 * ((size_t)length + HW_WITNESS_RUN) *
							    sizeof *segments->anchors),
					  .cell_bytes = on_grid ? LEAST_CELL_BYTES : 0 };
	if (!segments->anchors)
		return false;
	while (on_grid && map->footprint_bytes / segments->cell_bytes > MOST_CELLS)
		segments->cell_bytes *= 2;
	gather(segments, view, length);
	sort_anchors(segments->anchors, segments->anchors + segments->anchor_count,
		     segments->anchor_count);
	for (uint32_t heap = 0; heap < map->heap_count; heap++)
		if (!cut_heap(segments, map, heap, &anchor))
			return false;
	return true;
}

void hw_segments_free(struct hw_segments *segments)
{
	free(segments->anchors);
	free(segments->list);
}

uintptr_t hw_segments_entrance(const struct hw_segments *segments, const struct hw_heap_map *map,
			       struct hw_view *view, const struct hw_segment *segment)
{
	uintptr_t first_chunk = map->heaps[segment->heap].first_chunk;

	for (uint32_t back = 0; back < MOST_STEPS_BACK; back++) {
		if (segment->start == first_chunk || back > segment->anchor ||
		    segments->anchors[segment->anchor - back].chunk < first_chunk)
			return first_chunk;

		const struct hw_anchor *anchor = &segments->anchors[segment->anchor - back];
		const struct hw_witness *witness =
			hw_view_at(view, HW_ARRAY_WITNESSES, anchor->witness);
		if (witness && chunk_of(witness) == anchor->chunk)
			return anchor->chunk;
	}
	return 0;
}
