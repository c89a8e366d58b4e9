/* What the program's own count of operations adds: growth apart from the rate of work. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

/* A fit must leave this much less unexplained than its rival, to be preferred. */
#define CLEARLY_BETTER 4

#define LEAST_OPERATIONS 50

struct fit {
	double slope, unexplained;
};

/* Least squares, from the end of the warm-up. */
static struct fit fit_to(const struct hw_series *series, const double *x)
{
	double count = (double)(series->count - series->warm), mean_x = 0, mean_y = 0, xx = 0,
	       xy = 0, yy = 0;

	for (size_t i = series->warm; i < series->count; i++) {
		mean_x += x[i] / count;
		mean_y += series->bytes[i] / count;
	}
	for (size_t i = series->warm; i < series->count; i++) {
		xx += pow(x[i] - mean_x, 2);
		xy += (x[i] - mean_x) * (series->bytes[i] - mean_y);
		yy += pow(series->bytes[i] - mean_y, 2);
	}
	/* No fit counts as better than sampling noise allows. */
	return xx > 0 && yy > 0 ? (struct fit){ xy / xx, fmax(1 - xy * xy / xx / yy, 0.002) }
				: (struct fit){ 0, 1 };
}

/* The series as it would have been, had the same operations come at an even rate. */
static void even_out(const struct hw_profile *profile, const struct hw_series *series,
		     struct hw_series *even)
{
	const struct hw_snapshot *const *points = profile->points;
	size_t last = series->count - 1, after = 1;

	*even = *series;
	for (size_t i = 0; i <= last; i++) {
		double due = points[0]->operations +
			     (points[last]->operations - points[0]->operations) *
				     (series->seconds[i] - series->seconds[0]) /
				     (series->seconds[last] - series->seconds[0]);

		while (after < last && points[after]->operations < due)
			after++;

		double way = fmin(
			fmax((due - points[after - 1]->operations) /
				     fmax(points[after]->operations - points[after - 1]->operations,
					  1),
			     0),
			1);
		even->bytes[i] = series->bytes[after - 1] +
				 way * (series->bytes[after] - series->bytes[after - 1]);
		even->variance[i] = series->variance[after];
		even->freed_bytes[i] = series->freed_bytes[after];
	}
}

void hw_judge_by_operations(const struct hw_profile *profile, const struct hw_series *series,
			    double least_bytes, struct hw_trend *trend)
{
	size_t last = series->count - 1;
	struct hw_series even;
	struct hw_trend by_work;

	if (trend->floor == HW_FLOOR_LEVEL ||
	    (trend->floor == HW_FLOOR_RISING && trend->confidence == HW_HIGH) ||
	    profile->points[last]->operations - profile->points[0]->operations < LEAST_OPERATIONS)
		return;
	even_out(profile, series, &even);
	hw_trend_of(&even, least_bytes, &by_work);
	/* What came back once the work stopped was in flight, and no leak. */
	if (by_work.floor == HW_FLOOR_RISING && by_work.confidence > HW_LOW &&
	    series->bytes[last] > even.bytes[last] - by_work.rising_bytes / 10 &&
	    (trend->floor != HW_FLOOR_RISING || by_work.confidence > trend->confidence))
		*trend = by_work;
}

static void leak_series(const struct hw_inquiry *inquiry, struct hw_series *series)
{
	const struct hw_profile *profile = inquiry->profile;

	hw_profile_series(profile, series);
	for (size_t i = 0; i < profile->call_site_count; i++)
		if (inquiry->claims[profile->call_sites[i].call_site].cause == HW_LEAK)
			hw_series_add(series, &profile->call_sites[i].series, 1);
}

/* Operations a second, over the twentieth of the points before each. */
static void rates_of(const struct hw_profile *profile, double rates[HW_MAX_POINTS])
{
	size_t reach = profile->point_count / 20 + 1;

	rates[0] = 0;
	for (size_t i = 1; i < profile->point_count; i++) {
		const struct hw_snapshot *now = profile->points[i],
					 *before = profile->points[i > reach ? i - reach : 0];

		rates[i] =
			(now->operations - before->operations) / (now->seconds - before->seconds);
	}
}

static void take_for_load(struct hw_inquiry *inquiry, struct hw_finding *leak, double first_rate,
			  double last_rate)
{
	leak->cause = HW_WORKLOAD;
	leak->confidence = HW_MEDIUM;
	leak->growing = false;
	leak->evidence.count = leak->advice.count = 0;
	snprintf(leak->summary, sizeof leak->summary,
		 "Live memory from %s grew by %s in step with the rate of operations, and not with "
		 "their number.",
		 HW_CULPRIT(inquiry, leak), HW_BYTES(leak->bytes));
	hw_line(&leak->evidence,
		"The rate rose from %s to %s a second, and the memory held for each stayed about "
		"the same.",
		HW_COUNT(first_rate), HW_COUNT(last_rate));
	hw_line(&leak->evidence, "Its blocks turn over: they are freed as new ones come.");
	hw_line(&leak->advice,
		"Cap how much %s has in flight, or size the limit for the highest rate. A run at a "
		"steady rate would rule out a leak beneath it.",
		HW_CULPRIT(inquiry, leak));
	inquiry->follows_load = true;
}

void hw_rule_rising_load(struct hw_inquiry *inquiry)
{
	struct hw_finding *leak = hw_finding_of(inquiry, HW_LEAK);
	double rates[HW_MAX_POINTS];
	struct hw_series series;

	if (!leak || inquiry->verdict->operations <= 0)
		return;
	leak_series(inquiry, &series);
	rates_of(inquiry->profile, rates);

	/* By Little's law, what is in flight is the rate times how long each is held. */
	size_t last = series.count - 1, middle = (series.warm + last) / 2;
	double growth = series.bytes[last] - series.bytes[series.warm];
	struct fit fit = fit_to(&series, rates);
	bool in_step =
		fit.unexplained < 0.05 && rates[last] > 1.5 * rates[series.warm] &&
		series.bytes[last] * rates[middle] < 1.2 * series.bytes[middle] * rates[last];
	if (in_step && growth > 0 &&
	    series.freed_bytes[last] - series.freed_bytes[series.warm] > 2 * growth &&
	    hw_finding_of(inquiry, HW_WORKLOAD) == NULL)
		take_for_load(inquiry, leak, rates[series.warm], rates[last]);
}

static void tell_leak(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_profile *profile = inquiry->profile;
	double operations[HW_MAX_POINTS];
	struct hw_series series;

	leak_series(inquiry, &series);
	for (size_t i = 0; i < series.count; i++)
		operations[i] = profile->points[i]->operations;

	struct fit by_work = fit_to(&series, operations),
		   by_clock = fit_to(&series, series.seconds);
	if (CLEARLY_BETTER * by_clock.unexplained < by_work.unexplained) {
		hw_line(&leak->evidence, "It follows the clock and not the operations, so look at "
					 "timers and background work.");
		leak->bytes_per_operation = 0;
		return;
	}
	if (by_work.unexplained < 0.1 && by_work.slope > 0)
		leak->bytes_per_operation = by_work.slope;
	hw_line(&leak->evidence, "That is %.*f bytes per operation, over %s operations%s.",
		leak->bytes_per_operation < 10 ? 2 : 0, leak->bytes_per_operation,
		HW_COUNT(inquiry->verdict->operations),
		CLEARLY_BETTER * by_work.unexplained < by_clock.unexplained
			? ": it follows their number, whatever their rate"
			: "");
}

void hw_tell_per_operation(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	double operations = inquiry->verdict->operations;

	if (operations <= 0 || !(finding->growing || finding->cause == HW_CHURN))
		return;
	finding->bytes_per_operation = finding->bytes_per_second * inquiry->seconds / operations;
	if (finding->cause == HW_LEAK)
		tell_leak(inquiry, finding);
	else
		hw_line(&finding->evidence, "That is %s per operation, over %s operations.",
			HW_BYTES(finding->bytes_per_operation), HW_COUNT(operations));
}
