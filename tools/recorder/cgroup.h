/* tools/recorder/cgroup.h: a process's cgroup, in version 1 or 2. */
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
	char oom_counter_path[PATH_MAX];
};

/* The paths are directories under /proc: the process's, and our own. */
void hw_cgroup_find(struct hw_cgroup *cgroup, const char *controller, int pid, const char *proc,
		    const char *own_proc);
/* A group is the directory's first `length` bytes. 0 if nothing above it is visible. */
size_t hw_cgroup_parent(const struct hw_cgroup *cgroup, size_t length);
/* From the line of a group's file that begins with `name`. */
uint64_t hw_cgroup_number(const char *directory, size_t length, const char *file, const char *name,
			  uint64_t otherwise);
/*
 * The limit is that of the ancestor with the least room. The other figures are of the one with the
 * smallest limit, or of the process's own group, so that they do not jump from one to another.
 * The gauges keep their values if the group is gone, or out of sight after a change of root.
 */
void hw_cgroup_read(struct hw_cgroup *cgroup, const char *proc_root, uint64_t gauges[HW_GAUGES]);
/* In version 2. Version 1's freezer shows in the state of the process. */
bool hw_cgroup_is_frozen(const struct hw_cgroup *cgroup);
/* 0 if it cannot be read. */
uint64_t hw_cgroup_oom_kills(const char *counter_path);
