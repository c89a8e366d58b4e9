/* Allocates in handlers that interrupt a loop, on the normal stack and on an alternate one. */
#include "tests/safety/hosts/host.h"

#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t signals_left;

LANDMARK(landmark_on_alternate_stack)

static void allocate(int number)
{
	if (signals_left == 0)
		return;
	churn(100);
	if (--signals_left > 0)
		return;
	if (number == SIGALRM)
		leave_landmark();
	else
		landmark_on_alternate_stack();
}

static void spin_under_timer(__itimer_which_t timer, int number, int flags)
{
	const struct itimerval every_millisecond = { { 0, 1000 }, { 0, 1000 } }, off = { 0 };
	const struct sigaction action = { .sa_handler = allocate, .sa_flags = flags };

	signals_left = 20;
	CHECK(sigaction(number, &action, NULL) == 0);
	CHECK(setitimer(timer, &every_millisecond, NULL) == 0);
	while (signals_left > 0)
		continue;
	CHECK(setitimer(timer, &off, NULL) == 0);
}

int main(void)
{
	static char memory[64 * 1024];
	const stack_t alternate = { .ss_sp = memory, .ss_size = sizeof memory };

	CHECK(sigaltstack(&alternate, NULL) == 0);
	spin_under_timer(ITIMER_REAL, SIGALRM, 0);
	spin_under_timer(ITIMER_VIRTUAL, SIGVTALRM, SA_ONSTACK);
}
