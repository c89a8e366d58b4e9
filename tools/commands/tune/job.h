/*
 * tools/commands/tune/job.h: a command and all that it starts, which cannot outlive us.
 *
 * A keeper process stands between. It adopts the command's orphans, so daemons stay in the tree and
 * their CPU time is counted, and it kills the tree when told to or when we die.
 */
#pragma once
#include <poll.h>

#include "tools/commands/tune/tree.h"

#define HW_JOB_DESCRIPTORS 2

struct hw_job_spec {
	char *const *argv;
	int input;                       /* its standard input, or -1 for none */
	bool drops_stdout;               /* or else it is read, like standard error */
	void (*in_child)(void *context); /* optional: sets the environment */
	void (*on_line)(void *context, const char *line); /* optional */
	void *context;
};

struct hw_job {
	struct hw_job_spec spec;
	struct hw_tree tree; /* its root is the keeper, or 0 if there is none */
	int reports, output;
	bool ended;      /* the command itself has */
	int status;      /* then, as wait gives it */
	int start_error; /* the errno, if it could not be run */
	double cpu_seconds,
		largest_rss_bytes; /* of the tree and of one process, once all are gone */
	char line[4096], last_line[200];
	size_t line_bytes;
};

void hw_job_start(struct hw_job *job, const struct hw_job_spec *spec);
/* Whether any of its processes is left. False for a zeroed job. */
static inline bool hw_job_lives(const struct hw_job *job)
{
	return job->tree.root != 0;
}
/* What to poll, so as to wake when hw_job_update has something to take. */
void hw_job_descriptors(const struct hw_job *job, struct pollfd descriptors[HW_JOB_DESCRIPTORS]);
/* Takes its output and news, without waiting. */
void hw_job_update(struct hw_job *job);
/* Kills what is left of it, and waits until that is gone. */
void hw_job_kill(struct hw_job *job);
/* Runs a brief command to its end, or for a few seconds at most. */
void hw_job_run_briefly(struct hw_job *job, const struct hw_job_spec *spec);
