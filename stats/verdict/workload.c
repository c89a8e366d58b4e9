/* Live bytes that rise and come back down: waves, and peaks that may fall between snapshots. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/churn/sawtooth.h"
#include "stats/verdict/inquiry.h"

/* A site may both leak and swing, so these claims are apart from the inquiry's. */
static int rank_swinging_sites(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_inquiry apart = *inquiry;
	struct hw_trend trend;

	apart.claims = calloc(profile->attribution->call_site_count + 1, sizeof *apart.claims);
	if (!apart.claims)
		return -ENOMEM;

	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		struct hw_claim *claim = &apart.claims[profile->call_sites[slot].call_site];

		hw_trend_of(&profile->call_sites[slot].series, HW_LEAST_LEAK_BYTES / 4, &trend);
		*claim = (struct hw_claim){ HW_WORKLOAD, trend.swing_bytes, 0 };
	}
	hw_finding_rank_claimed(&apart, finding);
	free(apart.claims);
	return 0;
}

static struct hw_finding waves_of(struct hw_inquiry *inquiry, const struct hw_trend *swing)
{
	struct hw_sawtooth sawtooth;
	/* Blocks that are never touched swing without moving RSS. */
	double bytes = fmin(swing->swing_bytes,
			    inquiry->verdict->peak.rss_bytes - (double)inquiry->ledger[HW_FILES]);
	struct hw_finding finding = hw_finding_of(inquiry, HW_WORKLOAD, HW_SWINGS, bytes, swing);

	/* The trend sees few points, in which teeth may pass for waves. */
	finding.shape = hw_sawtooth_find(&sawtooth, inquiry->profile) == 0 &&
					sawtooth.amplitude_bytes > swing->swing_bytes / 2
				? HW_SAWTOOTH
				: HW_WAVES;
	finding.growing = false;
	finding.bytes_per_second = 0;
	finding.confidence = swing->falls >= HW_LEAST_STEPS ? HW_HIGH : HW_MEDIUM;
	return finding;
}

/* Live bytes that were there at the peak and are gone, even if no snapshot caught them. */
static struct hw_finding peak_of(const struct hw_inquiry *inquiry, const struct hw_trend *swing)
{
	const struct hw_peak *peak = &inquiry->verdict->peak;
	const struct hw_profile *profile = inquiry->profile;
	double gone = 0, before = (double)profile->points[profile->warm_point]->rss_bytes;

	for (size_t i = 0; i < peak->site_count; i++)
		gone += peak->sites[i].weight - peak->sites[i].live_bytes;
	/* Garbage that waited for a collection was no load. */
	if (inquiry->verdict->managed.known)
		gone = fmin(gone, 2 * swing->swing_bytes);
	if (peak->seconds <= profile->point_seconds[profile->warm_point] && peak->count == 0)
		gone = 0;

	struct hw_finding finding =
		hw_finding_of(inquiry, HW_WORKLOAD, HW_PEAK,
			      fmin(gone, peak->rss_bytes - fmin(before, inquiry->rss_bytes)),
			      &(struct hw_trend){ .falls = peak->count });
	finding.shape = HW_SPIKE;
	finding.site_count = peak->site_count;
	memcpy(finding.sites, peak->sites, sizeof peak->sites);
	return finding;
}

int hw_find_swings(struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;
	struct hw_trend swing;

	if (hw_verdict_finding(verdict, HW_WORKLOAD))
		return 0;
	hw_trend_of(&inquiry->total, HW_MATERIAL_BYTES, &swing);

	/* One fall is a wave only if the next has begun. */
	struct hw_finding finding = peak_of(inquiry, &swing);
	bool waves =
		(swing.falls > 1 || (swing.falls && swing.risen_bytes > swing.swing_bytes / 4)) &&
		swing.swing_bytes > finding.bytes / 2 && swing.crest_share > HW_MATERIAL_SHARE;
	if (waves)
		finding = waves_of(inquiry, &swing);

	/*
	 * Waste that it left behind is counted already. What came once, or is no reason for growth
	 * beside something that grew, is a lesser threat than what stays.
	 */
	bool lesser = !waves && verdict->peak.count < 2;
	finding.threat_bytes = finding.bytes;
	for (const struct hw_finding *other = verdict->findings;
	     other < verdict->findings + verdict->finding_count; other++) {
		lesser |= other->growing || other->cause == HW_CACHE;
		if (other->cause == HW_FRAGMENTATION || other->kind == HW_DIRTY_PAGES)
			finding.threat_bytes -= other->bytes;
	}
	if (!hw_is_material(inquiry, finding.threat_bytes, HW_EXPECTED_SHARE))
		return 0;
	finding.threat_bytes /= lesser ? 4 : 1;
	if (waves && rank_swinging_sites(inquiry, &finding) != 0)
		return -ENOMEM;
	hw_finding_add(inquiry, &finding);
	return 0;
}
