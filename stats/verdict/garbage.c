/* How much of a collected heap's rise its full collections have shown to be kept. */
#include <math.h>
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
	double least_bytes = INFINITY, nursery_bytes = inquiry->verdict->managed.nursery_bytes,
	       kept_bytes = 0;

	if (first == heaps->warm)
		return 0;
	for (size_t point = heaps->warm; point < first; point++)
		least_bytes = fmin(least_bytes, heaps->bytes[point]);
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
	return profile->points[point]->tenured_bytes;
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
		if (hw_series_made(own, last) < HW_IDLE_SHARE * own->bytes[end])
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

/* The sites' rise since a collection, as far as their earlier objects outlasted it. */
static double rise_that_survives(const struct hw_profile *profile,
				 const struct hw_audited_site *sites, size_t last)
{
	double bytes = 0;

	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const struct hw_series *own = &profile->call_sites[slot].series;

		if (sites[slot].has_objects)
			bytes += (own->bytes[own->count - 1] - own->bytes[last]) *
				 own->bytes[last] / fmax(hw_series_made(own, last), 1);
	}
	return bytes;
}

double hw_audit_sweep_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			    struct hw_series *heaps)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	size_t first = hw_managed_first_collection(managed, heaps), end = heaps->count - 1,
	       last = hw_managed_collection_by(managed, heaps, end);
	double hidden_bytes = set_baseline(audit->inquiry, sites, heaps);
	double first_rise = old_bytes_at(profile, MAX(first, 1) - 1) -
			    old_bytes_at(profile, heaps->warm),
	       last_rise = fmax(old_bytes_at(profile, end) - heaps->bytes[last], 0);
	/* A nursery is mostly garbage, so only the rest of the rise is in doubt. */
	double unproven_bytes = hw_managed_sweep(managed, heaps) > 0 ? last_rise : 0;
	unproven_bytes =
		fmax(unproven_bytes, pass_newcomers(profile, sites, last, last_rise, heaps));
	if (heaps->bytes[last] - heaps->bytes[heaps->warm] >=
		    fmax(audit->least_bytes, HW_FLOATING_SHARE * heaps->bytes[last]) ||
	    heaps->bytes[end] - heaps->bytes[last] > fmax(last_rise / 2, audit->least_bytes))
		return unproven_bytes;
	/* Too little was kept to go by. */
	for (size_t point = last; point <= end; point++)
		heaps->bytes[point] = heaps->bytes[last];
	if (last > first)
		return unproven_bytes;
	/* A lone collection may have missed this share of a rise, and so of the one after it. */
	double missed_share = fmin(hidden_bytes / fmax(first_rise, 1), 1);
	hw_admit_unseen(audit->inquiry, missed_share * last_rise);
	return missed_share == 1 || rise_that_survives(profile, sites, last) > last_rise / 3
		       ? last_rise
		       : unproven_bytes;
}

double hw_audit_untested_bytes(const struct hw_audit *audit, const struct hw_series *survivors)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const uint64_t *warm = profile->point_gauges[survivors->warm], *end = profile->end.gauges;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	const double *bytes = survivors->bytes, *time = survivors->seconds;
	size_t last = hw_managed_collection_by(managed, survivors, survivors->count - 1);

	if (last == survivors->warm)
		return fmax((double)end[HW_GAUGE_MANAGED_USED] -
				    (double)warm[HW_GAUGE_MANAGED_USED],
			    0);
	if (managed->minor_count + managed->major_count > HW_LEAST_STEPS)
		return 0;

	/* Of so few collections, the last one gives the rate, and none has seen that stop. */
	bool is_first = end[HW_GAUGE_MANAGED_MINOR_COUNT] + end[HW_GAUGE_MANAGED_MAJOR_COUNT] == 1;
	size_t before = last - 1;
	while (before > 0 && !managed->collected[before])
		before--;

	double kept_bytes = fmax(bytes[last] - (is_first ? 0 : bytes[before]), 0);
	hw_admit_unseen(audit->inquiry, fmax(kept_bytes, audit->least_bytes) *
						audit->inquiry->seconds /
						fmax(time[last] - time[before], 1e-3));
	if (kept_bytes < audit->least_bytes)
		return 0;
	audit->inquiry->growth_passed_over = true;
	/* What a process's first collection left is mostly what it started with. */
	return is_first ? 0 : kept_bytes;
}

void hw_audit_doubt_plateau(const struct hw_audit *audit, const struct hw_series *heaps,
			    struct hw_trend *trend)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	size_t end = heaps->count - 1, last = hw_managed_collection_by(managed, heaps, end),
	       before = hw_managed_collection_by(managed, heaps, MAX(last, 1) - 1);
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
