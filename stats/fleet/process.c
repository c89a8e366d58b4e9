#include "stats/fleet/process.h"

#include <math.h>

/* What it adds to those of its relatives, which were judged as such. */
static double growth_in_instance(const struct hw_verdict *verdict)
{
	double bytes_per_second = 0;

	for (const struct hw_finding *at = verdict->findings;
	     at < verdict->findings + verdict->finding_count; at++)
		if (at->growing)
			bytes_per_second += at->kind == HW_PROCESSES ? at->resident_bytes_per_second
								     : at->bytes_per_second;
	return bytes_per_second;
}

/* Growth just too slow for a finding must not pass for none, beside growth just fast enough. */
static double drift_of(const struct hw_profile *profile, const struct hw_verdict *verdict)
{
	double most = verdict->least_leak_bytes_per_second;
	struct hw_series live;

	if (verdict->cause == HW_INCONCLUSIVE)
		return 0;
	hw_profile_term_series(profile, 1u << HW_LIVE, &live);
	return fmin(fmax(hw_series_late_slope(&live), -most), most);
}

static bool is_same_site(const struct hw_call *one, const struct hw_call *other)
{
	return one == other || (one && other && one->function_id == other->function_id);
}

/* NULL if the site is new and there is no room. */
static struct hw_share *share_of(struct hw_reading *reading, const struct hw_call **calls,
				 const struct hw_call *call)
{
	for (size_t i = 0; i < reading->share_count; i++)
		if (is_same_site(calls[i], call))
			return &reading->shares[i];
	if (reading->share_count == HW_FLEET_SITES)
		return NULL;
	calls[reading->share_count] = call;
	return &reading->shares[reading->share_count++];
}

static void share_out_growth(struct hw_reading *reading, const struct hw_call **calls,
			     const struct hw_finding *finding)
{
	double whole = 0;

	for (size_t i = 0; i < finding->site_count; i++)
		whole += finding->sites[i].weight;
	for (size_t i = 0; i < finding->site_count; i++) {
		struct hw_share *share = share_of(reading, calls, finding->sites[i].call);

		if (share)
			share->amounts[HW_ASPECT_GROWTH] += finding->bytes_per_second *
							    finding->sites[i].weight /
							    fmax(fmax(whole, finding->bytes), 1);
	}
}

static double weigh_held(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].live_bytes + profile->buckets[bucket].pinned_bytes;
}

static void share_out_size(struct hw_reading *reading, const struct hw_call **calls,
			   const struct hw_profile *profile)
{
	struct hw_site sites[HW_FLEET_SITES + 1];
	size_t count = hw_sites_top(profile, &(struct hw_ranking){ weigh_held, .is_whole = true },
				    sites, HW_FLEET_SITES + 1);

	for (size_t i = 0; i < count; i++) {
		struct hw_share *share = share_of(reading, calls, sites[i].call);

		if (share)
			share->amounts[HW_ASPECT_SIZE] = sites[i].weight;
		else
			reading->unlisted_bytes = fmax(reading->unlisted_bytes, sites[i].weight);
	}
}

void hw_reading_take(struct hw_reading *reading, const struct hw_call *calls[HW_FLEET_SITES],
		     const struct hw_profile *profile, const struct hw_verdict *verdict)
{
	double growth = growth_in_instance(verdict);

	*reading = (struct hw_reading){
		.cause = verdict->cause,
		.growing = growth > 0,
		.finding_bytes = verdict->finding_count ? verdict->findings[0].bytes : 0,
		.rss_bytes = (double)verdict->end->rss_bytes,
		.pss_bytes = verdict->pss_bytes,
		.pss_seconds = profile->pss_seconds,
		.census_shared_bytes = verdict->end->shared_bytes,
		.bytes_per_second = growth > 0 ? growth : drift_of(profile, verdict),
		.least_bytes_per_second = verdict->cause == HW_INCONCLUSIVE
						  ? 0
						  : verdict->least_leak_bytes_per_second,
	};
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		reading->ledger[term] = (double)verdict->end->ledger[term];
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].growing)
			share_out_growth(reading, calls, &verdict->findings[i]);
	share_out_size(reading, calls, profile);
}
