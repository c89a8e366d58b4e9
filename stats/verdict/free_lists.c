/*
 * An interpreter keeps small containers on free lists, whose use no hook sees. Code that leaks them
 * drains the list, and whoever makes temporaries refills it from the pools and is charged.
 */
#include <string.h>

#include "stats/verdict/inquiry.h"

#define NEARLY_ALL 0.9

static bool may_only_refill(const struct hw_profile *profile, const struct hw_site *site)
{
	double bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];

		if (hw_profile_site_of(profile, id) == hw_site_id(profile, site) &&
		    profile->recording->buckets[id].are_recycled)
			bytes += profile->buckets[id].live_bytes;
	}
	return bytes > NEARLY_ALL * site->live_bytes && site->frees > site->allocations / 3;
}

void hw_lead_with_keeper(const struct hw_profile *profile, struct hw_finding *leak)
{
	struct hw_site *sites = leak->sites;
	size_t first = 0;

	while (first < leak->site_count && may_only_refill(profile, &sites[first]))
		first++;
	if (first == 0)
		return;
	leak->live.refiller = HW_REFILLER_FIRST;
	if (first == leak->site_count || sites[first].weight < HW_MATERIAL_SHARE * leak->bytes)
		return;

	struct hw_site keeper = sites[first];
	memmove(sites + 1, sites, first * sizeof *sites);
	sites[0] = keeper;
	leak->live.refiller = HW_REFILLER_SECOND;
}
