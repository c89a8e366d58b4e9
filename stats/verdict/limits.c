/* What stands beside the ledger: the peak, the container, and the limit. */
#include <math.h>

#include "stats/verdict/rules.h"

static double weigh_near_peak(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].bytes_near_peak_rss;
}

/* The maker must account for a good part of what has gone since. */
static void find_maker(const struct hw_inquiry *inquiry, struct hw_peak *peak)
{
	const int64_t *then = inquiry->profile->peak_snapshot->ledger, *now = inquiry->ledger;
	double least_bytes = (peak->rss_bytes - inquiry->rss_bytes) / 4, freed_bytes = 0;

	for (size_t i = 0; i < peak->site_count; i++)
		freed_bytes += fmax(peak->sites[i].weight - peak->sites[i].live_bytes, 0);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		if (then[term] > 0 && then[term] - now[term] > then[peak->term] - now[peak->term])
			peak->term = term;

	double fallen_bytes = (double)(then[peak->term] - now[peak->term]);
	if (freed_bytes >= fmax(least_bytes, peak->term == HW_LIVE ? 0 : fallen_bytes / 2)) {
		peak->maker = HW_PEAK_SITE;
		peak->maker_bytes = peak->sites->weight;
	} else if (fallen_bytes >= least_bytes) {
		peak->maker = HW_PEAK_TERM;
		peak->maker_bytes = (double)then[peak->term];
		if (hw_mapping_most_fallen(inquiry->profile, peak->term, &peak->mapping) &&
		    peak->mapping.site.peak_bytes - peak->mapping.site.live_bytes >=
			    fallen_bytes / 2) {
			peak->maker = HW_PEAK_MAPPING;
			peak->maker_bytes = fmin(peak->maker_bytes, peak->mapping.site.peak_bytes);
		}
	}
}

void hw_measure_peak(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_peak *peak = &inquiry->verdict->peak;
	struct hw_site *sites = peak->sites;

	peak->rss_bytes = profile->peak_rss_bytes;
	peak->seconds = profile->peak_snapshot->seconds;
	peak->notable = hw_is_material(inquiry, peak->rss_bytes - inquiry->rss_bytes, 0.2);
	peak->site_count =
		hw_sites_top(profile, &(struct hw_ranking){ weigh_near_peak, NULL, false }, sites,
			     HW_FINDING_SITES);
	while (peak->site_count > 1 && sites[peak->site_count - 1].weight < sites[0].weight / 100)
		peak->site_count--;

	/* Of the sites at a peak that has passed, the one that let go of most made it. */
	for (size_t i = 1; i < peak->site_count; i++) {
		double gone = sites[i].weight - sites[i].live_bytes;

		if (gone > sites[0].weight - sites[0].live_bytes && gone > sites[i].weight / 2 &&
		    hw_is_material(inquiry, gone, 0.1)) {
			struct hw_site maker = sites[i];

			memmove(sites + 1, sites, i * sizeof *sites);
			sites[0] = maker;
		}
	}
	if (peak->notable)
		find_maker(inquiry, peak);
}

static void measure_container(const struct hw_inquiry *inquiry, struct hw_container *container)
{
	const struct hw_profile *profile = inquiry->profile;
	const uint64_t *gauges = profile->end.gauges, *facts = profile->recording->facts;
	double ours = (double)gauges[HW_GAUGE_RSS_ANONYMOUS] + (double)gauges[HW_GAUGE_RSS_SHARED];

	container->known = gauges[HW_GAUGE_CGROUP_USAGE] > 0;
	if (!container->known)
		return;
	/* The cgroup is read less often than RSS is, so it is brought up to date by RSS. */
	container->usage_bytes = fmax((double)gauges[HW_GAUGE_CGROUP_USAGE] + inquiry->rss_bytes -
					      profile->rss_at_cgroup_reading,
				      0);
	container->page_cache_bytes = (double)gauges[HW_GAUGE_CGROUP_CACHE];
	container->kernel_bytes = (double)gauges[HW_GAUGE_CGROUP_KERNEL];
	container->other_bytes = fmax(container->usage_bytes - container->page_cache_bytes -
					      container->kernel_bytes - ours,
				      0);
	container->oom_kills = (double)gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] +
			       (facts[HW_FACT_KILLED_BY_OOM] != 0);
}

void hw_measure_limit(struct hw_inquiry *inquiry, double limit_bytes)
{
	struct hw_verdict *verdict = inquiry->verdict;
	struct hw_limit *limit = &verdict->limit;
	double bytes_per_second = 0, most_per_second = 0;

	measure_container(inquiry, &verdict->container);
	limit->from_cgroup = limit_bytes == 0;
	limit->bytes = limit->from_cgroup
			       ? (double)inquiry->profile->end.gauges[HW_GAUGE_CGROUP_LIMIT]
			       : limit_bytes;

	/* The kernel drops page cache before it kills. */
	double used = limit->from_cgroup && verdict->container.known
			      ? verdict->container.usage_bytes - verdict->container.page_cache_bytes
			      : inquiry->rss_bytes;
	limit->headroom_bytes = limit->bytes - fmax(used, 0);
	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++) {
		bytes_per_second += finding->resident_bytes_per_second;
		most_per_second += finding->growing ? 1.5 * finding->bytes_per_second : 0;
	}

	/* Rounding and metadata grow with a leak, and waste may grow with no effect on RSS. */
	const struct hw_snapshot *middle =
		inquiry->profile->points[inquiry->profile->point_count / 2];
	double rss_per_second = (inquiry->rss_bytes - (double)middle->rss_bytes) /
				fmax(verdict->end->seconds - middle->seconds, 1e-3);
	if (rss_per_second > most_per_second / 50)
		bytes_per_second = fmax(bytes_per_second, fmin(rss_per_second, most_per_second));
	limit->seconds_left =
		bytes_per_second > 0 ? fmax(limit->headroom_bytes, 0) / bytes_per_second : -1;
}
