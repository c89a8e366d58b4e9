#include "tools/commands/top/follow.h"

#include <curses.h>
#include <math.h>
#include <poll.h>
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
	struct hw_top_subject *subject;
	struct hw_top_view view;
	struct hw_worker worker;
	struct stat analysed; /* the file, just before the last analysis */
	bool settled;         /* nobody was writing it then */
	double interval_seconds, began, analysis_began, next_analysis;
};

static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
	ending_signal = number;
}

static double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void write_picture(FILE *out, void *subject)
{
	(void)!nice(NICENESS);
	json_dumpf(hw_need(hw_top_picture_take(subject)), out, JSON_COMPACT);
}

/* By path each time, since compaction and a restart both put a new file there. */
static void begin_analysis(struct follower *follower)
{
	struct stat status = { .st_ino = 0 }, *old = &follower->analysed;

	follower->analysis_began = now_seconds();
	follower->next_analysis = follower->analysis_began + follower->interval_seconds;
	stat(follower->subject->query.path, &status);
	if (follower->settled && status.st_ino == old->st_ino && status.st_size == old->st_size &&
	    status.st_mtim.tv_sec == old->st_mtim.tv_sec &&
	    status.st_mtim.tv_nsec == old->st_mtim.tv_nsec)
		return;
	*old = status;
	if (!hw_worker_start(&follower->worker, write_picture, follower->subject, 0))
		snprintf(follower->view.notice, sizeof follower->view.notice, "%s",
			 follower->worker.problem);
}

/* False if there has never been a picture, and none is to be expected. */
static bool end_analysis(struct follower *follower)
{
	struct hw_top_view *view = &follower->view;
	json_t *picture = hw_worker_finish_json(&follower->worker);
	double now = now_seconds();

	follower->settled = picture && !json_is_true(json_object_get(picture, "being_written"));
	follower->next_analysis = fmax(picture || view->picture ? follower->next_analysis : 0,
				       now + REST_PER_WORK * (now - follower->analysis_began));
	snprintf(view->notice, sizeof view->notice, "%s",
		 picture ? follower->worker.warning : follower->worker.problem);
	if (picture)
		hw_top_view_update(view, picture);
	return view->picture || now - follower->began < START_SECONDS;
}

/* False once the user quits, or the terminal is gone. */
static bool take_keys(struct follower *follower, bool *changed)
{
	bool awaits = follower->worker.pid && !follower->view.paused;
	struct pollfd waits[] = { { STDIN_FILENO, POLLIN, 0 },
				  { awaits ? follower->worker.descriptor : -1, POLLIN, 0 } };

	poll(waits, 2, TICK_MS);
	if (ending_signal || waits[0].revents & (POLLHUP | POLLERR | POLLNVAL))
		return false;
	for (int key; (key = getch()) != ERR; *changed = true)
		if (!hw_top_view_press(&follower->view, key))
			return false;
	return true;
}

int hw_top_follow(struct hw_top_subject *subject, enum hw_top_order order, double interval_seconds)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct follower follower = { subject, .view.order = order,
				     .interval_seconds = interval_seconds, .began = now_seconds() };
	bool readable = true, changed = true;

	for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
		signal(endings[i], note_signal);
	signal(SIGCHLD, SIG_DFL);
	snprintf(follower.view.notice, sizeof follower.view.notice, "Reading %s...",
		 subject->query.path);
	do {
		if (!follower.view.paused && follower.worker.pid &&
		    hw_worker_has_ended(&follower.worker)) {
			readable = end_analysis(&follower);
			changed = true;
		} else if (!follower.view.paused && !follower.worker.pid &&
			   now_seconds() >= follower.next_analysis) {
			begin_analysis(&follower);
		}
		if (changed)
			hw_top_view_draw(&follower.view);
		changed = false;
	} while (readable && take_keys(&follower, &changed));

	hw_worker_cancel(&follower.worker);
	hw_screen_close();
	if (!readable)
		hw_die("%s", follower.view.notice);
	return ending_signal && ending_signal != SIGINT ? 128 + ending_signal : 0;
}
