/* plain KIND: a few seconds of one simple behaviour. */
#include <time.h>

#include "tests/product/hosts/host.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are the point
APART static void reserve_and_fill(void)
{
	char *buffer = keep(malloc(300 * MIB));

	for (size_t step = 0; step < 300; step++) {
		keep(memset(buffer + step * 200000, 1, 200000));
		usleep(10000);
	}
}

APART static void burst(void)
{
	sleep(1);
	free(FILLED(100 * MIB));
	sleep(2);
}

APART static void lose(void)
{
	FILLED(48);
}

static double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

APART static void torrent(void)
{
	double start = now_seconds(), elapsed;

	for (size_t lost = 0; (elapsed = now_seconds() - start) < 5;) {
		for (size_t size = 100; size < 1100; size++)
			free(keep(malloc(size)));
		for (; (double)lost < elapsed * (double)MIB; lost += 48)
			lose();
	}
}

APART static void collect(void)
{
	void *blocks[400];

	for (int cycle = 0; cycle < 6; cycle++) {
		for (int i = 0; i < 400; i++) {
			blocks[i] = FILLED(65536);
			usleep(1500);
		}
		for (int i = 100; i < 400; i++)
			free(blocks[i]);
		usleep(200000);
	}
}

int main(int argc, char **argv)
{
	const char *kind = argv[argc - 1];

	if (strcmp(kind, "filling") == 0)
		reserve_and_fill();
	else if (strcmp(kind, "burst") == 0)
		burst();
	else if (strcmp(kind, "torrent") == 0)
		torrent();
	else
		collect();
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
