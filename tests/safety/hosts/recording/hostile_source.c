/* Leaks from a source file whose name would retitle and clear a terminal. */
#include "tests/safety/hosts/host.h"

static void leak(void);

int main(void)
{
	for (int i = 0; i < 20; i++) {
		leak();
		usleep(20000);
	}
}

#line 1 "SOURCE\033]0;title\a\033[2J.c"
static NOINLINE void leak(void)
{
	void *block = escape(malloc(2 << 20));

	CHECK(block);
	escape(memset(block, 1, 2 << 20));
}
