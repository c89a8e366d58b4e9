#include "tools/recorder/census.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/format/lines.h"

/* With this much more than the heap, the host's reservations cost more to count. */
#define VAST_BYTES (UINT64_C(256) << 20)
/* Listing a mapping takes a microsecond. Each thread may add its stack and guard to these. */
#define MOST_MAPPINGS 4096

/* Files are counted again when their total has moved this much, and now and then besides. */
#define FILE_DRIFT_BYTES (512 << 10)
#define CENSUSES_PER_FILE_COUNT 8
/* Naming its mappings would add a tenth to the cost of a process that ends at once. */
#define BRIEF_NS (30 * HW_MS)
#define SMALL_BYTES (12 << 20)

struct round {
	struct hw_census *census;
	struct hw_charge host;
	struct hw_area area;
	bool counts_heap; /* in place of the other anonymous memory */
	size_t range_count, range;
	uint64_t heap_range_bytes, other_range_bytes, shared_range_bytes;
	struct hw_residence profiler;
	struct hw_sharing sharing;
};

static struct hw_range ranges[HW_MAX_RANGES + 1];

/* False if the host is in the middle of changing them. */
static bool copy_ranges(struct hw_view *view, size_t *count)
{
	uint32_t version = HW_LOAD(view->header->ranges_version),
		 length = hw_view_length(view, HW_ARRAY_RANGES, HW_MAX_RANGES + 1);

	if (!hw_view_copy(view, HW_ARRAY_RANGES, 0, length, ranges))
		return false;
	*count = 0;
	for (uintptr_t done = 0; *count < length; done = ranges[(*count)++].end) {
		const struct hw_range *range = &ranges[*count];

		if (range->start < done || range->end <= range->start ||
		    range->end > HW_TOP_ADDRESS)
			break;
	}
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return version % 2 == 0 && version == HW_LOAD(view->header->ranges_version);
}

static bool is_vast(const struct round *round)
{
	return round->other_range_bytes > round->heap_range_bytes + VAST_BYTES;
}

static void count_known(struct round *round, uintptr_t start, uintptr_t end, enum hw_owner owner)
{
	if (owner != HW_OWNER_HEAP || round->counts_heap)
		hw_pagemap_add(&round->host.pagemap, start, end,
			       owner == HW_OWNER_HEAP ? &round->host.heap : &round->profiler);
}

static void count_hosts(struct round *round, uintptr_t start, uintptr_t end)
{
	const struct hw_area *area = &round->area;

	/* No thread's stack is vast, whatever it looks like. */
	if (area->has_anonymous && (!area->looks_like_stack || end - start > VAST_BYTES))
		round->other_range_bytes += end - start;
	if (!round->counts_heap && is_vast(round))
		round->host.pagemap.failed = round->census->counts_heap = true;
	hw_charge_area(&round->host, area, start, end);
}

static void count_sharing(struct round *round, uintptr_t start, uintptr_t end)
{
	if (round->host.pagemap.shares_pages)
		hw_pagemap_add_sharing(&round->host.pagemap, start, end,
				       round->host.gauges[HW_GAUGE_RSS_ANONYMOUS], &round->sharing);
}

static void count_area(void *context, char *line)
{
	struct round *round = context;
	const struct hw_area *area = &round->area;
	uintptr_t last_end = area->end;

	if (!hw_area_parse(&round->area, line))
		return;
	hw_owners_copy_note_hole(&round->census->books.owners, last_end, area->start);
	hw_jvm_look(&round->census->jvm, round->census->kernel->pid,
		    round->census->heap->map.arenas.memory, area);
	if (!area->accessible || strncmp(area->name, HW_CHANNEL_PATH, strlen(HW_CHANNEL_PATH)) == 0)
		return;
	if (round->host.gauges[HW_GAUGE_RSS_SHARED] && area->is_file &&
	    hw_area_is_shared_memory(area))
		round->shared_range_bytes += area->end - area->start;
	if (area->has_anonymous && area->writable && !area->looks_like_stack)
		count_sharing(round, area->start, area->end);
	for (uintptr_t start = area->start, stop; start < area->end; start = stop) {
		while (round->range < round->range_count && ranges[round->range].end <= start)
			round->range++;

		const struct hw_range *range =
			round->range < round->range_count ? &ranges[round->range] : NULL;
		bool inside = range && range->start <= start;
		stop = range ? MIN(area->end, inside ? range->end : range->start) : area->end;
		if (inside)
			count_known(round, start, stop, (enum hw_owner)range->owner);
		else
			count_hosts(round, start, stop);
	}
}

/* Without the list, only the ranges that we know can be counted. */
static void count_unlisted(struct round *round)
{
	uintptr_t done = 0;

	for (const struct hw_range *range = ranges; range < ranges + round->range_count; range++) {
		hw_charge_unlisted(&round->host, done, range->start);
		count_known(round, range->start, range->end, (enum hw_owner)range->owner);
		count_sharing(round, range->start, range->end);
		done = range->end;
	}
	hw_charge_unlisted(&round->host, done, HW_TOP_ADDRESS);
}

static uint64_t files_of(const uint64_t gauges[HW_GAUGES])
{
	return gauges[HW_GAUGE_RSS_FILES] + gauges[HW_GAUGE_RSS_SHARED];
}

static bool files_are_due(const struct hw_census *census, const uint64_t gauges[HW_GAUGES])
{
	return gauges[HW_GAUGE_CENSUS_COUNT] % CENSUSES_PER_FILE_COUNT == 0 ||
	       llabs((int64_t)(files_of(gauges) - census->file_bytes)) > FILE_DRIFT_BYTES;
}

static size_t most_mappings(const uint64_t gauges[HW_GAUGES])
{
	return MOST_MAPPINGS + 3 * gauges[HW_GAUGE_THREAD_COUNT];
}

static void pass_over(void *unused, char *line)
{
	(void)unused, (void)line;
}

/* To count the lines costs far less than to charge them and then give up. */
static void look_for_crowd(struct hw_kernel *kernel, const struct hw_view *view,
			   const uint64_t gauges[HW_GAUGES])
{
	if (!kernel->crowded &&
	    hw_view_length(view, HW_ARRAY_OWNED, UINT32_MAX) > most_mappings(gauges))
		kernel->crowded = hw_lines_read_some(kernel->maps, most_mappings(gauges), pass_over,
						     NULL) == -E2BIG;
}

/* The allocator has mapped its heap out of the host's sight, so it is among the unowned memory. */
static void look_for_heap(struct round *round, const uint64_t gauges[HW_GAUGES])
{
	struct hw_heap_map *map = &round->census->heap->map;
	uint64_t held_bytes = gauges[HW_GAUGE_ACTIVE] + gauges[HW_GAUGE_METADATA] +
			      (map->is_known ? gauges[HW_GAUGE_DIRTY] : 0);

	hw_heap_map_begin_census(map);
	round->host.heap_map = map;
	/* Twice, since these addresses will be counted among the others too. */
	round->heap_range_bytes = 2 * (map->is_known ? map->footprint_bytes + map->top_bytes
						     : gauges[HW_GAUGE_RSS_ANONYMOUS]);
	if (!round->host.lists_mappings)
		round->host.heap.anonymous_bytes = held_bytes;
}

static bool count_all(struct hw_census *census, int64_t age_ns, const uint64_t gauges[HW_GAUGES],
		      struct round *round)
{
	struct hw_kernel *kernel = census->kernel;
	struct hw_view *view = census->books.names.transcript->view;
	bool charges_buckets = age_ns >= BRIEF_NS || hw_rss_of(gauges) >= SMALL_BYTES ||
			       gauges[HW_GAUGE_CENSUS_COUNT] > 0;

	look_for_crowd(kernel, view, gauges);
	*round = (struct round){
		.census = census,
		.counts_heap = census->counts_heap || kernel->crowded,
		.host = { .books = &census->books,
			  .pagemap =
				  hw_pagemap_begin(kernel->pagemap, HW_LOAD(view->header->canary)),
			  .gauges = gauges,
			  .thread_local_bytes = (uint32_t)HW_LOAD(view->header->thread_local_bytes),
			  .charges_buckets = charges_buckets,
			  .lists_mappings = !kernel->crowded,
			  .counts_files = charges_buckets && files_are_due(census, gauges),
			  .estimates = census->counts_heap || kernel->crowded },
	};
	if (round->host.pagemap.failed ||
	    !(copy_ranges(view, &round->range_count) || copy_ranges(view, &round->range_count)))
		return false;
	for (size_t i = 0; i < round->range_count; i++)
		if (ranges[i].owner == HW_OWNER_HEAP)
			round->heap_range_bytes += ranges[i].end - ranges[i].start;
	if (!hw_heap_is_opaque(census->heap) && (!round->heap_range_bytes || census->heap->arrival))
		look_for_heap(round, gauges);
	/* Their tallies are about to be cleared, and this census may yet fail. */
	census->file_bytes = round->host.counts_files ? 0 : census->file_bytes;
	if (!hw_charge_begin(&round->host))
		return false;
	if (kernel->crowded) {
		count_unlisted(round);
		return !round->host.pagemap.failed;
	}

	int error = hw_lines_read_some(kernel->maps, most_mappings(gauges), count_area, round);
	kernel->crowded = error == -E2BIG;
	return !error && !round->host.pagemap.failed;
}

static void set_gauges(const struct round *round, uint64_t channel_bytes,
		       uint64_t gauges[HW_GAUGES])
{
	const struct hw_charge *host = &round->host;
	uint64_t anonymous_bytes = gauges[HW_GAUGE_RSS_ANONYMOUS];

	gauges[HW_GAUGE_STACKS] = host->stacks.anonymous_bytes +
				  (host->lists_mappings ? 0 : round->census->unowned_stack_bytes);
	gauges[HW_GAUGE_PROFILER] = round->profiler.anonymous_bytes + channel_bytes;
	if (round->counts_heap) {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] =
			hw_less(anonymous_bytes, round->host.heap.anonymous_bytes +
							 gauges[HW_GAUGE_STACKS] +
							 gauges[HW_GAUGE_PROFILER]);
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] =
			hw_less(gauges[HW_GAUGE_SWAP], round->host.heap.swapped_bytes);
	} else {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = host->other.anonymous_bytes;
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] = host->stacks.swapped_bytes +
						     host->other.swapped_bytes +
						     round->profiler.swapped_bytes;
	}
	gauges[HW_GAUGE_OTHER_ANONYMOUS] =
		hw_less(gauges[HW_GAUGE_OTHER_ANONYMOUS], gauges[HW_GAUGE_POOL_RESIDENT]);
	gauges[HW_GAUGE_SHARED_ADDRESSES] = round->shared_range_bytes;
	gauges[HW_GAUGE_PRIVATE_DIRTY] = anonymous_bytes;
	gauges[HW_GAUGE_SHARED_DIRTY] = 0;
	if (host->pagemap.shares_pages) {
		gauges[HW_GAUGE_PRIVATE_DIRTY] = MIN(round->sharing.private_bytes, anonymous_bytes);
		gauges[HW_GAUGE_SHARED_DIRTY] =
			MAX(MIN(round->sharing.shared_bytes, anonymous_bytes), HW_PAGE_BYTES);
	}
	gauges[HW_GAUGE_CENSUS_COUNT]++;
}

bool hw_census_take(struct hw_census *census, int64_t age_ns, uint64_t channel_bytes,
		    uint64_t gauges[HW_GAUGES])
{
	struct round round;
	/* A first count may find that it must be done another way. */
	bool counted = count_all(census, age_ns, gauges, &round) ||
		       ((census->counts_heap || census->kernel->crowded) &&
			count_all(census, age_ns, gauges, &round));

	hw_owners_copy_drop(&census->books.owners);
	if (!counted)
		return false;
	census->counts_heap = is_vast(&round);
	set_gauges(&round, channel_bytes, gauges);
	hw_charge_commit(&round.host);
	if (round.host.lists_mappings)
		census->unowned_stack_bytes = round.host.unowned_stack_bytes;
	if (round.host.counts_files)
		census->file_bytes = files_of(gauges);
	return true;
}

void hw_census_free(struct hw_census *census)
{
	hw_jvm_close(&census->jvm);
	hw_tally_free(&census->books.sheet);
	hw_owners_copy_free(&census->books.owners);
}

double hw_census_untouched_share(const struct hw_kernel *kernel, uintptr_t address, uint64_t bytes)
{
	enum {
		SPAN_PAGES = 64
	};
	/* Here the kernel's zero page counts as touched, as any shared page does. */
	struct hw_pagemap pagemap = { .file = kernel->pagemap, .shares_pages = true };
	uint64_t pages = bytes / HW_PAGE_BYTES, spans = MIN(pages / 1024 + 1, 32);
	uint64_t span_bytes = (spans == 1 ? pages : SPAN_PAGES) * HW_PAGE_BYTES, touched_bytes = 0;

	for (uint64_t span = 0; span < spans; span++) {
		uint64_t first = spans == 1 ? 0 : (2 * span + 1) * pages / (2 * spans);
		uintptr_t start = address + first * HW_PAGE_BYTES;
		struct hw_residence found = hw_pagemap_count(&pagemap, start, start + span_bytes);

		touched_bytes += found.anonymous_bytes + found.swapped_bytes + found.file_bytes;
	}
	return pages && !pagemap.failed ? 1 - (double)touched_bytes / (double)(spans * span_bytes)
					: 0;
}
