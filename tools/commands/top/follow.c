#include "tools/commands/top/follow.h"

#include <curses.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/views/top/screen.h"
#include "tools/worker.h"

#define TICK_MS 100
/* A program that was started just now has not written its recording yet. */
#define START_SECONDS 1.5
/* Analysing a large recording takes at most a third of the time, and yields to the process. */
#define REST_PER_WORK 2
#define NICENESS 5

struct follower {
	struct hw_query *query;
	struct hw_top_view view;
	struct hw_pool pool;
	struct stat analysed; /* the file, just before the last analysis */
	bool settled;         /* nobody was writing it then */
	bool unreadable;      /* there has never been a picture, and none is to be expected */
	bool changed;         /* since the screen was drawn */
	double interval_seconds, began, analysis_began, next_analysis;
};

static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
	ending_signal = number;
}

static const char *write_picture(FILE *out, void *query, void *context)
{
	(void)context;
	(void)!nice(NICENESS);
	json_dumpf(hw_need(hw_top_picture_take(query)), out, JSON_COMPACT);
	return "";
}

/* By path each time, since compaction and a restart both put a new file there. */
static void begin_analysis(struct follower *follower)
{
	struct stat status = { .st_ino = 0 }, *old = &follower->analysed;

	follower->analysis_began = hw_steady_seconds();
	follower->next_analysis = follower->analysis_began + follower->interval_seconds;
	stat(follower->query->path, &status);
	if (follower->settled && status.st_ino == old->st_ino && status.st_size == old->st_size &&
	    status.st_mtim.tv_sec == old->st_mtim.tv_sec &&
	    status.st_mtim.tv_nsec == old->st_mtim.tv_nsec)
		return;
	*old = status;
	hw_pool_add(&follower->pool, follower->query);
}

static void take_picture(struct hw_outcome *outcome, void *query, void *context)
{
	struct follower *follower = context;
	struct hw_top_view *view = &follower->view;
	json_t *picture = outcome->problem
				  ? NULL
				  : hw_need(json_loadb(outcome->bytes, outcome->count, 0, NULL));
	double now = hw_steady_seconds();

	(void)query;
	/* A daemon's recording begins just after that of the process that forked it has ended. */
	follower->settled = picture && !json_is_true(json_object_get(picture, "being_written")) &&
			    difftime(time(NULL), follower->analysed.st_mtime) >
				    now - follower->analysis_began + START_SECONDS;
	follower->next_analysis = fmax(picture || view->picture ? follower->next_analysis : 0,
				       now + REST_PER_WORK * (now - follower->analysis_began));
	snprintf(view->notice, sizeof view->notice, "%s",
		 outcome->problem ?: hw_outcome_next_warning(outcome) ?: "");
	if (picture)
		hw_top_view_update(view, picture);
	follower->unreadable = !view->picture && now - follower->began >= START_SECONDS;
	follower->changed = true;
}

/* False once the user quits, or the terminal is gone. */
static bool take_keys(struct follower *follower, struct pollfd worker)
{
	struct pollfd waits[] = { { STDIN_FILENO, POLLIN, 0 }, worker };

	poll(waits, 2, TICK_MS);
	if (ending_signal || waits[0].revents & (POLLHUP | POLLERR | POLLNVAL))
		return false;
	for (int key; (key = getch()) != ERR; follower->changed = true)
		if (!hw_top_view_press(&follower->view, key))
			return false;
	return true;
}

int hw_top_follow(struct hw_query *query, enum hw_top_order order, double interval_seconds)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct follower follower = { query, .changed = true, .view.order = order,
				     .interval_seconds = interval_seconds,
				     .began = hw_steady_seconds() };
	struct pollfd worker;

	follower.pool = (struct hw_pool){ write_picture, take_picture, &follower, .width = 1 };
	for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
		signal(endings[i], note_signal);
	snprintf(follower.view.notice, sizeof follower.view.notice, "Reading %s...", query->path);
	do {
		worker = (struct pollfd){ .fd = -1 };
		if (!follower.view.paused) {
			if (!follower.pool.pending_count &&
			    hw_steady_seconds() >= follower.next_analysis)
				begin_analysis(&follower);
			hw_pool_advance(&follower.pool, &worker);
		}
		if (follower.changed)
			hw_top_view_draw(&follower.view);
		follower.changed = false;
	} while (!follower.unreadable && take_keys(&follower, worker));

	hw_pool_signal(&follower.pool, SIGKILL);
	hw_screen_close();
	if (follower.unreadable)
		hw_die("%s", follower.view.notice);
	return ending_signal && ending_signal != SIGINT ? 128 + ending_signal : 0;
}
