/*
 * tools/worker.h: runs a job in a forked child, and takes back what it wrote or why it died.
 *
 * An analysis frees nothing and dies on bad input. Run apart, it costs its caller no memory and
 * cannot end it. The caller must have one thread only, since the child does not exec; to work on
 * several things at once, start several jobs and poll them.
 */
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#define HW_SPEAKER "heapwhy: " /* how hw_warn and hw_die begin a line */

/* `out` is the child's standard output. Of the caller's descriptors, it has only standard input. */
typedef void hw_worker_job(FILE *out, void *context);

struct hw_worker {
	int descriptor; /* while the job runs: for poll, which wakes when the job has ended */

	/* Filled in by hw_worker_finish. The lines are safe to print, and have no "heapwhy: ". */
	char *bytes; /* what it wrote, followed by a zero; NULL if it failed */
	size_t count;
	char problem[1024]; /* why it failed, or "" */
	char warning[1024]; /* the first line of standard error from a job that succeeded, or "" */

	pid_t pid; /* 0 unless it has been started and not yet finished */
	int output, errors;
};

/* False, with the `problem`, if it could not start. A `limit_seconds` of 0 is no limit. */
bool hw_worker_start(struct hw_worker *worker, hw_worker_job *job, void *context,
		     unsigned limit_seconds);
/* Whether hw_worker_finish would return at once. */
bool hw_worker_has_ended(const struct hw_worker *worker);
/* Waits for the job, and says whether it succeeded. The caller frees `bytes`. */
bool hw_worker_finish(struct hw_worker *worker);
/* The same, for a job that wrote JSON: a new reference, or NULL with the `problem`. */
json_t *hw_worker_finish_json(struct hw_worker *worker);
/* Kills a job that was started and not finished. Does nothing otherwise. */
void hw_worker_cancel(struct hw_worker *worker);

/* Starts a job and finishes it. */
bool hw_worker_run(struct hw_worker *worker, hw_worker_job *job, void *context);

/* How many jobs are worth running at once: the processors that we may use, up to `most`. */
size_t hw_worker_width(size_t most);
