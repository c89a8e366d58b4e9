/*
 * A service that runs for SECONDS, or until it is killed: sessions SECONDS LEAKED_MIB_PER_SECOND
 * [WORKERS]. Its workers share a table of 48 MiB, and each holds 8 MiB more.
 */
#include <sys/wait.h>
#include <time.h>

#include "tests/product/hosts/host.h"

#define SESSION_BYTES 4096

static double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the blocks stay live to be counted
APART static void table_new(size_t bytes)
{
	FILLED(bytes);
}

APART static void session_new(void)
{
	FILLED(SESSION_BYTES);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

/* By the clock, so that the rate is the same on a busy machine. */
static void serve(double seconds, double leaked_bytes_per_second)
{
	double start = now_seconds();
	size_t leaked = 0;

	while (now_seconds() - start < seconds) {
		for (; (double)leaked < (now_seconds() - start) * leaked_bytes_per_second;
		     leaked += SESSION_BYTES)
			session_new();
		free(FILLED(1000));
		usleep(5000);
	}
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;

	double seconds = strtod(argv[1], NULL), rate = strtod(argv[2], NULL) * MIB;
	long workers = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
	table_new(workers ? 48 * MIB : 8 * MIB);
	for (long i = 0; i < workers; i++) {
		if (fork() == 0) {
			table_new(8 * MIB);
			serve(seconds, rate);
			return 0;
		}
	}
	if (!workers)
		serve(seconds, rate);
	while (wait(NULL) > 0)
		;
	return 0;
}
