/* A program with one thread has one, and has no child that it did not make. So has its child. */
#include "tests/safety/hosts/host.h"

#include <sys/prctl.h>
#include <sys/stat.h>

static void check_alone(void)
{
	struct stat threads;

	linger();
	CHECK(stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3);
	CHECK(wait(NULL) < 0 && errno == ECHILD);
}

int main(int argc, char **argv)
{
	/* A subreaper inherits the orphans of its descendants. */
	if (argc > 1) {
		CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
		CHECK(execl(argv[0], argv[0], (char *)NULL) == 0);
	}
	check_alone();

	pid_t child = fork_or_fail();
	if (child == 0) {
		check_alone();
		_exit(0);
	}
	await_success(child);
	leave_landmark();
}
