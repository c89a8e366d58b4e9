/* The agent's reasoning, and the verdict's, without Node.js. */
#include <criterion/criterion.h>

#include "alloc/base/state.h"
#include "alloc/node/inlining.h"
#include "alloc/node/names.h"
#include "alloc/node/pace.h"
#include "stats/verdict/managed.h"

#define MIB 1048576.0

static struct hw_inlining inlining;

static uint32_t frame_named(const char *function)
{
	hw_settings.max_bytes = 1 << 26;
	return hw_script_frame(
		&(struct hw_script_call){ .function = function, .script = "/app.js", .line = 1 });
}

/* A sample in `function`, called by main; or in main itself. Returns whose it is taken to be. */
static uint32_t sample(const char *function, size_t bytes)
{
	struct hw_trace trace = { .depth = 0 };

	if (function)
		trace.frames[trace.depth++] = frame_named(function);
	trace.frames[trace.depth++] = frame_named("main");
	hw_inlining_restore(&inlining, &trace, bytes);
	return trace.frames[0];
}

static double share_of(const char *function, size_t bytes)
{
	int count = 0;

	for (int i = 0; i < 2000; i++)
		count += sample(NULL, bytes) == frame_named(function);
	return count / 2000.0;
}

static void see(const char *function, size_t bytes, int times)
{
	for (int i = 0; i < times; i++)
		sample(function, bytes);
}

Test(inlining, callees_that_took_turns_keep_their_shares)
{
	see("set_up", 40, 300);
	for (int turn = 0; turn < 20; turn++) {
		see("parse", 40, 7);
		see("render", 40, 3);
	}
	cr_expect_float_eq(share_of("parse", 40), 0.7, 0.04);
	cr_expect_eq(share_of("set_up", 40), 0);
}

Test(inlining, a_set_up_is_not_blamed_for_the_loop_that_follows_it)
{
	see("set_up", 40, 300);
	cr_expect_eq(share_of("main", 56), 1);
}

Test(inlining, a_small_set_up_casts_no_doubt_on_the_one_busy_callee)
{
	see("set_up", 32, 2);
	see(NULL, 24, 1);
	see("process", 48, 800);
	cr_expect_gt(share_of("process", 48), 0.98);
}

Test(inlining, a_script_that_has_run_once_was_not_inlined_into_its_loader)
{
	see("(top level)", 48, 800);
	cr_expect_eq(share_of("main", 48), 1);
}

Test(inlining, callees_seen_once_each_leave_the_objects_with_their_caller)
{
	see("parse", 40, 12);
	see("render", 40, 12);
	cr_expect_gt(share_of("main", 40), 0.99);
}

Test(inlining, a_caller_keeps_the_objects_that_it_always_made)
{
	for (int turn = 0; turn < 100; turn++) {
		see("parse", 40, 2);
		see(NULL, 72, 1);
	}
	cr_expect_gt(share_of("parse", 40), 0.99);
	cr_expect_eq(share_of("main", 72), 1);
	cr_expect_gt(share_of("parse", 120), 0.99, "merged objects have a new size");
}

Test(pace, sampling_and_reading_settle_within_their_share_at_any_rate)
{
	for (int step = 0; step < 7; step++) {
		struct hw_script_pace pace;
		double cost_ns = 0, bytes_per_ns = 0.001 * (1 << 2 * step);

		hw_pace_init(&pace, 1);
		for (int64_t age_ns = 0; age_ns < 100 * HW_SECOND; age_ns += 5 * HW_MS) {
			double bytes = bytes_per_ns * (double)(age_ns - pace.read_ns);

			hw_pace_advance(&pace, age_ns);
			if (!hw_pace_is_flooded(&pace, bytes) &&
			    !hw_pace_allows_reading(&pace, false))
				continue;
			cost_ns += 2e6 + hw_pace_note_reading(&pace, bytes, 10, 2e6);
			hw_pace_choose_intervals(&pace, 0, HW_SCRIPT_LEVEL);
		}
		cr_expect_lt(cost_ns / 100e9, 0.0055, "at %g GB/s", bytes_per_ns);
		cr_expect_gt(cost_ns / 100e9, 0.001, "at %g GB/s", bytes_per_ns);
	}
}

Test(pace, collections_come_at_any_size_and_keep_to_their_share)
{
	for (int mib = 10; mib < 3000; mib *= 4) {
		struct hw_script_pace pace;
		double cost_ns = 0;

		hw_pace_init(&pace, 1);
		for (int64_t age_ns = 0; age_ns < 1800 * HW_SECOND; age_ns += 100 * HW_MS) {
			hw_pace_advance(&pace, age_ns);
			cr_assert_not(hw_pace_wants_collection(&pace, mib * MIB, MIB));
			if (!hw_pace_wants_collection(&pace, mib * MIB, mib * MIB / 4))
				continue;
			cost_ns += hw_pace_note_prompt(&pace, mib * MIB, 1.2 * mib * MIB);
			pace.collected_ns = age_ns;
		}
		cr_expect_gt(pace.collected_ns, 1200 * HW_SECOND, "at %d MiB", mib);
		cr_expect_lt(cost_ns / 1800e9, 0.0065, "at %d MiB", mib);
	}
}

/* 100 points that rise by 1 MiB each, of which `kept` outlasts the collection at every 20th. */
static double swept_rise(double kept, bool collects, double *unproven_bytes)
{
	static struct hw_managed managed;
	static double seconds[100];
	struct hw_series series = { .count = 100, .seconds = seconds };

	for (size_t point = 0; point < series.count; point++) {
		seconds[point] = (double)point;
		managed.collected[point] = collects && point > 0 && point % 20 == 0;
		series.bytes[point] =
			MIB * (kept * (double)point + (1 - kept) * (double)(point % 20));
	}
	*unproven_bytes = hw_managed_sweep(&managed, &series);
	return (series.bytes[99] - series.bytes[0]) / MIB;
}

Test(sweep, a_rise_counts_as_far_as_full_collections_bear_it_out)
{
	double unproven_bytes;

	cr_expect_float_eq(swept_rise(1, true, &unproven_bytes), 99, 1);
	cr_expect_float_eq(swept_rise(0.3, true, &unproven_bytes), 30, 1);
	cr_expect_float_eq(swept_rise(0, true, &unproven_bytes), 0, 0.1);
	cr_expect_eq(unproven_bytes, 0);
	cr_expect_eq(swept_rise(1, false, &unproven_bytes), 0);
	cr_expect_float_eq(unproven_bytes, 99 * MIB, 1);
}

Test(sweep, a_steady_leak_does_not_pause_beneath_a_slow_nursery)
{
	static struct hw_managed managed = { .collected = { [41] = true, [82] = true } };
	static double seconds[83];
	struct hw_series series = { .count = 83, .seconds = seconds };

	/* A minor collection comes just before each full one, and at no other time. */
	for (size_t point = 0; point < series.count; point++) {
		seconds[point] = (double)point;
		series.bytes[point] = MIB * (double)(point + (point % 41 < 40 ? point % 41 : 0));
	}
	hw_managed_sweep(&managed, &series);
	for (size_t point = 0; point < series.count; point++)
		cr_expect_float_eq(series.bytes[point] / MIB, (double)point, 1.5, "at %zu", point);
}

Test(sweep, the_last_tooth_leaves_no_more_than_those_before_it)
{
	static struct hw_managed managed = { .collected = { [10] = true, [20] = true } };
	static double seconds[60];
	struct hw_series series = { .count = 60, .seconds = seconds };

	/* A load that was all kept, and then only a nursery that fills and empties. */
	for (size_t point = 0; point < series.count; point++) {
		seconds[point] = (double)point;
		series.bytes[point] = MIB * (double)(point < 20 ? point : 20 + point % 10);
	}
	hw_managed_sweep(&managed, &series);
	cr_expect_float_eq(series.bytes[59] / MIB, 20, 0.1);
}
