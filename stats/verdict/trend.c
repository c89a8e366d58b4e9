/* The trend of a series that swings: its floor is where its troughs are. */
#include "stats/verdict/trend.h"

#include <math.h>
#include <string.h>

/* A fall of this share of the greatest rise is a swing, and a smaller one is a climb's wobble. */
#define SWING_SHARE 0.2
#define MOST_TROUGHS 12

struct turns {
	double trough_seconds[HW_MAX_POINTS], trough_bytes[HW_MAX_POINTS];
	size_t troughs;
	unsigned falls, sharp_falls;
	double first_peak_seconds, last_peak_seconds, highest_peak_bytes;
};

static void extremes(const struct hw_series *series, double *rise, double *fall, double *noise)
{
	double lowest = INFINITY, highest = -INFINITY;

	*rise = *fall = *noise = 0;
	for (size_t i = series->warm; i < series->count; i++) {
		lowest = fmin(lowest, series->bytes[i]);
		highest = fmax(highest, series->bytes[i]);
		*rise = fmax(*rise, series->bytes[i] - lowest);
		*fall = fmax(*fall, highest - series->bytes[i]);
		*noise = fmax(*noise, sqrt(series->variance[i]));
	}
}

/* A turn counts once the series has moved `reach` the other way. */
static void find_turns(const struct hw_series *series, double reach, struct turns *turns)
{
	const double *t = series->seconds, *y = series->bytes;
	size_t extreme = series->warm;
	bool falling = false;

	for (size_t i = series->warm + 1; i < series->count; i++) {
		if (falling ? y[i] <= y[extreme] : y[i] >= y[extreme]) {
			extreme = i;
		} else if (fabs(y[i] - y[extreme]) >= reach) {
			if (falling) {
				turns->trough_seconds[turns->troughs] = t[extreme];
				turns->trough_bytes[turns->troughs++] = y[extreme];
			} else {
				if (turns->falls++ == 0)
					turns->first_peak_seconds = t[extreme];
				turns->last_peak_seconds = t[extreme];
				turns->highest_peak_bytes =
					fmax(turns->highest_peak_bytes, y[extreme]);
				/* It crept up to this peak, and dropped from it at once. */
				turns->sharp_falls +=
					y[i - 1] - y[i] > 1.5 * reach && extreme >= 2 &&
					y[extreme] - y[extreme - 2] < (y[i - 1] - y[i]) / 2 &&
					y[extreme] > y[extreme - 2];
			}
			falling = !falling;
			extreme = i;
		}
	}
}

/* Many troughs are mostly noise, so each stretch of them is reduced to its lowest. */
static void keep_lowest_troughs(struct turns *turns)
{
	size_t group = (turns->troughs + MOST_TROUGHS - 1) / MOST_TROUGHS, kept = 0;

	for (size_t first = turns->troughs % group; first < turns->troughs;
	     first += group, kept++) {
		size_t lowest = first;

		for (size_t i = first; i < first + group; i++)
			lowest = turns->trough_bytes[i] < turns->trough_bytes[lowest] ? i : lowest;
		turns->trough_seconds[kept] = turns->trough_seconds[lowest];
		turns->trough_bytes[kept] = turns->trough_bytes[lowest];
	}
	turns->troughs = kept;
}

/* The troughs' rise along a straight line, in standard errors. */
static double straightness(const double *t, const double *y, size_t count, double slope,
			   double noise)
{
	double mean_t = 0, mean_y = 0, spread = 0, scatter = 0;

	for (size_t i = 0; i < count; i++) {
		mean_t += t[i] / (double)count;
		mean_y += y[i] / (double)count;
	}
	for (size_t i = 0; i < count; i++) {
		spread += pow(t[i] - mean_t, 2);
		scatter += pow(y[i] - mean_y - slope * (t[i] - mean_t), 2) / (double)(count - 2);
	}
	return slope * sqrt(spread) / fmax(fmax(sqrt(scatter), noise), 1);
}

/* A snapshot can miss the bottom of a trough, and never overshoots it. */
static void drop_missed_trough(struct turns *turns)
{
	double *t = turns->trough_seconds, *y = turns->trough_bytes;
	double slope = hw_robust_slope(t, y, turns->troughs), heights[HW_MAX_POINTS],
	       highest = -INFINITY;
	size_t count = turns->troughs, worst = 0;

	for (size_t i = 0; i < count; i++) {
		heights[i] = y[i] - slope * t[i];
		worst = heights[i] > highest ? i : worst;
		highest = fmax(highest, heights[i]);
	}
	hw_median(heights, count);
	if (count < 5 || highest - heights[count - 2] < 1.5 * (heights[count - 2] - heights[0]))
		return;
	memmove(t + worst, t + worst + 1, (count - worst - 1) * sizeof *t);
	memmove(y + worst, y + worst + 1, (count - worst - 1) * sizeof *y);
	turns->troughs--;
}

static void judge_troughs(const struct hw_series *series, struct turns *turns, double least_bytes,
			  struct hw_trend *trend)
{
	keep_lowest_troughs(turns);
	drop_missed_trough(turns);

	const double *t = turns->trough_seconds, *y = turns->trough_bytes;
	size_t count = turns->troughs, half = count / 2, last = series->count - 1;
	double slope = hw_robust_slope(t, y, count),
	       late_slope = hw_robust_slope(t + half, y + half, count - half);
	double rise = y[count - 1] - y[0],
	       span = series->seconds[last] - series->seconds[series->warm];
	double noise = hw_series_change_error(series, hw_series_point_at(series, t[0]),
					      hw_series_point_at(series, t[count - 1]));
	double certainty = straightness(t, y, count, slope, noise / 2);
	/* A load that wanders leaves a few troughs in a rising line by chance. */
	double needed = count == 3 ? 20 : count == 4 ? 10 : count < 8 ? 7 : 6;

	if (rise < least_bytes || rise < 4 * noise || series->bytes[last] < y[count - 1] - rise / 4)
		return;
	if (certainty >= needed && late_slope >= slope / 2 && t[count - 1] - t[0] >= 0.35 * span &&
	    series->seconds[last] - t[count - 1] <= 0.45 * span) {
		trend->floor = HW_FLOOR_RISING;
		trend->shape = HW_GROWING;
		trend->confidence = count >= 6 && certainty >= 3 * needed ? HW_HIGH
				    : count >= 4                          ? HW_MEDIUM
									  : HW_LOW;
		trend->bytes_per_second = slope;
		trend->growth_bytes = trend->rising_bytes = fmin(
			slope * (series->seconds[last] - series->seconds[0]), series->bytes[last]);
	} else if (count >= 5 && rise > trend->swing_bytes &&
		   late_slope < slope / 3 + rise / span / 4) {
		trend->floor = HW_FLOOR_SETTLED;
		trend->shape = HW_PLATEAU;
		trend->confidence = HW_MEDIUM;
		trend->growth_bytes = rise;
		trend->flat_seconds = series->seconds[last] - t[half];
	}
}

/* With too few troughs for a line, the floor is what the series never again went below. */
static void judge_what_stayed(const struct hw_series *series, const struct turns *turns,
			      double least_bytes, struct hw_trend *trend)
{
	struct hw_series stayed = *series;
	size_t last = series->count - 1, excursions = 0;
	double span = series->seconds[last] - series->seconds[series->warm];

	for (size_t i = last; i-- > 0;) {
		stayed.bytes[i] = fmin(series->bytes[i], stayed.bytes[i + 1]);
		excursions += i >= series->warm &&
			      series->bytes[i] - stayed.bytes[i] > trend->swing_bytes / 4;
	}

	/* The rise since the last trough is a trend only if it is unlike the swings before it. */
	bool fell_briefly = turns->falls == 1 && 5 * excursions < series->count - series->warm;
	bool outgrown = series->seconds[last] - turns->last_peak_seconds > 0.6 * span &&
			series->bytes[last] > turns->highest_peak_bytes + trend->swing_bytes;
	if (turns->troughs == 0 || outgrown ||
	    (fell_briefly && series->seconds[last] - turns->trough_seconds[0] > 0.25 * span))
		hw_trend_of_climb(&stayed, least_bytes, trend);
	if (trend->floor == HW_FLOOR_LEVEL || trend->floor == HW_FLOOR_UNSETTLED)
		return;
	trend->above_floor_bytes = 0;
	if (trend->confidence == HW_HIGH)
		trend->confidence = HW_MEDIUM;
}

static void describe_swing(const struct hw_series *series, const struct turns *turns, double fall,
			   struct hw_trend *trend)
{
	double end_bytes = series->bytes[series->count - 1], floor_bytes = end_bytes;

	for (size_t i = turns->troughs / 2; i < turns->troughs; i++)
		floor_bytes = fmin(floor_bytes, turns->trough_bytes[i]);
	trend->swing_bytes = fall;
	trend->falls = turns->falls;
	trend->above_floor_bytes = end_bytes - floor_bytes;
	if (turns->falls > 1)
		trend->period_seconds =
			(turns->last_peak_seconds - turns->first_peak_seconds) / (turns->falls - 1);
	if (turns->falls == 1 && turns->troughs == 0)
		trend->shape = HW_SPIKE;
	else
		trend->shape = 2 * turns->sharp_falls > turns->falls ? HW_SAWTOOTH : HW_WAVES;
	if (turns->troughs > 1)
		trend->trough_rise_bytes =
			turns->trough_bytes[turns->troughs - 1] - turns->trough_bytes[0];
	trend->confidence = turns->falls >= 3 ? HW_HIGH : HW_MEDIUM;
}

/* While a buffer is copied into a larger one, both are live. That is a step, and no swing. */
static void clip_overshoots(struct hw_series *series)
{
	const double *t = series->seconds;
	double *y = series->bytes, longest = 0.12 * (t[series->count - 1] - t[0]);

	for (size_t up = 1; up + 1 < series->count; up++) {
		double jump = y[up] - y[up - 1];
		size_t down = up + 1;

		while (down + 1 < series->count && fabs(y[down] - y[up]) < jump / 10 &&
		       t[down] - t[up] < longest)
			down++;
		/* It gave back about what it had held before, and kept a good part of the jump. */
		if (jump <= 0 || y[up] - y[down] < jump / 4 || y[down] - y[up - 1] < jump / 4 ||
		    y[up] - y[down] > 1.1 * y[up - 1] ||
		    (down + 1 < series->count && fabs(y[down + 1] - y[down]) > jump / 10))
			continue;
		for (size_t i = up; i < down; i++)
			y[i] = y[down];
	}
}

void hw_trend_of(const struct hw_series *measured, double least_bytes, struct hw_trend *trend)
{
	struct hw_series clipped = *measured, *series = &clipped;
	double rise, fall, noise;

	clip_overshoots(series);

	*trend = (struct hw_trend){ .floor = HW_FLOOR_LEVEL, .shape = HW_LEVEL };
	extremes(series, &rise, &fall, &noise);
	if (series->count < series->warm + 4 || fmax(rise, fall) < least_bytes)
		return;
	if (fall < fmax(SWING_SHARE * rise, fmax(least_bytes / 2, 7 * noise))) {
		hw_trend_of_climb(series, least_bytes, trend);
		return;
	}

	struct turns turns = { .troughs = 0 };
	find_turns(series, fall / 3, &turns);
	describe_swing(series, &turns, fall, trend);
	if (turns.troughs >= 3)
		judge_troughs(series, &turns, least_bytes, trend);
	else
		judge_what_stayed(series, &turns, least_bytes, trend);
}
