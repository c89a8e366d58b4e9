#include "stats/verdict/account.h"

#include <math.h>

#include "stats/verdict/parameters.h"

/* Sums over the stretches in which an account stood at some height. */
struct stint {
	double seconds, byte_seconds, made_bytes, freed_bytes, work;
};

/* How long what is freed at a point had waited, if the oldest bytes go first. */
static double wait_at(const struct hw_series *series, size_t point)
{
	const double *time = series->seconds, freed = series->freed_bytes[point];
	size_t birth = 0;

	while (birth < point && hw_series_made(series, birth + 1) <= freed)
		birth++;

	size_t next = birth < point ? birth + 1 : birth;
	double way = (freed - hw_series_made(series, birth)) /
		     fmax(hw_series_made_between(series, birth, next), 1);
	return time[point] - time[birth] - fmax(way, 0) * (time[next] - time[birth]);
}

/*
 * Where lives are long, the start of a rise is the first generation's, and no steady state. But
 * once that is dying, a load shows as more bytes that wait no longer.
 */
static bool waits_no_longer(const struct hw_series *series)
{
	size_t last = series->count - 1, early = series->warm;

	while (early < last && series->freed_bytes[early] < HW_MORTALITY * series->bytes[last])
		early++;

	double stretch = wait_at(series, last) / wait_at(series, early);
	return series->freed_bytes[last] > series->bytes[last] / 2 &&
	       stretch < 1 / HW_STEADY_RATIO &&
	       fmax(stretch, 1) < HW_STEADY_RATIO * series->bytes[last] / series->bytes[early];
}

static void add_step(struct stint *stint, const struct hw_series *series, size_t point,
		     double bytes)
{
	double seconds = series->seconds[point] - series->seconds[point - 1];

	stint->seconds += seconds;
	stint->byte_seconds += bytes * seconds;
	stint->made_bytes += hw_series_made_between(series, point - 1, point);
	stint->freed_bytes += series->freed_bytes[point] - series->freed_bytes[point - 1];
	stint->work += series->work ? series->work[point] - series->work[point - 1] : 0;
}

/*
 * By Little's law, bytes in flight are the rate at which they are made times their life. The load
 * is the cause if the rate, and not the life, is what differs at the top of the rise.
 */
static bool follows_load(const struct hw_series *series, const double *kept,
			 struct hw_growth *growth)
{
	size_t last = series->count - 1;
	double start = series->bytes[series->warm] - kept[series->warm];
	double third = growth->trend.growth_bytes / 3;
	double idle_rate = HW_IDLE_SHARE * hw_series_made_between(series, series->warm, last) /
			   (series->seconds[last] - series->seconds[series->warm]);
	struct stint low = { 0 }, high = { 0 };

	for (size_t point = series->warm + 1; point <= last; point++) {
		double bytes = fmax(series->bytes[point] - kept[point], 0);

		/* What merely lies there while nothing goes on is not waiting its turn. */
		if (hw_series_made_between(series, point - 1, point) <
		    idle_rate * (series->seconds[point] - series->seconds[point - 1]))
			continue;
		if (bytes < start + third || bytes > start + 2 * third)
			add_step(bytes < start + third ? &low : &high, series, point, bytes);
	}
	if (high.seconds == 0 || high.freed_bytes < high.byte_seconds / high.seconds / 2)
		return false;
	growth->first_rate = low.work / fmax(low.seconds, 1e-9);
	growth->last_rate = high.work / high.seconds;

	/* With no steady state to compare it to, it is load if it came later and turns over fast.
	 */
	if (low.freed_bytes <= low.made_bytes / 2 || low.byte_seconds <= 0)
		return waits_no_longer(series) ||
		       (growth->trend.from_seconds > series->seconds[series->warm + 1] &&
			high.byte_seconds / high.freed_bytes <
				HW_IDLE_SHARE * (series->seconds[last] - series->seconds[0]));

	double rise = high.byte_seconds / high.seconds / (low.byte_seconds / low.seconds);
	double stretch = high.byte_seconds / high.made_bytes / (low.byte_seconds / low.made_bytes);
	/* Any load drifts a little. */
	return stretch < fmin(sqrt(rise), HW_LOAD_STRETCH) && stretch < HW_STEADY_RATIO * rise;
}

/* A swinging load hides a backlog in the curve, but not in how long bytes wait. */
static bool waits_ever_longer(const struct hw_series *series, double least_bytes,
			      struct hw_trend *trend)
{
	const double *time = series->seconds;
	size_t last = series->count - 1;
	double rate = hw_series_made_between(series, 0, last) / (time[last] - time[0]);
	struct hw_series waiting = *series;
	struct hw_trend found;

	/* Until all of it has turned over, bytes that merely stay would seem to wait ever longer.
	 */
	if (series->freed_bytes[last] <= 2 * series->bytes[last])
		return false;
	for (size_t point = 0; point <= last; point++)
		waiting.bytes[point] = rate * wait_at(series, point);
	hw_trend_of(&waiting, least_bytes, &found);
	if (found.floor != HW_FLOOR_RISING || found.confidence != HW_HIGH || found.falls > 0)
		return false;
	/* A full cache's entries also wait longer as its load falls, and it hardly swings. */
	if (trend->swing_bytes < HW_MATERIAL_SHARE * found.growth_bytes)
		return false;
	found.falls = trend->falls;
	found.confidence = HW_MEDIUM;
	*trend = found;
	return true;
}

/* The ages have met the growth, and call little of it kept. */
static bool is_all_young(const struct hw_account *account, const struct hw_trend *curve,
			 const struct hw_trend *kept)
{
	double young_bytes = 0;

	for (unsigned age_class = 0;
	     age_class < HW_CLASSES && hw_age_class_seconds(age_class) <= kept->horizon_seconds;
	     age_class++)
		young_bytes += account->ages->live_bytes[age_class];
	return young_bytes > curve->growth_bytes / 2 &&
	       kept->growth_bytes < curve->growth_bytes / 4;
}

/* A queue's oldest blocks are gone, and a hoard's are not. */
static bool turns_over(const struct hw_account *account, const struct hw_trend *trend)
{
	const struct hw_series *series = account->series;
	double risen_seconds = account->survey_seconds - trend->from_seconds;
	double gone_seconds = risen_seconds - account->oldest_seconds;
	/* A hoard would have so many samples from that time, and may have none by chance. */
	double samples = pow(trend->growth_bytes / fmax(trend->error_bytes, 1), 2) * gone_seconds /
			 (series->seconds[series->count - 1] - trend->from_seconds);

	return series->freed_bytes[series->count - 1] - series->freed_bytes[series->warm] >
		       HW_MORTALITY * trend->growth_bytes &&
	       account->oldest_seconds > 0 &&
	       account->oldest_seconds < HW_STEADY_RATIO * risen_seconds &&
	       samples > 2 * HW_STANDARD_ERRORS;
}

static enum hw_kind kind_of_leak(const struct hw_account *account, const struct hw_trend *trend,
				 bool outlives_nothing)
{
	if (account->is_buffers || account->blocks_enlarge)
		return HW_GROWING_BUFFER;
	return outlives_nothing || turns_over(account, trend) ? HW_BACKLOG : HW_NEVER_FREED;
}

static enum hw_kind kind_of_cache(const struct hw_account *account, const struct hw_trend *trend)
{
	const struct hw_series *series = account->series;
	size_t last = series->count - 1, full = hw_series_point_at(series, trend->until_seconds);

	return !account->is_buffers && series->freed_bytes[last] - series->freed_bytes[full] >
					       HW_MORTALITY * trend->growth_bytes
		       ? HW_EVICTING
		       : HW_FILLED;
}

/*
 * The curve is later than the ages and more exact, so they overrule it only where short-lived
 * blocks hide what is kept, and only if what they call kept has been there ever since.
 */
static bool ages_tell_more(const struct hw_series *series, const struct hw_trend *curve,
			   const struct hw_trend *kept, const double *kept_bytes)
{
	size_t last = series->count - 1, judged = hw_series_point_at(series, kept->until_seconds);
	double passing = 0, least_since = INFINITY;

	for (size_t point = series->warm; point <= judged; point++)
		passing = fmax(passing, series->bytes[point] - kept_bytes[point]);
	for (size_t point = judged; point <= last; point++)
		least_since = fmin(least_since, series->bytes[point]);
	return (kept->floor == HW_FLOOR_RISING || kept->floor == HW_FLOOR_SETTLED) &&
	       least_since > kept_bytes[last] - kept->growth_bytes / 2 &&
	       (curve->floor == HW_FLOOR_LEVEL ||
		passing > fmax(kept->growth_bytes / 2, HW_STANDARD_ERRORS * kept->error_bytes));
}

struct hw_growth hw_cache_beside(const struct hw_trend *leak, enum hw_kind kind, double bytes)
{
	return (struct hw_growth){
		.cause = HW_CACHE,
		.kind = kind,
		.trend = { .floor = HW_FLOOR_SETTLED,
			   .confidence = HW_MEDIUM,
			   .growth_bytes = bytes,
			   .flat_seconds = leak->judged_seconds },
	};
}

void hw_account_judge(const struct hw_account *account, double least_bytes,
		      struct hw_growth *growth)
{
	const struct hw_series *series = account->series;
	double kept_bytes[HW_MAX_POINTS] = { 0 };
	struct hw_trend curve, kept = { .floor = HW_FLOOR_LEVEL };
	bool aged = account->ages &&
		    hw_trend_of_kept(series, account->ages, least_bytes, &kept, kept_bytes);

	hw_trend_of(series, least_bytes, &curve);
	/* Old blocks die, and ever more of what is made only replaces them, whatever the load does.
	 */
	if (account->ages && account->ages->seconds > 0 && !aged && !account->is_buffers &&
	    curve.floor == HW_FLOOR_RISING && curve.keeping_ratio < HW_SUSTAINED_RATIO) {
		curve.floor = HW_FLOOR_SETTLED;
		curve.confidence = HW_LOW;
	}
	*growth = (struct hw_growth){
		.cause = HW_HEALTHY,
		.trend = curve,
		.aged = aged,
		.kept_bytes = aged ? kept.growth_bytes
				   : fmax(curve.growth_bytes - 2 * curve.error_bytes, 0),
	};

	bool rose = curve.floor == HW_FLOOR_RISING || curve.floor == HW_FLOOR_SETTLED;
	bool by_load = rose && !account->is_buffers && follows_load(series, kept_bytes, growth);
	/* What was kept and then stopped says nothing against a backlog or a load on top of it. */
	bool by_ages = aged && ages_tell_more(series, &curve, &kept, kept_bytes) &&
		       (kept.floor == HW_FLOOR_RISING || !rose ||
			kept.growth_bytes > curve.growth_bytes / 2);
	if (by_ages) {
		growth->trend = kept;
		growth->trend.swing_bytes = curve.swing_bytes;
		growth->trend.falls = curve.falls;
		/* The youngest are not judged, but there is no sign that they differ. */
		if (kept.floor == HW_FLOOR_RISING && kept.idle_seconds < kept.horizon_seconds)
			growth->trend.growth_bytes += kept.bytes_per_second * kept.flat_seconds;
		if (curve.falls == 0 && !by_load)
			growth->trend.filled_bytes =
				fmax(kept.filled_bytes, curve.filled_bytes + curve.growth_bytes -
								growth->trend.growth_bytes);
	} else if (by_load) {
		growth->cause = HW_WORKLOAD;
		growth->kind = HW_RISING_LOAD;
		growth->trend.confidence =
			aged && curve.confidence == HW_HIGH ? HW_HIGH : HW_MEDIUM;
		return;
	}
	if (growth->trend.floor == HW_FLOOR_RISING) {
		growth->cause = HW_LEAK;
		growth->kind =
			kind_of_leak(account, &growth->trend,
				     aged && !by_ages && is_all_young(account, &curve, &kept));
	} else if (growth->trend.floor == HW_FLOOR_SETTLED && !by_ages && curve.falls > 0 &&
		   curve.risen_bytes > curve.swing_bytes / 4 &&
		   waits_ever_longer(series, least_bytes, &growth->trend)) {
		growth->cause = HW_LEAK;
		growth->kind = HW_BACKLOG;
	} else if (growth->trend.floor == HW_FLOOR_SETTLED) {
		growth->cause = HW_CACHE;
		growth->kind = by_ages ? HW_FILLED : kind_of_cache(account, &growth->trend);
		/* Without ages, a floor is known only at its troughs. */
		if (!by_ages && curve.swing_bytes > curve.growth_bytes / 2)
			growth->trend.confidence = HW_LOW;
	}
}
