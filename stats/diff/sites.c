#include "stats/diff/sites.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/diff/level.h"
#include "stats/diff/match.h"
#include "stats/diff/wrappers.h"
#include "stats/units.h"

#define LEAST_SITE_BYTES (16 * HW_KIB)
/* From a 95% range to one that hundreds of sites can be held to at once. */
#define WIDENING 1.5

static const struct hw_profile *profile_of(const struct hw_diff *diff, enum hw_side side)
{
	return diff->agreed[side] ? &diff->agreed[side]->profile : diff->runs[side].profile;
}

/* Its call sites that are too small to have a series count as level. False if all of them are. */
static bool site_series(const struct hw_profile *profile, const struct hw_site *site,
			struct hw_series *series)
{
	bool any = false;

	hw_profile_series(profile, series);
	for (size_t i = 0; site && i < profile->call_site_count; i++) {
		if (profile->call_sites[i].site != hw_site_id(profile, site))
			continue;
		hw_series_add(series, &profile->call_sites[i].series, 1);
		any = true;
	}

	double rest = site ? site->live_bytes - series->bytes[series->count - 1] : 0;
	for (size_t point = 0; point < series->count; point++)
		series->bytes[point] += rest;
	return any;
}

static void compare_site(const struct hw_diff *diff, const struct hw_pace *pace,
			 struct hw_site_change *change)
{
	double pinned[HW_SIDES] = { 0, 0 }, live_error = 0, pinned_error = 0, unseen = 0;
	struct hw_series series[HW_SIDES];
	bool has_series = false;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_site *site = change->sites[side];
		const struct hw_profile *profile = profile_of(diff, side);

		has_series |= site_series(profile, site, &series[side]);
		/* No sample in one run is no proof of a change, for a site that earns only a few.
		 */
		if (!profile->recording->facts[HW_FACT_EXACT])
			unseen = fmax(unseen, 4 * diff->runs[side].verdict->mean_interval_bytes);
		if (!site)
			continue;
		change->live.measured[side] = change->live.fair[side] = site->live_bytes;
		live_error = hypot(live_error, site->live_range.high - site->live_bytes);
		pinned[side] = site->pinned_bytes - site->pinned_pool_bytes;
		pinned_error = hypot(pinned_error, site->pinned_range.high - site->pinned_bytes);
	}
	change->live.error = LEAST_SITE_BYTES;
	if (has_series)
		change->live = hw_level_compare(
			pace, series,
			(struct hw_leeway){ .bytes = LEAST_SITE_BYTES, .share = 0.03 });
	change->live.error += fmax(WIDENING * live_error, unseen);
	change->pinned = hw_level_compare_part(&diff->measures[HW_SLAB_WASTE], pinned);
	change->pinned.error += WIDENING * pinned_error + 8 * LEAST_SITE_BYTES;
}

static int compare_site_changes(const void *a, const void *b)
{
	const struct hw_site_change *one = a, *other = b;

	return hw_change_order(&one->live, &one->pinned, &other->live, &other->pinned);
}

int hw_diff_compare_sites(struct hw_diff *diff, const struct hw_pace *pace)
{
	size_t counts[HW_SIDES];

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		if (hw_agreed_profile_build(&diff->agreed[side], &diff->runs[side],
					    &diff->runs[!side]) != 0)
			return -ENOMEM;

		const struct hw_profile *profile = profile_of(diff, side);
		diff->site_lists[side] =
			calloc(profile->attribution->site_count + 1, sizeof(struct hw_site));
		if (!diff->site_lists[side])
			return -ENOMEM;
		counts[side] = hw_sites_all(profile, HW_BY_LIVE, diff->site_lists[side]);
	}
	diff->sites = calloc(counts[HW_BEFORE] + counts[HW_AFTER] + 1, sizeof *diff->sites);

	long count = diff->sites ? hw_match_sites(diff->runs, diff->site_lists, counts, diff->sites)
				 : -ENOMEM;
	if (count < 0)
		return (int)count;
	diff->site_count = (size_t)count;
	for (size_t i = 0; i < diff->site_count; i++)
		compare_site(diff, pace, &diff->sites[i]);
	qsort(diff->sites, diff->site_count, sizeof *diff->sites, compare_site_changes);
	return 0;
}

const struct hw_site_change *hw_diff_site(const struct hw_diff *diff, enum hw_side side,
					  const struct hw_site *site)
{
	const struct hw_profile *profile = profile_of(diff, side);

	for (const struct hw_site_change *change = diff->sites;
	     change < diff->sites + diff->site_count; change++)
		if (change->sites[side] &&
		    hw_site_id(profile, change->sites[side]) == hw_site_id(profile, site))
			return change;
	return NULL;
}
