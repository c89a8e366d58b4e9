#include "tools/relatives.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/head.h"
#include "tools/cli.h"

/* Start times are in whole seconds, and a process may outlive its last snapshot a little. */
#define SLACK_SECONDS 2
#define TICKS_SLACK_SECONDS 0.1
#define LONGEST_LAUNCH_SECONDS 5

/* For how long the process had run when its recording began. */
static double late_seconds(const struct hw_kin *kin)
{
	return (double)kin->facts[HW_FACT_LATE_TICKS] / (double)sysconf(_SC_CLK_TCK);
}

bool hw_kin_read(struct hw_kin *kin)
{
	int file = open(kin->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	memset(kin->facts, 0, sizeof kin->facts);
	hw_head_read_facts(file, kin->facts);
	close(file);
	return kin->facts[HW_FACT_PID] != 0;
}

/* Within one tick a pid tells the order, unless a child has gone to a namespace of its own. */
static int compare_births(const void *a, const void *b)
{
	const uint64_t *one = ((const struct hw_kin *)a)->facts,
		       *other = ((const struct hw_kin *)b)->facts;

	return HW_ORDER(one[HW_FACT_START_TICKS], other[HW_FACT_START_TICKS])
		       ?: HW_ORDER(other[HW_FACT_PID] == other[HW_FACT_FOUNDER_PID], one[HW_FACT_PID] == one[HW_FACT_FOUNDER_PID])
		       ?: HW_ORDER(one[HW_FACT_PID], other[HW_FACT_PID]);
}

/*
 * The founder stands in for a parent that left no recording. Pids repeat, in containers above all,
 * so the likelier is the one whose file is named more like the process's own.
 */
static size_t score_of(const struct hw_kin *process, const struct hw_kin *elder)
{
	uint64_t pid = elder->facts[HW_FACT_PID];
	size_t kinship = process->facts[HW_FACT_PARENT_PID] == pid
				 ? 2
				 : process->facts[HW_FACT_FOUNDER_PID] == pid,
	       common = 0;

	if (!kinship || !pid || process->facts[HW_FACT_PID] == pid ||
	    compare_births(process, elder) <= 0)
		return 0;
	while (process->path[common] && process->path[common] == elder->path[common])
		common++;

	bool is_elsewhere =
		strchr(process->path + common, '/') || strchr(elder->path + common, '/');
	return is_elsewhere ? 0 : kinship * PATH_MAX + common;
}

struct hw_neighbours hw_neighbours_read(const char *path)
{
	int prefix = (int)(basename(path) - path);
	char *directory_path = hw_format("%.*s.", prefix, path);
	DIR *directory = strcmp(path, "-") != 0 ? opendir(directory_path) : NULL;
	struct hw_neighbours neighbours = { .count = 0 };
	struct stat status;

	free(directory_path);
	if (!directory)
		return neighbours;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		struct hw_kin kin = { .path = hw_format("%.*s%s", prefix, path, entry->d_name) };

		if (stat(kin.path, &status) == 0 && S_ISREG(status.st_mode) && hw_kin_read(&kin))
			hw_check_memory(HW_APPEND(neighbours.all, neighbours.count, kin));
		else
			free(kin.path);
	}
	closedir(directory);
	if (neighbours.all)
		qsort(neighbours.all, neighbours.count, sizeof *neighbours.all, compare_births);
	return neighbours;
}

void hw_neighbours_free(struct hw_neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->count; i++)
		free(neighbours->all[i].path);
	free(neighbours->all);
	*neighbours = (struct hw_neighbours){ .count = 0 };
}

/* A path with no %p gives each descendant that path with its pid added, as it does a second run. */
static bool is_named_after(const struct hw_kin *process, const struct hw_kin *root)
{
	size_t length = strlen(root->path);

	return process->facts[HW_FACT_FOUNDER_PID] != process->facts[HW_FACT_PID] &&
	       strncmp(process->path, root->path, length) == 0 && process->path[length] == '.' &&
	       strtoull(process->path + length + 1, NULL, 10) == process->facts[HW_FACT_PID];
}

bool hw_kin_replaced_founder(const struct hw_kin *process, const struct hw_kin *later)
{
	return is_named_after(process, later) && compare_births(process, later) < 0;
}

bool hw_kin_is_elder_in_family(const struct hw_kin *process, const struct hw_kin *elder)
{
	return process->facts[HW_FACT_FOUNDER_PID] == elder->facts[HW_FACT_FOUNDER_PID] &&
	       compare_births(process, elder) > 0;
}

bool hw_kin_is_likelier(const struct hw_kin *process, const struct hw_kin *elder, size_t *best)
{
	size_t score = score_of(process, elder);

	*best = MAX(*best, score);
	return score > 0 && score == *best;
}

/* The likeliest parent among these, and of equals the latest; or `count` if there is none. */
static size_t parent_among(const struct hw_kin *process, const struct hw_kin *const *elders,
			   size_t count)
{
	size_t parent = count;

	for (size_t i = 0, best = 0; i < count; i++)
		if (hw_kin_is_likelier(process, elders[i], &best))
			parent = i;
	return parent;
}

/* It is then of the process's next life. */
static bool follows_exec(const struct hw_kin *process, const struct hw_kin *root,
			 const struct hw_recording *recording)
{
	double ticks = (double)process->facts[HW_FACT_START_TICKS] -
		       (double)root->facts[HW_FACT_START_TICKS];

	return recording && recording->end == HW_END_EXEC &&
	       process->facts[HW_FACT_PARENT_PID] == root->facts[HW_FACT_PID] &&
	       ticks / (double)sysconf(_SC_CLK_TCK) >
		       late_seconds(root) + hw_recording_seconds(recording) - TICKS_SLACK_SECONDS;
}

static char *former_life(const struct hw_neighbours *neighbours, const struct hw_kin *root)
{
	const struct hw_kin *former = NULL;

	for (const struct hw_kin *at = neighbours->all; at < neighbours->all + neighbours->count;
	     at++)
		if (compare_births(at, root) == 0 && !root->facts[HW_FACT_ARRIVAL] &&
		    late_seconds(at) + LONGEST_LAUNCH_SECONDS < late_seconds(root) &&
		    (!former || late_seconds(at) > late_seconds(former)))
			former = at;
	return former ? hw_format("%s", former->path) : NULL;
}

struct hw_relatives_found hw_relatives_among(const struct hw_neighbours *neighbours,
					     const struct hw_kin *root,
					     const struct hw_recording *recording)
{
	size_t room = neighbours->count + 1, count = 1, kin_count = 1;
	/* The root and those born since; and those of them that are of its family. */
	const struct hw_kin **since = hw_need(calloc(2 * room, sizeof(void *))),
			    **kin = since + room;
	bool *is_kin = hw_need(calloc(room, sizeof *is_kin));
	struct hw_relatives_found found = { hw_need(calloc(room, sizeof(char *))), 0,
					    former_life(neighbours, root) };
	double start = (double)root->facts[HW_FACT_START_UNIX_SECONDS],
	       end = recording ? start + hw_recording_seconds(recording) + SLACK_SECONDS : INFINITY;

	/* The children that it had before an exec are still its own. */
	if (!root->facts[HW_FACT_ARRIVAL])
		start -= ceil(late_seconds(root));
	*since = *kin = root;
	for (size_t i = 0; i < neighbours->count; i++) {
		const struct hw_kin *process = &neighbours->all[i];
		double born = (double)process->facts[HW_FACT_START_UNIX_SECONDS];

		if (born < start || follows_exec(process, root, recording) ||
		    compare_births(process, root) <= 0)
			continue;
		since[count++] = process;
		/* The same family may have been watched again, into another file. */
		if ((process->facts[HW_FACT_ARRIVAL] && born > end) ||
		    (parent_among(process, kin, kin_count) == kin_count &&
		     !is_named_after(process, root)))
			continue;

		size_t parent = parent_among(process, since, count);
		is_kin[count - 1] = parent > 0 && parent < count
					    ? is_kin[parent]
					    : !recording || born <= end ||
						      recording->ending != HW_ENDED_EXIT ||
						      process->facts[HW_FACT_FOUNDER_PID] ==
							      root->facts[HW_FACT_PID];
		if (!is_kin[count - 1])
			continue;
		/* A copy of a recording is no second process. */
		if (compare_births(process, kin[kin_count - 1]) != 0)
			found.paths[found.count++] = hw_format("%s", process->path);
		kin[kin_count++] = process;
	}
	free(is_kin);
	free(since);
	return found;
}

struct hw_relatives_found hw_relatives_find(const char *path, const struct hw_recording *recording)
{
	struct hw_neighbours neighbours = hw_neighbours_read(path);
	struct hw_kin root = { .path = (char *)path };

	memcpy(root.facts, recording->facts, sizeof root.facts);

	struct hw_relatives_found found = hw_relatives_among(&neighbours, &root, recording);
	hw_neighbours_free(&neighbours);
	return found;
}

void hw_relatives_free(struct hw_relatives_found *found)
{
	for (size_t i = 0; i < found->count; i++)
		free(found->paths[i]);
	free(found->paths);
	free(found->former_path);
	*found = (struct hw_relatives_found){ .count = 0 };
}
