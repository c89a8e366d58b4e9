/* stats/series.h: an amount of memory over time, and robust statistics on it. No I/O or state. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define HW_MAX_POINTS 192

struct hw_series {
	size_t count;
	size_t warm;    /* the first point after the warm-up */
	size_t stalled; /* the point from which its limit held the process back; 0 if none did */
	const double *seconds;
	/* The process's, so far, or NULL. CPU time only stands in for a count of operations. */
	const double *work, *cpu_seconds;
	const bool *measured; /* NULL if every point is; the others are then filled in */
	bool is_swept;        /* what lies between those points is inferred */
	double bytes[HW_MAX_POINTS];
	/* Zeros for what is measured and not sampled. */
	double variance[HW_MAX_POINTS];
	double freed_bytes[HW_MAX_POINTS]; /* since the start */
};

static inline double hw_series_made(const struct hw_series *series, size_t point)
{
	return series->bytes[point] + series->freed_bytes[point];
}

static inline double hw_series_made_between(const struct hw_series *series, size_t from, size_t to)
{
	return hw_series_made(series, to) - hw_series_made(series, from);
}

/* These sort the values, of which there is at least one. */
double hw_quantile(double *values, size_t count, double share);
double hw_median(double *values, size_t count);

struct hw_spread {
	size_t count;
	double median, low, high, mean, variance;
	double deviation; /* the standard one, from the median miss if there are enough values */
};

/* Overwrites the values. All zeros if there are none. */
struct hw_spread hw_spread_of(double *values, size_t count);
/* Theil and Sen's: the median slope between pairs of points. 0 for fewer than two. */
double hw_robust_slope(const double *seconds, const double *bytes, size_t count);
/* That slope over the last 30% of the time. */
double hw_series_late_slope(const struct hw_series *series);
/* A clock's rate from `middle` to `end`, over that from `first` until then; or NaN. */
double hw_pace_after(const double *seconds, const double *clock, size_t first, size_t middle,
		     size_t end);
/* The standard deviation of the scatter from one point to the next, whatever the trend. */
double hw_series_jitter(const struct hw_series *series);
/* The standard error, from sampling alone, of the change between two points. */
double hw_series_change_error(const struct hw_series *series, size_t from, size_t to);
/* The first point at or after a time, or the last. */
size_t hw_series_point_at(const struct hw_series *series, double seconds);
/* Adds `other` times `sign` to `series`. Errors add either way. */
void hw_series_add(struct hw_series *series, const struct hw_series *other, double sign);
/* From any point since the warm-up to any later one. */
double hw_series_greatest_rise(const struct hw_series *series);
/* Of a rising series, raises each lone point that is below the level before it. A spike is no
 * level. */
void hw_series_fill_dips(struct hw_series *series);
