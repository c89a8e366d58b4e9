/* Creates the file "ready", and works until the file "stop" appears. Its argument, N, gives it 2^N
 * different stacks to allocate from. */
#include "tests/safety/hosts/host.h"

static void *slots[4096];

LANDMARK(landmark_at_start)

static void descend(unsigned path, long levels, void **slot);

/* The two differ after the call, so that they are neither merged nor tail calls. */
static NOINLINE void go_left(unsigned path, long levels, void **slot)
{
	descend(path, levels, slot);
	memset(*slot, 'l', 16);
}

static NOINLINE void go_right(unsigned path, long levels, void **slot)
{
	descend(path, levels, slot);
	memset(*slot, 'r', 16);
}

static void descend(unsigned path, long levels, void **slot)
{
	if (levels > 0) {
		(path & 1 ? go_right : go_left)(path >> 1, levels - 1, slot);
		return;
	}
	free(*slot);
	*slot = malloc(16 + path % 8000);
	CHECK(*slot);
}

int main(int argc, char **argv)
{
	long levels = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
	unsigned state = 1;

	alarm(PATIENCE_SECONDS);
	landmark_at_start();
	CHECK(creat("ready", 0600) >= 0);
	while (access("stop", F_OK) != 0) {
		for (int i = 0; i < 100; i++) {
			state = state * 1664525 + 1013904223;
			descend(state >> 4, levels, &slots[state >> 20]);
		}
		usleep(2000);
	}
	leave_landmark();
	puts("served");
}
