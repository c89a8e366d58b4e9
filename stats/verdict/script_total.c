/* A site's series is sampled, and moves as code is inlined. V8 counts its heap exactly. */
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/rules.h"

/* Shares of the window. */
#define LATE_SHARE 0.45
#define LAST_SHARE 0.2
/* A large object is always sampled, and adds no variance. A sample of small ones weighs more. */
#define TABLE_WEIGHT_BYTES 8192
#define LEAST_HOARDED_SAMPLES 4

/* What the heaps as a whole did. */
struct whole {
	struct hw_series series;
	double claimed_bytes_per_second; /* by the call sites that rise */
	size_t doubling; /* the point before a table's latest one, if the next is not overdue; or 0
			  */
};

static double rise_over(const struct hw_series *series, size_t from, size_t to)
{
	return series->bytes[to] - series->bytes[from];
}

static double rate_over(const struct hw_series *series, double share)
{
	const double *t = series->seconds;
	size_t last = series->count - 1,
	       from = hw_series_point_at(series, t[last] - share * (t[last] - t[0]));

	return from < last ? rise_over(series, from, last) / (t[last] - t[from]) : 0;
}

/* A table that fills steadily is level while it waits twice as long for a step twice as high. */
static size_t find_doubling(const struct hw_series *total, double least_bytes)
{
	const double *t = total->seconds, *y = total->bytes;
	size_t last = total->count - 1, step = total->warm, before;

	for (size_t point = step; point + 2 <= last; point++)
		step = rise_over(total, point, point + 2) > rise_over(total, step, step + 2) ? point
											     : step;
	if (step + 2 > last)
		return 0;

	double jump = rise_over(total, step, step + 2);
	for (before = step; before > 0 && y[step] - y[before - 1] < jump / 5;)
		before--;

	double wait = t[step + 1] - t[before];
	double earlier =
		y[step] - y[hw_series_point_at(total, t[before] - wait / 3 - (t[1] - t[0]))];
	bool doubled = jump > least_bytes && earlier > jump / 4 && earlier < 0.9 * jump &&
		       wait > 0.2 * t[step + 1] &&
		       fabs(rise_over(total, step + 2, last)) < jump / 5;
	return doubled && t[last] - t[step + 1] <= 3 * wait ? step : 0;
}

static void rise(const struct hw_inquiry *inquiry, double bytes, enum hw_confidence confidence,
		 struct hw_trend *trend)
{
	*trend = (struct hw_trend){ .floor = HW_FLOOR_RISING,
				    .shape = HW_GROWING,
				    .confidence = confidence,
				    .growth_bytes = bytes,
				    .rising_bytes = bytes,
				    .bytes_per_second = bytes / inquiry->seconds };
}

/* In a torrent of garbage, a few samples that came all through the run, and stayed, are a leak. */
static bool hoards_few_samples(const struct hw_series *series, double growth)
{
	const double *t = series->seconds;
	size_t last = series->count - 1, from = series->warm;

	for (int third = 1; third <= 3; third++) {
		size_t to = hw_series_point_at(
			series, t[series->warm] + (t[last] - t[series->warm]) * third / 3);

		if (rise_over(series, from, to) < growth / 8)
			return false;
		from = to;
	}
	return growth * growth > LEAST_HOARDED_SAMPLES * series->variance[last] &&
	       series->freed_bytes[last] < 3 * growth;
}

/* For a call site that does not seem to rise. */
static void reconsider(const struct hw_inquiry *inquiry, const struct whole *whole,
		       const struct hw_series *series, struct hw_trend *trend)
{
	size_t last = series->count - 1;
	double growth = rise_over(series, series->warm, last), pace = growth / inquiry->seconds;
	double spare = rate_over(&whole->series, LAST_SHARE) - whole->claimed_bytes_per_second;
	/* It slowed only at the very end, while the total went on at its pace. */
	bool went_on = trend->floor == HW_FLOOR_SETTLED &&
		       trend->flat_seconds <= LAST_SHARE * inquiry->seconds &&
		       rate_over(series, LATE_SHARE) >= 0.75 * pace && spare >= 0.65 * pace;

	if (growth < hw_least_growth_bytes(inquiry))
		return;
	if (inquiry->verdict->script.at_limit || went_on) {
		rise(inquiry, growth, went_on ? HW_MEDIUM : HW_HIGH, trend);
	} else if (whole->doubling && series->variance[last] < TABLE_WEIGHT_BYTES * growth &&
		   rise_over(series, whole->doubling, last) >
			   rise_over(&whole->series, whole->doubling, last) / 2) {
		rise(inquiry, growth, HW_LOW, trend);
		trend->shape = HW_STEPS;
		trend->steps = 2;
		trend->flat_seconds = series->seconds[last] - series->seconds[whole->doubling + 1];
	} else if (trend->floor == HW_FLOOR_LEVEL && hoards_few_samples(series, growth)) {
		rise(inquiry, growth, HW_LOW, trend);
	}
}

void hw_script_hold_to_total(const struct hw_inquiry *inquiry, struct hw_trend *trends)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_script *script = &inquiry->verdict->script;
	uint8_t *holdings = hw_script_holdings(profile);
	struct whole whole = { .doubling = 0 };

	if (!holdings)
		return;
	hw_profile_series(profile, &whole.series);
	hw_script_sweep_heaps(script, &whole.series);
	whole.doubling = find_doubling(&whole.series, hw_least_growth_bytes(inquiry));
	for (size_t i = 0; i < profile->call_site_count; i++)
		if (holdings[profile->call_sites[i].call_site] == HW_HOLDS_OBJECTS &&
		    trends[i].floor == HW_FLOOR_RISING)
			whole.claimed_bytes_per_second += trends[i].bytes_per_second;

	bool borne_out = script->at_limit || whole.doubling ||
			 rate_over(&whole.series, LATE_SHARE) >= whole.claimed_bytes_per_second / 4;
	for (size_t i = 0; i < profile->call_site_count; i++) {
		if (holdings[profile->call_sites[i].call_site] != HW_HOLDS_OBJECTS)
			continue;
		if (trends[i].floor != HW_FLOOR_RISING)
			reconsider(inquiry, &whole, &profile->call_sites[i].series, &trends[i]);
		else if (!borne_out)
			trends[i] =
				(struct hw_trend){ .floor = HW_FLOOR_SETTLED,
						   .shape = HW_PLATEAU,
						   .confidence = HW_MEDIUM,
						   .growth_bytes = trends[i].growth_bytes,
						   .flat_seconds = LATE_SHARE * inquiry->seconds };
	}
	free(holdings);
}
