/* glibc's malloc. The recorder reads its heap from outside, so it is asked nothing here. */
#include <gnu/libc-version.h>
#include <stdio.h>

#include "alloc/backend/backend.h"
#include "alloc/backend/glibc/frontier.h"
#include "stats/format/arenas.h"

/* glibc marks each chunk in a thread's cache with one random word. 0 if it keeps no caches. */
static uint64_t learn_cache_key(void)
{
	volatile uint64_t *block = hw_backend.own.malloc(2 * sizeof *block);

	/* One that has a mapping to itself would be gone. */
	if (!block || block[-1] & HW_CHUNK_IS_MAPPED)
		return 0;
	block[1] = 0;
	hw_backend.own.free((void *)block);
	return block[1] > HW_TOP_ADDRESS ? block[1] : 0;
}

static bool open_glibc(struct hw_channel *channel)
{
	channel->facts[HW_FACT_PAGE_BYTES] = HW_PAGE_BYTES;
	channel->allocator_data = (uintptr_t)hw_backend.object->l_ld;
	channel->cache_key = learn_cache_key();
	channel->facts[HW_FACT_TCACHE_MAX_BYTES] = channel->cache_key ? HW_LARGEST_CACHED_CHUNK : 0;
	snprintf(channel->allocator_version, sizeof channel->allocator_version, "%s",
		 gnu_get_libc_version());
	return true;
}

static unsigned class_of(void *block, size_t size, bool aligned)
{
	(void)block, (void)aligned;
	return hw_chunk_class(hw_chunk_bytes_for(size));
}

const struct hw_backend_kind hw_glibc_kind = {
	.allocator = HW_ALLOCATOR_GLIBC,
	.open = open_glibc,
	.class_of = class_of,
	.follow_up = hw_frontier_tend,
};
