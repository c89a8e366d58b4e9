/*
 * An interpreter keeps small containers on free lists, whose use no hook sees. Code that leaks them
 * drains the list, and whoever makes temporaries refills it from the pools and is charged.
 */
#include <string.h>

#include "stats/verdict/inquiry.h"

#define NEARLY_ALL 0.9

/* CPython's floats, short tuples, lists and dicts, and a small dict's keys before and from 3.11. */
static bool may_be_recycled(const struct hw_recorded_bucket *bucket)
{
	uint64_t bytes = hw_class_bytes(bucket->size_class);

	return bucket->memory_kind == HW_MEMORY_POOLED &&
	       (bytes <= 80 || bytes == 192 || bytes == 128);
}

static bool may_only_refill(const struct hw_profile *profile, const struct hw_site *site)
{
	double bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];

		if (hw_profile_site_of(profile, id) == hw_site_id(profile, site) &&
		    may_be_recycled(&profile->recording->buckets[id]))
			bytes += profile->buckets[id].live_bytes;
	}
	return bytes > NEARLY_ALL * site->live_bytes && site->frees > site->allocations / 2;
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
