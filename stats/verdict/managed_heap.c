/* The account of a collected heap, whose objects are sampled too thinly to decide by themselves. */
#include <math.h>
#include <signal.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

/* Beside a leak, what had levelled off within this share of the run was the start-up's. */
#define START_UP_SHARE (1.0 / 3)

/* The heaps from some moment on, and the sites that may have made their growth. */
struct heap_account {
	struct hw_series series;
	struct hw_growth growth;
	double unproven_bytes;
	bool within[HW_MAX_CALL_SITE_SERIES];
};

/* Beside a site that rises, it begins after those that levelled off in this share of the run. */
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
		heaps->warm =
			MAX(heaps->warm, hw_series_point_at(heaps, sites[slot].until_seconds));
	}
	/* A collection that is first seen there may have come in the middle of the load before. */
	heaps->warm +=
		inquiry->verdict->managed.collected[heaps->warm] && heaps->warm + 1 < heaps->count;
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
		account->unproven_bytes =
			managed->by_troughs ? hw_managed_sweep(managed, &account->series)
					    : hw_audit_untested_bytes(audit, &account->series);
	} else {
		hw_managed_series(inquiry->profile, &account->series);
		pass_levelled(inquiry, sites, run_share, account);
		account->unproven_bytes = hw_audit_sweep_heaps(audit, sites, &account->series);
	}
	hw_account_judge(&(struct hw_account){ .series = &account->series }, audit->least_bytes,
			 &account->growth);
	/* Most of its curve is a guess. */
	if (managed->garbage_cycles > 0 && managed->garbage_cycles <= HW_LEAST_STEPS)
		account->growth.trend.confidence = HW_LOW;
	/* No plateau of survivors was seen, unless a collection found them level. */
	if (managed->counts_survivors && !managed->by_troughs && account->unproven_bytes > 0 &&
	    account->growth.cause == HW_CACHE)
		account->growth.cause = HW_HEALTHY;
	if (!managed->counts_garbage || managed->at_limit)
		return;
	/* Its figure only bounds what is live. A rise proves nothing, and a leak may lie beneath.
	 */
	hw_admit_unseen(inquiry, managed->used_bytes);
	audit->inquiry->growth_passed_over = true;
	/* Shenandoah's keeps closer to it, so that only a plateau is in doubt. */
	if (account->growth.cause == HW_LEAK && !managed->is_zgc)
		return;
	if (account->growth.cause != HW_HEALTHY)
		account->unproven_bytes = account->growth.trend.growth_bytes;
	account->growth.cause = HW_HEALTHY;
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
	cache.growth = hw_cache_beside(&leak.growth.trend, HW_FILLED, cache_bytes);
	leak.growth.trend.confidence = MIN(leak.growth.trend.confidence, HW_MEDIUM);
	enter(audit, sites, &leak);
	enter(audit, sites, &cache);
	return true;
}

/* The heap's growth is some site's. If none is proven to have kept any, the likely ones did. */
static void settle_for_likely(const struct hw_audit *audit, struct hw_audited_site *sites,
			      const struct heap_account *account)
{
	size_t count = audit->inquiry->profile->call_site_count;

	for (size_t slot = 0; slot < count; slot++)
		if (account->within[slot] && sites[slot].kept_bytes > 0)
			return;
	for (size_t slot = 0; slot < count; slot++) {
		const struct hw_series *own = sites[slot].account.series;
		size_t end = own->count - 1;

		if (account->within[slot])
			sites[slot].kept_bytes = fmax(own->bytes[end] - own->bytes[own->warm] -
							      sqrt(own->variance[end]),
						      0);
	}
}

void hw_audit_managed_heap(struct hw_audit *audit, struct hw_audited_site *sites)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	struct hw_managed *managed = &inquiry->verdict->managed;
	struct heap_account heaps;
	struct hw_growth *growth = &heaps.growth;

	judge_heaps(audit, sites, START_UP_SHARE, &heaps);
	managed->unproven_bytes = heaps.unproven_bytes;
	hw_admit_unseen(inquiry, managed->unproven_bytes);
	inquiry->growth_passed_over |= managed->unproven_bytes > audit->least_bytes;
	if (growth->trend.floor == HW_FLOOR_UNSETTLED) {
		hw_admit_unseen(inquiry, growth->trend.growth_bytes);
		inquiry->growth_passed_over = true;
	}
	/* Survivors of a minor collection come and go, whatever the load. */
	if (!managed->counts_survivors || managed->by_troughs) {
		hw_series_add(&inquiry->total, &heaps.series, 1);
		managed->swing_bytes = growth->trend.swing_bytes;
	}
	hw_audit_admit_unseen(audit, growth);
	if (growth->cause == HW_HEALTHY)
		return;
	managed->growth_bytes = growth->trend.growth_bytes;
	if (managed->garbage_cycles > HW_LEAST_STEPS)
		hw_audit_survivors_in_flight(audit, &heaps.series, growth);
	else
		hw_audit_objects_in_flight(audit, sites, growth);
	if (growth->cause != HW_WORKLOAD && enter_cache_and_leak(audit, sites, &heaps))
		return;

	/* A full heap does little but collect until the runtime gives up, and that is no bound. */
	bool ran_out = managed->at_limit &&
		       (managed->counts_survivors || inquiry->verdict->death.signal == SIGABRT);
	/* Where the few collections leave it in doubt whether the heap has levelled off, sites
	 * decide. */
	if (growth->cause == HW_CACHE &&
	    (ran_out || (growth->trend.confidence == HW_LOW && sites_rise(audit, sites, &heaps)))) {
		growth->trend.confidence = MIN(growth->trend.confidence, HW_MEDIUM);
		growth->cause = HW_LEAK;
		growth->kind = HW_NEVER_FREED;
		growth->trend.floor = HW_FLOOR_RISING;
		growth->trend.bytes_per_second =
			growth->trend.growth_bytes / growth->trend.judged_seconds;
	}
	if (growth->cause == HW_CACHE)
		hw_audit_doubt_plateau(audit, &heaps.series, &growth->trend);
	settle_for_likely(audit, sites, &heaps);
	enter(audit, sites, &heaps);
}
