/* A worker and then its master give up root, and with it the right to the directory. */
#include "tests/safety/hosts/host.h"

#include <glob.h>
#include <grp.h>

/* A thread that kept root would undo the drop for whoever takes over the process. */
static void check_no_thread_is_root(void)
{
	glob_t threads;

	CHECK(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		char status[4096] = "";
		int file = open(threads.gl_pathv[i], O_RDONLY);

		/* A thread may have ended since it was listed. */
		if (read(file, status, sizeof status - 1) > 0)
			CHECK(strstr(status, "Uid:\t65534\t65534\t65534\t65534\n"));
		close(file);
	}
	globfree(&threads);
}

static void become_nobody(void)
{
	skip_unless(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0);
	CHECK(setuid(NOBODY) == 0);
	leave_landmark();
	linger();
	check_no_thread_is_root();
}

int main(void)
{
	skip_unless(geteuid() == 0);
	pid_t worker = fork_or_fail();

	if (worker != 0)
		note_child(AT_FDCWD, worker);
	become_nobody();
	if (worker != 0)
		await_success(worker);
}
