/* Live bytes that rise with the load, and are seen to come back down within the run. */
#include "../support/support.h"

DEFINE_SITE(buffer_upload)
DEFINE_SITE(sort_report_rows)
DEFINE_SITE(new_managed_object)

struct swell {
	size_t crest_bytes;
	double waves;
};

static struct swell draw_swell(double last_wave_share)
{
	size_t crest_bytes = draw_mib(30, 80);

	return (struct swell){ crest_bytes, (double)draw_count(2, 4) + last_wave_share };
}

static struct pool upload_buffers(size_t max_bytes)
{
	return pool_holding(buffer_upload, sizes_ragged(512, 8 * KIB), max_bytes);
}

static void follow_swell(struct swell swell, bool (*tick)(void))
{
	struct pool uploads = upload_buffers(swell.crest_bytes);

	while (tick())
		pool_steer_to(&uploads, run_wave(swell.crest_bytes, swell.waves));
}

static void ends_on_crest(void)
{
	service_start_typical();
	follow_swell(draw_swell(0.5), service_tick);
}

static void ends_rising(void)
{
	service_start_typical();
	follow_swell(draw_swell(draw_real(0.25, 0.4)), service_tick);
}

static void ends_in_trough(void)
{
	service_start_typical();
	follow_swell(draw_swell(1), service_tick);
}

static void swell_in_worker(void *swell)
{
	follow_swell(*(struct swell *)swell, run_tick);
}

static void many_threads(void)
{
	struct swell swell = draw_swell(0.5);
	size_t threads = draw_count(3, 12);

	swell.crest_bytes /= threads;
	service_start_typical();
	workers_start(threads, swell_in_worker, &swell);
	service_run_to_end();
	workers_join();
}

/* Each crest tops the last, but every trough returns to the same floor. */
static void rising_crests(void)
{
	struct swell swell = draw_swell(1.5);
	struct pool uploads = upload_buffers(swell.crest_bytes);

	service_start_typical();
	while (service_tick()) {
		size_t crest_bytes = run_ramp(swell.crest_bytes, -1, 1);

		pool_steer_to(&uploads, run_wave(crest_bytes, swell.waves));
	}
}

/* Legs of random length lead in turn to a random high and a random low. */
static void bounded_walk(void)
{
	size_t bound_bytes = draw_mib(40, 80);
	struct pool uploads = upload_buffers(bound_bytes);
	double level = 0, leg_end = 0;

	service_start_typical();
	for (bool rising = true; leg_end < 1; rising = !rising) {
		double leg_start = leg_end, start_level = level;
		double goal = rising ? draw_real(0.55, 1) : draw_real(0, 0.25);

		leg_end += draw_real(0.05, 0.16);
		while (run_progress() < leg_end && service_tick()) {
			double done = (double)run_ramp(1000, leg_start, leg_end) / 1000;

			level = start_level + (goal - start_level) * done;
			pool_steer_to(&uploads, (size_t)((double)bound_bytes * level));
		}
	}
}

/* A batch is loaded at once, held, and dropped. The run ends with one in hand. */
static void batches(void)
{
	struct swell swell = draw_swell(1.5);
	struct pool uploads = upload_buffers(swell.crest_bytes);

	service_start_typical();
	while (service_tick())
		pool_steer_to(&uploads, run_wave(100, swell.waves) > 50 ? swell.crest_bytes : 0);
}

/* jemalloc purges blocks this large at once, so nothing of the peak is left at the end. */
static void brief_peak(void)
{
	size_t peak_bytes = draw_mib(100, 200);
	struct pool rows = pool_holding(sort_report_rows, sizes_fixed(16 * MIB), peak_bytes);
	double peak_at = draw_real(0.35, 0.6);

	service_start_typical();
	while (run_progress() < peak_at)
		service_tick();
	pool_grow_to(&rows, peak_bytes);
	run_pause(draw_real(0.15, 0.35));
	pool_steer_to(&rows, 0);
	service_run_to_end();
}

/* A collector's garbage, with no leak beneath it. The run ends high on a tooth. */
static void sawtooth(void)
{
	size_t tooth_bytes = draw_mib(20, 40);
	struct pool garbage = pool_holding(new_managed_object, sizes_snug(512, 2048), tooth_bytes);
	double teeth = (double)draw_count(4, 8) + draw_real(0.7, 0.95);
	size_t garbage_bytes = (size_t)((double)tooth_bytes * teeth);

	service_start_typical();
	while (service_tick())
		pool_steer_to(&garbage, run_ramp(garbage_bytes, 0, 1) % tooth_bytes);
}

/* On glibc, a run that ends far below its crest still has the crest's pages resident. */
const struct scenario workload_scenarios[] = {
	{ "workload-ends-on-crest", ends_on_crest, .verdict = { "workload", "buffer_upload" } },
	{ "workload-ends-rising", ends_rising, .verdict = { "workload", "buffer_upload" } },
	{ "workload-ends-in-trough", ends_in_trough, .verdict = { "workload", "buffer_upload" },
	  .on_glibc = { { "workload", "buffer_upload" }, "allocator" } },
	{ "workload-many-threads", many_threads, .verdict = { "workload", "buffer_upload" } },
	{ "workload-rising-crests", rising_crests, .verdict = { "workload", "buffer_upload" } },
	{ "workload-bounded-walk", bounded_walk, .verdict = { "workload", "buffer_upload" },
	  .on_glibc = { { "workload", "buffer_upload" }, "allocator" } },
	{ "workload-batches", batches, .verdict = { "workload", "buffer_upload" } },
	{ "workload-brief-peak", brief_peak, .verdict = { "workload", "sort_report_rows" },
	  .tolerated = "healthy" },
	{ "workload-sawtooth", sawtooth, .verdict = { "workload", "new_managed_object" },
	  .tolerated = "churn" },
	{ 0 },
};
