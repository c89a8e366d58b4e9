/* The account of a collected heap, whose objects are sampled too thinly to decide by themselves. */
#include <math.h>
#include <signal.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

/* Beside a leak, what had levelled off within this share of the run was the start-up's. */
#define START_UP_SHARE (1.0 / 3)

/*
 * A heap's size after its warm-up is no baseline: its garbage would hide as much growth from the
 * first full collection, and its nursery would pass for growth. Each site's garbage hides only its
 * own. Returns how much growth may still be hidden.
 */
static double set_baseline(const struct hw_inquiry *inquiry, const struct hw_audited_site *sites,
			   struct hw_series *heaps)
{
	const struct hw_profile *profile = inquiry->profile;
	size_t first = hw_managed_first_collection(&inquiry->verdict->managed, heaps);
	double least_bytes = INFINITY, nursery_bytes = 0, kept_bytes = 0;

	if (first == heaps->warm)
		return 0;
	for (size_t point = heaps->warm; point < first; point++) {
		least_bytes = fmin(least_bytes, heaps->bytes[point]);
		nursery_bytes =
			fmax(nursery_bytes,
			     (double)profile->point_gauges[point][HW_GAUGE_MANAGED_NEW_SPACE]);
	}
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const double *bytes = sites[slot].account.series->bytes;

		if (sites[slot].has_objects && sites[slot].kept_bytes > 0)
			kept_bytes += bytes[first] - bytes[heaps->warm];
	}

	double rise_bytes = heaps->bytes[first] - least_bytes;
	double shift_bytes = rise_bytes - fmax(fmax(kept_bytes, rise_bytes - nursery_bytes), 0);
	for (size_t point = 0; point < first; point++)
		heaps->bytes[point] = fmax(heaps->bytes[point] + shift_bytes, 0);
	return fmax(fabs(shift_bytes), nursery_bytes);
}

static double old_bytes_at(const struct hw_profile *profile, size_t point)
{
	const uint64_t *gauges = profile->point_gauges[point];

	return (double)gauges[HW_GAUGE_MANAGED_USED] - (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE];
}

/* The last point at or before `point` that follows a full collection, or else the warm one. */
static size_t collection_by(const struct hw_managed *managed, const struct hw_series *heaps,
			    size_t point)
{
	while (point > heaps->warm && !managed->collected[point])
		point--;
	return point;
}

/*
 * What collections kept of some sites' objects says nothing of a site that has begun since. If such
 * sites made most of the last rise, this takes it out of the heaps, and returns it.
 */
static double pass_newcomers(const struct hw_profile *profile, const struct hw_audited_site *sites,
			     size_t last, double last_rise, struct hw_series *heaps)
{
	size_t end = heaps->count - 1;
	double new_bytes = 0, kept_bytes = 0;

	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const struct hw_series *own = &profile->call_sites[slot].series;
		const double *swept = sites[slot].account.series->bytes;

		if (!sites[slot].has_objects)
			continue;
		if (own->bytes[last] + own->freed_bytes[last] < HW_IDLE_SHARE * own->bytes[end])
			new_bytes += own->bytes[end];
		else
			kept_bytes += fmax(swept[end] - swept[last], 0);
	}
	if (last_rise <= 0 || new_bytes < last_rise / 2)
		return 0;
	for (size_t point = last; point <= end; point++)
		heaps->bytes[point] = fmin(heaps->bytes[point], heaps->bytes[last] + kept_bytes);
	return fmin(new_bytes, last_rise);
}

/* Returns the rise that collections have neither borne out nor shown to be garbage. */
static double sweep_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			  struct hw_series *heaps)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	size_t first = hw_managed_first_collection(managed, heaps), end = heaps->count - 1,
	       last = collection_by(managed, heaps, end);
	double hidden_bytes = set_baseline(audit->inquiry, sites, heaps);
	double first_rise = old_bytes_at(profile, MAX(first, 1) - 1) -
			    old_bytes_at(profile, heaps->warm),
	       last_rise = old_bytes_at(profile, end) - heaps->bytes[last];
	/* A nursery is mostly garbage. */
	double unproven_bytes = fmax(hw_managed_sweep(managed, heaps) - managed->new_bytes, 0);
	unproven_bytes =
		fmax(unproven_bytes, pass_newcomers(profile, sites, last, last_rise, heaps));
	if (heaps->bytes[last] - heaps->bytes[heaps->warm] >= audit->least_bytes ||
	    heaps->bytes[end] - heaps->bytes[last] > fmax(last_rise / 2, audit->least_bytes))
		return unproven_bytes;
	/* Too little was kept to go by. */
	for (size_t point = last; point <= end; point++)
		heaps->bytes[point] = heaps->bytes[last];
	return last == first && first_rise < hidden_bytes ? fmax(last_rise, 0) : unproven_bytes;
}

/* The heaps from some moment on, and the sites that may have made their growth. */
struct heap_account {
	struct hw_series series;
	struct hw_growth growth;
	double unproven_bytes;
	bool within[HW_MAX_CALL_SITE_SERIES];
};

/* Beside a site that goes on rising, the account begins after those that had levelled off by then.
 */
static void pass_levelled(const struct hw_inquiry *inquiry, const struct hw_audited_site *sites,
			  double run_share, struct heap_account *account)
{
	struct hw_series *heaps = &account->series;
	size_t count = inquiry->profile->call_site_count;
	bool rises = false;

	for (size_t slot = 0; slot < count; slot++)
		rises |= account->within[slot] && sites[slot].floor == HW_FLOOR_RISING;
	for (size_t slot = 0; rises && slot < count; slot++) {
		if (!account->within[slot] || sites[slot].floor == HW_FLOOR_RISING ||
		    sites[slot].until_seconds <= 0 ||
		    sites[slot].until_seconds > heaps->seconds[0] + run_share * inquiry->seconds)
			continue;
		account->within[slot] = false;

		/* A collection that is first seen there may have come in the middle of it. */
		size_t end = hw_series_point_at(heaps, sites[slot].until_seconds);
		end += inquiry->verdict->managed.collected[end] && end + 1 < heaps->count;
		heaps->warm = MAX(heaps->warm, end);
	}
}

static void judge_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			double run_share, struct heap_account *account)
{
	const struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_managed *managed = &inquiry->verdict->managed;

	*account = (struct heap_account){ 0 };
	for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
		account->within[slot] = sites[slot].has_objects;
	if (managed->counts_survivors) {
		hw_managed_survivors(managed, inquiry->profile, &account->series);
	} else {
		hw_managed_series(inquiry->profile, &account->series);
		pass_levelled(inquiry, sites, run_share, account);
		account->unproven_bytes = sweep_heaps(audit, sites, &account->series);
	}
	hw_account_judge(&(struct hw_account){ .series = &account->series }, audit->least_bytes,
			 &account->growth);
}

/* Most of its growth is that of sites which go on rising. */
static bool sites_rise(const struct hw_audit *audit, const struct hw_audited_site *sites,
		       const struct heap_account *account)
{
	double rising_bytes = 0;

	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++)
		if (account->within[slot] && sites[slot].floor == HW_FLOOR_RISING)
			rising_bytes += sites[slot].kept_bytes;
	return rising_bytes > account->growth.trend.growth_bytes / 2;
}

static void enter(struct hw_audit *audit, const struct hw_audited_site *sites,
		  const struct heap_account *account)
{
	hw_audit_apportion(audit, sites, &account->growth, account->within);
	hw_audit_enter(audit, &account->growth, &account->series);
}

/*
 * A cache's rise hides a leak's, or passes for it. So where much of the growth is of sites that
 * have levelled off, and the heaps go on rising after that, they are two accounts.
 */
static bool enter_cache_and_leak(struct hw_audit *audit, const struct hw_audited_site *sites,
				 const struct heap_account *whole)
{
	struct heap_account cache = *whole, leak;
	double cache_bytes = 0;

	judge_heaps(audit, sites, 1 - START_UP_SHARE, &leak);
	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++) {
		cache.within[slot] &= !leak.within[slot];
		cache_bytes += cache.within[slot] ? sites[slot].kept_bytes : 0;
		leak.within[slot] &= sites[slot].floor == HW_FLOOR_RISING;
	}
	if (cache_bytes < whole->growth.trend.growth_bytes / 4 || leak.growth.cause != HW_LEAK ||
	    !sites_rise(audit, sites, &leak))
		return false;
	cache.growth = (struct hw_growth){
		.cause = HW_CACHE,
		.kind = HW_FILLED,
		.trend = { .floor = HW_FLOOR_SETTLED,
			   .confidence = HW_MEDIUM,
			   .growth_bytes = cache_bytes,
			   .flat_seconds = leak.growth.trend.judged_seconds },
	};
	leak.growth.trend.confidence = MIN(leak.growth.trend.confidence, HW_MEDIUM);
	enter(audit, sites, &leak);
	enter(audit, sites, &cache);
	return true;
}

/* A plateau that no collection has seen is only a guess, if the heaps have risen since. */
static void doubt_plateau(const struct hw_audit *audit, struct heap_account *account)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	const struct hw_series *heaps = &account->series;
	struct hw_trend *trend = &account->growth.trend;
	size_t end = heaps->count - 1, last = collection_by(managed, heaps, end),
	       before = collection_by(managed, heaps, MAX(last, 1) - 1);
	double kept_bytes = heaps->bytes[last] - heaps->bytes[before];

	if (managed->counts_survivors || trend->bytes_per_second > 0 ||
	    fmin(kept_bytes, old_bytes_at(profile, end) - old_bytes_at(profile, last)) <
		    audit->least_bytes)
		return;

	double rate = kept_bytes / (heaps->seconds[last] - heaps->seconds[before]);
	trend->confidence = MIN(trend->confidence, HW_MEDIUM);
	/* The collections saw it slow down, and no more than that. */
	if (rate * (trend->until_seconds - trend->from_seconds) <
	    HW_SUSTAINED_RATIO * trend->growth_bytes)
		trend->bytes_per_second = rate;
}

void hw_audit_managed_heap(struct hw_audit *audit, const struct hw_audited_site *sites)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	struct hw_managed *managed = &inquiry->verdict->managed;
	struct heap_account heaps;
	struct hw_growth *growth = &heaps.growth;

	judge_heaps(audit, sites, START_UP_SHARE, &heaps);
	managed->unproven_bytes = heaps.unproven_bytes;
	hw_admit_unseen(inquiry, managed->unproven_bytes);
	inquiry->growth_passed_over |= managed->unproven_bytes > audit->least_bytes;
	hw_series_add(&inquiry->total, &heaps.series, 1);
	if (growth->cause == HW_HEALTHY)
		return;
	managed->growth_bytes = growth->trend.growth_bytes;
	if (enter_cache_and_leak(audit, sites, &heaps))
		return;

	/* A full heap does little but collect until the runtime gives up, and that is no bound. */
	bool was_aborted = managed->at_limit && inquiry->verdict->death.signal == SIGABRT;
	/* Where the few collections leave it in doubt whether the heap has levelled off, sites
	 * decide. */
	if (growth->cause == HW_CACHE && (was_aborted || (growth->trend.confidence == HW_LOW &&
							  sites_rise(audit, sites, &heaps)))) {
		growth->trend.confidence = MIN(growth->trend.confidence, HW_MEDIUM);
		growth->cause = HW_LEAK;
		growth->kind = HW_NEVER_FREED;
		growth->trend.floor = HW_FLOOR_RISING;
		growth->trend.bytes_per_second =
			growth->trend.growth_bytes / growth->trend.judged_seconds;
	}
	if (growth->cause == HW_CACHE)
		doubt_plateau(audit, &heaps);
	enter(audit, sites, &heaps);
}
