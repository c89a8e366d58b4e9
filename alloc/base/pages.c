#include "alloc/base/pages.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/lock.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"

/* Few, large regions keep the host's count of mappings as it was. */
#define REGION_BYTES ((size_t)1 << 20)
/* Below this, clearing is cheaper than faulting the pages in again. */
#define KEPT_SCRATCH_BYTES (128 << 10)

static hw_lock_t lock;
static char *region;
static size_t left_bytes, total_bytes;

void *hw_raw_mmap(void *address, size_t bytes, int protection, int flags, int file, long offset)
{
	return hw_pointer((uintptr_t)syscall(SYS_mmap, address, bytes, (long)protection,
					     (long)flags, (long)file, offset));
}

static bool add_region(size_t least_bytes)
{
	size_t bytes = MAX(least_bytes, roundup(total_bytes / 2 + 1, REGION_BYTES));
	char *start = hw_raw_mmap(NULL, bytes, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return false;
	syscall(SYS_madvise, start, bytes, MADV_NOHUGEPAGE);
	hw_ranges_assign(start, bytes, HW_OWNER_PROFILER);
	region = start;
	left_bytes = bytes;
	total_bytes += bytes;
	return true;
}

static void *take(size_t bytes, bool optional)
{
	void *start = NULL;

	bytes = roundup(bytes, HW_PAGE_BYTES);
	if (!hw_lock(&lock))
		return NULL;
	if (bytes <= left_bytes || add_region(bytes)) {
		start = region;
		region += bytes;
		left_bytes -= bytes;
	}
	hw_unlock(&lock);
	if (!start && !optional)
		hw_stop("no memory is left for the profiler's tables; recording stopped");
	return start;
}

void *hw_pages_take(size_t bytes)
{
	return take(bytes, false);
}

void hw_pages_release(void *start, size_t bytes)
{
	uintptr_t first = roundup((uintptr_t)start, HW_PAGE_BYTES);
	uintptr_t past = ((uintptr_t)start + bytes) & ~(HW_PAGE_BYTES - 1);

	/* The kernel refuses for a host that has locked its memory. */
	if (first < past && syscall(SYS_madvise, first, past - first, MADV_DONTNEED) != 0)
		memset(hw_pointer(first), 0, past - first);
}

void hw_pages_after_fork(void)
{
	if (hw_lock_break(&lock))
		left_bytes = 0;
}

void *hw_scratch_reserve(struct hw_scratch *scratch, size_t bytes)
{
	bytes = roundup(bytes + 1, HW_PAGE_BYTES);
	if (bytes > scratch->capacity_bytes) {
		void *start = take(2 * bytes, scratch->optional);

		if (!start)
			return NULL;
		hw_pages_release(scratch->start, scratch->capacity_bytes);
		scratch->start = start;
		scratch->capacity_bytes = 2 * bytes;
	}
	scratch->used_bytes = bytes;
	return scratch->start;
}

void *hw_scratch_open(struct hw_scratch *scratch, size_t bytes)
{
	hw_scratch_close(scratch);
	return hw_scratch_reserve(scratch, bytes);
}

void hw_scratch_close(struct hw_scratch *scratch)
{
	if (scratch->used_bytes > KEPT_SCRATCH_BYTES)
		hw_pages_release(scratch->start, scratch->used_bytes);
	else if (scratch->used_bytes > 0)
		memset(scratch->start, 0, scratch->used_bytes);
	scratch->used_bytes = 0;
}

uint32_t hw_pool_take(struct hw_unit_pool *pool, struct hw_pool_shape shape, uint32_t units)
{
	uint32_t used = HW_LOAD(pool->used), index, chunk;

	do {
		chunk = (MAX(used, 1) + units - 1) >> shape.chunk_shift;
		index = MAX(MAX(used, 1), chunk << shape.chunk_shift);
		if (chunk >= HW_POOL_CHUNKS)
			return 0;
	} while (!HW_CAS(pool->used, &used, index + units));

	if (!HW_LOAD(pool->chunks[chunk])) {
		/* A thread that loses this race wastes only addresses. */
		char *none = NULL,
		     *fresh = hw_pages_take((size_t)shape.unit_bytes << shape.chunk_shift);

		if (!fresh)
			return 0;
		HW_CAS(pool->chunks[chunk], &none, fresh);
	}
	return index;
}
