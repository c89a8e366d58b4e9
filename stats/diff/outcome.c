/* What became of the first run's problem. docs/diff.md gives the rules. */
#include "stats/diff/outcome.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "stats/diff/level.h"
#include "stats/diff/shift.h"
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

__attribute__((format(printf, 2, 3))) static void say(struct hw_diff *diff, const char *format, ...)
{
	size_t length = strlen(diff->summary);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(diff->summary + length, sizeof diff->summary - length, format, arguments);
	va_end(arguments);
}

static const struct hw_finding *finding_in(const struct hw_verdict *verdict, enum hw_cause cause)
{
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].cause == cause)
			return &verdict->findings[i];
	return NULL;
}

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

static struct hw_words rate_of(const struct hw_diff *diff, enum hw_side side)
{
	struct hw_words words;

	if (diff->basis != HW_BASIS_OPERATIONS)
		return hw_rate_in_words(diff->measures[HW_MEASURE_GROWTH].fair[side]);

	double bytes = diff->measures[HW_MEASURE_GROWTH].fair[side] / diff->operations_per_second;
	snprintf(words.text, sizeof words.text, "%.12s per %s",
		 HW_BYTES(bytes < 10 ? 1000 * bytes : bytes),
		 bytes < 10 ? "1000 operations" : "operation");
	return words;
}

static struct hw_name culprit_of(const struct hw_diff *diff, enum hw_side side,
				 const struct hw_finding *finding)
{
	return hw_place_name(
		diff, side,
		&(struct hw_place){ finding, finding->site_count ? finding->sites : NULL });
}

/* Much of it left where it was, and most of that turned up elsewhere. */
static bool has_moved(const struct hw_shift *shift, double before)
{
	return shift->left >= before / 2 && shift->arrived >= shift->left / 2;
}

static void say_moved(struct hw_diff *diff, const char *what, const struct hw_shift *shift,
		      const char *before, const char *after)
{
	diff->outcome = HW_OUTCOME_MOVED;
	say(diff, "The %s has only moved: it was %s %s, and is now %s, with the new part %s%s.",
	    what, before, hw_place_name(diff, HW_BEFORE, &shift->from).text, after,
	    hw_place_name(diff, HW_AFTER, &shift->to).text,
	    shift->renamed ? ", which may be the same function renamed" : "");
}

static void judge_stopped_growth(struct hw_diff *diff, const struct hw_finding *problem,
				 const char *what)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;
	const struct hw_change *growth = &diff->measures[HW_MEASURE_GROWTH];
	const struct hw_finding *bound = finding_in(after, HW_CACHE);

	if (hw_change_sure(growth) < 0) {
		diff->outcome = HW_OUTCOME_GONE;
		say(diff, "The %s %s is gone: it was %s, and now ", what,
		    culprit_of(diff, HW_BEFORE, problem).text, rate_of(diff, HW_BEFORE).text);
		if (bound)
			say(diff, "memory levels off after %s.", HW_BYTES(bound->bytes));
		else
			say(diff, "nothing grows faster than %s.",
			    HW_RATE(after->least_leak_bytes_per_second));
	} else if (after->finding_count > 0 &&
		   hw_change_sure(&diff->measures[HW_MEASURE_RSS]) == 0) {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		say(diff, "Memory is the same as far as both runs go, within sampling error. The "
			  "second shows that it levels off.");
	} else {
		diff->outcome = HW_OUTCOME_INCONCLUSIVE;
		say(diff,
		    "No %s shows in the second run, but it is too short or too idle to rule out "
		    "one of %s. Record it for longer.",
		    what, rate_of(diff, HW_BEFORE).text);
	}
}

static void judge_growth(struct hw_diff *diff, const struct hw_finding *problem)
{
	const struct hw_change *growth = &diff->measures[HW_MEASURE_GROWTH];
	const char *what = problem->cause == HW_LEAK ? "leak" : "growth";
	struct hw_shift shift = hw_shift_of(diff, HW_CAUSES, growth->fair);
	struct hw_words before = rate_of(diff, HW_BEFORE), after = rate_of(diff, HW_AFTER);
	double change = hw_change_sure(growth);

	diff->removed_share = -change / growth->fair[HW_BEFORE];
	if (growth->fair[HW_AFTER] == 0) {
		judge_stopped_growth(diff, problem, what);
	} else if (change > 0) {
		diff->outcome = HW_OUTCOME_WORSE;
		say(diff, "The %s is worse: %s, up from %s, with most of the rise %s.", what,
		    after.text, before.text, hw_place_name(diff, HW_AFTER, &shift.to).text);
	} else if (has_moved(&shift, growth->fair[HW_BEFORE])) {
		say_moved(diff, what, &shift, before.text, after.text);
	} else if (change < 0) {
		const struct hw_shift rest =
			hw_shift_of(diff, HW_CAUSES, (double[]){ 0, growth->fair[HW_AFTER] });

		diff->outcome = HW_OUTCOME_SMALLER;
		say(diff,
		    "The %s is %.0f%% smaller, but not gone: %s, down from %s. Most of what is "
		    "left is %s.",
		    what, 100 * diff->removed_share, after.text, before.text,
		    hw_place_name(diff, HW_AFTER, &rest.to).text);
	} else {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		say(diff, "The %s %s is unchanged, within sampling error: %s before, and %s after.",
		    what, culprit_of(diff, HW_BEFORE, problem).text, before.text, after.text);
	}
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
static void say_effect_on_rss(struct hw_diff *diff, double drop)
{
	const struct hw_change *rss = &diff->measures[HW_MEASURE_RSS];
	enum hw_term riser = riser_beside(diff, yardsticks[diff->problem].terms);
	double saved = -hw_change_fair(rss), rise = hw_change_sure(&diff->measures[riser]);

	if (saved >= drop / 2 || rise < drop / 4) {
		say(diff, " RSS went from %s to %s.", HW_BYTES(rss->fair[HW_BEFORE]),
		    HW_BYTES(rss->fair[HW_AFTER]));
		return;
	}
	diff->outcome = HW_OUTCOME_MOVED;
	say(diff, " But %s of it has only moved, to %s%s, so RSS went from %s to %s.",
	    HW_BYTES(fmin(rise, drop)), hw_term_names[riser],
	    riser == HW_DIRTY || riser == HW_MUZZY ? " pages" : "", HW_BYTES(rss->fair[HW_BEFORE]),
	    HW_BYTES(rss->fair[HW_AFTER]));
	if (riser == HW_DIRTY || riser == HW_MUZZY)
		say(diff,
		    " jemalloc can give those back: with MALLOC_CONF=background_thread:true it "
		    "does so while the program is idle.");
}

static double notable_change(const struct hw_change *change, double size)
{
	return fabs(hw_change_sure(change)) > LEAST_SHARE * size ? hw_change_sure(change) : 0;
}

static const char *sameness_of(const struct hw_change *change)
{
	return hw_change_sure(change) == 0 ? "unchanged, within sampling error" : "much the same";
}

static void judge_level(struct hw_diff *diff, const struct hw_pace *pace,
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
		say(diff, "It is worse: %s rose from %s to %s.", yardsticks[cause].name,
		    before.text, after.text);
	} else if (cause != HW_ALLOCATOR && has_moved(&shift, size)) {
		say_moved(diff, problem_names[cause], &shift, before.text, after.text);
	} else if (change == 0) {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		say(diff, "The %s is %s: %s was %s, and is %s.", problem_names[cause],
		    sameness_of(&level), yardsticks[cause].name, before.text, after.text);
	} else {
		bool gone = diff->removed_share >= GONE_SHARE &&
			    !finding_in(diff->runs[HW_AFTER].verdict, cause);

		diff->outcome = gone ? HW_OUTCOME_GONE : HW_OUTCOME_SMALLER;
		say(diff,
		    gone ? "%.0f%% of the %s is gone: %s fell from %s to %s."
			 : "%.0f%% of the %s is gone, so it is smaller: %s fell from %s to %s.",
		    floor(100 * diff->removed_share), problem_names[cause],
		    cause == HW_FRAGMENTATION || cause == HW_NON_HEAP ? "it"
								      : yardsticks[cause].name,
		    before.text, after.text);
		if (yardsticks[cause].terms)
			say_effect_on_rss(diff, -change);
	}
}

/* A finding that the first run lacks, and that is no mere crossing of a threshold by chance. */
static const struct hw_finding *new_finding(const struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;

	for (const struct hw_finding *finding = after->findings;
	     finding < after->findings + after->finding_count; finding++) {
		const struct hw_finding *old =
			finding_in(diff->runs[HW_BEFORE].verdict, finding->cause);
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
	say(diff, "RSS is %s: it was %s, and is %s.",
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
		if (hw_diff_run_was_recorded(&diff->runs[HW_BEFORE]) &&
		    hw_diff_run_was_recorded(&diff->runs[HW_AFTER])) {
			judge_rss(diff);
			say(diff, " ");
		}
		diff->outcome = HW_OUTCOME_INCONCLUSIVE;
		diff->removed_share = 0;
		say(diff, "The %s run has no verdict. %s", side == HW_BEFORE ? "first" : "second",
		    verdict->summary);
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
	bool grew = problem && problem->growing && problem->bytes_per_second > 0 &&
		    (problem->cause == HW_LEAK || problem->cause == HW_NON_HEAP);
	if (grew)
		judge_growth(diff, problem);
	else if (problem)
		judge_level(diff, pace, problem);
	else if (!arrival)
		judge_rss(diff);
	if (!arrival || (diff->outcome == HW_OUTCOME_MOVED && !arrival->growing) ||
	    (grew && arrival->growing))
		return;
	/* A new problem heads the answer if it grows, or has eaten what the fix saved. */
	if (!problem || arrival->growing ||
	    (diff->outcome != HW_OUTCOME_WORSE &&
	     hw_change_sure(&diff->measures[HW_MEASURE_RSS]) >= 0)) {
		diff->outcome = HW_OUTCOME_NEW;
		diff->problem = arrival->cause;
	}
	say(diff, "%s a new problem (%s): %s", problem ? " But there is" : "There is",
	    hw_cause_names[arrival->cause], arrival->summary);
}
