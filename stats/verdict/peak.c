/* The peak of RSS: what made it, and whether it recurs. */
#include <math.h>

#include "stats/verdict/inquiry.h"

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

/* A block need not be resident, and a buffer that moves is counted at both its sizes. */
static void keep_within_peak(const struct hw_profile *profile, struct hw_peak *peak)
{
	double most_bytes = peak->rss_bytes - (double)profile->peak_snapshot->ledger[HW_FILES];

	for (struct hw_site *site = peak->sites; site < peak->sites + peak->site_count; site++)
		hw_site_cap(site, most_bytes);
	peak->maker_bytes =
		fmin(peak->maker_bytes, peak->maker == HW_PEAK_SITE ? most_bytes : peak->rss_bytes);
}

/* Snapshots may miss every one of them, but each site's own peak between snapshots is recorded. */
static unsigned count_recurrences(const struct hw_inquiry *inquiry, double height)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_peak *peak = &inquiry->verdict->peak;
	/* A runtime's own heap comes and goes as malloc's does. */
	bool is_outside = peak->maker != HW_PEAK_SITE &&
			  (peak->term == HW_OTHER_ANONYMOUS || peak->term == HW_UNEXPLAINED);
	double lowest = INFINITY, top = 0;
	unsigned count = 0;

	for (size_t point = profile->warm_point; point < profile->point_count; point++) {
		const struct hw_snapshot *at = profile->points[point];
		double live = (double)(is_outside ? at->rss_bytes : at->ledger[HW_LIVE]);

		lowest = fmin(lowest, live);
		if (live + profile->point_excess_bytes[point] > lowest + height / 2)
			top = fmax(top, live + profile->point_excess_bytes[point]);
		/* A leak may lift each trough above the last. */
		if (live < top - height / 2) {
			count++;
			lowest = live;
			top = 0;
		}
	}
	return count;
}

void hw_measure_peak(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_peak *peak = &inquiry->verdict->peak;
	struct hw_site *sites = peak->sites;

	peak->rss_bytes = profile->peak_rss_bytes;
	peak->seconds = profile->peak_snapshot->seconds;
	peak->notable =
		hw_is_material(inquiry, peak->rss_bytes - inquiry->rss_bytes, HW_EXPECTED_SHARE);
	peak->site_count =
		hw_sites_top(profile, &(struct hw_ranking){ weigh_near_peak, .is_whole = true },
			     sites, HW_FINDING_SITES);
	while (peak->site_count > 1 && sites[peak->site_count - 1].weight < sites[0].weight / 100)
		peak->site_count--;

	/* Of the sites at a peak that has passed, the one that let go of most made it. */
	for (size_t i = 1; i < peak->site_count; i++) {
		double gone = sites[i].weight - sites[i].live_bytes;

		if (gone > sites[0].weight - sites[0].live_bytes && gone > sites[i].weight / 2 &&
		    hw_is_material(inquiry, gone, HW_MATERIAL_SHARE)) {
			struct hw_site maker = sites[i];

			memmove(sites + 1, sites, i * sizeof *sites);
			sites[0] = maker;
		}
	}
	if (!peak->notable)
		return;
	find_maker(inquiry, peak);
	keep_within_peak(profile, peak);
	peak->count = count_recurrences(inquiry, peak->rss_bytes - inquiry->rss_bytes);
}
