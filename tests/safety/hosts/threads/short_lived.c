/* Three thousand threads each keep one block of 100 bytes, and end. */
#include "tests/safety/hosts/host.h"

static NOINLINE void *keep_one_block(void *unused)
{
	CHECK(escape(malloc(100)));
	return unused;
}

int main(void)
{
	pthread_t threads[30];

	for (int round = 0; round < 100; round++) {
		for (size_t i = 0; i < COUNT(threads); i++)
			threads[i] = start_thread(keep_one_block, 128 * 1024);
		for (size_t i = 0; i < COUNT(threads); i++)
			join(threads[i]);
	}
	leave_landmark();
}
