/* Calls that succeed leave errno alone, the first ones of a thread included. */
#include "tests/safety/hosts/host.h"

/* Volatile, since the compiler believes that free cannot change it. */
#define ERRNO (*(volatile int *)&errno)

static void *allocate_and_free(void *unused)
{
	ERRNO = EDOM;
	for (size_t i = 0; i < 20000; i++) {
		size_t size = i % 5000 == 0 ? 16 << 20 : 1 + i % 3000;
		void *block = escape(i % 2 ? calloc(1, size) : malloc(size));

		CHECK(block && ERRNO == EDOM);
		block = escape(realloc(block, size * 2));
		CHECK(block && ERRNO == EDOM);
		free(block);
		CHECK(ERRNO == EDOM);
	}
	return unused;
}

int main(void)
{
	CHECK(ERRNO == 0);
	allocate_and_free(NULL);
	join(start_thread(allocate_and_free, 0));
	leave_landmark();
}
