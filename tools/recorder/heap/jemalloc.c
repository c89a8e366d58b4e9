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
/* A class whose blocks have changed by less says little about how its slabs empty. */
#define LEAST_TELLING_SHARE 0.02
/* A request is up to a fifth less than its class. */
#define USUAL_FILL 0.92
/* For each thread and large class. */
#define LARGE_CACHE_SLOTS 20

static uint64_t bytes_of_class_below(unsigned size_class)
{
	return size_class > 0 ? hw_class_bytes(size_class - 1) : 0;
}

/* The sizes that a block of a class may have, where large blocks are rounded only to pages. */
struct sizes {
	double least, likely, most;
	bool is_sampled;
};

static struct sizes sizes_in(const struct hw_heap *heap, unsigned size_class)
{
	const struct hw_class_totals *sampled = &heap->counts->totals;
	double page = fmax((double)heap->page_bytes, 1), most = (double)hw_class_bytes(size_class),
	       least = fmin((double)bytes_of_class_below(size_class) + page, most);
	bool is_sampled = sampled->blocks[size_class] >= 1;
	double likely =
		is_sampled ? ceil(sampled->bytes[size_class] / sampled->blocks[size_class] / page) *
				     page
			   : (least + most) / 2;

	return (struct sizes){ least, fmin(fmax(likely, least), most), most, is_sampled };
}

/* Classes that are no more than a page apart have one size each. */
static bool has_many_sizes(const struct hw_heap *heap, unsigned size_class)
{
	return hw_class_bytes(size_class) - bytes_of_class_below(size_class) > heap->page_bytes;
}

/*
 * Moves the classes' bytes towards their exact total, each by its share of the room. A sampled
 * class has room for at most `reach` in each block. Returns what is still missing.
 */
static double share_out(struct hw_heap *heap, double missing_bytes, double reach)
{
	double rooms[HW_CLASSES] = { 0 }, all_room = 0;

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		const uint64_t *bin = heap->tables.bins[size_class];

		if (!bin[HW_BIN_USABLE_BYTES])
			continue;

		struct sizes sizes = sizes_in(heap, size_class);
		double blocks = (double)bin[HW_BIN_BLOCKS],
		       room = fabs(blocks * (missing_bytes > 0 ? sizes.most : sizes.least) -
				   (double)bin[HW_BIN_USABLE_BYTES]);

		rooms[size_class] = sizes.is_sampled ? fmin(room, blocks * reach) : room;
		all_room += rooms[size_class];
	}

	double share = copysign(fmin(fabs(missing_bytes) / fmax(all_room, 1), 1), missing_bytes);
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		uint64_t *usable = &heap->tables.bins[size_class][HW_BIN_USABLE_BYTES];

		*usable = hw_whole((double)*usable + share * rooms[size_class]);
	}
	return missing_bytes - share * all_room;
}

/* jemalloc counts the large blocks of each class, but their bytes only in all. */
static void size_large_classes(struct hw_heap *heap, double large_bytes)
{
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		uint64_t *bin = heap->tables.bins[size_class];

		if (heap->slabs[size_class][HW_SLAB_REGIONS] || !bin[HW_BIN_BLOCKS])
			continue;

		double bytes = (double)bin[HW_BIN_BLOCKS] * sizes_in(heap, size_class).likely;
		if (has_many_sizes(heap, size_class))
			bin[HW_BIN_USABLE_BYTES] = hw_whole(bytes);
		large_bytes -= bytes;
	}
	share_out(heap, share_out(heap, large_bytes, (double)heap->page_bytes), INFINITY);
}

/* These return by how much the active pages have moved. */
static double move_class_of_many_sizes(struct hw_heap *heap, unsigned size_class,
				       double moved_bytes)
{
	uint64_t *bin = heap->tables.bins[size_class];
	struct sizes sizes = sizes_in(heap, size_class);
	double page = (double)heap->page_bytes, blocks = (double)bin[HW_BIN_BLOCKS],
	       bytes = (double)bin[HW_BIN_USABLE_BYTES],
	       requested = sizes.is_sampled ? heap->counts->totals.bytes[size_class] /
						      heap->counts->totals.blocks[size_class]
			   : blocks > 0 ? bytes / blocks
					: sizes.likely;

	requested = fmin(fmax(requested, sizes.least - page), sizes.most);
	bin[HW_BIN_BLOCKS] = hw_whole(blocks + moved_bytes / requested);

	double now = (double)bin[HW_BIN_BLOCKS],
	       usable = bytes + moved_bytes * (sizes.is_sampled ? sizes.likely / requested : 1);
	bin[HW_BIN_USABLE_BYTES] =
		hw_whole(fmin(fmax(usable, now * sizes.least), now * sizes.most));
	return (double)bin[HW_BIN_USABLE_BYTES] - bytes + (now - blocks) * page;
}

static void follow_slabs(struct hw_slab_record *record, const uint64_t *bin, double regions)
{
	double blocks = (double)bin[HW_BIN_BLOCKS], slabs = (double)bin[HW_BIN_SLABS];
	/* A slab is made only when the others are full, so new ones tell of a peak in between. */
	double peak = fmax(record->blocks + fmax(slabs - record->slabs - 1, 0) * regions, 1),
	       freed = 1 - blocks / peak, emptied = fmax(1 - slabs / fmax(record->slabs, 1), 0);

	if (freed >= LEAST_TELLING_SHARE)
		*record = (struct hw_slab_record){ blocks, slabs, fmax(1 - emptied / freed, 0) };
	else if (blocks >= (1 + LEAST_TELLING_SHARE) * record->blocks)
		*record = (struct hw_slab_record){ blocks, slabs, 0 };
}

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
	/* New blocks fill the slabs that there are. Frees are taken to go on as they did. */
	double emptied =
		now < blocks ? (1 - now / blocks) * (1 - heap->slab_records[size_class].stickiness)
			     : 0;
	bin[HW_BIN_SLABS] = hw_whole(fmax(ceil(now / regions), fmin(slabs * (1 - emptied), now)));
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
			bool rounds_to_pages, uint64_t gauges[HW_GAUGES])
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
			moved += rounds_to_pages && has_many_sizes(heap, size_class)
					 ? move_class_of_many_sizes(heap, size_class, bytes)
					 : move_class(heap, size_class, bytes);
	}
	gauges[HW_GAUGE_ACTIVE] = hw_whole((double)gauges[HW_GAUGE_ACTIVE] + moved);

	/* With two stages of decay, pages are purged from the second. */
	double muzzy = (double)gauges[HW_GAUGE_MUZZY] + lazily, of_muzzy = fmin(purged, muzzy);
	gauges[HW_GAUGE_MUZZY] = hw_whole(muzzy - of_muzzy);

	double least = dirty - lazily - (purged - of_muzzy) - moved,
	       most = fmax(least, fmin(dirty, least + moved));
	gauges[HW_GAUGE_DIRTY] = hw_whole(fmin(fmax(dirty_that_fits_rss(gauges), least), most));
}

/*
 * jemalloc 5.2 leaves large blocks out of its count of cached bytes. They are those that it has in
 * use and that no sample stands for, less its own: each thread's cache is itself a large block.
 */
static double uncounted_cached_bytes(const struct hw_heap *heap, const uint64_t gauges[HW_GAUGES])
{
	const struct hw_channel *channel = heap->view->header;
	uint64_t largest = HW_LOAD(channel->facts[HW_FACT_TCACHE_MAX_BYTES]);
	double bytes = -(double)gauges[HW_GAUGE_INTERNAL];

	if (memcmp(channel->allocator_version, "5.2.", 4) != 0 || heap->arrival != HW_FROM_START)
		return 0;
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		double freed = (double)heap->tables.bins[size_class][HW_BIN_BLOCKS] -
			       heap->counts->totals.blocks[size_class];

		if (!heap->slabs[size_class][HW_SLAB_REGIONS] &&
		    hw_class_bytes(size_class) <= largest)
			bytes += fmin(fmax(freed, 0),
				      LARGE_CACHE_SLOTS * (double)gauges[HW_GAUGE_THREAD_COUNT]) *
				 (double)hw_class_bytes(size_class);
	}
	return bytes;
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
	memset(heap->tables.bins, 0, sizeof heap->tables.bins);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		memcpy(heap->tables.bins[size_class], reading.bins[size_class],
		       sizeof *reading.bins);
		follow_slabs(&heap->slab_records[size_class], reading.bins[size_class],
			     (double)heap->slabs[size_class][HW_SLAB_REGIONS]);
	}
	if (reading.rounds_to_pages)
		size_large_classes(heap, (double)reading.large_bytes);
	gauges[HW_GAUGE_ACTIVE] = reading.active_bytes;
	gauges[HW_GAUGE_DIRTY] = reading.dirty_bytes;
	gauges[HW_GAUGE_MUZZY] = reading.muzzy_bytes;
	gauges[HW_GAUGE_THREAD_CACHE] = reading.cached_bytes;
	gauges[HW_GAUGE_METADATA] = reading.metadata_bytes;
	gauges[HW_GAUGE_INTERNAL] = reading.internal_bytes;
	gauges[HW_GAUGE_ARENA_COUNT] = reading.arena_count;
	gauges[HW_GAUGE_BACKGROUND_THREAD_COUNT] = reading.background_thread_count + 1;
	apply_drift(heap, &drift, LEAST_DRIFT_SAMPLES * (double)HW_LOAD(channel->interval_bytes),
		    reading.rounds_to_pages, gauges);
	gauges[HW_GAUGE_THREAD_CACHE] += hw_whole(uncounted_cached_bytes(heap, gauges));
	return true;
}
