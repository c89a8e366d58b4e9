/* Two causes at once. The first is at least twice the size of the second. */
#include "../support/support.h"

DEFINE_SITE(parse_scratch_node)
DEFINE_SITE(open_session)
DEFINE_SITE(cache_response)
DEFINE_SITE(record_audit_entry)

static struct pool audit_log(void)
{
	/* Larger than any pinnable size, so that the leak does not fill the holes. */
	return pool_losing(record_audit_entry, sizes_snug(512, 8 * KIB));
}

static void fragment_and_leak(size_t waste_bytes, size_t leaked_bytes)
{
	struct sizes sizes = sizes_pinnable();
	struct pool scratch = pool_holding(parse_scratch_node, sizes, waste_bytes);
	struct pool sessions = pool_holding(open_session, sizes, waste_bytes / 4);
	struct pool log = audit_log();
	double filled_at = draw_real(0.15, 0.3);
	size_t one_in = draw_count(10, 16);

	service_start_typical();
	while (run_progress() < filled_at && service_tick()) {
		pool_interleave(&scratch, run_ramp(waste_bytes, 0, filled_at), &sessions, one_in);
		pool_grow_to(&log, run_ramp(leaked_bytes, 0, 1));
	}
	pool_interleave(&scratch, waste_bytes, &sessions, one_in);
	pool_steer_to(&scratch, 0);
	while (service_tick())
		pool_grow_to(&log, run_ramp(leaked_bytes, 0, 1));
}

static void cache_and_leak(size_t cached_bytes, size_t leaked_bytes)
{
	struct pool cache = pool_holding(cache_response, sizes_snug(512, 8 * KIB), cached_bytes);
	struct pool log = audit_log();
	double full_at = draw_real(0.3, 0.5);

	service_start_typical();
	while (service_tick()) {
		pool_steer_to(&cache, run_ramp(cached_bytes, 0, full_at));
		pool_turn_over(&cache, draw_count(0, 40));
		pool_grow_to(&log, run_ramp(leaked_bytes, 0, 1));
	}
}

static void fragmentation_over_leak(void)
{
	size_t waste_bytes = draw_mib(80, 110);

	fragment_and_leak(waste_bytes, draw_mib(18, 35));
}

static void leak_over_fragmentation(void)
{
	size_t waste_bytes = draw_mib(40, 50);

	fragment_and_leak(waste_bytes, draw_mib(100, 130));
}

static void cache_over_leak(void)
{
	size_t cached_bytes = draw_mib(80, 120);

	cache_and_leak(cached_bytes, draw_mib(15, 35));
}

static void leak_over_cache(void)
{
	size_t cached_bytes = draw_mib(30, 45);

	cache_and_leak(cached_bytes, draw_mib(90, 120));
}

const struct scenario mixed_scenarios[] = {
	/* On glibc, the leak, the pinned space and the whole free pages are of about one size. */
	{ "mixed-fragmentation-leak", fragmentation_over_leak,
	  .verdict = { "fragmentation", "open_session" },
	  .lesser = { "leak", "record_audit_entry" }, .only_on = "jemalloc" },
	/* On glibc, the leak fills most of the holes. */
	{ "mixed-leak-fragmentation", leak_over_fragmentation,
	  .verdict = { "leak", "record_audit_entry" },
	  .lesser = { "fragmentation", "open_session" },
	  .on_glibc = { { "leak", "record_audit_entry" } } },
	{ "mixed-cache-leak", cache_over_leak, .verdict = { "cache", "cache_response" },
	  .lesser = { "leak", "record_audit_entry" } },
	{ "mixed-leak-cache", leak_over_cache, .verdict = { "leak", "record_audit_entry" },
	  .lesser = { "cache", "cache_response" } },
	{ 0 },
};
