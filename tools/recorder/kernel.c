#include "tools/recorder/kernel.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "stats/format/clock.h"
#include "stats/format/lines.h"
#include "stats/format/process.h"

/* The start of the kernel's struct pidfd_info, from Linux 6.15. */
struct exit_information {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t wait_status;
};
#define ASK_PIDFD _IOWR(0xff, 11, struct exit_information)
#define EXIT_IS_KNOWN (1u << 3)

const char *hw_kernel_root = "";

static void follow_thread(struct hw_kernel *kernel, long tid)
{
	char path[64];

	sprintf(kernel->directory, "/proc/%d/task/%d", kernel->pid, (int)tid);
	sprintf(path, "%s/status", kernel->directory);
	if (kernel->status >= 0)
		close(kernel->status);
	kernel->status = open(path, O_RDONLY | O_CLOEXEC);
}

void hw_kernel_open(struct hw_kernel *kernel, int pid, int maps, int pagemap)
{
	*kernel = (struct hw_kernel){ .pid = pid, .status = -1, .maps = maps, .pagemap = pagemap };
	follow_thread(kernel, pid);
}

void hw_kernel_close(struct hw_kernel *kernel)
{
	if (kernel->status >= 0)
		close(kernel->status);
	kernel->status = -1;
}

/* False if the thread has let go of the process's memory. */
static bool read_thread(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct hw_field fields[] = {
		{ "RssAnon:", &gauges[HW_GAUGE_RSS_ANONYMOUS] },
		{ "RssFile:", &gauges[HW_GAUGE_RSS_FILES] },
		{ "RssShmem:", &gauges[HW_GAUGE_RSS_SHARED] },
		{ "VmHWM:", &gauges[HW_GAUGE_RSS_PEAK] },
		{ "VmSize:", &gauges[HW_GAUGE_VIRTUAL] },
		{ "VmSwap:", &gauges[HW_GAUGE_SWAP] },
		{ "Threads:", &gauges[HW_GAUGE_THREAD_COUNT] },
		{ NULL, NULL },
	};

	gauges[HW_GAUGE_VIRTUAL] = UINT64_MAX;
	hw_lines_read(kernel->status, hw_lines_take_fields, fields);
	return gauges[HW_GAUGE_VIRTUAL] != UINT64_MAX;
}

/* The first thread may end before the others do. */
static bool read_any_thread(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	char path[48];
	bool found = false;

	if (read_thread(kernel, gauges))
		return true;
	sprintf(path, "/proc/%d/task", kernel->pid);
	DIR *threads = opendir(path);
	for (const struct dirent *entry; threads && !found && (entry = readdir(threads));) {
		if (*entry->d_name == '.')
			continue;
		follow_thread(kernel, strtol(entry->d_name, NULL, 10));
		found = read_thread(kernel, gauges);
	}
	if (threads)
		closedir(threads);
	return found;
}

enum hw_presence hw_kernel_read_status(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	uint64_t fresh[HW_GAUGES];
	char first;

	memcpy(fresh, gauges, sizeof fresh);
	if (!read_any_thread(kernel, fresh))
		return HW_GONE;
	/* Asked afterwards, so that the figures are certainly this program's. A death in between
	 * empties the maps too, but leaves no thread with memory. */
	if (kernel->maps >= 0 && pread(kernel->maps, &first, 1, 0) != 1)
		return read_any_thread(kernel, fresh) ? HW_REPLACED : HW_GONE;
	memcpy(gauges, fresh, sizeof fresh);
	return HW_PRESENT;
}

static int read_fields(const char *directory, const char *name, struct hw_field *fields)
{
	char path[80];

	sprintf(path, "%s/%s", directory, name);
	return hw_lines_read_path(path, hw_lines_take_fields, fields);
}

void hw_kernel_read_rollup(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct hw_field fields[] = {
		{ "Pss:", &gauges[HW_GAUGE_PSS] },
		{ "AnonHugePages:", &gauges[HW_GAUGE_HUGE] },
		{ NULL, NULL },
	};

	if (!kernel->crowded)
		read_fields(kernel->directory, "smaps_rollup", fields);
}

void hw_kernel_read_io(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	uint64_t read_bytes = 0, written_bytes = 0;
	struct hw_field fields[] = {
		{ "wchar:", &gauges[HW_GAUGE_IO_WRITTEN] },
		{ "read_bytes:", &read_bytes },
		{ "write_bytes:", &written_bytes },
		{ NULL, NULL },
	};
	char directory[32];

	/* A thread's own would leave out the others'. */
	sprintf(directory, "/proc/%d", kernel->pid);
	if (read_fields(directory, "io", fields) == 0)
		gauges[HW_GAUGE_IO_STORAGE] = read_bytes + written_bytes;
}

int64_t hw_kernel_cpu_ns(const struct hw_kernel *kernel)
{
	clockid_t clock;

	return clock_getcpuclockid(kernel->pid, &clock) == 0 ? hw_clock_ns(clock) : 0;
}

/* A zombie's is in /proc, and a newer kernel keeps it for us once the parent has waited. */
int hw_kernel_wait_status(int pid, int pidfd)
{
	struct hw_process process = hw_process_of(pid);
	struct exit_information information = { .mask = EXIT_IS_KNOWN };

	if (!process.is_alive && process.wait_status)
		return process.wait_status;
	return ioctl(pidfd, ASK_PIDFD, &information) == 0 && information.mask & EXIT_IS_KNOWN
		       ? information.wait_status
		       : -1;
}

uint64_t hw_kernel_own_bytes(void)
{
	uint64_t bytes = 0;

	read_fields("/proc/self", "status",
		    (struct hw_field[]){ { "RssAnon:", &bytes }, { NULL, NULL } });
	return bytes;
}

static void note_always(void *always, char *line)
{
	*(bool *)always = strstr(line, "[always]");
}

bool hw_kernel_always_uses_huge_pages(void)
{
	bool always = false;

	hw_lines_read_path("/sys/kernel/mm/transparent_hugepage/enabled", note_always, &always);
	return always;
}
