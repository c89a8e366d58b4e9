/* Static TLS is carved out of every thread's stack, so a thread with a small fixed one cannot
 * start. */
#include "tests/safety/hosts/host.h"

static __thread char ballast[4 << 20];

static void *use_ballast(void *unused)
{
	memset(escape(ballast), 1, sizeof ballast);
	churn(5000);
	CHECK(is_filled(escape(ballast), 1, sizeof ballast));
	return unused;
}

int main(void)
{
	join(start_thread(use_ballast, 2 * sizeof ballast));
	linger();
	leave_landmark();
}
