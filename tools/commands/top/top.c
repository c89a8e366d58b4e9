#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/quantity.h"
#include "tools/commands/top/follow.h"
#include "tools/options.h"
#include "tools/target/session.h"
#include "tools/target/target.h"
#include "tools/views/json.h"
#include "tools/views/top/panes.h"
#include "tools/views/top/screen.h"

#define SITES_ON_SCREEN 100
#define SITES_IN_PRINT 20
#define LEDGER_ROWS_IN_PRINT 8
#define LEAST_INTERVAL_SECONDS 0.1

static size_t by = HW_TOP_LIVE;
static double interval_seconds = 1;
static bool once;
static const char *pid;
static struct hw_session session;
static char *directory;
static pid_t owner;

static void take_interval(const struct hw_option *option, const char *text)
{
	if (hw_parse_seconds(text, &interval_seconds) != 0 ||
	    interval_seconds < LEAST_INTERVAL_SECONDS)
		hw_die("%s: \"%s\" is no time of 100ms or more", option->name, text);
}

static void print_once(json_t *picture)
{
	struct hw_page page = hw_page_on(stdout);

	hw_top_print_title(&page, picture);
	hw_top_print_overview(&page, picture, LEDGER_ROWS_IN_PRINT);
	hw_top_print_sites(&page, picture, (enum hw_top_order)by);
}

/* A pipe can be read only once. */
static bool can_follow(const struct hw_query *query)
{
	struct stat status;

	return !query->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
	       strcmp(query->path, "-") != 0 &&
	       (stat(query->path, &status) != 0 || S_ISREG(status.st_mode));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

/* Workers leave through exit too. */
static void stop_watching(void)
{
	if (getpid() != owner)
		return;
	hw_session_stop(&session);
	nftw(directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

static void start_watching(struct hw_query *query)
{
	session.pid = hw_target_choose(pid);
	directory = hw_format("%s/heapwhy.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(directory))
		hw_die("cannot make %s: %s", directory, strerror(errno));
	session.output = hw_format("%s/%d.hw", directory, session.pid);
	hw_session_start(&session);
	owner = getpid();
	atexit(stop_watching);
	if (!hw_session_await(&session))
		exit(HW_EXIT_USAGE);
	query->path = session.path;
}

static int run(struct hw_query *query)
{
	if (pid)
		start_watching(query);

	bool follows = !once && can_follow(query) && hw_screen_open();

	query->top = query->top ?: follows ? SITES_ON_SCREEN : SITES_IN_PRINT;
	if (follows)
		return hw_top_follow(query, (enum hw_top_order)by, interval_seconds);
	hw_show(query, hw_top_picture_take(query), print_once);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--pid", "PID", hw_take_text, &pid, .help = "watch a running process, in place of FILE" },
	{ "--by", "ORDER", hw_take_choice, &by, .help = "%s; by default live",
	  HW_CHOICES(hw_top_order_names, HW_TOP_ORDERS) },
	{ HW_OPTION_TOP("list N sites, or all; by default 100, and 20 in print") },
	{ "--interval", "TIME", take_interval, NULL,
	  .help = "time between refreshes; by default 1s" },
	{ HW_OPTION_LIMIT },
	{ HW_OPTION_ALONE },
	{ "--once", NULL, hw_take_flag, &once,
	  .help = "print once, as it does without a terminal" },
	{ 0 },
};

const struct hw_command hw_top_command = {
	.name = "top",
	.summary = "Follow a running process: its ledger, verdict and top sites",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
	.instead = &pid,
};
