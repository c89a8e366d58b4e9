#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/quantity.h"
#include "tools/commands/top/follow.h"
#include "tools/views/json.h"
#include "tools/views/top/panes.h"
#include "tools/views/top/screen.h"

#define SITES_ON_SCREEN 100
#define SITES_IN_PRINT 20
#define LEDGER_ROWS_IN_PRINT 8
#define LEAST_INTERVAL_SECONDS 0.1

static int print_once(const struct hw_top_subject *subject, enum hw_top_order order)
{
	json_t *picture = hw_top_picture_take(subject);
	struct hw_page page = hw_page_on(stdout);

	if (subject->query.json) {
		hw_json_print(picture);
	} else {
		hw_top_print_title(&page, picture);
		hw_top_print_overview(&page, picture, LEDGER_ROWS_IN_PRINT);
		hw_top_print_sites(&page, picture, order);
	}
	return hw_finish_output(0);
}

/* A pipe can be read only once. */
static bool can_follow(const struct hw_query *query)
{
	struct stat status;

	return !query->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
	       strcmp(query->path, "-") != 0 &&
	       (stat(query->path, &status) != 0 || S_ISREG(status.st_mode));
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_top_subject subject;
	const char *by = NULL, *top = NULL, *interval = NULL, *limit = NULL, *once = NULL;
	const struct hw_own_option own[] = { { "by", true, &by },
					     { "top", true, &top },
					     { "interval", true, &interval },
					     { "limit", true, &limit },
					     { "once", false, &once },
					     { 0 } };
	double interval_seconds = 1;

	hw_query_parse(&subject.query, command, argc, argv, own);
	enum hw_top_order order =
		by ? (enum hw_top_order)hw_choose("--by", by, hw_top_order_names, HW_TOP_ORDERS)
		   : HW_TOP_LIVE;
	if (interval && (hw_parse_seconds(interval, &interval_seconds) != 0 ||
			 interval_seconds < LEAST_INTERVAL_SECONDS))
		hw_die("--interval: \"%s\" is no time of 100ms or more", interval);
	if (limit && (hw_parse_bytes(limit, &subject.limit_bytes) != 0 || subject.limit_bytes < 1))
		hw_die("--limit: \"%s\" is no size, such as 512M or 1.5GiB", limit);
	size_t most = top ? hw_query_count(top) : 0;

	bool follows = !once && can_follow(&subject.query) && hw_screen_open();
	subject.most_sites = most ?: follows ? SITES_ON_SCREEN : SITES_IN_PRINT;
	return follows ? hw_top_follow(&subject, order, interval_seconds)
		       : print_once(&subject, order);
}

const struct hw_command hw_top_command = {
	.name = "top",
	.summary = "Follow a running process: its ledger, verdict and top sites",
	.usage = "[OPTION...] FILE",
	.options =
		"      --by ORDER       live (the default), growth, pinned or churn\n"
		"      --top N          list N sites, or all; by default 100, and 20 in print\n"
		"      --interval TIME  time between refreshes; by default 1s\n"
		"      --limit SIZE     the memory limit, such as 512M, in place of the cgroup's\n"
		"      --once           print once, as it does without a terminal\n",
	.run = run,
};
