/*
 * Learns who maps what. The allocator's ranges come from its own calls, since jemalloc's extent
 * hooks would change what it touches. glibc's calls do not pass through here.
 */
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/readings.h"
#include "alloc/entry/diversions.h"
#include "alloc/entry/next.h"
#include "alloc/mappings/calls.h"
#include "alloc/stack/readable.h"

HW_DECLARE_NEXT(mmap)
HW_DECLARE_NEXT(mremap)
HW_DECLARE_NEXT(munmap)
HW_DECLARE_NEXT(madvise)
HW_DECLARE_NEXT(sbrk)

#define IS_FROM_ALLOCATOR() hw_backend_has_code_at((uintptr_t)__builtin_return_address(0))

/* A signal handler that maps meanwhile must not wait for the lock that this thread holds. */
static void assign(const void *start, size_t bytes, enum hw_owner owner)
{
	bool was_busy = hw_thread.busy;

	hw_thread.busy = true;
	hw_ranges_assign(start, bytes, owner);
	hw_thread.busy = was_busy;
}

static uintptr_t page_above(const void *start, size_t bytes)
{
	return ((uintptr_t)start + bytes + HW_PAGE_BYTES - 1) & ~(HW_PAGE_BYTES - 1);
}

static void note_mapped(const void *start, size_t bytes, enum hw_memory_kind memory_kind,
			const struct hw_caller *caller)
{
	struct hw_owned owned = { .start = page_above(start, 0), .end = page_above(start, bytes) };

	hw_calls_note(&owned, memory_kind, caller);
	if (HW_LOAD(hw_tracking))
		hw_channel_note_growth((int64_t)bytes);
}

static void note_unmapped(const void *start, size_t bytes, uint64_t ticket)
{
	if (!HW_LOAD(hw_tracking))
		return;
	hw_owners_remove(page_above(start, 0), page_above(start, bytes), ticket);
	hw_channel_note_growth(-(int64_t)bytes);
}

HW_EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
	void *start = next_mmap()(address, bytes, protection, flags, file, offset);

	if (!IS_FROM_ALLOCATOR()) {
		if (start != MAP_FAILED)
			note_mapped(start, bytes,
				    flags & (MAP_STACK | MAP_GROWSDOWN) ? HW_MEMORY_STACK
									: HW_MEMORY_ANONYMOUS,
				    HW_CALLER());
		/* A call that asks for a place, or for huge pages, may only be finding out. */
		else if (errno == ENOMEM && !address && !(flags & MAP_HUGETLB))
			hw_channel_note_denial(bytes);
		return start;
	}
	/* Step by step, since it may lack little, and another thread may take what was freed. */
	while (start == MAP_FAILED && errno == ENOMEM && hw_jemalloc_spend_reserve(bytes))
		start = next_mmap()(address, bytes, protection, flags, file, offset);
	if (start != MAP_FAILED)
		assign(start, bytes, HW_OWNER_HEAP);
	return start;
}

HW_EXPORT void *mmap64(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap")));

HW_EXPORT int munmap(void *address, size_t bytes)
{
	bool is_allocators = IS_FROM_ALLOCATOR();

	if (is_allocators)
		assign(address, bytes, HW_OWNER_HOST);

	uint64_t ticket = hw_owners_ticket();
	int result = next_munmap()(address, bytes);
	HW_ADD(hw_unmapping_count, 1);
	if (result == 0 && !is_allocators)
		note_unmapped(address, bytes, ticket);
	return result;
}

/* As with realloc, the whole of the result belongs to this call. */
HW_EXPORT void *mremap(void *address, size_t old_bytes, size_t bytes, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
	va_end(arguments);

	uint64_t ticket = hw_owners_ticket();
	void *start = next_mremap()(address, old_bytes, bytes, flags, wanted);
	if (start == MAP_FAILED)
		return start;
	HW_ADD(hw_unmapping_count, 1);
	if (IS_FROM_ALLOCATOR()) {
		assign(address, old_bytes, HW_OWNER_HOST);
		assign(start, bytes, HW_OWNER_HEAP);
		return start;
	}
	if (!(flags & MREMAP_DONTUNMAP))
		note_unmapped(address, old_bytes, ticket);
	note_mapped(start, bytes, HW_MEMORY_ANONYMOUS, HW_CALLER());
	return start;
}

/* A page belongs to the call that first reaches into it. */
HW_EXPORT void *sbrk(intptr_t bytes)
{
	uint64_t ticket = hw_owners_ticket();
	char *start = next_sbrk()(bytes);

	if ((intptr_t)start == -1 || bytes == 0)
		return start;
	if (bytes < 0)
		note_unmapped(start + bytes, -(size_t)bytes, ticket);
	else if (!IS_FROM_ALLOCATOR())
		note_mapped(start, (size_t)bytes, HW_MEMORY_ANONYMOUS, HW_CALLER());
	else
		assign(hw_pointer(page_above(start, 0)),
		       page_above(start, (size_t)bytes) - page_above(start, 0), HW_OWNER_HEAP);
	return start;
}

/* free must keep errno, and jemalloc's purge fails on locked memory. Mending it here costs free
 * nothing. */
HW_EXPORT int madvise(void *address, size_t bytes, int advice)
{
	int saved_errno = errno, result = next_madvise()(address, bytes, advice);

	if (advice == MADV_FREE && HW_LOAD(hw_tracking) && !HW_LOAD(hw_channel->frees_lazily))
		HW_STORE(hw_channel->frees_lazily, true);
	if (!IS_FROM_ALLOCATOR())
		return result;
	if (result == 0)
		hw_readings_note_purge(bytes, advice);
	errno = saved_errno;
	return result;
}

HW_DIVERT_LATE(mmap);
HW_DIVERT_LATE(munmap);
HW_DIVERT_LATE(mremap);
HW_DIVERT_LATE(sbrk);
HW_DIVERT_LATE(madvise);
