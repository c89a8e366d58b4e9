/* Naming reads other people's debug files, so it runs apart: no fault in it can change run's
 * status. */
#include <poll.h>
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
};

/* Writes what the user must be told, if anything. */
static void keep_all(FILE *out, void *context)
{
	static const char *const no_directories[] = { NULL };
	const struct errand *errand = context;
	time_t deadline = 0;
	size_t failures = 0;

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
		if ((late || !hw_keep_names(&kept, path, no_directories, errand->max_bytes)) &&
		    kept.finished && failures++ == 0)
			fprintf(out, "%s: %s", path, kept.problem);
		deadline = deadline ?: time(NULL) + CHILDREN_SECONDS;
	}
	if (failures > 1)
		fprintf(out, " (nor in %zu more)", failures - 1);
}

static void take_interruption(int number)
{
	(void)number;
}

/* An interruption ends the naming, and `run` still exits with the command's status. */
static void wait_interruptibly(struct hw_worker *worker, const sigset_t *mask)
{
	if (ppoll(&(struct pollfd){ worker->descriptor, POLLIN, 0 }, 1, NULL, mask) < 0)
		kill(worker->pid, SIGALRM);
}

void hw_keep_names_of_run(const char *path, char *const *children, size_t child_count,
			  uint64_t max_bytes, bool quiet)
{
	static const int interruptions[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct errand errand = { path, children, child_count, max_bytes };
	struct hw_worker worker;
	sigset_t blocked, before;

	sigemptyset(&blocked);
	for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; i++) {
		sigaddset(&blocked, interruptions[i]);
		if (signal(interruptions[i], take_interruption) == SIG_IGN)
			signal(interruptions[i], SIG_IGN);
	}
	sigprocmask(SIG_BLOCK, &blocked, &before);
	if (hw_worker_start(&worker, keep_all, &errand, MOST_SECONDS)) {
		wait_interruptibly(&worker, &before);
		hw_worker_finish(&worker);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!quiet && !worker.bytes)
		hw_warn("warning: not all names are kept in %s: %s; `heapwhy names` adds them",
			path, worker.problem);
	else if (!quiet && worker.count > 0)
		hw_warn("warning: no names are kept in %s; `heapwhy names` can add them later",
			worker.bytes);
	free(worker.bytes);
}
