/* A child keeps one inherited block, frees another, and allocates its own. */
#include "tests/safety/hosts/host.h"

static void *volatile doomed;

LANDMARK(landmark_before_fork)
LANDMARK(landmark_in_child)

static NOINLINE void allocate_what_the_child_frees(void)
{
	doomed = malloc(LANDMARK_BYTES);
	CHECK(doomed);
}

int main(void)
{
	landmark_before_fork();
	allocate_what_the_child_frees();
	pid_t child = fork_or_fail();

	if (child == 0) {
		free(doomed);
		landmark_in_child();
		linger();
		exit(0);
	}
	note_child(AT_FDCWD, child);
	await_success(child);
	leave_landmark();
}
