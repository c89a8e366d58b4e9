/* Runs that end before a leak could be told from start-up. */
#include "../support/support.h"

DEFINE_SITE(read_input_file)

static void exits_at_once(void)
{
	service_start(draw_mib(1, 4), MIB / 4);
}

static void grows_for_a_moment(void)
{
	struct pool input = pool_losing(read_input_file, sizes_ragged(256, 4 * KIB));
	size_t total_bytes = draw_mib(5, 15);

	run_begin(draw_real(0.1, 0.25));
	while (run_tick())
		pool_grow_to(&input, run_ramp(total_bytes, 0, 1));
}

const struct scenario short_scenarios[] = {
	{ "inconclusive-exits-at-once", exits_at_once, .verdict = { "inconclusive", NULL } },
	{ "inconclusive-brief-growth", grows_for_a_moment, .verdict = { "inconclusive", NULL } },
	{ 0 },
};
