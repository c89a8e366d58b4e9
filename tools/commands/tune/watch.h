/* tools/commands/tune/watch.h: lets time pass for a program and a command beside it, and reads its
 * RSS. */
#pragma once
#include "stats/tune/trial.h"
#include "tools/commands/tune/crashes.h"
#include "tools/commands/tune/job.h"
#include "tools/commands/tune/progress.h"

struct hw_watch {
	struct hw_progress progress;
	int signals;
	int interruption; /* the signal that asked us to stop, or 0 */

	/* Of the run under way. */
	struct hw_job program, helper;
	struct hw_crashes crashes; /* among the program's processes */
	bool suspended;            /* we were stopped for a while, so the readings have a gap */
	double began, deadline, next_reading;
	double peak_rss_bytes;
	double window_began; /* the readings' times count from here */
	struct hw_rss_reading *readings;
	size_t reading_count;
};

/* From now on, signals that would end us set `interruption`. */
void hw_watch_open(struct hw_watch *watch);
void hw_watch_begin_run(struct hw_watch *watch, double limit_seconds);
/* Forgets the readings so far, but not their peak. */
void hw_watch_begin_window(struct hw_watch *watch);
/* Waits for a moment, or for news of a job. False once interrupted, or past the deadline. */
bool hw_watch_step(struct hw_watch *watch);
/* Asks the program's processes to end, and kills whatever is left of both jobs after a grace. */
void hw_watch_stop_all(struct hw_watch *watch);
