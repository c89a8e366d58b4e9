#include "stats/churn/sawtooth.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/units.h"

#define LEAST_DROPS 2
/* A single tooth has no other to bear it out, so it must be seen in detail. */
#define LEAST_POINTS_IN_ALL 12
#define LEAST_AMPLITUDE_BYTES HW_MIB
#define LEAST_POINTS_A_TOOTH 3
#define LULL_DIVISOR 16

struct drop {
	size_t peak, trough;
};

struct search {
	const double *seconds, *bytes;
	size_t count, drop_count;
	struct drop *drops;
	double *values; /* room for a median */
};

/* A lull at the top or the bottom is no part of the drop. */
static struct drop without_lulls(const double *y, struct drop drop)
{
	double top = y[drop.peak], bottom = y[drop.trough], slack = (top - bottom) / LULL_DIVISOR;
	struct drop steep = { drop.peak, drop.peak };

	while (y[steep.trough] > bottom + slack) {
		steep.peak = y[steep.trough] >= top - slack ? steep.trough : steep.peak;
		steep.trough++;
	}
	return steep;
}

/* A turn counts once the series has moved `reach` the other way. */
static void find_drops(struct search *search, double reach)
{
	const double *y = search->bytes;
	struct drop drop = { 0, 0 };

	search->drop_count = 0;
	for (size_t i = 1; i <= search->count; i++) {
		bool falling = y[drop.peak] - y[drop.trough] >= reach;

		if (falling && (i == search->count || y[i] - y[drop.trough] >= reach)) {
			search->drops[search->drop_count++] = without_lulls(y, drop);
			drop = (struct drop){ i, i };
		} else if (i < search->count && y[i] >= y[drop.peak] && !falling) {
			drop = (struct drop){ i, i };
		} else if (i < search->count && y[i] < y[drop.trough]) {
			drop.trough = i;
		}
	}
}

static double time_of(const struct search *search, size_t drop)
{
	return (search->seconds[search->drops[drop].peak] +
		search->seconds[search->drops[drop].trough]) /
	       2;
}

static double depth_of(const struct search *search, size_t drop)
{
	return search->bytes[search->drops[drop].peak] - search->bytes[search->drops[drop].trough];
}

/* The tooth that ends in this drop climbed little by little, and hardly faltered. */
static bool is_tooth(const struct search *search, size_t drop)
{
	size_t start = search->drops[drop - 1].trough;
	const struct drop *end = &search->drops[drop];
	const double *y = search->bytes;
	double faltering = 0, greatest_step = 0, rise = y[end->peak] - y[start];

	for (size_t i = start; i < end->peak; i++) {
		faltering += fmax(y[i] - y[i + 1], 0);
		greatest_step = fmax(greatest_step, y[i + 1] - y[i]);
	}
	return end->trough - start >= LEAST_POINTS_A_TOOTH &&
	       end->peak - start > end->trough - end->peak &&
	       rise > fmin(depth_of(search, drop), depth_of(search, drop - 1)) / 2 &&
	       faltering < rise / 2 && greatest_step < 0.75 * rise;
}

/* Without the lulls at either end, as a drop is measured. */
static size_t climbing_points(const struct search *search, size_t drop)
{
	size_t start = search->drops[drop - 1].trough, end = search->drops[drop].peak;
	double bottom = search->bytes[start], top = search->bytes[end],
	       slack = (top - bottom) / LULL_DIVISOR;

	while (start + 1 < end && search->bytes[start + 1] <= bottom + slack)
		start++;
	while (start + 1 < end && search->bytes[end - 1] >= top - slack)
		end--;
	return end - start;
}

static bool judge_drops(const struct search *search, struct hw_sawtooth *sawtooth)
{
	size_t gaps = search->drop_count - 1, teeth = 0, unseen = 0, points = 0, falling_points = 0,
	       rising_points = 0;
	double seconds = 0, deepest = 0;

	for (size_t i = 0; i < gaps; i++)
		search->values[i] = time_of(search, i + 1) - time_of(search, i);

	double usual = hw_median(search->values, gaps);
	for (size_t i = 1; i <= gaps; i++) {
		double gap = time_of(search, i) - time_of(search, i - 1);
		bool on_time = fabs(gap - usual) <= 0.4 * usual;

		/* One that came on time, between snapshots too sparse to show it, is no flaw. */
		if (!on_time || !is_tooth(search, i)) {
			unseen +=
				on_time && search->drops[i].trough - search->drops[i - 1].trough <=
						   LEAST_POINTS_A_TOOTH;
			continue;
		}
		seconds += gap;
		rising_points += climbing_points(search, i);
		falling_points += search->drops[i].trough - search->drops[i].peak;
		points += search->drops[i].trough - search->drops[i - 1].trough;
		/* A drop far deeper than the one before ran on into something else. */
		search->values[teeth] = depth_of(search, i) > 2 * depth_of(search, i - 1)
						? depth_of(search, i - 1)
						: depth_of(search, i);
		deepest = fmax(deepest, search->values[teeth++]);
	}
	if (points < LEAST_POINTS_IN_ALL ||
	    (double)rising_points < (teeth > 1 ? 1.6 : 4) * (double)falling_points ||
	    (teeth == 1 && fabs(depth_of(search, 0) - deepest) > deepest / 4) ||
	    (double)teeth < 0.7 * (double)(gaps - unseen) || unseen > 2 * teeth ||
	    seconds < 0.25 * (search->seconds[search->count - 1] - search->seconds[0]))
		return false;

	/* Snapshots miss the very top and bottom, by one step of the climb between them. */
	double depth = hw_median(search->values, teeth),
	       step = depth / ((double)points / (double)teeth - 1);
	*sawtooth = (struct hw_sawtooth){ (unsigned)search->drop_count, seconds / (double)teeth,
					  fmin(depth + step, deepest + 0.75 * step) };
	return true;
}

int hw_sawtooth_in(struct hw_sawtooth *sawtooth, const double *seconds, const double *bytes,
		   size_t count)
{
	struct search search = { seconds,
				 bytes,
				 count,
				 0,
				 calloc(count, sizeof *search.drops),
				 calloc(count, sizeof *search.values) };
	int error = search.drops && search.values ? 0 : -ENOMEM;
	double highest = bytes[0], reach = 0;

	*sawtooth = (struct hw_sawtooth){ .drops = 0 };
	for (size_t i = 1; i < count; i++) {
		highest = fmax(highest, bytes[i]);
		reach = fmax(reach, highest - bytes[i]);
	}
	/* The greatest fall may be a spike or a tear-down, with the teeth far smaller. */
	while (!error && (reach /= 2) >= fmax(LEAST_AMPLITUDE_BYTES / 2, highest / 500)) {
		find_drops(&search, reach);
		if (search.drop_count >= LEAST_DROPS && judge_drops(&search, sawtooth))
			break;
	}
	free(search.drops);
	free(search.values);
	return error;
}

void hw_sawtooth_by_frees(struct hw_sawtooth *sawtooth, const struct hw_series *series)
{
	const double *bytes = series->bytes, *freed = series->freed_bytes;
	double low = INFINITY, high = 0, falls[HW_MAX_POINTS];
	size_t first = series->warm, last = series->count - 1, fall_count = 0;

	for (size_t i = first; i <= last; i++) {
		low = fmin(low, bytes[i]);
		high = fmax(high, bytes[i]);
	}
	for (size_t i = first; i < last; i++)
		if (freed[i + 1] - freed[i] > (high - low) / 2)
			falls[fall_count++] = freed[i + 1] - freed[i];
	if (high - low < LEAST_AMPLITUDE_BYTES || fall_count < LEAST_POINTS_IN_ALL / 2)
		return;

	double tooth = hw_median(falls, fall_count), drops = 0;
	size_t whole = 0, climbing = 0;
	for (size_t i = first, from = first; i < last; i++) {
		double teeth = (freed[i + 1] - freed[from]) / tooth, rise = bytes[i + 1] - bytes[i];

		/* A snapshot in the middle of a drop leaves the rest of it to the next. */
		if (fabs(teeth - round(teeth)) >= 0.15 && from == i)
			continue;
		from = i + 1;
		drops += round(teeth);
		whole += fabs(teeth - round(teeth)) < 0.15;
		climbing += teeth < 0.15 && rise > tooth / LULL_DIVISOR && rise < 0.75 * tooth;
	}
	if (5 * whole >= 4 * (last - first) && climbing >= LEAST_POINTS_IN_ALL / 2 &&
	    2 * climbing > last - first - fall_count && fabs(high - low - tooth) < tooth / 4)
		*sawtooth = (struct hw_sawtooth){ (unsigned)drops,
						  (series->seconds[last] - series->seconds[first]) /
							  drops,
						  tooth };
}

/*
 * Teeth that come faster than snapshots can look like slow ones. Slow ones are made of blocks that
 * live for a good part of the period, or of JavaScript objects that wait for one collection.
 */
static bool is_illusion(const struct hw_sawtooth *sawtooth, const struct hw_profile *profile)
{
	const uint64_t *gauges = profile->end.gauges;
	double periods = profile->end.seconds / sawtooth->period_seconds, noted = 0, lasting = 0;
	double full = (double)gauges[HW_GAUGE_MANAGED_MAJOR_COUNT],
	       all = full + (double)gauges[HW_GAUGE_MANAGED_MINOR_COUNT];
	unsigned least = hw_lifetime_of((int64_t)fmin(sawtooth->period_seconds / 2 * 1e9, 1e18));

	if ((full > 0.6 * periods && full < 3 * periods) || fabs(all - periods) < 0.4 * periods)
		return false;
	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++) {
		const struct hw_recorded_bucket *recorded = &profile->recording->buckets[bucket];

		for (unsigned lifetime = 0; lifetime < HW_LIFETIMES; lifetime++) {
			double bytes = (double)profile->end.lifetimes[bucket][lifetime];

			noted += bytes;
			/* A buffer that realloc grows lives on in the next block. */
			lasting += (lifetime >= least || recorded->resized) &&
						   HW_LIVE_KINDS >> recorded->memory_kind & 1
					   ? bytes
					   : 0;
		}
	}
	return noted > 0 && lasting < sawtooth->amplitude_bytes * sawtooth->drops / 8;
}

int hw_sawtooth_find(struct hw_sawtooth *sawtooth, const struct hw_profile *profile)
{
	bool focused = profile->attribution->focused;
	size_t count = focused ? profile->point_count : profile->snapshot_count;
	double *seconds = calloc(2 * count, sizeof *seconds);

	if (!seconds)
		return -ENOMEM;

	double *bytes = seconds + count;
	for (size_t i = 0; i < count; i++) {
		const struct hw_snapshot *snapshot =
			focused ? profile->points[i] : &profile->snapshots[i];

		/* With its rounding, the heap is jemalloc's own figure, free of sampling noise. */
		seconds[i] = snapshot->seconds;
		bytes[i] = focused ? 0
				   : (double)(snapshot->ledger[HW_LIVE] +
					      snapshot->ledger[HW_ROUNDING]) +
					     snapshot->managed_bytes;
		for (size_t call_site = 0; focused && call_site < profile->call_site_count;
		     call_site++)
			bytes[i] += profile->call_sites[call_site].series.bytes[i];
	}

	int error = hw_sawtooth_in(sawtooth, seconds, bytes, count);
	/* jemalloc counts a buffer twice while realloc copies it. The samples count it once. */
	if (!error && !focused && sawtooth->drops == 0) {
		for (size_t i = 0; i < count; i++)
			bytes[i] = profile->snapshots[i].grown_buffer_bytes;
		error = hw_sawtooth_in(sawtooth, seconds, bytes, count);
	}
	for (size_t slot = 0; sawtooth->drops == 0 && slot < profile->call_site_count; slot++)
		hw_sawtooth_by_frees(sawtooth, &profile->call_sites[slot].series);
	if (sawtooth->drops > 0 && is_illusion(sawtooth, profile))
		*sawtooth = (struct hw_sawtooth){ .drops = 0 };
	free(seconds);
	return error;
}
