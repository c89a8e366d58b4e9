/* The main thread leaves first. The process must end when its last thread does. */
#include "tests/safety/hosts/host.h"

static pthread_t main_thread;

static void *outlive_main(void *unused)
{
	join(main_thread);
	linger();
	leave_landmark();
	puts("flushed by the exit that the last thread makes");
	return unused;
}

int main(void)
{
	alarm(PATIENCE_SECONDS);
	main_thread = pthread_self();
	start_thread(outlive_main, 0);
	pthread_exit(NULL);
}
