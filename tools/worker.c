#include "tools/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/symbols/build.h"
#include "tools/target/room.h"
#include "tools/views/text.h"

#define LIFELINE 3 /* a worker holds this end of a pipe until it ends */
/* Past either of these, a worker hands the rest of its batch back. */
#define MOST_SECONDS 3.0
#define MOST_GROWTH_KIB (64L * 1024) /* after the first item: further builds' debug files */

/* A worker writes one of these for each item, followed by the job's bytes. */
struct receipt {
	size_t count;
	double seconds;
	char problem[2048], warnings[2048];
};

/* The caller's handlers would act on its terminal or its sockets. */
static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < SIGRTMIN; number++)
		if (signal(number, SIG_DFL) == SIG_IGN && number != SIGALRM)
			signal(number, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static void leave_caller(const struct hw_worker *worker, int lifeline)
{
	reset_signals();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	hw_keep_within_room();
	/* What the caller had buffered is the caller's to write. */
	__fpurge(stdout);
	clearerr(stdout);
	dup2(worker->output, STDOUT_FILENO);
	dup2(worker->errors, STDERR_FILENO);
	dup2(lifeline, LIFELINE);
	closefrom(LIFELINE + 1);
}

static void do_item(const struct hw_pool *pool, void *item)
{
	struct receipt receipt = { .seconds = -hw_steady_seconds() };
	off_t said = lseek(STDERR_FILENO, 0, SEEK_CUR);
	char *bytes;
	FILE *out = hw_need(open_memstream(&bytes, &receipt.count));

	alarm(pool->limit_seconds);
	snprintf(receipt.problem, sizeof receipt.problem, "%s",
		 pool->job(out, item, pool->context));
	hw_text_make_safe(receipt.problem);
	hw_close_memory(out);
	if (pread(STDERR_FILENO, receipt.warnings, sizeof receipt.warnings - 1, said) < 0)
		*receipt.warnings = '\0';
	receipt.seconds += hw_steady_seconds();
	fwrite(&receipt, sizeof receipt, 1, stdout);
	fwrite(bytes, 1, receipt.count, stdout);
	hw_finish_output(0);
	free(bytes);
}

static void do_batch(const struct hw_pool *pool, const struct hw_worker *worker)
{
	double until = hw_steady_seconds() + MOST_SECONDS;
	struct rusage usage;
	long first_kib = 0;

	hw_builds_retain();
	for (size_t i = 0; i < worker->item_count; i++) {
		do_item(pool, worker->items[i]);
		getrusage(RUSAGE_SELF, &usage);
		first_kib = first_kib ?: usage.ru_maxrss;
		if (hw_steady_seconds() > until || usage.ru_maxrss - first_kib > MOST_GROWTH_KIB)
			return;
	}
}

static char *read_whole(int file, size_t *count)
{
	size_t size = (size_t)MAX(lseek(file, 0, SEEK_END), 0);
	char *bytes = hw_need(malloc(size + 1));
	ssize_t got;

	*count = 0;
	while ((got = pread(file, bytes + *count, size - *count, (off_t)*count)) > 0)
		*count += (size_t)got;
	bytes[*count] = 0;
	return bytes;
}

/* Takes what a worker finished. A `problem`, which it frees, is blamed on the next item. */
static void settle(struct hw_pool *pool, struct hw_worker *worker, char *problem)
{
	size_t size, done = 0;
	char *bytes = read_whole(worker->output, &size);
	struct receipt receipt;

	worker->pid = 0;
	close(worker->lifeline);
	close(worker->output);
	close(worker->errors);
	pool->pending_count -= worker->item_count;
	for (size_t at = 0; at + sizeof receipt <= size; at += receipt.count) {
		memcpy(&receipt, bytes + at, sizeof receipt);
		at += sizeof receipt;
		if (receipt.count > size - at)
			break;

		struct hw_outcome outcome = { *receipt.problem ? receipt.problem : NULL, bytes + at,
					      receipt.count, receipt.warnings, receipt.seconds };
		pool->take(&outcome, worker->items[done++], pool->context);
	}
	if (problem && done < worker->item_count)
		pool->take(&(struct hw_outcome){ .problem = problem }, worker->items[done++],
			   pool->context);
	while (done < worker->item_count)
		hw_pool_add(pool, worker->items[done++]);
	free(problem);
	free(bytes);
}

/* Waits for it. NULL if it ended well. */
static char *cause_of_death(const struct hw_worker *worker)
{
	const char *last = "the analysis failed";
	size_t size;
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0)) < 0)
		return hw_format("cannot wait for the analysis: %s", strerror(errno));
	if (status == 0)
		return NULL;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return hw_format("the analysis took too long");
	if (WIFSIGNALED(status))
		return hw_format("the analysis was ended by a signal: %s",
				 strsignal(WTERMSIG(status)));

	char *errors = read_whole(worker->errors, &size);
	struct hw_outcome said = { .warnings = errors };
	for (const char *line; (line = hw_outcome_next_warning(&said));)
		last = line;
	char *cause = hw_format("%s", last);
	free(errors);
	return cause;
}

static void start(struct hw_pool *pool, struct hw_worker *worker)
{
	size_t count = MIN(howmany(pool->waiting_count, pool->width), HW_MOST_BATCHED);
	int ends[2] = { -1, -1 };
	struct sigaction on_child;

	/* If it was left ignored, there would be no status to wait for. */
	sigaction(SIGCHLD, NULL, &on_child);
	if (on_child.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	worker->item_count = count;
	pool->waiting_count -= count;
	memcpy(worker->items, pool->waiting, count * sizeof(void *));
	memmove(pool->waiting, pool->waiting + count, pool->waiting_count * sizeof(void *));
	if (pool->waiting_count == 0) {
		free(pool->waiting);
		pool->waiting = NULL;
	}

	/* Files and not pipes, so that a worker never waits for a caller that is busy. */
	worker->output = memfd_create("output", MFD_CLOEXEC);
	worker->errors = memfd_create("errors", MFD_CLOEXEC);
	bool ready = worker->output >= 0 && worker->errors >= 0 && pipe2(ends, O_CLOEXEC) == 0;
	worker->pid = ready ? fork() : -1;
	int error = errno;
	if (worker->pid == 0) {
		leave_caller(worker, ends[1]);
		do_batch(pool, worker);
		_exit(0);
	}
	worker->lifeline = ends[0];
	close(ends[1]);
	if (worker->pid < 0)
		settle(pool, worker, hw_format("cannot start the analysis: %s", strerror(error)));
}

void hw_pool_add(struct hw_pool *pool, void *item)
{
	hw_check_memory(HW_APPEND(pool->waiting, pool->waiting_count, item));
	pool->pending_count++;
}

static size_t usual_width(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return HW_MOST_WORKERS;
	return MIN((size_t)CPU_COUNT(&allowed), HW_MOST_WORKERS);
}

size_t hw_pool_advance(struct hw_pool *pool, struct pollfd *polled)
{
	size_t count = 0;

	pool->width = pool->width ?: usual_width();
	struct hw_worker *worker, *past = pool->workers + pool->width;
	for (worker = pool->workers; worker < past; worker++)
		if (worker->pid && poll(&(struct pollfd){ worker->lifeline, POLLIN, 0 }, 1, 0) > 0)
			settle(pool, worker, cause_of_death(worker));
	for (worker = pool->workers; worker < past; worker++) {
		while (!worker->pid && pool->waiting_count > 0)
			start(pool, worker);
		if (worker->pid)
			polled[count++] = (struct pollfd){ worker->lifeline, POLLIN, 0 };
	}
	return count;
}

void hw_pool_drain(struct hw_pool *pool)
{
	struct pollfd polled[HW_MOST_WORKERS];

	for (size_t count; (count = hw_pool_advance(pool, polled));)
		poll(polled, count, -1);
}

void hw_pool_signal(const struct hw_pool *pool, int number)
{
	for (size_t i = 0; i < pool->width; i++)
		if (pool->workers[i].pid)
			kill(pool->workers[i].pid, number);
}

const char *hw_outcome_next_warning(struct hw_outcome *outcome)
{
	for (const char *line; (line = strsep(&outcome->warnings, "\n"));)
		if (strncmp(line, HW_SPEAKER, strlen(HW_SPEAKER)) == 0)
			return line + strlen(HW_SPEAKER);
	return NULL;
}
