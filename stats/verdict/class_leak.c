/*
 * A leak too thinly sampled to show at its site, as it is beside a torrent of short-lived blocks.
 * jemalloc's count of each size class is exact, and shows it there.
 */
#include <math.h>

#include "stats/verdict/rules.h"

struct rising_classes {
	const struct hw_inquiry *inquiry;
	double bytes[HW_CLASSES], suspicion[HW_CLASSES];
};

/* Only a bucket that has kept all of its samples is accused on so few of them. */
static double suspicion_of(const struct hw_inquiry *inquiry, size_t id)
{
	const struct hw_bucket_profile *bucket = &inquiry->profile->buckets[id];

	if (inquiry->claims[hw_profile_call_site_of(inquiry->profile, id)].cause != HW_HEALTHY ||
	    bucket->frees > bucket->allocations / 10)
		return 0;
	return fmax(bucket->live_bytes - bucket->warm_bytes, 0);
}

static double weigh_suspect(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct rising_classes *rising = context;
	unsigned size_class = profile->recording->buckets[id].size_class;

	return rising->bytes[size_class] * suspicion_of(rising->inquiry, id) /
	       fmax(rising->suspicion[size_class], 1);
}

void hw_rule_class_leak(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct rising_classes rising = { .inquiry = inquiry };
	double cached_bytes[HW_CLASSES] = { 0 }, bytes = 0, bytes_per_second = 0,
	       shrinking_per_second = 0;
	struct hw_trend lead = { .growth_bytes = 0 }, trend;
	struct hw_series series;

	if (hw_finding_of(inquiry, HW_LEAK) || profile->attribution->focused ||
	    profile->recording->facts[HW_FACT_EXACT])
		return;
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		unsigned size_class = profile->recording->buckets[id].size_class;

		rising.suspicion[size_class] += suspicion_of(inquiry, id);
		if (inquiry->claims[hw_profile_call_site_of(profile, id)].cause == HW_CACHE)
			cached_bytes[size_class] += profile->buckets[id].live_bytes;
	}
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		hw_profile_class_series(profile, size_class, &series);
		hw_trend_of(&series, hw_least_leak_bytes(inquiry) / 3, &trend);
		if (trend.floor == HW_FLOOR_LEVEL && trend.falls <= 1)
			shrinking_per_second -= hw_series_late_slope(&series);
		if (trend.floor != HW_FLOOR_RISING || trend.confidence != HW_HIGH ||
		    cached_bytes[size_class] > 0)
			continue;
		rising.bytes[size_class] = trend.rising_bytes;
		bytes += trend.rising_bytes;
		bytes_per_second += trend.bytes_per_second;
		lead = trend.growth_bytes > lead.growth_bytes ? trend : lead;
	}

	/* Those counts include thread caches, and blocks may only be moving to another class. */
	double cache_rise = (double)(inquiry->ledger[HW_THREAD_CACHE] -
				     profile->points[profile->warm_point]->ledger[HW_THREAD_CACHE]);
	if (bytes == 0 || cache_rise > bytes / 2 || shrinking_per_second > 0.6 * bytes_per_second)
		return;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_LEAK, bytes);
	finding->shape = HW_GROWING;
	finding->confidence = HW_MEDIUM;
	finding->growing = true;
	finding->bytes_per_second = finding->resident_bytes_per_second = bytes_per_second;
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_suspect, &rising, false });
	hw_explain_leak(inquiry, finding, &lead);
	hw_line(&finding->evidence, "It shows in jemalloc's count of a size class, and few samples "
				    "met it. --exact would confirm the site.");
}
