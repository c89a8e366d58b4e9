#include "tools/recorder/cgroup.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/format/ledger.h"
#include "stats/format/lines.h"

/* Version 1 spells "no limit" as the largest whole number of pages. */
#define UNLIMITED (UINT64_C(1) << 62)
/* The kernel takes a lock of the whole system for each process listed, and version 1 lists all. */
#define MOST_PROCESSES 512
#define READINGS_PER_CROWDED_COUNT 16

static void read_file(const char *directory, size_t length, const char *name,
		      hw_line_visitor *visit, void *context)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%.*s/%s", (int)length, directory, name);
	hw_lines_read_path(path, visit, context);
}

uint64_t hw_cgroup_number(const char *directory, size_t length, const char *file, const char *name,
			  uint64_t otherwise)
{
	struct hw_field fields[] = { { name, &otherwise }, { NULL, NULL } };

	read_file(directory, length, file, hw_lines_take_fields, fields);
	return otherwise;
}

struct group {
	size_t length; /* of its directory */
	uint64_t limit, usage;
	bool throttles;
	uint64_t anonymous, files, shared, kernel, reclaimable_kernel, sockets;
	uint64_t locked, committed, swappable;
};

/* The machine's figures, for what a cgroup does not say. */
struct machine {
	uint64_t free_swap, reclaimable_kernel, other_kernel;
};

static struct machine read_machine(const char *proc_root)
{
	struct machine machine = { 0, 0, 0 };
	uint64_t slab = 0, stacks = 0, tables = 0;
	struct hw_field fields[] = {
		{ "SwapFree:", &machine.free_swap },
		{ "SReclaimable:", &machine.reclaimable_kernel },
		{ "SUnreclaim:", &slab },
		{ "KernelStack:", &stacks },
		{ "PageTables:", &tables },
		{ NULL, NULL },
	};

	read_file(proc_root, strlen(proc_root), "meminfo", hw_lines_take_fields, fields);
	machine.other_kernel = slab + stacks + tables;
	return machine;
}

static struct group read_limit(const struct hw_cgroup *cgroup, size_t length)
{
	const char *directory = cgroup->directory;
	bool v1 = cgroup->version == 1;
	uint64_t most = hw_cgroup_number(directory, length,
					 v1 ? "memory.limit_in_bytes" : "memory.max", "",
					 UNLIMITED),
		 high = v1 ? UNLIMITED
			   : hw_cgroup_number(directory, length, "memory.high", "", UNLIMITED);

	return (struct group){ length, MIN(most, high), .throttles = high < most };
}

static void read_figures(const struct hw_cgroup *cgroup, const struct machine *machine,
			 uint64_t lazy_bytes, struct group *group)
{
	const char *directory = cgroup->directory;
	bool v1 = cgroup->version == 1;
	uint64_t hidden_limit = UNLIMITED, slab = 0, stacks = 0, tables = 0, unevictable = 0,
		 swap_cache = 0, lists[4] = { 0 };
	struct hw_field fields[] = {
		{ v1 ? "total_cache " : "file ", &group->files },
		{ v1 ? "total_shmem " : "shmem ", &group->shared },
		{ v1 ? "total_rss " : "anon ", &group->anonymous },
		{ v1 ? "total_unevictable " : "unevictable ", &unevictable },
		{ v1 ? "total_swapcached " : "swapcached ", &swap_cache },
		{ v1 ? "total_active_file " : "active_file ", &lists[0] },
		{ v1 ? "total_inactive_file " : "inactive_file ", &lists[1] },
		{ v1 ? "total_active_anon " : "active_anon ", &lists[2] },
		{ v1 ? "total_inactive_anon " : "inactive_anon ", &lists[3] },
		{ "hierarchical_memory_limit ", &hidden_limit },
		{ "kernel ", &group->kernel },
		{ "slab ", &slab },
		{ "slab_reclaimable ", &group->reclaimable_kernel },
		{ "sock ", &group->sockets },
		{ "kernel_stack ", &stacks },
		{ "pagetables ", &tables },
		{ NULL, NULL },
	};

	read_file(directory, group->length, "memory.stat", hw_lines_take_fields, fields);
	/* Version 1 tells of a limit above the mount. If it is in sight, its own group is fuller.
	 */
	group->limit = MIN(group->limit, hidden_limit);
	group->usage = hw_cgroup_number(directory, group->length,
					v1 ? "memory.usage_in_bytes" : "memory.current", "", 0);
	group->kernel = v1 ? hw_cgroup_number(directory, group->length, "memory.kmem.usage_in_bytes", "", 0)
			   : group->kernel ?: slab + stacks + tables;
	/* The kernel counts shared memory as cache, but cannot drop it to make room. */
	group->files = hw_less(group->files, group->shared);
	/* Its lists of what it may drop also hold the pages of MADV_FREE. */
	group->locked =
		MIN(hw_less(group->files, hw_less(lists[0] + lists[1], lazy_bytes)), unevictable);
	/* A program that has locked most of its memory locks what it adds, too. */
	group->swappable = hw_less(unevictable, group->locked) > lists[2] + lists[3]
				   ? lists[2] + lists[3]
				   : UNLIMITED;

	/* Version 1 does not say how much of the kernel's is cache, so it gets the machine's share.
	 */
	double share = (double)machine->reclaimable_kernel /
		       ((double)(machine->reclaimable_kernel + machine->other_kernel) + 1);
	group->committed =
		hw_less(group->usage, group->files - group->locked + swap_cache +
					      (v1 ? (uint64_t)(share * (double)group->kernel)
						  : group->reclaimable_kernel));
}

/* Version 1 limits memory and swap together. */
static uint64_t swap_room_in(const struct hw_cgroup *cgroup, const struct group *group)
{
	const char *directory = cgroup->directory;
	bool v1 = cgroup->version == 1;
	uint64_t limit = hw_cgroup_number(directory, group->length,
					  v1 ? "memory.memsw.limit_in_bytes" : "memory.swap.max",
					  "", UNLIMITED);

	if (limit >= UNLIMITED)
		return UNLIMITED;

	uint64_t used =
		hw_cgroup_number(directory, group->length,
				 v1 ? "memory.memsw.usage_in_bytes" : "memory.swap.current", "", 0);
	return v1 ? hw_less(hw_less(limit, group->limit), hw_less(used, group->usage))
		  : hw_less(limit, used);
}

static uint64_t free_swap(const struct hw_cgroup *cgroup, const char *proc_root,
			  const struct machine *machine)
{
	/* With a swappiness of 0, the kernel kills in a cgroup sooner than swap. */
	return machine->free_swap && (cgroup->version == 1
					      ? hw_cgroup_number(cgroup->directory,
								 strlen(cgroup->directory),
								 "memory.swappiness", "", 1)
					      : hw_cgroup_number(proc_root, strlen(proc_root),
								 "sys/vm/swappiness", "", 1))
		       ? machine->free_swap
		       : 0;
}

static int64_t room_in(const struct group *group)
{
	return (int64_t)group->limit - (int64_t)group->committed;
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

void hw_cgroup_read(struct hw_cgroup *cgroup, const char *proc_root, uint64_t gauges[HW_GAUGES])
{
	int own = cgroup->version ? open(cgroup->directory, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	if (own < 0) {
		cgroup->version = 0;
		return;
	}
	count_processes(cgroup, own, &gauges[HW_GAUGE_CGROUP_PROCESS_COUNT]);
	close(own);

	const struct machine machine = read_machine(proc_root);
	struct group smallest = { .limit = UNLIMITED }, fullest = smallest;
	uint64_t swap_room = free_swap(cgroup, proc_root, &machine);
	for (size_t length = strlen(cgroup->directory); length;
	     length = hw_cgroup_parent(cgroup, length)) {
		struct group group = read_limit(cgroup, length);

		if (group.limit < UNLIMITED || !smallest.length)
			read_figures(cgroup, &machine, gauges[HW_GAUGE_LAZY_FREE], &group);
		if (swap_room)
			swap_room = MIN(swap_room, swap_room_in(cgroup, &group));
		/* Of equal limits the outer one is reached first. */
		if (!smallest.length || (group.limit < UNLIMITED && group.limit <= smallest.limit))
			smallest = group;
		if (group.limit < UNLIMITED && room_in(&group) <= room_in(&fullest))
			fullest = group;
	}

	gauges[HW_GAUGE_CGROUP_LIMIT] = fullest.length ? fullest.limit : 0;
	gauges[HW_GAUGE_CGROUP_THROTTLES] = fullest.throttles;
	gauges[HW_GAUGE_CGROUP_COMMITTED] = fullest.committed;
	gauges[HW_GAUGE_CGROUP_SWAP_ROOM] = MIN(swap_room, fullest.swappable);
	gauges[HW_GAUGE_CGROUP_USAGE] = smallest.usage;
	gauges[HW_GAUGE_CGROUP_ANONYMOUS] = smallest.anonymous;
	gauges[HW_GAUGE_CGROUP_CACHE] = smallest.files;
	gauges[HW_GAUGE_CGROUP_LOCKED] = smallest.locked;
	gauges[HW_GAUGE_CGROUP_SHARED] = smallest.shared;
	gauges[HW_GAUGE_CGROUP_KERNEL] = smallest.kernel;
	gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE] = smallest.reclaimable_kernel;
	gauges[HW_GAUGE_CGROUP_SOCKETS] = smallest.sockets;
	gauges[HW_GAUGE_CGROUP_READING_COUNT]++;
}

bool hw_cgroup_is_frozen(const struct hw_cgroup *cgroup)
{
	return cgroup->version == 2 &&
	       hw_cgroup_number(cgroup->directory, strlen(cgroup->directory), "cgroup.events",
				"frozen ", 0);
}

uint64_t hw_cgroup_oom_kills(const char *counter_path)
{
	uint64_t kills = 0;

	hw_lines_read_path(counter_path, hw_lines_take_fields,
			   (struct hw_field[]){ { "oom_kill ", &kills }, { NULL, NULL } });
	return kills;
}
