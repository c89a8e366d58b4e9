/* A cache of thumbnails fills, has its limit raised by an operator, and fills again. */
#include "set.h"

static struct thumbnail {
	struct thumbnail *newer;
	size_t size;
} * oldest, *newest;
static size_t cached_bytes;

static OWN_FRAME void store_thumbnail(size_t size)
{
	struct thumbnail *thumbnail = touched(malloc(size), size);

	*thumbnail = (struct thumbnail){ .size = size };
	*(newest ? &newest->newer : &oldest) = thumbnail;
	newest = thumbnail;
	cached_bytes += size;
}

static void trim_to(size_t limit)
{
	while (cached_bytes > limit && oldest != newest) {
		struct thumbnail *evicted = oldest;

		oldest = evicted->newer;
		cached_bytes -= evicted->size;
		free(evicted);
	}
}

void play_resized_cache(void)
{
	size_t limit = draw_mib(20, 30);
	double misses = (double)limit / 5000 * draw_real(6, 7), raised_at = draw_real(0.35, 0.42);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(125, 170), 10);
	while (gateway_tick()) {
		for (size_t due = traffic_due(&traffic, misses); due; due--)
			store_thumbnail(draw_count(2000, 8000));
		trim_to(run_progress() < raised_at ? limit : 2 * limit);
	}
}
