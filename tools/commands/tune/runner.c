#include "tools/commands/tune/runner.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tools/commands/run/environment.h"
#include "tools/commands/tune/allocator.h"
#include "tools/commands/tune/server.h"
#include "tools/words/words.h"

#define SERVER_HINT_SECONDS 5
#define STARVED_SHARE 0.25
#define STARVED_SECONDS 0.1
#define MOST_STARVED_RUNS 2

struct run {
	struct hw_runner *runner;
	const struct hw_run_setup *setup;
	struct hw_trial_run *result;
	bool repeat;  /* it taught us how to run the program, and does not count */
	bool starved; /* a busy machine kept us from reading its last quarter */
};

/* The first thing that went wrong is the cause of the rest. */
static void __attribute__((format(printf, 4, 5)))
spoil(struct run *run, enum hw_trial_status status, const struct hw_job *witness,
      const char *format, ...)
{
	char *problem = run->result->problem;
	va_list arguments;

	if (run->result->status != HW_TRIAL_OK)
		return;
	run->result->status = status;
	va_start(arguments, format);
	vsnprintf(problem, HW_PROBLEM_BYTES, format, arguments);
	va_end(arguments);
	if (witness && *witness->last_line)
		snprintf(problem + strlen(problem), HW_PROBLEM_BYTES - strlen(problem),
			 ", after printing \"%s\"", witness->last_line);
}

/* Also as a shell reports it. */
static int fatal_signal(int status)
{
	int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;

	return number > 0 && number < SIGRTMIN ? number : 0;
}

static void judge_helper(struct run *run, const char *name)
{
	const struct hw_job *helper = &run->runner->watch.helper;

	if (helper->ended && helper->status != 0)
		spoil(run, HW_TRIAL_FAILED, helper, "%s exited with %d", name,
		      WIFSIGNALED(helper->status) ? 128 + WTERMSIG(helper->status)
						  : WEXITSTATUS(helper->status));
}

static void judge_program(struct run *run, bool was_stopped)
{
	const struct hw_job *program = &run->runner->watch.program;
	int number = fatal_signal(program->status);

	if (!program->ended || program->status == 0)
		return;
	if (number && !(was_stopped && (number == SIGTERM || number == SIGKILL)))
		spoil(run, HW_TRIAL_CRASHED, program, "the program was ended by SIG%s",
		      sigabbrev_np(number));
	else if (!was_stopped)
		spoil(run, HW_TRIAL_FAILED, program, "the program exited with %d",
		      WEXITSTATUS(program->status));
}

static void judge_descendants(struct run *run)
{
	const struct hw_trial *trial = run->setup->trial;
	int number = run->runner->watch.crashes.signal;

	run->runner->always_crashes |=
		number && trial->allocator == HW_ON_OWN && !*trial->conf.text;
	if (number && !run->runner->always_crashes)
		spoil(run, HW_TRIAL_CRASHED, NULL, "one of its processes was ended by SIG%s",
		      sigabbrev_np(number));
}

static void set_environment(void *context)
{
	static struct hw_settings settings;
	const struct hw_run_setup *setup = ((struct run *)context)->setup;

	hw_allocator_use(setup->trial->allocator, &setup->trial->conf, setup->library);
	if (setup->recording) {
		hw_environment_prepare("mode:sampled,max_size:8MiB",
				       setup->trial->allocator == HW_ON_JEMALLOC, &settings);
		hw_environment_claim(setup->recording);
	}
}

static void take_metrics(void *context, const char *line)
{
	struct run *run = context;
	const struct hw_tune_request *request = run->runner->request;

	for (size_t i = 0; i < request->metric_count; i++)
		hw_metric_match(&request->metrics[i], line,
				&run->result->figures[HW_FIRST_METRIC + i]);
}

static void take_program_line(void *context, const char *line)
{
	struct run *run = context;
	const char *complaint = hw_allocator_complaint(line);
	const struct hw_conf *conf = &run->setup->trial->conf;

	/* A program may have a jemalloc built in, of another version than the one that we asked. */
	if (complaint && strrchr(complaint, ' ') && strstr(conf->text, strrchr(complaint, ' ') + 1))
		spoil(run, HW_TRIAL_REJECTED, NULL, "the program's jemalloc says: %.200s",
		      complaint);
	if (!run->runner->request->load)
		take_metrics(run, line);
}

static void start_program(struct run *run)
{
	struct hw_runner *runner = run->runner;
	const struct hw_tune_request *request = runner->request;

	hw_watch_begin_run(&runner->watch, runner->limit_seconds);
	hw_job_start(&runner->watch.program,
		     &(struct hw_job_spec){ request->argv, hw_tune_input_rewind(&runner->input),
					    !request->load && !request->metric_count,
					    set_environment, take_program_line, run });
}

static void close_window(struct run *run, double share)
{
	const struct hw_watch *watch = &run->runner->watch;
	double now = hw_steady_seconds(), end = now - watch->window_began;

	/* A server may be told by its load to end, well before the load does. */
	if (run->runner->request->load && !hw_job_lives(&watch->program))
		end = watch->reading_count ? watch->readings[watch->reading_count - 1].seconds : 0;
	run->starved = hw_steady_rss_gap(watch->readings, watch->reading_count, share * end) >
		       fmax(STARVED_SHARE * end, STARVED_SECONDS);
	run->result->figures[HW_STEADY_RSS] =
		hw_steady_rss(watch->readings, watch->reading_count, share * end);
	run->result->figures[HW_CLOCK_TIME] = now - watch->began;
}

static void hint_at_load(struct hw_runner *runner)
{
	if (!hw_tree_listens(&runner->watch.program.tree))
		return;
	runner->listening = HW_LISTENS;
	hw_progress_clear(&runner->watch.progress);
	hw_warn("the program listens on a socket; if it is a server, press Ctrl-C and give --load "
		"or --duration");
}

static void drive_alone(struct run *run)
{
	struct hw_runner *runner = run->runner;
	struct hw_watch *watch = &runner->watch;
	double duration = runner->request->duration_seconds, hint = SERVER_HINT_SECONDS, age = 0;

	/* With a duration, a daemon goes on after the command that started it. */
	while ((duration > 0 ? hw_server_is_up(watch) && age < duration : !watch->program.ended) &&
	       hw_watch_step(watch)) {
		age = hw_steady_seconds() - watch->began;
		if (age > hint && duration == 0 && isinf(runner->limit_seconds) &&
		    runner->listening != HW_LISTENS) {
			hint_at_load(runner);
			hint *= 2;
		}
	}
	close_window(run, duration > 0 && age >= duration ? 1 : 1 - runner->teardown_share);
}

static void drive_load(struct run *run)
{
	struct hw_runner *runner = run->runner;
	struct hw_watch *watch = &runner->watch;

	if (!hw_server_await(runner)) {
		judge_program(run, false);
		if (!hw_server_is_up(watch))
			spoil(run, HW_TRIAL_FAILED, &watch->program,
			      "the program ended before the load could begin");
		spoil(run, HW_TRIAL_HUNG, runner->request->ready ? &watch->helper : &watch->program,
		      "the program was not ready for the load after %s",
		      HW_SECONDS(hw_steady_seconds() - watch->began));
		return;
	}
	hw_watch_begin_window(watch);
	hw_server_start_helper(watch, runner->request->load, take_metrics, run);
	while (!watch->helper.ended && !(watch->program.ended && watch->program.status) &&
	       !(run->repeat = hw_server_listened_late(runner)) && hw_watch_step(watch))
		;
	run->result->figures[HW_LOAD_TIME] = hw_steady_seconds() - watch->window_began;
	close_window(run, 1);
	if (watch->helper.ended)
		run->repeat = hw_server_was_still_starting(runner);
	judge_program(run, false);
	judge_helper(run, "the load");
}

static void prepare(struct run *run)
{
	struct hw_watch *watch = &run->runner->watch;

	hw_watch_begin_run(watch, INFINITY);
	if (!run->runner->request->prepare)
		return;
	hw_server_start_helper(watch, run->runner->request->prepare, NULL, NULL);
	while (!watch->helper.ended && hw_watch_step(watch))
		;
	judge_helper(run, "--prepare");
	hw_job_kill(&watch->helper);
}

static void measure(struct run *run)
{
	struct hw_watch *watch = &run->runner->watch;
	double *figures = run->result->figures;

	start_program(run);
	if (run->runner->request->load)
		drive_load(run);
	else
		drive_alone(run);
	judge_program(run, false);
	judge_descendants(run);
	if (hw_steady_seconds() >= watch->deadline)
		spoil(run, HW_TRIAL_HUNG, NULL, "the run had not ended after %s",
		      HW_SECONDS(run->runner->limit_seconds));
	hw_watch_stop_all(watch);
	judge_program(run, true);

	figures[HW_CPU_TIME] = watch->program.cpu_seconds;
	figures[HW_PEAK_RSS] = fmax(watch->peak_rss_bytes, watch->program.largest_rss_bytes);
	if (isnan(figures[HW_STEADY_RSS]))
		figures[HW_STEADY_RSS] = figures[HW_PEAK_RSS];
}

static void exit_unless_started(struct hw_runner *runner)
{
	const char *program = *runner->request->argv;
	int error = runner->watch.program.start_error;

	if (!error)
		return;
	hw_progress_clear(&runner->watch.progress);
	hw_die("cannot run %s: %s", program,
	       error == ENOENT && !strchr(program, '/') ? "command not found" : strerror(error));
}

bool hw_runner_run(struct hw_runner *runner, const struct hw_run_setup *setup,
		   struct hw_trial_run *result)
{
	struct hw_watch *watch = &runner->watch;
	int starved_runs = 0;
	struct run run;

	do {
		run = (struct run){ .runner = runner, .setup = setup, .result = result };
		*result = (struct hw_trial_run){ .status = HW_TRIAL_OK };
		for (int figure = 0; figure < HW_TRIAL_FIGURES; figure++)
			result->figures[figure] = NAN;
		prepare(&run);
		if (result->status == HW_TRIAL_OK && !watch->interruption && !watch->suspended)
			measure(&run);
		exit_unless_started(runner);
		run.repeat |= run.starved && result->status == HW_TRIAL_OK &&
			      starved_runs++ < MOST_STARVED_RUNS;
	} while ((run.repeat || watch->suspended) && !watch->interruption);
	return !watch->interruption;
}
