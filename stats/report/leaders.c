#include "stats/report/leaders.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define FIGURES 6

_Static_assert(HW_MOST_LEADERS >= HW_HEALTHY * HW_FINDING_SITES, "every finding's sites fit");

struct ranked {
	double figure;
	uint32_t site;
};

static int compare_ranked(const void *a, const void *b)
{
	const struct ranked *one = a, *other = b;

	return HW_ORDER(other->figure, one->figure) ?: HW_ORDER(one->site, other->site);
}

/* Fills in FIGURES rankings of `count` sites, one after the other. */
static void rank(const struct hw_profile *profile, const struct hw_site *sites, size_t count,
		 struct ranked *rankings)
{
	for (size_t i = 0; i < count; i++) {
		const struct hw_site *site = &sites[i];
		const double figures[FIGURES] = { site->live_bytes,      site->growth_bytes,
						  site->pinned_bytes,    site->peak_bytes,
						  site->allocated_bytes, site->allocations };

		for (size_t figure = 0; figure < FIGURES; figure++)
			rankings[figure * count + i] =
				(struct ranked){ figures[figure], hw_site_id(profile, site) };
	}
	for (size_t figure = 0; figure < FIGURES; figure++)
		qsort(rankings + figure * count, count, sizeof *rankings, compare_ranked);
}

static void choose(bool *chosen, uint32_t site, size_t *room)
{
	if (*room == 0 || chosen[site])
		return;
	chosen[site] = true;
	--*room;
}

static int compare_peaks(const void *a, const void *b)
{
	const struct hw_mapping *one = a, *other = b;

	return HW_ORDER(other->site.peak_bytes, one->site.peak_bytes);
}

/* One that is gone by the end may be all that explains an earlier window. */
static int choose_mappings(struct hw_leaders *leaders, const struct hw_profile *profile,
			   const struct hw_outside *outside)
{
	size_t count, kept = 0, listed = outside->mapping_count;
	struct hw_mapping *all = hw_mappings_ever(profile, true, &count);

	if (!all)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		if (!all[i].has_pools && all[i].site.peak_bytes > 0)
			all[kept++] = all[i];
	if (kept > listed)
		qsort(all + listed, kept - listed, sizeof *all, compare_peaks);
	leaders->mapping_count = MIN(kept, HW_MOST_LEADING_MAPPINGS);
	leaders->mapping_bytes = 0;
	for (size_t i = 0; i < leaders->mapping_count; i++) {
		leaders->mappings[i] = all[i];
		leaders->mapping_bytes += all[i].site.live_bytes;
	}
	free(all);
	return 0;
}

int hw_leaders_choose(struct hw_leaders *leaders, const struct hw_profile *profile,
		      const struct hw_verdict *verdict)
{
	size_t most = profile->attribution->site_count + 1, room = HW_MOST_LEADERS;
	struct hw_site *sites = calloc(most, sizeof *sites);
	struct ranked *rankings = calloc(most, FIGURES * sizeof *rankings);
	bool *chosen = calloc(most, sizeof *chosen);
	int error = sites && rankings && chosen
			    ? choose_mappings(leaders, profile, &verdict->outside)
			    : -ENOMEM;

	if (!error) {
		size_t count = hw_sites_all(profile, HW_BY_LIVE, sites);

		for (size_t i = 0; i < verdict->finding_count; i++)
			for (size_t j = 0; j < verdict->findings[i].site_count; j++)
				choose(chosen, hw_site_id(profile, &verdict->findings[i].sites[j]),
				       &room);
		rank(profile, sites, count, rankings);
		for (size_t i = 0; i < FIGURES * count; i++)
			choose(chosen, rankings[i % FIGURES * count + i / FIGURES].site, &room);

		leaders->count = 0;
		leaders->count_of_all = count;
		for (size_t i = 0; i < count; i++)
			if (chosen[hw_site_id(profile, &sites[i])])
				leaders->sites[leaders->count++] = sites[i];
	}
	free(sites);
	free(rankings);
	free(chosen);
	return error;
}
