#include "alloc/probes/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/base/lines.h"

/* Not /proc/self, which loses its figures once the main thread has exited. */
#define PROC "/proc/thread-self/"

int hw_kernel_open(struct hw_kernel *kernel)
{
	kernel->status = open(PROC "status", O_RDONLY | O_CLOEXEC);
	if (kernel->status < 0)
		return -errno;
	kernel->maps = open(PROC "maps", O_RDONLY | O_CLOEXEC);
	kernel->pagemap = open(PROC "pagemap", O_RDONLY | O_CLOEXEC);
	kernel->rollup = open(PROC "smaps_rollup", O_RDONLY | O_CLOEXEC);
	/* A thread's own would count only the recorder's. */
	kernel->io = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
	return 0;
}

void hw_kernel_read_status(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	uint64_t threads = 1;
	struct hw_field fields[] = {
		{ "RssAnon:", &gauges[HW_GAUGE_RSS_ANONYMOUS] },
		{ "RssFile:", &gauges[HW_GAUGE_RSS_FILES] },
		{ "RssShmem:", &gauges[HW_GAUGE_RSS_SHARED] },
		{ "VmHWM:", &gauges[HW_GAUGE_RSS_PEAK] },
		{ "VmSize:", &gauges[HW_GAUGE_VIRTUAL] },
		{ "VmSwap:", &gauges[HW_GAUGE_SWAP] },
		{ "Threads:", &threads },
		{ NULL, NULL },
	};

	hw_lines_read(kernel->status, hw_lines_take_fields, fields);
	gauges[HW_GAUGE_THREAD_COUNT] = threads - 1; /* not ours */
}

void hw_kernel_read_rollup(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES])
{
	struct hw_field fields[] = {
		{ "Pss:", &gauges[HW_GAUGE_PSS] },
		{ "AnonHugePages:", &gauges[HW_GAUGE_HUGE] },
		{ NULL, NULL },
	};

	if (!kernel->crowded)
		hw_lines_read(kernel->rollup, hw_lines_take_fields, fields);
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

	if (hw_lines_read(kernel->io, hw_lines_take_fields, fields) == 0)
		gauges[HW_GAUGE_IO_STORAGE] = read_bytes + written_bytes;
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

static void take_start_ticks(void *ticks, char *line)
{
	/* The name, in parentheses, may hold anything. The start time is 20 fields after it. */
	char *at = strrchr(line, ')');

	for (int field = 0; at && field < 20; field++)
		at = strchr(at + 1, ' ');
	if (at)
		*(uint64_t *)ticks = strtoull(at, NULL, 10);
}

uint64_t hw_kernel_start_ticks(void)
{
	uint64_t ticks = 0;

	hw_lines_read_path("/proc/self/stat", take_start_ticks, &ticks);
	return ticks;
}
