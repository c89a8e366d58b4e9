#include "tools/recorder/quotas.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "stats/format/ledger.h"
#include "stats/format/lines.h"
#include "tools/recorder/cgroup.h"

/* With fewer threads, or a smaller share of the tasks, a process is not what fills that quota. */
#define LEAST_THREADS 16
#define LEAST_TASK_SHARE 0.25
#define FILE_PROBES UINT64_C(40)

/*
 * To list them would have the kernel make an inode for each. The lowest number that is free is
 * always the next, so a few evenly spaced ones tell.
 */
static uint64_t estimate_open_files(const struct hw_kernel *kernel, uint64_t limit)
{
	char path[sizeof kernel->directory + 32];
	uint64_t open_count = 0;

	for (uint64_t probe = 0; probe < FILE_PROBES; probe++) {
		sprintf(path, "%s/fd/%" PRIu64, kernel->directory,
			(2 * probe + 1) * limit / (2 * FILE_PROBES));
		open_count += lstat(path, &(struct stat){ 0 }) == 0;
	}
	return open_count * limit / FILE_PROBES;
}

static uint64_t count_threads_of(uint64_t user)
{
	DIR *processes = opendir("/proc");
	char directory[NAME_MAX + 8];
	uint64_t count = 0;

	for (const struct dirent *entry; processes && (entry = readdir(processes));) {
		uint64_t owner = UINT64_MAX, threads = 0;

		if (!isdigit((unsigned char)*entry->d_name))
			continue;
		sprintf(directory, "/proc/%s", entry->d_name);
		hw_kernel_read_fields(directory, "status",
				      (struct hw_field[]){ { "Uid:", &owner },
							   { "Threads:", &threads },
							   { NULL, NULL } });
		count += owner == user ? threads : 0;
	}
	if (processes)
		closedir(processes);
	return count;
}

static bool may_fill(uint64_t task_limit, const uint64_t gauges[HW_GAUGES])
{
	uint64_t threads = gauges[HW_GAUGE_THREAD_COUNT];

	return task_limit > 0 && threads >= LEAST_THREADS &&
	       (double)threads >= LEAST_TASK_SHARE * (double)task_limit;
}

/* Takes the ancestor with the least room. */
static void read_cgroup_tasks(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct hw_cgroup cgroup = { .version = 0 };
	int64_t least_room = INT64_MAX;

	gauges[HW_GAUGE_CGROUP_TASK_LIMIT] = gauges[HW_GAUGE_CGROUP_OTHER_TASKS] = 0;
	if (gauges[HW_GAUGE_THREAD_COUNT] < LEAST_THREADS)
		return;
	hw_cgroup_find(&cgroup, "pids", kernel->pid, kernel->directory, "/proc/self");
	for (size_t length = cgroup.version ? strlen(cgroup.directory) : 0; length > 0;
	     length = hw_cgroup_parent(&cgroup, length)) {
		uint64_t limit = hw_cgroup_number(cgroup.directory, length, "pids.max", "", 0);

		if (!may_fill(limit, gauges))
			continue;

		uint64_t count = hw_cgroup_number(cgroup.directory, length, "pids.current", "", 0);
		if ((int64_t)(limit - count) < least_room) {
			least_room = (int64_t)(limit - count);
			gauges[HW_GAUGE_CGROUP_TASK_LIMIT] = limit;
			gauges[HW_GAUGE_CGROUP_OTHER_TASKS] =
				hw_less(count, gauges[HW_GAUGE_THREAD_COUNT]);
		}
	}
}

void hw_quotas_read(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	/* "unlimited" is no number, and leaves these as they are. */
	uint64_t address_bytes = 0, data_bytes = 0, files = 0, tasks = 0;
	struct hw_field fields[] = {
		{ "Max address space", &address_bytes },
		{ "Max data size", &data_bytes },
		{ "Max open files", &files },
		{ "Max processes", &tasks },
		{ NULL, NULL },
	};

	if (hw_kernel_read_fields(kernel->directory, "limits", fields) != 0)
		return;
	gauges[HW_GAUGE_ADDRESS_LIMIT] = address_bytes;
	gauges[HW_GAUGE_DATA_LIMIT] = data_bytes;

	/* The table of files doubles as it fills, and never shrinks. */
	bool many_files = kernel->file_slots >= files;
	gauges[HW_GAUGE_FILE_LIMIT] = many_files ? files : 0;
	gauges[HW_GAUGE_FILE_COUNT] = many_files ? estimate_open_files(kernel, files) : 0;

	/* The kernel does not hold root to this one. */
	bool many_tasks = kernel->user != 0 && may_fill(tasks, gauges);
	gauges[HW_GAUGE_USER_TASK_LIMIT] = many_tasks ? tasks : 0;
	gauges[HW_GAUGE_USER_OTHER_TASKS] =
		many_tasks ? hw_less(count_threads_of(kernel->user), gauges[HW_GAUGE_THREAD_COUNT])
			   : 0;
	read_cgroup_tasks(kernel, gauges);
}
