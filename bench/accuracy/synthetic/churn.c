/* A level heap, in a process that spends most of its time on short-lived blocks. */
#include <math.h>
#include <time.h>

#include "../support/support.h"

#define BLOCKS_PER_CLOCK_READ 10000

DEFINE_SITE(box_event)
DEFINE_SITE(batch_record)

static OWN_FRAME void copy_token(size_t size)
{
	free(touched(malloc(size), 1));
}

static void copy_tokens(void *unused)
{
	struct sizes sizes = sizes_ragged(16, 512);

	(void)unused;
	while (run_progress() < 1)
		for (int i = 0; i < BLOCKS_PER_CLOCK_READ; i++)
			copy_token(sizes_draw(sizes));
}

static void tight_loop(void)
{
	service_start_typical();
	copy_tokens(NULL);
}

static void in_workers(void)
{
	service_start_typical();
	workers_start(2, copy_tokens, NULL);
	service_run_to_end();
	workers_join();
}

/* Each block outlives thousands of others, but still only for a moment. */
static void sliding_window(void)
{
	size_t window_bytes = draw_mib(0.1, 0.5);
	struct pool events = pool_holding(box_event, sizes_ragged(32, 256), window_bytes);

	service_start_typical();
	pool_grow_to(&events, window_bytes);
	while (run_progress() < 1)
		pool_turn_over(&events, BLOCKS_PER_CLOCK_READ);
}

static OWN_FRAME void parse_header(size_t size)
{
	free(touched(malloc(size), 1));
}

static OWN_FRAME void render_field(size_t size)
{
	free(touched(malloc(size), 1));
}

/* The smaller share of the bytes is the larger share of the blocks. */
static void seventy_thirty(void)
{
	size_t unit = draw_count(20, 200);

	service_start_typical();
	while (run_progress() < 1) {
		for (int i = 0; i < BLOCKS_PER_CLOCK_READ; i++) {
			parse_header(7 * unit);
			render_field(unit);
			render_field(2 * unit);
		}
	}
}

/* The driver knows the periods too. */
static void fill_batches(double period_seconds)
{
	size_t batch_bytes = draw_mib(20, 40);
	struct pool batch = pool_holding(batch_record, sizes_snug(1024, 8192), batch_bytes);
	struct timespec now;

	service_start_typical();
	while (service_tick()) {
		clock_gettime(CLOCK_MONOTONIC, &now);

		double periods = ((double)now.tv_sec + (double)now.tv_nsec / 1e9) / period_seconds;
		pool_steer_to(&batch, (size_t)((double)batch_bytes * (periods - floor(periods))));
	}
}

static void slow_sawtooth(void)
{
	fill_batches(0.9);
}

static void fast_sawtooth(void)
{
	fill_batches(0.4);
}

const struct scenario churn_scenarios[] = {
	{ "churn-tight-loop", tight_loop, .verdict = { "churn", "copy_token" } },
	{ "churn-in-workers", in_workers, .verdict = { "churn", "copy_token" } },
	{ "churn-sliding-window", sliding_window, .verdict = { "churn", "box_event" } },
	{ "churn-seventy-thirty", seventy_thirty, .verdict = { "churn", "parse_header" } },
	/* On glibc, a run that ends low on a tooth still has the tooth's pages resident. */
	{ "sawtooth-slow", slow_sawtooth, .verdict = { "workload", "batch_record" },
	  .on_glibc = { { "workload", "batch_record" }, "allocator" } },
	{ "sawtooth-fast", fast_sawtooth, .verdict = { "workload", "batch_record" },
	  .on_glibc = { { "workload", "batch_record" }, "allocator" } },
	{ 0 },
};
