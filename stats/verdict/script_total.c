/* V8 counts its heap exactly, while a site's series is sampled, and moves as code is inlined. */
#include <stdlib.h>

#include "stats/verdict/rules.h"

/* Shares of the window. */
#define LATE_SHARE 0.45
#define LAST_SHARE 0.2

static double rate_over(const struct hw_series *series, double share)
{
	const double *t = series->seconds;
	size_t last = series->count - 1,
	       from = hw_series_point_at(series, t[last] - share * (t[last] - t[0]));

	return from < last ? (series->bytes[last] - series->bytes[from]) / (t[last] - t[from]) : 0;
}

static void settle(struct hw_trend *trend, double flat_seconds)
{
	*trend = (struct hw_trend){ .floor = HW_FLOOR_SETTLED,
				    .shape = HW_PLATEAU,
				    .confidence = HW_MEDIUM,
				    .growth_bytes = trend->growth_bytes,
				    .flat_seconds = flat_seconds };
}

/* A spot that slowed only at the very end has not levelled off if the total went on at its pace. */
static void revive(const struct hw_inquiry *inquiry, const struct hw_series *series,
		   double spare_bytes_per_second, struct hw_trend *trend)
{
	double pace = trend->growth_bytes / inquiry->seconds;

	if (trend->floor != HW_FLOOR_SETTLED ||
	    trend->flat_seconds > LAST_SHARE * inquiry->seconds ||
	    rate_over(series, LATE_SHARE) < 0.75 * pace || spare_bytes_per_second < 0.65 * pace)
		return;
	*trend = (struct hw_trend){ .floor = HW_FLOOR_RISING,
				    .shape = HW_GROWING,
				    .confidence = HW_MEDIUM,
				    .growth_bytes = trend->growth_bytes,
				    .rising_bytes = trend->growth_bytes,
				    .bytes_per_second = pace };
}

void hw_script_hold_to_total(const struct hw_inquiry *inquiry, struct hw_trend *trends)
{
	const struct hw_profile *profile = inquiry->profile;
	uint8_t *holdings = hw_script_holdings(profile);
	double bytes_per_second = 0;
	struct hw_series total;

	if (!holdings)
		return;
	hw_profile_series(profile, &total);
	hw_script_sweep_heaps(&inquiry->verdict->script, &total);
	for (size_t i = 0; i < profile->spot_count; i++)
		if (holdings[profile->spots[i].spot] == HW_HOLDS_OBJECTS &&
		    trends[i].floor == HW_FLOOR_RISING)
			bytes_per_second += trends[i].bytes_per_second;

	bool borne_out = rate_over(&total, LATE_SHARE) >= bytes_per_second / 4;
	for (size_t i = 0; i < profile->spot_count; i++) {
		if (holdings[profile->spots[i].spot] != HW_HOLDS_OBJECTS)
			continue;
		if (borne_out)
			revive(inquiry, &profile->spots[i].series,
			       rate_over(&total, LAST_SHARE) - bytes_per_second, &trends[i]);
		else if (trends[i].floor == HW_FLOOR_RISING)
			settle(&trends[i], LATE_SHARE * inquiry->seconds);
	}
	free(holdings);
}
