#include "tools/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli.h"

#define LIFELINE 3 /* the child holds this end of a pipe until it ends */

static bool fail(struct hw_worker *worker, const char *what, const char *reason)
{
	snprintf(worker->problem, sizeof worker->problem, "%s%s", what, reason);
	return false;
}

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
	/* What the caller had buffered is the caller's to write. */
	__fpurge(stdout);
	clearerr(stdout);
	dup2(worker->output, STDOUT_FILENO);
	dup2(worker->errors, STDERR_FILENO);
	dup2(lifeline, LIFELINE);
	closefrom(LIFELINE + 1);
}

static void close_files(const struct hw_worker *worker)
{
	close(worker->descriptor);
	close(worker->output);
	close(worker->errors);
}

bool hw_worker_start(struct hw_worker *worker, hw_worker_job *job, void *context,
		     unsigned limit_seconds)
{
	int ends[2] = { -1, -1 };
	struct sigaction on_child;

	/* If it was left ignored, there would be no status to wait for. */
	sigaction(SIGCHLD, NULL, &on_child);
	if (on_child.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	/* Files and not pipes, so that the child never waits for a caller that is busy. */
	*worker = (struct hw_worker){ .output = memfd_create("output", MFD_CLOEXEC) };
	worker->errors = memfd_create("errors", MFD_CLOEXEC);
	bool ready = worker->output >= 0 && worker->errors >= 0 && pipe2(ends, O_CLOEXEC) == 0;
	pid_t pid = ready ? fork() : -1;
	int error = errno;

	if (pid == 0) {
		leave_caller(worker, ends[1]);
		alarm(limit_seconds);
		job(stdout, context);
		_exit(hw_finish_output(0));
	}
	worker->descriptor = ends[0];
	close(ends[1]);
	if (pid < 0) {
		close_files(worker);
		return fail(worker, "cannot start the analysis: ", strerror(error));
	}
	worker->pid = pid;
	return true;
}

bool hw_worker_has_ended(const struct hw_worker *worker)
{
	return !worker->pid || poll(&(struct pollfd){ worker->descriptor, POLLIN, 0 }, 1, 0) > 0;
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

/* The first or the last of the lines that hw_warn and hw_die wrote. */
static void take_line(char *line, size_t size, int errors, bool last)
{
	size_t count;
	char *text = read_whole(errors, &count);

	for (char *rest = text, *next; (next = strsep(&rest, "\n")) && (last || !*line);)
		if (strncmp(next, HW_SPEAKER, strlen(HW_SPEAKER)) == 0)
			snprintf(line, size, "%s", next + strlen(HW_SPEAKER));
	free(text);
}

static void take_outcome(struct hw_worker *worker, int status)
{
	if (status == 0) {
		worker->bytes = read_whole(worker->output, &worker->count);
		take_line(worker->warning, sizeof worker->warning, worker->errors, false);
	} else if (WIFEXITED(status)) {
		fail(worker, "the analysis failed", "");
		take_line(worker->problem, sizeof worker->problem, worker->errors, true);
	} else if (WTERMSIG(status) == SIGALRM) {
		fail(worker, "the analysis took too long", "");
	} else {
		fail(worker, "the analysis was ended by a signal: ", strsignal(WTERMSIG(status)));
	}
}

bool hw_worker_finish(struct hw_worker *worker)
{
	int status;

	if (!worker->pid)
		return worker->bytes;
	if (TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0)) < 0)
		fail(worker, "cannot wait for the analysis: ", strerror(errno));
	else
		take_outcome(worker, status);
	worker->pid = 0;
	close_files(worker);
	return worker->bytes;
}

json_t *hw_worker_finish_json(struct hw_worker *worker)
{
	json_error_t error;

	if (!hw_worker_finish(worker))
		return NULL;
	json_t *value = json_loadb(worker->bytes, worker->count, JSON_DECODE_ANY, &error);
	if (!value)
		fail(worker, "the analysis wrote no JSON: ", error.text);
	free(worker->bytes);
	worker->bytes = NULL;
	return value;
}

void hw_worker_cancel(struct hw_worker *worker)
{
	if (!worker->pid)
		return;
	kill(worker->pid, SIGKILL);
	hw_worker_finish(worker);
	free(worker->bytes);
	worker->bytes = NULL;
}

bool hw_worker_run(struct hw_worker *worker, hw_worker_job *job, void *context)
{
	return hw_worker_start(worker, job, context, 0) && hw_worker_finish(worker);
}

size_t hw_worker_width(size_t most)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return most;
	return MIN((size_t)CPU_COUNT(&allowed), most);
}
