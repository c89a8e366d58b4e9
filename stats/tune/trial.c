#include "stats/tune/trial.h"

#include <math.h>
#include <string.h>

#define STEADY_SHARE 0.25
#define STEADY_POINTS 101

const char *const hw_trial_allocator_names[HW_TRIAL_ALLOCATORS] = { "native", "jemalloc",
								    "tcmalloc", "mimalloc" };
const char *const hw_trial_status_names[HW_TRIAL_STATUSES] = { "untried", "ok",     "rejected",
							       "crashed", "failed", "hung" };

void hw_trial_record(struct hw_trial *trial, const struct hw_trial_run *run)
{
	if (trial->status > HW_TRIAL_OK)
		return;
	trial->status = run->status;
	if (run->status != HW_TRIAL_OK)
		memcpy(trial->problem, run->problem, sizeof trial->problem);
	else if (trial->run_count < HW_MAX_TRIAL_RUNS)
		memcpy(trial->runs[trial->run_count++], run->figures, sizeof run->figures);
}

static struct hw_spread spread_of(struct hw_trial_runs runs, enum hw_trial_figure figure)
{
	double values[HW_MAX_TRIAL_RUNS];
	size_t count = 0;

	for (size_t run = runs.first; run < runs.trial->run_count; run++)
		if (!isnan(runs.trial->runs[run][figure]))
			values[count++] = runs.trial->runs[run][figure];
	return count ? hw_spread_of(values, count)
		     : (struct hw_spread){ .median = NAN, .low = NAN, .high = NAN };
}

struct hw_spread hw_trial_spread(const struct hw_trial *trial, enum hw_trial_figure figure)
{
	return spread_of((struct hw_trial_runs){ trial, 0 }, figure);
}

/* RSS often takes one of a few values, so a few runs may agree by chance where others did not. */
static double variance_of_mean(struct hw_spread own, const struct hw_trial *trial,
			       enum hw_trial_figure figure)
{
	return fmax(own.variance, hw_trial_spread(trial, figure).variance) / (double)own.count;
}

/* The 99th percentile of Student's t, for the degrees of freedom rounded down. */
static double student_99(double freedom)
{
	static const struct {
		double freedom, t;
	} table[] = { { 30, 2.457 }, { 20, 2.528 }, { 14, 2.624 }, { 10, 2.764 },
		      { 8, 2.896 },  { 7, 2.998 },  { 6, 3.143 },  { 5, 3.365 },
		      { 4, 3.747 },  { 3, 4.541 },  { 2, 6.965 } };

	for (size_t i = 0; i < sizeof table / sizeof *table; i++)
		if (freedom + 1e-9 >= table[i].freedom)
			return table[i].t;
	return 31.821;
}

struct hw_trial_gap hw_trial_gap(struct hw_trial_runs one, struct hw_trial_runs other,
				 enum hw_trial_figure figure)
{
	struct hw_spread a = spread_of(one, figure), b = spread_of(other, figure);
	struct hw_trial_gap gap = { a.mean - b.mean, INFINITY };

	if (a.count < 2 || b.count < 2)
		return gap;
	double of_a = variance_of_mean(a, one.trial, figure);
	double of_b = variance_of_mean(b, other.trial, figure), sum = of_a + of_b;
	double freedom =
		sum * sum /
		(of_a * of_a / (double)(a.count - 1) + of_b * of_b / (double)(b.count - 1));

	gap.margin = student_99(freedom) * sqrt(sum);
	return gap;
}

double hw_steady_rss_gap(const struct hw_rss_reading *readings, size_t count, double end_seconds)
{
	double longest = 0, later = end_seconds;

	while (later > (1 - STEADY_SHARE) * end_seconds) {
		double earlier = count ? readings[--count].seconds : 0;

		longest = fmax(longest, later - earlier);
		later = fmin(later, earlier);
	}
	return longest;
}

double hw_steady_rss(const struct hw_rss_reading *readings, size_t count, double end_seconds)
{
	double values[STEADY_POINTS];
	size_t at = 0;

	if (count == 0)
		return NAN;
	/* Readings are not evenly spaced, so take the latest one at even steps of time. */
	for (int point = 0; point < STEADY_POINTS; point++) {
		double seconds =
			end_seconds * (1 - STEADY_SHARE * (1 - point / (STEADY_POINTS - 1.0)));

		while (at + 1 < count && readings[at + 1].seconds <= seconds)
			at++;
		values[point] = readings[at].bytes;
	}
	return hw_median(values, STEADY_POINTS);
}
