/* tools/recorder/cgroup.h: the memory limit that applies to the process, in cgroup v1 or v2. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "stats/format/format.h"

struct hw_cgroup {
	int version;         /* 0 if the process is in none */
	size_t mount_length; /* the part of the directory above which nothing is visible */
	unsigned counts_to_skip;
	char directory[PATH_MAX];
	char oom_counter_path[PATH_MAX]; /* set by hw_cgroup_read */
};

/* Both are directories under /proc: the process's, and our own. */
void hw_cgroup_find(struct hw_cgroup *cgroup, const char *proc, const char *own_proc);
/*
 * The figures of the ancestor with the tightest limit, or of the process's own group.
 * The gauges keep their values if the group is gone, or out of sight after a change of root.
 */
void hw_cgroup_read(struct hw_cgroup *cgroup, uint64_t gauges[HW_GAUGES]);
/* 0 if it cannot be read. */
uint64_t hw_cgroup_oom_kills(const char *counter_path);
