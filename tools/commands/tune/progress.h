/* tools/commands/tune/progress.h: a bar on standard error, or a line now and then if that is no
 * terminal. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct hw_progress {
	bool quiet, on_screen;
	const char *stage, *name;
	size_t done, left; /* runs; `left` includes the one under way */
	double spent_seconds, run_began, last_shown;
};

void hw_progress_begin_run(struct hw_progress *progress, const char *stage, const char *name,
			   size_t left);
void hw_progress_end_run(struct hw_progress *progress);
/* Call it often. */
void hw_progress_show(struct hw_progress *progress);
/* Takes the bar off the screen, before anything else is printed. */
void hw_progress_clear(struct hw_progress *progress);
