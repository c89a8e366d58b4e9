#include "stats/tune/conclusion.h"

#include <math.h>
#include <stdio.h>

#include "stats/tune/choice.h"
#include "stats/units.h"
#include "stats/verdict/rules.h"

#define SUMMARY(conclusion, ...)                                                                   \
	snprintf((conclusion)->summary, sizeof(conclusion)->summary, __VA_ARGS__)
/* jemalloc's default for dirty_decay_ms. */
#define DECAY_SECONDS 10
#define NOTABLE_RISE 1.1
#define NOTABLE_BYTES (4 * HW_MIB)

static double median(const struct hw_trial *trial, enum hw_trial_figure figure)
{
	return hw_trial_spread(trial, figure).median;
}

static const char *memory_name(enum hw_trial_figure figure)
{
	return figure == HW_STEADY_RSS ? "steady RSS" : "peak RSS";
}

static const char *title_of(const struct hw_experiment *experiment, const struct hw_trial *trial)
{
	if (trial == experiment->baseline)
		return "jemalloc with its defaults";
	return trial == experiment->reference ? "jemalloc with your MALLOC_CONF" : trial->name.text;
}

/* Whether `one` uses less than `other`, by enough to matter and by more than the noise. */
static bool uses_less(const struct hw_experiment *experiment, const struct hw_trial *one,
		      const struct hw_trial *other, enum hw_trial_figure figure)
{
	return one->status == HW_TRIAL_OK && other->status == HW_TRIAL_OK &&
	       median(other, figure) - median(one, figure) >=
		       hw_tune_least_saving(experiment, figure) &&
	       hw_tune_differs(one, other, figure);
}

static void tell_change(struct hw_lines *lines, const struct hw_experiment *experiment,
			enum hw_trial_figure figure, const char *name)
{
	double before = median(experiment->reference, figure),
	       after = median(experiment->best, figure);
	char change[64] = "within the noise";

	if (isnan(before) || isnan(after))
		return;
	if (fabs(after - before) <= 0.005 * fabs(before))
		snprintf(change, sizeof change, "no change");
	else if (hw_tune_differs(experiment->best, experiment->reference, figure))
		snprintf(change, sizeof change, "%+.0f%%",
			 100 * (after - before) / fmax(fabs(before), 1e-9));
	hw_line(lines, "%s goes from %s to %s: %s.", name,
		hw_trial_figure_in_words(figure, before).text,
		hw_trial_figure_in_words(figure, after).text, change);
}

/* The trial that saves the most, if the winner was preferred to it for its cost. */
static void tell_alternative(struct hw_lines *lines, const struct hw_experiment *experiment)
{
	const struct hw_trial *best = experiment->best, *leanest = best;
	enum hw_trial_figure goal = experiment->goal;

	for (const struct hw_trial *trial = experiment->baseline;
	     trial < experiment->trials + experiment->trial_count; trial++)
		if (uses_less(experiment, trial, best, goal) &&
		    median(trial, goal) < median(leanest, goal))
			leanest = trial;
	if (leanest != best)
		hw_line(lines, "%s goes further, to %s of %s, with %s of CPU time.",
			title_of(experiment, leanest), HW_BYTES(median(leanest, goal)),
			memory_name(goal), HW_SECONDS(median(leanest, HW_CPU_TIME)));
}

static void tell_tradeoff(struct hw_lines *lines, const struct hw_experiment *experiment)
{
	tell_change(lines, experiment, HW_STEADY_RSS, "Steady RSS");
	tell_change(lines, experiment, HW_PEAK_RSS, "Peak RSS");
	tell_change(lines, experiment, HW_CPU_TIME, "CPU time");
	tell_change(lines, experiment, HW_LOAD_TIME, "The load's time");
	for (unsigned i = 0; i < experiment->metric_count && lines->count + 1 < HW_MAX_LINES; i++)
		tell_change(lines, experiment, HW_FIRST_METRIC + i, experiment->metrics[i].name);
	tell_alternative(lines, experiment);
}

/* The reference is jemalloc, so these costs of moving to it show nowhere else. */
static void tell_cost_of_moving(struct hw_lines *advice, const struct hw_experiment *experiment,
				const struct hw_trial *trial)
{
	static const char *const names[] = {
		[HW_PEAK_RSS] = "peak RSS", [HW_CPU_TIME] = "CPU time"
	};

	for (enum hw_trial_figure figure = HW_PEAK_RSS; figure <= HW_CPU_TIME; figure++) {
		double before = median(experiment->native, figure), after = median(trial, figure);

		if (after > NOTABLE_RISE * before &&
		    (figure == HW_PEAK_RSS ? after - before > NOTABLE_BYTES
					   : hw_tune_differs(trial, experiment->native, figure)))
			hw_line(advice,
				"Leaving the program's own allocator raises its %s, from %s to %s.",
				names[figure], hw_trial_figure_in_words(figure, before).text,
				hw_trial_figure_in_words(figure, after).text);
	}
}

static void tell_use(struct hw_lines *advice, const struct hw_experiment *experiment,
		     const char *jemalloc)
{
	const struct hw_trial *native = experiment->native, *best = experiment->best;
	enum hw_trial_figure goal = experiment->goal;

	/* A malloc of its own that obeys MALLOC_CONF is jemalloc. */
	if (experiment->evidence.normally_on_jemalloc || experiment->evidence.has_own_malloc) {
		hw_line(advice, "The program is on jemalloc already, so put the line in its "
				"environment and restart it.");
		return;
	}
	if (median(native, goal) < NOTABLE_RISE * median(best, goal))
		hw_line(advice,
			"On its own allocator, the program's %s is %s, so moving it to jemalloc "
			"gains little or nothing here.",
			memory_name(goal), HW_BYTES(median(native, goal)));
	tell_cost_of_moving(advice, experiment, best);
	hw_line(advice,
		"The line works only on jemalloc: set it beside LD_PRELOAD=%s, or link the "
		"program with -ljemalloc.",
		jemalloc);
}

static void tell_winner(struct hw_tune_conclusion *conclusion,
			const struct hw_experiment *experiment, const char *jemalloc)
{
	enum hw_trial_figure goal = experiment->goal;
	char native[96] = "";

	if (!experiment->evidence.normally_on_jemalloc && experiment->native->run_count)
		snprintf(native, sizeof native, " and %s on the program's own allocator",
			 HW_BYTES(median(experiment->native, goal)));
	SUMMARY(conclusion, "%s cuts %s to %s, from %s on %s%s.",
		title_of(experiment, experiment->best), memory_name(goal),
		HW_BYTES(median(experiment->best, goal)),
		HW_BYTES(median(experiment->reference, goal)),
		title_of(experiment, experiment->reference), native);
	tell_tradeoff(&conclusion->tradeoff, experiment);
	tell_use(&conclusion->advice, experiment, jemalloc);
	if (experiment->evidence.leaks)
		hw_line(&conclusion->advice, "Memory also grows with no bound in sight, which no "
					     "setting stops. `heapwhy run` shows where.");
}

static bool some_proposal_went_wrong(const struct hw_experiment *experiment)
{
	for (size_t i = 0; i < experiment->trial_count; i++)
		if (experiment->trials[i].status > HW_TRIAL_REJECTED &&
		    experiment->trials[i].family != HW_FAMILY_USER)
			return true;
	return false;
}

static void tell_no_winner(struct hw_tune_conclusion *conclusion,
			   const struct hw_experiment *experiment, const char *jemalloc)
{
	const struct hw_tune_evidence *evidence = &experiment->evidence;
	const struct hw_trial *native = experiment->native, *reference = experiment->reference;
	bool names_cause =
		evidence->known && evidence->cause < HW_CHURN && evidence->cause != HW_ALLOCATOR;

	SUMMARY(conclusion, "Tuning will not help%s: %s.",
		some_proposal_went_wrong(experiment)
			? ", as far as the runs that ended well can tell"
			: "",
		evidence->leaks ? "memory grows with no bound in sight, and no setting stops that"
				: "no setting saved enough memory to matter, beyond the noise");
	if (names_cause)
		hw_line(&conclusion->advice,
			"The verdict on this program is %s. `heapwhy run` shows where, and what to "
			"do.",
			hw_cause_names[evidence->cause]);
	else if (evidence->live_bytes > evidence->rss_bytes / 2)
		hw_line(&conclusion->advice, "Most of the RSS is blocks that the program has not "
					     "freed. `heapwhy run` shows where they come from.");
	if (evidence->leaks || evidence->normally_on_jemalloc ||
	    !uses_less(experiment, reference, native, HW_STEADY_RSS))
		return;
	hw_line(&conclusion->advice,
		"jemalloc itself does help: steady RSS is %s, against %s on the program's "
		"own allocator. Set LD_PRELOAD=%s, or link with -ljemalloc.",
		HW_BYTES(median(reference, HW_STEADY_RSS)), HW_BYTES(median(native, HW_STEADY_RSS)),
		jemalloc);
	tell_cost_of_moving(&conclusion->advice, experiment, reference);
}

static void tell_interruption(struct hw_tune_conclusion *conclusion,
			      const struct hw_experiment *experiment)
{
	enum hw_trial_figure goal;
	const struct hw_trial *favourite = hw_tune_favourite(experiment, HW_FAMILY_CONTROL, &goal);

	if (favourite)
		SUMMARY(conclusion,
			"Interrupted: %s leads, with %s of %s against %s, but is not confirmed.",
			title_of(experiment, favourite), HW_BYTES(median(favourite, goal)),
			memory_name(goal), HW_BYTES(median(experiment->reference, goal)));
	else
		SUMMARY(conclusion, "Interrupted before any setting showed a saving.");
}

static void tell_limits(struct hw_lines *notes, const struct hw_experiment *experiment)
{
	const struct hw_tune_evidence *evidence = &experiment->evidence;
	double seconds = fmin(median(experiment->reference, HW_CLOCK_TIME),
			      median(experiment->reference, HW_LOAD_TIME));
	const struct hw_trial *refuted = NULL;

	if (evidence->has_own_malloc)
		hw_line(notes,
			"The program has a malloc of its own, so preloading jemalloc changes "
			"little. Settings reach it only if that malloc is jemalloc too.");
	if (seconds < 0.1)
		hw_line(notes, "A run takes only %s, which is too short for a steady RSS.",
			HW_SECONDS(seconds));
	else if (experiment->best && experiment->best->family == HW_FAMILY_DECAY &&
		 seconds < DECAY_SECONDS && strstr(experiment->best->name.text, "dirty_decay_ms") &&
		 !strstr(experiment->reference->conf.text, "decay_ms"))
		hw_line(notes,
			"A run takes %s, and jemalloc's usual decay takes %d s. With longer lulls, "
			"background_thread:true alone may be enough.",
			HW_SECONDS(seconds), DECAY_SECONDS);
	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct hw_trial *trial = &experiment->trials[i];

		if (trial->family == HW_FAMILY_PAD && trial->status == HW_TRIAL_REJECTED &&
		    evidence->known)
			hw_line(notes, "The ledger shows %s. From jemalloc 5.3.1, %s drops them.",
				trial->reason, trial->name.text);
		if (!refuted && trial->refuted && trial->status == HW_TRIAL_OK)
			refuted = trial;
	}
	if (refuted)
		hw_line(notes,
			"%s looked good at first, but fresh runs did not bear that out. A larger "
			"--runs can tell smaller savings from noise.",
			title_of(experiment, refuted));
}

void hw_tune_conclude(struct hw_tune_conclusion *conclusion, const struct hw_experiment *experiment,
		      const char *jemalloc)
{
	const struct hw_trial *reference = experiment->reference;

	*conclusion = (struct hw_tune_conclusion){ .summary = "" };
	if (experiment->stage != HW_CONCLUDED)
		tell_interruption(conclusion, experiment);
	else if (reference->status != HW_TRIAL_OK)
		SUMMARY(conclusion, "No setting could be judged, since a run on %s went wrong: %s.",
			title_of(experiment, reference), reference->problem);
	else if (experiment->best)
		tell_winner(conclusion, experiment, jemalloc);
	else
		tell_no_winner(conclusion, experiment, jemalloc);
	tell_limits(&conclusion->notes, experiment);
}
