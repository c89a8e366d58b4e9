#include "stats/churn/sawtooth.h"

#include <criterion/criterion.h>
#include <math.h>

#include "stats/format/poisson.h"

#define POINTS 200
#define MIB 1048576.0

static uint64_t random_state;
static double period, carried;

static struct hw_sawtooth find(double (*bytes_at)(double seconds), unsigned seed)
{
	double seconds[POINTS], bytes[POINTS];
	struct hw_sawtooth sawtooth;

	random_state = seed;
	period = 0.25 + 2.25 * hw_uniform(&random_state);
	carried = 0;
	for (int i = 0; i < POINTS; i++) {
		seconds[i] = 0.05 * i + 0.02 * hw_uniform(&random_state);
		bytes[i] = 100 * MIB + bytes_at(seconds[i]) + 0.5 * MIB * hw_uniform(&random_state);
	}
	cr_assert_eq(hw_sawtooth_in(&sawtooth, seconds, bytes, POINTS), 0);
	return sawtooth;
}

static double teeth(double seconds)
{
	return 20 * MIB * fmod(seconds / period, 1);
}

static double teeth_that_take_a_while_to_drop(double seconds)
{
	return fmin(teeth(seconds), 9 * (20 * MIB - teeth(seconds)));
}

static double teeth_on_a_leak_that_is_torn_down(double seconds)
{
	return seconds > 9.9 ? -90 * MIB : teeth(seconds) + MIB * seconds;
}

static double noise(double seconds)
{
	(void)seconds;
	return 20 * MIB * hw_uniform(&random_state);
}

static double wandering(double seconds)
{
	return carried = 0.95 * carried + noise(seconds) / 4;
}

static double waves(double seconds)
{
	return 20 * MIB * sin(2 * M_PI * seconds / (period + 0.5));
}

static double on_and_off(double seconds)
{
	return teeth(seconds) > 5 * MIB ? 20 * MIB : 0;
}

Test(sawtooth, teeth_are_measured_whatever_lies_beneath)
{
	for (unsigned seed = 0; seed < 400; seed++) {
		struct hw_sawtooth found =
			find(seed % 2 ? teeth : teeth_on_a_leak_that_is_torn_down, seed);

		cr_expect_float_eq(found.period_seconds, period, 0.1 * period,
				   "seed %u: %g, not %g", seed, found.period_seconds, period);
		cr_expect_float_eq(found.amplitude_bytes, 20 * MIB, 3 * MIB, "seed %u", seed);
	}
}

Test(sawtooth, other_motion_is_none)
{
	double (*const others[])(double) = { noise, wandering, waves, on_and_off };

	for (unsigned seed = 0; seed < 2000; seed++)
		cr_expect_eq(find(others[seed % 4], seed).drops, 0, "seed %u", seed);
}

/* A pool that is filled at 50 MiB/s, seen two or three times in each period. */
static struct hw_sawtooth find_by_frees(double (*bytes_at)(double seconds), unsigned seed)
{
	static double seconds[60];
	struct hw_series series = { .count = 60, .warm = 6, .seconds = seconds };
	struct hw_sawtooth sawtooth = { .drops = 0 };

	random_state = seed;
	period = 0.4;
	for (size_t i = 1; i < series.count; i++) {
		seconds[i] = seconds[i - 1] + 0.1 + 0.2 * hw_uniform(&random_state);
		series.bytes[i] = bytes_at(seconds[i]);
		series.freed_bytes[i] = 50 * MIB * seconds[i] - series.bytes[i];
	}
	hw_sawtooth_by_frees(&sawtooth, &series);
	return sawtooth;
}

Test(sawtooth, frees_give_the_period_of_teeth_that_snapshots_are_too_sparse_to_draw)
{
	for (unsigned seed = 1; seed <= 20; seed++) {
		struct hw_sawtooth sawtooth = find_by_frees(teeth, seed);

		cr_expect_float_eq(sawtooth.period_seconds, 0.4, 0.02, "seed %u", seed);
		cr_expect_float_eq(sawtooth.amplitude_bytes, 20 * MIB, MIB, "seed %u", seed);
		cr_expect_float_eq(
			find_by_frees(teeth_that_take_a_while_to_drop, seed).period_seconds, 0.4,
			0.02, "seed %u", seed);
		cr_expect_eq(find_by_frees(noise, seed).drops, 0, "seed %u", seed);
	}
}
