#include "tools/recorder/areas.h"

#include <stdlib.h>
#include <string.h>

#include "stats/format/lines.h"

#define LARGEST_GUARD_BYTES (1 << 20)
/* A read-only file mapping has private pages only where the loader relocated them. */
#define LARGEST_RELOCATED_BYTES (16 << 20)
#define MOST_MEMORY_MOUNTS 64

static struct {
	bool read;
	size_t count;
	unsigned long minors[MOST_MEMORY_MOUNTS];
} memory_mounts;

static bool begins(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE NAME". */
bool hw_area_parse(struct hw_area *area, const char *line)
{
	char *at;
	uintptr_t start = strtoull(line, &at, 16), end = strtoull(at + (*at == '-'), &at, 16);

	if (strnlen(at, 6) < 6 || end <= start)
		return false;

	const char *permissions = at + 1;
	bool above_guard = area->is_guard && start == area->end;
	*area = (struct hw_area){ .start = start, .end = end, .writable = permissions[1] == 'w' };
	at = strchrnul(at + 6, ' ');
	area->device_major = strtoul(at, &at, 16);
	area->device_minor = strtoul(at + (*at == ':'), &at, 16);
	at = strchrnul(at + (*at == ' '), ' ');
	area->name = at + strspn(at, " ");

	area->is_file = *area->name == '/' || permissions[3] == 's';
	area->accessible = !begins(permissions, "---") && !begins(area->name, "[v");
	area->has_anonymous = permissions[3] == 'p' &&
			      (!area->is_file || area->writable ||
			       (permissions[2] != 'x' && end - start <= LARGEST_RELOCATED_BYTES));
	area->is_guard =
		begins(permissions, "---") && !area->is_file && end - start <= LARGEST_GUARD_BYTES;
	/* A thread's stack has no name, but it has a guard page beneath it. */
	area->looks_like_stack = !area->is_file && area->writable &&
				 (strcmp(area->name, "[stack]") == 0 ||
				  (above_guard && end - start >= 4 * HW_PAGE_BYTES));
	return true;
}

/* A line is "ID PARENT MAJOR:MINOR ... - TYPE ...". */
static void note_memory_mount(void *unused, char *line)
{
	(void)unused;
	if (strstr(line, " - tmpfs ") && strchr(line, ':') &&
	    memory_mounts.count < MOST_MEMORY_MOUNTS)
		memory_mounts.minors[memory_mounts.count++] =
			strtoul(strchr(line, ':') + 1, NULL, 10);
}

bool hw_area_is_shared_memory(const struct hw_area *area)
{
	if (area->device_major != 0)
		return false;
	if (!hw_area_path(area) || begins(area->name, "/memfd:") || begins(area->name, "/SYSV") ||
	    begins(area->name, "/dev/shm/") || begins(area->name, "[anon_shmem:"))
		return true;
	if (!memory_mounts.read)
		hw_lines_read_path("/proc/self/mountinfo", note_memory_mount, NULL);
	memory_mounts.read = true;
	for (size_t i = 0; i < memory_mounts.count; i++)
		if (memory_mounts.minors[i] == area->device_minor)
			return true;
	return false;
}

const char *hw_area_path(const struct hw_area *area)
{
	return *area->name && !begins(area->name, "/dev/zero") ? area->name : NULL;
}
