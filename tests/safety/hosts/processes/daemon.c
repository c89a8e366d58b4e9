/* Detaches with daemon(3): a new session, the root directory, and no standard streams. */
#include "tests/safety/hosts/host.h"

LANDMARK(landmark_before_fork)

int main(void)
{
	int start_directory = open(".", O_RDONLY | O_DIRECTORY);

	landmark_before_fork();
	CHECK(daemon(0, 0) == 0);
	alarm(PATIENCE_SECONDS);
	note_child(start_directory, getpid());
	linger();
	leave_landmark();
}
