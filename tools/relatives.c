#include "tools/relatives.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/head.h"
#include "tools/cli.h"

/* Start times are in whole seconds, and a process may outlive its last snapshot a little. */
#define SLACK_SECONDS 2

struct process {
	char *name;
	uint64_t facts[HW_FACTS];
	bool related;
};

bool hw_facts_read(int directory, const char *name, uint64_t facts[HW_FACTS])
{
	int file = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	hw_head_read_facts(file, facts);
	close(file);
	return facts[HW_FACT_PID] != 0;
}

static int compare_facts(const uint64_t *one, const uint64_t *other)
{
	return HW_ORDER(one[HW_FACT_START_TICKS], other[HW_FACT_START_TICKS])
		       ?: HW_ORDER(one[HW_FACT_PID], other[HW_FACT_PID]);
}

static int compare_births(const void *a, const void *b)
{
	return compare_facts(((const struct process *)a)->facts,
			     ((const struct process *)b)->facts);
}

int hw_kinship(const uint64_t facts[HW_FACTS], const uint64_t elder[HW_FACTS])
{
	if (facts[HW_FACT_PID] == elder[HW_FACT_PID] || compare_facts(facts, elder) <= 0)
		return 0;
	return facts[HW_FACT_PARENT_PID] == elder[HW_FACT_PID]
		       ? 2
		       : facts[HW_FACT_FOUNDER_PID] == elder[HW_FACT_PID];
}

static size_t common_length(const char *one, const char *other)
{
	size_t length = 0;

	while (one[length] && one[length] == other[length])
		length++;
	return length;
}

/* A path with no %p gives each descendant that path with its pid added, as it does a second run. */
static bool is_named_after(const struct process *process, const struct process *root)
{
	size_t length = strlen(root->name);

	return process->facts[HW_FACT_FOUNDER_PID] != process->facts[HW_FACT_PID] &&
	       strncmp(process->name, root->name, length) == 0 && process->name[length] == '.' &&
	       strtoull(process->name + length + 1, NULL, 10) == process->facts[HW_FACT_PID];
}

/*
 * Its parent, or its founder if the parent left no recording. Pids repeat, in containers above all,
 * so it is the one whose file is named most like its own, and then the latest.
 */
static const struct process *parent_of(const struct process *process, const struct process *first)
{
	const struct process *parent = NULL;
	size_t best = PATH_MAX;

	for (const struct process *at = first; at < process; at++) {
		size_t score = (size_t)hw_kinship(process->facts, at->facts) * PATH_MAX +
			       common_length(at->name, process->name);

		if (score >= best) {
			best = score;
			parent = at;
		}
	}
	return parent;
}

/* The root comes first, and then those born since, in order. Returns how many there are. */
static size_t list_processes(DIR *directory, struct process **processes)
{
	const uint64_t start = (*processes)->facts[HW_FACT_START_UNIX_SECONDS];
	size_t count = 1;
	struct stat status;

	for (const struct dirent *entry; (entry = readdir(directory));) {
		struct process process = { .name = NULL };

		if (fstatat(dirfd(directory), entry->d_name, &status, 0) != 0 ||
		    !S_ISREG(status.st_mode) ||
		    !hw_facts_read(dirfd(directory), entry->d_name, process.facts) ||
		    process.facts[HW_FACT_START_UNIX_SECONDS] < start ||
		    compare_births(&process, *processes) <= 0)
			continue;
		process.name = hw_format("%s", entry->d_name);
		hw_check_memory(HW_APPEND(*processes, count, process));
	}
	qsort(*processes + 1, count - 1, sizeof **processes, compare_births);
	return count;
}

struct hw_relatives_found hw_relatives_find(const char *path, const struct hw_recording *recording)
{
	int prefix = (int)(basename(path) - path);
	char *directory_path = hw_format("%.*s.", prefix, path);
	DIR *directory = strcmp(path, "-") != 0 ? opendir(directory_path) : NULL;
	struct hw_relatives_found found = { .count = 0 };

	free(directory_path);
	if (!directory)
		return found;

	struct process *root = hw_need(malloc(sizeof *root));
	*root = (struct process){ .name = hw_format("%s", basename(path)), .related = true };
	memcpy(root->facts, recording->facts, sizeof root->facts);

	size_t count = list_processes(directory, &root);
	double end = (double)root->facts[HW_FACT_START_UNIX_SECONDS] + SLACK_SECONDS +
		     hw_recording_seconds(recording);
	found.paths = hw_need(calloc(count, sizeof *found.paths));
	for (struct process *process = root + 1; process < root + count; process++) {
		const struct process *parent = parent_of(process, root);
		bool in_time = recording->ending != HW_ENDED_EXIT ||
			       process->facts[HW_FACT_FOUNDER_PID] == root->facts[HW_FACT_PID] ||
			       (double)process->facts[HW_FACT_START_UNIX_SECONDS] <= end;

		/* The same family may have been watched again, into another file. */
		if (process->facts[HW_FACT_ARRIVAL] &&
		    (double)process->facts[HW_FACT_START_UNIX_SECONDS] > end)
			continue;
		process->related = parent && parent != root
					   ? parent->related
					   : in_time && (parent || is_named_after(process, root));
		/* A copy of a recording is no second process. */
		if (process->related &&
		    (!process[-1].related || compare_births(process, process - 1) != 0))
			found.paths[found.count++] =
				hw_format("%.*s%s", prefix, path, process->name);
	}
	for (size_t i = 0; i < count; i++)
		free(root[i].name);
	free(root);
	closedir(directory);
	return found;
}

void hw_relatives_free(struct hw_relatives_found *found)
{
	for (size_t i = 0; i < found->count; i++)
		free(found->paths[i]);
	free(found->paths);
	*found = (struct hw_relatives_found){ .count = 0 };
}
