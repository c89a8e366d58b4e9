#include "tools/recorder/pagemap.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Bits of an entry: Documentation/admin-guide/mm/pagemap.rst. */
#define PRESENT (UINT64_C(1) << 63)
#define SWAPPED (UINT64_C(1) << 62)
#define FILE_OR_SHARED (UINT64_C(1) << 61)
#define EXCLUSIVE (UINT64_C(1) << 56)

#define WINDOW_PAGES 1024
/* A census gives up after this many, which is 256 GiB of addresses. The family is waiting. */
#define MOST_READS 65536
/* Mappings come in clusters, and a read costs more than a few more entries do. */
#define LEAST_READ_PAGES 32

/* An estimate reads a step, and strides over some more: about this much in all, of what is
 * resident. */
#define STEP_BYTES (64 * HW_PAGE_BYTES)
#define READ_BYTES (32 << 20)
#define MOST_STEPS_SKIPPED 14
/* A stride is at least this part of the stretch that has looked alike so far. */
#define STRIDE_DIVISOR 8
#define EMPTY_STRIDE_DIVISOR 2
/* Past this many in one census, strides double and never go back. */
#define CAREFUL_READS 4096

#define SPAN_PAGES UINT64_C(16)
#define LEAST_CELL_PAGES 64
#define MOST_SPANS 384

static uint64_t window[WINDOW_PAGES];

static bool read_window(struct hw_pagemap *pagemap, uintptr_t page, size_t count)
{
	pagemap->window_start = page;
	pagemap->window_end = page + count;
	pagemap->failed |= ++pagemap->reads > MOST_READS;

	ssize_t bytes = pagemap->failed ? 0
					: pread(pagemap->file, window, count * sizeof *window,
						(off_t)(page * sizeof *window));
	/* The file ends where the addresses do. */
	if (bytes > 0)
		memset((char *)window + bytes, 0, count * sizeof *window - (size_t)bytes);
	return !(pagemap->failed = bytes <= 0);
}

struct hw_pagemap hw_pagemap_begin(int file, uintptr_t canary)
{
	struct hw_pagemap pagemap = { .file = file };

	pagemap.shares_pages =
		read_window(&pagemap, canary / HW_PAGE_BYTES, 1) && !(*window & EXCLUSIVE);
	return pagemap;
}

struct hw_residence hw_pagemap_count(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end)
{
	/* The kernel's zero page is present but not resident, and looks like any shared page. */
	uint64_t resident = pagemap->shares_pages ? PRESENT : PRESENT | EXCLUSIVE;
	uint64_t anonymous = 0, swapped = 0, file = 0;

	for (uintptr_t page = start / HW_PAGE_BYTES, past = end / HW_PAGE_BYTES; page < past;) {
		if ((page < pagemap->window_start || page >= pagemap->window_end) &&
		    !read_window(pagemap, page,
				 MIN(MAX(past - page, LEAST_READ_PAGES), WINDOW_PAGES)))
			break;
		for (uintptr_t stop = MIN(past, pagemap->window_end); page < stop; page++) {
			uint64_t entry = window[page - pagemap->window_start];

			if (!(entry & (PRESENT | SWAPPED)))
				continue;
			anonymous += (entry & (resident | FILE_OR_SHARED)) == resident;
			swapped += (entry & (SWAPPED | FILE_OR_SHARED)) == SWAPPED;
			file += (entry & (PRESENT | FILE_OR_SHARED)) == (PRESENT | FILE_OR_SHARED);
		}
	}
	return (struct hw_residence){ anonymous * HW_PAGE_BYTES, swapped * HW_PAGE_BYTES,
				      file * HW_PAGE_BYTES, 0 };
}

void hw_pagemap_add(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
		    struct hw_residence *total)
{
	struct hw_residence found = hw_pagemap_count(pagemap, start, end);

	total->anonymous_bytes += found.anonymous_bytes;
	total->swapped_bytes += found.swapped_bytes;
}

/* 0 for an empty step, 2 for a full one, and 1 between. */
static int fullness(const struct hw_residence *seen, uintptr_t bytes)
{
	uint64_t resident_bytes = seen->anonymous_bytes + seen->file_bytes;

	return (resident_bytes > 0) + (resident_bytes == bytes);
}

/* The steps skipped are taken to be half like the one before them, and half like the one after. */
static void add_step(struct hw_residence *total, const struct hw_residence *last,
		     const struct hw_residence *seen, uintptr_t skipped)
{
	total->anonymous_bytes += seen->anonymous_bytes +
				  (last->anonymous_bytes + seen->anonymous_bytes) * skipped / 2;
	total->swapped_bytes +=
		seen->swapped_bytes + (last->swapped_bytes + seen->swapped_bytes) * skipped / 2;
	total->file_bytes += seen->file_bytes + (last->file_bytes + seen->file_bytes) * skipped / 2;
	total->unread_bytes += skipped * STEP_BYTES;
}

struct hw_residence hw_pagemap_estimate(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
					uint64_t kind_bytes)
{
	/* Even, so that the steps read do not fall in with a power of two. */
	const uintptr_t least_skipped = MIN(kind_bytes / READ_BYTES, MOST_STEPS_SKIPPED) / 2 * 2;
	struct hw_residence total = { 0, 0, 0, 0 }, last = total;
	uintptr_t alike_from = start, change = 0, skipped = 0; /* the last is in steps */
	int usual = 0;

	for (uintptr_t at = start; at < end && !pagemap->failed;) {
		uintptr_t stop = MIN(at + STEP_BYTES, end);
		struct hw_residence seen = hw_pagemap_count(pagemap, at, stop);
		bool careful = pagemap->reads < CAREFUL_READS;

		if (careful && fullness(&seen, stop - at) != usual) {
			/* It changed somewhere within the last stride. A long one is taken again.
			 */
			if (skipped > least_skipped) {
				change = MAX(change, at);
				alike_from = at -= skipped * STEP_BYTES;
				skipped = 0;
				continue;
			}
			alike_from = at;
			usual = fullness(&seen, stop - at);
		}
		add_step(&total, &last, &seen, skipped);
		last = seen;

		uintptr_t stride = (stop - alike_from) / (!careful ? 1
							  : usual  ? STRIDE_DIVISOR
								   : EMPTY_STRIDE_DIVISOR);
		uintptr_t rest = MAX(end - stop, STEP_BYTES) - STEP_BYTES;
		stride = change >= stop ? MIN(stride, change - stop)
					: MAX(stride, least_skipped * STEP_BYTES);
		skipped = MIN(stride, rest) / STEP_BYTES;
		at = stop + skipped * STEP_BYTES;
	}
	return total;
}

void hw_pagemap_add_sharing(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
			    uint64_t rss_bytes, struct hw_sharing *sharing)
{
	uintptr_t first = start / HW_PAGE_BYTES, past = end / HW_PAGE_BYTES;
	uint64_t cell_pages = LEAST_CELL_PAGES;

	while (cell_pages * MOST_SPANS < MAX(rss_bytes / HW_PAGE_BYTES, past - first))
		cell_pages *= 2;

	uint64_t spans_in_cell = cell_pages / SPAN_PAGES, weight = spans_in_cell * HW_PAGE_BYTES;
	for (uint64_t cell = first / cell_pages; cell * cell_pages < past; cell++) {
		uint64_t choice = (cell * UINT64_C(0x9e3779b97f4a7c15) >> 32) * spans_in_cell >> 32;
		uint64_t span = cell * cell_pages + choice * SPAN_PAGES;
		uint64_t from = MAX(span, first), to = MIN(span + SPAN_PAGES, past);

		if (from >= to || !read_window(pagemap, from, to - from))
			continue;
		for (uint64_t page = 0; page < to - from; page++)
			if ((window[page] & (PRESENT | FILE_OR_SHARED)) == PRESENT)
				*(window[page] & EXCLUSIVE ? &sharing->private_bytes
							   : &sharing->shared_bytes) += weight;
	}
}
