/* Curves of known kind, seen through a simulated sampler at many densities and snapshot rates. */
#include "stats/verdict/account.h"

#include <criterion/criterion.h>
#include <math.h>

#include "stats/format/poisson.h"

#define MIB 1048576.0
#define RUNS 300
#define HEIGHT (40 * MIB)

/* Bytes at a time from 0 to 1, as a share of HEIGHT. `a` and `b` are drawn from 0 to 1. */
typedef double curve(double t, double a, double b);

static double between(double draw, double low, double high)
{
	return low + draw * (high - low);
}

static double poisson(uint64_t *random, double mean)
{
	double count = 0;

	if (mean > 40)
		return round(mean + sqrt(-2 * mean * log(hw_uniform(random))) *
					    cos(2 * M_PI * hw_uniform(random)));
	while ((mean += log(hw_uniform(random))) > 0)
		count++;
	return count;
}

/* `turnover` is how often in the run the live blocks are all replaced. */
static struct hw_trend observe(curve *shape, double turnover, uint64_t seed)
{
	static double seconds[HW_MAX_POINTS];
	static const size_t point_counts[] = { 35, 60, 110 };
	static const double sample_counts[] = { 600, 5000, 100000 };
	uint64_t random = seed;
	struct hw_series series = { .count = point_counts[seed % 3], .seconds = seconds };
	double weight = HEIGHT / sample_counts[seed / 3 % 3], a = hw_uniform(&random),
	       b = hw_uniform(&random);
	double samples = 0, freed = 0, truth = 0;
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		double t = ((double)i + (i ? 0.6 * hw_uniform(&random) : 0)) / (double)series.count;
		double next = HEIGHT * shape(t, a, b);
		double dying = fmax(truth - next, truth * fmin(turnover / (double)series.count, 1));
		double deaths = 0;

		if (truth > 0 && dying > truth / 2)
			deaths = samples -
				 fmin(poisson(&random, samples * (1 - dying / truth)), samples);
		else if (truth > 0)
			deaths = fmin(poisson(&random, samples * dying / truth), samples);
		samples += poisson(&random, (next - truth + dying) / weight) - deaths;
		freed += deaths * weight;
		truth = next;
		seconds[i] = 5 * t;
		series.warm += t < 0.1;
		series.bytes[i] = samples * weight;
		series.variance[i] = samples * weight * weight;
		series.freed_bytes[i] = freed;
	}
	hw_trend_of(&series, MIB / 4, &trend);
	return trend;
}

static void expect_floor(curve *shape, double turnover, enum hw_floor floor, double least_share)
{
	int right = 0, counts[HW_FLOOR_UNSETTLED + 1] = { 0 };

	for (uint64_t seed = 1; seed <= RUNS; seed++) {
		struct hw_trend trend = observe(shape, turnover, seed);

		right += trend.floor == floor;
		counts[trend.floor]++;
		if (floor != HW_FLOOR_RISING)
			cr_expect(trend.floor != HW_FLOOR_RISING || trend.confidence != HW_HIGH,
				  "seed %d is surely rising", (int)seed);
	}
	cr_expect_geq(right, least_share * RUNS, "level %d, rising %d, settled %d, unsettled %d",
		      counts[0], counts[1], counts[2], counts[3]);
}

/* Defines a curve, and the claim that this share of its runs gets this floor. */
#define CLAIM(name, formula, turnover, floor, least_share)                                         \
	static double name(double t, double a, double b)                                           \
	{                                                                                          \
		(void)t, (void)a, (void)b;                                                         \
		return formula;                                                                    \
	}                                                                                          \
	Test(trend, name)                                                                          \
	{                                                                                          \
		expect_floor(name, turnover, floor, least_share);                                  \
	}

static double wave(double t, double periods, double phase)
{
	return 0.5 - 0.5 * cos(2 * M_PI * (t * periods + phase));
}

static double tooth(double t, double periods)
{
	return fmod(t * periods, 1);
}

/* A vector that has been filling at a steady pace since the start. */
static double capacity(double t, double offset)
{
	return exp2(ceil(log2(t + 1e-4) - offset) + offset) / 2;
}

CLAIM(a_line_rises, t + 2 * a, 0, HW_FLOOR_RISING, 0.99)
CLAIM(a_thin_line_rises, t / 10, 0, HW_FLOOR_RISING, 0.96)
CLAIM(a_backlog_rises, t, 1.5, HW_FLOOR_RISING, 0.98)
CLAIM(a_curve_that_steepens_rises, pow(t, between(a, 1.5, 3)), 0, HW_FLOOR_RISING, 0.99)
CLAIM(a_line_that_starts_late_rises, fmax(t - between(a, 0.2, 0.65), 0), 0, HW_FLOOR_RISING, 0.98)
CLAIM(a_line_after_a_fast_start_rises,
      fmin(t / between(a, 0.1, 0.45), 1) + t * between(b, 0.15, 0.5), 0, HW_FLOOR_RISING, 0.91)
CLAIM(regular_steps_rise, floor(t *between(a, 4.5, 14) + b) / 8, 0, HW_FLOOR_RISING, 0.98)
CLAIM(a_line_that_follows_uneven_traffic_rises,
      t + sin(2 * M_PI * (t * between(a, 3, 8) + b)) / (2 * M_PI * between(a, 3, 8)) + 0.1, 0,
      HW_FLOOR_RISING, 0.97)
CLAIM(a_buffer_that_doubles_rises, capacity(t, a), 0, HW_FLOOR_RISING, 0.93)
CLAIM(a_table_that_doubles_beside_its_small_entries_rises,
      capacity(t, a) + t * between(b, 0.1, 0.3), 0, HW_FLOOR_RISING, 0.98)
CLAIM(a_table_whose_doublings_are_seen_half_done_rises,
      (capacity(t, a) + capacity(fmax(t - 0.01, 0), a)) / 2 + t * between(b, 0.1, 0.3), 0,
      HW_FLOOR_RISING, 0.85)
CLAIM(a_line_beneath_waves_rises, t *between(b, 0.5, 2) + wave(t, between(a, 4, 9), b), 0,
      HW_FLOOR_RISING, 0.88)
CLAIM(a_line_beneath_a_sawtooth_rises, t *between(b, 1, 2) + tooth(t, between(a, 5, 9)), 0,
      HW_FLOOR_RISING, 0.9)

CLAIM(a_fill_that_stops_has_settled, fmin(t / between(a, 0.2, 0.72), 1), 0, HW_FLOOR_SETTLED, 0.99)
CLAIM(a_fill_that_evicts_has_settled, fmin(t / between(a, 0.25, 0.7), 1), 3, HW_FLOOR_SETTLED, 0.98)
CLAIM(a_fill_that_saturates_has_settled, 1 - exp(-t * between(a, 2.5, 6)), 0, HW_FLOOR_SETTLED,
      0.97)
CLAIM(a_fill_in_segments_has_settled,
      floor(fmin(t / between(a, 0.3, 0.6), 1) * between(b, 4, 12)) / 8, 0, HW_FLOOR_SETTLED, 0.98)
CLAIM(one_step_has_settled, t > between(a, 0.2, 0.8), 0, HW_FLOOR_SETTLED, 0.99)

CLAIM(turnover_is_level, 1, 10, HW_FLOOR_LEVEL, 0.99)
CLAIM(slow_turnover_is_level, 1, 1, HW_FLOOR_LEVEL, 0.99)
CLAIM(waves_are_level_wherever_they_end, 0.1 + wave(t, between(a, 2, 9), b), 0, HW_FLOOR_LEVEL,
      0.99)
CLAIM(growing_crests_are_level, 0.1 + (0.5 + t) * wave(t, between(a, 3, 7), b), 0, HW_FLOOR_LEVEL,
      0.97)
CLAIM(a_sawtooth_is_level, tooth(t, between(a, 2.5, 30)), 0, HW_FLOOR_LEVEL, 0.98)
CLAIM(a_spike_is_level, 0.2 + (fabs(t - between(a, 0.3, 0.8)) < 0.04), 0, HW_FLOOR_LEVEL, 0.99)

Test(trend, a_line_has_its_rate)
{
	struct hw_trend trend = observe(a_line_rises, 0, 8);

	cr_expect_float_eq(trend.bytes_per_second, HEIGHT / 5, HEIGHT / 100);
	cr_expect_not(trend.stepped);
	cr_expect_eq(trend.confidence, HW_HIGH);
}

static double five_teeth(double t, double a, double b)
{
	(void)a, (void)b;
	return tooth(t, 5.3);
}

Test(trend, swings_and_steps_are_counted)
{
	cr_expect_eq(observe(five_teeth, 0, 8).falls, 5);
	cr_expect_float_eq(observe(five_teeth, 0, 8).period_seconds, 5 / 5.3, 0.05);
	cr_expect_eq(observe(a_spike_is_level, 0, 8).falls, 1);
	cr_expect(observe(regular_steps_rise, 0, 8).stepped);
}

Test(trend, a_plateau_at_the_limit_is_no_bound)
{
	double seconds[100];
	struct hw_series series = { .count = 100, .warm = 10, .seconds = seconds };
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		seconds[i] = (double)i;
		series.bytes[i] = fmin((double)i, 50) * MIB;
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_SETTLED);
	series.stalled = 49;
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_RISING);
	cr_expect_float_eq(trend.bytes_per_second, MIB, 1);
	cr_expect_eq(trend.stalled_seconds, 50);
	/* An account may have been measured only before the stall. */
	series.count = 40;
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_RISING);
	cr_expect_eq(trend.stalled_seconds, 0);
}

/* Waves of 20 MiB that end on a crest, above a floor that steps up early. */
static struct hw_series waves_above(double start_bytes, double step_bytes)
{
	static double seconds[101];
	struct hw_series series = { .count = 101, .warm = 4, .seconds = seconds };

	for (size_t i = 0; i < series.count; i++) {
		seconds[i] = (double)i / 10;
		series.bytes[i] = start_bytes + step_bytes * fmin((double)i / 30, 1) +
				  10 * MIB * (1 - cos((double)i * M_PI / 20));
		series.freed_bytes[i] =
			i ? series.freed_bytes[i - 1] +
					fmax(series.bytes[i - 1] - series.bytes[i], 0) + MIB / 2
			  : 0;
	}
	return series;
}

Test(trend, old_ages_say_nothing_of_a_wave_that_has_fallen_since)
{
	const struct hw_series series = waves_above(0, 0);
	struct hw_ages ages = { .seconds = 2 };
	struct hw_growth growth;

	for (size_t i = 1; i <= 20; i++)
		ages.live_bytes[hw_age_class_of((int64_t)(21 - i) * 100000000)] +=
			(float)(series.bytes[i] - series.bytes[i - 1]);
	hw_account_judge(&(struct hw_account){ .series = &series, .ages = &ages }, MIB, &growth);
	cr_expect_eq(growth.cause, HW_HEALTHY);
}

Test(trend, what_stays_beneath_waves_is_no_backlog)
{
	const struct hw_series series = waves_above(100 * MIB, 40 * MIB);
	struct hw_growth growth;

	hw_account_judge(&(struct hw_account){ .series = &series }, MIB, &growth);
	cr_expect_eq(growth.cause, HW_CACHE);
}

/* It grows by 5 MiB/s for 10 s, and frees a fifth as much. */
static enum hw_kind kind_with_oldest(double oldest_seconds, double survey_seconds,
				     double sample_bytes)
{
	static double seconds[101];
	struct hw_series series = { .count = 101, .warm = 4, .seconds = seconds };
	struct hw_growth growth;

	for (size_t i = 0; i < series.count; i++) {
		seconds[i] = (double)i / 10;
		series.bytes[i] = 5 * MIB * seconds[i];
		series.freed_bytes[i] = MIB * seconds[i];
		series.variance[i] = sample_bytes * series.bytes[i];
	}
	hw_account_judge(&(struct hw_account){ .series = &series,
					       .oldest_seconds = oldest_seconds,
					       .survey_seconds = survey_seconds },
			 MIB, &growth);
	cr_expect_eq(growth.cause, HW_LEAK);
	return growth.kind;
}

Test(trend, a_backlog_needs_proof_that_its_oldest_blocks_are_gone)
{
	cr_expect_eq(kind_with_oldest(7, 10, MIB / 16), HW_BACKLOG);
	cr_expect_eq(kind_with_oldest(4, 4, MIB / 16), HW_NEVER_FREED, "the survey is old");
	cr_expect_eq(kind_with_oldest(7, 10, 2 * MIB), HW_NEVER_FREED, "the samples are few");
}

/* With no bytes yet. Its first tenth is the warm-up. */
static struct hw_series even_series(size_t count, double points_per_second)
{
	static double seconds[HW_MAX_POINTS];

	for (size_t i = 0; i < count; i++)
		seconds[i] = (double)i / points_per_second;
	return (struct hw_series){ .count = count, .warm = count / 10, .seconds = seconds };
}

Test(trend, a_few_slight_steps_after_an_early_rise_do_not_make_it_a_leak)
{
	struct hw_series series = even_series(120, 10);
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		series.bytes[i] = MIB * (0.6 * fmin(series.seconds[i], 3.3) +
					 0.09 * floor(fmax(series.seconds[i] - 3.3, 0) / 2.3));
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_SETTLED);
}

Test(trend, one_heavy_sample_at_the_start_does_not_hide_a_rise)
{
	struct hw_series series = even_series(100, 5);
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		series.bytes[i] = MIB * (i <= series.warm ? 19 : series.seconds[i]);
		series.variance[i] = i <= series.warm ? pow(19 * MIB, 2) : 0;
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_RISING);
}

Test(trend, a_line_that_is_measured_only_now_and_then_has_no_steps)
{
	bool measured[100];
	struct hw_series series = even_series(100, 5);
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		measured[i] = i % 14 == 0;
		series.bytes[i] = MIB * (double)(i - i % 14);
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect(trend.stepped);
	series.measured = measured;
	hw_trend_of(&series, MIB, &trend);
	cr_expect_not(trend.stepped);
}

Test(trend, a_leak_of_some_dozens_of_random_events_is_seldom_taken_to_be_slowing)
{
	uint64_t random = 1;
	int missed = 0;

	for (int run = 0; run < 2000; run++) {
		struct hw_series series = even_series(100, 5);
		struct hw_trend trend;

		for (size_t i = 1; i < series.count; i++) {
			series.bytes[i] = series.bytes[i - 1] + MIB / 4 * poisson(&random, 0.9);
		}
		hw_trend_of(&series, MIB, &trend);
		missed += trend.floor != HW_FLOOR_RISING;
	}
	cr_expect_lt(missed, 25);
}

Test(trend, a_line_rises_to_its_end_though_the_work_came_at_one_moment)
{
	static double seconds[100], work[100];
	struct hw_series series = { .count = 100, .warm = 10, .seconds = seconds, .work = work };
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		seconds[i] = (double)i / 10;
		work[i] = (i >= 40) + (i >= 97) + (i >= 98) + (i >= 99);
		series.bytes[i] = MIB * fmin((double)i, 96);
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_RISING);
}

Test(trend, a_line_rises_however_unevenly_its_few_snapshots_came)
{
	static const double seconds[] = { 0, 0.2, 0.6, 1, 4.4, 6 };
	struct hw_series series = { .count = 6, .warm = 2, .seconds = seconds };
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++)
		series.bytes[i] = 10 * MIB * seconds[i];
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_RISING);
	cr_expect_eq(trend.confidence, HW_LOW);
}

Test(trend, a_rise_that_has_ebbed_for_most_of_the_time_is_no_leak)
{
	struct hw_series series = even_series(74, 10);
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		series.bytes[i] =
			MIB * fmin(6.2 * series.seconds[i], 23 - 2.9 * (series.seconds[i] - 3.7));
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_neq(trend.floor, HW_FLOOR_RISING);
}

Test(trend, an_even_drift_after_an_evicting_cache_has_filled_is_no_leak)
{
	struct hw_series series = even_series(120, 10);
	struct hw_trend trend;

	for (size_t i = 0; i < series.count; i++) {
		series.bytes[i] =
			MIB * (2.2 * fmin(series.seconds[i], 2.8) + 0.12 * series.seconds[i]);
		series.freed_bytes[i] = MIB * 2 * fmax(series.seconds[i] - 2.8, 0);
	}
	hw_trend_of(&series, MIB, &trend);
	cr_expect_eq(trend.floor, HW_FLOOR_SETTLED);
}

Test(trend, a_backlog_with_a_lull_in_it_is_no_rising_load)
{
	struct hw_series series = even_series(120, 10);
	struct hw_growth growth;

	for (size_t i = 0; i < series.count; i++) {
		double worked = fmin(series.seconds[i], 3) + fmax(series.seconds[i] - 6.5, 0);
		series.bytes[i] = MIB * 6 * worked;
		series.freed_bytes[i] = MIB * 12 * worked;
	}
	hw_account_judge(&(struct hw_account){ .series = &series }, MIB, &growth);
	cr_expect_eq(growth.cause, HW_LEAK);
}

Test(trend, a_backlog_that_ends_in_a_rush_is_no_rising_load)
{
	struct hw_series series = even_series(120, 10);
	struct hw_growth growth;

	for (size_t i = 0; i < series.count; i++) {
		double worked = fmin(series.seconds[i], 3) + 6 * fmax(series.seconds[i] - 10.5, 0) +
				fmin(fmax(series.seconds[i] - 6, 0), 2);
		series.bytes[i] = MIB * 3 * worked;
		series.freed_bytes[i] = MIB * 6 * worked;
	}
	hw_account_judge(&(struct hw_account){ .series = &series }, MIB, &growth);
	cr_expect_eq(growth.cause, HW_LEAK);
}

/* Of runs whose load changes at random. A lifetime of 0 is a queue that serves two in three. */
static int leaks_under_uneven_loads(size_t lifetime)
{
	uint64_t random = 1;
	int leaks = 0;

	for (int run = 0; run < RUNS; run++) {
		struct hw_series series = even_series(120, 10);
		double made[120] = { 0 }, load = 1;
		struct hw_growth growth;

		for (size_t i = 1; i < series.count; i++) {
			load = i % 4 ? load : exp(between(hw_uniform(&random), -1, 1));
			made[i] = made[i - 1] + MIB * load;
			series.freed_bytes[i] = !lifetime      ? made[i] * 2 / 3
						: i > lifetime ? made[i - lifetime]
							       : 0;
			series.bytes[i] = made[i] - series.freed_bytes[i];
		}
		hw_account_judge(&(struct hw_account){ .series = &series }, MIB, &growth);
		leaks += growth.cause == HW_LEAK;
	}
	return leaks;
}

Test(trend, an_uneven_load_does_not_confuse_a_backlog_with_a_cache_that_expires)
{
	cr_expect_geq(leaks_under_uneven_loads(0), 0.99 * RUNS);
	for (size_t lifetime = 10; lifetime <= 60; lifetime += 10)
		cr_expect_leq(leaks_under_uneven_loads(lifetime), 0.01 * RUNS, "for %zu", lifetime);
}

Test(trend, a_full_cache_under_a_falling_load_is_no_backlog)
{
	static double seconds[100];
	struct hw_series series = { .count = 100, .warm = 10, .seconds = seconds };
	struct hw_growth growth;

	for (size_t i = 0; i < series.count; i++) {
		double now = seconds[i] = (double)i / 10, made = 26 * now - 1.15 * now * now;

		series.bytes[i] = MIB * (fmin(made, 41) - (i == 30 ? 1.5 : 0));
		series.freed_bytes[i] = MIB * made - series.bytes[i];
	}
	hw_account_judge(&(struct hw_account){ .series = &series }, MIB, &growth);
	cr_expect_eq(growth.cause, HW_CACHE);
}

Test(trend, a_dip_is_filled_but_the_point_after_a_spike_is_none)
{
	struct hw_series rising = { .count = 9, .bytes = { 1, 2, 0, 4, 20, 30, 5, 8, 9 } };
	const double filled[] = { 1, 2, 2, 4, 20, 30, 5, 8, 9 };

	hw_series_fill_dips(&rising);
	for (size_t point = 0; point < rising.count; point++)
		cr_expect_eq(rising.bytes[point], filled[point], "at %zu", point);
}
