/* What became of a leak, or of growth outside the heap. */
#include <stdio.h>

#include "stats/diff/wording.h"
#include "stats/units.h"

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

static void judge_stopped_growth(struct hw_diff *diff, const struct hw_finding *problem,
				 const char *what)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;
	const struct hw_change *growth = &diff->measures[HW_MEASURE_GROWTH];
	const struct hw_change *rss = &diff->measures[HW_MEASURE_RSS];
	const struct hw_finding *bound = hw_finding_in(after, HW_CACHE);

	if (hw_change_sure(growth) < 0) {
		diff->outcome = HW_OUTCOME_GONE;
		hw_outcome_say(diff, "The %s %s is gone: it was %s, and now ", what,
			       culprit_of(diff, HW_BEFORE, problem).text,
			       rate_of(diff, HW_BEFORE).text);
		if (bound)
			hw_outcome_say(diff, "memory levels off after %s.", HW_BYTES(bound->bytes));
		else
			hw_outcome_say(diff, "nothing grows faster than %s.",
				       HW_RATE(after->least_leak_bytes_per_second));
		if (hw_change_sure(rss) > 0)
			hw_outcome_say(diff, " RSS is larger all the same: %s, up from %s.",
				       HW_BYTES(rss->fair[HW_AFTER]),
				       HW_BYTES(rss->fair[HW_BEFORE]));
	} else if (after->finding_count > 0 && hw_change_sure(rss) == 0) {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		hw_outcome_say(diff,
			       "Memory is the same after the same work, within sampling error, "
			       "although it had stopped growing by the end of the second run.");
	} else {
		diff->outcome = HW_OUTCOME_INCONCLUSIVE;
		hw_outcome_say(diff,
			       "No %s shows in the second run, but it is too short or too idle to "
			       "rule out "
			       "one of %s. Record it for longer.",
			       what, rate_of(diff, HW_BEFORE).text);
	}
}

void hw_outcome_of_growth(struct hw_diff *diff, const struct hw_finding *problem)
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
		hw_outcome_say(diff, "The %s is worse: %s, up from %s, with most of the rise %s.",
			       what, after.text, before.text,
			       hw_place_name(diff, HW_AFTER, &shift.to).text);
	} else if (hw_shift_is_move(&shift, growth->fair[HW_BEFORE])) {
		hw_outcome_say_moved(diff, what, &shift, before.text, after.text);
	} else if (change < 0) {
		const struct hw_shift rest =
			hw_shift_of(diff, HW_CAUSES, (double[]){ 0, growth->fair[HW_AFTER] });

		diff->outcome = HW_OUTCOME_SMALLER;
		hw_outcome_say(
			diff,
			"The %s is %.0f%% smaller, but not gone: %s, down from %s. Most of what is "
			"left is %s.",
			what, 100 * diff->removed_share, after.text, before.text,
			hw_place_name(diff, HW_AFTER, &rest.to).text);
	} else {
		diff->outcome = HW_OUTCOME_UNCHANGED;
		hw_outcome_say(
			diff,
			"The %s %s is unchanged, within sampling error: %s before, and %s after.",
			what, culprit_of(diff, HW_BEFORE, problem).text, before.text, after.text);
	}
}
