/* remote_frees OPERATIONS: one thread allocates and another frees. */
#include "workload.h"

#include <pthread.h>
#include <semaphore.h>

/* Large batches keep the hand-over cheap, and semaphores burn no CPU time while they wait. */
enum {
	BATCHES = 8,
	BATCH_BLOCKS = 4096
};

static void *batches[BATCHES][BATCH_BLOCKS];
static sem_t empty_batches, full_batches;
static size_t batch_count;

static void *free_batches(void *unused)
{
	for (size_t batch = 0; batch < batch_count; batch++) {
		sem_wait(&full_batches);
		for (size_t i = 0; i < BATCH_BLOCKS; i++)
			free(batches[batch % BATCHES][i]);
		sem_post(&empty_batches);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t consumer;

	batch_count = (count_argument(argc, argv, 1) + BATCH_BLOCKS - 1) / BATCH_BLOCKS;
	sem_init(&empty_batches, 0, BATCHES);
	sem_init(&full_batches, 0, 0);
	if (pthread_create(&consumer, NULL, free_batches, NULL))
		fail("pthread_create");
	for (size_t batch = 0; batch < batch_count; batch++) {
		sem_wait(&empty_batches);
		for (size_t i = 0; i < BATCH_BLOCKS; i++)
			batches[batch % BATCHES][i] = touch(malloc(64));
		sem_post(&full_batches);
	}
	pthread_join(consumer, NULL);
	return 0;
}
