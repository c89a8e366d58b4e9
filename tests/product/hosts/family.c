/*
 * Process trees. Usage: host MODE, which is leaking, fixed, recycled, jobs, daemon, piling, pool,
 * dripping, reading, reloaded, unreplaced, reexecuted, relapsed or batches.
 */
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

#define REQUESTS 300
#define ROUNDS 3

APART static void *handle(void)
{
	return FILLED(128 << 10);
}

/* Each request takes 10 ms. */
static void serve(int requests, int leaks)
{
	for (int i = 0; i < requests; i++, usleep(10000)) {
		void *block = handle();

		if (!leaks)
			free(block);
	}
	exit(0);
}

static void wait_for_all(void)
{
	while (wait(NULL) > 0)
		;
}

/* A child of 1 MiB starts every 100 ms. Each lasts until the end, or for 1 s in a pool. */
static void start_children(int is_pool)
{
	int end[2];

	if (pipe(end) != 0)
		abort();
	for (int child = 0; child < 60; child++, usleep(100000)) {
		if (fork() != 0)
			continue;
		close(end[1]);
		FILLED(1 << 20);
		poll(&(struct pollfd){ .fd = end[0] }, 1, is_pool ? 1000 : -1);
		exit(0);
	}
	close(end[1]);
}

APART static void *drip(void)
{
	return FILLED(8 << 10);
}

/* No worker leaks as much as 1 MiB. */
static void start_dripping(void)
{
	for (int worker = 0; worker < 16; worker++) {
		if (fork() != 0)
			continue;
		for (int i = 0; i < 110; i++, usleep(50000))
			drip();
		exit(0);
	}
}

/* Two workers read their way through shared memory that their parent has filled. */
static void start_reading(void)
{
	const size_t step = 256 << 10;
	char *table = mmap(NULL, REQUESTS * step, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	memset(table, 1, REQUESTS * step);
	for (int worker = 0; worker < 2; worker++) {
		if (fork() != 0)
			continue;
		for (size_t i = 0; i < REQUESTS; i++, usleep(10000))
			if (memchr(table + i * step, 0, step))
				abort();
		exit(0);
	}
}

/* One worker leaks. Then another takes its place, or none does, or the master runs itself anew. */
static void reload(const char *mode)
{
	if (fork() == 0)
		serve(2 * REQUESTS, 1);
	wait_for_all();
	if (strcmp(mode, "reexecuted") == 0)
		execl("./host", "host", "fixed", (char *)NULL);
	if (strcmp(mode, "reloaded") == 0 && fork() == 0)
		serve(3 * REQUESTS, 0);
	if (strcmp(mode, "unreplaced") == 0)
		serve(3 * REQUESTS, 0);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "job") == 0) {
		serve(REQUESTS / 2, 1);
	} else if (strcmp(mode, "piling") == 0 || strcmp(mode, "pool") == 0) {
		start_children(strcmp(mode, "pool") == 0);
	} else if (strcmp(mode, "dripping") == 0) {
		start_dripping();
	} else if (strcmp(mode, "reading") == 0) {
		start_reading();
	} else if (strstr("reloaded unreplaced reexecuted", mode) && *mode) {
		reload(mode);
	} else if (strcmp(mode, "relapsed") == 0) {
		for (int leaks = 0; leaks < 2; leaks++, wait_for_all())
			if (fork() == 0)
				serve((3 - leaks) * REQUESTS, leaks);
	} else if (strcmp(mode, "batches") == 0) {
		for (int round = 0; round < ROUNDS; round++, wait_for_all(), sleep(2))
			if (fork() == 0)
				serve(REQUESTS / 2, 1);
	} else if (strcmp(mode, "daemon") == 0) {
		if (fork() == 0 && setsid() > 0 && fork() == 0)
			serve(REQUESTS, 1);
		return 0;
	} else if (strcmp(mode, "recycled") == 0 || strcmp(mode, "jobs") == 0) {
		for (int round = 0; round < ROUNDS; round++, wait_for_all()) {
			if (fork() != 0)
				continue;
			if (strcmp(mode, "recycled") == 0)
				serve(REQUESTS / 2, 1);
			execl("./job", "job", "job", (char *)NULL);
			abort();
		}
	} else {
		for (int worker = 0; worker < 2; worker++)
			if (fork() == 0)
				serve(REQUESTS, worker == 1 && strcmp(mode, "leaking") == 0);
	}
	wait_for_all();
}
