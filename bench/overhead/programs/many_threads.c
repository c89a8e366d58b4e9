/* many_threads OPERATIONS: 64 threads share out the work of mixed_sizes. */
#include "workload.h"

#include <pthread.h>

enum {
	THREADS = 64
};

static pthread_barrier_t all_threads;
static size_t operations_per_thread;

static void *work(void *seed)
{
	/* On few cores the first threads would otherwise be gone before the last ones start. */
	pthread_barrier_wait(&all_threads);
	replace_mixed_blocks(operations_per_thread, *(uint64_t *)seed);
	pthread_barrier_wait(&all_threads);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	uint64_t seeds[THREADS];

	operations_per_thread = (count_argument(argc, argv, 1) + THREADS - 1) / THREADS;
	pthread_barrier_init(&all_threads, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++) {
		seeds[i] = i;
		if (pthread_create(&threads[i], NULL, work, &seeds[i]))
			fail("pthread_create");
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
