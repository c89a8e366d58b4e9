/* Leaks and caches: live bytes whose floor has risen, at a call site or in total. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/rules.h"

#define CACHE_SHARE 0.1
#define SCRIPT_SITE_SHARE 0.05
/* One call site's part in a leak may be this much smaller than the least leak. */
#define CALL_SITE_DIVISOR 4

struct group {
	struct hw_series series;
	struct hw_trend lead; /* of its largest member */
	double bytes, lead_bytes, bytes_per_second;
};

static double rate_between(double from, double to, const struct hw_snapshot *a,
			   const struct hw_snapshot *b)
{
	return b->seconds > a->seconds ? (to - from) / (b->seconds - a->seconds) : 0;
}

/*
 * Growth that stopped a short while ago found a bound if the process worked on regardless. If the
 * work stopped too, nothing has been shown to bound it.
 */
static void judge_pause(const struct hw_profile *profile, const struct hw_series *series,
			struct hw_trend *trend)
{
	size_t last = series->count - 1,
	       stop = hw_series_point_at(series, series->seconds[last] - 0.9 * trend->flat_seconds);
	const struct hw_snapshot *warm = profile->points[series->warm],
				 *paused = profile->points[stop], *end = profile->points[last];
	double freed_rate =
		rate_between(series->freed_bytes[stop], series->freed_bytes[last], paused, end);
	double cpu_rate = rate_between(paused->cpu_seconds, end->cpu_seconds, paused, end);
	bool evicts = freed_rate > trend->bytes_per_second / 4;
	bool works_on =
		cpu_rate > rate_between(warm->cpu_seconds, paused->cpu_seconds, warm, paused) / 3 &&
		trend->flat_seconds > 0.15 * (end->seconds - warm->seconds);

	trend->confidence = evicts ? HW_MEDIUM : HW_LOW;
	trend->floor = evicts || works_on ? HW_FLOOR_SETTLED : HW_FLOOR_RISING;
	if (trend->floor == HW_FLOOR_SETTLED) {
		trend->shape = HW_PLATEAU;
		trend->bytes_per_second = trend->rising_bytes = 0;
	}
}

/* A buffer that doubles is level for half of its life. If it is filling, its pages are being
 * touched. */
static void judge_doubling(const struct hw_profile *profile, const struct hw_series *series,
			   struct hw_trend *trend)
{
	size_t last = series->count - 1,
	       step = hw_series_point_at(series, series->seconds[last] - 0.8 * trend->flat_seconds);
	double touched = (double)(profile->points[last]->ledger[HW_UNTOUCHED] -
				  profile->points[step]->ledger[HW_UNTOUCHED]);
	double expected = trend->bytes_per_second * (series->seconds[last] - series->seconds[step]);

	if (touched > expected / 8) {
		trend->confidence = HW_MEDIUM;
	} else if (trend->flat_seconds > 0.2 * series->seconds[last]) {
		*trend = (struct hw_trend){ .floor = HW_FLOOR_SETTLED,
					    .shape = HW_PLATEAU,
					    .confidence = HW_LOW,
					    .growth_bytes = trend->growth_bytes,
					    .flat_seconds = trend->flat_seconds };
	}
}

static void judge(const struct hw_profile *profile, const struct hw_series *series,
		  double least_bytes, struct hw_trend *trend)
{
	hw_trend_of(series, least_bytes, trend);
	if (trend->floor == HW_FLOOR_PAUSED)
		judge_pause(profile, series, trend);
	else if (trend->floor == HW_FLOOR_RISING && trend->doubles)
		judge_doubling(profile, series, trend);
	hw_judge_by_operations(profile, series, least_bytes, trend);
}

static void join(struct group *group, const struct hw_series *series, const struct hw_trend *trend,
		 double bytes)
{
	hw_series_add(&group->series, series, 1);
	group->bytes += bytes;
	group->bytes_per_second += trend->bytes_per_second;
	if (bytes > group->lead_bytes) {
		group->lead_bytes = bytes;
		group->lead = *trend;
	}
}

static void claim_call_site(struct hw_inquiry *inquiry, uint32_t call_site, enum hw_cause cause,
			    double bytes)
{
	inquiry->claims[call_site] = (struct hw_claim){ .cause = cause, .bytes = bytes };
}

static void release_call_sites(struct hw_inquiry *inquiry, enum hw_cause cause)
{
	for (size_t call_site = 0; call_site < inquiry->profile->attribution->call_site_count;
	     call_site++)
		if (inquiry->claims[call_site].cause == cause)
			claim_call_site(inquiry, (uint32_t)call_site, HW_HEALTHY, 0);
}

/* In a torrent of objects a lone sample stands for megabytes, and may be anything. */
static bool stands_out(const struct hw_inquiry *inquiry, const struct hw_series *series,
		       double growth)
{
	size_t last = series->count - 1;

	return growth > hw_least_growth_bytes(inquiry) / 10 &&
	       pow(series->bytes[last], 2) > 1.5 * series->variance[last];
}

/* For a trend that shows only in the total: the call sites that grew with it. */
static void claim_grown_call_sites(struct hw_inquiry *inquiry, const struct hw_trend *trends,
				   enum hw_cause cause)
{
	const struct hw_profile *profile = inquiry->profile;

	for (size_t i = 0; i < profile->call_site_count; i++) {
		const struct hw_series *series = &profile->call_sites[i].series;
		double growth = series->bytes[series->count - 1] - series->bytes[series->warm] -
				trends[i].above_floor_bytes;

		/* Where blocks turn over, some growth is the sampler's luck. */
		double luck =
			series->freed_bytes[series->count - 1] > series->freed_bytes[series->warm]
				? hw_series_change_error(series, series->warm, series->count - 1)
				: 0;

		if (!inquiry->verdict->script.known)
			growth -= 2.5 * luck;
		else if (!stands_out(inquiry, series, growth - luck))
			continue;
		if (inquiry->claims[profile->call_sites[i].call_site].cause == HW_HEALTHY &&
		    growth > 0)
			claim_call_site(inquiry, profile->call_sites[i].call_site, cause, growth);
	}
}

/* How fast call sites that only shrink have been shrinking of late. */
static double late_shrinking_rate(const struct hw_inquiry *inquiry, const struct hw_trend *trends)
{
	const struct hw_profile *profile = inquiry->profile;
	double rate = 0;

	for (size_t i = 0; i < profile->call_site_count; i++) {
		const struct hw_series *series = &profile->call_sites[i].series;

		/* Sweeping hides the swings of garbage, which frees far more than it holds. */
		if (inquiry->verdict->script.known &&
		    series->freed_bytes[series->count - 1] - series->freed_bytes[series->warm] >
			    3 * series->bytes[series->warm] + 3 * series->bytes[series->count / 2])
			continue;
		if (trends[i].floor == HW_FLOOR_LEVEL && trends[i].falls <= 1 &&
		    series->freed_bytes[series->count - 1] > series->freed_bytes[series->warm])
			rate -= hw_series_late_slope(series);
	}
	return fmax(rate, 0);
}

static double growth_of(const struct hw_bucket_profile *bucket)
{
	/* The small second term keeps buckets that did not grow in their site's counts. */
	return fmax(bucket->live_bytes - bucket->warm_bytes, 0) + 1e-6 * (bucket->live_bytes + 1);
}

static struct hw_finding *add_finding(struct hw_inquiry *inquiry, enum hw_cause cause,
				      const struct group *group)
{
	struct hw_finding *finding = hw_finding_add(inquiry, cause, group->bytes);

	finding->shape = group->lead.shape;
	finding->confidence = group->lead.confidence;
	finding->growing = cause == HW_LEAK;
	finding->bytes_per_second = group->bytes_per_second;
	if (inquiry->verdict->script.known)
		hw_script_follow_pools(inquiry, finding);
	hw_finding_rank_claimed(inquiry, finding, growth_of);
	/* V8 and Node.js grow a little in many places, none of which explains a finding. */
	while (inquiry->verdict->script.known && finding->site_count > 0 &&
	       finding->sites[finding->site_count - 1].weight < SCRIPT_SITE_SHARE * finding->bytes)
		finding->site_count--;
	return finding;
}

static void measured_series(const struct hw_profile *profile, struct hw_series *total)
{
	hw_profile_term_series(profile, profile->attribution->focused ? 0 : 1u << HW_LIVE, total);
	for (size_t i = 0; i < profile->call_site_count; i++) {
		const struct hw_series *call_site = &profile->call_sites[i].series;

		if (profile->attribution->focused)
			hw_series_add(total, call_site, 1);
		for (size_t point = 0; point < total->count && !profile->attribution->focused;
		     point++)
			total->freed_bytes[point] += call_site->freed_bytes[point];
	}
}

/* Returns the rise that may yet turn out to be garbage. */
static double total_series(const struct hw_inquiry *inquiry, struct hw_series *total)
{
	const struct hw_script *script = &inquiry->verdict->script;

	measured_series(inquiry->profile, total);
	return script->known && !inquiry->profile->attribution->focused
		       ? hw_script_sweep_total(script, total)
		       : 0;
}

/*
 * The total without the call sites that leak or swing, in which a thinly spread trend can show; and
 * if asked, without any that has a trend of its own.
 */
static void calm_series(const struct hw_inquiry *inquiry, const struct hw_trend *trends,
			bool only_trendless, struct hw_series *calm)
{
	const struct hw_profile *profile = inquiry->profile;
	bool whole = !profile->attribution->focused && !inquiry->verdict->script.known;

	total_series(inquiry, calm);
	for (size_t i = 0; i < profile->call_site_count; i++) {
		bool swings = trends[i].falls > 1 && trends[i].floor == HW_FLOOR_LEVEL;
		bool stopped = trends[i].floor == HW_FLOOR_SETTLED ||
			       trends[i].floor == HW_FLOOR_UNSETTLED;

		if (inquiry->claims[profile->call_sites[i].call_site].cause == HW_LEAK || swings ||
		    (only_trendless && stopped)) {
			hw_series_add(calm, &profile->call_sites[i].series, -1);
			whole = false;
		}
	}
	/* With its rounding, the whole is jemalloc's own figure, which has no sampling noise. */
	for (size_t point = 0; whole && point < calm->count; point++)
		calm->bytes[point] += (double)profile->points[point]->ledger[HW_ROUNDING];
}

static void find_leak(struct hw_inquiry *inquiry, const struct hw_trend *trends, struct group *leak)
{
	const struct hw_profile *profile = inquiry->profile;
	double least_bytes = hw_least_growth_bytes(inquiry);
	struct hw_series calm;
	struct hw_trend spread;

	hw_profile_series(profile, &leak->series);
	for (size_t i = 0; i < profile->call_site_count; i++) {
		if (trends[i].floor != HW_FLOOR_RISING)
			continue;
		join(leak, &profile->call_sites[i].series, &trends[i], trends[i].rising_bytes);
		claim_call_site(inquiry, profile->call_sites[i].call_site, HW_LEAK,
				trends[i].rising_bytes);
	}
	/* A small leak must be plain. And memory that passes from one site to another has not
	 * leaked. */
	size_t last = profile->point_count - 1;
	bool hoards = leak->series.freed_bytes[last] < leak->bytes / 20 &&
		      leak->bytes > 5 * sqrt(leak->series.variance[last]);
	bool sure = leak->lead.shape == HW_GROWING && leak->lead.falls == 0 &&
		    leak->lead.confidence >= (hoards ? HW_MEDIUM : HW_HIGH);
	if (leak->bytes < (sure ? least_bytes / CALL_SITE_DIVISOR : least_bytes) ||
	    late_shrinking_rate(inquiry, trends) > 0.6 * leak->bytes_per_second) {
		release_call_sites(inquiry, HW_LEAK);
		*leak = (struct group){ .bytes = 0 };
		hw_profile_series(profile, &leak->series);
	}

	calm_series(inquiry, trends, true, &calm);
	judge(profile, &calm, fmax(least_bytes, leak->bytes / 4), &spread);
	if (spread.floor == HW_FLOOR_RISING && spread.confidence > HW_LOW) {
		spread.confidence = HW_MEDIUM;
		join(leak, &calm, &spread, spread.rising_bytes);
		claim_grown_call_sites(inquiry, trends, HW_LEAK);
	}
}

static void find_cache(struct hw_inquiry *inquiry, const struct hw_trend *trends,
		       double least_spread_bytes, struct group *cache)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_series calm;
	struct hw_trend spread;

	hw_profile_series(profile, &cache->series);
	for (size_t i = 0; i < profile->call_site_count; i++) {
		const struct hw_series *series = &profile->call_sites[i].series;

		inquiry->unsettled_bytes +=
			trends[i].floor == HW_FLOOR_UNSETTLED ? trends[i].growth_bytes : 0;
		/* A start-up that overran the first tenth by a little is still the baseline. */
		if (trends[i].floor != HW_FLOOR_SETTLED ||
		    inquiry->claims[profile->call_sites[i].call_site].cause != HW_HEALTHY ||
		    trends[i].flat_seconds > 0.87 * series->seconds[series->count - 1])
			continue;
		join(cache, series, &trends[i], trends[i].growth_bytes);
		claim_call_site(inquiry, profile->call_sites[i].call_site, HW_CACHE,
				trends[i].growth_bytes);
	}

	/* It must show in the total too, or memory has only passed from one site to another. */
	calm_series(inquiry, trends, false, &calm);
	size_t last = calm.count - 1;
	if (calm.bytes[last] - calm.bytes[calm.warm] < cache->bytes / 4) {
		release_call_sites(inquiry, HW_CACHE);
		cache->bytes = 0;
		return;
	}
	judge(profile, &calm, fmax(hw_least_growth_bytes(inquiry), least_spread_bytes), &spread);
	if (spread.floor == HW_FLOOR_SETTLED && spread.growth_bytes > 1.5 * cache->bytes &&
	    spread.flat_seconds <= 0.87 * calm.seconds[last]) {
		*cache = (struct group){ .series = calm,
					 .lead = spread,
					 .bytes = spread.growth_bytes,
					 .bytes_per_second = spread.bytes_per_second };
		claim_grown_call_sites(inquiry, trends, HW_CACHE);
	}
}

static double untouched_in(const struct hw_finding *finding)
{
	double bytes = 0;

	for (size_t i = 0; i < finding->site_count; i++)
		bytes += finding->sites[i].untouched_bytes *
			 fmin(finding->sites[i].weight / fmax(finding->sites[i].live_bytes, 1), 1);
	return fmin(bytes, finding->bytes);
}

static void report(struct hw_inquiry *inquiry, const struct group *leak, const struct group *cache)
{
	if (leak->bytes > 0) {
		struct hw_finding *finding = add_finding(inquiry, HW_LEAK, leak);

		hw_explain_leak(inquiry, finding, &leak->lead);
		finding->bytes -= untouched_in(finding);
		finding->resident_bytes_per_second =
			finding->bytes_per_second * finding->bytes / leak->bytes;
	}
	if (hw_is_material(inquiry, cache->bytes, CACHE_SHARE)) {
		struct hw_finding *finding = add_finding(inquiry, HW_CACHE, cache);

		/* A reservation that nobody has touched costs nothing. */
		finding->bytes -= untouched_in(finding);
		if (hw_is_material(inquiry, finding->bytes, CACHE_SHARE)) {
			hw_explain_cache(inquiry, finding, &cache->lead);
			return;
		}
		memset(finding, 0, sizeof *finding);
		inquiry->verdict->finding_count--;
	}
	release_call_sites(inquiry, HW_CACHE);
}

static int judge_call_sites(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_trend *trends = calloc(profile->call_site_count + 1, sizeof *trends);
	struct group leak = { .bytes = 0 }, cache = { .bytes = 0 };
	struct hw_series rest;

	if (!trends)
		return -ENOMEM;
	for (size_t i = 0; i < profile->call_site_count; i++)
		judge(profile, &profile->call_sites[i].series,
		      hw_least_growth_bytes(inquiry) / CALL_SITE_DIVISOR, &trends[i]);
	if (inquiry->verdict->script.known)
		hw_script_hold_to_total(inquiry, trends);
	find_leak(inquiry, trends, &leak);
	/* JavaScript's sites lag behind its total, so some of a leak is always left over in that.
	 */
	find_cache(inquiry, trends, inquiry->verdict->script.known ? 0.6 * leak.bytes : 0, &cache);
	report(inquiry, &leak, &cache);

	measured_series(profile, &rest);
	hw_trend_of(&rest, hw_least_growth_bytes(inquiry), &inquiry->motion);
	inquiry->verdict->script.unproven_bytes = total_series(inquiry, &rest);
	inquiry->unsettled_bytes =
		fmax(inquiry->unsettled_bytes, inquiry->verdict->script.unproven_bytes);
	hw_series_add(&rest, &leak.series, -1);
	if (hw_finding_of(inquiry, HW_CACHE))
		hw_series_add(&rest, &cache.series, -1);
	hw_trend_of(&rest, hw_least_growth_bytes(inquiry), &inquiry->swing);
	for (size_t i = 0; i < profile->call_site_count; i++)
		if (trends[i].falls > 0 &&
		    inquiry->claims[profile->call_sites[i].call_site].cause == HW_HEALTHY)
			claim_call_site(inquiry, profile->call_sites[i].call_site, HW_WORKLOAD,
					trends[i].swing_bytes);
	free(trends);
	return 0;
}

int hw_rule_live_bytes(struct hw_inquiry *inquiry)
{
	if (!inquiry->verdict->script.known)
		return judge_call_sites(inquiry);

	const struct hw_profile *measured = inquiry->profile;
	struct hw_profile swept = *measured;

	swept.call_sites = hw_script_sweep_call_sites(inquiry);
	inquiry->profile = &swept;
	int error = swept.call_sites ? judge_call_sites(inquiry) : -ENOMEM;
	inquiry->profile = measured;
	free(swept.call_sites);
	return error;
}
