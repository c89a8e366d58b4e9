/* Live bytes that are still growing when the run ends. */
#include <math.h>
#include <pthread.h>
#include <signal.h>

#include "../support/support.h"

DEFINE_SITE(record_audit_entry)
DEFINE_SITE(load_model_snapshot)
DEFINE_SITE(enqueue_job)
DEFINE_SITE(new_managed_object)
DEFINE_SITE(buffer_upload)
DEFINE_SITE(open_transaction)

static struct pool audit_log(size_t max_bytes)
{
	return pool_holding(record_audit_entry, sizes_ragged(96, 8 * KIB), max_bytes);
}

static void serve_while_growing(struct pool *pool, size_t total_bytes, double from)
{
	while (service_tick())
		pool_grow_to(pool, run_ramp(total_bytes, from, 1));
}

static void lost_blocks(void)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 8 * KIB));

	service_start_typical();
	serve_while_growing(&lost, draw_mib(30, 120), 0);
}

static void tiny_blocks(void)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_snug(16, 64));

	service_start_typical();
	serve_while_growing(&lost, draw_mib(15, 40), 0);
}

static void slow_under_baseline(void)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 2 * KIB));
	size_t baseline_bytes = draw_mib(120, 200);

	service_start(baseline_bytes, draw_mib(1.5, 3));
	serve_while_growing(&lost, draw_mib(7, 14), 0);
}

static void starts_late(void)
{
	size_t total_bytes = draw_mib(30, 90);
	struct pool log = audit_log(total_bytes);

	service_start_typical();
	serve_while_growing(&log, total_bytes, draw_real(0.3, 0.5));
}

static void accelerating(void)
{
	size_t total_bytes = draw_mib(40, 120);
	struct pool log = audit_log(total_bytes);
	double power = draw_real(1.5, 3);

	service_start_typical();
	while (service_tick())
		pool_grow_to(&log, (size_t)((double)total_bytes * pow(run_progress(), power)));
}

/* Growth slows sharply, as a cache's would, but never stops. */
static void fast_then_steady(void)
{
	size_t early_bytes = draw_mib(15, 30), steady_bytes = draw_mib(40, 70);
	struct pool log = audit_log(early_bytes + steady_bytes);
	double knee = draw_real(0.12, 0.25);

	service_start_typical();
	while (service_tick())
		pool_grow_to(&log, run_ramp(early_bytes, 0, knee) + run_ramp(steady_bytes, 0, 1));
}

/* The quiet spell at the end is shorter than any between steps. */
static void rare_steps(void)
{
	struct pool snapshots = pool_losing(load_model_snapshot, sizes_snug(4 * MIB, 20 * MIB));
	double period = 1 / ((double)draw_count(5, 7) + draw_real(0.3, 0.5));
	double next_step = period;

	service_start_typical();
	while (service_tick()) {
		if (run_progress() < next_step)
			continue;
		pool_add(&snapshots);
		next_step = period * ((double)snapshots.count + 1 + draw_real(-0.15, 0.15));
	}
}

static struct {
	char *text;
	size_t length;
} journal;

static OWN_FRAME void append_to_journal(size_t length)
{
	char *text = realloc(journal.text, journal.length + length);

	if (!text)
		scenario_fail("realloc");
	touched(text + journal.length, length);
	journal.text = text;
	journal.length += length;
}

static void realloc_buffer(void)
{
	size_t total_bytes = draw_mib(40, 90), chunk_bytes = draw_count(16 * KIB, 256 * KIB);

	service_start_typical();
	while (service_tick())
		while (journal.length < run_ramp(total_bytes, 0, 1))
			append_to_journal(chunk_bytes);
}

static void freed_before_exit(void)
{
	size_t total_bytes = draw_mib(30, 100);
	struct pool log = audit_log(total_bytes);

	service_start_typical();
	serve_while_growing(&log, total_bytes, 0);
	for (size_t tenths = 10; tenths--;) {
		pool_steer_to(&log, total_bytes / 10 * tenths);
		run_pause(0.01);
	}
	service_tear_down();
}

static void killed(void)
{
	lost_blocks();
	raise(SIGKILL);
}

struct job_queue {
	pthread_mutex_t lock;
	struct pool jobs;
	size_t jobs_to_consume;
};

static void consume_jobs(void *shared)
{
	struct job_queue *queue = shared;
	size_t consumed = 0;

	while (run_tick()) {
		size_t due = run_ramp(queue->jobs_to_consume, 0, 1);

		pthread_mutex_lock(&queue->lock);
		for (; consumed < due && queue->jobs.count; consumed++)
			pool_evict(&queue->jobs);
		pthread_mutex_unlock(&queue->lock);
	}
}

/* Every block is freed in its turn, so none grows as old as the run. */
static void backlog(void)
{
	struct sizes sizes = sizes_ragged(512, 8 * KIB);
	size_t total_bytes = draw_mib(120, 200), produced = 0;
	size_t total_jobs = total_bytes / sizes.high;
	struct job_queue queue = {
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.jobs = pool_holding(enqueue_job, sizes, total_bytes),
		.jobs_to_consume = (size_t)((double)total_jobs * draw_real(0.5, 0.75)),
	};

	service_start_typical();
	workers_start(1, consume_jobs, &queue);
	while (service_tick()) {
		pthread_mutex_lock(&queue.lock);
		for (size_t due = run_ramp(total_jobs, 0, 1); produced < due; produced++)
			pool_add(&queue.jobs);
		pthread_mutex_unlock(&queue.lock);
	}
	workers_join();
}

static void under_sawtooth(void)
{
	size_t total_bytes = draw_mib(45, 80), tooth_bytes = draw_mib(12, 22);
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 448));
	struct pool garbage = pool_holding(new_managed_object, sizes_snug(512, 2048), tooth_bytes);
	size_t garbage_bytes = (size_t)((double)tooth_bytes * draw_real(6, 11));

	service_start_typical();
	while (service_tick()) {
		pool_steer_to(&garbage, run_ramp(garbage_bytes, 0, 1) % tooth_bytes);
		pool_grow_to(&lost, run_ramp(total_bytes, 0, 1));
	}
}

/* The run ends in a trough, so the total is falling while the leak goes on. */
static void under_waves(void)
{
	size_t total_bytes = draw_mib(50, 80), crest_bytes = draw_mib(15, 25);
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 448));
	struct pool uploads = pool_holding(buffer_upload, sizes_snug(KIB, 8 * KIB), crest_bytes);
	double waves = (double)draw_count(3, 5);

	service_start_typical();
	while (service_tick()) {
		pool_steer_to(&uploads, run_wave(crest_bytes, waves));
		pool_grow_to(&lost, run_ramp(total_bytes, 0, 1));
	}
}

/* The site frees nearly all that it allocates: only a rare path forgets to. */
static void error_path(void)
{
	size_t size = sizes_draw(sizes_snug(2 * KIB, 8 * KIB)), one_in = draw_count(10, 25);
	size_t total = draw_mib(15, 30) / size * one_in, opened = 0;
	struct pool open = pool_holding(open_transaction, sizes_fixed(size), total * size / 4);

	open.eviction = EVICT_NEWEST;
	service_start_typical();
	while (service_tick()) {
		for (size_t due = run_ramp(total, 0, 1); opened < due; opened++) {
			pool_add(&open);
			if (draw_count(1, one_in) != 1)
				pool_evict(&open);
		}
	}
}

static void leak_in_worker(void *total_bytes)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 4 * KIB));

	while (run_tick())
		pool_grow_to(&lost, run_ramp(*(size_t *)total_bytes, 0, 1));
}

static void many_threads(void)
{
	size_t threads = draw_count(4, 24), bytes_each = draw_mib(50, 120) / threads;

	service_start_typical();
	workers_start(threads, leak_in_worker, &bytes_each);
	service_run_to_end();
	workers_join();
}

const struct scenario leak_scenarios[] = {
	{ "leak-lost-blocks", lost_blocks, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-tiny-blocks", tiny_blocks, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-slow", slow_under_baseline, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-starts-late", starts_late, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-accelerating", accelerating, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-fast-then-steady", fast_then_steady, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-rare-steps", rare_steps, .verdict = { "leak", "load_model_snapshot" } },
	{ "leak-realloc-buffer", realloc_buffer, .verdict = { "leak", "append_to_journal" } },
	{ "leak-freed-at-exit", freed_before_exit, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-killed", killed, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-backlog", backlog, .verdict = { "leak", "enqueue_job" } },
	{ "leak-under-sawtooth", under_sawtooth, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-under-waves", under_waves, .verdict = { "leak", "record_audit_entry" } },
	{ "leak-error-path", error_path, .verdict = { "leak", "open_transaction" } },
	{ "leak-many-threads", many_threads, .verdict = { "leak", "record_audit_entry" } },
	{ 0 },
};
