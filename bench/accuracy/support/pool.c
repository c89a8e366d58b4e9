#include "pool.h"

#include <errno.h>
#include <string.h>

#include "draw.h"

struct block {
	size_t size;
};

OWN_FRAME void *touched(void *memory, size_t size)
{
	if (!memory)
		scenario_fail("allocation");
	return memset(memory, 0x5a, size);
}

struct pool pool_losing(pool_site *site, struct sizes sizes)
{
	return (struct pool){ .site = site, .sizes = sizes };
}

struct pool pool_holding(pool_site *site, struct sizes sizes, size_t max_bytes)
{
	struct pool pool = pool_losing(site, sizes);

	pool.ring_length = max_bytes / sizes.low + 16;

	size_t ring_bytes = pool.ring_length * sizeof(void *);

	pool.ring = touched(malloc(ring_bytes), ring_bytes);
	return pool;
}

static struct block **nth_oldest(const struct pool *pool, size_t n)
{
	return &pool->ring[(pool->oldest + n) % pool->ring_length];
}

void pool_adopt(struct pool *pool, void *memory, size_t size)
{
	struct block *block = touched(memory, size);

	block->size = size;
	if (pool->ring) {
		if (pool->count == pool->ring_length) {
			errno = ENOSPC;
			scenario_fail("pool");
		}
		*nth_oldest(pool, pool->count) = block;
	}
	pool->count++;
	pool->bytes += size;
}

void pool_add(struct pool *pool)
{
	pool->site(pool, sizes_draw(pool->sizes));
}

void pool_evict(struct pool *pool)
{
	struct block *victim;

	if (pool->eviction == EVICT_OLDEST) {
		victim = *nth_oldest(pool, 0);
		pool->oldest++;
	} else {
		size_t newest = pool->count - 1;
		size_t chosen = pool->eviction == EVICT_RANDOM ? draw_count(0, newest) : newest;

		victim = *nth_oldest(pool, chosen);
		*nth_oldest(pool, chosen) = *nth_oldest(pool, newest);
	}
	pool->count--;
	pool->bytes -= victim->size;
	free(victim);
}

void pool_grow_to(struct pool *pool, size_t bytes)
{
	while (pool->bytes < bytes)
		pool_add(pool);
}

void pool_steer_to(struct pool *pool, size_t bytes)
{
	/* A block of slack keeps a level pool from replacing its oldest block on every call. */
	size_t slack = bytes ? 2 * pool->sizes.high : 0;

	while (pool->bytes > bytes + slack)
		pool_evict(pool);
	pool_grow_to(pool, bytes);
}

void pool_turn_over(struct pool *pool, size_t blocks)
{
	for (size_t i = 0; i < blocks && pool->count; i++) {
		pool_evict(pool);
		pool_add(pool);
	}
}

void pool_interleave(struct pool *common, size_t common_bytes, struct pool *rare, size_t one_in)
{
	while (common->bytes < common_bytes)
		pool_add(draw_count(1, one_in) == 1 ? rare : common);
}
