#include "stats/diff/level.h"

#include <math.h>

#include "stats/units.h"

#define DEVIATIONS 3
/* How much garbage a JavaScript heap carries depends on when it was last collected. */
#define SCRIPT_HEAP_SHARE 0.2
/* jemalloc counts 2 MiB, mostly untouched, for each GiB of addresses that chance makes it straddle.
 */
#define TREE_BYTES (4 * HW_MIB)
/* What these gain by such doubts, one of the others loses. */
#define OFFSETTING_TERMS (1u << HW_METADATA | 1u << HW_UNTOUCHED | 1u << HW_UNEXPLAINED)
#define DECAYING_TERMS (1u << HW_DIRTY | 1u << HW_MUZZY)
#define STEPPING_TERMS                                                                             \
	(1u << HW_LIVE | 1u << HW_ROUNDING | 1u << HW_UNTOUCHED | 1u << HW_STACKS |                \
	 1u << HW_OTHER_ANONYMOUS | 1u << HW_FILES | 1u << HW_METADATA | 1u << HW_PROFILER)

/* Timing decides what is purged or cached, and the page cache how much of a file is mapped. */
static const struct hw_leeway term_leeways[HW_TERMS] = {
	[HW_LIVE] = { 128 * HW_KIB, 0.02 },
	[HW_ROUNDING] = { 128 * HW_KIB, 0.05 },
	[HW_SLAB_WASTE] = { 256 * HW_KIB, 0.05 },
	[HW_THREAD_CACHE] = { 256 * HW_KIB, 0.25 },
	[HW_DIRTY] = { 1.5 * HW_MIB, 0.25 },
	[HW_MUZZY] = { 1.5 * HW_MIB, 0.25 },
	[HW_METADATA] = { 256 * HW_KIB + TREE_BYTES, 0.05 },
	[HW_UNTOUCHED] = { 512 * HW_KIB + TREE_BYTES, 0.1 },
	[HW_SWAPPED] = { 512 * HW_KIB, 0.2 },
	[HW_HUGE_PAGES] = { 4 * HW_MIB, 0.2 },
	[HW_STACKS] = { 128 * HW_KIB, 0.05 },
	[HW_OTHER_ANONYMOUS] = { 256 * HW_KIB, 0.03 },
	[HW_FILES] = { 512 * HW_KIB, 0.05 },
	[HW_PROFILER] = { 512 * HW_KIB, 0.25 },
	[HW_UNEXPLAINED] = { 2 * HW_MIB, 0.25 },
};

/* What a run held after the shared work. The truth may be anywhere in the range. */
struct reading {
	double low, high, noise;
};

static double end_of(const struct hw_series *series)
{
	return series->bytes[series->count - 1];
}

static double greatest_fall_since(const struct hw_series *series, double seconds)
{
	double highest = -INFINITY, fall = 0;

	for (size_t point = hw_series_point_at(series, seconds); point < series->count; point++) {
		highest = fmax(highest, series->bytes[point]);
		fall = fmax(fall, highest - series->bytes[point]);
	}
	return fall;
}

/* Zeros unless it rises and falls right up to the end, where a snapshot catches it anywhere. */
static struct hw_trend swing_of(const struct hw_series *series, double least_bytes)
{
	double end = series->seconds[series->count - 1];
	struct hw_trend trend;

	hw_trend_of(series, least_bytes, &trend);
	double late_fall =
		greatest_fall_since(series, end - fmax(0.2 * end, 1.5 * trend.period_seconds));
	return trend.falls > 1 && late_fall > trend.swing_bytes / 4 ? trend
								    : (struct hw_trend){ 0 };
}

/* One run may show too few of the other's swings for them to be recognised. NULL if it has none. */
static const struct hw_trend *swing_in(const struct hw_series *series, const struct hw_trend *own,
				       const struct hw_trend *other)
{
	double fall = greatest_fall_since(series, series->seconds[series->count - 1] / 2);
	double rise = end_of(series) - series->bytes[series->count / 2];

	if (own->falls)
		return own;
	return other->falls && fall > fmax(other->swing_bytes, rise) / 4 ? other : NULL;
}

static struct reading read_average(const struct hw_series *series, const struct hw_trend *swing,
				   double until_seconds)
{
	size_t last = hw_series_point_at(series, until_seconds),
	       first = hw_series_point_at(series, until_seconds / 2);
	double points = (double)(last - first + 1), mean = 0;

	for (size_t point = first; point <= last; point++)
		mean += series->bytes[point] / points;
	/* A part of a period tilts the mean, and so does where in it the snapshots fell. */
	double tilt = 0.3 * swing->period_seconds / fmax(until_seconds, 1e-6) + 0.6 / sqrt(points);
	return (struct reading){ mean, mean, swing->swing_bytes * fmin(tilt, 0.5) };
}

/* Takes off what grew after the shared work: as it happened, or at its steady rate. */
static struct reading read_cut_back(const struct hw_series *series, const struct hw_pace_side *run,
				    bool smooth)
{
	size_t first = hw_series_point_at(series, run->equal_seconds),
	       last = hw_series_point_at(series, run->active_seconds);
	double happened = series->bytes[last] - hw_pace_value_at(series, run->equal_seconds);
	double steady = last < first + 3
				? happened
				: hw_robust_slope(series->seconds + first, series->bytes + first,
						  last - first + 1) *
					  (run->active_seconds - run->equal_seconds);

	happened = smooth ? steady : happened;

	/* What is there cannot have been less than nothing. */
	double least = end_of(series) >= 0 ? 0 : -INFINITY;
	return (struct reading){ fmax(end_of(series) - fmax(happened, steady), least),
				 fmax(end_of(series) - fmin(happened, steady), least), 0 };
}

/* The dirty pages that the older run has given back since it was the other's age. */
static double decayed_bytes(const struct hw_pace *pace, enum hw_side side)
{
	struct hw_series dirty;
	double other_seconds = hw_profile_last(pace->sides[!side].profile)->seconds;

	hw_profile_term_series(pace->sides[side].profile, DECAYING_TERMS, &dirty);
	double then = hw_pace_value_at(&dirty, other_seconds);
	/* Decay takes seconds. A sudden fall is a purge, or the pages' being used again. */
	for (size_t point = hw_series_point_at(&dirty, other_seconds) + 1; point < dirty.count;
	     point++)
		if (dirty.bytes[point - 1] - dirty.bytes[point] > then / 2)
			return 0;
	return fmax(then - end_of(&dirty), 0);
}

static struct reading read_level(const struct hw_pace *pace, enum hw_side side,
				 const struct hw_series *series, const struct hw_trend *swing,
				 struct hw_leeway leeway)
{
	const struct hw_pace_side *run = &pace->sides[side];
	bool went_on = pace->grows && run->equal_seconds < run->active_seconds;
	struct reading reading = { end_of(series), end_of(series), 0 };

	if (swing)
		return read_average(series, swing,
				    went_on ? run->equal_seconds
					    : series->seconds[series->count - 1]);
	if (went_on)
		reading = read_cut_back(series, run, leeway.smooth);
	reading.high += leeway.decays ? decayed_bytes(pace, side) : 0;
	reading.noise = DEVIATIONS * hw_series_jitter(series);
	return reading;
}

static double clamp(double value, double low, double high)
{
	return fmin(fmax(value, low), high);
}

struct hw_change hw_level_compare(const struct hw_pace *pace,
				  const struct hw_series series[HW_SIDES], struct hw_leeway leeway)
{
	const struct hw_trend swings[HW_SIDES] = { swing_of(&series[HW_BEFORE], leeway.bytes),
						   swing_of(&series[HW_AFTER], leeway.bytes) };
	struct reading readings[HW_SIDES];
	struct hw_change change;
	double variance = 0, grown = 0;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		change.measured[side] = end_of(&series[side]);
		readings[side] =
			read_level(pace, side, &series[side],
				   swing_in(&series[side], &swings[side], &swings[!side]), leeway);
	}
	/* Each is given the benefit of the doubt: the end of its range that is nearer the other. */
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct reading *own = &readings[side];
		const struct hw_series *held = &series[side];

		change.fair[side] = clamp(readings[!side].low, own->low, own->high);
		variance += own->noise * own->noise;
		if (pace->grows)
			grown = fmax(grown, change.fair[side] - held->bytes[0]);
	}
	change.error =
		sqrt(variance) + leeway.bytes +
		leeway.share * fmin(fabs(change.fair[HW_BEFORE]), fabs(change.fair[HW_AFTER])) +
		hw_pace_doubt(pace, hw_change_fair(&change)) * grown;
	/* With no counter to go by, it takes more to overrule what was plainly measured. */
	if (pace->basis != HW_BASIS_OPERATIONS &&
	    copysign(1, hw_change_fair(&change)) * hw_change_measured(&change) < change.error / 2)
		change.error *= 2;
	return change;
}

struct hw_change hw_level_compare_terms(const struct hw_pace *pace, unsigned terms)
{
	struct hw_leeway leeway = { .decays = terms & 1u << HW_DIRTY,
				    .smooth = !(terms & STEPPING_TERMS) };
	const int64_t *before = hw_profile_last(pace->sides[HW_BEFORE].profile)->ledger,
		      *after = hw_profile_last(pace->sides[HW_AFTER].profile)->ledger;
	unsigned doubtful = terms == (1u << HW_TERMS) - 1 ? terms & ~OFFSETTING_TERMS : terms;
	struct hw_series series[HW_SIDES];

	for (enum hw_term term = 0; term < HW_TERMS; term++) {
		double lesser = fmin(fabs((double)before[term]), fabs((double)after[term]));
		bool absent = before[term] == 0 && after[term] == 0 && terms != 1u << term;

		if (doubtful >> term & 1 && !absent)
			leeway.bytes =
				hypot(leeway.bytes,
				      term_leeways[term].bytes + term_leeways[term].share * lesser);
	}
	if (terms & 1u << HW_OTHER_ANONYMOUS &&
	    hw_profile_last(pace->sides[HW_BEFORE].profile)->managed_bytes > 0)
		leeway.bytes += SCRIPT_HEAP_SHARE * fmin((double)before[HW_OTHER_ANONYMOUS],
							 (double)after[HW_OTHER_ANONYMOUS]);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_profile_term_series(pace->sides[side].profile, terms, &series[side]);
	return hw_level_compare(pace, series, leeway);
}

struct hw_change hw_level_compare_part(const struct hw_change *whole,
				       const double measured[HW_SIDES])
{
	struct hw_change part = { .error = 0 };

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		double share =
			whole->measured[side] > 0 ? measured[side] / whole->measured[side] : 0;

		part.measured[side] = measured[side];
		part.fair[side] = share * whole->fair[side];
		part.error = fmax(part.error, share * whole->error);
	}
	return part;
}

int hw_change_order(const struct hw_change *one, const struct hw_change *one_more,
		    const struct hw_change *other, const struct hw_change *other_more)
{
	double gap = fabs(hw_change_sure(other)) + fabs(hw_change_sure(other_more)) -
		     (fabs(hw_change_sure(one)) + fabs(hw_change_sure(one_more)));

	if (gap == 0)
		gap = fabs(hw_change_fair(other)) + fabs(hw_change_fair(other_more)) -
		      (fabs(hw_change_fair(one)) + fabs(hw_change_fair(one_more)));
	return (gap > 0) - (gap < 0);
}
