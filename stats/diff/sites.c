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

/* What a run knows of its sites besides their sums. */
struct index {
	const struct hw_profile *profile;
	uint32_t site_of_series[HW_MAX_CALL_SITE_SERIES];
	struct details {
		double pinned_variance;
		bool has_series;
	} * details; /* by site */
};

static const struct hw_profile *profile_of(const struct hw_diff *diff, enum hw_side side)
{
	return diff->agreed[side] ? &diff->agreed[side]->profile : diff->runs[side].profile;
}

static uint32_t id_of(const struct hw_profile *profile, const struct hw_site *site)
{
	return profile->attribution->site_of_stack[site->stack];
}

static int build_index(struct index *index, const struct hw_profile *profile)
{
	const struct hw_attribution *attribution = profile->attribution;
	uint32_t *site_of_call_site =
		calloc(attribution->call_site_count + 1, sizeof *site_of_call_site);

	index->profile = profile;
	index->details = calloc(attribution->site_count + 1, sizeof *index->details);
	if (!site_of_call_site || !index->details) {
		free(site_of_call_site);
		return -ENOMEM;
	}
	for (size_t stack = 0; stack < profile->recording->stack_count; stack++)
		if (attribution->call_site_of_stack[stack] != HW_NOWHERE)
			site_of_call_site[attribution->call_site_of_stack[stack]] =
				attribution->site_of_stack[stack];
	for (size_t i = 0; i < profile->call_site_count; i++) {
		index->site_of_series[i] = site_of_call_site[profile->call_sites[i].call_site];
		index->details[index->site_of_series[i]].has_series = true;
	}
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];

		index->details[hw_profile_site_of(profile, bucket)].pinned_variance +=
			profile->buckets[bucket].pinned_variance;
	}
	free(site_of_call_site);
	return 0;
}

static bool has_series(const struct index *index, const struct hw_site *site)
{
	return site && index->details[id_of(index->profile, site)].has_series;
}

/* Its call sites that are too small to have a series count as level. */
static void site_series(const struct index *index, const struct hw_site *site,
			struct hw_series *series)
{
	const struct hw_profile *profile = index->profile;

	hw_profile_series(profile, series);
	for (size_t i = 0; has_series(index, site) && i < profile->call_site_count; i++)
		if (index->site_of_series[i] == id_of(profile, site))
			hw_series_add(series, &profile->call_sites[i].series, 1);

	double rest = site ? site->live_bytes - series->bytes[series->count - 1] : 0;
	for (size_t point = 0; point < series->count; point++)
		series->bytes[point] += rest;
}

static void compare_site(const struct hw_diff *diff, const struct hw_pace *pace,
			 const struct index indexes[HW_SIDES], struct hw_site_change *change)
{
	double pinned[HW_SIDES] = { 0, 0 }, live_error = 0, pinned_error = 0, unseen = 0;
	struct hw_series series[HW_SIDES];

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_site *site = change->sites[side];
		const struct index *index = &indexes[side];

		/* No sample in one run is no proof of a change, for a site that earns only a few.
		 */
		if (!index->profile->recording->facts[HW_FACT_EXACT])
			unseen = fmax(unseen, 4 * diff->runs[side].verdict->mean_interval_bytes);
		if (!site)
			continue;
		change->live.measured[side] = change->live.fair[side] = site->live_bytes;
		live_error = hypot(live_error, site->live_range.high - site->live_bytes);
		pinned[side] = site->pinned_bytes;
		pinned_error = hypot(
			pinned_error,
			hw_interval_of(pinned[side],
				       index->details[id_of(index->profile, site)].pinned_variance)
					.high -
				pinned[side]);
	}
	change->live.error = LEAST_SITE_BYTES;
	if (has_series(&indexes[0], change->sites[0]) ||
	    has_series(&indexes[1], change->sites[1])) {
		for (enum hw_side side = 0; side < HW_SIDES; side++)
			site_series(&indexes[side], change->sites[side], &series[side]);
		change->live = hw_level_compare(
			pace, series,
			(struct hw_leeway){ .bytes = LEAST_SITE_BYTES, .share = 0.03 });
	}
	change->live.error += fmax(WIDENING * live_error, unseen);
	change->pinned = hw_level_compare_part(&diff->measures[HW_SLAB_WASTE], pinned);
	change->pinned.error += WIDENING * pinned_error + 8 * LEAST_SITE_BYTES;
}

static int compare_site_changes(const void *a, const void *b)
{
	const struct hw_site_change *one = a, *other = b;

	return hw_change_order(&one->live, &one->pinned, &other->live, &other->pinned);
}

static int pair_sites(struct hw_diff *diff)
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
	diff->site_count = count > 0 ? (size_t)count : 0;
	return count < 0 ? (int)count : 0;
}

int hw_diff_compare_sites(struct hw_diff *diff, const struct hw_pace *pace)
{
	struct index indexes[HW_SIDES] = { { .details = NULL }, { .details = NULL } };
	int error = pair_sites(diff);

	for (enum hw_side side = 0; side < HW_SIDES && !error; side++)
		error = build_index(&indexes[side], profile_of(diff, side));
	if (!error) {
		for (size_t i = 0; i < diff->site_count; i++)
			compare_site(diff, pace, indexes, &diff->sites[i]);
		qsort(diff->sites, diff->site_count, sizeof *diff->sites, compare_site_changes);
	}
	free(indexes[HW_BEFORE].details);
	free(indexes[HW_AFTER].details);
	return error;
}

const struct hw_site_change *hw_diff_site(const struct hw_diff *diff, enum hw_side side,
					  const struct hw_site *site)
{
	const struct hw_profile *profile = profile_of(diff, side);

	for (const struct hw_site_change *change = diff->sites;
	     change < diff->sites + diff->site_count; change++)
		if (change->sites[side] &&
		    id_of(profile, change->sites[side]) == id_of(profile, site))
			return change;
	return NULL;
}
