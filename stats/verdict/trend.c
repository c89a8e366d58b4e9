#include "stats/verdict/trend.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "stats/verdict/parameters.h"
#include "stats/verdict/working_time.h"

/* A rise is followed in steps of this share of it, so that noise is no step. */
#define RESOLUTION 64

/* A floor that never falls, on the first `count` of a series's points. */
struct floor {
	const struct hw_series *series;
	size_t count;
	double bytes[HW_MAX_POINTS];
	double variance_per_byte; /* if it is from samples; else the series knows its error */
	double trough_error;      /* snapshots miss the very bottom of a swing */
	bool evicts;              /* old bytes have begun to die */
};

/* The stretch that most outgrows a fraction of the mean rate. Idle time counts against none. */
static void find_rise(const struct floor *floor, size_t from, size_t *first, size_t *last)
{
	const struct hw_series *series = floor->series;
	size_t to = floor->count - 1, start = from;
	double par = HW_EPISODE_RATE_SHARE * (floor->bytes[to] - floor->bytes[from]);
	double sum = 0, best = 0;

	*first = from;
	*last = to;
	for (size_t point = from + 1; point <= to; point++) {
		if (sum <= 0) {
			sum = 0;
			start = point - 1;
		}
		sum += floor->bytes[point] - floor->bytes[point - 1] -
		       par * fmin(hw_share_of_step(series->seconds, from, to, point),
				  hw_share_of_step(series->work, from, to, point));
		if (sum > best) {
			best = sum;
			*first = start;
			*last = point;
		}
	}

	/* Nor is a stir after a long rest the end of an earlier rise. */
	size_t middle =
		hw_series_point_at(series, (series->seconds[*first] + series->seconds[*last]) / 2);
	if (RESOLUTION / 2.0 * (floor->bytes[*last] - floor->bytes[middle]) <
	    floor->bytes[*last] - floor->bytes[*first])
		*last = middle;
}

/* The points at which a rise had gone another step. */
struct corners {
	size_t count, points[HW_MAX_POINTS];
	double steps, last_share;
	double longest_pause;
	double due_seconds; /* of working time, by which another jump should have come */
};

/* In a rise that comes in jumps, a drift after one is no step until the next is overdue. */
static void find_last_step(const struct floor *floor, const double *working, double growth,
			   struct corners *corners)
{
	const size_t *points = corners->points;
	double jump = 0, jump_seconds = 0,
	       instant = HW_IDLE_SHARE * (working[points[corners->count - 1]] - working[*points]);

	for (size_t i = 1; i < corners->count; i++) {
		size_t start = i;

		/* A snapshot may fall in the middle of a jump. */
		while (i + 1 < corners->count && points[i + 1] == points[i] + 1 &&
		       working[points[i + 1]] - working[points[start]] < instant)
			i++;

		double share = (floor->bytes[points[i]] - floor->bytes[points[start - 1]]) / growth,
		       seconds = working[points[i]];

		if (share > jump / 3) {
			corners->due_seconds =
				jump > share / 4
					? seconds + HW_PAUSE_FACTOR * (seconds - jump_seconds)
					: 0;
			corners->last_share = jump = share;
			jump_seconds = seconds;
		} else if (seconds > corners->due_seconds) {
			corners->last_share = share;
		}
	}
}

static void find_corners(const struct floor *floor, size_t first, size_t last,
			 const double *working, struct corners *corners)
{
	double growth = floor->bytes[last] - floor->bytes[first], squares = 0;
	double longest = 0, second = 0;

	*corners = (struct corners){ .count = 1, .points = { first } };
	for (size_t point = first + 1; point <= last; point++) {
		size_t before = corners->points[corners->count - 1];
		double step = floor->bytes[point] - floor->bytes[before];

		if (step < growth / RESOLUTION)
			continue;
		/* A drift before the first step is no wait for it. */
		if (corners->count == 1 &&
		    floor->bytes[point - 1] - floor->bytes[before] < step / 2)
			before = corners->points[0] = point - 1;
		squares += step * step;
		second = fmax(second, fmin(longest, working[point] - working[before]));
		longest = fmax(longest, working[point] - working[before]);
		corners->points[corners->count++] = point;
	}

	find_last_step(floor, working, growth, corners);
	corners->steps =
		pow(floor->bytes[corners->points[corners->count - 1]] - floor->bytes[first], 2) /
		squares;
	/* Where every snapshot saw a rise, their uneven spacing does not make it a few events. */
	if (corners->points[corners->count - 1] - corners->points[0] == corners->count - 1)
		corners->steps =
			fmax(corners->steps, fmin((double)corners->count - 1, HW_LEAST_STEPS));
	/* One pause among many steps is no habit of pausing. */
	corners->longest_pause = corners->steps < HW_LEAST_STEPS * HW_LEAST_STEPS
					 ? longest
					 : fmin(longest, HW_PAUSE_FACTOR * second);
}

/* The floor, with its corners joined, when a share of the rise had passed on some clock. */
static double bytes_at(const struct floor *floor, const struct corners *corners,
		       const double *clock, double share)
{
	const size_t *point = corners->points, *end = point + corners->count - 1;
	double when = clock[*point] + share * (clock[*end] - clock[*point]);

	while (point + 1 < end && clock[point[1]] < when)
		point++;
	double span = clock[point[1]] - clock[*point];
	return floor->bytes[*point] + (floor->bytes[point[1]] - floor->bytes[*point]) *
					      (span > 0 ? (when - clock[*point]) / span : 1);
}

/* The last quarter's growth against that of the middle two. */
static double late_ratio(const struct floor *floor, const struct corners *corners,
			 const double *clock)
{
	double at[5];

	if (!clock)
		return 0;
	for (int quarter = 0; quarter <= 4; quarter++)
		at[quarter] = bytes_at(floor, corners, clock, quarter / 4.0);

	double ratio = (at[4] - at[3]) / fmax((at[3] - at[1]) / 2, 1);
	/* A cache that filled early drifts afterwards, and may happen to do so evenly. */
	bool may_evict = floor->evicts || (floor->series->is_swept &&
					   corners->steps >= HW_LEAST_STEPS * HW_LEAST_STEPS);
	return may_evict && at[4] - at[2] < HW_EPISODE_RATE_SHARE * (at[4] - at[0])
		       ? fmin(ratio, 2 * (at[4] - at[2]) / (at[4] - at[0]))
		       : ratio;
}

/* malloc's blocks show whether a script works at all, but not how hard. */
static double ratio_by_work(const struct floor *floor, const struct corners *corners)
{
	return floor->series->is_swept ? 0 : late_ratio(floor, corners, floor->series->work);
}

/* A cache's misses thin out more and more. A load that fell has a new pace, and holds it. */
static bool holds_its_pace(const struct floor *floor, const struct corners *corners)
{
	const double *time = floor->series->seconds;
	double middle = bytes_at(floor, corners, time, 1 - HW_LEAST_EPISODE_SHARE),
	       end = bytes_at(floor, corners, time, 1),
	       start = bytes_at(floor, corners, time, 1 - 2 * HW_LEAST_EPISODE_SHARE);

	/* One or two steps are a straight line, once they are joined. */
	return corners->count > 3 && floor->bytes[corners->points[corners->count - 3]] > start &&
	       end - middle > HW_STEADY_RATIO * (middle - start);
}

/* How well the rise kept up its pace, on the clock that is kindest to it. */
static double sustained_ratio(const struct floor *floor, const struct corners *corners)
{
	const struct hw_series *series = floor->series;
	double by_work = ratio_by_work(floor, corners);

	/* A cache's hits may free nothing, so less work must also have taken less CPU time. */
	if (series->cpu_seconds)
		by_work = fmin(by_work,
			       fmax(late_ratio(floor, corners, series->cpu_seconds),
				    holds_its_pace(floor, corners) ? HW_SUSTAINED_RATIO : 0));
	/* A table that doubles takes as much in its last step as in all those before. */
	return fmax(fmax(late_ratio(floor, corners, series->seconds), by_work),
		    2 * corners->last_share);
}

/* The error of that ratio, from how the rise differs between one slice of time and the next. */
static double scatter_of(const struct floor *floor, const struct corners *corners)
{
	enum {
		SLICES = 16
	};
	double at[SLICES + 1], squares = 0;

	for (int slice = 0; slice <= SLICES; slice++)
		at[slice] =
			bytes_at(floor, corners, floor->series->seconds, (double)slice / SLICES);
	for (int slice = 1; slice < SLICES; slice++)
		squares += pow(at[slice + 1] - 2 * at[slice] + at[slice - 1], 2);
	return sqrt(squares / 2 / (SLICES - 1) * (4.0 + 2.0) * SLICES) / (at[SLICES] - at[0]);
}

/* The same, by the bytes that the account itself made. */
static double keeping_ratio(const struct floor *floor, const struct corners *corners)
{
	const struct hw_series *series = floor->series;
	double made[HW_MAX_POINTS] = { 0 };

	for (size_t point = 0; point < series->count; point++)
		made[point] = fmax(hw_series_made(series, point), point ? made[point - 1] : 0);
	return late_ratio(floor, corners, made);
}

static enum hw_confidence confidence_in_rise(const struct hw_trend *trend, double ratio,
					     double least_bytes)
{
	if (trend->steps < HW_LEAST_STEPS + 1 || ratio < HW_SUSTAINED_RATIO)
		return HW_LOW;
	return trend->steps >= HW_LEAST_STEPS * HW_LEAST_STEPS && ratio >= HW_STEADY_RATIO &&
			       trend->growth_bytes >= 2 * HW_STANDARD_ERRORS * trend->error_bytes &&
			       trend->growth_bytes >= HW_SURE_FACTOR * least_bytes &&
			       trend->until_seconds - trend->from_seconds >=
				       2 * HW_LEAST_EPISODE_SHARE * trend->judged_seconds &&
			       trend->idle_seconds < HW_PAUSE_SHARE * trend->judged_seconds
		       ? HW_HIGH
		       : HW_MEDIUM;
}

/* A line that was drawn between a few measurements is only that many steps. */
static double most_steps(const struct hw_series *series, size_t first, size_t last)
{
	double steps = 1;

	for (size_t point = first + 1; point <= last; point++)
		steps += !series->measured || series->measured[point];
	return steps;
}

/* After a dear start one sample may stand for very much. A better point soon after serves too. */
static double error_of_rise(const struct hw_series *series, size_t from, size_t to,
			    double growth_bytes)
{
	double error = hw_series_change_error(series, from, to);

	for (size_t point = from + 1; point < from + (to - from) / 4; point++)
		if (series->bytes[point] > 0 &&
		    series->bytes[to] - series->bytes[point] > HW_STEADY_RATIO * growth_bytes)
			error = fmin(error, HW_STANDARD_ERRORS *
						    hw_series_change_error(series, point, to));
	return error;
}

static void fit(const struct floor *floor, size_t from, double least_bytes, double least_ratio,
		struct hw_trend *trend)
{
	const struct hw_series *series = floor->series;
	const double *time = series->seconds;
	size_t to = floor->count - 1, first, last;
	double working[HW_MAX_POINTS] = { 0 }, window = time[series->count - 1] - time[0];
	struct corners corners;

	trend->floor = HW_FLOOR_LEVEL;
	if (from >= to || to >= series->count)
		return;
	trend->judged_seconds = time[to] - time[from];
	trend->growth_bytes = floor->bytes[to] - floor->bytes[from];
	trend->error_bytes = floor->variance_per_byte > 0
				     ? sqrt(floor->variance_per_byte * trend->growth_bytes)
				     : hypot(error_of_rise(series, from, to, trend->growth_bytes),
					     floor->trough_error);
	if (trend->growth_bytes <
	    fmax(fmax(least_bytes, 1), HW_STANDARD_ERRORS * trend->error_bytes))
		return;

	find_rise(floor, from, &first, &last);
	hw_working_time(series, floor->bytes, first, last, working);
	find_corners(floor, first, last, working, &corners);
	first = corners.points[0];
	last = corners.points[corners.count - 1];
	double seconds = fmax(time[last] - time[first], 1e-6);
	double ratio = sustained_ratio(floor, &corners);
	double pause = working[to] - working[last];
	double least_pause = (floor->evicts ? HW_PAUSE_SHARE / 2 : HW_PAUSE_SHARE) *
			     (working[last] - working[first]);
	/* A table's entries go on coming between one doubling and the next. */
	bool awaits_jump = 2 * corners.last_share >= HW_SUSTAINED_RATIO &&
			   working[to] < corners.due_seconds &&
			   floor->bytes[to] - floor->bytes[last] > trend->growth_bytes / RESOLUTION;
	bool stopped =
		pause > fmax(HW_PAUSE_FACTOR * corners.longest_pause, least_pause) && !awaits_jump;

	trend->from_seconds = time[first];
	trend->until_seconds = time[last];
	trend->flat_seconds = working[series->count - 1] - working[last];
	trend->idle_seconds = time[series->count - 1] - time[last] - trend->flat_seconds;
	trend->steps = fmin(corners.steps, most_steps(series, first, last));
	trend->keeping_ratio = keeping_ratio(floor, &corners);
	/* Each sample and each collection draws a step too. */
	trend->stepped = HW_LEAST_STEPS * corners.steps <
			 fmin(fmin(most_steps(series, first, last),
				   pow(trend->growth_bytes / fmax(trend->error_bytes, 1), 2)),
			      RESOLUTION / 2.0);

	/* What a program did from its start, briefly, and before a long rest, was its start-up. */
	stopped |= first <= series->warm + 1 && time[last] < HW_AMPLE_SECONDS &&
		   trend->idle_seconds > HW_PAUSE_FACTOR * time[last];

	/* A swept heap is seen only now and then, and its tables grow by doubling. */
	double least_steps = HW_LEAST_STEPS * 3 / (series->is_swept ? 8 : 4);
	/* Leaks that come at random may thin out by chance. */
	if (least_ratio == HW_SUSTAINED_RATIO && corners.steps >= HW_LEAST_STEPS * HW_LEAST_STEPS)
		least_ratio =
			fmin(least_ratio, fmax(1 - HW_CHANCE_ERRORS * scatter_of(floor, &corners),
					       HW_SUSTAINED_RATIO * HW_STEADY_RATIO));
	double least_seconds = fmin(HW_LEAST_EPISODE_SHARE * window, HW_AMPLE_SECONDS);
	/* The rate is that of the later half, which must be more than a stir after an early rise.
	 */
	double late_bytes = floor->bytes[last] - bytes_at(floor, &corners, time, 0.5);
	bool steady = ratio >= least_ratio && seconds >= least_seconds &&
		      corners.steps >= least_steps && late_bytes >= least_bytes / 3;
	if (stopped && first <= series->warm + 1 && time[last] < least_seconds) {
		/* The start-up ran a little past the warm-up. */
		trend->floor = HW_FLOOR_LEVEL;
	} else if (time[series->count - 1] - time[first] < least_seconds) {
		trend->floor = HW_FLOOR_UNSETTLED;
		trend->confidence = HW_LOW;
	} else if (steady && !stopped) {
		trend->floor = HW_FLOOR_RISING;
		trend->confidence = confidence_in_rise(trend, ratio, least_bytes);
		trend->bytes_per_second = late_bytes / (seconds / 2);
	} else {
		trend->floor = HW_FLOOR_SETTLED;
		trend->may_follow_work =
			stopped ? steady && hw_may_have_idled(series, first, last)
				: ratio_by_work(floor, &corners) >= HW_SUSTAINED_RATIO &&
					  ratio < HW_SUSTAINED_RATIO;
		trend->confidence = pause >= fmax(HW_LEAST_EPISODE_SHARE * window,
						  2 * HW_PAUSE_FACTOR * corners.longest_pause)
					    ? HW_HIGH
				    : stopped || ratio < HW_SUSTAINED_RATIO / 2 ? HW_MEDIUM
										: HW_LOW;
		/* A table that has just doubled has a long rest before it does so again. */
		if (series->is_swept && corners.steps < HW_LEAST_STEPS)
			trend->confidence = MIN(trend->confidence, HW_MEDIUM);
		if (trend->may_follow_work)
			trend->confidence = MIN(trend->confidence, stopped ? HW_MEDIUM : HW_LOW);
		trend->bytes_per_second =
			stopped ? 0
				: (floor->bytes[last] - bytes_at(floor, &corners, time, 0.75)) /
					  (seconds / 4);
	}
}

/* A leak may go on after a cache at the same account has filled, so the later half is tried too. */
static void fit_halves(const struct floor *floor, double least_bytes, struct hw_trend *trend)
{
	const struct hw_series *series = floor->series;

	fit(floor, series->warm, least_bytes, HW_SUSTAINED_RATIO, trend);
	if (trend->floor != HW_FLOOR_SETTLED)
		return;

	struct hw_trend late = *trend;
	double start = series->seconds[series->warm], end = series->seconds[floor->count - 1];
	fit(floor, hw_series_point_at(series, (start + end) / 2), least_bytes, HW_STEADY_RATIO,
	    &late);
	/* The last few entries of a cache come at random, and may happen to draw a line. */
	bool slight = late.growth_bytes <
		      fmin(HW_MATERIAL_BYTES, HW_MATERIAL_SHARE * trend->growth_bytes);
	if (late.floor == HW_FLOOR_RISING &&
	    late.steps >= (slight ? 1.5 : 1) * HW_LEAST_STEPS * HW_LEAST_STEPS &&
	    late.until_seconds - late.from_seconds >= HW_STEADY_RATIO * late.judged_seconds &&
	    late.bytes_per_second * late.judged_seconds >=
		    (1 + 2 * HW_STEADY_RATIO) / 3 * late.growth_bytes) {
		late.filled_bytes = fmax(trend->growth_bytes - 2 * late.growth_bytes, 0);
		*trend = late;
		trend->confidence = HW_MEDIUM;
	}
}

/* A plateau that the limit forced is no bound, so the floor is judged up to there. */
static void fit_floor(const struct floor *floor, double least_bytes, struct hw_trend *trend)
{
	const struct hw_series *whole = floor->series;
	struct hw_series unstalled = *whole;
	struct floor part = *floor;

	unstalled.count = whole->stalled ? MIN(whole->stalled + 1, whole->count) : whole->count;
	part.series = &unstalled;
	part.count = MIN(part.count, unstalled.count);
	fit_halves(&part, least_bytes, trend);
	trend->stalled_seconds =
		whole->seconds[whole->count - 1] - whole->seconds[unstalled.count - 1];
}

/* The least age past which hardly anything dies. `live` leaves out the baseline. */
static double find_horizon(const float *live, const float *dead)
{
	double older_live = 0, older_dead = 0;
	unsigned horizon = HW_CLASSES - 1;

	for (unsigned age_class = HW_CLASSES - 1; age_class > 0; age_class--) {
		older_live += live[age_class];
		older_dead += dead[age_class];
		if (older_dead <= HW_MORTALITY * older_live)
			horizon = age_class - 1;
	}
	return hw_age_class_seconds(horizon);
}

static unsigned class_of_age(double seconds)
{
	return hw_age_class_of((int64_t)(fmin(seconds, 1e9) * 1e9));
}

/* The least that the series comes to at each point or later. */
static void find_envelope(const struct hw_series *series, double *envelope)
{
	for (size_t point = series->count; point-- > 0;)
		envelope[point] = point + 1 < series->count
					  ? fmin(series->bytes[point], envelope[point + 1])
					  : series->bytes[point];
}

/* A life table for a curve, in which each fall frees the bytes of the latest rises. */
static double find_horizon_of_curve(const struct hw_series *series)
{
	const double *time = series->seconds;
	double left[HW_MAX_POINTS] = { 0 }; /* of each point's rise */
	float live[HW_CLASSES] = { 0 }, dead[HW_CLASSES] = { 0 };

	for (size_t point = series->warm + 1; point < series->count; point++) {
		double fall = series->bytes[point - 1] - series->bytes[point];

		left[point] = fmax(-fall, 0);
		for (size_t birth = point - 1; fall > 0 && birth > series->warm; birth--) {
			double bytes = fmin(fall, left[birth]);

			dead[class_of_age(time[point] - time[birth])] += (float)bytes;
			left[birth] -= bytes;
			fall -= bytes;
		}
	}
	for (size_t birth = series->warm + 1; birth < series->count; birth++)
		live[class_of_age(time[series->count - 1] - time[birth])] += (float)left[birth];
	return find_horizon(live, dead);
}

static size_t points_until(const struct hw_series *series, double seconds)
{
	size_t count = series->count;

	while (count > 1 && series->seconds[count - 1] > seconds)
		count--;
	return count;
}

/* Counts the falls of half the greatest or more, and the time between them. */
static void find_swing(const struct hw_series *series, const double *envelope, double least_bytes,
		       struct hw_trend *trend)
{
	const double *bytes = series->bytes;
	double swing = 0, error = 0, first_seconds = 0;

	for (size_t point = series->warm; point < series->count; point++) {
		if (bytes[point] - envelope[point] > swing) {
			swing = bytes[point] - envelope[point];
			error = sqrt(series->variance[point]);
		}
	}
	if (swing < fmax(fmax(least_bytes, 1), HW_STANDARD_ERRORS * error)) {
		trend->stir_bytes = swing;
		return;
	}

	double extreme = bytes[series->warm], top_seconds = series->seconds[series->warm];
	bool falling = false;
	for (size_t point = series->warm + 1; point < series->count; point++) {
		double change = falling ? extreme - bytes[point] : bytes[point] - extreme;

		if (change <= -swing / 2 && (falling = !falling)) {
			first_seconds = trend->falls++ ? first_seconds : top_seconds;
			trend->period_seconds =
				(top_seconds - first_seconds) / fmax(trend->falls - 1, 1);
		}
		if (bytes[point] - envelope[point] > swing / 2)
			trend->crest_share +=
				(series->seconds[point] - series->seconds[point - 1]) /
				(series->seconds[series->count - 1] -
				 series->seconds[series->warm]);
		if (change >= 0 || change <= -swing / 2) {
			extreme = bytes[point];
			top_seconds = series->seconds[point];
		}
	}
	trend->swing_bytes = swing;
	trend->risen_bytes = falling ? bytes[series->count - 1] - extreme : swing;
}

/* Snapshots miss a trough by about a step, and by more where the last of them are far apart. */
static double trough_error(const struct floor *floor, double swing_bytes)
{
	const struct hw_series *series = floor->series;
	double steps[HW_MAX_POINTS], rates[HW_MAX_POINTS], longest_gap = 0;
	size_t count = 0;

	for (size_t point = series->warm + 1; point < series->count; point++, count++) {
		double gap = fmax(series->seconds[point] - series->seconds[point - 1], 1e-6);

		steps[count] = fabs(series->bytes[point] - series->bytes[point - 1]);
		rates[count] = steps[count] / gap;
		if (point + 1 >= floor->count)
			longest_gap = fmax(longest_gap, gap);
	}
	return fmax(hw_median(steps, count) / 3,
		    fmin(hw_median(rates, count) * longest_gap, swing_bytes) / HW_STANDARD_ERRORS);
}

/* Whether the curve, crests and all, has fallen far behind the rise since the floor's end. */
static bool has_lagged_since(const struct floor *floor, const struct hw_trend *rise)
{
	const struct hw_series *series = floor->series;
	size_t cut = floor->count - 1;
	double highest = 0;

	for (size_t point = cut; point < series->count; point++)
		highest = fmax(highest, series->bytes[point]);
	return highest - floor->bytes[cut] <
	       HW_EPISODE_RATE_SHARE * rise->bytes_per_second *
		       (series->seconds[series->count - 1] - series->seconds[cut]);
}

void hw_trend_of(const struct hw_series *series, double least_bytes, struct hw_trend *trend)
{
	struct floor floor = { .series = series };
	size_t last = series->count - 1;

	*trend = (struct hw_trend){ .floor = HW_FLOOR_LEVEL };
	if (series->count < series->warm + 2)
		return;
	find_envelope(series, floor.bytes);
	trend->horizon_seconds = find_horizon_of_curve(series);
	floor.count = trend->horizon_seconds > hw_age_class_seconds(1)
			      ? points_until(series, series->seconds[last] - trend->horizon_seconds)
			      : series->count;
	floor.evicts = series->freed_bytes[last] - series->freed_bytes[series->warm] >
		       HW_PAUSE_SHARE / 4 * series->bytes[last];
	find_swing(series, floor.bytes, least_bytes, trend);
	floor.trough_error = trend->falls > 1 ? trough_error(&floor, trend->swing_bytes) : 0;
	fit_floor(&floor, least_bytes, trend);
	/* A late dip or a long ebb puts the horizon before a plateau, but the plateau was seen. */
	if (trend->floor == HW_FLOOR_RISING &&
	    (has_lagged_since(&floor, trend) || trend->judged_seconds < trend->horizon_seconds)) {
		floor.count = series->count;
		fit_floor(&floor, least_bytes, trend);
	}
	/* A floor that stepped up by little, beside its swings, did so by chance. */
	if (trend->floor != HW_FLOOR_RISING && trend->growth_bytes < trend->swing_bytes / 2)
		trend->floor = HW_FLOOR_LEVEL;
	/* A floor is seen only at its troughs, and these are few. */
	if (trend->falls < HW_LEAST_STEPS && trend->swing_bytes > trend->growth_bytes / 2 &&
	    trend->confidence == HW_HIGH)
		trend->confidence = HW_MEDIUM;
	trend->above_floor_bytes = series->bytes[last] - floor.bytes[floor.count - 1];
}

/*
 * Spreads each age class's live bytes over the points at which they were born. The classes are
 * wide, so the curve says when: as its floor rose, and otherwise as the account allocated.
 */
static void date_births(const struct hw_series *series, const struct hw_ages *ages, double *born)
{
	double envelope[HW_MAX_POINTS], risen[HW_MAX_POINTS], made[HW_MAX_POINTS];
	const double *time = series->seconds;

	find_envelope(series, envelope);
	for (size_t point = 0; point < series->count; point++) {
		size_t before = point ? point - 1 : 0;

		born[point] = 0;
		risen[point] = envelope[point] - (point ? envelope[before] : 0);
		made[point] = fmax(hw_series_made_between(series, before, point), 0) + time[point] -
			      time[before] + 1e-6;
	}
	for (unsigned age_class = 1; age_class < HW_CLASSES; age_class++) {
		double early = ages->seconds - hw_age_class_seconds(age_class);
		double late = ages->seconds - hw_age_class_seconds(age_class - 1);
		double bytes = ages->live_bytes[age_class], overlaps[HW_MAX_POINTS] = { 0 };
		double all_risen = 0, all_made = 0;

		for (size_t point = 0; point < series->count && bytes > 0; point++) {
			double start = point ? time[point - 1] : fmin(early, 0) - 1e-3;

			overlaps[point] = fmax(fmin(late, time[point]) - fmax(early, start), 0) /
					  fmax(time[point] - start, 1e-9);
			all_risen += overlaps[point] * risen[point];
			all_made += overlaps[point] * made[point];
		}
		for (size_t point = 0; point < series->count && all_made > 0; point++)
			born[point] += overlaps[point] *
				       (risen[point] * fmin(bytes / fmax(all_risen, 1), 1) +
					made[point] * fmax(bytes - all_risen, 0) / all_made);
	}
}

static double last_made_seconds(const struct hw_series *series)
{
	size_t last = series->count - 1, point = last;
	double all = hw_series_made_between(series, series->warm, last);

	while (point > series->warm &&
	       hw_series_made_between(series, point - 1, last) < all / RESOLUTION)
		point--;
	return series->seconds[point];
}

bool hw_trend_of_kept(const struct hw_series *series, const struct hw_ages *ages,
		      double least_bytes, struct hw_trend *trend, double kept[HW_MAX_POINTS])
{
	struct floor floor = { .series = series };
	double born[HW_MAX_POINTS], total = 0, start = series->seconds[series->warm];
	float live[HW_CLASSES] = { 0 };

	*trend = (struct hw_trend){ .floor = HW_FLOOR_LEVEL };
	memset(kept, 0, HW_MAX_POINTS * sizeof *kept);
	if (ages->seconds <= start)
		return false;
	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++) {
		total += ages->live_bytes[age_class];
		if (hw_age_class_seconds(age_class) <= ages->seconds - start)
			live[age_class] = ages->live_bytes[age_class];
	}
	/* The youngest ages are recorded as one class, and deaths at them not at all. */
	trend->horizon_seconds = fmax(find_horizon(live, ages->dead_bytes),
				      hw_age_class_seconds(hw_age_class_of_youngest(
					      (int64_t)(fmin(ages->seconds, 1e9) * 1e9))));
	if (trend->horizon_seconds > (ages->seconds - start) / 2)
		return false;

	date_births(series, ages, born);
	floor.count = points_until(series, ages->seconds - trend->horizon_seconds);
	floor.variance_per_byte = fmax(ages->squared_bytes / fmax(total, 1), 1e-9);
	for (size_t point = 0; point < series->count; point++)
		kept[point] = floor.bytes[point] = (point ? floor.bytes[point - 1] : 0) +
						   (point < floor.count ? born[point] : 0);

	/* New blocks push old ones out, so the last generation ages whatever its fate would be. */
	size_t proven = points_until(series, last_made_seconds(series) - trend->horizon_seconds);
	if (kept[proven - 1] - kept[series->warm] <
	    (kept[series->count - 1] - kept[series->warm]) / 2) {
		memset(kept, 0, HW_MAX_POINTS * sizeof *kept);
		return false;
	}
	fit_floor(&floor, least_bytes, trend);
	return true;
}
