/* Programs with nothing to report, each with some trait that could pass for a cause. */
#include <signal.h>

#include "../support/support.h"

DEFINE_SITE(warm_lookup_table)
DEFINE_SITE(refresh_record)
DEFINE_SITE(load_time_zone)
DEFINE_SITE(serve_in_worker)

static void steady(void)
{
	service_start_typical();
	service_run_to_end();
}

static void noisy_large_heap(void)
{
	size_t baseline_bytes = draw_mib(120, 200);

	service_start(baseline_bytes, draw_mib(1, 2.5));
	service_run_to_end();
}

static void idle(void)
{
	service_start_typical();
	run_idle_to_end();
}

static void torn_down(void)
{
	service_start(draw_mib(50, 100), MIB / 2);
	service_run_to_end();
	service_tear_down();
}

static void killed(void)
{
	steady();
	raise(SIGKILL);
}

/* Steep growth, all of it within the first tenth of the run. */
static void warm_up(void)
{
	size_t total_bytes = draw_mib(30, 70), stages = draw_count(10, 20);
	struct pool table = pool_holding(warm_lookup_table, sizes_snug(512, 8 * KIB), total_bytes);

	service_start(draw_mib(2, 8), MIB / 2);
	for (size_t stage = 1; stage <= stages; stage++) {
		pool_grow_to(&table, total_bytes / stages * stage);
		run_pause(0.01);
	}
	service_run_to_end();
}

/* At any moment the live blocks include young ones that will outlast the run. */
static void turnover(void)
{
	size_t level_bytes = draw_mib(30, 70), replaced = 0;
	struct pool records = pool_holding(refresh_record, sizes_snug(KIB, 8 * KIB), level_bytes);

	records.eviction = EVICT_RANDOM;
	service_start_typical();
	pool_grow_to(&records, level_bytes);

	size_t total = (size_t)((double)records.count * draw_real(0.5, 2));

	while (service_tick()) {
		size_t due = run_ramp(total, 0, 1);

		pool_turn_over(&records, due - replaced);
		pool_steer_to(&records, level_bytes);
		replaced = due;
	}
}

/* Never freed and too late for the baseline, but under half a percent of the heap. */
static void small_late_initialisation(void)
{
	struct pool zones = pool_losing(load_time_zone, sizes_ragged(256, 4 * KIB));
	size_t zone_bytes = draw_mib(0.1, 0.3);
	double loaded_at = draw_real(0.5, 0.9);

	service_start(draw_mib(70, 120), MIB / 2);
	while (service_tick())
		if (run_progress() >= loaded_at)
			pool_grow_to(&zones, zone_bytes);
}

static OWN_FRAME void untouched_reservation(void)
{
	void *reservation = touched(calloc(1, draw_mib(500, 1500)), 64 * KIB);

	steady();
	free(reservation);
}

/* jemalloc counts these pages as dirty, though the kernel never made them resident. */
static OWN_FRAME void untouched_and_freed(void)
{
	void *buffers[128], *spacers[128];
	size_t count = draw_count(64, 128);

	service_start(draw_mib(20, 40), MIB / 2);
	/* Spacers keep the freed buffers from merging into extents that are purged at once. */
	for (size_t i = 0; i < count; i++) {
		buffers[i] = touched(malloc(2 * MIB), 0);
		spacers[i] = touched(malloc(2 * MIB), 0);
	}
	for (size_t i = 0; i < count; i++)
		free(buffers[i]);
	run_idle_to_end();
	for (size_t i = 0; i < count; i++)
		free(spacers[i]);
}

static void serve_requests(size_t ticks)
{
	struct pool requests = pool_holding(serve_in_worker, sizes_fixed(256), 16 * KIB);

	pool_grow_to(&requests, 16 * KIB);
	for (; ticks && run_tick(); ticks--)
		pool_turn_over(&requests, draw_count(0, 8));
	pool_steer_to(&requests, 0);
	free(requests.ring);
}

static void serve_to_end(void *unused)
{
	(void)unused;
	serve_requests(SIZE_MAX);
}

static void serve_briefly(void *unused)
{
	(void)unused;
	serve_requests(draw_count(1, 5));
}

static void thread_pool(void)
{
	service_start(draw_mib(40, 80), MIB / 2);
	workers_start(draw_count(4, 16), serve_to_end, NULL);
	service_run_to_end();
	workers_join();
}

static void thread_per_request(void)
{
	service_start(draw_mib(40, 80), MIB / 2);
	while (service_tick()) {
		workers_start(draw_count(1, 4), serve_briefly, NULL);
		workers_join();
	}
}

const struct scenario healthy_scenarios[] = {
	{ "healthy-steady", steady, .verdict = { "healthy", NULL } },
	{ "healthy-noisy-large-heap", noisy_large_heap, .verdict = { "healthy", NULL } },
	{ "healthy-idle", idle, .verdict = { "healthy", NULL } },
	{ "healthy-torn-down", torn_down, .verdict = { "healthy", NULL } },
	{ "healthy-killed", killed, .verdict = { "healthy", NULL } },
	{ "healthy-warm-up", warm_up, .verdict = { "healthy", NULL } },
	{ "healthy-turnover", turnover, .verdict = { "healthy", NULL } },
	{ "healthy-small-late-init", small_late_initialisation, .verdict = { "healthy", NULL } },
	{ "healthy-untouched-reservation", untouched_reservation, .verdict = { "healthy", NULL } },
	{ "healthy-untouched-freed", untouched_and_freed, .verdict = { "healthy", NULL } },
	{ "healthy-thread-pool", thread_pool, .verdict = { "healthy", NULL } },
	{ "healthy-thread-per-request", thread_per_request, .verdict = { "healthy", NULL } },
	{ 0 },
};
