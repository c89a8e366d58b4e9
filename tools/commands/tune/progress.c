#include "tools/commands/tune/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/views/text.h"
#include "tools/words/words.h"

#define BAR_CELLS 20
#define BAR_SECONDS 0.2
#define LINE_SECONDS 10

void hw_progress_begin_run(struct hw_progress *progress, const char *stage, const char *name,
			   size_t left)
{
	if (stage != progress->stage)
		progress->last_shown = -INFINITY;
	progress->stage = stage;
	progress->name = name;
	progress->left = MAX(left, 1);
	progress->run_began = hw_steady_seconds();
	hw_progress_show(progress);
}

void hw_progress_end_run(struct hw_progress *progress)
{
	progress->done++;
	progress->spent_seconds += hw_steady_seconds() - progress->run_began;
}

/* Returns the share that is done. */
static double describe(const struct hw_progress *progress, char *text, size_t size)
{
	double into_run = hw_steady_seconds() - progress->run_began;
	size_t total = progress->done + progress->left;

	if (progress->done == 0) {
		snprintf(text, size, "%s, %.0f s so far", progress->stage, into_run);
		return 0;
	}
	double each = progress->spent_seconds / (double)progress->done;
	double runs_left = (double)progress->left - fmin(into_run / each, 1);
	double seconds_left = ceil(runs_left * each);
	snprintf(text, size, "run %zu of about %zu, %.0f %s left: %s %s", progress->done + 1, total,
		 seconds_left < 120 ? seconds_left : seconds_left / 60,
		 seconds_left < 120 ? "s" : "min", progress->stage, progress->name);
	return 1 - runs_left / (double)total;
}

static void draw_bar(const char *text, double share, bool unicode)
{
	struct winsize size = { .ws_col = 0 };
	char bar[4 * BAR_CELLS] = "", *end = bar;

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	int columns = (size.ws_col ?: 80) - 1, cells = columns >= 3 * BAR_CELLS ? BAR_CELLS : 0;
	for (int cell = 0; cell < cells; cell++)
		end = stpcpy(end, cell + 0.5 < share * cells ? (unicode ? "█" : "#")
							     : (unicode ? "░" : "."));
	fprintf(stderr, "\r%s %.*s\033[K", bar, MAX(columns - cells - 1, 0), text);
}

void hw_progress_show(struct hw_progress *progress)
{
	char text[256];

	if (progress->quiet || hw_steady_seconds() < progress->last_shown + BAR_SECONDS)
		return;
	bool has_bar = isatty(STDERR_FILENO) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
	if (!has_bar && hw_steady_seconds() < progress->last_shown + LINE_SECONDS)
		return;

	double share = describe(progress, text, sizeof text);
	hw_text_make_safe(text);
	if (has_bar)
		draw_bar(text, share, hw_page_on(stderr).unicode);
	else
		fprintf(stderr, "heapwhy: %s\n", text);
	progress->on_screen = has_bar;
	progress->last_shown = hw_steady_seconds();
}

void hw_progress_clear(struct hw_progress *progress)
{
	if (progress->on_screen)
		fputs("\r\033[K", stderr);
	progress->on_screen = false;
}
