/* The seeded sampler, held to its formula. */
#include <criterion/criterion.h>

#include "alloc/sampling/budget.h"
#include "alloc/sampling/lifetimes.h"
#include "alloc/sampling/sampler.h"
#include "stats/estimate.h"
#include "stats/format/poisson.h"

struct estimate {
	double bytes, variance;
};

/* The interval moves over two powers of ten as the blocks go by. */
static struct estimate sample(uint64_t *random, size_t size, int blocks, double thin_to_bytes)
{
	struct estimate estimate = { 0, 0 };
	double interval = 4096;
	size_t credit = hw_poisson_credit(random, interval);

	for (int block = 0; block < blocks; block++) {
		if (size < credit) {
			credit -= size;
			continue;
		}
		hw_weight_t weight = hw_poisson_weight(size, interval);
		interval = 4096 * pow(100, (double)block / blocks);
		credit = hw_poisson_credit(random, interval);
		if (!hw_poisson_thin(random, size, thin_to_bytes, &weight))
			continue;

		double bytes = (double)hw_weight_bytes(weight, size);
		estimate.bytes += bytes;
		estimate.variance += bytes * (bytes - (double)size);
	}
	return estimate;
}

static void expect_unbiased_and_covered(size_t size, int blocks, double thin_to_bytes)
{
	enum {
		RUNS = 1000
	};
	uint64_t random = size;
	double truth = (double)size * blocks, sum = 0, variance = 0;
	int covered = 0;

	for (int run = 0; run < RUNS; run++) {
		struct estimate estimate = sample(&random, size, blocks, thin_to_bytes);
		struct hw_interval range = hw_interval_of(estimate.bytes, estimate.variance);

		sum += estimate.bytes;
		variance += estimate.variance;
		covered += range.low <= truth && truth <= range.high;
	}
	cr_expect_float_eq(sum / RUNS, truth, 4 * sqrt(variance) / RUNS + truth / 2000,
			   "size %zu: %g for %g", size, sum / RUNS, truth);
	cr_expect(covered >= 925 && covered <= 975, "size %zu: covered %d times in 1000", size,
		  covered);
}

Test(sampling, estimates_are_unbiased_and_ranges_cover_while_the_interval_moves)
{
	expect_unbiased_and_covered(200, 50000, 0);
	expect_unbiased_and_covered(3000, 5000, 0);
	expect_unbiased_and_covered(70000, 400, 0);
}

Test(sampling, thinning_keeps_them_so)
{
	expect_unbiased_and_covered(1000, 20000, 200000);
}

Test(sampling, a_weight_is_one_over_the_chance)
{
	for (size_t size = 1; size < 1 << 20; size += 1 + size / 3) {
		double blocks = (double)hw_weight_fixed(hw_poisson_weight(size, 32768)) / 2048;

		cr_assert_float_eq(blocks * -expm1(-(double)size / 32768), 1, 0.0004, "size %zu",
				   size);
	}
}

/* A minute of allocation at a steady rate, at 500 ns a sample. Returns the percent spent. */
static double spend(double overhead_percent, double bytes_per_second, bool blocks_die)
{
	struct hw_budget budget;
	double seconds = 0;

	hw_budget_init(&budget, overhead_percent);
	while (seconds < 60) {
		seconds += hw_budget_interval(&budget, (int64_t)(seconds * 1e9)) / bytes_per_second;
		hw_budget_charge_sample(&budget, 64, 500);
		if (blocks_die)
			hw_budget_note_death(&budget);
	}
	return (double)budget.spent_ns / 60e7;
}

Test(budget, sampling_takes_its_share_at_any_allocation_rate)
{
	for (int power = 8; power <= 12; power++) {
		cr_expect_float_eq(spend(1, pow(10, power), true), 0.2, 0.02, "10^%d", power);
		cr_expect_float_eq(spend(1, pow(10, power), false), 0.23, 0.02, "10^%d", power);
		cr_expect_float_eq(spend(0.2, pow(10, power), true), 0.04, 0.005, "10^%d", power);
	}
}

/* Each of 10,000 requests a second takes a scratch buffer of 4 MiB, and 1,000 bytes in small
 * blocks. */
Test(budget, large_passing_blocks_leave_small_ones_their_samples_within_the_share)
{
	const size_t scratch_bytes = 4 << 20;
	double small_due = 0, large_due = 0, small_samples = 0;
	struct hw_budget budget;

	hw_budget_init(&budget, 1);
	for (int64_t age_ns = 0; age_ns < 60 * HW_SECOND; age_ns += HW_SECOND / 10000) {
		small_due += 1000 / hw_budget_small_interval(&budget, age_ns);
		large_due += fmin((double)scratch_bytes / hw_budget_interval(&budget, age_ns), 1);
		if (small_due >= 1) {
			hw_budget_charge_sample(&budget, 100, 500);
			hw_budget_note_death(&budget);
			small_samples++;
			small_due--;
		}
		if (large_due >= 1) {
			hw_budget_charge_sample(&budget, scratch_bytes, 500);
			hw_budget_note_death(&budget);
			large_due--;
		} else {
			hw_budget_charge_thinning(&budget);
		}
		if (age_ns % (HW_SECOND / 10) == 0)
			hw_budget_settle(&budget, age_ns, 0);
	}
	cr_expect_float_eq((double)budget.spent_ns / 60e7, 0.2, 0.02);
	cr_expect_lt(60 * 10000 * 1000.0 / small_samples, 2 * HW_LEAST_INTERVAL_BYTES);
}

Test(budget, a_long_idle_spell_buys_only_a_short_burst)
{
	struct hw_budget budget;

	hw_budget_init(&budget, 1);
	hw_budget_settle(&budget, 3600 * HW_SECOND, 0);
	while (hw_budget_interval(&budget, 3600 * HW_SECOND) == HW_LEAST_INTERVAL_BYTES) {
		hw_budget_charge_sample(&budget, 64, 500);
		hw_budget_note_death(&budget);
	}
	cr_expect(budget.spent_ns > 10 * HW_MS && budget.spent_ns < 20 * HW_MS);
}

static double dead_bytes_after(uint32_t bucket, uint64_t size, int blocks)
{
	/* In the middle of an age class that is many minutes wide. */
	int64_t born_ns = hw_now_ns() - 19000 * HW_SECOND;
	const struct hw_sample sample = { .size = size,
					  .bucket = bucket,
					  .birth_tick = (uint32_t)(born_ns >> HW_TICK_SHIFT),
					  .weight = HW_WEIGHT_ONE };

	for (int block = 0; block < blocks; block++)
		hw_lifetimes_note_death(&sample, true, born_ns);
	return hw_buckets_at(bucket)
		->counters->death_bytes[hw_age_class_of(hw_now_ns() - born_ns) % HW_DEATH_CLASSES];
}

Test(sampling, small_deaths_still_count_after_very_many)
{
	struct hw_trace trace = { .depth = 0 };

	hw_sampler_init(NULL);
	uint32_t bucket = hw_buckets_find(&trace, (struct hw_bucket_kind){ .size_class = 1 });
	double before = dead_bytes_after(bucket, UINT64_C(1) << 35, 1);
	double after = dead_bytes_after(bucket, 1000, 1000000);

	cr_expect_float_eq(after - before, 1e9, 1e8);
}

Test(sampling, its_logarithm_and_decay_agree_with_libm)
{
	uint64_t random = 1;

	for (int i = 0; i < 100000; i++) {
		double small = hw_uniform(&random) * exp2(-(i % 53)), x = 39 * hw_uniform(&random);

		cr_assert_float_eq(hw_log(small) / log(small), 1, 1e-9, "%g", small);
		cr_assert_float_eq(hw_decay(x) / exp(-x), 1, 1e-9, "%g", x);
	}
}
