#include "tools/commands/fleet/batches.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "tools/cli.h"

#define MOST_TASKS 64
#define MOST_SECONDS 3.0
#define MOST_GROWTH_KIB (64L * 1024) /* after the first item, which opens the debug files */

struct hw_task {
	STAILQ_ENTRY(hw_task) next;
	void *item;
	bool alone;
};

/* A child writes one of these for each item, followed by the job's bytes. */
struct receipt {
	size_t count;
	double seconds;
	char warnings[2048];
};

double hw_steady_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

static void do_task(FILE *out, const struct hw_batches *batches, void *item)
{
	struct receipt receipt = { .seconds = -hw_steady_seconds() };
	off_t said = lseek(STDERR_FILENO, 0, SEEK_CUR);
	char *bytes;
	FILE *memory = hw_need(open_memstream(&bytes, &receipt.count));

	batches->job(memory, item, batches->context);
	if (fclose(memory) != 0)
		hw_die("out of memory");
	if (pread(STDERR_FILENO, receipt.warnings, sizeof receipt.warnings - 1, said) < 0)
		*receipt.warnings = '\0';
	receipt.seconds += hw_steady_seconds();
	fwrite(&receipt, sizeof receipt, 1, out);
	fwrite(bytes, 1, receipt.count, out);
	free(bytes);
}

static void do_batch(FILE *out, void *context)
{
	const struct hw_batch *batch = context;
	double until = hw_steady_seconds() + MOST_SECONDS;
	long first_kib = 0;

	for (struct hw_task *task = STAILQ_FIRST(&batch->tasks); task;
	     task = STAILQ_NEXT(task, next)) {
		do_task(out, batch->owner, task->item);
		first_kib = first_kib ?: peak_kib();
		if (hw_steady_seconds() > until || peak_kib() - first_kib > MOST_GROWTH_KIB)
			return;
	}
}

static struct hw_task *pop(struct hw_tasks *tasks)
{
	struct hw_task *task = STAILQ_FIRST(tasks);

	if (task)
		STAILQ_REMOVE_HEAD(tasks, next);
	return task;
}

static void deliver(struct hw_batch *batch, struct hw_outcome outcome)
{
	struct hw_task *task = pop(&batch->tasks);

	batch->owner->take(&outcome, task->item, batch->owner->context);
	free(task);
}

static void collect(struct hw_batch *batch)
{
	struct hw_worker *child = &batch->child;
	bool succeeded = hw_worker_finish(child);
	struct receipt receipt;

	for (size_t at = 0; succeeded && at < child->count; at += sizeof receipt + receipt.count) {
		memcpy(&receipt, child->bytes + at, sizeof receipt);
		deliver(batch, (struct hw_outcome){ .bytes = child->bytes + at + sizeof receipt,
						    .count = receipt.count,
						    .warnings = receipt.warnings,
						    .seconds = receipt.seconds });
	}
	free(child->bytes);
	if (!succeeded && !STAILQ_NEXT(STAILQ_FIRST(&batch->tasks), next))
		deliver(batch, (struct hw_outcome){ .problem = child->problem });
	for (struct hw_task *task; (task = pop(&batch->tasks)); batch->owner->waiting_count++) {
		task->alone = !succeeded;
		STAILQ_INSERT_TAIL(&batch->owner->waiting, task, next);
	}
}

static void start(struct hw_batch *batch)
{
	struct hw_batches *batches = batch->owner;
	size_t room = MIN(howmany(batches->waiting_count, batches->width), MOST_TASKS);
	struct hw_task *task, *following;

	do {
		task = pop(&batches->waiting);
		following = STAILQ_FIRST(&batches->waiting);
		STAILQ_INSERT_TAIL(&batch->tasks, task, next);
		batches->waiting_count--;
	} while (--room > 0 && following && !task->alone && !following->alone);
	if (!hw_worker_start(&batch->child, do_batch, batch, batches->limit_seconds))
		collect(batch);
}

void hw_batches_begin(struct hw_batches *batches)
{
	batches->width = hw_worker_width(HW_MOST_CHILDREN);
	STAILQ_INIT(&batches->waiting);
	for (size_t i = 0; i < batches->width; i++) {
		batches->running[i].owner = batches;
		STAILQ_INIT(&batches->running[i].tasks);
	}
}

void hw_batches_add(struct hw_batches *batches, void *item)
{
	struct hw_task *task = hw_need(malloc(sizeof *task));

	*task = (struct hw_task){ .item = item };
	STAILQ_INSERT_TAIL(&batches->waiting, task, next);
	batches->waiting_count++;
}

size_t hw_batches_advance(struct hw_batches *batches, struct pollfd polled[HW_MOST_CHILDREN])
{
	struct hw_batch *past = batches->running + batches->width;
	size_t count = 0;

	for (struct hw_batch *batch = batches->running; batch < past; batch++)
		if (batch->child.pid && hw_worker_has_ended(&batch->child))
			collect(batch);
	for (struct hw_batch *batch = batches->running; batch < past; batch++) {
		while (!batch->child.pid && !STAILQ_EMPTY(&batches->waiting))
			start(batch);
		if (batch->child.pid)
			polled[count++] = (struct pollfd){ batch->child.descriptor, POLLIN, 0 };
	}
	return count;
}

void hw_batches_drain(struct hw_batches *batches)
{
	struct pollfd polled[HW_MOST_CHILDREN];

	for (size_t count; (count = hw_batches_advance(batches, polled));)
		poll(polled, count, -1);
}

const char *hw_outcome_next_warning(struct hw_outcome *outcome)
{
	for (const char *line; (line = strsep(&outcome->warnings, "\n"));)
		if (strncmp(line, HW_SPEAKER, strlen(HW_SPEAKER)) == 0)
			return line + strlen(HW_SPEAKER);
	return NULL;
}
