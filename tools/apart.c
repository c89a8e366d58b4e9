#include "tools/apart.h"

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

static bool fail(struct hw_apart *apart, const char *what, const char *reason)
{
	snprintf(apart->problem, sizeof apart->problem, "%s%s", what, reason);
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

static void leave_caller(const struct hw_apart *apart, int lifeline)
{
	reset_signals();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* What the caller had buffered is the caller's to write. */
	__fpurge(stdout);
	clearerr(stdout);
	dup2(apart->output, STDOUT_FILENO);
	dup2(apart->errors, STDERR_FILENO);
	dup2(lifeline, LIFELINE);
	closefrom(LIFELINE + 1);
}

static void close_files(const struct hw_apart *apart)
{
	close(apart->descriptor);
	close(apart->output);
	close(apart->errors);
}

bool hw_apart_start(struct hw_apart *apart, hw_apart_job *job, void *context,
		    unsigned limit_seconds)
{
	int ends[2] = { -1, -1 };
	struct sigaction on_child;

	/* If it was left ignored, there would be no status to wait for. */
	sigaction(SIGCHLD, NULL, &on_child);
	if (on_child.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	/* Files and not pipes, so that the child never waits for a caller that is busy. */
	*apart = (struct hw_apart){ .output = memfd_create("output", MFD_CLOEXEC) };
	apart->errors = memfd_create("errors", MFD_CLOEXEC);
	bool ready = apart->output >= 0 && apart->errors >= 0 && pipe2(ends, O_CLOEXEC) == 0;
	pid_t pid = ready ? fork() : -1;
	int error = errno;

	if (pid == 0) {
		leave_caller(apart, ends[1]);
		alarm(limit_seconds);
		job(stdout, context);
		_exit(hw_finish_output(0));
	}
	apart->descriptor = ends[0];
	close(ends[1]);
	if (pid < 0) {
		close_files(apart);
		return fail(apart, "cannot start the analysis: ", strerror(error));
	}
	apart->pid = pid;
	return true;
}

bool hw_apart_has_ended(const struct hw_apart *apart)
{
	return !apart->pid || poll(&(struct pollfd){ apart->descriptor, POLLIN, 0 }, 1, 0) > 0;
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

static void take_outcome(struct hw_apart *apart, int status)
{
	if (status == 0) {
		apart->bytes = read_whole(apart->output, &apart->count);
		take_line(apart->warning, sizeof apart->warning, apart->errors, false);
	} else if (WIFEXITED(status)) {
		fail(apart, "the analysis failed", "");
		take_line(apart->problem, sizeof apart->problem, apart->errors, true);
	} else if (WTERMSIG(status) == SIGALRM) {
		fail(apart, "the analysis took too long", "");
	} else {
		fail(apart, "the analysis was ended by a signal: ", strsignal(WTERMSIG(status)));
	}
}

bool hw_apart_finish(struct hw_apart *apart)
{
	int status;

	if (!apart->pid)
		return apart->bytes;
	if (TEMP_FAILURE_RETRY(waitpid(apart->pid, &status, 0)) < 0)
		fail(apart, "cannot wait for the analysis: ", strerror(errno));
	else
		take_outcome(apart, status);
	apart->pid = 0;
	close_files(apart);
	return apart->bytes;
}

json_t *hw_apart_finish_json(struct hw_apart *apart)
{
	json_error_t error;

	if (!hw_apart_finish(apart))
		return NULL;
	json_t *value = json_loadb(apart->bytes, apart->count, JSON_DECODE_ANY, &error);
	if (!value)
		fail(apart, "the analysis wrote no JSON: ", error.text);
	free(apart->bytes);
	apart->bytes = NULL;
	return value;
}

void hw_apart_cancel(struct hw_apart *apart)
{
	if (!apart->pid)
		return;
	kill(apart->pid, SIGKILL);
	hw_apart_finish(apart);
	free(apart->bytes);
	apart->bytes = NULL;
}

bool hw_apart_run(struct hw_apart *apart, hw_apart_job *job, void *context)
{
	return hw_apart_start(apart, job, context, 0) && hw_apart_finish(apart);
}

size_t hw_apart_width(size_t most)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return most;
	return MIN((size_t)CPU_COUNT(&allowed), most);
}
