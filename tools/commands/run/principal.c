#include "tools/commands/run/principal.h"

#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "stats/verdict/rules.h"

/* Past this it is a build or a batch of jobs, and reading them all would be slow. */
#define MOST_RELATIVES 64
/* A launcher may take the first part of its life to start, and waits through the rest. */
#define WAITING_SHARE 0.4
#define IDLE_CPU_SHARE 0.02

struct process {
	char *path, *program;
	uint64_t pid, parent_pid;
	bool forked, waits;
	double seconds, peak_bytes;
	const struct process *parent;
};

static double own_cpu_seconds(const uint64_t *gauges)
{
	return ((double)gauges[HW_GAUGE_CPU_US] - (double)gauges[HW_GAUGE_COST_US]) / 1e6;
}

/* It waits if it neither works nor grows in the last part of its life, but for its exit. */
static struct process describe(const struct hw_recording *recording)
{
	struct process process = {
		.program = hw_format("%s", recording->program ?: "a program"),
		.pid = recording->facts[HW_FACT_PID],
		.parent_pid = recording->facts[HW_FACT_PARENT_PID],
		.forked = recording->facts[HW_FACT_FORKED],
		.seconds = recording->snapshot_seconds[recording->snapshot_count - 1],
	};
	double from = (1 - WAITING_SHARE) * process.seconds, until = 0.9 * process.seconds;
	double cpu_before = 0, rss_before = 0, cpu_seconds = 0, rise_bytes = 0;
	struct hw_replay replay;

	if (hw_replay_begin(&replay, recording) != 0)
		hw_die("out of memory");
	for (size_t snapshot = 0; snapshot < recording->snapshot_count; snapshot++) {
		hw_replay_next(&replay);
		if (replay.seconds <= from) {
			cpu_before = own_cpu_seconds(replay.gauges);
			rss_before = (double)hw_rss_of(replay.gauges);
		} else if (replay.seconds <= until) {
			cpu_seconds = own_cpu_seconds(replay.gauges) - cpu_before;
			rise_bytes = (double)hw_rss_of(replay.gauges) - rss_before;
		}
	}
	process.peak_bytes = (double)replay.gauges[HW_GAUGE_RSS_PEAK];
	process.waits =
		cpu_seconds < IDLE_CPU_SHARE * (until - from) + 0.05 && rise_bytes < 2 * HW_MIB;
	hw_replay_free(&replay);
	return process;
}

static bool launched(const struct process *launcher, const struct process *process)
{
	return launcher->waits && !process->forked &&
	       process->seconds >= WAITING_SHARE * launcher->seconds &&
	       process->peak_bytes >= launcher->peak_bytes / 4;
}

/* With `directly`, not by way of another that the ancestor launched. Pids may form a circle. */
static bool descends(const struct process *process, const struct process *ancestor, bool directly)
{
	for (int steps = 0; steps < MOST_RELATIVES && (process = process->parent); steps++)
		if (process == ancestor || (directly && launched(ancestor, process)))
			return process == ancestor;
	return false;
}

/* NULL if it launched nothing, or several of a size. */
static const struct process *heir_of(const struct process *launcher, const struct process *family,
				     size_t count)
{
	const struct process *largest = NULL;
	double second_bytes = 0;

	for (const struct process *process = family; process < family + count; process++) {
		if (!descends(process, launcher, true) || !launched(launcher, process))
			continue;
		if (largest)
			second_bytes =
				fmax(second_bytes, fmin(process->peak_bytes, largest->peak_bytes));
		if (!largest || process->peak_bytes > largest->peak_bytes)
			largest = process;
	}
	return largest && largest->peak_bytes > 1.5 * second_bytes ? largest : NULL;
}

/* The owner is the first of the family, and has been described. Returns the family's size. */
static size_t read_family(struct process *family, char *const *paths, size_t count)
{
	size_t size = 1;

	for (size_t i = 0; i < count; i++) {
		struct hw_recording_file file;

		if (!hw_recording_file_read(&file, paths[i]))
			continue;
		family[size] = describe(&file.recording);
		family[size++].path = paths[i];
		free((void *)file.recording.bytes);
		hw_recording_free(&file.recording);
	}
	for (size_t child = 1; child < size; child++)
		for (size_t parent = 0; parent < size; parent++)
			if (parent != child && family[parent].pid == family[child].parent_pid)
				family[child].parent = &family[parent];
	return size;
}

bool hw_principal_find(struct hw_principal *principal, const struct hw_recording *owner,
		       char *const *paths, size_t count)
{
	static struct process family[MOST_RELATIVES + 1];
	static char *children[MOST_RELATIVES];
	const struct process *found = family;

	if (count == 0 || count > MOST_RELATIVES || !(*family = describe(owner)).waits)
		return false;

	size_t size = read_family(family, paths, count);
	for (const struct process *heir; (heir = heir_of(found, family, size));)
		found = heir;
	*principal = (struct hw_principal){ found->path, found->program, children, 0 };
	for (size_t i = 1; i < size; i++)
		if (descends(&family[i], found, false))
			children[principal->child_count++] = family[i].path;
	return found != family;
}

/* A child's path has its pid added, or in the place of its parent's. */
static char *wildcard_for(const char *path, uint64_t pid)
{
	char *digits = hw_format("%" PRIu64, pid),
	     *wildcard = hw_need(malloc(2 * strlen(path) + 16)), *end = wildcard;
	const char *place = strstr(basename(path), digits);

	for (const char *at = path; *at; at++) {
		end += sprintf(end, at == place ? "[0-9]*" : *at == '/' ? "%c" : "\\%c", *at);
		at += at == place ? strlen(digits) - 1 : 0;
	}
	sprintf(end, "%s", place ? "" : ".[0-9]*");
	free(digits);
	return wildcard;
}

const char *hw_principal_note(const struct hw_analysis *analysis, struct hw_verdict *verdict)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const char *path = analysis->query->path;
	char *wildcard = wildcard_for(path, recording->facts[HW_FACT_PID]);
	struct hw_principal principal;
	static glob_t found;
	size_t count = 0;

	glob(wildcard, 0, NULL, &found);
	free(wildcard);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct stat status;

		if (strcmp(found.gl_pathv[i], path) != 0 && stat(found.gl_pathv[i], &status) == 0 &&
		    S_ISREG(status.st_mode) &&
		    (uint64_t)status.st_mtime >= recording->facts[HW_FACT_START_UNIX_SECONDS])
			found.gl_pathv[count++] = found.gl_pathv[i];
	}
	if (!hw_principal_find(&principal, recording, found.gl_pathv, count))
		return NULL;
	hw_line(&verdict->notes,
		"This process only launched another and waited for it. That one, %.100s, is "
		"recorded in %s.",
		principal.program, principal.path);
	return principal.path;
}
