/* Epoch-based reclamation works until one reader hangs in its critical section, late in the run. */
#include <stdatomic.h>

#include "set.h"

static struct version {
	struct version *newer;
	size_t epoch;
} * oldest, *newest;
static atomic_size_t epoch, reader_epoch;

static OWN_FRAME void publish_version(void)
{
	size_t size = draw_count(200, 900);
	struct version *version = touched(malloc(size), size);

	*version = (struct version){ .epoch = ++epoch };
	*(newest ? &newest->newer : &oldest) = version;
	newest = version;
}

static void reclaim(void)
{
	while (oldest != newest && oldest->epoch < reader_epoch) {
		struct version *unseen = oldest;

		oldest = unseen->newer;
		free(unseen);
	}
}

static void read_versions(void *unused)
{
	double hangs_at = draw_real(0.55, 0.7);

	(void)unused;
	while (run_tick() && run_progress() < hangs_at)
		reader_epoch = epoch;
	workers_park();
}

void play_stalled_epoch(void)
{
	double updates = draw_real(90e3, 160e3);
	struct traffic traffic = { 0 };

	shop_open(draw_real(11, 18), 25);
	workers_start(1, read_versions, NULL);
	while (shop_tick()) {
		for (size_t due = traffic_due(&traffic, updates); due; due--)
			publish_version();
		reclaim();
	}
	workers_join();
}
