/* Moves to a directory, and checks that nothing appears in it. */
#include "tests/safety/hosts/host.h"

#include <sys/stat.h>

int main(void)
{
	CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
	pid_t child = fork_or_fail();

	leave_landmark();
	if (child == 0) {
		linger();
		return 0;
	}
	await_success(child);
	CHECK(chdir("..") == 0 && rmdir("elsewhere") == 0);
	note_child(AT_FDCWD, child);
}
