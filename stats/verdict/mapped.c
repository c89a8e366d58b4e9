/* Memory that never passed through malloc. The accounts are the ledger's terms outside the heap. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/runtimes.h"
#include "stats/verdict/inquiry.h"

/* Every program has code and stacks, and pages more of them in as it runs: code most of all. */
static const struct account {
	enum hw_kind kind;
	enum hw_term term;
	double coarseness;
} accounts[] = {
	{ HW_ANONYMOUS_MAPPINGS, HW_OTHER_ANONYMOUS, 1 },
	{ HW_THREAD_STACKS, HW_STACKS, 1 },
	{ HW_MAPPED_FILES, HW_FILES, HW_COARSE_FACTOR },
};

struct owners {
	struct hw_mapping *mappings;
	size_t count;
};

/* A collected heap has findings of its own. */
static void leave_out_managed(const struct hw_inquiry *inquiry, struct hw_mapped_facts *facts,
			      struct hw_series *series)
{
	const struct hw_profile *profile = inquiry->profile;
	double last_bytes = hw_profile_last(profile)->managed_resident_bytes;

	facts->managed_bytes = hw_managed_explained_bytes(inquiry);
	facts->now_bytes -= facts->managed_bytes;
	for (size_t point = 0; facts->managed_bytes > 0 && point < series->count; point++) {
		double then_bytes = profile->points[point]->managed_resident_bytes;
		double growth = fmin(last_bytes - then_bytes, facts->managed_bytes);

		series->bytes[point] =
			fmax(series->bytes[point] - facts->managed_bytes + growth, 0);
		if (point == series->warm)
			facts->managed_growth_bytes = growth;
	}
}

static void leave_out_shared(const struct hw_profile *profile, struct hw_mapped_facts *facts,
			     struct hw_series *series)
{
	for (size_t point = 0; point < series->count; point++)
		series->bytes[point] -= (double)profile->point_gauges[point][HW_GAUGE_RSS_SHARED];
	facts->now_bytes = series->bytes[series->count - 1];
}

static bool piles_up(const struct hw_inquiry *inquiry, enum hw_term term,
		     const struct owners *owners)
{
	for (const struct hw_mapping *at = owners->mappings; at < owners->mappings + owners->count;
	     at++)
		if (at->owned && !at->has_pools && hw_mapping_term(at) == term &&
		    !(inquiry->verdict->managed.known &&
		      at->runtime == inquiry->verdict->managed.runtime) &&
		    at->late_growth_count > HW_LEAST_STEPS &&
		    fmin(at->site.growth_bytes, 3 * at->late_growth_bytes) >=
			    hw_least_leak_bytes(inquiry) / 2)
			return true;
	return false;
}

/* The bytes of an account that are a finding. */
static double bytes_found(const struct hw_inquiry *inquiry, const struct account *account,
			  const struct owners *owners, double now_bytes,
			  const struct hw_trend *trend)
{
	double least_bytes = HW_COARSE_FACTOR * HW_LEAST_LEAK_BYTES * account->coarseness;
	/* A small rise may be pages in their first use, the more so if it ended with the work. */
	double least_rise = trend->idle_seconds > HW_LEAST_EPISODE_SHARE * inquiry->seconds
				    ? fmax(least_bytes, HW_MATERIAL_SHARE * inquiry->rss_bytes)
				    : least_bytes;

	if (trend->floor == HW_FLOOR_RISING &&
	    (trend->growth_bytes >= least_rise ||
	     (trend->confidence > HW_LOW && piles_up(inquiry, account->term, owners))))
		return fmin(trend->growth_bytes, now_bytes);

	bool is_data = account->term == HW_OTHER_ANONYMOUS &&
		       hw_unread_runtime_of(inquiry->profile->recording);
	if (!is_data && now_bytes >= HW_LEVEL_MAPPED_BYTES * account->coarseness &&
	    hw_is_material(inquiry, now_bytes, HW_LEVEL_MAPPED_SHARE))
		return now_bytes;

	double moved = (trend->floor == HW_FLOOR_LEVEL ? 0 : trend->growth_bytes) +
		       (trend->falls > 1 ? trend->swing_bytes : trend->above_floor_bytes);
	if (moved >= HW_COARSE_FACTOR * least_bytes &&
	    hw_is_material(inquiry, moved, HW_MATERIAL_SHARE))
		return fmin(moved, now_bytes);
	if (trend->floor == HW_FLOOR_RISING)
		hw_admit_unseen(inquiry, least_rise);
	return 0;
}

bool hw_has_own_allocator(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_snapshot *warm = profile->points[profile->warm_point],
				 *end = inquiry->verdict->end;
	double anonymous =
		(double)inquiry->ledger[HW_OTHER_ANONYMOUS] - hw_managed_explained_bytes(inquiry);

	return hw_is_material(inquiry, anonymous, HW_LEVEL_MAPPED_SHARE) &&
	       end->flow.allocated_bytes - warm->flow.allocated_bytes < HW_IDLE_SHARE * anonymous;
}

/* What such an allocator maps is a heap, of which nothing is known but its size. */
static void look_for_allocator(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_attribution *attribution = inquiry->profile->attribution;
	const struct hw_mapping *owner = &finding->mapped.owner;

	if (!finding->mapped.has_owner || !owner->owned || owner->runtime ||
	    !attribution->namer.allocator_of)
		return;

	const struct hw_call *call =
		hw_stack_next(attribution, owner->site.stack, &(struct hw_stack_place){ 0, 0 });
	finding->mapped.allocator =
		call ? attribution->namer.allocator_of(attribution->recording, call) : NULL;
	if (finding->mapped.allocator)
		finding->confidence = HW_LOW;
}

/* Stacks are measured seldom, but threads are counted at every snapshot. Returns their first
 * number, if they pile up. */
static double follow_threads(const struct hw_profile *profile, double now_bytes,
			     struct hw_trend *stacks)
{
	struct hw_series threads;
	struct hw_trend trend;

	hw_profile_series(profile, &threads);
	for (size_t point = 0; point < threads.count; point++)
		threads.bytes[point] = (double)profile->point_gauges[point][HW_GAUGE_THREAD_COUNT];
	hw_trend_of(&threads, HW_LEAST_STEPS, &trend);
	if (trend.floor != HW_FLOOR_RISING || stacks->floor == HW_FLOOR_LEVEL)
		return 0;
	if (stacks->floor != HW_FLOOR_RISING) {
		double each_bytes = now_bytes / fmax(threads.bytes[threads.count - 1], 1);

		*stacks = trend;
		stacks->growth_bytes *= each_bytes;
		stacks->bytes_per_second *= each_bytes;
	}
	stacks->confidence = MAX(stacks->confidence, trend.confidence);
	return threads.bytes[threads.warm];
}

/* Between two waves, what is left says little of them. */
static void blame_swings(const struct hw_inquiry *inquiry, const struct account *account,
			 struct hw_finding *finding)
{
	struct hw_mapping fallen;

	finding->bytes = finding->threat_bytes = finding->trend.swing_bytes;
	if (!hw_mapping_most_fallen(inquiry->profile, account->term, &fallen) ||
	    fallen.site.peak_bytes < finding->bytes / 2)
		return;
	fallen.site.weight = fmin(fallen.site.peak_bytes, finding->bytes);
	fallen.site.weight_range = hw_interval_of(fallen.site.weight, 0);
	finding->mapped.owner = fallen;
	finding->mapped.has_owner = true;
	finding->sites[0] = fallen.site;
	finding->site_count = 1;
}

static void judge(struct hw_inquiry *inquiry, const struct account *account,
		  const struct owners *owners)
{
	struct hw_mapped_facts facts = { .now_bytes = (double)inquiry->ledger[account->term] };
	const struct hw_verdict *verdict = inquiry->verdict;
	struct hw_series series;
	struct hw_trend trend;

	hw_profile_term_series(inquiry->profile, 1u << account->term, &series);
	if (account->term == HW_OTHER_ANONYMOUS)
		leave_out_managed(inquiry, &facts, &series);
	if (account->term == HW_FILES && verdict->managed.is_zgc)
		leave_out_shared(inquiry->profile, &facts, &series);
	hw_trend_of(&series, hw_least_leak_bytes(inquiry), &trend);
	if (account->term == HW_STACKS)
		facts.first_threads = follow_threads(inquiry->profile, facts.now_bytes, &trend);

	double bytes = bytes_found(inquiry, account, owners, facts.now_bytes, &trend);
	if (bytes <= 0)
		return;
	if (trend.growth_bytes < HW_MATERIAL_SHARE * bytes)
		trend.floor = HW_FLOOR_LEVEL;

	bool fatal = verdict->death.killed && verdict->surge.bytes > 0 &&
		     verdict->surge.term == account->term;
	if (fatal && trend.floor != HW_FLOOR_RISING) {
		trend.floor = HW_FLOOR_RISING;
		trend.confidence = HW_MEDIUM;
		trend.bytes_per_second = verdict->surge.bytes / verdict->surge.seconds;
	}

	struct hw_finding finding =
		hw_finding_of(inquiry, HW_NON_HEAP, account->kind, bytes, &trend);
	finding.mapped = facts;
	finding.resident_bytes_per_second = finding.bytes_per_second;
	finding.threat_bytes += fatal ? inquiry->rss_bytes : 0;
	/* What was always there is no reason for growth. */
	if (trend.floor == HW_FLOOR_LEVEL && trend.falls == 0)
		finding.threat_bytes /= 4;
	if (account->term == HW_OTHER_ANONYMOUS && finding.confidence == HW_HIGH &&
	    (hw_has_own_allocator(inquiry) ||
	     hw_recording_arrival(inquiry->profile->recording) == HW_WATCHED))
		finding.confidence = HW_MEDIUM;
	finding.mapped.maps_no_more =
		trend.floor != HW_FLOOR_LEVEL && !fatal &&
		verdict->virtual_bytes - (double)inquiry->profile
						 ->point_gauges[series.warm][HW_GAUGE_VIRTUAL] <
			bytes / 2;
	finding.mapped.is_bounded = account->term == HW_FILES && finding.mapped.maps_no_more;
	if (finding.mapped.is_bounded && finding.growing) {
		finding.confidence = MIN(finding.confidence, HW_MEDIUM);
		finding.threat_bytes = bytes;
	}
	if (verdict->operations > 0)
		finding.bytes_per_operation =
			finding.bytes_per_second * inquiry->seconds / verdict->operations;
	hw_blame_mappings(inquiry, &finding, account->term, owners->mappings, owners->count);
	if (!finding.growing && trend.falls > 1 && trend.swing_bytes > 2 * facts.now_bytes)
		blame_swings(inquiry, account, &finding);
	if (account->term == HW_OTHER_ANONYMOUS)
		look_for_allocator(inquiry, &finding);
	hw_finding_add(inquiry, &finding);
}

int hw_find_mapped(struct hw_inquiry *inquiry)
{
	struct owners owners;

	owners.mappings = hw_mappings_list(inquiry->profile, false, &owners.count);
	if (!owners.mappings)
		return -ENOMEM;
	/* That is the program's data and its garbage, in whose room a leak can hide. */
	if (hw_unread_runtime_of(inquiry->profile->recording))
		hw_admit_unseen(inquiry, (double)inquiry->ledger[HW_OTHER_ANONYMOUS] / 2);
	for (size_t i = 0; i < sizeof accounts / sizeof *accounts; i++)
		if (accounts[i].term != hw_profile_data_term(inquiry->profile))
			judge(inquiry, &accounts[i], &owners);
	free(owners.mappings);
	return 0;
}
