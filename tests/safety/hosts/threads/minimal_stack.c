/* Allocates on the smallest stack that a thread may have, with a part of it in use. */
#include "tests/safety/hosts/host.h"

#include <limits.h>

static void *allocate(void *unused)
{
	char in_use[2048];

	memset(escape(in_use), 9, sizeof in_use);
	churn(5000);
	leave_landmark();
	CHECK(is_filled(escape(in_use), 9, sizeof in_use));
	return unused;
}

int main(void)
{
	/* Lazy binding saves the vector registers on the stack, so get it over with here. */
	churn(1);
	join(start_thread(allocate, (size_t)PTHREAD_STACK_MIN));
}
