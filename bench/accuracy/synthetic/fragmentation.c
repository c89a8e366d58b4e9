/* Slabs kept resident by a few survivors. The waste is always several times their size. */
#include "../support/support.h"

DEFINE_SITE(parse_scratch_node)
DEFINE_SITE(open_session)
DEFINE_SITE(build_index_node)
DEFINE_SITE(store_value)

struct pinning {
	struct pool scratch, sessions;
	size_t scratch_bytes, one_in;
};

static struct pinning plan_pinning(struct sizes sizes, size_t scratch_bytes)
{
	return (struct pinning){
		.scratch = pool_holding(parse_scratch_node, sizes, scratch_bytes),
		.sessions = pool_holding(open_session, sizes, scratch_bytes / 4),
		.scratch_bytes = scratch_bytes,
		.one_in = draw_count(10, 20),
	};
}

static void fill_to(struct pinning *pinning, size_t scratch_bytes)
{
	pool_interleave(&pinning->scratch, scratch_bytes, &pinning->sessions, pinning->one_in);
}

/* One site fills the slabs and leaves. The other's few blocks stay. */
static void fill_then_leave(struct pinning *pinning, bool (*tick)(void))
{
	double filled_at = draw_real(0.2, 0.45);

	while (run_progress() < filled_at && tick())
		fill_to(pinning, run_ramp(pinning->scratch_bytes, 0, filled_at));
	fill_to(pinning, pinning->scratch_bytes);
	pool_steer_to(&pinning->scratch, 0);
	while (tick())
		;
}

static void survivors(void)
{
	struct sizes sizes = sizes_pinnable();
	struct pinning pinning = plan_pinning(sizes, draw_mib(50, 110));

	service_start_typical();
	fill_then_leave(&pinning, service_tick);
}

/* RSS is level for the whole run, but waste is never baseline. */
static void from_start_up(void)
{
	struct sizes sizes = sizes_pinnable();
	struct pinning pinning = plan_pinning(sizes, draw_mib(40, 70));

	service_start_typical();
	fill_to(&pinning, pinning.scratch_bytes);
	pool_steer_to(&pinning.scratch, 0);
	service_run_to_end();
}

/* The index holds far more of the size class than the culprit does, in slabs that it fills. */
static void innocent_neighbour(void)
{
	struct sizes sizes = sizes_pinnable();
	struct pinning pinning = plan_pinning(sizes, draw_mib(50, 90));
	size_t index_bytes = draw_mib(25, 50);
	struct pool index = pool_holding(build_index_node, sizes, index_bytes);

	service_start_typical();
	pool_grow_to(&index, index_bytes);
	fill_then_leave(&pinning, service_tick);
}

static void fragment_in_worker(void *scratch_bytes)
{
	struct pinning pinning = plan_pinning(sizes_pinnable(), *(size_t *)scratch_bytes);

	fill_then_leave(&pinning, run_tick);
}

static void many_threads(void)
{
	size_t threads = draw_count(3, 6), bytes_each = draw_mib(70, 120) / threads;

	service_start_typical();
	workers_start(threads, fragment_in_worker, &bytes_each);
	service_run_to_end();
	workers_join();
}

static void random_deletion(void)
{
	size_t full_bytes = draw_mib(50, 110);
	size_t deleted_bytes = (size_t)((double)full_bytes * draw_real(0.85, 0.92));
	struct pool values = pool_holding(store_value, sizes_pinnable(), full_bytes);
	double full_at = draw_real(0.15, 0.3), deleted_at = draw_real(0.45, 0.65);

	values.eviction = EVICT_RANDOM;
	service_start_typical();
	while (service_tick()) {
		size_t gone_bytes = run_ramp(deleted_bytes, full_at, deleted_at);

		pool_steer_to(&values, run_ramp(full_bytes, 0, full_at) - gone_bytes);
	}
}

/* Values get longer while their total stays level, so RSS climbs as it would in a leak. */
static void drifting_sizes(void)
{
	static const size_t classes[] = { 80, 96, 112, 160, 192, 224, 320, 448 };
	const size_t phases = sizeof classes / sizeof *classes - 1;
	size_t level_bytes = draw_mib(12, 20), replaced_bytes = 0;
	struct pool values = pool_holding(store_value, sizes_fixed(classes[0]), level_bytes);

	values.eviction = EVICT_RANDOM;
	service_start_typical();
	pool_grow_to(&values, level_bytes);
	while (service_tick()) {
		for (size_t due = run_ramp(phases * level_bytes, 0, 1); replaced_bytes < due;) {
			values.sizes = sizes_fixed(classes[1 + replaced_bytes / level_bytes]);
			while (values.bytes >= level_bytes)
				pool_evict(&values);
			pool_add(&values);
			replaced_bytes += values.sizes.low;
		}
	}
}

/* On glibc, whole pages between the sessions are up to 60% of the waste, depending on the seed. */
const struct scenario fragmentation_scenarios[] = {
	{ "fragmentation-survivors", survivors, .verdict = { "fragmentation", "open_session" },
	  .on_glibc = { { "fragmentation", "open_session" }, "allocator" } },
	{ "fragmentation-start-up", from_start_up, .verdict = { "fragmentation", "open_session" },
	  .on_glibc = { { "fragmentation", "open_session" }, "allocator" } },
	{ "fragmentation-innocent", innocent_neighbour,
	  .verdict = { "fragmentation", "open_session" },
	  .on_glibc = { { "fragmentation", "open_session" }, "allocator" } },
	{ "fragmentation-threads", many_threads, .verdict = { "fragmentation", "open_session" },
	  .on_glibc = { { "fragmentation", "open_session" }, "allocator" } },
	{ "fragmentation-deletion", random_deletion,
	  .verdict = { "fragmentation", "store_value" } },
	/* glibc merges the holes, and uses them for the longer values. */
	{ "fragmentation-drifting", drifting_sizes, .verdict = { "fragmentation", "store_value" },
	  .only_on = "jemalloc" },
	{ 0 },
};
