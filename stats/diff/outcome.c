/* What became of the first run's problem. docs/diff.md gives the rules. */
#include "stats/diff/outcome.h"

#include <math.h>

#include "stats/diff/level.h"
#include "stats/diff/wording.h"
#include "stats/units.h"

#define GONE_SHARE 0.7
/* A smaller change in a problem is not worth a word, however sure. */
#define LEAST_SHARE 0.05
#define ALLOCATOR_TERMS                                                                            \
	(1u << HW_DIRTY | 1u << HW_MUZZY | 1u << HW_THREAD_CACHE | 1u << HW_ROUNDING |             \
	 1u << HW_METADATA | 1u << HW_HUGE_PAGES)

/* What each cause is measured by, when it is not growing. */
static const struct yardstick {
	const char *name;
	unsigned terms, measure; /* the measure counts if there are no terms */
} yardsticks[HW_HEALTHY + 1] = {
	[HW_LEAK] = { "live memory", 1u << HW_LIVE, 0 },
	[HW_CACHE] = { "live memory", 1u << HW_LIVE, 0 },
	[HW_WORKLOAD] = { "peak RSS", 0, HW_MEASURE_PEAK },
	[HW_FRAGMENTATION] = { "slab waste", 1u << HW_SLAB_WASTE, 0 },
	[HW_ALLOCATOR] = { "the allocator's own memory", ALLOCATOR_TERMS, 0 },
	[HW_NON_HEAP] = { "memory outside the heap",
			  1u << HW_STACKS | 1u << HW_OTHER_ANONYMOUS | 1u << HW_FILES, 0 },
	[HW_CHURN] = { "the number of allocations", 0, HW_MEASURE_ALLOCATIONS },
	[HW_HEALTHY] = { "RSS", 0, HW_MEASURE_RSS },
};

static const char *const problem_names[HW_HEALTHY] = {
	"leak",
	"cache",
	"workload's memory",
	"slab waste",
	"allocator's waste",
	"memory outside the heap",
	"churn",
};

static struct hw_change change_of(const struct hw_diff *diff, const struct hw_pace *pace,
				  enum hw_cause cause)
{
	return yardsticks[cause].terms ? hw_level_compare_terms(pace, yardsticks[cause].terms)
				       : diff->measures[yardsticks[cause].measure];
}

static struct hw_words amount_of(enum hw_cause cause, double value)
{
	return cause == HW_CHURN ? hw_count_in_words(value) : hw_bytes_in_words(value);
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

/* What left one term and entered another has saved nothing yet. Returns whether any did. */
static bool say_effect_on_rss(struct hw_diff *diff, double drop)
{
	const struct hw_change *rss = &diff->measures[HW_MEASURE_RSS];
	enum hw_term riser = riser_beside(diff, yardsticks[diff->problem].terms);
	double saved = -hw_change_fair(rss), rise = hw_change_sure(&diff->measures[riser]);

	if (saved >= 0.75 * drop || rise < drop / 4) {
		hw_outcome_say(diff, " RSS went from %s to %s.", HW_BYTES(rss->fair[HW_BEFORE]),
			       HW_BYTES(rss->fair[HW_AFTER]));
		return false;
	}

	bool moved = saved < drop / 4;
	diff->outcome = moved ? HW_OUTCOME_MOVED : HW_OUTCOME_SMALLER;
	hw_outcome_say(diff, " But %s of it %s %s%s, so RSS went from %s to %s.",
		       HW_BYTES(fmin(rise, drop)), moved ? "has only moved, to" : "is now",
		       hw_term_names[riser], riser == HW_DIRTY || riser == HW_MUZZY ? " pages" : "",
		       HW_BYTES(rss->fair[HW_BEFORE]), HW_BYTES(rss->fair[HW_AFTER]));
	if (riser == HW_DIRTY || riser == HW_MUZZY)
		hw_outcome_say(
			diff,
			" jemalloc can give those back: with MALLOC_CONF=background_thread:true it "
			"does so while the program is idle.");
	return true;
}

static double notable_change(const struct hw_change *change, double size)
{
	return fabs(hw_change_sure(change)) > LEAST_SHARE * size ? hw_change_sure(change) : 0;
}

static const char *sameness_of(const struct hw_change *change)
{
	return hw_change_sure(change) == 0 ? "unchanged, within sampling error and noise"
					   : "much the same";
}

/* Returns whether it has said where the memory went. */
static bool judge_level(struct hw_diff *diff, const struct hw_pace *pace,
			const struct hw_finding *problem)
{
	enum hw_cause cause = problem->cause;
	const struct hw_change level = change_of(diff, pace, cause);
	struct hw_words before = amount_of(cause, level.fair[HW_BEFORE]),
			after = amount_of(cause, level.fair[HW_AFTER]);
	/* Live and outside memory have a baseline, which is no part of the problem. */
	bool whole = cause == HW_FRAGMENTATION || cause == HW_CHURN || problem->bytes <= 0;
	double size = whole ? level.fair[HW_BEFORE] : fmin(problem->bytes, level.fair[HW_BEFORE]);
	double change = notable_change(&level, size);
	struct hw_shift shift =
		hw_shift_of(diff, cause, (double[]){ size, fmax(size + change, 0) });

	diff->removed_share = fmin(-change / fmax(size, 1), 1);
	if (change > 0) {
		diff->outcome = HW_OUTCOME_WORSE;
		hw_outcome_say(diff, "It is worse: %s rose from %s to %s.", yardsticks[cause].name,
			       before.text, after.text);
	} else if (cause != HW_ALLOCATOR && hw_shift_is_move(&shift, size)) {
		hw_outcome_say_moved(diff, problem_names[cause], &shift, before.text, after.text);
	} else if (change == 0) {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		hw_outcome_say(diff, "The %s is %s: %s was %s, and is %s.", problem_names[cause],
			       sameness_of(&level), yardsticks[cause].name, before.text,
			       after.text);
	} else {
		bool gone = diff->removed_share >= GONE_SHARE &&
			    !hw_finding_in(diff->runs[HW_AFTER].verdict, cause);

		diff->outcome = gone ? HW_OUTCOME_GONE : HW_OUTCOME_SMALLER;
		hw_outcome_say(
			diff,
			gone ? "%.0f%% of the %s is gone: %s fell from %s to %s."
			     : "%.0f%% of the %s is gone, so it is smaller: %s fell from %s to %s.",
			floor(100 * diff->removed_share), problem_names[cause],
			cause == HW_FRAGMENTATION || cause == HW_NON_HEAP ? "it"
									  : yardsticks[cause].name,
			before.text, after.text);
		return yardsticks[cause].terms && say_effect_on_rss(diff, -change);
	}
	return false;
}

/* A finding that the first run lacks, and that is no mere crossing of a threshold by chance. */
static const struct hw_finding *new_finding(const struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;

	for (const struct hw_finding *finding = after->findings;
	     finding < after->findings + after->finding_count; finding++) {
		const struct hw_finding *old =
			hw_finding_in(diff->runs[HW_BEFORE].verdict, finding->cause);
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
	hw_outcome_say(diff, "RSS is %s: it was %s, and is %s.",
		       change > 0   ? "larger"
		       : change < 0 ? "smaller"
				    : sameness_of(rss),
		       HW_BYTES(rss->fair[HW_BEFORE]), HW_BYTES(rss->fair[HW_AFTER]));
}

static bool can_judge(struct hw_diff *diff)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_verdict *verdict = diff->runs[side].verdict;

		if (verdict->cause != HW_INCONCLUSIVE)
			continue;
		if (diff->runs[!side].verdict->cause == HW_INCONCLUSIVE &&
		    hw_diff_run_was_recorded(&diff->runs[HW_BEFORE]) &&
		    hw_diff_run_was_recorded(&diff->runs[HW_AFTER])) {
			judge_rss(diff);
			hw_outcome_say(diff, " ");
		}
		diff->outcome = HW_OUTCOME_INCONCLUSIVE;
		diff->removed_share = 0;
		hw_outcome_say(diff, "The %s run has no verdict. %s",
			       side == HW_BEFORE ? "first" : "second", verdict->summary);
		return false;
	}
	return true;
}

void hw_diff_judge(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_verdict *before = diff->runs[HW_BEFORE].verdict;
	const struct hw_finding *problem = before->finding_count ? before->findings : NULL;

	diff->problem = problem ? problem->cause : HW_HEALTHY;
	if (!can_judge(diff))
		return;

	const struct hw_finding *arrival = new_finding(diff, pace);
	bool told = false, grew = problem && problem->growing && problem->bytes_per_second > 0 &&
				  (problem->cause == HW_LEAK || problem->cause == HW_NON_HEAP);
	if (grew)
		hw_outcome_of_growth(diff, problem);
	else if (problem)
		told = judge_level(diff, pace, problem);
	else if (!arrival)
		judge_rss(diff);
	if (!arrival || (told && !arrival->growing) ||
	    (grew && (arrival->growing || arrival->cause == HW_CACHE)))
		return;
	if (problem && problem->cause == HW_CACHE && arrival->cause == HW_LEAK &&
	    diff->outcome == HW_OUTCOME_WORSE) {
		hw_outcome_say(diff, " And it no longer levels off: %s", arrival->summary);
		return;
	}
	/* A new problem heads the answer if it grows, or has eaten what the fix saved. */
	if (!problem || arrival->growing ||
	    (diff->outcome != HW_OUTCOME_WORSE &&
	     hw_change_sure(&diff->measures[HW_MEASURE_RSS]) >= 0)) {
		diff->outcome = HW_OUTCOME_NEW;
		diff->problem = arrival->cause;
	}
	hw_outcome_say(diff, "%s a new problem (%s): %s", problem ? " But there is" : "There is",
		       hw_cause_names[arrival->cause], arrival->summary);
}
