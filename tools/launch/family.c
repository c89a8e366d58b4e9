#include "tools/launch/family.h"

#include <math.h>
#include <stdlib.h>

#include "stats/units.h"
#include "stats/verdict/outside.h"

#define MOST_WORKERS 1024
#define WORKER_MOMENTS 256
/* Start times are in whole seconds. */
#define LEAST_GRACE_SECONDS 2

struct worker {
	struct hw_copying copying;
	double end_unix_seconds;
};

static void read_worker(const char *path, struct worker *worker)
{
	struct hw_recording_file file;
	struct hw_timeline timeline = { .count = 0 };

	if (!hw_recording_file_read(&file, path))
		return;
	if (file.recording.facts[HW_FACT_FORKED] &&
	    hw_timeline_build(&timeline, &file.recording, 0, INFINITY, WORKER_MOMENTS) == 0) {
		size_t count = file.recording.ending == HW_ENDED_EXIT
				       ? hw_timeline_before_teardown(&timeline)
				       : timeline.count;

		hw_copying_of(timeline.moments, count, &worker->copying);
		worker->end_unix_seconds =
			(double)file.recording.facts[HW_FACT_START_UNIX_SECONDS] +
			timeline.moments[timeline.count - 1].seconds;
	}
	hw_timeline_free(&timeline);
	free((void *)file.recording.bytes);
	hw_recording_free(&file.recording);
}

/* Workers that came and went before the end never held their copies at one time. */
static struct hw_workers gather(const struct hw_profile *parent, char *const *paths, size_t count)
{
	struct worker *workers = hw_need(calloc(count, sizeof *workers));
	const struct hw_moment *end = hw_profile_last(parent);
	struct hw_workers family = { .workers = 0 };
	struct hw_copying copying;
	double latest_seconds = 0;

	for (size_t i = 0; i < count; i++) {
		read_worker(paths[i], &workers[i]);
		latest_seconds = fmax(latest_seconds, workers[i].end_unix_seconds);
	}
	for (const struct worker *worker = workers; worker < workers + count; worker++)
		if (latest_seconds - worker->end_unix_seconds <=
		    fmin(fmax(LEAST_GRACE_SECONDS, end->seconds / 20), 1 + worker->copying.seconds))
			hw_workers_add(&family, &worker->copying, true);
	free(workers);
	hw_copying_of(parent->moments, parent->moment_count, &copying);
	hw_workers_add(&family, &copying, false);
	return family;
}

void hw_family_print(struct hw_page *page, const struct hw_analysis *parent,
		     char *const *child_paths, size_t count)
{
	if (count == 0 || count > MOST_WORKERS)
		return;

	struct hw_workers family = gather(&parent->profile, child_paths, count);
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
