#include "tools/recorder/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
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

/* Where there is no pidfd, as in gVisor. */
#define DEATH_POLLING_NS (50 * HW_MS)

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

static int read_lines(const char *directory, const char *name, hw_line_visitor *visit,
		      void *context)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/%s", directory, name);
	return hw_lines_read_path(path, visit, context);
}

struct listing {
	bool is_shared;
	uint64_t mapped_bytes[2]; /* resident and not anonymous: in private mappings, and in shared
				     ones */
};

static void take_mapping(void *context, char *line)
{
	struct listing *listing = context;
	uint64_t rss_bytes = 0, anonymous_bytes = 0;
	char sharing;

	if (sscanf(line, "%*x-%*x %*3c%c", &sharing) == 1)
		listing->is_shared = sharing == 's';
	hw_lines_take_fields((struct hw_field[]){ { "Rss:", &rss_bytes },
						  { "Anonymous:", &anonymous_bytes },
						  { NULL, NULL } },
			     line);
	listing->mapped_bytes[listing->is_shared] += rss_bytes - anonymous_bytes;
}

struct status {
	struct hw_field *fields;
	bool *is_suspended;
};

static void take_status(void *context, char *line)
{
	const struct status *status = context;

	if (strncmp(line, "State:\t", 7) == 0)
		*status->is_suspended = strspn(line + 7, "TtD") > 0;
	hw_lines_take_fields(status->fields, line);
}

/* False if the thread has let go of the process's memory. */
static bool read_thread(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	uint64_t rss_bytes = 0, data_bytes = 0;
	struct hw_field fields[] = {
		{ "Uid:", &kernel->user },
		{ "FDSize:", &kernel->file_slots },
		{ "VmRSS:", &rss_bytes },
		{ "VmData:", &data_bytes },
		{ "RssAnon:", &gauges[HW_GAUGE_RSS_ANONYMOUS] },
		{ "RssFile:", &gauges[HW_GAUGE_RSS_FILES] },
		{ "RssShmem:", &gauges[HW_GAUGE_RSS_SHARED] },
		{ "VmHWM:", &gauges[HW_GAUGE_RSS_PEAK] },
		{ "VmSize:", &gauges[HW_GAUGE_VIRTUAL] },
		{ "VmLck:", &gauges[HW_GAUGE_LOCKED] },
		{ "VmSwap:", &gauges[HW_GAUGE_SWAP] },
		{ "Threads:", &gauges[HW_GAUGE_THREAD_COUNT] },
		{ NULL, NULL },
	};

	gauges[HW_GAUGE_RSS_ANONYMOUS] = UINT64_MAX;
	hw_lines_read(kernel->status, take_status,
		      &(struct status){ fields, &kernel->is_suspended });
	gauges[HW_GAUGE_DATA] = gauges[HW_GAUGE_DATA_LIMIT] ? data_bytes : 0;
	/* gVisor gives only the total. */
	if (rss_bytes && gauges[HW_GAUGE_RSS_ANONYMOUS] == UINT64_MAX) {
		struct listing listing = { .mapped_bytes = { 0, 0 } };

		read_lines(kernel->directory, "smaps", take_mapping, &listing);
		gauges[HW_GAUGE_RSS_FILES] = MIN(listing.mapped_bytes[0], rss_bytes);
		gauges[HW_GAUGE_RSS_SHARED] =
			MIN(listing.mapped_bytes[1], rss_bytes - gauges[HW_GAUGE_RSS_FILES]);
		gauges[HW_GAUGE_RSS_ANONYMOUS] =
			rss_bytes - gauges[HW_GAUGE_RSS_FILES] - gauges[HW_GAUGE_RSS_SHARED];
		gauges[HW_GAUGE_RSS_PEAK] = MAX(gauges[HW_GAUGE_RSS_PEAK], rss_bytes);
	}
	return gauges[HW_GAUGE_RSS_ANONYMOUS] != UINT64_MAX;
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

int hw_kernel_read_fields(const char *directory, const char *name, struct hw_field *fields)
{
	return read_lines(directory, name, hw_lines_take_fields, fields);
}

static void take_pending(void *is_spared, char *line)
{
	if (strncmp(line, "ShdPnd:", 7) == 0)
		*(bool *)is_spared = !(strtoull(line + 7, NULL, 16) >> (SIGKILL - 1) & 1);
}

/* The OOM killer counts and signals under a lock that this file takes too, so neither comes alone.
 */
bool hw_kernel_is_dying(const struct hw_kernel *kernel)
{
	bool is_spared = false;

	hw_lines_read(kernel->status, take_pending, &is_spared);
	return !is_spared;
}

void hw_kernel_read_rollup(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct hw_field fields[] = {
		{ "Pss:", &gauges[HW_GAUGE_PSS] },
		{ "LazyFree:", &gauges[HW_GAUGE_LAZY_FREE] },
		{ "AnonHugePages:", &gauges[HW_GAUGE_HUGE] },
		{ NULL, NULL },
	};

	if (!kernel->crowded)
		hw_kernel_read_fields(kernel->directory, "smaps_rollup", fields);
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
	if (hw_kernel_read_fields(directory, "io", fields) == 0)
		gauges[HW_GAUGE_IO_STORAGE] = read_bytes + written_bytes;
}

int64_t hw_kernel_cpu_ns(const struct hw_kernel *kernel)
{
	clockid_t clock;

	return clock_getcpuclockid(kernel->pid, &clock) == 0 ? hw_clock_ns(clock) : 0;
}

int hw_kernel_await_death(int pid)
{
	const struct timespec period = hw_timespec_of(DEATH_POLLING_NS);
	int file = (int)syscall(SYS_pidfd_open, pid, 0);

	if (file >= 0 || errno == ESRCH || errno == EINVAL || !hw_process_of(pid).is_alive)
		return file;
	file = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	timerfd_settime(file, 0, &(struct itimerspec){ period, period }, NULL);
	return file;
}

bool hw_kernel_has_died(int pid, int file)
{
	uint64_t ticks;

	return (read(file, &ticks, sizeof ticks) < 0 && errno != EAGAIN) ||
	       !hw_process_of(pid).is_alive;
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

	hw_kernel_read_fields("/proc/self", "status",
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
