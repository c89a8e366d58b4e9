/* Live bytes that rise and come back down: waves, and peaks that may fall between snapshots. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/churn/sawtooth.h"
#include "stats/runtimes.h"
#include "stats/verdict/inquiry.h"

/* A site may both leak and swing, so these claims are apart from the inquiry's. */
static int rank_swinging_sites(const struct hw_inquiry *inquiry, double total_bytes,
			       struct hw_finding *finding)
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
	hw_finding_scale_sites(finding, finding->bytes / total_bytes);
	free(apart.claims);
	return 0;
}

static struct hw_finding waves_of(struct hw_inquiry *inquiry, const struct hw_trend *swing)
{
	struct hw_sawtooth sawtooth;
	struct hw_trend trend = *swing;
	/* The trend sees few points, in which teeth may pass for waves. A collector's are garbage.
	 */
	bool has_teeth = !inquiry->verdict->managed.known &&
			 hw_sawtooth_find(&sawtooth, inquiry->profile) == 0 &&
			 sawtooth.amplitude_bytes > swing->swing_bytes / 2;

	if (has_teeth) {
		trend.falls = sawtooth.drops;
		trend.period_seconds = sawtooth.period_seconds;
		trend.swing_bytes = sawtooth.amplitude_bytes;
	}

	/* Blocks that are never touched swing without moving RSS. */
	double bytes = fmin(trend.swing_bytes,
			    inquiry->verdict->peak.rss_bytes - (double)inquiry->ledger[HW_FILES]);
	struct hw_finding finding = hw_finding_of(inquiry, HW_WORKLOAD, HW_SWINGS, bytes, &trend);
	finding.shape = has_teeth ? HW_SAWTOOTH : HW_WAVES;
	finding.growing = false;
	finding.bytes_per_second = 0;
	finding.confidence =
		swing->falls >= HW_LEAST_STEPS &&
				hw_recording_arrival(inquiry->profile->recording) != HW_WATCHED
			? HW_HIGH
			: HW_MEDIUM;
	return finding;
}

static double weigh_fallen(const struct hw_profile *profile, size_t id, const void *at_peak_rss)
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];

	return *(const bool *)at_peak_rss
		       ? bucket->bytes_near_peak_rss - bucket->live_bytes
		       : bucket->warm_peak_bytes - fmin(bucket->live_bytes, bucket->warm_bytes);
}

/* The data that is there now, and what was outside the heap both now and at the peak of RSS. */
static double lasting_bytes(const struct hw_inquiry *inquiry)
{
	const int64_t *now = inquiry->ledger, *then = inquiry->profile->peak_snapshot->ledger;
	enum hw_term data = hw_profile_data_term(inquiry->profile);
	int64_t bytes = now[data];

	for (enum hw_term term = HW_STACKS; term <= HW_PROFILER; term++)
		bytes += term == data ? 0 : MIN(now[term], then[term]);
	return (double)bytes;
}

/* Live bytes that came and went, even if no snapshot caught them. */
static struct hw_finding peaks_of(const struct hw_inquiry *inquiry, const struct hw_trend *swing)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_peak *peak = &inquiry->verdict->peak;
	struct hw_series highest = inquiry->total;
	struct hw_trend trend;

	/* Garbage that waited for a collection was no load. */
	for (size_t point = 0; !inquiry->verdict->managed.known && point + 1 < highest.count;
	     point++)
		highest.bytes[point] += profile->point_excess_bytes[point];
	hw_trend_of(&highest, HW_MATERIAL_BYTES, &trend);

	/* Blocks that are never touched come and go without moving RSS. */
	double bytes =
		fmin(fmax(trend.swing_bytes, swing->swing_bytes),
		     peak->rss_bytes - fmin(lasting_bytes(inquiry) - swing->above_floor_bytes,
					    inquiry->rss_bytes));
	/* What a program loaded as it started, and has let go of since, never rose. */
	if (hw_series_greatest_rise(&highest) < HW_EPISODE_RATE_SHARE * bytes)
		bytes = 0;

	struct hw_finding finding = hw_finding_of(inquiry, HW_WORKLOAD, HW_PEAK, bytes,
						  &(struct hw_trend){ .falls = trend.falls });
	finding.shape = HW_SPIKE;
	/* What was there at the highest RSS is not mixed up with what start-up let go of. */
	bool at_peak_rss = peak->maker == HW_PEAK_SITE &&
			   peak->seconds > profile->point_seconds[profile->warm_point];
	hw_finding_rank_sites(inquiry, &finding,
			      &(struct hw_ranking){ weigh_fallen, .context = &at_peak_rss });
	return finding;
}

/* Teeth hold half their height on average, and the last of them has not been collected yet. */
static bool is_collected(const struct hw_profile *profile, const struct hw_finding *waves)
{
	const struct hw_call *call = waves->site_count ? waves->sites->call : NULL;
	double kib_ms =
		(double)profile->end.gauges[HW_GAUGE_COLLECTED_KIB_MS] -
		(double)profile->point_gauges[profile->warm_point][HW_GAUGE_COLLECTED_KIB_MS];

	return call && (hw_runtime_defers_frees(hw_runtime_of(call->module, NULL, 0)) ||
			kib_ms * HW_KIB / 1e3 > waves->bytes / 5 * hw_profile_seconds(profile));
}

int hw_find_swings(struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_finding *leak = hw_verdict_finding(verdict, HW_LEAK);
	struct hw_trend swing;

	if (hw_verdict_finding(verdict, HW_WORKLOAD))
		return 0;
	hw_trend_of(&inquiry->total, HW_MATERIAL_BYTES, &swing);

	/* One fall is a wave only if the next has begun. */
	struct hw_finding finding = peaks_of(inquiry, &swing);
	bool waves =
		(swing.falls > 1 || (swing.falls && swing.risen_bytes > swing.swing_bytes / 4)) &&
		swing.swing_bytes > finding.bytes / 2 && swing.crest_share > HW_MATERIAL_SHARE;
	if (waves)
		finding = waves_of(inquiry, &swing);
	if (waves && rank_swinging_sites(inquiry, swing.swing_bytes, &finding) != 0)
		return -ENOMEM;
	finding.live.may_be_garbage = waves && is_collected(inquiry->profile, &finding);
	if (hw_managed_claim(&verdict->managed, verdict->managed.swing_bytes, &finding) ||
	    finding.live.may_be_garbage)
		finding.confidence = HW_MEDIUM;
	/* What fell with a thread that ran out of memory did not come down by itself. */
	if (verdict->managed.exhausted_count > 0)
		finding.confidence = HW_LOW;
	/* A buffer that moves is there twice for a moment. */
	if (leak && leak->kind == HW_GROWING_BUFFER &&
	    (!finding.site_count || finding.sites->call == leak->sites->call))
		return 0;

	/*
	 * Waste that it left behind is counted already. What came once, or is no reason for growth
	 * beside something that grew, is a lesser threat than what stays.
	 */
	bool lesser = !waves && finding.trend.falls < 2;
	finding.threat_bytes = finding.bytes;
	for (const struct hw_finding *other = verdict->findings;
	     other < verdict->findings + verdict->finding_count; other++) {
		lesser |= other->growing || other->cause == HW_CACHE;
		if (other->cause == HW_FRAGMENTATION || other->kind == HW_DIRTY_PAGES)
			finding.threat_bytes -= other->bytes;
	}
	/* Waves matter no less for the dirty pages that they have added to RSS. */
	double own_share = waves ? 1 - verdict->moving_dirty_bytes / inquiry->rss_bytes : 1;
	if (!hw_is_material(inquiry, finding.threat_bytes - inquiry->garbage_bytes,
			    own_share * HW_EXPECTED_SHARE))
		return 0;
	finding.threat_bytes /= lesser ? 4 : 1;
	hw_finding_add(inquiry, &finding);
	return 0;
}
