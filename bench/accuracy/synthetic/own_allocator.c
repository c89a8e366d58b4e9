/* A leak in a program that defines malloc itself, and so outranks any preloaded library. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "../support/support.h"

#define HEAP_BYTES (256 * MIB)
/* Holds a block's size, and keeps blocks aligned. */
#define HEADER_BYTES ((size_t)16)

static _Alignas(HEADER_BYTES) char heap[HEAP_BYTES];
static atomic_size_t used_bytes;

/* Memory is never reused, so every block is already zero. */
static void *carve(size_t size)
{
	if (size < HEAP_BYTES) {
		size_t span = (size / HEADER_BYTES + 2) * HEADER_BYTES;
		size_t offset = atomic_fetch_add(&used_bytes, span);

		if (offset + span <= HEAP_BYTES) {
			memcpy(heap + offset, &size, sizeof size);
			return heap + offset + HEADER_BYTES;
		}
	}
	errno = ENOMEM;
	return NULL;
}

void *malloc(size_t size)
{
	return carve(size);
}

void *calloc(size_t count, size_t size)
{
	size_t bytes;

	return carve(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

void *realloc(void *old, size_t size)
{
	void *block = carve(size);
	size_t old_size;

	if (!block || !old)
		return block;
	memcpy(&old_size, (char *)old - HEADER_BYTES, sizeof old_size);
	return memcpy(block, old, old_size < size ? old_size : size);
}

void free(void *block)
{
	(void)block;
}

DEFINE_SITE(record_audit_entry)

static void leak_unseen(void)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 8 * KIB));
	size_t total_bytes = draw_mib(20, 60);

	while (run_tick())
		pool_grow_to(&lost, run_ramp(total_bytes, 0, 1));
}

static const struct scenario scenarios[] = {
	{ "inconclusive-own-allocator", leak_unseen, .verdict = { "inconclusive", NULL } },
	{ 0 },
};

const struct scenario *const catalogue[] = { scenarios, NULL };
