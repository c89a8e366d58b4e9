#include "tools/commands/tune/survey.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "stats/format/settings.h"
#include "tools/analysis.h"
#include "tools/listing.h"
#include "tools/worker.h"

/* The peak of a process that we fork begins at our own RSS. */
#define OWN_BYTES (16 * HW_MIB)

static const char *largest_recording(const struct hw_listing *listing)
{
	const char *largest = NULL;
	uint64_t most = 0;

	for (size_t i = 0; i < listing->count; i++) {
		struct hw_recording_file file;
		uint64_t peak = hw_recording_file_read(&file, listing->files[i].path)
					? hw_recording_highest(&file.recording, HW_GAUGE_RSS_PEAK)
					: 0;

		hw_recording_file_free(&file);
		if (peak > most) {
			largest = listing->files[i].path;
			most = peak;
		}
	}
	return largest;
}

struct reading {
	struct hw_tune_evidence *evidence;
	char *problem;
};

static const char *write_evidence(FILE *out, void *directory, void *context)
{
	static struct hw_analysis analysis;
	struct hw_tune_evidence evidence;
	struct hw_listing listing = hw_list_recordings((char *[]){ directory }, 1);
	const char *path = largest_recording(&listing);

	(void)context;
	if (!path)
		return "the program did not load heapwhy's library";
	hw_analysis_require(&analysis, &(struct hw_query){ .alone = true }, path, HW_DEPTH_VERDICT);
	hw_tune_evidence_gather(&evidence, &analysis.profile, &analysis.verdict,
				analysis.teardown_seconds);
	fwrite(&evidence, sizeof evidence, 1, out);
	return "";
}

static void take_evidence(struct hw_outcome *outcome, void *directory, void *context)
{
	struct reading *reading = context;

	(void)directory;
	if (outcome->problem)
		snprintf(reading->problem, HW_PROBLEM_BYTES, "%s", outcome->problem);
	else
		memcpy(reading->evidence, outcome->bytes, sizeof *reading->evidence);
}

/* In a worker: later runs must be forked from a small process, whose RSS their peak starts from. */
static void read_evidence(char *directory, struct reading reading)
{
	struct hw_pool pool = { write_evidence, take_evidence, .context = &reading };

	hw_pool_add(&pool, directory);
	hw_pool_drain(&pool);
}

static void remove_directory(const char *directory)
{
	DIR *listing = opendir(directory);

	for (struct dirent *entry; listing && (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	if (listing)
		closedir(listing);
	rmdir(directory);
}

bool hw_tune_survey(struct hw_runner *runner, const struct hw_trial *trial,
		    struct hw_tune_evidence *evidence, char problem[HW_PROBLEM_BYTES])
{
	char *directory = hw_format("%s/heapwhy-tune-XXXXXX", hw_tune_temporary_directory());
	char pattern[PATH_MAX];
	struct hw_trial_run run;
	bool finished = true;

	if (!mkdtemp(directory) || hw_output_resolve(pattern, directory, "survey") < 0) {
		snprintf(problem, HW_PROBLEM_BYTES, "%s cannot be written: %s",
			 hw_tune_temporary_directory(), strerror(errno));
	} else if ((finished = hw_runner_run(runner, &(struct hw_run_setup){ trial, NULL, pattern },
					     &run))) {
		if (run.status == HW_TRIAL_OK)
			read_evidence(directory, (struct reading){ evidence, problem });
		else
			memcpy(problem, run.problem, HW_PROBLEM_BYTES);
	}
	if (evidence->known &&
	    runner->watch.program.largest_rss_bytes > 2 * evidence->peak_bytes + OWN_BYTES) {
		*evidence = (struct hw_tune_evidence){ .allocator = HW_ALLOCATOR_PLAIN };
		snprintf(problem, HW_PROBLEM_BYTES,
			 "its largest process did not load heapwhy's library");
	}
	remove_directory(directory);
	free(directory);
	return finished;
}
