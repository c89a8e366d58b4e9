/*
 * tools/worker.h: a pool of worker processes, which runs one job on each item that it is given.
 *
 * It is for work that must run in parallel, end in time, not hold up its caller, or survive a fault
 * in libdw. A worker does not exec, so the caller must have one thread only. It sees the caller's
 * memory as it was at the hw_pool_advance that started it, and of its descriptors has only stdin.
 *
 * Opening debug files costs ten times what a recording does, so a worker takes a batch of items and
 * keeps the files open. If it dies, only the item that it was at is lost.
 */
#pragma once
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#define HW_MOST_WORKERS 8
#define HW_MOST_BATCHED 64

/* Valid during the call that it is passed to. */
struct hw_outcome {
	const char *problem; /* NULL if the job succeeded; only then is the rest set */
	const char *bytes;   /* what it wrote; not aligned */
	size_t count;
	char *warnings; /* for hw_outcome_next_warning */
	double seconds;
};

/* Set the first fields, and leave the rest zero. */
struct hw_pool {
	/* Runs in a worker. Returns its problem, or "". It may also hw_die. */
	const char *(*job)(FILE *out, void *item, void *context);
	/* Runs in the caller, once for each item, in no order. */
	void (*take)(struct hw_outcome *outcome, void *item, void *context);
	void *context;
	unsigned limit_seconds; /* for an item; 0 is none */
	size_t width; /* workers at once; 0 for one on each processor, up to HW_MOST_WORKERS */

	size_t pending_count; /* added and not yet taken */
	size_t waiting_count;
	void **waiting;
	struct hw_worker {
		pid_t pid; /* 0 if the place is free */
		int lifeline, output, errors;
		void *items[HW_MOST_BATCHED];
		size_t item_count;
	} workers[HW_MOST_WORKERS];
};

void hw_pool_add(struct hw_pool *pool, void *item);
/* Takes what is done and starts what waits. Returns how many workers there now are to poll. */
size_t hw_pool_advance(struct hw_pool *pool, struct pollfd *polled);
/* Returns when every item has been taken. */
void hw_pool_drain(struct hw_pool *pool);
/* Signals the running workers. SIGALRM ends a job as if its time were up. */
void hw_pool_signal(const struct hw_pool *pool, int number);

/* Cuts off the next line that the job gave to hw_warn. NULL after the last. */
const char *hw_outcome_next_warning(struct hw_outcome *outcome);
