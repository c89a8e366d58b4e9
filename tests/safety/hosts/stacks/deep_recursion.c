/* Allocates all the way down a stack of 20,000 frames. */
#include "tests/safety/hosts/host.h"

static NOINLINE void descend(int frames)
{
	void *block = escape(malloc(200));

	CHECK(block);
	if (frames > 0)
		descend(frames - 1);
	else
		leave_landmark();
	free(block);
}

int main(void)
{
	descend(20000);
}
