#include "workers.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

#include "draw.h"
#include "scenario.h"

#define MAX_WORKERS 512
/* Below the size of a huge page, so that no stack is ever backed by one. */
#define STACK_BYTES (1536 * KIB)

static struct worker {
	pthread_t thread;
	uint64_t seed;
	void (*work)(void *shared);
	void *shared;
} workers[MAX_WORKERS];
static size_t worker_count;

static pthread_mutex_t joining_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t joining_began = PTHREAD_COND_INITIALIZER;
static bool joining;

static void *worker_main(void *argument)
{
	struct worker *worker = argument;

	draw_seed(worker->seed, "worker");
	worker->work(worker->shared);
	return NULL;
}

void workers_start(size_t count, void (*work)(void *shared), void *shared)
{
	pthread_attr_t attributes;

	if (worker_count + count > MAX_WORKERS) {
		errno = ENOSPC;
		scenario_fail("workers");
	}
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	for (size_t i = 0; i < count; i++) {
		struct worker *worker = &workers[worker_count++];

		*worker = (struct worker){ .seed = draw_bits(), .work = work, .shared = shared };
		errno = pthread_create(&worker->thread, &attributes, worker_main, worker);
		if (errno)
			scenario_fail("pthread_create");
	}
	pthread_attr_destroy(&attributes);
}

void workers_park(void)
{
	pthread_mutex_lock(&joining_lock);
	while (!joining)
		pthread_cond_wait(&joining_began, &joining_lock);
	pthread_mutex_unlock(&joining_lock);
}

void workers_join(void)
{
	pthread_mutex_lock(&joining_lock);
	joining = true;
	pthread_cond_broadcast(&joining_began);
	pthread_mutex_unlock(&joining_lock);
	while (worker_count)
		pthread_join(workers[--worker_count].thread, NULL);
	joining = false;
}
