#include <math.h>
#include <stdio.h>

#include "tools/commands/run/executable.h"
#include "tools/commands/tune/allocator.h"
#include "tools/commands/tune/survey.h"
#include "tools/options.h"
#include "tools/views/tune.h"

/* A run has hung when it takes this many times as long as the slowest control, and this much more.
 */
#define HANG_FACTOR 4
#define HANG_SECONDS 5
#define LEAST_TEARDOWN_SHARE 0.02
/* Before there are candidates, for the estimate of the time left. */
#define USUAL_CANDIDATES 6

struct tuning {
	struct hw_tune_request request;
	struct hw_experiment experiment;
	struct hw_runner runner;
	struct hw_tune_conditions conditions;
};

static void set_limit(struct tuning *tuning)
{
	const struct hw_experiment *experiment = &tuning->experiment;
	double slowest = fmax(hw_trial_spread(experiment->native, HW_CLOCK_TIME).high,
			      hw_trial_spread(experiment->reference, HW_CLOCK_TIME).high);

	if (tuning->request.timeout_seconds > 0)
		tuning->runner.limit_seconds = tuning->request.timeout_seconds;
	else
		tuning->runner.limit_seconds =
			isnan(slowest) ? INFINITY : HANG_FACTOR * slowest + HANG_SECONDS;
}

/* False if interrupted. */
static bool run_trial(struct tuning *tuning, struct hw_trial *trial, const char *stage)
{
	struct hw_progress *progress = &tuning->runner.watch.progress;
	struct hw_run_setup setup = { trial, tuning->conditions.libraries[trial->allocator], NULL };
	struct hw_trial_run run;

	hw_progress_begin_run(progress, stage, trial->name.text,
			      hw_experiment_runs_left(&tuning->experiment));
	if (!hw_runner_run(&tuning->runner, &setup, &run))
		return false;
	hw_progress_end_run(progress);
	hw_trial_record(trial, &run);
	set_limit(tuning);
	return true;
}

/* jemalloc ignores what it does not know, and such a trial could win only by chance. */
static void reject_unknown_settings(struct tuning *tuning, size_t first)
{
	for (size_t i = first; i < tuning->experiment.trial_count; i++) {
		struct hw_trial *trial = &tuning->experiment.trials[i];
		char complaint[HW_PROBLEM_BYTES];

		if (trial->allocator != HW_ON_JEMALLOC ||
		    hw_allocator_accepts(tuning->conditions.libraries[HW_ON_JEMALLOC], &trial->conf,
					 complaint))
			continue;
		trial->status = HW_TRIAL_REJECTED;
		snprintf(trial->problem, sizeof trial->problem, "this jemalloc says: %.200s",
			 complaint);
		if (trial->family == HW_FAMILY_USER)
			hw_warn("warning: leaving out --try %s, since %s", trial->name.text,
				trial->problem);
	}
}

static void set_up(struct tuning *tuning)
{
	const struct hw_tune_request *request = &tuning->request;
	struct hw_experiment *experiment = &tuning->experiment;

	tuning->runner.request = request;
	tuning->runner.input = hw_tune_input_keep();
	for (enum hw_trial_allocator allocator = 0; allocator < HW_TRIAL_ALLOCATORS; allocator++)
		tuning->conditions.libraries[allocator] = hw_allocator_find(allocator);

	struct hw_conf current =
		hw_allocator_current_conf(tuning->conditions.libraries[HW_ON_JEMALLOC]);
	hw_experiment_begin(experiment, request->runs, &current);
	for (size_t i = 0; i < request->metric_count; i++) {
		const char *name = request->metrics[i].name;

		experiment->metrics[experiment->metric_count++] =
			(struct hw_tune_metric){ name, (strcmp(name, "latency") == 0) -
							       (strcmp(name, "throughput") == 0) };
	}
	size_t controls = experiment->trial_count;
	for (size_t i = 0; i < request->try_count; i++)
		hw_experiment_add(experiment,
				  hw_conf_is_glibcs(&request->tries[i]) ? HW_ON_OWN
									: HW_ON_JEMALLOC,
				  HW_FAMILY_USER, request->tries[i].text);
	reject_unknown_settings(tuning, controls);
	set_limit(tuning);
	hw_watch_open(&tuning->runner.watch);
}

/* Whatever is wrong with the command line shows here, before the long part. */
static bool run_first(struct tuning *tuning)
{
	struct hw_trial *native = tuning->experiment.native;

	if (!run_trial(tuning, native, "first run"))
		return false;
	hw_progress_clear(&tuning->runner.watch.progress);
	if (native->status != HW_TRIAL_OK)
		hw_die("the first run went wrong, before any tuning: %s", native->problem);
	for (size_t i = 0; i < tuning->request.metric_count; i++)
		if (isnan(native->runs[0][HW_FIRST_METRIC + i]))
			hw_warn("warning: the pattern for %s, \"%s\", found no number in the %s's "
				"output",
				tuning->request.metrics[i].name, tuning->request.metrics[i].text,
				tuning->request.load ? "load" : "program");
	return true;
}

static bool survey(struct tuning *tuning, const struct hw_trial *trial,
		   struct hw_tune_evidence *evidence)
{
	struct hw_experiment *experiment = &tuning->experiment;
	struct hw_progress *progress = &tuning->runner.watch.progress;

	hw_progress_begin_run(progress, "recording", "the ledger",
			      1 + hw_experiment_runs_left(experiment) +
				      USUAL_CANDIDATES * experiment->runs);
	if (!hw_tune_survey(&tuning->runner, trial, evidence, tuning->conditions.survey_problem))
		return false;
	hw_progress_end_run(progress);
	return true;
}

static bool choose_candidates(struct tuning *tuning)
{
	struct hw_experiment *experiment = &tuning->experiment;
	const struct hw_tune_evidence *evidence = &experiment->native_evidence;
	size_t known = experiment->trial_count;

	experiment->native_evidence.allocator = HW_ALLOCATOR_PLAIN;
	if (!survey(tuning, experiment->native, &experiment->native_evidence))
		return false;
	experiment->is_on_jemalloc = evidence->allocator == HW_ALLOCATOR_JEMALLOC;
	/* No library can be loaded into one that could not be recorded, or replace its own malloc.
	 */
	if (experiment->is_on_jemalloc || !evidence->known)
		experiment->jemalloc_evidence = *evidence;
	else if (!survey(tuning, experiment->reference, &experiment->jemalloc_evidence))
		return false;
	hw_experiment_propose(experiment);
	for (enum hw_trial_allocator other = HW_ON_TCMALLOC; other < HW_TRIAL_ALLOCATORS; other++)
		if (evidence->known && tuning->conditions.libraries[other])
			hw_experiment_add(experiment, other, HW_FAMILY_LIBRARY, "");
	reject_unknown_settings(tuning, known);

	/* The first run was measured without knowing of a tear-down, so it is done again. */
	if (evidence->teardown_share >= LEAST_TEARDOWN_SHARE && !tuning->request.load) {
		tuning->runner.teardown_share = evidence->teardown_share;
		experiment->native->run_count = 0;
		experiment->native->status = HW_TRIAL_UNTRIED;
	}
	return true;
}

static int run(struct hw_query *query)
{
	static const char *const stages[] = { "trying", "combining", "confirming," };
	static struct hw_tune_words words;
	static struct tuning tuning;
	struct hw_experiment *experiment = &tuning.experiment;

	tuning.request = hw_tune_request_of(query);
	tuning.runner.watch.progress.quiet = query->quiet;
	set_up(&tuning);
	bool going = run_first(&tuning) && choose_candidates(&tuning);
	for (struct hw_trial *trial; going && (trial = hw_experiment_next(experiment));)
		going = run_trial(&tuning, trial, stages[experiment->stage]);
	hw_progress_clear(&tuning.runner.watch.progress);

	tuning.conditions.bypass = hw_executable_bypass(*tuning.request.argv);
	tuning.conditions.never_listened = tuning.runner.listening == HW_NEVER_LISTENS;
	hw_tune_tell(&words, experiment, &tuning.conditions);
	hw_show(query,
		hw_json_tuning(experiment, &tuning.conditions, &words,
			       basename(*tuning.request.argv)),
		hw_print_tuning);
	return hw_finish_output(going ? 0 : 128 + tuning.runner.watch.interruption);
}

const struct hw_command hw_tune_command = {
	.name = "tune",
	.summary = "Find the allocator and the settings that save memory, by experiment",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]",
	.operands = HW_TAKES_PROGRAM,
	.options = hw_tune_options,
	.run = run,
};
