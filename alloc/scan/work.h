/*
 * alloc/scan/work.h: a scan's memory, which is taken without a lock and unmapped when it ends, and
 * its way to read the host's memory without a fault.
 */
#pragma once
#include "alloc/base/ranges.h"

#define HW_WORK_PIECES 16

struct hw_work {
	int maps, pagemap, memory; /* files of /proc */
	int64_t deadline_ns;
	struct hw_range pieces[HW_WORK_PIECES];
	size_t piece_count;
};

/* Zeroed, and resident only where it is used. NULL if there is none. */
void *hw_work_take(struct hw_work *work, size_t count, size_t unit_bytes);
/* For a large piece that will be filled and then read at random. */
void hw_work_prefer_huge_pages(void *start, size_t bytes);
void hw_work_release(struct hw_work *work);

bool hw_work_read(const struct hw_work *work, uintptr_t address, void *to, size_t bytes);

typedef void hw_run_visitor(void *context, uintptr_t start, uintptr_t end);
/*
 * Visits the runs of pages that have anything in them; with `private_only`, not those that are
 * still as in their file. Returns 0, -ETIMEDOUT or -EIO.
 */
int hw_work_visit_used(const struct hw_work *work, uintptr_t start, uintptr_t end,
		       bool private_only, hw_run_visitor *visit, void *context);
