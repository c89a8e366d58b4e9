#include "tools/commands/run/family.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "stats/units.h"
#include "stats/verdict/outside.h"

#define MOST_WORKERS 1024
#define MOST_WORKER_BYTES (128 * HW_MIB) /* of their recordings together */
#define WORKER_SNAPSHOTS 256
/* Start times are in whole seconds. */
#define LEAST_GRACE_SECONDS 2

struct worker {
	struct hw_copying copying;
	double end_unix_seconds;
};

static bool is_child(const uint64_t *facts, const uint64_t *parents)
{
	return facts[HW_FACT_PARENT_PID] == parents[HW_FACT_PID] &&
	       facts[HW_FACT_START_TICKS] >= parents[HW_FACT_START_TICKS];
}

/* `parent` is NULL if any descendant will do. */
static void read_worker(const char *path, const struct hw_recording *parent, struct worker *worker)
{
	struct hw_recording_file file;
	struct hw_timeline timeline = { .count = 0 };

	if (!hw_recording_file_read(&file, path))
		return;
	if (file.recording.facts[HW_FACT_FORKED] &&
	    (!parent || is_child(file.recording.facts, parent->facts)) &&
	    hw_timeline_build(&timeline, &file.recording, 0, INFINITY, WORKER_SNAPSHOTS) == 0) {
		size_t count = file.recording.ending == HW_ENDED_EXIT
				       ? hw_timeline_before_teardown(&timeline)
				       : timeline.count;

		hw_copying_of(timeline.snapshots, count, &worker->copying);
		worker->end_unix_seconds =
			(double)file.recording.facts[HW_FACT_START_UNIX_SECONDS] +
			timeline.snapshots[timeline.count - 1].seconds;
	}
	hw_timeline_free(&timeline);
	free((void *)file.recording.bytes);
	hw_recording_free(&file.recording);
}

/* Workers that came and went before the end never held their copies at one time. */
static struct hw_workers gather(const struct hw_profile *parent, char *const *paths, size_t count,
				bool children_only)
{
	struct worker *workers = hw_need(calloc(count, sizeof *workers));
	const struct hw_snapshot *end = hw_profile_last(parent);
	struct hw_workers family = { .workers = 0 };
	double latest_seconds = 0;

	for (size_t i = 0; i < count; i++) {
		read_worker(paths[i], children_only ? parent->recording : NULL, &workers[i]);
		latest_seconds = fmax(latest_seconds, workers[i].end_unix_seconds);
	}
	for (const struct worker *worker = workers; worker < workers + count; worker++)
		if (latest_seconds - worker->end_unix_seconds <=
		    fmin(fmax(LEAST_GRACE_SECONDS, end->seconds / 20), 1 + worker->copying.seconds))
			hw_workers_add(&family, &worker->copying, true);
	free(workers);
	return family;
}

/* The regular files at PATH.PID. Returns how many, or 0 if they are too much to read. */
static size_t find_beside(const char *path, glob_t *found)
{
	char *wildcard = hw_need(malloc(2 * strlen(path) + sizeof ".[0-9]*")), *end = wildcard;
	double bytes = 0;
	size_t count = 0;

	for (; *path; path++)
		end += sprintf(end, *path == '/' ? "%c" : "\\%c", *path);
	memcpy(end, ".[0-9]*", sizeof ".[0-9]*");
	glob(wildcard, GLOB_NOSORT, NULL, found);
	free(wildcard);
	for (size_t i = 0; i < found->gl_pathc; i++) {
		char *name = found->gl_pathv[i];
		struct stat status;

		if (stat(name, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		bytes += (double)status.st_size;
		found->gl_pathv[i] = found->gl_pathv[count];
		found->gl_pathv[count++] = name;
	}
	return count <= MOST_WORKERS && bytes <= MOST_WORKER_BYTES ? count : 0;
}

void hw_family_read(struct hw_analysis *parent, const char *path)
{
	const struct hw_query *query = parent->query;
	struct hw_profile *profile = &parent->profile;
	struct hw_copying copying;
	glob_t found = { .gl_pathc = 0 };

	hw_copying_of(profile->snapshots, profile->snapshot_count, &copying);
	/* The workers' clocks are not the parent's, so a window goes by the parent's pages alone.
	 */
	if (!copying.known || profile->recording->facts[HW_FACT_FORKED] || query->from || query->to)
		return;

	size_t count = find_beside(path, &found);
	if (count > 0) {
		parent->workers = gather(profile, found.gl_pathv, count, true);
		profile->workers = &parent->workers;
	}
	globfree(&found);
}

void hw_family_print(struct hw_page *page, const struct hw_analysis *parent,
		     char *const *child_paths, size_t count)
{
	if (count == 0 || count > MOST_WORKERS)
		return;

	struct hw_workers family = parent->workers;
	struct hw_copying copying;
	hw_copying_of(parent->profile.snapshots, parent->profile.snapshot_count, &copying);
	hw_workers_add(&family, &copying, false);
	/* The verdict has said it. */
	if (family.is_finding && family.workers > 0)
		return;
	family = gather(&parent->profile, child_paths, count, false);
	hw_workers_add(&family, &copying, false);
	if (!family.notable)
		return;
	hw_print_label(page, "Forks");
	hw_print_wrapped(page, HW_LABEL_COLUMNS,
			 "Copy-on-write added %s across %s worker%s in %s, which no process's RSS "
			 "shows. Together they have %s of private memory, and still share %s.",
			 HW_BYTES(family.copied_bytes), HW_COUNT(family.workers),
			 family.workers == 1 ? "" : "s", HW_SECONDS(family.seconds),
			 HW_BYTES(family.private_bytes), HW_BYTES(family.shared_bytes));
}
