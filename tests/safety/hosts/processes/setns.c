/* Joins a child's user and mount namespaces, which the kernel allows only to a single thread. */
#include "tests/safety/hosts/host.h"

#include <sched.h>
#include <signal.h>

static int open_namespace(pid_t owner, const char *kind)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/ns/%s", owner, kind);
	return open(path, O_RDONLY);
}

int main(void)
{
	pid_t child = fork_or_fail();
	int status;

	if (child == 0) {
		skip_unless(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
		raise(SIGSTOP);
		_exit(0);
	}
	CHECK(waitpid(child, &status, WUNTRACED) == child);
	skip_unless(WIFSTOPPED(status));
	int users = open_namespace(child, "user"), mounts = open_namespace(child, "mnt");

	CHECK(kill(child, SIGCONT) == 0);
	await_success(child);
	skip_unless(setns(users, CLONE_NEWUSER) == 0);
	churn(1000);
	skip_unless(setns(mounts, 0) == 0);
	leave_landmark();
}
