#include "tools/commands/tune/server.h"

#include <math.h>
#include <sys/wait.h>

#define SOCKETLESS_SECONDS 1
#define AFTER_GOOD_LOAD_SECONDS 2
#define AFTER_FAILED_LOAD_SECONDS 5
#define FIRST_START_SECONDS 120
#define QUIET_SECONDS 0.1
#define MOST_SETTLING_SECONDS 2
#define RETRY_SECONDS 0.05
#define NO_SUCH_COMMAND 127

void hw_server_start_helper(struct hw_watch *watch, char *command,
			    void (*on_line)(void *context, const char *line), void *context)
{
	static char *argv[] = { "/bin/sh", "-c", NULL, NULL };

	argv[2] = command;
	hw_job_start(&watch->helper,
		     &(struct hw_job_spec){ argv, -1, false, NULL, on_line, context });
}

bool hw_server_is_up(const struct hw_watch *watch)
{
	return hw_job_lives(&watch->program) && !(watch->program.ended && watch->program.status);
}

/* False if the server or our patience has ended. */
static bool step(struct hw_watch *watch)
{
	return hw_watch_step(watch) && hw_server_is_up(watch);
}

static bool pass(struct hw_watch *watch, double seconds)
{
	for (double end = hw_steady_seconds() + seconds; hw_steady_seconds() < end;)
		if (!step(watch))
			return false;
	return true;
}

/* Whether it used CPU time in a moment. */
static bool is_busy(struct hw_watch *watch)
{
	unsigned long ticks = hw_tree_cpu_ticks(&watch->program.tree);

	return pass(watch, QUIET_SECONDS) && hw_tree_cpu_ticks(&watch->program.tree) != ticks;
}

static bool await_socket(struct hw_watch *watch, double until)
{
	while (!hw_tree_listens(&watch->program.tree))
		if (hw_steady_seconds() >= until || !pass(watch, RETRY_SECONDS))
			return false;
	return true;
}

static bool await_command(struct hw_watch *watch, char *command, double until)
{
	for (;;) {
		hw_server_start_helper(watch, command, NULL, NULL);
		while (!watch->helper.ended && hw_steady_seconds() < until && step(watch))
			;
		hw_job_kill(&watch->helper);
		if (watch->helper.status == 0)
			return true;
		if (WEXITSTATUS(watch->helper.status) == NO_SUCH_COMMAND ||
		    hw_steady_seconds() >= until || !pass(watch, RETRY_SECONDS))
			return false;
	}
}

bool hw_server_await(struct hw_runner *runner)
{
	struct hw_watch *watch = &runner->watch;
	double until =
		isinf(watch->deadline) ? watch->began + FIRST_START_SECONDS : watch->deadline;

	if (runner->request->ready) {
		runner->listening = HW_LISTENS;
		/* Another server may have answered, beside which this one is about to fail. */
		return await_command(watch, runner->request->ready, until) &&
		       (await_socket(watch, hw_steady_seconds() + SOCKETLESS_SECONDS) ||
			step(watch));
	}
	if (runner->listening == HW_LISTENS && !await_socket(watch, until))
		return false;
	if (runner->listening != HW_LISTENS &&
	    await_socket(watch, watch->began + SOCKETLESS_SECONDS))
		runner->listening = HW_LISTENS;

	/* Many a server listens first, and then loads its data or forks its workers. */
	until = hw_steady_seconds() + MOST_SETTLING_SECONDS;
	while (is_busy(watch) && hw_steady_seconds() < until)
		;
	return step(watch);
}

bool hw_server_listened_late(struct hw_runner *runner)
{
	if (runner->listening != HW_LISTENING_UNKNOWN ||
	    !hw_tree_listens(&runner->watch.program.tree))
		return false;
	runner->listening = HW_LISTENS;
	return true;
}

bool hw_server_was_still_starting(struct hw_runner *runner)
{
	struct hw_watch *watch = &runner->watch;
	bool failed = watch->helper.status != 0;
	double patience = failed ? AFTER_FAILED_LOAD_SECONDS : AFTER_GOOD_LOAD_SECONDS;
	double until = hw_steady_seconds() + patience;

	if (runner->listening != HW_LISTENING_UNKNOWN)
		return false;
	runner->listening = HW_NEVER_LISTENS;
	if (WEXITSTATUS(watch->helper.status) == NO_SUCH_COMMAND)
		return false;
	while (!hw_tree_listens(&watch->program.tree)) {
		if (is_busy(watch) && failed)
			until = fmin(hw_steady_seconds() + patience,
				     watch->began + FIRST_START_SECONDS);
		/* The wait has cost it CPU time, so a run that went well is repeated too. */
		if (hw_steady_seconds() >= until || !step(watch))
			return !failed && hw_server_is_up(watch);
	}
	runner->listening = HW_LISTENS;
	return true;
}
