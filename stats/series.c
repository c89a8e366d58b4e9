#include "stats/series.h"

#include <math.h>
#include <stdlib.h>

#include "stats/array.h"

/* Pairs grow with the square of the points, and this many settle a slope. */
#define SLOPE_POINTS 32
/* With fewer, the median miss says little. */
#define ROBUST_COUNT 8
#define MISS_TO_DEVIATION 1.4826

static int compare_doubles(const void *a, const void *b)
{
	return HW_ORDER(*(const double *)a, *(const double *)b);
}

double hw_quantile(double *values, size_t count, double share)
{
	double place = share * (double)(count - 1);

	qsort(values, count, sizeof *values, compare_doubles);
	return (values[(size_t)floor(place)] + values[(size_t)ceil(place)]) / 2;
}

double hw_median(double *values, size_t count)
{
	return hw_quantile(values, count, 0.5);
}

struct hw_spread hw_spread_of(double *values, size_t count)
{
	struct hw_spread spread = { .count = count };

	if (count == 0)
		return spread;
	spread.median = hw_median(values, count);
	spread.low = values[0];
	spread.high = values[count - 1];
	for (size_t i = 0; i < count; i++)
		spread.mean += values[i] / (double)count;
	for (size_t i = 0; i < count; i++) {
		spread.variance += pow(values[i] - spread.mean, 2) / fmax((double)count - 1, 1);
		values[i] = fabs(values[i] - spread.median);
	}
	spread.deviation = count >= ROBUST_COUNT ? MISS_TO_DEVIATION * hw_median(values, count)
						 : sqrt(spread.variance);
	return spread;
}

double hw_robust_slope(const double *seconds, const double *bytes, size_t count)
{
	double slopes[SLOPE_POINTS * SLOPE_POINTS / 2];
	size_t stride = count / SLOPE_POINTS + 1, pairs = 0;

	for (size_t a = count ? (count - 1) % stride : 0; a < count; a += stride)
		for (size_t b = a + stride; b < count; b += stride)
			if (seconds[b] > seconds[a])
				slopes[pairs++] = (bytes[b] - bytes[a]) / (seconds[b] - seconds[a]);
	return pairs ? hw_median(slopes, pairs) : 0;
}

double hw_pace_after(const double *seconds, const double *clock, size_t first, size_t middle,
		     size_t end)
{
	return fmax(clock[end] - clock[middle], 0) * (seconds[middle] - seconds[first]) /
	       (fmax(clock[middle] - clock[first], 0) * (seconds[end] - seconds[middle]));
}

double hw_series_late_slope(const struct hw_series *series)
{
	size_t from = hw_series_point_at(series, 0.7 * series->seconds[series->count - 1] +
							 0.3 * series->seconds[0]);

	return hw_robust_slope(series->seconds + from, series->bytes + from, series->count - from);
}

double hw_series_jitter(const struct hw_series *series)
{
	const double *t = series->seconds, *y = series->bytes;
	double misses[HW_MAX_POINTS];
	size_t count = 0;

	for (size_t i = series->warm + 1; i + 1 < series->count; i++)
		misses[count++] =
			fabs(y[i] - y[i - 1] -
			     (y[i + 1] - y[i - 1]) * (t[i] - t[i - 1]) / (t[i + 1] - t[i - 1]));
	/* 1.48 makes a median miss a deviation, and a miss is 1.22 times a point's own scatter. */
	return count ? hw_median(misses, count) * 1.48 / 1.22 : 0;
}

double hw_series_change_error(const struct hw_series *series, size_t from, size_t to)
{
	/* Samples that lived through both moments err alike in both, and cancel. */
	double replaced = fmin(fmax(series->freed_bytes[to] - series->freed_bytes[from], 0) /
				       fmax(series->bytes[from], 1),
			       1);

	return sqrt(fabs(series->variance[to] - series->variance[from]) +
		    2 * replaced * fmin(series->variance[from], series->variance[to]));
}

size_t hw_series_point_at(const struct hw_series *series, double seconds)
{
	size_t point = 0;

	while (point + 1 < series->count && series->seconds[point] < seconds)
		point++;
	return point;
}

void hw_series_add(struct hw_series *series, const struct hw_series *other, double sign)
{
	for (size_t i = 0; i < series->count; i++) {
		series->bytes[i] += sign * other->bytes[i];
		series->variance[i] += other->variance[i];
		series->freed_bytes[i] += sign * other->freed_bytes[i];
	}
}

double hw_series_greatest_rise(const struct hw_series *series)
{
	double lowest = INFINITY, rise = 0;

	for (size_t point = series->warm; point < series->count; point++) {
		lowest = fmin(lowest, series->bytes[point]);
		rise = fmax(rise, series->bytes[point] - lowest);
	}
	return rise;
}

void hw_series_fill_dips(struct hw_series *series)
{
	double *bytes = series->bytes;

	for (size_t point = 1; point + 1 < series->count; point++) {
		size_t before = point - 1;

		while (before > 0 && bytes[before] > bytes[point + 1])
			before--;
		bytes[point] = fmax(bytes[point], fmin(bytes[before], bytes[point + 1]));
	}
}
