#include "stats/verdict/account.h"

#include <math.h>

#include "stats/verdict/lifetime.h"
#include "stats/verdict/parameters.h"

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

/* Of what is not known to be kept. A collector frees in its own time, so that tells nothing. */
static double lifetime_of(const struct hw_account *account, const double *kept)
{
	struct hw_series passing = *account->series;

	if (account->is_buffers || passing.is_swept)
		return INFINITY;
	for (size_t point = 0; point < passing.count; point++)
		passing.bytes[point] = fmax(passing.bytes[point] - kept[point], 0);
	return hw_fit_lifetime(&passing);
}

/* Until its first generation dies, an account grows under any load. The rest is the load's. */
static bool follows_load(const struct hw_series *series, const struct hw_trend *rise,
			 double lifetime)
{
	const double *time = series->seconds, *bytes = series->bytes;
	size_t top = hw_series_point_at(series, rise->until_seconds), start = 0,
	       steady = series->warm;
	/* A cache that has filled fits some lifetime too, but grew mostly within that. */
	double least_share = rise->floor == HW_FLOOR_RISING ? 1.0 / 3 : HW_STEADY_RATIO;

	while (start < top && bytes[start + 1] < HW_IDLE_SHARE * rise->growth_bytes)
		start++;
	while (steady < top && (time[steady] < time[start] + lifetime ||
				series->freed_bytes[steady] < HW_MORTALITY * bytes[steady]))
		steady++;
	/* What came from nothing is load too, if it came later and turns over fast. */
	return bytes[top] - bytes[steady] > least_share * rise->growth_bytes ||
	       (start > series->warm &&
		lifetime < HW_IDLE_SHARE * (time[series->count - 1] - *time));
}

/* How fast the process worked while the account stood between two heights. */
static double work_rate_between(const struct hw_series *series, double low, double high)
{
	double work = 0, seconds = 1e-9;

	for (size_t point = series->warm + 1; series->work && point < series->count; point++) {
		if (series->bytes[point] < low || series->bytes[point] > high)
			continue;
		work += series->work[point] - series->work[point - 1];
		seconds += series->seconds[point] - series->seconds[point - 1];
	}
	return work / seconds;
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
	double freed_bytes =
		series->freed_bytes[series->count - 1] - series->freed_bytes[series->warm];
	/* A queue has lost as large a share of its time as of its bytes. Half of that must show. */
	double gone_share =
		fmin(fmax(freed_bytes / (freed_bytes + trend->growth_bytes) / 2, HW_IDLE_SHARE),
		     1 - HW_STEADY_RATIO);

	return freed_bytes > HW_MORTALITY * trend->growth_bytes && account->oldest_seconds > 0 &&
	       gone_seconds > gone_share * risen_seconds && samples > 2 * HW_STANDARD_ERRORS;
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
	double lifetime = rose && kept.growth_bytes < curve.growth_bytes / 2
				  ? lifetime_of(account, kept_bytes)
				  : INFINITY;
	bool by_load = isfinite(lifetime) && follows_load(series, &curve, lifetime);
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
		double start = series->bytes[series->warm], third = curve.growth_bytes / 3;

		growth->first_rate = work_rate_between(series, -INFINITY, start + third);
		growth->last_rate = work_rate_between(series, start + 2 * third, INFINITY);
		growth->cause = HW_WORKLOAD;
		growth->kind = HW_RISING_LOAD;
		growth->trend.confidence =
			aged && curve.confidence == HW_HIGH ? HW_HIGH : HW_MEDIUM;
		return;
	} else if (isfinite(lifetime) && curve.floor == HW_FLOOR_RISING) {
		growth->trend.floor = HW_FLOOR_SETTLED;
		growth->trend.confidence = HW_LOW;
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
