#include "alloc/probes/census.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/base/lines.h"
#include "alloc/base/ranges.h"

/* Bits of a pagemap entry: Documentation/admin-guide/mm/pagemap.rst. */
#define PRESENT (UINT64_C(1) << 63)
#define SWAPPED (UINT64_C(1) << 62)
#define FILE_OR_SHARED (UINT64_C(1) << 61)
#define EXCLUSIVE (UINT64_C(1) << 56)

#define WINDOW_PAGES 1024
/* Mappings come in clusters, and a read costs more than a few more entries do. */
#define LEAST_READ_PAGES 32
#define LARGEST_GUARD_BYTES (1 << 20)
/* A read-only file mapping has private pages only where the loader relocated them. */
#define LARGEST_RELOCATED_BYTES (16 << 20)
/* With this much more than the heap, the host's reservations cost more to count. */
#define VAST_BYTES (UINT64_C(256) << 20)

/* Listing a mapping takes a microsecond. Each thread may add its stack and guard to these. */
#define MOST_MAPPINGS 4096

enum term {
	TERM_STACKS,
	TERM_OTHER,
	TERM_PROFILER,
	TERM_HEAP,
	TERMS
};

struct census {
	int pagemap;
	bool failed;
	bool shares_pages; /* with a relative by fork */
	bool counts_heap;  /* in place of the other anonymous memory */
	size_t range_count, range;
	uintptr_t guard_end;
	uintptr_t window_start, window_end; /* in pages */
	uint64_t heap_range_bytes, other_range_bytes;
	uint64_t resident_bytes[TERMS], swapped_bytes[TERMS];
};

static struct hw_range ranges[HW_MAX_RANGES];
static uint64_t window[WINDOW_PAGES];
static bool counts_heap;

/* Written once and never again, so it stays shared for as long as a relative lives. */
static _Alignas(HW_PAGE_BYTES) volatile char canary[HW_PAGE_BYTES];

__attribute__((constructor)) static void touch_canary(void)
{
	canary[0] = 1;
}

static bool read_entries(int pagemap, uintptr_t page, uint64_t *entries, size_t count)
{
	return pread(pagemap, entries, count * sizeof *entries, (off_t)(page * sizeof *entries)) ==
	       (ssize_t)(count * sizeof *entries);
}

static bool is_vast(const struct census *census)
{
	return census->other_range_bytes > census->heap_range_bytes + VAST_BYTES;
}

static void count_pages(struct census *census, uintptr_t start, uintptr_t end, enum term term)
{
	/* The kernel's zero page is present but not resident, and looks like any shared page. */
	uint64_t resident = census->shares_pages ? PRESENT : PRESENT | EXCLUSIVE;
	uint64_t pages = 0, swapped = 0;

	if (term == TERM_OTHER)
		census->other_range_bytes += end - start;
	if (term == (census->counts_heap ? TERM_OTHER : TERM_HEAP))
		return;
	if (!census->counts_heap && is_vast(census))
		census->failed = counts_heap = true;
	for (uintptr_t page = start / HW_PAGE_BYTES, past = end / HW_PAGE_BYTES;
	     page < past && !census->failed;) {
		if (page < census->window_start || page >= census->window_end) {
			census->window_start = page;
			census->window_end =
				page +
				MIN(MAX(past - page, term == TERM_STACKS ? 1 : LEAST_READ_PAGES),
				    WINDOW_PAGES);
			census->failed = !read_entries(census->pagemap, page, window,
						       census->window_end - page);
		}
		for (uintptr_t stop = MIN(past, census->window_end); page < stop; page++) {
			uint64_t entry = window[page - census->window_start];

			pages += (entry & (resident | FILE_OR_SHARED)) == resident;
			swapped += (entry & (SWAPPED | FILE_OR_SHARED)) == SWAPPED;
		}
	}
	census->resident_bytes[term] += pages * HW_PAGE_BYTES;
	census->swapped_bytes[term] += swapped * HW_PAGE_BYTES;
}

static void count_by_owner(struct census *census, uintptr_t start, uintptr_t end,
			   enum term hosts_term)
{
	while (start < end) {
		while (census->range < census->range_count && ranges[census->range].end <= start)
			census->range++;

		const struct hw_range *range =
			census->range < census->range_count ? &ranges[census->range] : NULL;
		bool inside = range && range->start <= start;
		uintptr_t stop = range ? MIN(end, inside ? range->end : range->start) : end;

		count_pages(census, start, stop,
			    !inside                         ? hosts_term
			    : range->owner == HW_OWNER_HEAP ? TERM_HEAP
							    : TERM_PROFILER);
		start = stop;
	}
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE NAME". */
static void count_mapping(void *context, char *line)
{
	struct census *census = context;
	char *at;
	uintptr_t start = strtoull(line, &at, 16), end = strtoull(at + (*at == '-'), &at, 16);

	if (strlen(at) < 5 || end <= start)
		return;

	const char *permissions = at + 1;
	bool is_file = strchr(at, '/'), accessible = strncmp(permissions, "---", 3) != 0;
	bool above_guard = start == census->guard_end;

	census->guard_end = !accessible && !is_file && end - start <= LARGEST_GUARD_BYTES ? end : 0;
	if (!accessible || permissions[3] != 'p' || strstr(at, " [v"))
		return;
	if (is_file && permissions[1] != 'w' &&
	    (permissions[2] == 'x' || end - start > LARGEST_RELOCATED_BYTES))
		return;

	/* A thread's stack has no name, but it has a guard page beneath it. */
	bool is_stack =
		!is_file && permissions[1] == 'w' &&
		(strstr(at, "[stack]") || (above_guard && end - start >= 4 * HW_PAGE_BYTES));
	count_by_owner(census, start, end, is_stack ? TERM_STACKS : TERM_OTHER);
}

static void count_all(struct hw_kernel *kernel, size_t most_mappings, struct census *census)
{
	uint64_t entry = 0;

	*census = (struct census){ .pagemap = kernel->pagemap,
				   .counts_heap = counts_heap || kernel->crowded,
				   .range_count = hw_ranges_copy(ranges) };
	census->failed =
		!read_entries(kernel->pagemap, (uintptr_t)canary / HW_PAGE_BYTES, &entry, 1);
	census->shares_pages = !(entry & EXCLUSIVE);
	for (size_t i = 0; i < census->range_count; i++)
		if (ranges[i].owner == HW_OWNER_HEAP)
			census->heap_range_bytes += ranges[i].end - ranges[i].start;
	if (census->failed)
		return;
	/* Without the list, only the ranges that we know can be counted. */
	for (size_t i = 0; kernel->crowded && i < census->range_count; i++)
		count_by_owner(census, ranges[i].start, ranges[i].end, TERM_OTHER);

	int error = kernel->crowded ? 0
				    : hw_lines_read_some(kernel->maps, most_mappings, count_mapping,
							 census);
	census->failed |= error != 0;
	kernel->crowded |= error == -E2BIG;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
	return whole - MIN(part, whole);
}

bool hw_census_take(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct census census;

	size_t most_mappings = MOST_MAPPINGS + 3 * gauges[HW_GAUGE_THREAD_COUNT];

	/* A first count may find that it must be done another way. */
	count_all(kernel, most_mappings, &census);
	if (census.failed && (counts_heap || kernel->crowded))
		count_all(kernel, most_mappings, &census);
	if (census.failed)
		return false;
	counts_heap = is_vast(&census);
	if (kernel->crowded)
		census.resident_bytes[TERM_STACKS] = gauges[HW_GAUGE_STACKS];

	const uint64_t *resident = census.resident_bytes, *swapped = census.swapped_bytes;
	gauges[HW_GAUGE_STACKS] = resident[TERM_STACKS];
	gauges[HW_GAUGE_PROFILER] = resident[TERM_PROFILER];
	if (census.counts_heap) {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] =
			less(gauges[HW_GAUGE_RSS_ANONYMOUS],
			     resident[TERM_HEAP] + resident[TERM_STACKS] + resident[TERM_PROFILER]);
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] =
			less(gauges[HW_GAUGE_SWAP], swapped[TERM_HEAP]);
	} else {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = resident[TERM_OTHER];
		gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] =
			swapped[TERM_STACKS] + swapped[TERM_OTHER] + swapped[TERM_PROFILER];
	}
	gauges[HW_GAUGE_CENSUS_COUNT]++;
	return true;
}

double hw_census_untouched_share(const struct hw_kernel *kernel, uintptr_t address, uint64_t bytes)
{
	enum {
		SPOT_PAGES = 64
	};
	uint64_t pages = bytes / HW_PAGE_BYTES, spots = MIN(pages / 1024 + 1, 32), seen = 0,
		 absent = 0;

	for (uint64_t spot = 0; spot < spots; spot++) {
		uint64_t count = spots == 1 ? pages : SPOT_PAGES;
		uint64_t first = spots == 1 ? 0 : (2 * spot + 1) * pages / (2 * spots);

		if (!read_entries(kernel->pagemap, address / HW_PAGE_BYTES + first, window, count))
			break;
		for (uint64_t page = 0; page < count; page++)
			absent += !(window[page] & (PRESENT | SWAPPED));
		seen += count;
	}
	return seen ? (double)absent / (double)seen : 0;
}
