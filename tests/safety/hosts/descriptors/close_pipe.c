/* Closes its inherited outputs, and stays until their reader reports the end of the pipe. */
#include "tests/safety/hosts/host.h"

int main(void)
{
	alarm(PATIENCE_SECONDS);
	churn(1000);
	closefrom(STDOUT_FILENO);
	while (access("pipe-ended", F_OK) != 0)
		usleep(10000);
	leave_landmark();
}
