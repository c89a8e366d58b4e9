/* The comparison's rules, on runs whose length, load and noise are arguments. */
#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/forge.h"
#include "tests/support/shell.h"
#include "tests/support/study.h"
#include "tools/words/diff.h"

/* Amounts are in MiB. Each run also holds 20 MiB from the start, at a site of its own. */
struct plan {
	double seconds;
	double leaks[2];                         /* per second, at two sites */
	double leak_until_seconds;               /* 0: to the end */
	double leak_from_seconds, batch_seconds; /* the second is 0 for a steady leak */
	double swing, swing_phase;               /* a sawtooth with a period of 1.3 s */
	double level, dirty;                     /* from the start */
	double late_peak;                        /* for half a second, 5 s before the end */
	double outside_per_second;               /* anonymous memory */
	double operations_per_second;            /* 0: no counter */
	double frees_per_second, cpu_share;
	bool exits, speeds_up;
};

static struct byte_buffer files[HW_SIDES];
static struct study *studies[HW_SIDES];
static struct hw_diff diff;
static struct hw_diff_words words;

static void release(void)
{
	hw_diff_free(&diff);
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		if (studies[side])
			study_free(studies[side]);
		free(files[side].bytes);
	}
	memset(files, 0, sizeof files);
}

TestSuite(diff, .fini = release);

static void play(const struct plan *plan, struct byte_buffer *file)
{
	static struct forge forge;
	static struct forge_site sites[4];

	forge_begin(&forge, sites, append_to_buffer, file);
	for (uint64_t bytes = 64; bytes <= 512; bytes *= 2)
		forge_add_site(&forge, bytes);
	for (int step = 0; step <= plan->seconds * 20; step++) {
		double now = step / 20.0,
		       work = plan->speeds_up ? now * (0.5 + now / plan->seconds / 2) : now;
		double leaked = fmax(
			fmin(work, plan->leak_until_seconds ?: work) - plan->leak_from_seconds, 0);
		double peak = fabs(plan->seconds - 5 - now) < 0.25 ? plan->late_peak : 0;

		leaked -= plan->batch_seconds ? fmod(leaked, plan->batch_seconds) : 0;
		forge_hold(&forge, 0, MIB * plan->leaks[0] * leaked, 0);
		forge_hold(&forge, 1, MIB * plan->leaks[1] * leaked, 0);
		forge_hold(&forge, 2, MIB * plan->swing * fmod(now / 1.3 + plan->swing_phase, 1),
			   0);
		forge_hold(&forge, 3, MIB * (20 + plan->level + peak),
			   (uint64_t)plan->frees_per_second / 20);
		forge.gauges[HW_GAUGE_DIRTY] = (uint64_t)(MIB * plan->dirty);
		forge.gauges[HW_GAUGE_OTHER_ANONYMOUS] =
			(uint64_t)(MIB * plan->outside_per_second * now);
		forge.gauges[HW_GAUGE_OPERATION_COUNT] =
			(uint64_t)(plan->operations_per_second * work);
		forge.gauges[HW_GAUGE_CPU_US] = (uint64_t)(1e6 * plan->cpu_share * now);
		forge_snapshot(&forge, now);
	}
	cr_assert_eq(plan->exits ? forge_end(&forge) : hw_encoder_flush(&forge.encoder), 0);
}

static void compare(struct plan before, struct plan after)
{
	struct hw_diff_run runs[HW_SIDES];

	release();
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		play(side == HW_BEFORE ? &before : &after, &files[side]);
		struct study *study = studies[side] =
			study_open(files[side].bytes, files[side].count, 0);

		cr_assert(study);
		runs[side] = (struct hw_diff_run){ .profile = &study->profile,
						   .verdict = &study->verdict };
	}
	cr_assert_eq(hw_diff_build(&diff, runs), 0);
	hw_diff_tell(&words, &diff);
}

#define PLAN(...) ((struct plan){ .seconds = __VA_ARGS__ })

static void expect_outcome(enum hw_outcome outcome)
{
	cr_expect_eq(diff.outcome, outcome, "%s, not %s: %s", hw_outcome_names[diff.outcome],
		     hw_outcome_names[outcome], words.summary);
}

static enum hw_ruling ruling(unsigned measure, enum hw_bound_kind kind, double value)
{
	return hw_gate_check(&diff, (struct hw_bound){ measure, kind, value }).ruling;
}

static bool trips(unsigned measure)
{
	return ruling(measure, HW_BOUND_PERCENT, 10) == HW_GATE_TRIPPED;
}

static void expect_no_change(void)
{
	expect_outcome(HW_OUTCOME_UNCHANGED);
	for (unsigned measure = 0; measure < HW_MEASURES; measure++)
		cr_expect_not(trips(measure), "%s rose by %g", hw_measure_name(measure),
			      hw_change_fair(&diff.measures[measure]));
	cr_expect_eq(hw_change_sure(&diff.sites[0].live), 0);
}

Test(diff, the_same_leak_for_longer_is_no_change_either_way_round)
{
	struct plan brief = PLAN(10, .leaks = { 5 }, .cpu_share = 0.5),
		    long_one = PLAN(30, .leaks = { 5 }, .cpu_share = 0.5);

	compare(brief, long_one);
	expect_no_change();
	cr_expect_float_eq(hw_change_measured(&diff.measures[HW_MEASURE_RSS]), 100 * MIB, 1024);
	compare(long_one, brief);
	expect_no_change();
}

Test(diff, a_faster_leak_is_worse_though_a_shorter_run_holds_less)
{
	compare(PLAN(30, .leaks = { 5 }), PLAN(10, .leaks = { 8 }));
	expect_outcome(HW_OUTCOME_WORSE);
	cr_expect(trips(HW_MEASURE_RSS) && trips(HW_LIVE) && trips(HW_MEASURE_PEAK) &&
		  trips(HW_MEASURE_GROWTH));
	cr_expect_float_eq(hw_change_fair(&diff.measures[HW_LIVE]), 30 * MIB, MIB / 10);
	cr_expect_float_eq(hw_change_fair(&diff.sites[0].live), 30 * MIB, MIB / 10);
	cr_expect_eq(diff.classes[0].size, 64);
}

Test(diff, half_the_leak_at_half_the_load_is_the_same_leak)
{
	compare(PLAN(10, .leaks = { 8 }, .operations_per_second = 2000, .cpu_share = 0.8),
		PLAN(10, .leaks = { 4 }, .operations_per_second = 1000, .cpu_share = 0.4));
	expect_no_change();
	cr_expect_eq(diff.basis, HW_BASIS_OPERATIONS);
	cr_expect(strstr(words.summary, "4.1 KiB per operation"), "%s", words.summary);
}

Test(diff, the_same_rate_at_half_the_load_is_twice_the_leak)
{
	compare(PLAN(10, .leaks = { 4 }, .operations_per_second = 2000, .cpu_share = 0.4),
		PLAN(10, .leaks = { 4 }, .operations_per_second = 1000, .cpu_share = 0.4));
	expect_outcome(HW_OUTCOME_WORSE);
	cr_expect(trips(HW_MEASURE_CPU) && trips(HW_MEASURE_RSS));
	cr_expect_eq(ruling(HW_MEASURE_GROWTH, HW_BOUND_PER_OPERATION, 2000), HW_GATE_TRIPPED);
	cr_expect_eq(ruling(HW_MEASURE_GROWTH, HW_BOUND_PER_OPERATION, 2200), HW_GATE_BELOW);
}

Test(diff, a_machine_that_was_a_little_faster_is_no_regression)
{
	compare(PLAN(10, .leaks = { 5 }, .frees_per_second = 2e5, .cpu_share = 0.7),
		PLAN(10, .leaks = { 6.5 }, .frees_per_second = 2.6e5, .cpu_share = 0.91));
	expect_no_change();
	compare(PLAN(10, .leaks = { 5 }, .frees_per_second = 2e5),
		PLAN(10, .leaks = { 6.5 }, .frees_per_second = 2e5));
	expect_outcome(HW_OUTCOME_WORSE);
}

Test(diff, a_leak_is_gone_smaller_or_moved)
{
	compare(PLAN(10, .leaks = { 5 }), PLAN(10));
	expect_outcome(HW_OUTCOME_GONE);
	cr_expect_eq(diff.removed_share, 1);
	compare(PLAN(10, .leaks = { 5 }), PLAN(10, .level = 90));
	cr_expect(strstr(words.summary, "RSS is larger"), "%s", words.summary);
	compare(PLAN(10, .leaks = { 6, 4 }), PLAN(10, .leaks = { 0, 4 }));
	expect_outcome(HW_OUTCOME_SMALLER);
	cr_expect_float_eq(diff.removed_share, 0.6, 0.02);
	compare(PLAN(10, .leaks = { 5 }), PLAN(10, .outside_per_second = 5));
	expect_outcome(HW_OUTCOME_MOVED);
	cr_expect(strstr(words.summary, "outside the heap"), "%s", words.summary);
	compare(PLAN(10), PLAN(10, .leaks = { 5 }));
	expect_outcome(HW_OUTCOME_NEW);
	cr_expect(trips(HW_MEASURE_GROWTH));
}

Test(diff, a_run_too_short_to_show_the_leak_does_not_prove_it_gone)
{
	compare(PLAN(100, .leaks = { 0.1 }), PLAN(3, .leaks = { 0.1 }));
	cr_expect_neq(diff.outcome, HW_OUTCOME_GONE, "%s", words.summary);
	compare(PLAN(10, .leaks = { 5 }), PLAN(0.5));
	expect_outcome(HW_OUTCOME_INCONCLUSIVE);
	cr_expect_eq(ruling(HW_MEASURE_GROWTH, HW_BOUND_PERCENT, 10), HW_GATE_UNKNOWN);
}

Test(diff, a_leak_is_not_gone_in_a_run_with_a_hundredth_of_the_load)
{
	compare(PLAN(10, .leaks = { 5 }, .frees_per_second = 20000, .cpu_share = 0.5),
		PLAN(10, .leaks = { 0.05 }, .frees_per_second = 200, .cpu_share = 0.005));
	expect_outcome(HW_OUTCOME_INCONCLUSIVE);
	compare(PLAN(10, .leaks = { 5 }, .frees_per_second = 20000, .cpu_share = 0.5),
		PLAN(10, .frees_per_second = 200, .cpu_share = 0.3));
	expect_outcome(HW_OUTCOME_GONE);
}

Test(diff, a_leak_that_begins_after_the_other_run_had_ended_is_new_and_is_not_gone)
{
	struct plan brief = PLAN(8, .frees_per_second = 1000),
		    late = PLAN(16, .leaks = { 4 }, .leak_from_seconds = 9,
				.frees_per_second = 1000);

	compare(brief, late);
	expect_outcome(HW_OUTCOME_NEW);
	cr_expect_eq(ruling(HW_MEASURE_GROWTH, HW_BOUND_AMOUNT, MIB), HW_GATE_TRIPPED);
	compare(late, brief);
	expect_outcome(HW_OUTCOME_INCONCLUSIVE);
}

Test(diff, the_same_leak_in_a_few_batches_is_not_gone)
{
	for (int quarters = 10; quarters < 16; quarters++) {
		double seconds = quarters / 4.0;

		compare(PLAN(8, .leaks = { 4 }, .frees_per_second = 1000),
			PLAN(8, .leaks = { 4 }, .batch_seconds = seconds,
			     .frees_per_second = 1000));
		cr_expect_neq(diff.outcome, HW_OUTCOME_GONE, "every %g s: %s", seconds,
			      words.summary);
	}
}

Test(diff, a_cache_that_one_run_was_too_short_to_fill_is_neither_fixed_nor_a_new_leak)
{
	struct plan brief = PLAN(5, .leaks = { 10 }, .cpu_share = 0.5),
		    long_one =
			    PLAN(30, .leaks = { 10 }, .leak_until_seconds = 10, .cpu_share = 0.5);

	compare(brief, long_one);
	expect_no_change();
	compare(long_one, brief);
	expect_no_change();
}

Test(diff, where_in_a_swing_a_run_ends_is_no_change_but_a_larger_swing_is)
{
	for (int tenths = 1; tenths < 10; tenths += 2) {
		compare(PLAN(12, .swing = 60), PLAN(12, .swing = 60, .swing_phase = tenths / 10.0));
		expect_no_change();
	}
	compare(PLAN(12, .swing = 60), PLAN(12, .swing = 100));
	cr_expect(trips(HW_MEASURE_RSS) && trips(HW_MEASURE_PEAK));
}

Test(diff, a_percentage_of_a_small_term_does_not_trip_but_an_amount_does)
{
	compare(PLAN(10, .dirty = 0.04), PLAN(10, .dirty = 0.3));
	cr_expect_eq(ruling(HW_DIRTY, HW_BOUND_PERCENT, 10), HW_GATE_WITHIN_ERROR);
	compare(PLAN(10, .outside_per_second = 0.004), PLAN(10, .outside_per_second = 0.09));
	cr_expect_eq(ruling(HW_OTHER_ANONYMOUS, HW_BOUND_PERCENT, 10), HW_GATE_TOO_SMALL);
	cr_expect_eq(ruling(HW_OTHER_ANONYMOUS, HW_BOUND_AMOUNT, MIB / 2), HW_GATE_TRIPPED);
	compare(PLAN(10), PLAN(10, .dirty = 3));
	cr_expect(trips(HW_DIRTY));
}

Test(diff, a_larger_baseline_is_worse_whatever_the_lengths)
{
	compare(PLAN(30), PLAN(5, .level = 4));
	expect_outcome(HW_OUTCOME_WORSE);
	cr_expect(trips(HW_MEASURE_RSS));
	cr_expect_eq(ruling(HW_MEASURE_RSS, HW_BOUND_AMOUNT, 5 * MIB), HW_GATE_BELOW);
}

Test(diff, a_peak_counts_though_it_came_after_the_other_run_had_ended)
{
	compare(PLAN(10, .leaks = { 1 }), PLAN(30, .late_peak = 200));
	cr_expect(trips(HW_MEASURE_PEAK), "%s", words.summary);
	cr_expect_not(trips(HW_MEASURE_RSS));
}

Test(diff, one_job_is_compared_whole_at_any_speed)
{
	compare(PLAN(30, .leaks = { 2 }, .exits = true), PLAN(10, .leaks = { 6 }, .exits = true));
	expect_no_change();
	cr_expect_eq(diff.basis, HW_BASIS_WHOLE_RUNS);

	/* As many blocks, of twice the size, and more slowly. */
	compare(PLAN(10, .leaks = { 6 }, .exits = true),
		PLAN(30, .leaks = { 0, 4 }, .exits = true));
	expect_outcome(HW_OUTCOME_WORSE);
	cr_expect(trips(HW_MEASURE_RSS) && trips(HW_MEASURE_PEAK) && trips(HW_MEASURE_GROWTH));
}

Test(diff, a_busy_loop_that_got_less_of_the_machine_has_not_changed)
{
	compare(PLAN(5, .frees_per_second = 5e6, .cpu_share = 0.65),
		PLAN(5, .frees_per_second = 8e6, .cpu_share = 0.9));
	cr_expect_not(trips(HW_MEASURE_ALLOCATIONS));
	expect_outcome(HW_OUTCOME_UNCHANGED);
	compare(PLAN(5, .frees_per_second = 2e6, .cpu_share = 0.9),
		PLAN(5, .frees_per_second = 8e6, .cpu_share = 0.9));
	cr_expect(trips(HW_MEASURE_ALLOCATIONS));
}

Test(diff, growth_per_operation_holds_under_a_rising_load)
{
	compare(PLAN(10, .leaks = { 4 }, .operations_per_second = 1e4),
		PLAN(10, .leaks = { 4 }, .operations_per_second = 1e4, .speeds_up = true));
	cr_expect_float_eq(diff.measures[HW_MEASURE_GROWTH].fair[HW_AFTER] /
				   diff.operations_per_second,
			   4 * MIB / 1e4, 5);
}
