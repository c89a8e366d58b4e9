/* Puts its own file on descriptor 2, then waits while the test breaks the recording. */
#include "tests/safety/hosts/host.h"

int main(void)
{
	int own = open("own.txt", O_WRONLY | O_CREAT, 0600);

	alarm(PATIENCE_SECONDS);
	CHECK(dup2(own, STDERR_FILENO) == STDERR_FILENO);
	CHECK(creat("ready", 0600) >= 0);
	while (access("stop", F_OK) != 0)
		usleep(10000);
	/* Two seconds, twice what it takes to notice a failure. */
	for (int i = 0; i < 5; i++)
		linger();
	leave_landmark();
}
