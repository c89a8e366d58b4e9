#include "tools/commands/tune/watch.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "stats/array.h"
#include "tools/cli.h"

#define LEAST_PAUSE_SECONDS 0.005
#define MOST_PAUSE_SECONDS 0.25
#define READINGS_PER_AGE 100
/* Reading takes a fiftieth of a core, unless that would leave the last quarter too few readings. */
#define PAUSE_PER_COST 50
#define LEAST_READINGS_PER_AGE 20
#define STEP_SECONDS 0.05
#define GRACE_SECONDS 10
#define HURRIED_GRACE_SECONDS 1

void hw_watch_open(struct hw_watch *watch)
{
	struct sigaction on_hang_up;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCONT);
	sigaction(SIGHUP, NULL, &on_hang_up);
	if (on_hang_up.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	watch->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (watch->signals < 0)
		hw_die("cannot watch for signals: %s", strerror(errno));
	hw_crashes_open(&watch->crashes);
}

void hw_watch_begin_window(struct hw_watch *watch)
{
	watch->window_began = hw_steady_seconds();
	watch->next_reading = watch->window_began + LEAST_PAUSE_SECONDS;
	watch->reading_count = 0;
}

void hw_watch_begin_run(struct hw_watch *watch, double limit_seconds)
{
	watch->program = watch->helper = (struct hw_job){ .ended = false };
	hw_crashes_update(&watch->crashes);
	watch->crashes.signal = 0;
	watch->suspended = false;
	watch->peak_rss_bytes = 0;
	watch->began = hw_steady_seconds();
	watch->deadline = watch->began + limit_seconds;
	hw_watch_begin_window(watch);
}

static double own_cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static void take_reading(struct hw_watch *watch)
{
	double cost = own_cpu_seconds(), age = hw_steady_seconds() - watch->window_began;

	hw_tree_refresh(&watch->program.tree);
	hw_crashes_follow(&watch->crashes, &watch->program.tree);
	double bytes = hw_tree_rss_bytes(&watch->program.tree);
	cost = own_cpu_seconds() - cost;
	watch->next_reading =
		hw_steady_seconds() +
		fmax(fmin(fmax(age / READINGS_PER_AGE, LEAST_PAUSE_SECONDS), MOST_PAUSE_SECONDS),
		     fmin(PAUSE_PER_COST * cost, age / LEAST_READINGS_PER_AGE));
	if (bytes == 0)
		return;
	hw_check_memory(HW_APPEND(watch->readings, watch->reading_count,
				  (struct hw_rss_reading){ age, bytes }));
	watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, bytes);
}

static void wait_for_news(struct hw_watch *watch, double seconds)
{
	struct pollfd descriptors[2 + 2 * HW_JOB_DESCRIPTORS] = {
		{ watch->signals, POLLIN, 0 }, { watch->crashes.deaths, POLLIN, 0 }
	};
	struct signalfd_siginfo info;

	hw_job_descriptors(&watch->program, descriptors + 2);
	hw_job_descriptors(&watch->helper, descriptors + 2 + HW_JOB_DESCRIPTORS);
	poll(descriptors, sizeof descriptors / sizeof *descriptors,
	     (int)ceil(1000 * fmin(fmax(seconds, 0), STEP_SECONDS)));
	hw_crashes_update(&watch->crashes);
	while (read(watch->signals, &info, sizeof info) == sizeof info) {
		if (info.ssi_signo == SIGCONT)
			watch->suspended = true;
		else
			watch->interruption = (int)info.ssi_signo;
	}
	hw_job_update(&watch->program);
	hw_job_update(&watch->helper);
	hw_progress_show(&watch->progress);
}

bool hw_watch_step(struct hw_watch *watch)
{
	bool lives = hw_job_lives(&watch->program);

	wait_for_news(watch, lives ? watch->next_reading - hw_steady_seconds() : STEP_SECONDS);
	if (hw_job_lives(&watch->program) && hw_steady_seconds() >= watch->next_reading)
		take_reading(watch);
	return !watch->interruption && !watch->suspended && hw_steady_seconds() < watch->deadline;
}

void hw_watch_stop_all(struct hw_watch *watch)
{
	double asked = hw_steady_seconds();
	bool hung = asked >= watch->deadline;

	hw_job_kill(&watch->helper);
	if (!hw_job_lives(&watch->program))
		return;
	hw_tree_refresh(&watch->program.tree);
	hw_tree_signal(&watch->program.tree, SIGTERM);
	while (hw_job_lives(&watch->program) &&
	       hw_steady_seconds() - asked <
		       (hung || watch->interruption ? HURRIED_GRACE_SECONDS : GRACE_SECONDS))
		wait_for_news(watch, STEP_SECONDS);
	hw_job_kill(&watch->program);
}
