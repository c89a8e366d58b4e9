#include "tools/commands/tune/survey.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "stats/format/settings.h"
#include "tools/analysis.h"
#include "tools/worker.h"

static uint64_t peak_rss_of(const char *path)
{
	struct hw_recording_file file;
	struct hw_replay replay = { .recording = NULL };

	if (hw_recording_file_read(&file, path) && hw_replay_begin(&replay, &file.recording) == 0)
		for (size_t i = 0; i < file.recording.snapshot_count; i++)
			hw_replay_next(&replay);
	uint64_t peak = replay.gauges[HW_GAUGE_RSS_PEAK];
	hw_replay_free(&replay);
	free((void *)file.recording.bytes);
	hw_recording_free(&file.recording);
	return peak;
}

static char *largest_recording(const char *directory)
{
	DIR *listing = opendir(directory);
	char *largest = NULL;
	uint64_t most = 0;

	for (struct dirent *entry; listing && (entry = readdir(listing));) {
		char *path = hw_format("%s/%s", directory, entry->d_name);
		uint64_t peak = *entry->d_name == '.' ? 0 : peak_rss_of(path);

		free(peak > most ? largest : path);
		if (peak > most) {
			largest = path;
			most = peak;
		}
	}
	if (listing)
		closedir(listing);
	return largest;
}

static void write_evidence(FILE *out, void *directory)
{
	static struct hw_analysis analysis;
	static struct hw_verdict verdict;
	static struct hw_query query;
	struct hw_tune_evidence evidence;

	query.path = largest_recording(directory);
	if (!query.path)
		hw_die("the program did not load heapwhy's library");
	hw_analysis_read(&analysis, &query);
	hw_analysis_build_profile(&analysis, true);
	if (hw_verdict_reach(&verdict, &analysis.profile, 0) != 0)
		hw_die("out of memory");
	hw_tune_evidence_gather(&evidence, &analysis.profile, &verdict, analysis.teardown_seconds);
	fwrite(&evidence, sizeof evidence, 1, out);
}

/* Apart, so that later runs are forked from a small process, whose RSS their peak starts from. */
static void read_evidence(char *directory, struct hw_tune_evidence *evidence,
			  char problem[HW_PROBLEM_BYTES])
{
	struct hw_worker worker;

	if (hw_worker_run(&worker, write_evidence, directory) && worker.count == sizeof *evidence)
		memcpy(evidence, worker.bytes, sizeof *evidence);
	else
		snprintf(problem, HW_PROBLEM_BYTES, "%.*s", HW_PROBLEM_BYTES - 1, worker.problem);
	free(worker.bytes);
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

bool hw_tune_survey(struct hw_runner *runner, const struct hw_conf *conf,
		    struct hw_tune_evidence *evidence, char problem[HW_PROBLEM_BYTES])
{
	char *directory = hw_format("%s/heapwhy-tune-XXXXXX", hw_tune_temporary_directory());
	char pattern[PATH_MAX];
	struct hw_trial_run run;
	bool finished = true;

	if (!mkdtemp(directory) || hw_output_resolve(pattern, directory, "survey") != 0) {
		snprintf(problem, HW_PROBLEM_BYTES, "%s cannot be written: %s",
			 hw_tune_temporary_directory(), strerror(errno));
	} else if ((finished = hw_runner_run(runner, &(struct hw_run_setup){ NULL, conf, pattern },
					     &run))) {
		if (run.status == HW_TRIAL_OK)
			read_evidence(directory, evidence, problem);
		else
			memcpy(problem, run.problem, HW_PROBLEM_BYTES);
	}
	remove_directory(directory);
	free(directory);
	return finished;
}
