#include "tools/words/tune.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "stats/tune/choice.h"
#include "stats/tune/conclusion.h"
#include "tools/words/verdict.h"

#define SUMMARY(words, ...) snprintf((words)->summary, sizeof(words)->summary, __VA_ARGS__)
#define FIGURE(trial, figure)                                                                      \
	(hw_trial_figure_in_words(figure, hw_trial_median(trial, figure)).text)

struct hw_words hw_trial_figure_in_words(enum hw_trial_figure figure, double value)
{
	if (figure < HW_FIRST_METRIC)
		return figure <= HW_PEAK_RSS ? hw_bytes_in_words(value)
					     : hw_seconds_in_words(value);
	return hw_words(fabs(value) < 1000 ? "%.3g" : "%.0f", value);
}

struct hw_sentence hw_trial_reason_in_words(const struct hw_experiment *experiment,
					    const struct hw_trial *trial)
{
	static const char *const families[] = {
		[HW_FAMILY_CONTROL] = "your MALLOC_CONF",
		[HW_FAMILY_DECAY] = "freed pages that were not given back",
		[HW_FAMILY_ARENAS] = "waste and metadata, spread over several arenas",
		[HW_FAMILY_THREAD_CACHE] = "freed blocks in caches",
		[HW_FAMILY_PAD] = "pad pages on large blocks",
		[HW_FAMILY_HUGE_PAGES] = "unused parts of huge pages",
		[HW_FAMILY_THRESHOLDS] = "freed pages that mappings would have given back",
		[HW_FAMILY_TRIM] = "freed pages that malloc_trim gives back",
		[HW_FAMILY_LIBRARY] = "it is installed",
		[HW_FAMILY_USER] = "you asked for it",
		[HW_FAMILY_WINNERS] = "the winners together",
		[HW_FAMILY_BEST_OF_EACH] = "the best of each kind together",
	};

	if (trial == experiment->native)
		return hw_sentence("as it runs today");
	if (trial == experiment->baseline)
		return hw_sentence("jemalloc's defaults");
	if (trial->family == HW_FAMILY_CONTROL || trial->family >= HW_FAMILY_LIBRARY)
		return hw_sentence("%s", families[trial->family]);
	if (trial->waste_bytes > 0)
		return hw_sentence("%s of %s", HW_BYTES(trial->waste_bytes),
				   families[trial->family]);
	return hw_sentence(experiment->jemalloc_evidence.known
				   ? "a check on the ledger, which shows few freed pages"
				   : "there is no ledger to choose by");
}

static const char *memory_name(enum hw_trial_figure figure)
{
	return figure == HW_STEADY_RSS ? "steady RSS" : "peak RSS";
}

static struct hw_sentence title_of(const struct hw_experiment *experiment,
				   const struct hw_trial *trial)
{
	if (trial == experiment->native)
		return hw_sentence("the program's own allocator");
	if (trial == experiment->baseline || trial == experiment->reference)
		return hw_sentence("jemalloc with %s", trial == experiment->baseline
							       ? "its defaults"
							       : "your MALLOC_CONF");
	if (trial->family == HW_FAMILY_TRIM)
		return hw_sentence("malloc_trim every %s", strchr(trial->name.text, ':') + 1);
	return hw_sentence("%s%.400s",
			   trial->allocator == HW_ON_JEMALLOC && !experiment->is_on_jemalloc
				   ? "jemalloc with "
				   : "",
			   trial->name.text);
}

#define TITLE(trial) (title_of(experiment, trial).text)

static void tell_change(struct hw_lines *lines, const struct hw_contest *contest,
			enum hw_trial_figure figure, const char *name)
{
	double before = hw_trial_median(contest->reference, figure),
	       after = hw_trial_median(contest->best, figure);
	char change[64] = "within the noise";

	if (isnan(before) || isnan(after))
		return;
	if (fabs(after - before) <= 0.005 * fabs(before))
		snprintf(change, sizeof change, "no change");
	else if (hw_tune_differs(contest->best, contest->reference, figure))
		snprintf(change, sizeof change, "%+.0f%%",
			 100 * (after - before) / fmax(fabs(before), 1e-9));
	hw_line(lines, "%s goes from %s to %s: %s.", name,
		hw_trial_figure_in_words(figure, before).text,
		hw_trial_figure_in_words(figure, after).text, change);
}

static void tell_tradeoff(struct hw_lines *lines, const struct hw_experiment *experiment,
			  const struct hw_tune_conclusion *conclusion)
{
	const struct hw_contest *contest = conclusion->headline;
	const struct hw_trial *leaner = conclusion->leaner;

	tell_change(lines, contest, HW_STEADY_RSS, "Steady RSS");
	tell_change(lines, contest, HW_PEAK_RSS, "Peak RSS");
	tell_change(lines, contest, HW_CPU_TIME, "CPU time");
	tell_change(lines, contest, HW_LOAD_TIME, "The load's time");
	for (unsigned i = 0; i < experiment->metric_count && lines->count + 1 < HW_MAX_LINES; i++)
		tell_change(lines, contest, HW_FIRST_METRIC + i, experiment->metrics[i].name);
	if (leaner)
		hw_line(lines, "%s goes further, to %s of %s, with %s of CPU time.", TITLE(leaner),
			FIGURE(leaner, contest->goal), memory_name(contest->goal),
			FIGURE(leaner, HW_CPU_TIME));
}

static void tell_use(struct hw_lines *advice, const struct hw_experiment *experiment,
		     const struct hw_tune_conditions *conditions)
{
	const struct hw_trial *native = experiment->contests[HW_BEST_NATIVE].best;

	if (native && strstr(native->conf.text, HW_TRIM_KEY ":"))
		hw_line(advice, "To trim with no library of heapwhy's, have the program call "
				"malloc_trim(0) on such a timer.");
	if (!experiment->contests[HW_BEST_ON_JEMALLOC].best)
		return;
	/* A malloc of its own that obeys MALLOC_CONF is jemalloc. */
	if (experiment->is_on_jemalloc || experiment->native_evidence.has_own_malloc)
		hw_line(advice, "The program is on jemalloc already, so put MALLOC_CONF in its "
				"environment and restart it.");
	else
		hw_line(advice,
			"MALLOC_CONF works only on jemalloc: set it beside LD_PRELOAD=%s, or link "
			"the "
			"program with -ljemalloc.",
			conditions->libraries[HW_ON_JEMALLOC]);
}

static void tell_winner(struct hw_tune_words *words, const struct hw_experiment *experiment,
			const struct hw_tune_conclusion *conclusion)
{
	const struct hw_contest *contest = conclusion->headline,
				*native = &experiment->contests[HW_BEST_NATIVE];
	enum hw_trial_figure goal = contest->goal;
	struct hw_sentence first = { "" },
			   rest = hw_sentence(" No setting of its own allocator saved enough.");

	if (native->best == contest->best)
		rest = hw_sentence(experiment->is_on_jemalloc ? ""
							      : " No other allocator does better.");
	else if (native->best)
		rest = hw_sentence(" With no other allocator, %s gives %s.", TITLE(native->best),
				   FIGURE(native->best, goal));
	else if (contest->question == HW_BEST_ON_JEMALLOC) {
		first = hw_sentence(
			"Change nothing: on its own allocator the program has %s, and no "
			"other choice saves enough. If it must run on jemalloc: ",
			FIGURE(experiment->native, goal));
		*rest.text = '\0';
	}
	SUMMARY(words, "%s%s cuts %s to %s, from %s on %s.%s", first.text, TITLE(contest->best),
		memory_name(goal), FIGURE(contest->best, goal), FIGURE(contest->reference, goal),
		TITLE(contest->reference), rest.text);
	tell_tradeoff(&words->tradeoff, experiment, conclusion);
	for (enum hw_trial_figure figure = HW_PEAK_RSS; figure <= HW_CPU_TIME; figure++)
		if (conclusion->moving_raises[figure])
			hw_line(&words->advice,
				"Leaving the program's own allocator raises its %s, from %s to %s.",
				figure == HW_PEAK_RSS ? "peak RSS" : "CPU time",
				FIGURE(experiment->native, figure), FIGURE(contest->best, figure));
	if (contest->evidence->leaks)
		hw_line(&words->advice, "Memory also grows with no bound in sight, which no "
					"setting stops. `heapwhy run` shows where.");
}

static void tell_no_winner(struct hw_tune_words *words, const struct hw_experiment *experiment,
			   const struct hw_tune_conclusion *conclusion)
{
	const struct hw_tune_evidence *evidence = &experiment->native_evidence;
	const struct hw_trial *lowest = conclusion->lowest;

	if (lowest) {
		SUMMARY(words,
			"Nothing is confirmed: %s had a steady RSS of %s, against %s on %s, but "
			"%s.",
			TITLE(lowest), FIGURE(lowest, HW_STEADY_RSS),
			FIGURE(experiment->native, HW_STEADY_RSS), TITLE(experiment->native),
			evidence->leaks       ? "memory also grows with no bound in sight"
			: lowest->refutations ? "its runs varied too much to be sure"
					      : "its peak was higher");
		return;
	}
	if (!evidence->known) {
		SUMMARY(words,
			"Nothing saved memory, but the settings may not have reached the program.");
		hw_line(&words->advice, "A launcher such as su, sudo or env -i drops them. Have it "
					"start `heapwhy tune`, and that the program.");
		return;
	}
	SUMMARY(words, "Tuning will not help%s: %s.",
		conclusion->proposal_went_wrong ? ", as far as the runs that ended well can tell"
						: "",
		evidence->leaks ? "memory grows with no bound in sight, and no setting stops that"
				: "no setting or allocator saved enough memory to matter, beyond "
				  "the noise");
	if (evidence->cause < HW_CHURN && evidence->cause != HW_ALLOCATOR)
		hw_line(&words->advice,
			"The verdict on this program is %s. `heapwhy run` shows where, and what to "
			"do.",
			hw_cause_names[evidence->cause]);
	else if (evidence->live_bytes > evidence->rss_bytes / 2)
		hw_line(&words->advice, "Most of the RSS is blocks that the program has not "
					"freed. `heapwhy run` shows where they come from.");
}

static void tell_interruption(struct hw_tune_words *words, const struct hw_experiment *experiment)
{
	enum hw_trial_figure goal;
	const struct hw_contest *contest =
		&experiment->contests[experiment->is_on_jemalloc ? HW_BEST_ON_JEMALLOC
								 : HW_BEST_OF_ALL];
	const struct hw_trial *favourite =
		hw_tune_favourite(experiment, contest, HW_FAMILY_CONTROL, &goal);

	if (favourite)
		SUMMARY(words,
			"Interrupted: %s leads, with %s of %s against %s, but is not confirmed.",
			TITLE(favourite), FIGURE(favourite, goal), memory_name(goal),
			FIGURE(contest->reference, goal));
	else
		SUMMARY(words, "Interrupted before any setting showed a saving.");
}

static void tell_limits(struct hw_lines *notes, const struct hw_experiment *experiment,
			const struct hw_tune_conclusion *conclusion)
{
	const struct hw_tune_evidence *evidence = &experiment->jemalloc_evidence;

	if (experiment->native_evidence.has_own_malloc)
		hw_line(notes,
			"The program has a malloc of its own, so preloading jemalloc changes "
			"little. Settings reach it only if that malloc is jemalloc too.");
	if (conclusion->too_short_to_settle)
		hw_line(notes, "A run takes only %s, which is too short for a steady RSS.",
			HW_SECONDS(conclusion->run_seconds));
	else if (conclusion->too_short_to_decay)
		hw_line(notes,
			"A run takes %s, and jemalloc's usual decay takes %d s. With longer lulls, "
			"background_thread:true alone may be enough.",
			HW_SECONDS(conclusion->run_seconds), HW_DECAY_SECONDS);
	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct hw_trial *trial = &experiment->trials[i];

		if (trial->family == HW_FAMILY_PAD && trial->status == HW_TRIAL_REJECTED &&
		    evidence->known)
			hw_line(notes, "The ledger shows %s. From jemalloc 5.3.1, %s drops them.",
				hw_trial_reason_in_words(experiment, trial).text, trial->name.text);
	}
	if (conclusion->refuted)
		hw_line(notes,
			"%s looked good at first, but fresh runs did not bear that out. A larger "
			"--runs can tell smaller savings from noise.",
			TITLE(conclusion->refuted));
}

static void tell_conditions(struct hw_lines *notes, const struct hw_experiment *experiment,
			    const struct hw_tune_conditions *conditions)
{
	enum hw_bypass bypass = conditions->bypass;

	if (bypass != HW_BYPASS_NONE)
		hw_line(notes,
			"jemalloc cannot be preloaded into this program, which is %s. Settings "
			"reach it only if it has jemalloc built in.",
			bypass == HW_BYPASS_STATIC   ? "statically linked"
			: bypass == HW_BYPASS_SETUID ? "setuid or setgid"
						     : "for another loader");
	else if (*conditions->survey_problem && experiment->stage == HW_CONCLUDED)
		hw_line(notes,
			"There was no ledger to choose by, so every kind of setting was tried: %s.",
			conditions->survey_problem);
	if (conditions->never_listened)
		hw_line(notes,
			"The program listened on no socket, so each load began a second after "
			"it. --ready CMD tells when it is ready.");
}

void hw_tune_tell(struct hw_tune_words *words, const struct hw_experiment *experiment,
		  const struct hw_tune_conditions *conditions)
{
	const struct hw_tune_conclusion conclusion = hw_tune_conclude(experiment);
	const struct hw_trial *reference = experiment->reference;

	*words = (struct hw_tune_words){ .summary = "" };
	if (experiment->stage != HW_CONCLUDED)
		tell_interruption(words, experiment);
	else if (conclusion.headline->best)
		tell_winner(words, experiment, &conclusion);
	else if (reference->status != HW_TRIAL_OK && !conclusion.lowest)
		SUMMARY(words,
			"No setting of jemalloc's could be judged, since a run on %s went wrong: "
			"%s.",
			TITLE(reference), reference->problem);
	else
		tell_no_winner(words, experiment, &conclusion);
	if (experiment->stage == HW_CONCLUDED)
		tell_use(&words->advice, experiment, conditions);
	tell_limits(&words->notes, experiment, &conclusion);
	tell_conditions(&words->notes, experiment, conditions);
}
