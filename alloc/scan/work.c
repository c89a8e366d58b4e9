#include "alloc/scan/work.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/pages.h"

/* Bits of a pagemap entry: Documentation/admin-guide/mm/pagemap.rst. */
#define PRESENT_OR_SWAPPED (UINT64_C(3) << 62)
#define FILE_OR_SHARED (UINT64_C(1) << 61)
#define GUARD (UINT64_C(1) << 58)
#define WINDOW_PAGES 2048
#define LEAST_HUGE_BYTES (16 << 20)

void *hw_work_take(struct hw_work *work, size_t count, size_t unit_bytes)
{
	size_t bytes = roundup(count * unit_bytes + 1, HW_PAGE_BYTES);
	void *start = work->piece_count == HW_WORK_PIECES
			      ? MAP_FAILED
			      : hw_raw_mmap(NULL, bytes, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	syscall(SYS_madvise, start, bytes, MADV_DONTFORK);
	work->pieces[work->piece_count++] =
		(struct hw_range){ .start = (uintptr_t)start, .end = (uintptr_t)start + bytes };
	return start;
}

void hw_work_prefer_huge_pages(void *start, size_t bytes)
{
	if (bytes >= LEAST_HUGE_BYTES)
		syscall(SYS_madvise, start, bytes, MADV_HUGEPAGE);
}

void hw_work_release(struct hw_work *work)
{
	while (work->piece_count > 0) {
		const struct hw_range *piece = &work->pieces[--work->piece_count];

		syscall(SYS_munmap, piece->start, piece->end - piece->start);
	}
}

bool hw_work_read(const struct hw_work *work, uintptr_t address, void *to, size_t bytes)
{
	return pread(work->memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

int hw_work_visit_used(const struct hw_work *work, uintptr_t start, uintptr_t end,
		       bool private_only, hw_run_visitor *visit, void *context)
{
	uint64_t entries[WINDOW_PAGES], unwanted = GUARD | (private_only ? FILE_OR_SHARED : 0);

	for (uintptr_t page = start / HW_PAGE_BYTES, past = howmany(end, HW_PAGE_BYTES);
	     start < end && page < past; page += WINDOW_PAGES) {
		size_t count = MIN(past - page, WINDOW_PAGES), bytes = count * sizeof *entries;

		if (pread(work->pagemap, entries, bytes, (off_t)(page * sizeof *entries)) !=
		    (ssize_t)bytes)
			return -EIO;
		for (size_t first = 0, at = 0; at <= count; at++) {
			if (at < count && entries[at] & PRESENT_OR_SWAPPED &&
			    !(entries[at] & unwanted))
				continue;
			if (first < at)
				visit(context, MAX(start, (page + first) * HW_PAGE_BYTES),
				      MIN(end, (page + at) * HW_PAGE_BYTES));
			first = at + 1;
		}
		if (hw_now_ns() > work->deadline_ns)
			return -ETIMEDOUT;
	}
	return 0;
}
