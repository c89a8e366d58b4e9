/* A library that allocates and starts a thread in its constructor, and allocates in its destructor.
 */
#include "tests/safety/hosts/host.h"

static void *kept;

static void *allocate(void *unused)
{
	churn(2000);
	return unused;
}

__attribute__((constructor)) static void construct(void)
{
	CHECK(posix_memalign(&kept, 256, 1000) == 0);
	join(start_thread(allocate, 0));
	puts("constructed");
}

__attribute__((destructor)) static void destruct(void)
{
	free(kept);
	churn(2000);
	puts("destructed");
}
