/*
 * refused SECONDS [child]: leaks 20 MiB a second, and works on when malloc fails. With `child`, a
 * worker leaks for a quarter of that time, and then leaves the profiler no room for its tables.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

static void *volatile block;

// NOLINTBEGIN(clang-analyzer-unix.Malloc,misc-no-recursion): it leaks, and from many stacks
APART static void record_request(void)
{
	if ((block = malloc(4000)))
		memset(block, 1, 4000);
	else
		close(creat("ready", 0600));
}

APART static void allocate_along(unsigned path)
{
	if (path <= 1) {
		free(block = malloc(64));
	} else if (path & 1) {
		allocate_along(path / 2);
		block = NULL;
	} else {
		allocate_along(path / 2);
		__asm__ volatile("" : : : "memory");
	}
}

static void serve(long ticks, int leaks)
{
	for (long tick = 0; tick < ticks; tick++, usleep(10000))
		for (int i = 0; i < 50; i++) {
			free(block = malloc(200));
			if (leaks)
				record_request();
		}
}
// NOLINTEND(clang-analyzer-unix.Malloc,misc-no-recursion)

int main(int argc, char **argv)
{
	long ticks = argc > 1 ? 100 * strtol(argv[1], NULL, 10) : 0;

	if (argc > 2 && fork() == 0) {
		serve(ticks / 4, 1);
		setrlimit(RLIMIT_AS, &(struct rlimit){ MIB, MIB });
		for (unsigned path = 1; path < 1 << 16; path++)
			allocate_along(path);
		serve(ticks / 2, 0);
		return 0;
	}
	serve(ticks, argc <= 2);
	wait(NULL);
	return 0;
}
