/* What became of the first run's problem. docs/reference/analyses.md lists the outcomes. */
#include "stats/diff/outcome.h"

#include <math.h>

#include "stats/diff/level.h"
#include "stats/diff/shift.h"

#define GONE_SHARE 0.7
/* A smaller change in a problem is not worth a word, however sure. */
#define LEAST_SHARE 0.05
#define ALLOCATOR_TERMS                                                                            \
	(1u << HW_DIRTY | 1u << HW_MUZZY | 1u << HW_THREAD_CACHE | 1u << HW_ROUNDING |             \
	 1u << HW_METADATA | 1u << HW_HUGE_PAGES)

/* What each cause is measured by, when it is not growing. */
static const struct yardstick {
	unsigned terms, measure; /* the measure counts if there are no terms */
} yardsticks[HW_HEALTHY] = {
	[HW_LEAK] = { 1u << HW_LIVE, 0 },
	[HW_CACHE] = { 1u << HW_LIVE, 0 },
	[HW_WORKLOAD] = { 0, HW_MEASURE_PEAK },
	[HW_FRAGMENTATION] = { 1u << HW_SLAB_WASTE, 0 },
	[HW_ALLOCATOR] = { ALLOCATOR_TERMS, 0 },
	[HW_NON_HEAP] = { 1u << HW_STACKS | 1u << HW_OTHER_ANONYMOUS | 1u << HW_FILES, 0 },
	[HW_CHURN] = { 0, HW_MEASURE_ALLOCATIONS },
};

static struct hw_change change_of(const struct hw_diff *diff, const struct hw_pace *pace,
				  enum hw_cause cause)
{
	return yardsticks[cause].terms ? hw_level_compare_terms(pace, yardsticks[cause].terms)
				       : diff->measures[yardsticks[cause].measure];
}

/* Whether much of it left where it was, and much of that turned up elsewhere. */
static bool is_move(const struct hw_shift *shift, double before)
{
	return shift->left >= before / 2 && shift->arrived >= shift->left / 2;
}

/* The term outside `terms` that rose the most. */
static enum hw_term riser_beside(const struct hw_diff *diff, unsigned terms)
{
	enum hw_term riser = HW_UNEXPLAINED;

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		if (!(terms >> term & 1) &&
		    hw_change_fair(&diff->measures[term]) > hw_change_fair(&diff->measures[riser]))
			riser = term;
	return riser;
}

/* What left one term and entered another has saved nothing yet. */
static void follow_drop(struct hw_diff *diff, double drop)
{
	enum hw_term riser = riser_beside(diff, yardsticks[diff->problem].terms);
	double saved = -hw_change_fair(&diff->measures[HW_MEASURE_RSS]),
	       rise = hw_change_sure(&diff->measures[riser]);

	diff->judgement.left_ledger = true;
	if (saved >= 0.75 * drop || rise < drop / 4)
		return;
	diff->judgement.riser = riser;
	diff->judgement.displaced_bytes = fmin(rise, drop);
	diff->judgement.only_displaced = saved < drop / 4;
}

static double notable_change(const struct hw_change *change, double size)
{
	return fabs(hw_change_sure(change)) > LEAST_SHARE * size ? hw_change_sure(change) : 0;
}

static enum hw_outcome judge_level(struct hw_diff *diff, const struct hw_finding *problem)
{
	enum hw_cause cause = problem->cause;
	const struct hw_change *level = &diff->judgement.size;
	/* Live and outside memory have a baseline, which is no part of the problem. */
	bool whole = cause == HW_FRAGMENTATION || cause == HW_CHURN || problem->bytes <= 0;
	double size = whole ? level->fair[HW_BEFORE] : fmin(problem->bytes, level->fair[HW_BEFORE]);
	double change = notable_change(level, size);

	diff->judgement.shift =
		hw_shift_of(diff, cause, (double[]){ size, fmax(size + change, 0) });
	diff->removed_share = fmin(-change / fmax(size, 1), 1);
	if (change > 0)
		return HW_OUTCOME_WORSE;
	if (cause != HW_ALLOCATOR && is_move(&diff->judgement.shift, size))
		return HW_OUTCOME_MOVED;
	if (change == 0)
		return HW_OUTCOME_UNCHANGED;
	if (yardsticks[cause].terms)
		follow_drop(diff, -change);
	return diff->removed_share >= GONE_SHARE &&
			       !hw_verdict_finding(diff->runs[HW_AFTER].verdict, cause)
		       ? HW_OUTCOME_GONE
		       : HW_OUTCOME_SMALLER;
}

/* As a share of the first run's. A fix may lower either sign of load, but seldom both. */
static double load_kept(const struct hw_diff *diff)
{
	double frees[HW_SIDES], cpu[HW_SIDES];

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_profile *profile = diff->runs[side].profile;
		const struct hw_snapshot *warm = profile->points[profile->warm_point],
					 *end = hw_profile_last(profile);
		double seconds = fmax(end->seconds - warm->seconds, 1e-3);

		frees[side] = (end->flow.frees - warm->flow.frees) / seconds;
		cpu[side] = (end->cpu_seconds - warm->cpu_seconds) / seconds;
	}
	if (frees[HW_BEFORE] <= 0)
		return 1;
	return diff->runs[HW_AFTER].verdict->doubt == HW_DOUBT_IDLE
		       ? 0
		       : fmax(frees[HW_AFTER] / frees[HW_BEFORE],
			      cpu[HW_AFTER] / fmax(cpu[HW_BEFORE], 1e-9));
}

static enum hw_outcome judge_growth(struct hw_diff *diff, const struct hw_finding *problem)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;
	const double *rates = diff->judgement.size.fair;
	struct hw_shift *shift = &diff->judgement.shift;
	double change = hw_change_sure(&diff->judgement.size);

	diff->removed_share = -change / rates[HW_BEFORE];
	*shift = hw_shift_of(diff, HW_CAUSES, rates);
	if (rates[HW_AFTER] != 0 && change > 0)
		return HW_OUTCOME_WORSE;
	if (rates[HW_AFTER] != 0 && is_move(shift, rates[HW_BEFORE]))
		return HW_OUTCOME_MOVED;
	*shift = hw_shift_of(diff, HW_CAUSES, (double[]){ 0, rates[HW_AFTER] });
	shift->from = (struct hw_place){ problem, problem->site_count ? problem->sites : NULL };
	if (rates[HW_AFTER] != 0)
		return change < 0 ? HW_OUTCOME_SMALLER : HW_OUTCOME_UNCHANGED;
	diff->judgement.plateau = hw_verdict_finding(after, HW_CACHE);
	/* A leak that needs load does not show in a run that had none. */
	if (diff->basis != HW_BASIS_OPERATIONS &&
	    load_kept(diff) <
		    fmin(1.0 / 4, 2 * after->least_leak_bytes_per_second / rates[HW_BEFORE]))
		return HW_OUTCOME_INCONCLUSIVE;
	if (change < 0)
		return HW_OUTCOME_GONE;
	return (after->finding_count > 0 || problem->kind == HW_COPY_ON_WRITE) &&
			       hw_change_sure(&diff->measures[HW_MEASURE_RSS]) == 0
		       ? HW_OUTCOME_UNCHANGED
		       : HW_OUTCOME_INCONCLUSIVE;
}

static void judge_problem(struct hw_diff *diff, const struct hw_pace *pace,
			  const struct hw_finding *problem)
{
	struct hw_judgement *judgement = &diff->judgement;
	bool grew = problem->growing && problem->bytes_per_second > 0 &&
		    !hw_finding_is_bounded(problem) &&
		    (problem->cause == HW_LEAK || problem->cause == HW_NON_HEAP);

	judgement->of = grew ? HW_JUDGED_GROWTH : HW_JUDGED_LEVEL;
	judgement->finding = problem;
	judgement->size =
		grew ? diff->measures[HW_MEASURE_GROWTH] : change_of(diff, pace, problem->cause);
	diff->outcome = judgement->outcome = (grew ? judge_growth : judge_level)(diff, problem);
	if (diff->outcome == HW_OUTCOME_INCONCLUSIVE)
		diff->removed_share = 0;
	if (judgement->displaced_bytes > 0)
		diff->outcome = judgement->only_displaced ? HW_OUTCOME_MOVED : HW_OUTCOME_SMALLER;
}

/* A finding that the first run lacks, and that is no mere crossing of a threshold by chance. */
static const struct hw_finding *new_finding(const struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;

	for (const struct hw_finding *finding = after->findings;
	     finding < after->findings + after->finding_count; finding++) {
		const struct hw_finding *old =
			hw_verdict_finding(diff->runs[HW_BEFORE].verdict, finding->cause);
		const struct hw_change change = finding->growing
							? diff->measures[HW_MEASURE_GROWTH]
							: change_of(diff, pace, finding->cause);

		if ((!old || (finding->growing && !old->growing)) && hw_change_sure(&change) > 0)
			return finding;
	}
	return NULL;
}

static void judge_rss(struct hw_diff *diff)
{
	const struct hw_change *rss = &diff->measures[HW_MEASURE_RSS];
	double change = notable_change(rss, rss->fair[HW_BEFORE]);

	diff->removed_share = -change / fmax(rss->fair[HW_BEFORE], 1);
	diff->outcome = change > 0   ? HW_OUTCOME_WORSE
			: change < 0 ? HW_OUTCOME_SMALLER
				     : HW_OUTCOME_UNCHANGED;
	diff->judgement = (struct hw_judgement){ .of = HW_JUDGED_RSS,
						 .outcome = diff->outcome,
						 .size = *rss };
}

/* Whether the judgement has accounted for a new finding already. */
static bool covers(const struct hw_judgement *judgement, const struct hw_finding *arrival)
{
	if (judgement->of == HW_JUDGED_GROWTH)
		return arrival->growing || arrival->cause == HW_CACHE;
	return judgement->displaced_bytes > 0 && !arrival->growing;
}

static void judge_pair(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_verdict *before = diff->runs[HW_BEFORE].verdict,
				*after = diff->runs[HW_AFTER].verdict;
	const struct hw_finding *problem = before->finding_count ? before->findings : NULL;

	diff->problem = problem ? problem->cause : HW_HEALTHY;
	if (before->cause == HW_INCONCLUSIVE || after->cause == HW_INCONCLUSIVE) {
		if (before->cause == after->cause &&
		    hw_diff_run_was_recorded(&diff->runs[HW_BEFORE]) &&
		    hw_diff_run_was_recorded(&diff->runs[HW_AFTER]))
			judge_rss(diff);
		diff->outcome = HW_OUTCOME_INCONCLUSIVE;
		diff->removed_share = 0;
		return;
	}

	const struct hw_finding *arrival = new_finding(diff, pace);
	if (problem)
		judge_problem(diff, pace, problem);
	else if (!arrival)
		judge_rss(diff);
	if (!arrival || covers(&diff->judgement, arrival))
		return;
	diff->arrival = arrival;
	diff->lost_its_bound = diff->problem == HW_CACHE && arrival->cause == HW_LEAK &&
			       diff->outcome == HW_OUTCOME_WORSE;
	/* A new problem heads the answer if it grows, or has eaten what the fix saved. */
	if (!diff->lost_its_bound && (!problem || arrival->growing ||
				      (diff->outcome != HW_OUTCOME_WORSE &&
				       hw_change_sure(&diff->measures[HW_MEASURE_RSS]) >= 0))) {
		diff->outcome = HW_OUTCOME_NEW;
		diff->problem = arrival->cause;
	}
}

void hw_diff_judge(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_change *family = hw_diff_family_change(diff);

	judge_pair(diff, pace);
	/* A leak is judged by its rate. Any other level that stayed says less than the family's. */
	if (!family || diff->judgement.of == HW_JUDGED_GROWTH ||
	    diff->outcome == HW_OUTCOME_INCONCLUSIVE ||
	    (diff->outcome != HW_OUTCOME_UNCHANGED &&
	     (diff->problem != HW_HEALTHY || !hw_diff_is_regrouped(diff))))
		return;
	diff->outcome = hw_change_fair(family) > 0 ? HW_OUTCOME_WORSE : HW_OUTCOME_SMALLER;
	diff->removed_share = -hw_change_fair(family) / fmax(family->fair[HW_BEFORE], 1);
}
