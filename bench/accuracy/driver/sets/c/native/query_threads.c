/*
 * Each thread of a pool runs one large query, at a time of its own, and keeps the plan. Its arena
 * stays as large as that query, and no other thread uses the space.
 */
#include "set.h"

#define PLAN_BYTES (6 * KIB)

struct row {
	struct row *next;
};

static _Thread_local void *plan;

static OWN_FRAME void fetch_row(struct row **rows, size_t size)
{
	struct row *row = touched(malloc(size), size);

	row->next = *rows;
	*rows = row;
}

static OWN_FRAME void remember_plan(void)
{
	plan = touched(malloc(PLAN_BYTES), PLAN_BYTES);
}

static void run_query(size_t result_bytes, bool keeps_plan)
{
	struct row *rows = NULL;

	for (size_t bytes = 0, size; bytes < result_bytes; bytes += size) {
		size = draw_count(300, 3000);
		fetch_row(&rows, size);
	}
	if (keeps_plan)
		remember_plan();
	while (rows) {
		struct row *row = rows;

		rows = row->next;
		free(row);
	}
}

static void serve_queries(void *unused)
{
	double report_at = draw_real(0.1, 0.8);

	(void)unused;
	while (run_tick()) {
		if (!plan && run_progress() > report_at)
			run_query(draw_mib(8, 15), true);
		run_query(draw_count(1, 12) * KIB, false);
		run_pause(draw_real(0, 0.06));
	}
	workers_park();
}

/* The pool is never shut down. */
void play_query_threads(void)
{
	relay_open(8);
	workers_start(draw_count(11, 15), serve_queries, NULL);
	while (relay_tick())
		;
}
