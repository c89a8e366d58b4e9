#include "stats/tune/experiment.h"

#include <stdio.h>
#include <sys/param.h>

#include "stats/tune/choice.h"

#define LEAST_FRESH_RUNS 3
/* Each finalist is another chance to be fooled. */
#define MOST_FINALISTS 3

static struct hw_trial *add_trial(struct hw_experiment *experiment, const char *name,
				  const struct hw_conf *conf)
{
	struct hw_trial *trial = &experiment->trials[experiment->trial_count++];

	snprintf(trial->name.text, sizeof trial->name.text, "%s", name);
	trial->conf = *conf;
	trial->runs_wanted = experiment->runs;
	return trial;
}

void hw_experiment_begin(struct hw_experiment *experiment, size_t runs,
			 const struct hw_conf *current_conf)
{
	experiment->runs = runs;
	experiment->native = add_trial(experiment, "native", current_conf);
	experiment->reference = experiment->baseline =
		add_trial(experiment, "baseline", &(struct hw_conf){ "" });
	if (*current_conf->text)
		experiment->reference = add_trial(experiment, "current", current_conf);
}

struct hw_trial *hw_experiment_add(struct hw_experiment *experiment, enum hw_trial_family family,
				   const char *settings)
{
	struct hw_conf conf = experiment->reference->conf;

	if (experiment->trial_count == HW_MAX_TRIALS || hw_conf_add(&conf, settings) != 0)
		return NULL;
	for (size_t i = 0; i < experiment->trial_count; i++)
		if (hw_conf_same(&experiment->trials[i].conf, &conf))
			return NULL;

	struct hw_trial *trial = add_trial(experiment, settings, &conf);
	trial->family = family;
	return trial;
}

/* The favourite of all, with that of each other family that saves at least `least_bytes`. */
static void combine(struct hw_experiment *experiment, double least_bytes,
		    enum hw_trial_family combination)
{
	enum hw_trial_figure goal;
	const struct hw_trial *leader = hw_tune_favourite(experiment, HW_FAMILY_CONTROL, &goal);
	struct hw_conf settings = { "" };

	for (enum hw_trial_family family = HW_FAMILY_DECAY; family <= HW_FAMILY_USER; family++) {
		const struct hw_trial *part = hw_tune_favourite(experiment, family, &goal);

		if (leader && leader->family == family)
			part = leader;
		if (part &&
		    (part == leader || hw_tune_saving(experiment, part, goal) >= least_bytes))
			hw_conf_add(&settings, part->name.text);
	}
	hw_experiment_add(experiment, combination, settings.text);
}

static void begin_combining(struct hw_experiment *experiment)
{
	double least_bytes = hw_tune_least_saving(experiment, HW_STEADY_RSS);
	size_t count = experiment->trial_count;

	experiment->stage = HW_COMBINING;
	combine(experiment, least_bytes, HW_FAMILY_WINNERS);
	/* Emptier caches and fewer arenas only make freed pages, until something purges those. */
	combine(experiment, -least_bytes, HW_FAMILY_BEST_OF_EACH);
	experiment->reference->runs_wanted += experiment->trial_count > count;
}

static size_t fresh_runs(const struct hw_experiment *experiment)
{
	return MAX(experiment->runs, LEAST_FRESH_RUNS);
}

static void want_fresh_runs(struct hw_experiment *experiment)
{
	experiment->finalist->runs_wanted =
		experiment->finalist->run_count + fresh_runs(experiment);
	experiment->reference->runs_wanted =
		experiment->reference->run_count + fresh_runs(experiment);
}

static void begin_confirming(struct hw_experiment *experiment)
{
	const struct hw_trial *favourite =
		hw_tune_favourite(experiment, HW_FAMILY_CONTROL, &experiment->goal);

	if (!favourite || experiment->finalist_count++ == MOST_FINALISTS) {
		experiment->stage = HW_CONCLUDED;
		return;
	}
	experiment->stage = HW_CONFIRMING;
	experiment->finalist = &experiment->trials[favourite - experiment->trials];
	experiment->first_fresh_of_finalist = favourite->run_count;
	experiment->first_fresh_of_reference = experiment->reference->run_count;
	want_fresh_runs(experiment);
}

/* Whether a fresh run lost half of its saving, and another trial now looks better. */
static bool is_overtaken(const struct hw_experiment *experiment)
{
	const struct hw_trial *finalist = experiment->finalist;
	enum hw_trial_figure goal;
	const struct hw_trial *favourite = hw_tune_favourite(experiment, HW_FAMILY_CONTROL, &goal);

	return favourite && favourite != finalist && experiment->finalist_count < MOST_FINALISTS &&
	       hw_tune_sure_saving(experiment, finalist, experiment->goal) <
		       hw_tune_saving(experiment, finalist, experiment->goal) / 2;
}

static void judge_finalist(struct hw_experiment *experiment)
{
	struct hw_trial *finalist = experiment->finalist;
	struct hw_trial_gap saving = hw_trial_gap(
		(struct hw_trial_runs){ experiment->reference,
					experiment->first_fresh_of_reference },
		(struct hw_trial_runs){ finalist, experiment->first_fresh_of_finalist },
		experiment->goal);
	bool large = finalist->status == HW_TRIAL_OK && !is_overtaken(experiment) &&
		     saving.size >= hw_tune_least_saving(experiment, experiment->goal);

	if (large && saving.size > saving.margin) {
		experiment->best = finalist;
		experiment->stage = HW_CONCLUDED;
	} else if (large && finalist->run_count ==
				    experiment->first_fresh_of_finalist + fresh_runs(experiment)) {
		want_fresh_runs(experiment);
	} else {
		finalist->refuted = true;
		begin_confirming(experiment);
	}
}

static size_t runs_owed(const struct hw_trial *trial)
{
	return trial->status <= HW_TRIAL_OK ? trial->runs_wanted - trial->run_count : 0;
}

/* Each round runs every trial once, and the next runs them backwards, so that drift cancels. */
static struct hw_trial *most_owed(struct hw_experiment *experiment)
{
	struct hw_trial *next = experiment->trials;

	for (struct hw_trial *trial = next; trial < experiment->trials + experiment->trial_count;
	     trial++)
		if (runs_owed(trial) > runs_owed(next) ||
		    (runs_owed(trial) == runs_owed(next) &&
		     (experiment->runs + runs_owed(trial)) % 2))
			next = trial;
	return runs_owed(next) ? next : NULL;
}

struct hw_trial *hw_experiment_next(struct hw_experiment *experiment)
{
	if (experiment->reference->status > HW_TRIAL_OK)
		experiment->stage = HW_CONCLUDED;
	while (experiment->stage != HW_CONCLUDED && !most_owed(experiment)) {
		if (experiment->stage == HW_SCREENING)
			begin_combining(experiment);
		else if (experiment->stage == HW_COMBINING)
			begin_confirming(experiment);
		else
			judge_finalist(experiment);
	}
	return experiment->stage == HW_CONCLUDED ? NULL : most_owed(experiment);
}

size_t hw_experiment_runs_left(const struct hw_experiment *experiment)
{
	size_t left = 0;
	unsigned families = 0;
	bool all_tried = true;
	enum hw_trial_figure goal;

	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct hw_trial *trial = &experiment->trials[i];

		left += runs_owed(trial);
		all_tried &= trial->status != HW_TRIAL_UNTRIED;
		if (trial->family != HW_FAMILY_CONTROL && trial->status <= HW_TRIAL_OK)
			families |= 1u << trial->family;
	}
	if (experiment->stage == HW_SCREENING && __builtin_popcount(families) > 1)
		left += experiment->runs + 1;
	if (experiment->stage < HW_CONFIRMING &&
	    (!all_tried || hw_tune_favourite(experiment, HW_FAMILY_CONTROL, &goal)))
		left += 2 * fresh_runs(experiment);
	return experiment->stage == HW_CONCLUDED ? 0 : left;
}
