/* Blocks every signal and sends each to itself. Any thread that does not block one would take it.
 */
#include "tests/safety/hosts/host.h"

#include <signal.h>

static void collect_every_signal(void)
{
	const struct timespec no_wait = { 0, 0 };
	sigset_t all;

	sigfillset(&all);
	CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
	for (int number = 1; number <= SIGRTMAX; number++) {
		/* sigfillset leaves out those that glibc keeps for itself. */
		if (number == SIGKILL || number == SIGSTOP || sigismember(&all, number) != 1)
			continue;
		CHECK(kill(getpid(), number) == 0);
		usleep(1000);
		CHECK(sigtimedwait(&all, NULL, &no_wait) == number);
	}
}

int main(void)
{
	/* A child starts its threads anew, with whatever mask it has at the time. */
	pid_t child = fork_or_fail();

	if (child == 0)
		linger();
	else
		await_success(child);
	collect_every_signal();
	leave_landmark();
}
