/* Starts a copy of itself with posix_spawn, after a spawn that fails. */
#include "tests/safety/hosts/host.h"

#include <spawn.h>

LANDMARK(landmark_in_child)

int main(int argc, char **argv)
{
	char *arguments[] = { argv[0], "child", NULL };
	pid_t child;

	if (argc > 1) {
		landmark_in_child();
		linger();
		return 0;
	}
	CHECK(posix_spawn(&child, "./missing", NULL, NULL, arguments, environ) == ENOENT);
	CHECK(posix_spawn(&child, argv[0], NULL, NULL, arguments, environ) == 0);
	note_child(AT_FDCWD, child);
	await_success(child);
	leave_landmark();
}
