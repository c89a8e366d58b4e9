/* tools/commands/tune/runner.h: one run of the user's command, measured from outside. */
#pragma once
#include "tools/commands/tune/input.h"
#include "tools/commands/tune/request.h"
#include "tools/commands/tune/watch.h"

/* Whether the server opens a socket for the load, which the first run finds out. */
enum hw_listening {
	HW_LISTENING_UNKNOWN,
	HW_LISTENS,
	HW_NEVER_LISTENS
};

struct hw_runner {
	const struct hw_tune_request *request;
	struct hw_tune_input input;
	struct hw_watch watch;
	double limit_seconds;  /* INFINITY for none */
	double teardown_share; /* of a run that ends by itself: left out of its steady RSS */
	enum hw_listening listening;
	bool always_crashes; /* some descendant does so with no setting, as in a test suite */
};

struct hw_run_setup {
	const struct hw_trial *trial;
	const char *library;   /* of its allocator; NULL to leave that to the recording */
	const char *recording; /* if set: recorded by heapwhy, with this output pattern */
};

/*
 * Leaves no process behind. False, with no result, if a signal asked us to stop. Dies
 * if the command cannot be run at all.
 */
bool hw_runner_run(struct hw_runner *runner, const struct hw_run_setup *setup,
		   struct hw_trial_run *result);
