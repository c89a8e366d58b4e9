#include "alloc/backend/clearing.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"

/* A block this large may have fresh pages, which clearing would make resident. */
#define LARGE_BYTES (128 << 10)

/*
 * A scan must not stop a thread that holds the allocator's lock, and cannot tell that from its
 * place in libc's code.
 */
#define WITHIN_ALLOCATOR(call)                                                                     \
	({                                                                                         \
		bool was_resizing = HW_SWAP(hw_thread.resizing, true);                             \
		void *result = (call);                                                             \
		HW_STORE(hw_thread.resizing, was_resizing);                                        \
		result;                                                                            \
	})

/* Writes only to pages that have something in them. */
static void *clear(char *block, size_t from, size_t size)
{
	static const char zeros[HW_MOST_PAGE_BYTES];
	size_t end = block ? MAX(hw_backend.own.usable_size(block), size) : 0;

	for (size_t bytes; from < end; from += bytes) {
		bytes = MIN(end - from, HW_PAGE_BYTES - (uintptr_t)(block + from) % HW_PAGE_BYTES);
		if (size < HW_PAGE_BYTES || memcmp(block + from, zeros, bytes) != 0)
			memset(block + from, 0, bytes);
	}
	return block;
}

static void *cleared_calloc(size_t count, size_t size)
{
	return WITHIN_ALLOCATOR(hw_backend.own.calloc(count, size));
}

/* Small blocks do not go through calloc, which passes by the thread's cache in glibc. */
static void *cleared_malloc(size_t size)
{
	return size < LARGE_BYTES ? WITHIN_ALLOCATOR(clear(hw_backend.own.malloc(size), 0, size))
				  : cleared_calloc(1, size);
}

static void *cleared_realloc(void *block, size_t size)
{
	if (!block)
		return cleared_malloc(size);

	size_t before = hw_backend.own.usable_size(block);
	return WITHIN_ALLOCATOR(
		clear(hw_backend.own.realloc(block, size), before ?: SIZE_MAX, size));
}

static void *cleared_aligned(size_t alignment, size_t size)
{
	return WITHIN_ALLOCATOR(clear(hw_backend.own.aligned(alignment, size), 0, size));
}

static void guarded_free(void *block)
{
	(void)WITHIN_ALLOCATOR((hw_backend.own.free(block), NULL));
}

void hw_clearing_start(void)
{
	hw_backend.call = (struct hw_functions){ cleared_malloc,  guarded_free,
						 cleared_calloc,  cleared_realloc,
						 cleared_aligned, hw_backend.own.usable_size };
}
