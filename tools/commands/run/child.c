#include "tools/commands/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/commands/run/bystander.h"
#include "tools/commands/run/environment.h"
#include "tools/commands/run/unloadable.h"

#define LOOK_AGAIN_NS 500000000

static void relayed_signals(sigset_t *set)
{
	static const int usual[] = { SIGCHLD, SIGHUP,  SIGINT,   SIGQUIT, SIGTERM, SIGUSR1,
				     SIGUSR2, SIGALRM, SIGWINCH, SIGABRT, SIGPWR,  SIGURG };

	sigemptyset(set);
	for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
		sigaddset(set, usual[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(set, number);
}

static pid_t start(char **argv, const char *output_pattern, const sigset_t *mask,
		   const struct sigaction *on_child)
{
	int report[2], error = 0;

	if (pipe2(report, O_CLOEXEC) != 0)
		hw_die("cannot run %s: %s", *argv, strerror(errno));
	pid_t pid = fork();
	if (pid < 0)
		hw_die("cannot run %s: %s", *argv, strerror(errno));
	if (pid == 0) {
		hw_environment_claim(output_pattern);
		sigaction(SIGCHLD, on_child, NULL);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(*argv, argv);
		error = errno;
		_exit(write(report[1], &error, sizeof error) < 0);
	}

	close(report[1]);
	if (read(report[0], &error, sizeof error) == sizeof error) {
		waitpid(pid, NULL, 0);
		hw_warn("cannot run %s: %s", *argv,
			error == ENOENT && !strchr(*argv, '/') ? "command not found"
							       : strerror(error));
		exit(error == ENOENT ? 127 : 126);
	}
	close(report[0]);
	return pid;
}

/* Whoever reads the command's output, or writes its input, must see it close when the command does.
 */
static void let_go_of_streams(void)
{
	int nothing = open("/dev/null", O_RDWR);

	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	closefrom(STDERR_FILENO + 1);
}

static bool has_reached(pid_t child, const siginfo_t *info)
{
	bool was_for_all = hw_bystander_got(info->si_signo);

	/* A terminal signals the whole group, but for a hang-up, which it sends to the leader. */
	if (info->si_code > 0)
		return info->si_signo != SIGHUP || getsid(0) != getpid();
	return was_for_all && getpgid(child) == getpgrp();
}

/* As a container's first process we inherit orphans, so it reaps whatever else ends. */
static bool has_ended(pid_t child)
{
	for (siginfo_t info;;) {
		info.si_pid = 0;
		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
		    info.si_pid == child)
			return true;
		if (!info.si_pid)
			return false;
		waitpid(info.si_pid, NULL, 0);
	}
}

struct hw_child hw_child_run(char **argv, const char *output_pattern, bool records)
{
	struct sigaction on_child;
	sigset_t relayed, before;
	siginfo_t info;
	int status = 0;

	relayed_signals(&relayed);
	sigprocmask(SIG_BLOCK, &relayed, &before);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
	struct hw_child child = { .seconds = hw_steady_seconds(),
				  .pid = start(argv, output_pattern, &before, &on_child) };
	let_go_of_streams();
	hw_bystander_start();

	struct hw_unloadable unloadable = { .pid = child.pid, .output = output_pattern };
	if (records)
		hw_unloadable_begin(&unloadable, *argv);
	while (!has_ended(child.pid)) {
		int number = sigtimedwait(&relayed, &info,
					  records ? &(struct timespec){ 0, LOOK_AGAIN_NS } : NULL);

		if (number < 0 && records)
			hw_unloadable_check(&unloadable);
		else if (number > 0 && number != SIGCHLD && !has_reached(child.pid, &info))
			kill(child.pid, number);
	}
	hw_unloadable_finish(&unloadable);
	waitpid(child.pid, &status, 0);
	hw_bystander_stop();
	child.seconds = hw_steady_seconds() - child.seconds;
	child.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child.status = child.signal ? 128 + child.signal : WEXITSTATUS(status);

	/* Drop what came too late for the command, and let a new Ctrl-C end the analysis. */
	while (sigtimedwait(&relayed, NULL, &(struct timespec){ 0, 0 }) > 0)
		;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return child;
}

int hw_child_follow(const struct hw_child *child)
{
	if (child->signal == SIGINT) {
		fflush(NULL);
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	return child->status;
}
