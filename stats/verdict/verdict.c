#include "stats/verdict/verdict.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/inquiry.h"

static int (*const providers[])(struct hw_inquiry *) = {
	hw_find_mapped,    hw_find_copying,       hw_find_processes, hw_find_runaway,
	hw_find_growth,    hw_find_fragmentation, hw_find_dirty,     hw_find_allocator,
	hw_find_container, hw_find_swings,        hw_find_churn,
};

static enum hw_doubt why_not_judged(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;

	if (profile->recording->facts[HW_FACT_BYPASSED] != HW_BYPASS_NONE &&
	    (!hw_recording_arrival(profile->recording) ||
	     (inquiry->seconds < HW_LEAST_SECONDS && !inquiry->verdict->death.killed)))
		return HW_DOUBT_BYPASSED;
	if (profile->recording->facts[HW_FACT_FOLDED])
		return HW_DOUBT_FOLDED;
	if (inquiry->seconds < HW_LEAST_SECONDS)
		return HW_DOUBT_TOO_SHORT;
	if (hw_has_few_snapshots(profile))
		return HW_DOUBT_FEW_SNAPSHOTS;
	return inquiry->rss_bytes <= 0 ? HW_DOUBT_NO_RSS : HW_DOUBT_NONE;
}

static void measure_sampling(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const uint64_t *gauges = profile->end.gauges;
	struct hw_verdict *verdict = inquiry->verdict;
	double allocated = 0;

	verdict->virtual_bytes = (double)gauges[HW_GAUGE_VIRTUAL];
	verdict->pss_bytes = profile->pss_bytes;
	verdict->overhead_percent =
		100 * (double)gauges[HW_GAUGE_COST_US] /
		fmax(fmax((double)gauges[HW_GAUGE_CPU_US], 1e6 * verdict->end->seconds), 1);
	verdict->recorder_bytes = (double)gauges[HW_GAUGE_RECORDER];
	verdict->samples = (double)gauges[HW_GAUGE_SAMPLE_COUNT];
	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++)
		if (HW_LIVE_KINDS >> profile->recording->buckets[bucket].memory_kind & 1)
			allocated += (double)profile->end.counts[bucket][HW_COUNT_LIVE_BYTES] +
				     (double)profile->end.counts[bucket][HW_COUNT_FREED_BYTES];
	verdict->mean_interval_bytes = allocated / fmax(verdict->samples, 1);
}

static double weigh_live(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].live_bytes;
}

static void measure_holders(const struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;

	if (hw_profile_misses_frees(inquiry->profile))
		return;
	verdict->holder_count =
		hw_sites_top(inquiry->profile, &(struct hw_ranking){ weigh_live, .is_whole = true },
			     verdict->holders, sizeof verdict->holders / sizeof *verdict->holders);
	while (verdict->holder_count > 0 &&
	       verdict->holders[verdict->holder_count - 1].weight < inquiry->rss_bytes / 50)
		verdict->holder_count--;
}

/* What the findings leave unanswered. */
static enum hw_doubt doubt_of(const struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_finding *first = verdict->finding_count ? verdict->findings : NULL;
	size_t warm = profile->warm_point, last = profile->point_count - 1;
	double untested_bytes = verdict->managed.unproven_bytes;

	if ((profile->is_held_by_quota ||
	     (verdict->managed.counts_survivors && verdict->managed.at_limit)) &&
	    !verdict->death.killed &&
	    (!first || first->cause == HW_CACHE ||
	     (!first->growing && first->threat_bytes < inquiry->rss_bytes / 2)))
		return HW_DOUBT_FULL;
	if (!first && profile->suspended_seconds > inquiry->seconds / 2)
		return HW_DOUBT_SUSPENDED;
	if ((!first || (first->cause != HW_LEAK && first->threat_bytes < untested_bytes)) &&
	    hw_is_material(inquiry, untested_bytes, HW_MATERIAL_SHARE / 4))
		return HW_DOUBT_UNCOLLECTED;
	if (verdict->surge.term == hw_profile_data_term(profile) && verdict->surge.bytes > 0 &&
	    (!first || (first->cause != HW_LEAK && first->cause != HW_WORKLOAD &&
			verdict->surge.bytes > 2 * first->threat_bytes)))
		return HW_DOUBT_SURGE;
	if (hw_profile_is_opaque(profile))
		return HW_DOUBT_OPAQUE;
	if (hw_has_own_allocator(inquiry))
		return HW_DOUBT_OWN_ALLOCATOR;
	if (first)
		return HW_DOUBT_NONE;
	if (hw_is_material(inquiry, fabs((double)inquiry->ledger[HW_UNEXPLAINED]),
			   HW_EXPECTED_SHARE))
		return HW_DOUBT_UNEXPLAINED;
	if (verdict->death.killed)
		return HW_DOUBT_UNSEEN_DEATH;
	if (hw_is_material(inquiry, verdict->moving_dirty_bytes + verdict->decaying_dirty_bytes,
			   HW_LEVEL_MAPPED_SHARE))
		return HW_DOUBT_DIRTY;
	if (verdict->end->flow.allocations <= profile->points[warm]->flow.allocations &&
	    profile->point_cpu_seconds[last] - profile->point_cpu_seconds[warm] <
		    pow(HW_IDLE_SHARE, 2) * inquiry->seconds)
		return HW_DOUBT_IDLE;
	return hw_recording_is_transplanted(profile->recording) ? HW_DOUBT_TRANSPLANTED
								: HW_DOUBT_NONE;
}

/* To be sure that nothing is wrong. Growth that could have gone unseen must be too small to matter.
 */
static bool saw_enough(const struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;

	return verdict->doubt == HW_DOUBT_NONE && !inquiry->growth_passed_over &&
	       !hw_profile_is_partial(inquiry->profile) &&
	       !hw_is_material(inquiry, verdict->least_leak_bytes_per_second * inquiry->seconds,
			       HW_MATERIAL_SHARE) &&
	       inquiry->seconds >= HW_SURE_FACTOR * HW_LEAST_SECONDS &&
	       inquiry->profile->point_count >= HW_SURE_FACTOR * HW_LEAST_SNAPSHOTS;
}

static void conclude(const struct hw_inquiry *inquiry, bool judged)
{
	struct hw_verdict *verdict = inquiry->verdict;

	if (judged)
		verdict->doubt = doubt_of(inquiry);

	bool grew = verdict->doubt == HW_DOUBT_SURGE || verdict->doubt == HW_DOUBT_UNCOLLECTED;
	bool may_leak =
		grew || verdict->doubt == HW_DOUBT_FULL || verdict->doubt == HW_DOUBT_SUSPENDED;
	if (verdict->finding_count > 0 && !may_leak) {
		verdict->cause = verdict->findings->cause;
		verdict->shape = verdict->findings->shape;
		verdict->confidence = verdict->findings->confidence;
	} else if (!judged || may_leak || verdict->doubt == HW_DOUBT_UNEXPLAINED ||
		   verdict->death.by_oom) {
		verdict->cause = HW_INCONCLUSIVE;
		verdict->shape = grew ? HW_GROWING : HW_LEVEL;
	} else {
		verdict->cause = HW_HEALTHY;
		verdict->confidence = saw_enough(inquiry) ? HW_HIGH : HW_MEDIUM;
	}
}

int hw_verdict_reach(struct hw_verdict *verdict, const struct hw_profile *profile,
		     const struct hw_setting *setting)
{
	const struct hw_snapshot *end = hw_profile_last(profile);
	struct hw_inquiry inquiry = {
		.profile = profile,
		.setting = setting,
		.verdict = verdict,
		.ledger = end->ledger,
		.rss_bytes = (double)end->rss_bytes,
		.seconds = hw_profile_seconds(profile),
		.claims = calloc(profile->attribution->call_site_count + 1, sizeof *inquiry.claims),
	};
	int error = 0;

	if (!inquiry.claims)
		return -ENOMEM;
	for (size_t call_site = 0; call_site < profile->attribution->call_site_count; call_site++)
		inquiry.claims[call_site].cause = HW_HEALTHY;
	memset(verdict, 0, sizeof *verdict);
	verdict->end = end;
	verdict->from_seconds = profile->snapshots->seconds;
	verdict->seconds = inquiry.seconds;
	verdict->operations = end->operations - profile->snapshots->operations;

	measure_sampling(&inquiry);
	measure_holders(&inquiry);
	hw_measure_sizes(&inquiry);
	hw_managed_of(&verdict->managed, profile);
	hw_measure_peak(&inquiry);
	hw_measure_outside(&inquiry);
	hw_measure_container(&inquiry);
	hw_measure_end(&inquiry);
	hw_admit_unseen(&inquiry, hw_least_leak_bytes(&inquiry));

	verdict->doubt = why_not_judged(&inquiry);
	bool judged = verdict->doubt == HW_DOUBT_NONE;
	for (size_t i = 0; judged && i < sizeof providers / sizeof *providers && !error; i++)
		error = providers[i](&inquiry);
	/* However short its life was, a process that was killed may show what it died of. */
	if (!judged && verdict->doubt != HW_DOUBT_BYPASSED)
		error = hw_find_runaway(&inquiry);
	conclude(&inquiry, judged);
	hw_measure_retention(&inquiry);
	hw_measure_limit(&inquiry);
	free(inquiry.claims);
	return error;
}

const struct hw_finding *hw_verdict_finding(const struct hw_verdict *verdict, enum hw_cause cause)
{
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].cause == cause)
			return &verdict->findings[i];
	return NULL;
}

unsigned hw_verdict_gates(const struct hw_verdict *verdict)
{
	unsigned gates = 1u << verdict->cause | (unsigned)verdict->death.killed << HW_GATE_KILLED;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		gates |= 1u << finding->cause |
			 (finding->cause == HW_NON_HEAP && finding->growing ? 1u << HW_LEAK : 0);
	return gates;
}
