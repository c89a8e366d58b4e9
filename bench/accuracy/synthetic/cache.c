/* Live bytes that grow well past the first tenth of the run, and then level off. */
#include <math.h>
#include <signal.h>

#include "../support/support.h"

DEFINE_SITE(cache_response)
DEFINE_SITE(add_cache_segment)
DEFINE_SITE(load_dictionary)

struct cache_plan {
	size_t bound_bytes;
	double full_at;
};

static struct cache_plan draw_plan(void)
{
	size_t bound_bytes = draw_mib(30, 120);

	return (struct cache_plan){ bound_bytes, draw_real(0.3, 0.6) };
}

static struct pool response_cache(size_t max_bytes)
{
	return pool_holding(cache_response, sizes_ragged(256, 8 * KIB), max_bytes);
}

/* Insertions go on at the same rate once the cache is full, and each then evicts. */
static void insert_until_end(struct pool *cache, struct cache_plan plan, bool (*tick)(void))
{
	size_t total_bytes = (size_t)((double)plan.bound_bytes / plan.full_at), inserted_bytes = 0;

	while (tick()) {
		for (size_t due = run_ramp(total_bytes, 0, 1); inserted_bytes < due;) {
			while (cache->bytes >= plan.bound_bytes)
				pool_evict(cache);

			size_t bytes_before = cache->bytes;

			pool_add(cache);
			inserted_bytes += cache->bytes - bytes_before;
		}
	}
}

static struct pool serve_from_cache(enum eviction eviction)
{
	struct cache_plan plan = draw_plan();
	struct pool cache = response_cache(plan.bound_bytes);

	cache.eviction = eviction;
	service_start_typical();
	insert_until_end(&cache, plan, service_tick);
	return cache;
}

static void evicts_oldest(void)
{
	serve_from_cache(EVICT_OLDEST);
}

static void evicts_at_random(void)
{
	serve_from_cache(EVICT_RANDOM);
}

static void torn_down(void)
{
	struct pool cache = serve_from_cache(EVICT_OLDEST);

	pool_steer_to(&cache, 0);
	service_tear_down();
}

static void killed(void)
{
	serve_from_cache(EVICT_OLDEST);
	raise(SIGKILL);
}

/* Nothing is ever freed, as in a leak, but the keys run out. */
static void never_evicts(void)
{
	struct cache_plan plan = draw_plan();
	struct pool cache = response_cache(plan.bound_bytes);

	service_start_typical();
	while (service_tick())
		pool_grow_to(&cache, run_ramp(plan.bound_bytes, 0, plan.full_at));
}

/* Random keys from a finite set: misses grow rarer, and the last third adds under 2%. */
static void saturates_slowly(void)
{
	size_t bound_bytes = draw_mib(40, 120);
	struct pool cache = response_cache(bound_bytes);
	double lookups_per_key = draw_real(5.5, 8);

	service_start_typical();
	while (service_tick()) {
		double share_seen = 1 - exp(-lookups_per_key * run_progress());

		pool_grow_to(&cache, (size_t)((double)bound_bytes * share_seen));
	}
}

/* A periodic sweep expires entries, so the plateau has small teeth. */
static void time_to_live(void)
{
	struct sizes sizes = sizes_snug(512, 4 * KIB);
	double lifetime = draw_real(0.25, 0.45);
	size_t total = (size_t)((double)draw_mib(40, 100) / lifetime) / sizes.high;
	size_t ticks_per_sweep = draw_count(4, 10), inserted = 0;
	struct pool cache = pool_holding(cache_response, sizes, total * sizes.high);

	service_start_typical();
	for (size_t tick = 0; service_tick(); tick++) {
		size_t expired = run_ramp(total, lifetime, 1 + lifetime);

		for (size_t due = run_ramp(total, 0, 1); inserted < due; inserted++)
			pool_add(&cache);
		while (tick % ticks_per_sweep == 0 && cache.count > inserted - expired)
			pool_evict(&cache);
	}
}

static void large_segments(void)
{
	struct cache_plan plan = draw_plan();
	struct pool segments = pool_losing(add_cache_segment, sizes_snug(MIB, 6 * MIB));

	service_start_typical();
	while (service_tick())
		pool_grow_to(&segments, run_ramp(plan.bound_bytes, 0, plan.full_at));
}

#define MAX_CONNECTIONS 400

static void *receive_buffers[MAX_CONNECTIONS];

static OWN_FRAME void resize_receive_buffer(size_t connection, size_t size)
{
	receive_buffers[connection] = touched(realloc(receive_buffers[connection], size), size);
}

/* Each connection meets one large message, and keeps the buffer that it needed. */
static void grown_buffers(void)
{
	size_t connections = draw_count(200, MAX_CONNECTIONS), grown = 0;
	struct sizes messages = sizes_snug(128 * KIB, 512 * KIB);
	double all_grown_at = draw_real(0.3, 0.6);

	service_start_typical();
	for (size_t i = 0; i < connections; i++)
		resize_receive_buffer(i, 4 * KIB);
	while (service_tick())
		for (size_t due = run_ramp(connections, 0, all_grown_at); grown < due; grown++)
			resize_receive_buffer(grown, sizes_draw(messages));
}

static void cache_in_worker(void *shared)
{
	const struct cache_plan *plan = shared;
	struct pool cache = response_cache(plan->bound_bytes);

	insert_until_end(&cache, *plan, run_tick);
}

static void per_thread(void)
{
	struct cache_plan plan = draw_plan();
	size_t threads = draw_count(3, 12);

	plan.bound_bytes /= threads;
	service_start_typical();
	workers_start(threads, cache_in_worker, &plan);
	service_run_to_end();
	workers_join();
}

/* One step on first use. It comes too late to be baseline, and nothing follows it. */
static void late_initialisation(void)
{
	struct cache_plan plan = draw_plan();
	struct pool words = pool_holding(load_dictionary, sizes_snug(256, 4096), plan.bound_bytes);

	service_start_typical();
	while (service_tick())
		if (run_progress() >= plan.full_at)
			pool_grow_to(&words, plan.bound_bytes);
}

const struct scenario cache_scenarios[] = {
	{ "cache-evicts-oldest", evicts_oldest, .verdict = { "cache", "cache_response" } },
	{ "cache-evicts-random", evicts_at_random, .verdict = { "cache", "cache_response" } },
	{ "cache-torn-down", torn_down, .verdict = { "cache", "cache_response" } },
	{ "cache-killed", killed, .verdict = { "cache", "cache_response" } },
	{ "cache-never-evicts", never_evicts, .verdict = { "cache", "cache_response" } },
	{ "cache-saturates-slowly", saturates_slowly, .verdict = { "cache", "cache_response" } },
	{ "cache-time-to-live", time_to_live, .verdict = { "cache", "cache_response" } },
	{ "cache-large-segments", large_segments, .verdict = { "cache", "add_cache_segment" } },
	{ "cache-grown-buffers", grown_buffers, .verdict = { "cache", "resize_receive_buffer" } },
	{ "cache-per-thread", per_thread, .verdict = { "cache", "cache_response" } },
	{ "cache-late-init", late_initialisation, .verdict = { "cache", "load_dictionary" } },
	{ 0 },
};
