#include "alloc/probes/census.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "alloc/base/lines.h"
#include "alloc/base/ranges.h"
#include "alloc/mappings/charge.h"
#include "alloc/sampling/sampler.h"

/* With this much more than the heap, the host's reservations cost more to count. */
#define VAST_BYTES (UINT64_C(256) << 20)
/* Listing a mapping takes a microsecond. Each thread may add its stack and guard to these. */
#define MOST_MAPPINGS 4096
#define TOP_ADDRESS ((UINT64_C(1) << 47) - HW_PAGE_BYTES)

/* Files are counted again when their total has moved this much, and now and then besides. */
#define FILE_DRIFT_BYTES (512 << 10)
#define CENSUSES_PER_FILE_COUNT 8
/* Naming its mappings would add a tenth to the cost of a process that ends at once. */
#define BRIEF_NS (30 * HW_MS)
#define SMALL_BYTES (12 << 20)

struct census {
	struct hw_charge host;
	struct hw_area area;
	bool counts_heap; /* in place of the other anonymous memory */
	size_t range_count, range;
	uint64_t heap_range_bytes, other_range_bytes;
	struct hw_residence heap, profiler;
	struct hw_sharing sharing;
};

static struct hw_range ranges[HW_MAX_RANGES];
static bool counts_heap;
/* As they were when last counted. */
static uint64_t file_bytes, unowned_stack_bytes;

static bool is_vast(const struct census *census)
{
	return census->other_range_bytes > census->heap_range_bytes + VAST_BYTES;
}

static void count_known(struct census *census, uintptr_t start, uintptr_t end, enum hw_owner owner)
{
	struct hw_residence *total = owner == HW_OWNER_HEAP ? &census->heap : &census->profiler;

	if (owner == HW_OWNER_HEAP && !census->counts_heap)
		return;

	struct hw_residence found = hw_pagemap_count(&census->host.pagemap, start, end);
	total->anonymous_bytes += found.anonymous_bytes;
	total->swapped_bytes += found.swapped_bytes;
}

static void count_hosts(struct census *census, uintptr_t start, uintptr_t end)
{
	const struct hw_area *area = &census->area;

	/* No thread's stack is vast, whatever it looks like. */
	if (area->has_anonymous && (!area->looks_like_stack || end - start > VAST_BYTES))
		census->other_range_bytes += end - start;
	if (!census->counts_heap && is_vast(census))
		census->host.pagemap.failed = counts_heap = true;
	hw_charge_area(&census->host, area, start, end);
}

static void count_sharing(struct census *census, uintptr_t start, uintptr_t end)
{
	if (census->host.pagemap.shares_pages)
		hw_pagemap_add_sharing(&census->host.pagemap, start, end,
				       census->host.gauges[HW_GAUGE_RSS_ANONYMOUS],
				       &census->sharing);
}

static void count_area(void *context, char *line)
{
	struct census *census = context;
	const struct hw_area *area = &census->area;
	uintptr_t last_end = area->end;

	if (!hw_area_parse(&census->area, line))
		return;
	hw_charge_hole(&census->host, last_end, area->start);
	if (!area->accessible)
		return;
	if (area->has_anonymous && area->writable && !area->looks_like_stack)
		count_sharing(census, area->start, area->end);
	for (uintptr_t start = area->start, stop; start < area->end; start = stop) {
		while (census->range < census->range_count && ranges[census->range].end <= start)
			census->range++;

		const struct hw_range *range =
			census->range < census->range_count ? &ranges[census->range] : NULL;
		bool inside = range && range->start <= start;
		stop = range ? MIN(area->end, inside ? range->end : range->start) : area->end;
		if (inside)
			count_known(census, start, stop, range->owner);
		else
			count_hosts(census, start, stop);
	}
}

/* Without the list, only the ranges that we know can be counted. */
static void count_unlisted(struct census *census)
{
	uintptr_t done = 0;

	for (const struct hw_range *range = ranges; range < ranges + census->range_count; range++) {
		hw_charge_unlisted(&census->host, done, range->start);
		count_known(census, range->start, range->end, range->owner);
		count_sharing(census, range->start, range->end);
		done = range->end;
	}
	hw_charge_unlisted(&census->host, done, TOP_ADDRESS);
}

static uint64_t files_of(const uint64_t gauges[HW_GAUGES])
{
	return gauges[HW_GAUGE_RSS_FILES] + gauges[HW_GAUGE_RSS_SHARED];
}

static bool is_brief_and_small(const uint64_t gauges[HW_GAUGES])
{
	return hw_now_ns() - hw_sampler_origin_ns < BRIEF_NS && hw_rss_of(gauges) < SMALL_BYTES &&
	       gauges[HW_GAUGE_CENSUS_COUNT] == 0;
}

static bool files_are_due(const uint64_t gauges[HW_GAUGES])
{
	return gauges[HW_GAUGE_CENSUS_COUNT] % CENSUSES_PER_FILE_COUNT == 0 ||
	       llabs((int64_t)(files_of(gauges) - file_bytes)) > FILE_DRIFT_BYTES;
}

static bool count_all(struct hw_kernel *kernel, const uint64_t gauges[HW_GAUGES],
		      struct census *census)
{
	bool charges_buckets = !is_brief_and_small(gauges);

	*census = (struct census){
		.counts_heap = counts_heap || kernel->crowded,
		.range_count = hw_ranges_copy(ranges),
		.host = { .pagemap = hw_pagemap_begin(kernel->pagemap),
			  .gauges = gauges,
			  .charges_buckets = charges_buckets,
			  .lists_mappings = !kernel->crowded,
			  .counts_files = charges_buckets && files_are_due(gauges),
			  .estimates = counts_heap || kernel->crowded },
	};
	if (census->host.pagemap.failed)
		return false;
	for (size_t i = 0; i < census->range_count; i++)
		if (ranges[i].owner == HW_OWNER_HEAP)
			census->heap_range_bytes += ranges[i].end - ranges[i].start;
	/* Their tallies are about to be cleared, and this census may yet fail. */
	file_bytes = census->host.counts_files ? 0 : file_bytes;
	hw_charge_begin(&census->host);
	if (kernel->crowded) {
		count_unlisted(census);
		return !census->host.pagemap.failed && !census->host.owners.failed;
	}

	int error =
		hw_lines_read_some(kernel->maps, MOST_MAPPINGS + 3 * gauges[HW_GAUGE_THREAD_COUNT],
				   count_area, census);
	kernel->crowded = error == -E2BIG;
	return !error && !census->host.pagemap.failed;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
	return whole - MIN(part, whole);
}

static void set_gauges(const struct census *census, uint64_t gauges[HW_GAUGES])
{
	const struct hw_charge *host = &census->host;
	uint64_t anonymous_bytes = gauges[HW_GAUGE_RSS_ANONYMOUS];

	gauges[HW_GAUGE_STACKS] =
		host->stacks.anonymous_bytes + (host->lists_mappings ? 0 : unowned_stack_bytes);
	gauges[HW_GAUGE_PROFILER] = census->profiler.anonymous_bytes;
	if (census->counts_heap) {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = less(
			anonymous_bytes, census->heap.anonymous_bytes + gauges[HW_GAUGE_STACKS] +
						 gauges[HW_GAUGE_PROFILER]);
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] =
			less(gauges[HW_GAUGE_SWAP], census->heap.swapped_bytes);
	} else {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = host->other.anonymous_bytes;
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] = host->stacks.swapped_bytes +
						     host->other.swapped_bytes +
						     census->profiler.swapped_bytes;
	}
	gauges[HW_GAUGE_PRIVATE_DIRTY] = anonymous_bytes;
	gauges[HW_GAUGE_SHARED_DIRTY] = 0;
	if (host->pagemap.shares_pages) {
		gauges[HW_GAUGE_PRIVATE_DIRTY] =
			MIN(census->sharing.private_bytes, anonymous_bytes);
		gauges[HW_GAUGE_SHARED_DIRTY] =
			MAX(MIN(census->sharing.shared_bytes, anonymous_bytes), HW_PAGE_BYTES);
	}
	gauges[HW_GAUGE_CENSUS_COUNT]++;
}

bool hw_census_take(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct census census;

	/* A first count may find that it must be done another way. */
	if (!count_all(kernel, gauges, &census) &&
	    !((counts_heap || kernel->crowded) && count_all(kernel, gauges, &census)))
		return false;
	counts_heap = is_vast(&census);
	set_gauges(&census, gauges);
	hw_charge_commit(&census.host);
	if (census.host.lists_mappings)
		unowned_stack_bytes = census.host.unowned_stack_bytes;
	if (census.host.counts_files && !census.host.owners.failed)
		file_bytes = files_of(gauges);
	return true;
}

double hw_census_untouched_share(const struct hw_kernel *kernel, uintptr_t address, uint64_t bytes)
{
	enum {
		CALL_SITE_PAGES = 64
	};
	/* Here the kernel's zero page counts as touched, as any shared page does. */
	struct hw_pagemap pagemap = { .file = kernel->pagemap, .shares_pages = true };
	uint64_t pages = bytes / HW_PAGE_BYTES, call_sites = MIN(pages / 1024 + 1, 32);
	uint64_t call_site_bytes = (call_sites == 1 ? pages : CALL_SITE_PAGES) * HW_PAGE_BYTES,
		 touched_bytes = 0;

	for (uint64_t call_site = 0; call_site < call_sites; call_site++) {
		uint64_t first =
			call_sites == 1 ? 0 : (2 * call_site + 1) * pages / (2 * call_sites);
		uintptr_t start = address + first * HW_PAGE_BYTES;
		struct hw_residence found =
			hw_pagemap_count(&pagemap, start, start + call_site_bytes);

		touched_bytes += found.anonymous_bytes + found.swapped_bytes + found.file_bytes;
	}
	return pages && !pagemap.failed
		       ? 1 - (double)touched_bytes / (double)(call_sites * call_site_bytes)
		       : 0;
}
