/* Allocates in every round of a thread's destructors, so also after the allocator's own. */
#include "tests/safety/hosts/host.h"

#include <limits.h>

enum {
	THREADS = 50
};
static pthread_key_t key;
static int rounds;

static void destroy_and_set_again(void *block)
{
	free(block);
	churn(200);
	if (++rounds % PTHREAD_DESTRUCTOR_ITERATIONS != 0)
		CHECK(pthread_setspecific(key, calloc(1, 64)) == 0);
	else if (rounds == THREADS * PTHREAD_DESTRUCTOR_ITERATIONS)
		leave_landmark();
}

static void *set_key(void *unused)
{
	CHECK(pthread_setspecific(key, calloc(1, 64)) == 0);
	return unused;
}

int main(void)
{
	CHECK(pthread_key_create(&key, destroy_and_set_again) == 0);
	for (int i = 0; i < THREADS; i++)
		join(start_thread(set_key, 0));
	CHECK(rounds == THREADS * PTHREAD_DESTRUCTOR_ITERATIONS);
}
