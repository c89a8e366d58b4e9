/* Prints the signals that it finds blocked, ignored or handled. */
#include "tests/safety/hosts/host.h"

#include <signal.h>

int main(void)
{
	sigset_t blocked;

	churn(10000);
	leave_landmark();
	CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0);
	for (int number = 1; number <= SIGRTMAX; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0)
			printf("%d: blocked %d, default %d\n", number,
			       sigismember(&blocked, number), action.sa_handler == SIG_DFL);
	}
}
