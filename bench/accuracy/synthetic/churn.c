/* A level heap, in a process that spends most of its time on short-lived blocks. */
#include "../support/support.h"

#define BLOCKS_PER_CLOCK_READ 10000

DEFINE_SITE(box_event)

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

const struct scenario churn_scenarios[] = {
	{ "churn-tight-loop", tight_loop, .verdict = { "churn", "copy_token" } },
	{ "churn-in-workers", in_workers, .verdict = { "churn", "copy_token" } },
	{ "churn-sliding-window", sliding_window, .verdict = { "churn", "box_event" } },
	{ 0 },
};
