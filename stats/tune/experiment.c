#include "stats/tune/experiment.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "stats/tune/choice.h"

#define LEAST_FRESH_RUNS 3
/* Each finalist is another chance to be fooled. */
#define MOST_FINALISTS 3

static struct hw_trial *add_trial(struct hw_experiment *experiment,
				  enum hw_trial_allocator allocator, const char *name,
				  const struct hw_conf *conf)
{
	struct hw_trial *trial = &experiment->trials[experiment->trial_count++];

	snprintf(trial->name.text, sizeof trial->name.text, "%s", name);
	trial->allocator = allocator;
	trial->conf = *conf;
	trial->runs_wanted = experiment->runs;
	return trial;
}

void hw_experiment_begin(struct hw_experiment *experiment, size_t runs,
			 const struct hw_conf *current_conf)
{
	const struct hw_conf none = { "" };

	experiment->runs = runs;
	experiment->native = add_trial(experiment, HW_ON_OWN, "native", &none);
	experiment->reference = experiment->baseline =
		add_trial(experiment, HW_ON_JEMALLOC, "baseline", &none);
	if (*current_conf->text)
		experiment->reference =
			add_trial(experiment, HW_ON_JEMALLOC, "current", current_conf);
	for (enum hw_question question = 0; question < HW_QUESTIONS; question++)
		experiment->contests[question] =
			question == HW_BEST_ON_JEMALLOC
				? (struct hw_contest){ .reference = experiment->reference,
						       .evidence = &experiment->jemalloc_evidence }
				: (struct hw_contest){ .question = question,
						       .reference = experiment->native,
						       .evidence = &experiment->native_evidence };
	experiment->contest = experiment->contests;
}

/* glibc's settings go by the variables that one would type. */
static struct hw_conf name_of(enum hw_trial_allocator allocator, const struct hw_conf *added)
{
	struct hw_conf name = { "" }, key;
	size_t place = 0, length = 0;

	if (allocator != HW_ON_OWN) {
		snprintf(name.text, sizeof name.text, "%s",
			 *added->text ? added->text : hw_trial_allocator_names[allocator]);
		return name;
	}
	for (const char *value; (value = hw_conf_next(added, &place, &key));
	     length = strlen(name.text))
		snprintf(name.text + length, sizeof name.text - length, "%s%.100s%s%.500s",
			 length ? " " : "", key.text, strcmp(key.text, HW_TRIM_KEY) ? "=" : ":",
			 value);
	return name;
}

struct hw_trial *hw_experiment_add(struct hw_experiment *experiment,
				   enum hw_trial_allocator allocator, enum hw_trial_family family,
				   const char *settings)
{
	struct hw_conf added = { "" },
		       conf = allocator == HW_ON_JEMALLOC ? experiment->reference->conf : added;

	if (experiment->trial_count == HW_MAX_TRIALS || hw_conf_add(&conf, settings) != 0)
		return NULL;
	for (size_t i = 0; i < experiment->trial_count; i++)
		if (experiment->trials[i].allocator == allocator &&
		    hw_conf_same(&experiment->trials[i].conf, &conf))
			return NULL;
	hw_conf_add(&added, settings);

	struct hw_trial *trial =
		add_trial(experiment, allocator, name_of(allocator, &added).text, &conf);
	trial->added = added;
	trial->family = family;
	return trial;
}

/* The favourite of all, with that of each other family that saves at least `least_bytes`. */
static void combine(struct hw_experiment *experiment, const struct hw_contest *contest,
		    double least_bytes, enum hw_trial_family combination)
{
	enum hw_trial_figure goal;
	const struct hw_trial *leader =
		hw_tune_favourite(experiment, contest, HW_FAMILY_CONTROL, &goal);
	struct hw_conf settings = { "" };

	for (enum hw_trial_family family = HW_FAMILY_DECAY; family <= HW_FAMILY_USER; family++) {
		const struct hw_trial *part = hw_tune_favourite(experiment, contest, family, &goal);

		if (leader && leader->family == family)
			part = leader;
		if (part && (part == leader || hw_tune_saving(contest, part, goal) >= least_bytes))
			hw_conf_add(&settings, part->added.text);
	}
	if (hw_experiment_add(experiment, contest->reference->allocator, combination,
			      settings.text))
		contest->reference->runs_wanted = contest->reference->run_count + 1;
}

static void begin_combining(struct hw_experiment *experiment)
{
	const struct hw_contest *jemalloc = &experiment->contests[HW_BEST_ON_JEMALLOC],
				*native = &experiment->contests[HW_BEST_NATIVE];

	experiment->stage = HW_COMBINING;
	combine(experiment, jemalloc, hw_tune_least_saving(jemalloc, HW_STEADY_RSS),
		HW_FAMILY_WINNERS);
	/* Emptier caches and fewer arenas only make freed pages, until something purges those. */
	combine(experiment, jemalloc, -hw_tune_least_saving(jemalloc, HW_STEADY_RSS),
		HW_FAMILY_BEST_OF_EACH);
	combine(experiment, native, hw_tune_least_saving(native, HW_STEADY_RSS), HW_FAMILY_WINNERS);
}

static size_t fresh_runs(const struct hw_experiment *experiment)
{
	return MAX(experiment->runs, LEAST_FRESH_RUNS);
}

static void want_fresh_runs(struct hw_experiment *experiment)
{
	struct hw_contest *contest = experiment->contest;

	contest->finalist->runs_wanted = contest->finalist->run_count + fresh_runs(experiment);
	contest->reference->runs_wanted = contest->reference->run_count + fresh_runs(experiment);
}

/* Returns whether it has a finalist that needs fresh runs. */
static bool choose_finalist(struct hw_experiment *experiment, struct hw_contest *contest)
{
	/* The answer to the question before holds, unless another trial proves better. */
	const struct hw_contest *earlier =
		contest->question == HW_BEST_OF_ALL ||
				(contest->question == HW_BEST_NATIVE && experiment->is_on_jemalloc)
			? contest - 1
			: NULL;
	const struct hw_trial *favourite =
		hw_tune_favourite(experiment, contest, HW_FAMILY_CONTROL, &contest->goal);

	if (!favourite || contest->finalist_count++ == MOST_FINALISTS ||
	    (earlier && favourite == earlier->best)) {
		contest->best = earlier ? earlier->best : NULL;
		contest->goal = earlier ? earlier->goal : HW_STEADY_RSS;
		return false;
	}
	contest->finalist = &experiment->trials[favourite - experiment->trials];
	contest->first_fresh_of_finalist = favourite->run_count;
	contest->first_fresh_of_reference = contest->reference->run_count;
	return true;
}

static void begin_confirming(struct hw_experiment *experiment)
{
	while (experiment->contest < experiment->contests + HW_QUESTIONS &&
	       !choose_finalist(experiment, experiment->contest))
		experiment->contest++;
	experiment->stage = experiment->contest < experiment->contests + HW_QUESTIONS
				    ? HW_CONFIRMING
				    : HW_CONCLUDED;
	if (experiment->stage == HW_CONFIRMING)
		want_fresh_runs(experiment);
}

/* Whether a fresh run lost half of its saving, and another trial now looks better. */
static bool is_overtaken(const struct hw_experiment *experiment)
{
	const struct hw_contest *contest = experiment->contest;
	enum hw_trial_figure goal;
	const struct hw_trial *favourite =
		hw_tune_favourite(experiment, contest, HW_FAMILY_CONTROL, &goal);

	return favourite && favourite != contest->finalist &&
	       contest->finalist_count < MOST_FINALISTS &&
	       hw_tune_sure_saving(contest, contest->finalist, contest->goal) <
		       hw_tune_saving(contest, contest->finalist, contest->goal) / 2;
}

static void judge_finalist(struct hw_experiment *experiment)
{
	struct hw_contest *contest = experiment->contest;
	struct hw_trial *finalist = contest->finalist;
	struct hw_trial_gap saving = hw_trial_gap(
		(struct hw_trial_runs){ contest->reference, contest->first_fresh_of_reference },
		(struct hw_trial_runs){ finalist, contest->first_fresh_of_finalist },
		contest->goal);
	bool large = finalist->status == HW_TRIAL_OK && !is_overtaken(experiment) &&
		     saving.size >= hw_tune_least_saving(contest, contest->goal);

	if (large && saving.size > saving.margin) {
		contest->best = finalist;
		experiment->contest++;
		begin_confirming(experiment);
	} else if (large && finalist->run_count ==
				    contest->first_fresh_of_finalist + fresh_runs(experiment)) {
		want_fresh_runs(experiment);
	} else {
		finalist->refutations |= 1u << contest->question;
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
	/* A program that cannot bear jemalloc need not be tried on each of its settings. */
	for (size_t i = 0;
	     experiment->reference->status > HW_TRIAL_OK && i < experiment->trial_count; i++)
		if (experiment->trials[i].allocator == HW_ON_JEMALLOC)
			experiment->trials[i].runs_wanted = experiment->trials[i].run_count;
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
	for (const struct hw_contest *contest =
		     experiment->contest + (experiment->stage == HW_CONFIRMING);
	     contest < experiment->contests + HW_QUESTIONS; contest++)
		if (!all_tried || hw_tune_favourite(experiment, contest, HW_FAMILY_CONTROL, &goal))
			left += 2 * fresh_runs(experiment);
	return experiment->stage == HW_CONCLUDED ? 0 : left;
}
