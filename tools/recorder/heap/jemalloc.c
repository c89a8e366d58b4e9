/*
 * jemalloc's figures. Only the host can ask for them, and only as it allocates. So they are its
 * latest reading, moved on by what the samples say has been allocated, freed and purged since.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tools/recorder/heap/heap.h"

/* A class's drift is noise until it is worth this many samples. */
#define LEAST_DRIFT_SAMPLES 3
/* A request is up to a fifth less than its class. */
#define USUAL_FILL 0.92

/* Returns by how much the active pages have moved. */
static double move_class(struct hw_heap *heap, unsigned size_class, double moved_bytes)
{
	uint64_t *bin = heap->tables.bins[size_class];
	double size = (double)hw_class_bytes(size_class), blocks = (double)bin[HW_BIN_BLOCKS],
	       slabs = (double)bin[HW_BIN_SLABS],
	       regions = (double)heap->slabs[size_class][HW_SLAB_REGIONS];

	bin[HW_BIN_BLOCKS] =
		hw_whole(blocks + moved_bytes / (regions > 0 ? size : size * USUAL_FILL));

	double now = (double)bin[HW_BIN_BLOCKS];
	if (regions == 0)
		return (now - blocks) * (size + (double)heap->page_bytes);
	/* New blocks fill the slabs that there are. Frees are taken to leave them as full as
	 * before. */
	bin[HW_BIN_SLABS] =
		hw_whole(fmax(ceil(now / regions), now < blocks ? slabs * now / blocks : slabs));
	return ((double)bin[HW_BIN_SLABS] - slabs) * (double)heap->slabs[size_class][HW_SLAB_BYTES];
}

static double small_bytes(const struct hw_heap *heap, unsigned size_class)
{
	return heap->slabs[size_class][HW_SLAB_REGIONS]
		       ? (double)heap->tables.bins[size_class][HW_BIN_BLOCKS] *
				 (double)hw_class_bytes(size_class)
		       : 0;
}

/* Whether new blocks took dirty pages or fresh ones, only RSS can tell. */
static double dirty_that_fits_rss(const uint64_t gauges[HW_GAUGES])
{
	return (double)hw_gap_of(gauges) + (double)gauges[HW_GAUGE_DIRTY] -
	       (double)gauges[HW_GAUGE_STACKS] - (double)gauges[HW_GAUGE_OTHER_ANONYMOUS] -
	       (double)gauges[HW_GAUGE_PROFILER];
}

static void apply_drift(struct hw_heap *heap, const struct hw_heap_drift *drift, double least_bytes,
			uint64_t gauges[HW_GAUGES])
{
	double moved = 0, all_small_bytes = 1, dirty = (double)gauges[HW_GAUGE_DIRTY],
	       purged = (double)drift->purged_bytes, lazily = (double)drift->lazily_purged_bytes;

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++)
		all_small_bytes += small_bytes(heap, size_class);
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		double bytes = (double)drift->live_bytes[size_class] +
			       (double)drift->live_bytes[HW_MIXED_CLASS] *
				       small_bytes(heap, size_class) / all_small_bytes;

		if (fabs(bytes) > least_bytes)
			moved += move_class(heap, size_class, bytes);
	}
	gauges[HW_GAUGE_ACTIVE] = hw_whole((double)gauges[HW_GAUGE_ACTIVE] + moved);

	/* With two stages of decay, pages are purged from the second. */
	double muzzy = (double)gauges[HW_GAUGE_MUZZY] + lazily, of_muzzy = fmin(purged, muzzy);
	gauges[HW_GAUGE_MUZZY] = hw_whole(muzzy - of_muzzy);

	double least = dirty - lazily - (purged - of_muzzy) - moved,
	       most = fmax(least, fmin(dirty, least + moved));
	gauges[HW_GAUGE_DIRTY] = hw_whole(fmin(fmax(dirty_that_fits_rss(gauges), least), most));
}

bool hw_jemalloc_update(struct hw_heap *heap, uint64_t gauges[HW_GAUGES])
{
	const struct hw_channel *channel = heap->view->header;
	uint32_t version = HW_LOAD(channel->reading_version);
	const struct hw_heap_reading reading = channel->reading;
	const struct hw_heap_drift drift = channel->drift;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (version % 2 || version != HW_LOAD(channel->reading_version))
		return false;
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		memcpy(heap->tables.bins[size_class], reading.bins[size_class],
		       sizeof *reading.bins);
	gauges[HW_GAUGE_ACTIVE] = reading.active_bytes;
	gauges[HW_GAUGE_DIRTY] = reading.dirty_bytes;
	gauges[HW_GAUGE_MUZZY] = reading.muzzy_bytes;
	gauges[HW_GAUGE_THREAD_CACHE] = reading.cached_bytes;
	gauges[HW_GAUGE_METADATA] = reading.metadata_bytes;
	gauges[HW_GAUGE_INTERNAL] = reading.internal_bytes;
	gauges[HW_GAUGE_ARENA_COUNT] = reading.arena_count;
	gauges[HW_GAUGE_BACKGROUND_THREAD_COUNT] = reading.background_thread_count + 1;
	apply_drift(heap, &drift, LEAST_DRIFT_SAMPLES * (double)HW_LOAD(channel->interval_bytes),
		    gauges);
	return true;
}
