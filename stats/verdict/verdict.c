#include "stats/verdict/verdict.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/churn/sawtooth.h"
#include "stats/verdict/rules.h"

#define LEAST_SECONDS 1.0
#define LEAST_SNAPSHOTS 5
/* Below these, no finding about a trend has high confidence. */
#define SURE_SECONDS 3.0
#define SURE_SNAPSHOTS 20

const char *const hw_cause_names[HW_CAUSES] = { "leak",          "cache",     "workload",
						"fragmentation", "allocator", "non-heap",
						"churn",         "healthy",   "inconclusive" };
const char *const hw_shape_names[HW_SHAPES] = { "level", "growing",  "plateau", "steps",
						"waves", "sawtooth", "spike" };
const char *const hw_confidence_names[HW_HIGH + 1] = { "low", "medium", "high" };

static void give_up(struct hw_verdict *verdict, const char *reason, const char *next_step)
{
	verdict->cause = HW_INCONCLUSIVE;
	verdict->confidence = HW_LOW;
	snprintf(verdict->summary, sizeof verdict->summary, "%s", reason);
	hw_line(&verdict->evidence, "%s", reason);
	hw_line(&verdict->advice, "%s", next_step);
}

static bool is_mostly_outside(const struct hw_inquiry *inquiry)
{
	const int64_t *ledger = inquiry->ledger;
	double bytes = (double)(ledger[HW_OTHER_ANONYMOUS] + ledger[HW_STACKS] + ledger[HW_FILES]);

	/* The smallest programs are mostly code, which is not material. */
	return bytes > inquiry->rss_bytes / 2 && hw_is_material(inquiry, bytes, 0.5);
}

static bool can_judge(const struct hw_inquiry *inquiry)
{
	static const char *const bypasses[][2] = {
		[HW_BYPASS_OWN_MALLOC] = { "The program has its own allocator built in or "
					   "preloaded, so it did not allocate through heapwhy.",
					   "Build it with the system's malloc or with a shared "
					   "jemalloc, or use its own allocator's profiler." },
		[HW_BYPASS_JEMALLOC_FIRST] = { "jemalloc was loaded ahead of heapwhy, so the "
					       "program did not allocate through heapwhy.",
					       "Put -lheapwhy before -ljemalloc, or libheapwhy.so "
					       "first in LD_PRELOAD." },
		[HW_BYPASS_STATIC] = { "The program is statically linked, so heapwhy's library "
				       "could not be loaded into it.",
				       "Link it dynamically, and record again." },
		[HW_BYPASS_SETUID] = { "The program is setuid or setgid, so the loader would not "
				       "preload heapwhy's library.",
				       "Run it as the user that it would become, or record a copy "
				       "without that bit." },
		[HW_BYPASS_NOT_LOADED] = { "heapwhy's library was not recording in the program "
					   "that ran last.",
					   "Run the real program directly: a launcher may clear "
					   "LD_PRELOAD, or start a static, setuid or 32-bit one." },
	};
	uint64_t bypass = inquiry->profile->recording->facts[HW_FACT_BYPASSED];
	char reason[HW_LINE_BYTES];

	if (bypass != HW_BYPASS_NONE) {
		bypass = bypass > HW_BYPASS_NOT_LOADED ? HW_BYPASS_NOT_LOADED : bypass;
		give_up(inquiry->verdict, bypasses[bypass][0], bypasses[bypass][1]);
	} else if (inquiry->seconds < LEAST_SECONDS) {
		snprintf(reason, sizeof reason, "%s is too short to tell growth from start-up.",
			 HW_SECONDS(inquiry->seconds));
		give_up(inquiry->verdict, reason,
			is_mostly_outside(inquiry)
				? "Record a longer run, of 5 s or more under load. Most of RSS is "
				  "outside the heap: `heapwhy mappings` shows whose it is."
				: "Record a longer run, of 5 s or more under load. `heapwhy sites` "
				  "shows "
				  "what this one allocated.");
	} else if (inquiry->profile->point_count <
		   inquiry->profile->warm_point + LEAST_SNAPSHOTS - 1) {
		snprintf(reason, sizeof reason, "%zu snapshots are too few to show a trend.",
			 inquiry->profile->point_count);
		give_up(inquiry->verdict, reason,
			"Record a longer run, or shorten `interval` or raise `overhead` in "
			"HEAPWHY_CONF.");
	}
	return inquiry->verdict->cause != HW_INCONCLUSIVE;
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
	verdict->samples = (double)gauges[HW_GAUGE_SAMPLE_COUNT];
	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++)
		if (profile->recording->buckets[bucket].memory_kind == HW_MEMORY_HEAP)
			allocated += (double)profile->end.counts[bucket][HW_COUNT_LIVE_BYTES] +
				     (double)profile->end.counts[bucket][HW_COUNT_FREED_BYTES];
	verdict->mean_interval_bytes = allocated / fmax(verdict->samples, 1);

	/* A leak must stand four standard errors clear, which takes 16 samples; or show in the
	 * total. */
	double unseen = fmax(hw_least_leak_bytes(inquiry),
			     profile->recording->facts[HW_FACT_EXACT]
				     ? 0
				     : 16 * fmin(verdict->mean_interval_bytes,
						 allocated / fmax(verdict->samples, 1000)));
	verdict->least_leak_bytes_per_second = 1.5 * unseen / fmax(inquiry->seconds, 1e-3);
}

static int compare_findings(const void *a, const void *b)
{
	const struct hw_finding *one = a, *other = b;

	return (one->bytes < other->bytes) - (one->bytes > other->bytes);
}

static void credit_moving_dirty_pages(const struct hw_inquiry *inquiry)
{
	struct hw_finding *owner = hw_finding_of(inquiry, HW_WORKLOAD) ?: hw_finding_of(inquiry, HW_LEAK) ?: hw_finding_of(inquiry, HW_CACHE);

	if (owner && hw_is_material(inquiry, inquiry->moving_dirty_bytes, 0.05))
		hw_line(&owner->evidence,
			"%s of dirty pages follow it as it moves, and are part of its cost.",
			HW_BYTES(inquiry->moving_dirty_bytes));
}

/* From what the program said of itself, through heapwhy.h. */
static void tell_in_its_terms(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	hw_tell_per_operation(inquiry, finding);
	if (finding->label_count > 0)
		hw_line(&finding->evidence, "%.0f%% of it comes from work labelled \"%s\".",
			100 * finding->labels->share, finding->labels->name);
}

/* The trends see at most 192 points, in which teeth may pass for waves. */
static void look_for_teeth(const struct hw_inquiry *inquiry)
{
	struct hw_finding *workload = hw_finding_of(inquiry, HW_WORKLOAD);
	struct hw_sawtooth sawtooth;

	if (workload && workload->shape == HW_WAVES &&
	    hw_sawtooth_find(&sawtooth, inquiry->profile) == 0 &&
	    sawtooth.amplitude_bytes > inquiry->swing.swing_bytes / 2)
		workload->shape = HW_SAWTOOTH;
}

static void conclude(const struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	bool sure =
		inquiry->seconds >= SURE_SECONDS && inquiry->profile->point_count >= SURE_SNAPSHOTS;
	double unexplained = fabs((double)inquiry->ledger[HW_UNEXPLAINED]);
	const struct hw_snapshot *middle =
		inquiry->profile->points[inquiry->profile->point_count / 2];
	double late_rss_rise = inquiry->rss_bytes - (double)middle->rss_bytes;
	char reason[HW_LINE_BYTES];

	for (size_t i = 0; i < verdict->finding_count; i++)
		tell_in_its_terms(inquiry, &verdict->findings[i]);
	credit_moving_dirty_pages(inquiry);
	look_for_teeth(inquiry);
	qsort(verdict->findings, verdict->finding_count, sizeof *verdict->findings,
	      compare_findings);
	for (struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		if (!sure && finding->confidence == HW_HIGH && finding->cause != HW_FRAGMENTATION &&
		    finding->cause != HW_ALLOCATOR)
			finding->confidence = HW_MEDIUM;

	if (verdict->finding_count > 0) {
		verdict->cause = verdict->findings[0].cause;
		verdict->shape = verdict->findings[0].shape;
		verdict->confidence = verdict->findings[0].confidence;
		memcpy(verdict->summary, verdict->findings[0].summary, sizeof verdict->summary);
	} else if (hw_is_material(inquiry, fmin(inquiry->unsettled_bytes, late_rss_rise), 0.1)) {
		snprintf(reason, sizeof reason,
			 "Live memory rose by %s just before the end, too late to tell a leak from "
			 "a passing load.",
			 HW_BYTES(inquiry->unsettled_bytes));
		give_up(verdict, reason,
			"Record a longer run. `heapwhy sites --by growth` shows where it rose.");
		verdict->shape = HW_GROWING;
	} else if (hw_is_material(inquiry, unexplained, 0.2)) {
		snprintf(reason, sizeof reason,
			 "%s of RSS is not explained by any term of the ledger.",
			 HW_BYTES(unexplained));
		give_up(verdict, reason,
			"Check that the process may read its own /proc/self/pagemap, and compare "
			"with `pmap -x PID`.");
	} else {
		verdict->confidence = sure ? HW_HIGH : HW_MEDIUM;
		snprintf(verdict->summary, sizeof verdict->summary,
			 "No growth stands out and little is wasted: %s rules out a leak faster "
			 "than %s.",
			 HW_SECONDS(inquiry->seconds),
			 HW_RATE(verdict->least_leak_bytes_per_second));
		hw_line(&verdict->evidence,
			"Live memory is %s, and no site's floor rose by more than %s.",
			HW_BYTES(inquiry->ledger[HW_LIVE]),
			HW_BYTES(fmax(0.1 * inquiry->rss_bytes, 6 * HW_MIB)));
		hw_line(&verdict->advice, "To rule out a slower leak, record for longer, under the "
					  "load that worries you.");
	}
}

static void add_notes(const struct hw_inquiry *inquiry)
{
	const uint64_t *facts = inquiry->profile->recording->facts,
		       *gauges = inquiry->profile->end.gauges;
	const char *isolated = inquiry->profile->recording->isolated;
	struct hw_verdict *verdict = inquiry->verdict;

	if (verdict->limit.bytes > 0 && verdict->peak.notable &&
	    verdict->peak.rss_bytes > verdict->limit.bytes)
		hw_line(&verdict->notes, "Its peak of %s was over the limit.",
			HW_BYTES(verdict->peak.rss_bytes));
	if (facts[HW_FACT_KILLED_BY_OOM])
		hw_line(&verdict->notes, "The kernel's OOM killer ended this process.");
	else if (verdict->container.oom_kills > 0)
		hw_line(&verdict->notes, "Its cgroup has counted %.0f OOM kill%s.",
			verdict->container.oom_kills, verdict->container.oom_kills > 1 ? "s" : "");
	if (gauges[HW_GAUGE_PAUSED_US] > 0)
		hw_line(&verdict->notes,
			"The program paused sampling for %s. What it allocated then is in the "
			"ledger, but at no site.",
			HW_SECONDS((double)gauges[HW_GAUGE_PAUSED_US] / 1e6));
	if (isolated && gauges[HW_GAUGE_ISOLATED_COUNT] > 0)
		hw_line(&verdict->notes,
			"%s blocks from %.200s went to an arena of their own. "
			"heapwhy_isolate_begin() and _end() do that for good.",
			HW_COUNT(gauges[HW_GAUGE_ISOLATED_COUNT]), isolated);
	if (!facts[HW_FACT_NATIVE_JEMALLOC] && !facts[HW_FACT_BYPASSED])
		hw_line(&verdict->notes, "This program normally runs on glibc's allocator, not "
					 "jemalloc: its waste there may differ.");
}

static double weigh_live(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].live_bytes;
}

int hw_verdict_reach(struct hw_verdict *verdict, const struct hw_profile *profile,
		     double limit_bytes)
{
	const struct hw_snapshot *end = hw_profile_last(profile);
	struct hw_inquiry inquiry = {
		.profile = profile,
		.verdict = verdict,
		.ledger = end->ledger,
		.rss_bytes = (double)end->rss_bytes,
		.seconds = end->seconds - profile->snapshots->seconds,
		.claims = calloc(profile->attribution->call_site_count + 1, sizeof *inquiry.claims),
	};
	int error = 0;

	if (!inquiry.claims)
		return -ENOMEM;
	for (size_t call_site = 0; call_site < profile->attribution->call_site_count; call_site++)
		inquiry.claims[call_site].cause = HW_HEALTHY;
	memset(verdict, 0, sizeof *verdict);
	verdict->cause = HW_HEALTHY;
	verdict->end = end;
	verdict->from_seconds = profile->snapshots->seconds;
	verdict->operations = end->operations - profile->snapshots->operations;

	measure_sampling(&inquiry);
	hw_measure_peak(&inquiry);
	hw_measure_script(&inquiry);
	hw_measure_outside(&inquiry);
	verdict->holder_count =
		hw_sites_top(profile, &(struct hw_ranking){ weigh_live, NULL, false },
			     verdict->holders, sizeof verdict->holders / sizeof *verdict->holders);
	while (verdict->holder_count > 0 &&
	       verdict->holders[verdict->holder_count - 1].weight < inquiry.rss_bytes / 50)
		verdict->holder_count--;
	if (can_judge(&inquiry) && (error = hw_rule_live_bytes(&inquiry)) == 0) {
		hw_rule_class_leak(&inquiry);
		hw_rule_filling(&inquiry);
		hw_rule_rising_load(&inquiry);
		hw_rule_fragmentation(&inquiry);
		hw_rule_allocator(&inquiry);
		hw_rule_non_heap(&inquiry);
		if (!inquiry.follows_load)
			hw_rule_workload(&inquiry);
		hw_rule_script(&inquiry);
		hw_rule_churn(&inquiry);
		conclude(&inquiry);
	}
	hw_rule_retention(&inquiry);
	hw_measure_limit(&inquiry, limit_bytes);
	add_notes(&inquiry);
	free(inquiry.claims);
	return error;
}

bool hw_verdict_trips(const struct hw_verdict *verdict, unsigned classes)
{
	unsigned found = 1u << verdict->cause;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		found |= 1u << finding->cause |
			 (finding->cause == HW_NON_HEAP && finding->growing ? 1u << HW_LEAK : 0);
	return found & classes;
}
