/* The live blocks of one call site, steered to a number of bytes. A pool has no lock. */
#pragma once
#include <stdlib.h>

#include "scenario.h"
#include "sizes.h"

struct pool;
typedef void pool_site(struct pool *pool, size_t size);

/* A function that allocates a block and keeps it. As it returns no block, it is no wrapper. */
#define DEFINE_SITE(name)                                                                          \
	static OWN_FRAME void name(struct pool *pool, size_t size)                                 \
	{                                                                                          \
		pool_adopt(pool, malloc(size), size);                                              \
	}

enum eviction {
	EVICT_OLDEST,
	EVICT_NEWEST,
	EVICT_RANDOM
};

struct pool {
	pool_site *site;
	struct sizes sizes;
	enum eviction eviction;
	size_t bytes, count;
	struct block **ring; /* NULL in a pool that loses its blocks */
	size_t ring_length, oldest;
};

/* Makes room for all of the pool's pointers now, so that its bookkeeping is baseline. */
struct pool pool_holding(pool_site *site, struct sizes sizes, size_t max_bytes);

/* A pool that keeps no pointers, and so can only grow. */
struct pool pool_losing(pool_site *site, struct sizes sizes);

/* For sites: takes a new block of 8 bytes or more, and makes it resident. */
void pool_adopt(struct pool *pool, void *memory, size_t size);

void pool_add(struct pool *pool);
void pool_evict(struct pool *pool);
void pool_grow_to(struct pool *pool, size_t bytes);
void pool_steer_to(struct pool *pool, size_t bytes);

/* Replaces blocks with new ones, leaving the total about level. */
void pool_turn_over(struct pool *pool, size_t blocks);

/* Fills two pools side by side, so that `rare` gets one block in `one_in` of every slab. */
void pool_interleave(struct pool *common, size_t common_bytes, struct pool *rare, size_t one_in);

/* Makes new memory resident and returns it, out of the optimiser's sight. Fails on NULL. */
void *touched(void *memory, size_t size);
