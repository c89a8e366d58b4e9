#include "tools/recorder/cgroup.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/format/lines.h"

/* Version 1 spells "no limit" as the largest whole number of pages. */
#define UNLIMITED (UINT64_C(1) << 62)
/* The kernel takes a lock of the whole system for each process listed, and version 1 lists all. */
#define MOST_PROCESSES 512
#define READINGS_PER_CROWDED_COUNT 16

struct search {
	struct hw_cgroup *cgroup;
	int version;
	char group[PATH_MAX];
};

static bool lists_memory(char *names)
{
	for (const char *name; (name = strsep(&names, ","));)
		if (strcmp(name, "memory") == 0)
			return true;
	return false;
}

/* A line is "ID:CONTROLLERS:PATH". Where both versions are mounted, version 1 has the say. */
static void take_membership(void *context, char *line)
{
	struct search *search = context;

	strsep(&line, ":");
	char *controllers = strsep(&line, ":");
	if (!line)
		return;
	int version = *controllers ? lists_memory(controllers) : 2;
	if (version && search->version != 1) {
		search->version = version;
		snprintf(search->group, sizeof search->group, "%s", strcmp(line, "/") ? line : "");
	}
}

static char *unescape(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;

		*to = (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0'
				     : *from);
		from += escaped ? 4 : 1;
	}
	*to = '\0';
	return path;
}

/* A line is "ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS". */
static void take_mount(void *context, char *line)
{
	struct search *search = context;
	struct hw_cgroup *cgroup = search->cgroup;
	char *type = strstr(line, search->version == 1 ? " - cgroup " : " - cgroup2 "), *fields[5];

	if (!type || cgroup->version ||
	    (search->version == 1 && !lists_memory(strrchr(type, ' ') + 1)))
		return;
	for (int i = 0; i < 5; i++)
		if (!(fields[i] = strsep(&line, " ")))
			return;

	/* A container's mount shows only the part of the tree beneath its root. */
	const char *root = strcmp(fields[3], "/") ? unescape(fields[3]) : "",
		   *point = unescape(fields[4]);
	size_t length = strlen(root);
	if (strncmp(search->group, root, length) != 0 ||
	    (search->group[length] && search->group[length] != '/'))
		return;
	if (snprintf(cgroup->directory, PATH_MAX, "%s%s", point, search->group + length) <
	    PATH_MAX - 64) {
		cgroup->version = search->version;
		cgroup->mount_length = strlen(point);
	}
}

static void read_file(const char *directory, size_t length, const char *name,
		      hw_line_visitor *visit, void *context)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%.*s/%s", (int)length, directory, name);
	hw_lines_read_path(path, visit, context);
}

void hw_cgroup_find(struct hw_cgroup *cgroup, const char *proc, const char *own_proc)
{
	struct search search = { .cgroup = cgroup };

	cgroup->version = 0;
	read_file(proc, strlen(proc), "cgroup", take_membership, &search);
	if (search.version)
		read_file(own_proc, strlen(own_proc), "mountinfo", take_mount, &search);
}

static uint64_t read_number(const char *directory, size_t length, const char *file,
			    const char *name, uint64_t otherwise)
{
	struct hw_field fields[] = { { name, &otherwise }, { NULL, NULL } };

	read_file(directory, length, file, hw_lines_take_fields, fields);
	return otherwise;
}

/* Returns the length of the tightest ancestor's directory. */
static size_t find_tightest(const struct hw_cgroup *cgroup, uint64_t *limit)
{
	const char *file = cgroup->version == 1 ? "memory.limit_in_bytes" : "memory.max";
	size_t tightest = strlen(cgroup->directory);

	*limit = UNLIMITED;
	for (size_t length = tightest;;) {
		uint64_t here = read_number(cgroup->directory, length, file, "", UNLIMITED);

		/* Of equal limits the outer one is reached first. */
		if (here < UNLIMITED && here <= *limit) {
			*limit = here;
			tightest = length;
		}
		if (length <= cgroup->mount_length)
			return tightest;
		while (cgroup->directory[--length] != '/')
			;
	}
}

/* We do not count, and nor does the process that started us, which leads our process group. */
static void count_line(void *count, char *line)
{
	static long own_pid, leader_pid;
	long pid = strtol(line, NULL, 10);

	if (!own_pid) {
		own_pid = getpid();
		leader_pid = getpgrp();
	}
	*(uint64_t *)count += *line != '\0' && pid != own_pid && pid != leader_pid;
}

static void count_processes(struct hw_cgroup *cgroup, int directory, uint64_t *count)
{
	if (cgroup->counts_to_skip > 0) {
		cgroup->counts_to_skip--;
		return;
	}

	int file = openat(directory, "cgroup.procs", O_RDONLY | O_CLOEXEC);
	*count = 0;
	if (file < 0)
		return;
	hw_lines_read_some(file, MOST_PROCESSES, count_line, count);
	close(file);
	if (*count >= MOST_PROCESSES) {
		*count = MOST_PROCESSES;
		cgroup->counts_to_skip = READINGS_PER_CROWDED_COUNT - 1;
	}
}

void hw_cgroup_read(struct hw_cgroup *cgroup, uint64_t gauges[HW_GAUGES])
{
	const char *directory = cgroup->directory;
	int own = cgroup->version ? open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	if (own < 0) {
		cgroup->version = 0;
		return;
	}
	count_processes(cgroup, own, &gauges[HW_GAUGE_CGROUP_PROCESS_COUNT]);
	close(own);

	bool v1 = cgroup->version == 1;
	uint64_t limit, hidden_limit = UNLIMITED, files = 0, shared = 0, kernel = 0, slab = 0,
			stacks = 0, tables = 0;
	size_t length = find_tightest(cgroup, &limit);
	struct hw_field fields[] = {
		{ v1 ? "total_cache " : "file ", &files },
		{ v1 ? "total_shmem " : "shmem ", &shared },
		{ v1 ? "total_rss " : "anon ", &gauges[HW_GAUGE_CGROUP_ANONYMOUS] },
		{ "hierarchical_memory_limit ", &hidden_limit },
		{ "kernel ", &kernel },
		{ "slab ", &slab },
		{ "slab_reclaimable ", &gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE] },
		{ "sock ", &gauges[HW_GAUGE_CGROUP_SOCKETS] },
		{ "kernel_stack ", &stacks },
		{ "pagetables ", &tables },
		{ NULL, NULL },
	};

	read_file(directory, length, "memory.stat", hw_lines_take_fields, fields);
	limit = MIN(limit, hidden_limit);
	gauges[HW_GAUGE_CGROUP_LIMIT] = limit < UNLIMITED ? limit : 0;
	gauges[HW_GAUGE_CGROUP_USAGE] = read_number(
		directory, length, v1 ? "memory.usage_in_bytes" : "memory.current", "", 0);
	/* The kernel counts shared memory as cache, but cannot drop it to make room. */
	gauges[HW_GAUGE_CGROUP_CACHE] = files - MIN(shared, files);
	gauges[HW_GAUGE_CGROUP_KERNEL] = v1 ? read_number(directory, length, "memory.kmem.usage_in_bytes", "", 0) : kernel ?: slab + stacks + tables;

	gauges[HW_GAUGE_CGROUP_SHARED] = shared;
	gauges[HW_GAUGE_CGROUP_READING_COUNT]++;

	/* Version 1 counts a kill only in the victim's own group. */
	const char *counter = v1 ? "memory.oom_control" : "memory.events";
	length = v1 ? strlen(directory) : length;
	snprintf(cgroup->oom_counter_path, PATH_MAX, "%.*s/%s", (int)length, directory, counter);
	gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] = hw_cgroup_oom_kills(cgroup->oom_counter_path);
}

uint64_t hw_cgroup_oom_kills(const char *counter_path)
{
	uint64_t kills = 0;

	hw_lines_read_path(counter_path, hw_lines_take_fields,
			   (struct hw_field[]){ { "oom_kill ", &kills }, { NULL, NULL } });
	return kills;
}
