/* Forks while other threads are inside the allocator. Each child allocates. */
#include "tests/safety/hosts/host.h"

#include <stdatomic.h>

static atomic_bool done;

static void *allocate(void *unused)
{
	while (!done)
		churn(100);
	return unused;
}

static void allocate_in_fork_handler(void)
{
	churn(10);
}

int main(void)
{
	pthread_t threads[] = { start_thread(allocate, 0), start_thread(allocate, 0) };

	CHECK(pthread_atfork(allocate_in_fork_handler, allocate_in_fork_handler,
			     allocate_in_fork_handler) == 0);
	for (int i = 0; i < 60; i++) {
		pid_t child = fork_or_fail();

		if (child == 0) {
			churn(1000);
			exit(0);
		}
		await_success(child);
	}
	done = true;
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
	leave_landmark();
}
