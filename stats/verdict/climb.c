/* The trend of a series that does not fall back: is it still rising, or has it found a bound? */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/trend.h"

#define PARTS 5
/* How many standard errors make a change real. Many sites are tested, so three would not do. */
#define REAL 4.0

/* Shares of the window. */
#define SETTLED_SHARE 0.25
#define PAUSED_SHARE 0.08
#define LEAST_PAUSE_SHARE 0.04
#define LEAST_RISE_SHARE 0.25

struct climb {
	const struct hw_series *series;
	double smooth[HW_MAX_POINTS];
	size_t last;
	double span, jitter, growth, growth_error;
	/* The window in equal parts, with each one's rise scaled to the same length of time. */
	size_t bounds[PARTS + 1];
	double rises[PARTS], errors[PARTS];
};

/* A running median removes noise, and leaves steps and ramps as they are. */
static void smooth(struct climb *climb)
{
	const struct hw_series *series = climb->series;
	size_t most_reach = series->count >= 60 ? 2 : series->count >= 20;

	for (size_t i = 0; i < series->count; i++) {
		size_t reach = MIN(most_reach, MIN(i, climb->last - i));
		double values[5];

		for (size_t k = 0; k <= 2 * reach; k++)
			values[k] = series->bytes[i - reach + k];
		climb->smooth[i] = hw_median(values, 2 * reach + 1);
	}
}

static double error_between(const struct climb *climb, size_t from, size_t to)
{
	return hypot(hw_series_change_error(climb->series, from, to), climb->jitter);
}

static void measure(struct climb *climb)
{
	const struct hw_series *series = climb->series;
	const double *t = series->seconds;

	climb->last = series->count - 1;
	climb->span = t[climb->last] - t[series->warm];
	climb->jitter = hw_series_jitter(series);
	smooth(climb);
	climb->growth = climb->smooth[climb->last] - climb->smooth[series->warm];
	climb->growth_error = error_between(climb, series->warm, climb->last);

	climb->bounds[0] = series->warm;
	for (size_t part = 0; part < PARTS; part++) {
		size_t from = climb->bounds[part];
		size_t to =
			part == PARTS - 1
				? climb->last
				: hw_series_point_at(
					  series, t[series->warm] +
							  climb->span * (double)(part + 1) / PARTS);
		double scale = to > from ? climb->span / PARTS / (t[to] - t[from]) : 0;

		climb->bounds[part + 1] = to;
		climb->rises[part] = (climb->smooth[to] - climb->smooth[from]) * scale;
		climb->errors[part] = error_between(climb, from, to) * scale;
	}
}

/* Whether one part's rise is below `ratio` times another's, by more than noise. */
static bool slower(const struct climb *climb, size_t part, double ratio, size_t than)
{
	return ratio * climb->rises[than] - climb->rises[part] >
	       2 * hypot(climb->errors[part], ratio * climb->errors[than]);
}

/* The last three parts each rise, and by about as much. It holds under a far larger warm-up. */
static bool rises_steadily(const struct climb *climb, double least_bytes)
{
	const double *rises = climb->rises;
	double late = rises[2] + rises[3] + rises[4];

	if (late < least_bytes / 2 ||
	    late < REAL * error_between(climb, climb->bounds[2], climb->last))
		return false;
	for (size_t part = 2; part < PARTS; part++)
		if (rises[part] < late / 10 || rises[part] < climb->errors[part])
			return false;
	return !slower(climb, 4, 0.8, 3) && !slower(climb, 4, 0.72, 2);
}

/* Each part rises less than the one before, so the growth is closing on a bound. */
static bool saturates(const struct climb *climb)
{
	const double *rises = climb->rises;
	size_t fastest = rises[0] > rises[1] ? 0 : 1;

	fastest = rises[2] > rises[fastest] ? 2 : fastest;
	return slower(climb, 4, 0.55, fastest) &&
	       rises[3] < 0.92 * rises[2] + 2 * climb->errors[3] &&
	       rises[3] < 0.8 * rises[fastest] && rises[4] < 0.92 * rises[3] + 2 * climb->errors[4];
}

/* Rises with pauses between them. A climb that never pauses is one episode. */
struct episodes {
	unsigned count;
	double first_seconds, last_seconds; /* when the rising began, and last ended */
	double rising_seconds;
	double longest_pause, last_pause, pause_before;
	double last_bytes, bytes_before, largest_bytes;
};

/* It rose by next to nothing, where at its mean pace it would have risen plainly. */
static bool is_flat(const struct climb *climb, size_t from, size_t to)
{
	double share = (climb->series->seconds[to] - climb->series->seconds[from]) / climb->span;
	double rise = climb->smooth[to] - climb->smooth[from], expected = climb->growth * share;

	if (share < LEAST_PAUSE_SHARE || rise > expected / 3)
		return false;
	double error = error_between(climb, from, to);
	return rise <= fmax(expected / 10, 2 * error) && expected - rise > 3.5 * error;
}

/* The end of the longest flat stretch that starts at a point; or the point itself. */
static size_t flat_until(const struct climb *climb, size_t from)
{
	size_t to = climb->last;

	while (to > from && !is_flat(climb, from, to))
		to--;
	return to;
}

static void add_episode(const struct climb *climb, size_t from, size_t to,
			struct episodes *episodes)
{
	const double *t = climb->series->seconds;
	double bytes = climb->smooth[to] - climb->smooth[from];

	if (bytes < climb->growth / 30 || bytes < 3 * error_between(climb, from, to))
		return;
	if (episodes->count++ == 0) {
		episodes->first_seconds = t[from];
	} else {
		episodes->pause_before = episodes->last_pause;
		episodes->last_pause = t[from + 1] - episodes->last_seconds;
		episodes->longest_pause = fmax(episodes->longest_pause, episodes->last_pause);
	}
	episodes->bytes_before = episodes->last_bytes;
	episodes->last_bytes = bytes;
	episodes->largest_bytes = fmax(episodes->largest_bytes, bytes);
	episodes->rising_seconds += t[to] - t[from];
	episodes->last_seconds = t[to];
}

static struct episodes find_episodes(const struct climb *climb)
{
	struct episodes episodes = { 0 };
	size_t rise_start = climb->series->warm;

	for (size_t point = rise_start; point < climb->last; point++) {
		size_t flat_end = flat_until(climb, point);

		if (flat_end == point)
			continue;
		add_episode(climb, rise_start, point, &episodes);
		point = rise_start = flat_end;
	}
	add_episode(climb, rise_start, climb->last, &episodes);
	return episodes;
}

/* Growth within the warm-up counts too, where it is the same climb that goes on afterwards. */
static double early_growth(const struct climb *climb)
{
	const struct hw_series *series = climb->series;
	double early_seconds = series->seconds[series->warm] - series->seconds[0];
	double pace = fmax(climb->rises[0], 0) / (climb->span / PARTS);

	return fmax(
		fmin(1.5 * pace * early_seconds, climb->smooth[series->warm] - climb->smooth[0]),
		0);
}

static void rise_from(const struct climb *climb, size_t point, enum hw_confidence confidence,
		      struct hw_trend *trend)
{
	const struct hw_series *series = climb->series;
	double mean_pace = (climb->smooth[climb->last] - climb->smooth[point]) /
			   (series->seconds[climb->last] - series->seconds[point]);

	trend->floor = HW_FLOOR_RISING;
	trend->shape = HW_GROWING;
	trend->confidence = confidence;
	trend->bytes_per_second = hw_robust_slope(series->seconds + point, climb->smooth + point,
						  series->count - point);
	/* Between rare steps the median slope is zero. */
	if (trend->bytes_per_second < mean_pace / 2)
		trend->bytes_per_second = mean_pace;
	trend->rising_bytes = trend->growth_bytes;
}

static void settle(enum hw_confidence confidence, struct hw_trend *trend)
{
	trend->floor = HW_FLOOR_SETTLED;
	trend->shape = HW_PLATEAU;
	trend->confidence = confidence;
}

/* Steps go on if the wait since the last is no longer than the waits between them. */
static bool steps_on(const struct climb *climb, const struct episodes *episodes,
		     struct hw_trend *trend)
{
	bool shrinking = episodes->last_bytes < episodes->largest_bytes / 3 &&
			 episodes->bytes_before < episodes->largest_bytes / 2;

	trend->doubles = episodes->count >= 2 &&
			 episodes->last_bytes > 1.4 * episodes->bytes_before &&
			 episodes->last_pause > 1.3 * episodes->pause_before &&
			 episodes->rising_seconds < 0.3 * climb->span &&
			 climb->smooth[climb->series->warm] > 0;
	if (trend->doubles)
		return trend->flat_seconds <= 2.3 * episodes->last_pause;
	/* The first step may have fallen within the warm-up. */
	double first = climb->smooth[climb->series->warm] - climb->smooth[0];
	trend->steps += episodes->count >= 2 && first > 0.7 * episodes->last_bytes &&
			first < 1.4 * episodes->last_bytes &&
			episodes->first_seconds > episodes->last_pause / 2 &&
			trend->flat_seconds <= 1.2 * episodes->last_pause;
	return trend->steps >= 3 && !shrinking &&
	       trend->flat_seconds <= fmin(2 * episodes->longest_pause, 0.42 * climb->span);
}

void hw_trend_of_climb(const struct hw_series *series, double least_bytes, struct hw_trend *trend)
{
	struct climb climb = { .series = series };

	measure(&climb);
	if (climb.growth < least_bytes || climb.growth < REAL * climb.growth_error)
		return;

	struct episodes episodes = find_episodes(&climb);
	double end_seconds = series->seconds[climb.last];
	bool plain = climb.growth > 2 * REAL * climb.growth_error;
	if (episodes.count == 0)
		return;
	trend->growth_bytes = climb.growth + early_growth(&climb);
	trend->flat_seconds = end_seconds - episodes.last_seconds;
	trend->steps = episodes.count;

	bool stepped = episodes.count >= 2 && episodes.rising_seconds < 0.4 * climb.span;
	if (rises_steadily(&climb, least_bytes) && (!stepped || episodes.count >= 3)) {
		bool throughout = climb.rises[4] > 0.6 * fmax(climb.rises[0], climb.rises[1]);

		rise_from(&climb, climb.bounds[2],
			  plain && throughout && !stepped ? HW_HIGH : HW_MEDIUM, trend);
		trend->shape = stepped && episodes.count >= 3 ? HW_STEPS : HW_GROWING;
		/* What is beyond this pace's doing was a warm-up. */
		if (climb.rises[4] < 0.4 * fmax(climb.rises[0], climb.rises[1]))
			trend->rising_bytes =
				fmin(trend->growth_bytes,
				     trend->bytes_per_second * (end_seconds - series->seconds[0]));
		trend->flat_seconds = 0;
	} else if (steps_on(&climb, &episodes, trend)) {
		rise_from(&climb, series->warm, episodes.count >= 4 && plain ? HW_MEDIUM : HW_LOW,
			  trend);
		trend->shape = stepped ? HW_STEPS : HW_GROWING;
	} else if (trend->flat_seconds >= SETTLED_SHARE * climb.span) {
		bool may_be_lull = trend->flat_seconds < 2 * episodes.longest_pause;

		settle(may_be_lull                                         ? HW_LOW
		       : plain && trend->flat_seconds >= 0.33 * climb.span ? HW_HIGH
									   : HW_MEDIUM,
		       trend);
	} else if (saturates(&climb)) {
		settle(climb.rises[4] < 0.25 * fmax(climb.rises[0], climb.rises[1]) ? HW_MEDIUM
										    : HW_LOW,
		       trend);
		trend->bytes_per_second = fmax(climb.rises[4], 0) / (climb.span / PARTS);
	} else if (episodes.last_seconds - episodes.first_seconds < LEAST_RISE_SHARE * climb.span ||
		   (stepped && episodes.count < 3)) {
		if (trend->flat_seconds >= 1.5 * PAUSED_SHARE * climb.span)
			settle(HW_LOW, trend);
		else
			trend->floor = HW_FLOOR_UNSETTLED;
	} else {
		rise_from(&climb,
			  plain ? hw_series_point_at(series, episodes.first_seconds) : series->warm,
			  plain ? HW_MEDIUM : HW_LOW, trend);
		if (trend->flat_seconds >= PAUSED_SHARE * climb.span)
			trend->floor = HW_FLOOR_PAUSED;
	}
}
