/* A batch job loads its tasks and works them off. It keeps a small receipt for every hundredth. */
#include "set.h"

#define MAX_TASKS 30000
#define TASK_BYTES (2 * KIB)

static void *tasks[MAX_TASKS], *receipts[MAX_TASKS / 100];

static OWN_FRAME void load_task(size_t id)
{
	tasks[id] = touched(malloc(TASK_BYTES), TASK_BYTES);
}

static OWN_FRAME void finish_task(size_t id)
{
	free(tasks[id]);
	if (id % 100 == 0)
		receipts[id / 100] = touched(malloc(48), 48);
}

void play_draining_work_list(void)
{
	size_t count = draw_count(20000, MAX_TASKS), done = 0;
	double pace = (double)count * draw_real(0.4, 0.6);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(125, 170), 20);
	for (size_t id = 0; id < count; id++)
		load_task(id);
	while (gateway_tick())
		for (size_t due = traffic_due(&traffic, pace); due && done < count; due--)
			finish_task(done++);
	for (size_t id = 0; id < MAX_TASKS / 100; id++)
		free(receipts[id]);
}
