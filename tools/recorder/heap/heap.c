#include "tools/recorder/heap/heap.h"

#include <math.h>
#include <string.h>

static void (*const fitters[HW_ALLOCATORS])(struct hw_heap *, uint64_t *) = {
	[HW_ALLOCATOR_GLIBC] = hw_glibc_fit,
	[HW_ALLOCATOR_PLAIN] = hw_plain_fit,
};

void hw_heap_begin(struct hw_heap *heap, struct hw_view *view, const struct hw_counts *counts,
		   int memory)
{
	const struct hw_channel *channel = view->header;

	memset(heap, 0, sizeof *heap);
	heap->allocator = hw_allocator_of(HW_LOAD(channel->facts[HW_FACT_ALLOCATOR]));
	heap->arrival = hw_arrival_of(HW_LOAD(channel->facts[HW_FACT_ARRIVAL]));
	heap->used_share = 1;
	heap->view = view;
	heap->counts = counts;
	heap->page_bytes = (uint32_t)HW_LOAD(channel->facts[HW_FACT_PAGE_BYTES]);
	heap->map.arenas.memory = heap->allocator == HW_ALLOCATOR_GLIBC ? memory : -1;
	heap->map.arenas.data = HW_LOAD(channel->allocator_data);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		for (unsigned column = 0; column < HW_SLAB_COLUMNS; column++)
			heap->slabs[size_class][column] =
				HW_LOAD(channel->slabs[size_class][column]);
}

void hw_heap_free(struct hw_heap *heap)
{
	hw_heap_map_free(&heap->map);
	hw_heap_walk_free(&heap->walk);
}

bool hw_heap_update(struct hw_heap *heap, uint64_t gauges[HW_GAUGES])
{
	if (heap->allocator == HW_ALLOCATOR_JEMALLOC)
		return hw_jemalloc_update(heap, gauges);
	/* With no map there is no further walk, so this is for good. */
	if (!heap->walk.is_in_pieces)
		hw_heap_map_update(&heap->map);
	hw_heap_refit(heap, gauges);
	return true;
}

void hw_heap_refit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES])
{
	if (fitters[heap->allocator])
		fitters[heap->allocator](heap, gauges);
}

double hw_heap_resident_bytes(const uint64_t gauges[HW_GAUGES])
{
	return fmax((double)gauges[HW_GAUGE_RSS_ANONYMOUS] - (double)gauges[HW_GAUGE_STACKS] -
			    (double)gauges[HW_GAUGE_OTHER_ANONYMOUS] -
			    (double)gauges[HW_GAUGE_POOL_RESIDENT] -
			    (double)gauges[HW_GAUGE_PROFILER],
		    0) +
	       fmax((double)gauges[HW_GAUGE_SWAP] - (double)gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP], 0);
}

void hw_plain_fit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES])
{
	const struct hw_class_totals *sampled = &heap->counts->totals;
	double live_bytes = 0;

	memset(&heap->tables, 0, sizeof heap->tables);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		live_bytes += sampled->bytes[size_class];
		heap->tables.bins[size_class][HW_BIN_BLOCKS] =
			hw_whole(sampled->blocks[size_class]);
		heap->tables.bins[size_class][HW_BIN_USABLE_BYTES] =
			hw_whole(sampled->bytes[size_class]);
	}

	double rest =
		hw_heap_is_opaque(heap) ? 0 : fmax(hw_heap_resident_bytes(gauges) - live_bytes, 0);
	if (heap->arrival == HW_ATTACHED && heap->first_bytes == 0 && gauges[HW_GAUGE_CENSUS_COUNT])
		heap->first_bytes = rest;
	heap->earlier_bytes = fmin(heap->first_bytes, rest);
	gauges[HW_GAUGE_ACTIVE] = gauges[HW_GAUGE_LIVE] =
		hw_whole(live_bytes + heap->earlier_bytes);
	gauges[HW_GAUGE_DIRTY] = hw_whole(rest - heap->earlier_bytes);
	gauges[HW_GAUGE_ROUNDING] = gauges[HW_GAUGE_SLAB_WASTE] = gauges[HW_GAUGE_METADATA] = 0;
	gauges[HW_GAUGE_THREAD_CACHE] = gauges[HW_GAUGE_UNTRIMMABLE] = 0;
	gauges[HW_GAUGE_WALKED_PERMILLE] = 0;
	heap->fitted_bytes = (int64_t)rest;
}
