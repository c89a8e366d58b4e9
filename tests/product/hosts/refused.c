/*
 * refused SECONDS [blocks|files|threads|mappings|child]: leaks these, and works on when it is
 * refused more. With `child`, a worker leaks for a quarter of that time, and then leaves the
 * profiler no room for its tables.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

static void *volatile block;

// NOLINTBEGIN(clang-analyzer-unix.Malloc,misc-no-recursion): it leaks, and from many stacks
APART static void record_request(void)
{
	for (int i = 0; i < 50; i++)
		if ((block = malloc(4000)))
			memset(block, 1, 4000);
		else
			close(creat("ready", 0600));
}

APART static void open_session(void)
{
	if (open("/dev/null", O_RDONLY) >= 0)
		block = memset(malloc(100000), 1, 100000);
}

static void *wait_for_reply(void *unused)
{
	char buffer[100000];

	block = memset(buffer, 1, sizeof buffer);
	pause();
	block = NULL;
	return unused;
}

APART static void start_handler(void)
{
	pthread_create(&(pthread_t){ 0 }, NULL, wait_for_reply, NULL);
}

/* Neighbours differ in their rights, so the kernel cannot merge them. */
APART static void map_segments(void)
{
	for (int i = 0; i < 300; i++) {
		char *page = mmap(NULL, 1, i % 2 ? PROT_NONE : PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page != MAP_FAILED && i % 2 == 0)
			*page = 1;
	}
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

static void serve(long ticks, const char *leaked)
{
	for (long tick = 0; tick < ticks; tick++, usleep(10000)) {
		for (int i = 0; i < 50; i++)
			free(block = malloc(200));
		if (strcmp(leaked, "blocks") == 0)
			record_request();
		else if (strcmp(leaked, "files") == 0)
			open_session();
		else if (strcmp(leaked, "threads") == 0)
			start_handler();
		else if (strcmp(leaked, "mappings") == 0)
			map_segments();
	}
}
// NOLINTEND(clang-analyzer-unix.Malloc,misc-no-recursion)

int main(int argc, char **argv)
{
	long ticks = argc > 1 ? 100 * strtol(argv[1], NULL, 10) : 0;
	const char *leaked = argc > 2 ? argv[2] : "blocks";

	if (strcmp(leaked, "child") == 0 && fork() == 0) {
		serve(ticks / 4, "blocks");
		setrlimit(RLIMIT_AS, &(struct rlimit){ MIB, MIB });
		for (unsigned path = 1; path < 1 << 16; path++)
			allocate_along(path);
		serve(ticks / 2, "");
		return 0;
	}
	serve(ticks, leaked);
	wait(NULL);
	return 0;
}
