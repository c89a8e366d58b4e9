/*
 * Threads fill one bounded cache, and evict each other's tiles. Every arena grows, as when free
 * space is stranded, but what they hold is live.
 */
#include <pthread.h>

#include "set.h"

#define MAX_TILES 9000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tiles[MAX_TILES];
static size_t capacity, rendered;

static OWN_FRAME void render_tile(size_t size)
{
	void *tile = touched(malloc(size), size);

	pthread_mutex_lock(&lock);

	size_t slot = rendered++ % capacity;
	void *evicted = tiles[slot];

	tiles[slot] = tile;
	pthread_mutex_unlock(&lock);
	free(evicted);
}

static void serve_tiles(void *misses_each)
{
	struct traffic traffic = { 0 };

	while (run_tick()) {
		for (size_t due = traffic_due(&traffic, *(double *)misses_each); due; due--)
			render_tile(draw_count(4 * KIB, 24 * KIB));
		run_pause(draw_real(0, 0.02));
	}
}

void play_shared_tiles(void)
{
	size_t threads = draw_count(8, 14);

	capacity = draw_count(5500, MAX_TILES);

	double misses_each = (double)capacity * draw_real(2.1, 2.8) / (double)threads;

	relay_open(8);
	workers_start(threads, serve_tiles, &misses_each);
	while (relay_tick())
		;
	workers_join();
}
