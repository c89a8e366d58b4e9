/*
 * tools/commands/fleet/batches.h: runs one job on each of many items, apart, on several processors.
 *
 * Opening debug files costs ten times what a recording does, so a child takes a batch of items and
 * opens each file once. It hands the rest back when it has grown or run long. If it dies, its items
 * are tried again one to a child, so that only the one at fault is lost.
 */
#pragma once
#include <poll.h>
#include <sys/queue.h>

#include "tools/worker.h"

#define HW_MOST_CHILDREN 8

/* Valid during the call that it is passed to. */
struct hw_outcome {
	const char *problem; /* NULL if the job succeeded */
	const char *bytes;   /* not aligned */
	size_t count;
	char *warnings; /* lines, as hw_warn wrote them; they may be cut up in place */
	double seconds;
};

STAILQ_HEAD(hw_tasks, hw_task);

struct hw_batches {
	void (*job)(FILE *out, void *item, void *context);
	/* Called once for each item, in no order. */
	void (*take)(struct hw_outcome *outcome, void *item, void *context);
	void *context;
	unsigned limit_seconds; /* for a child; 0 is none */

	size_t width, waiting_count;
	struct hw_tasks waiting;
	struct hw_batch {
		struct hw_batches *owner;
		struct hw_worker child;
		struct hw_tasks tasks;
	} running[HW_MOST_CHILDREN];
};

/* Call it once the first four fields are set and the rest are zero. It must not move afterwards. */
void hw_batches_begin(struct hw_batches *batches);
void hw_batches_add(struct hw_batches *batches, void *item);
/* Takes what is done and starts what waits. Returns how many children there now are to poll. */
size_t hw_batches_advance(struct hw_batches *batches, struct pollfd polled[HW_MOST_CHILDREN]);
/* Returns when every item has been taken. */
void hw_batches_drain(struct hw_batches *batches);

/* Cuts the next line off an outcome's `warnings`, without its "heapwhy: ". NULL after the last. */
const char *hw_outcome_next_warning(struct hw_outcome *outcome);
/* On a clock that is never set. */
double hw_steady_seconds(void);
