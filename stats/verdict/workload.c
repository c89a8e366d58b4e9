/* Workload: live bytes that rise with the load and come back down. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define SWING_SHARE 0.2

static double peak_of(const struct hw_bucket_profile *bucket)
{
	return bucket->peak_bytes;
}

static void report_waves(struct hw_inquiry *inquiry, double bytes)
{
	const struct hw_trend *swing = &inquiry->swing;
	struct hw_finding *finding = hw_finding_add(inquiry, HW_WORKLOAD, bytes);

	finding->shape = swing->shape == HW_SAWTOOTH ? HW_SAWTOOTH : HW_WAVES;
	bool troughs_rose = swing->trough_rise_bytes > swing->swing_bytes / 4;

	finding->confidence = troughs_rose ? HW_LOW : swing->falls >= 3 ? HW_HIGH : HW_MEDIUM;
	hw_finding_rank_claimed(inquiry, finding, peak_of);
	snprintf(finding->summary, sizeof finding->summary,
		 "Live memory from %s swings by %s with the load, and comes back down.",
		 HW_CULPRIT(inquiry, finding), HW_BYTES(swing->swing_bytes));
	if (swing->falls > 1)
		hw_line(&finding->evidence, "It fell back %u times, about every %s, by up to %s.",
			swing->falls, HW_SECONDS(swing->period_seconds),
			HW_BYTES(swing->swing_bytes));
	else
		hw_line(&finding->evidence, "It fell back once, by %s, and has risen since.",
			HW_BYTES(swing->swing_bytes));
	if (troughs_rose)
		hw_line(&finding->evidence,
			"Its troughs rose by %s, too few or too unevenly to call a leak. A longer "
			"run would tell.",
			HW_BYTES(swing->trough_rise_bytes));
	else
		hw_line(&finding->evidence,
			"Its troughs show no steady rise. The run ends %s above them.",
			HW_BYTES(swing->above_floor_bytes));
	hw_line(&finding->advice,
		"To lower the crests, cap how much %s has in flight: fewer "
		"requests at once, smaller batches, or streaming.",
		HW_CULPRIT(inquiry, finding));
}

static void report_spike(struct hw_inquiry *inquiry, double bytes)
{
	const struct hw_peak *peak = &inquiry->verdict->peak;
	struct hw_finding *finding = hw_finding_add(inquiry, HW_WORKLOAD, bytes);

	finding->shape = HW_SPIKE;
	finding->confidence = HW_MEDIUM;
	finding->site_count = peak->site_count;
	memcpy(finding->sites, peak->sites, sizeof peak->sites);
	snprintf(finding->summary, sizeof finding->summary,
		 "Live memory from %s rose by %s once, and came back down.",
		 HW_CULPRIT(inquiry, finding), HW_BYTES(bytes));
	hw_line(&finding->evidence,
		"The kernel's high-water mark is %s, set at about %s. RSS is now %s.",
		HW_BYTES(peak->rss_bytes), HW_SECONDS(peak->seconds), HW_BYTES(inquiry->rss_bytes));
	hw_line(&finding->advice,
		"It is the peak that gets a process killed. Have %s work in smaller pieces, or cap "
		"the size of its input.",
		HW_CULPRIT(inquiry, finding));
}

/* Live bytes that were there at the peak and are gone, even if no snapshot caught them. */
static double spike_bytes(const struct hw_inquiry *inquiry)
{
	const struct hw_peak *peak = &inquiry->verdict->peak;
	const struct hw_profile *profile = inquiry->profile;
	double gone = 0, before = (double)profile->points[profile->warm_point]->rss_bytes;

	if (peak->seconds <= profile->point_seconds[profile->warm_point])
		return 0;
	for (size_t i = 0; i < peak->site_count; i++)
		gone += peak->sites[i].weight - peak->sites[i].live_bytes;
	/* Garbage that waited for a collection was no load. */
	if (inquiry->verdict->script.known)
		gone = fmin(gone, 2 * inquiry->swing.swing_bytes);
	return fmin(gone, peak->rss_bytes - fmin(before, inquiry->rss_bytes));
}

/* Beside another finding, a swing that no site shows is what is left of subtracting that one. */
static bool swings_at_sites(const struct hw_inquiry *inquiry)
{
	double bytes = 0;

	for (size_t call_site = 0; call_site < inquiry->profile->attribution->call_site_count;
	     call_site++)
		bytes += inquiry->claims[call_site].cause == HW_WORKLOAD
				 ? inquiry->claims[call_site].bytes
				 : 0;
	return bytes > inquiry->swing.swing_bytes / 2;
}

void hw_rule_workload(struct hw_inquiry *inquiry)
{
	const struct hw_trend *swing = &inquiry->swing;
	struct hw_finding *leak = hw_finding_of(inquiry, HW_LEAK);
	bool alone = inquiry->verdict->finding_count == 0;
	/* Blocks that are never touched swing without moving RSS. */
	double resident_swing = fmin(swing->swing_bytes, inquiry->verdict->peak.rss_bytes -
								 (double)inquiry->ledger[HW_FILES]);
	double held =
		fmin(swing->above_floor_bytes + inquiry->moving_dirty_bytes, inquiry->rss_bytes);

	if (swing->falls > 0 && swing->shape != HW_SPIKE && (alone || swings_at_sites(inquiry)) &&
	    hw_is_material(inquiry, resident_swing, SWING_SHARE)) {
		/* What comes back down is no reason for growth, and must not outrank one that is.
		 */
		if (leak && held >= leak->bytes)
			hw_line(&leak->evidence,
				"Other live memory swings by %s with the load, and does come back "
				"down.",
				HW_BYTES(swing->swing_bytes));
		else if (alone || hw_is_material(inquiry, held, SWING_SHARE))
			report_waves(inquiry, alone ? fmax(held, resident_swing) : held);
	} else if (alone && hw_is_material(inquiry, spike_bytes(inquiry), SWING_SHARE)) {
		report_spike(inquiry, spike_bytes(inquiry));
	}
}
