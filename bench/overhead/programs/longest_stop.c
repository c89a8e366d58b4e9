/*
 * longest_stop ARENAS SECONDS: with that many arenas in use and 512 MiB live, it allocates and maps
 * on one thread, and prints the longest step of each second in nanoseconds. A step in which the
 * scheduler took the processor away does not count.
 */
#include "workload.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
	SLOTS = 1 << 16,
	LIVE_BYTES = 512 << 20,
	SECOND = 1000000000
};

static pthread_barrier_t filled;
static size_t arenas;

/* Every other block stays, so that there are slabs to ask after. */
static void *fill_arena(void *seed)
{
	uint64_t random = (uintptr_t)seed;
	void **freed = NULL;

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the blocks are meant to stay until exit. */
	for (size_t bytes = 0, size; bytes < LIVE_BYTES / arenas; bytes += size) {
		void **block = touch(malloc(size = sizeof *block + random_size(&random)));

		if (random_below(&random, 2)) {
			*block = freed;
			freed = block;
		}
	}
	for (void **next; freed; freed = next) {
		next = *freed;
		free(freed);
	}
	pthread_barrier_wait(&filled);
	pause();
	return NULL;
}

static int64_t now_ns(long *preemptions)
{
	struct timespec now;
	struct rusage usage;

	clock_gettime(CLOCK_MONOTONIC, &now);
	getrusage(RUSAGE_THREAD, &usage);
	*preemptions = usage.ru_nivcsw;
	return now.tv_sec * (int64_t)SECOND + now.tv_nsec;
}

static void step(uint64_t *random)
{
	static void *blocks[SLOTS];

	for (int i = 0; i < 64; i++) {
		uint32_t slot = random_below(random, SLOTS);

		free(blocks[slot]);
		blocks[slot] = touch(malloc(random_size(random)));
	}
	munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
}

int main(int argc, char **argv)
{
	uint64_t random = 1;
	pthread_t thread;

	arenas = count_argument(argc, argv, 1);
	pthread_barrier_init(&filled, NULL, (unsigned)arenas + 1);
	for (size_t i = 0; i < arenas; i++)
		if (pthread_create(&thread, NULL, fill_arena, (char *)argv + i))
			fail("pthread_create");
	pthread_barrier_wait(&filled);
	for (size_t left = count_argument(argc, argv, 2); left > 0; left--) {
		long earlier = -1, before, after;
		int64_t longest_ns = 0, start_ns = now_ns(&before), end_ns;

		for (int64_t until_ns = start_ns + SECOND; start_ns < until_ns; start_ns = end_ns) {
			step(&random);
			end_ns = now_ns(&after);
			/* The clock and the count are not read at one instant. */
			if (after == earlier && end_ns - start_ns > longest_ns)
				longest_ns = end_ns - start_ns;
			earlier = before;
			before = after;
		}
		printf("%lld\n", (long long)longest_ns);
	}
	return 0;
}
