/*
 * One service in several versions, for `diff`. It serves REQUESTS requests, PER_TICK in each 10 ms:
 *   host REQUESTS PER_TICK LEAKED_BYTES
 * -DKEEPER=name renames the function that leaks, and -DCOUNTS counts the requests.
 */
#include "tests/product/hosts/host.h"

#include <time.h>

#define HEAPWHY_OPTIONAL
#include "alloc/heapwhy.h"

#ifndef KEEPER
#define KEEPER remember_request
#endif

#ifdef SHIFTED
#line 500
#endif

APART static void load_settings(void)
{
	for (int i = 0; i < 4000; i++)
		FILLED(1000);
}

APART static void KEEPER(size_t bytes)
{
	static void *volatile latest;

	latest = bytes > 0 ? FILLED(bytes) : latest;
}

APART static void serve(size_t leaked_bytes)
{
	for (int i = 0; i < 3; i++)
		free(FILLED(300));
	KEEPER(leaked_bytes);
#ifdef COUNTS
	heapwhy_count_operations(1);
#endif
}

/* By the clock, so that a busy machine does not change the rate. */
static void await_tick(struct timespec *due)
{
	due->tv_nsec += 10000000;
	due->tv_sec += due->tv_nsec / 1000000000;
	due->tv_nsec %= 1000000000;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, due, NULL);
}

int main(int argc, char **argv)
{
	struct timespec due;

	if (argc != 4)
		return 2;
	long requests = strtol(argv[1], NULL, 10), per_tick = strtol(argv[2], NULL, 10);
	load_settings();
	clock_gettime(CLOCK_MONOTONIC, &due);
	for (long request = 1; request <= requests; request++) {
		serve(strtoul(argv[3], NULL, 10));
		if (request % per_tick == 0)
			await_tick(&due);
	}
	return 0;
}
