#include "tests/safety/harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	AWAIT_SECONDS = 40
};

void safety_enter(void)
{
	/* Readers would otherwise ask a server about every stripped program. */
	unsetenv("DEBUGINFOD_URLS");
	scratch_enter();
}

const char *preload(const char *mode, const char *conf)
{
	char *words;

	cr_assert(asprintf(&words,
			   "env LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,mode:%s%s%s",
			   mode, conf ? "," : "", conf ? conf : "") > 0);
	return words;
}

void expect_same_behaviour(const char *mode, const char *host)
{
	struct outcome alone = sh("mkdir alone && cd alone && " HOSTS "%s", host);

	if (alone.status == HOST_SKIPPED)
		cr_skip_test("this machine or user cannot run %s", host);
	cr_assert_eq(alone.status, 0, "%s gave %d without heapwhy: %s", host, alone.status,
		     alone.err);

	struct outcome under = sh("%s " HOSTS "%s", preload(mode, NULL), host);

	cr_assert_eq(under.status, 0, "%s gave %d: %s", host, under.status, under.err);
	cr_expect_str_eq(under.out, alone.out);
	cr_expect_str_eq(under.err, alone.err);
}

void expect_unharmed(const char *mode, const char *host)
{
	expect_same_behaviour(mode, host);
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

void expect_one_message(const char *err)
{
	cr_expect(count_lines(err) == 1 && strstr(err, "heapwhy: ") == err,
		  "expected one line from heapwhy, got \"%s\"", err);
}

void expect_ended(const char *recording, const char *how)
{
	const char *ended = text_at(sh_json("\"$HEAPWHY\" verdict --json %s", recording), "ended");

	cr_expect_str_eq(ended, how, "%s ended with \"%s\", not \"%s\"", recording, ended, how);
}

static json_t *find_site(const char *recording, const char *function)
{
	return site_named(sh_json("\"$HEAPWHY\" sites --json %s", recording), function);
}

json_t *expect_landmark(const char *mode, const char *recording, const char *function)
{
	json_t *site = find_site(recording, function);
	double tolerance = strcmp(mode, "exact") == 0 ? 0 : 0.15 * LANDMARK_BYTES;

	cr_assert(site, "%s has no site %s", recording, function);
	double bytes = number_at(site, "live_bytes");

	cr_expect_float_eq(bytes, LANDMARK_BYTES, tolerance, "%s holds %.0f bytes in %s", function,
			   bytes, recording);
	return site;
}

double live_bytes_at(const char *recording, const char *function)
{
	json_t *site = find_site(recording, function);

	return site ? number_at(site, "live_bytes") : 0;
}

void await(const char *condition)
{
	struct outcome wait = sh("until %s; do ((SECONDS < %d)) || exit 1; sleep 0.03; done",
				 condition, AWAIT_SECONDS);

	cr_assert_eq(wait.status, 0, "never came true: %s\n%.500s", condition, wait.err);
}

pid_t host_start(const char *prefix, const char *host)
{
	char *command;

	unlink("ready");
	unlink("stop");
	cr_assert(asprintf(&command, "exec %s " HOSTS "%s </dev/null >host.out 2>host.err", prefix,
			   host) > 0);
	pid_t child = fork();

	cr_assert_geq(child, 0);
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		closefrom(3);
		execlp("bash", "bash", "-c", command, (char *)NULL);
		_exit(127);
	}
	free(command);
	/* Finer than `await`, so that a test can act in the host's first milliseconds. */
	for (int waited_ms = 0; access("ready", F_OK) != 0; waited_ms++) {
		cr_assert(waited_ms < AWAIT_SECONDS * 1000 && waitpid(child, NULL, WNOHANG) == 0,
			  "%s did not start: %s", host, sh("cat host.err").out);
		usleep(1000);
	}
	return child;
}

static int reap(pid_t host)
{
	int status;

	cr_assert_eq(waitpid(host, &status, 0), host);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void host_stop(pid_t host)
{
	sh_ok("touch stop");
	int status = reap(host);

	cr_assert_eq(status, 0, "the host gave %d: %s", status, sh("cat host.err").out);
}

int host_signal(pid_t host, int signal)
{
	cr_assert_eq(kill(host, signal), 0);
	return reap(host);
}

pid_t recorder_of(const char *recording)
{
	const char *found =
		sh("find /proc/[0-9]*/fd -lname \"$(pwd -P)/%s\" -print -quit", recording).out;

	if (geteuid() != 0)
		cr_skip_test("only root can see the recorder's files");
	cr_assert_str_not_empty(found);
	return (pid_t)strtol(found + strlen("/proc/"), NULL, 10);
}
