/* Naming reads other people's debug files, so it runs apart: no fault in it can change run's
 * status. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "tools/cli.h"
#include "tools/symbols/keep.h"
#include "tools/worker.h"

#define MOST_SECONDS 30
/* After this no further child is begun. */
#define CHILDREN_SECONDS 5

struct errand {
	const char *path;
	char *const *children;
	size_t child_count;
	uint64_t max_bytes;
	const struct hw_query *query;
};

/* Writes what the user must be told, if anything. */
static const char *keep_all(FILE *out, void *item, void *context)
{
	const struct errand *errand = item;
	time_t deadline = 0;
	size_t failures = 0;

	(void)context;
	/* The end of a run must not wait on a network. A reader can still better these names. */
	unsetenv("DEBUGINFOD_URLS");
	for (size_t i = 0; i <= errand->child_count; i++) {
		const char *path = i ? errand->children[i - 1] : errand->path;
		struct hw_kept kept = { .finished = true,
					.problem = "there were too many to wait for" };
		bool late = i > 0 && time(NULL) > deadline;
		struct stat status;

		/* Anyone may have put a link or a pipe where a child's recording would be. */
		if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		/* A daemon that lives on is no fault. */
		if ((late || !hw_keep_names(&kept, path, errand->query->debug_directories,
					    errand->max_bytes)) &&
		    kept.finished && failures++ == 0)
			fprintf(out, "%s: %s", path, kept.problem);
		deadline = deadline ?: time(NULL) + CHILDREN_SECONDS;
	}
	if (failures > 1)
		fprintf(out, " (nor in %zu more)", failures - 1);
	return "";
}

static void tell(struct hw_outcome *outcome, void *item, void *context)
{
	const struct errand *errand = item;

	(void)context;
	if (!errand->query->quiet && outcome->problem)
		hw_warn("warning: not all names are kept in %s: %s; `heapwhy names` adds them",
			errand->path, outcome->problem);
	else if (!errand->query->quiet && outcome->count > 0)
		hw_warn("warning: no names are kept in %.*s; `heapwhy names` can add them later",
			(int)outcome->count, outcome->bytes);
}

static void take_interruption(int number)
{
	(void)number;
}

void hw_keep_names_of_run(const char *path, char *const *children, size_t child_count,
			  uint64_t max_bytes, const struct hw_query *query)
{
	static const int interruptions[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct errand errand = { path, children, child_count, max_bytes, query };
	struct hw_pool pool = { keep_all, tell, .limit_seconds = MOST_SECONDS, .width = 1 };
	struct pollfd polled;
	sigset_t blocked, before;

	sigemptyset(&blocked);
	for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; i++) {
		sigaddset(&blocked, interruptions[i]);
		if (signal(interruptions[i], take_interruption) == SIG_IGN)
			signal(interruptions[i], SIG_IGN);
	}
	sigprocmask(SIG_BLOCK, &blocked, &before);
	hw_pool_add(&pool, &errand);
	/* An interruption ends the naming, and `run` still exits with the command's status. */
	while (hw_pool_advance(&pool, &polled))
		if (ppoll(&polled, 1, NULL, &before) < 0)
			hw_pool_signal(&pool, SIGALRM);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
