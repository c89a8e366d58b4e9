/* The account of a collected heap, whose objects are sampled too thinly to decide by themselves. */
#include <math.h>
#include <signal.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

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

/* Returns the rise that collections have neither borne out nor shown to be garbage. */
static double sweep_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			  struct hw_series *heaps)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	size_t first = hw_managed_first_collection(managed, heaps), last = first,
	       end = heaps->count - 1;
	double hidden_bytes = set_baseline(audit->inquiry, sites, heaps);

	for (size_t point = first; point <= end; point++)
		last = managed->collected[point] ? point : last;

	double first_rise = old_bytes_at(profile, MAX(first, 1) - 1) -
			    old_bytes_at(profile, heaps->warm),
	       last_rise = old_bytes_at(profile, end) - heaps->bytes[last];
	/* A nursery is mostly garbage. */
	double unproven_bytes = fmax(hw_managed_sweep(managed, heaps) - managed->new_bytes, 0);
	if (heaps->bytes[last] - heaps->bytes[heaps->warm] >= audit->least_bytes ||
	    heaps->bytes[end] - heaps->bytes[last] > fmax(last_rise / 2, audit->least_bytes))
		return unproven_bytes;
	/* Too little was kept to go by. */
	for (size_t point = last; point <= end; point++)
		heaps->bytes[point] = heaps->bytes[last];
	return last == first && first_rise < hidden_bytes ? fmax(last_rise, 0) : unproven_bytes;
}

/* Beside a site that goes on rising, those that levelled off early were the start-up's. */
static void pass_start_up(const struct hw_inquiry *inquiry, const struct hw_audited_site *sites,
			  struct hw_series *heaps, bool *within)
{
	size_t count = inquiry->profile->call_site_count;
	bool rises = false;

	for (size_t slot = 0; slot < count; slot++)
		rises |= within[slot] && sites[slot].floor == HW_FLOOR_RISING;
	for (size_t slot = 0; rises && slot < count; slot++) {
		if (!within[slot] || sites[slot].floor == HW_FLOOR_RISING ||
		    sites[slot].until_seconds <= 0 ||
		    sites[slot].until_seconds > heaps->seconds[0] + inquiry->seconds / 3)
			continue;
		within[slot] = false;

		/* A collection that is first seen there may have come in the middle of it. */
		size_t end = hw_series_point_at(heaps, sites[slot].until_seconds);
		end += inquiry->verdict->managed.collected[end] && end + 1 < heaps->count;
		heaps->warm = MAX(heaps->warm, end);
	}
}

void hw_audit_managed_heap(struct hw_audit *audit, const struct hw_audited_site *sites)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	struct hw_managed *managed = &inquiry->verdict->managed;
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	struct hw_series heaps;
	struct hw_growth growth;

	for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
		within[slot] = sites[slot].has_objects;
	if (managed->counts_survivors) {
		hw_managed_survivors(managed, inquiry->profile, &heaps);
	} else {
		hw_managed_series(inquiry->profile, &heaps);
		pass_start_up(inquiry, sites, &heaps, within);
		managed->unproven_bytes = sweep_heaps(audit, sites, &heaps);
	}
	hw_admit_unseen(inquiry, managed->unproven_bytes);
	inquiry->growth_passed_over |= managed->unproven_bytes > audit->least_bytes;
	hw_account_judge(&(struct hw_account){ .series = &heaps }, audit->least_bytes, &growth);
	hw_series_add(&inquiry->total, &heaps, 1);
	if (growth.cause == HW_HEALTHY)
		return;
	managed->growth_bytes = growth.trend.growth_bytes;

	/* Where the few collections leave it in doubt whether the heap has levelled off, sites
	 * decide. */
	double rising_bytes = 0;
	for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
		rising_bytes += within[slot] && sites[slot].floor == HW_FLOOR_RISING
					? sites[slot].kept_bytes
					: 0;
	/* A full heap does little but collect until the runtime gives up, and that is no bound. */
	bool was_aborted = managed->at_limit && inquiry->verdict->death.signal == SIGABRT;
	if (growth.cause == HW_CACHE &&
	    (was_aborted ||
	     (growth.trend.confidence == HW_LOW && rising_bytes > growth.trend.growth_bytes / 2))) {
		growth.trend.confidence = MIN(growth.trend.confidence, HW_MEDIUM);
		growth.cause = HW_LEAK;
		growth.kind = HW_NEVER_FREED;
		growth.trend.floor = HW_FLOOR_RISING;
		growth.trend.bytes_per_second =
			growth.trend.growth_bytes / growth.trend.judged_seconds;
	}
	hw_audit_apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, &heaps);
}
