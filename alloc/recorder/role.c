#include "alloc/recorder/role.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc/base/lines.h"
#include "alloc/base/state.h"
#include "alloc/probes/kernel.h"
#include "stats/format/wire.h"

struct hw_role hw_role;

/* A recording's first record holds its facts. */
static bool begins_with_our_facts(int file)
{
	uint8_t bytes[512];
	ssize_t count = pread(file, bytes, sizeof bytes, 0);
	struct hw_record record;
	struct hw_row pid, start;

	if (count < 0 || hw_wire_version(bytes, (size_t)count) != HW_FORMAT_VERSION)
		return false;
	struct hw_cursor input = { .at = bytes + HW_FILE_HEADER_BYTES, .end = bytes + count };
	if (hw_wire_next(&input, &record) || record.kind != HW_RECORD_ROWS ||
	    hw_cursor_number(&record.payload) != HW_TABLE_FACTS)
		return false;
	uint64_t columns = hw_cursor_number(&record.payload);
	return hw_cursor_row(&record.payload, columns, &pid) &&
	       hw_cursor_row(&record.payload, columns, &start) &&
	       pid.values[0] == (uint64_t)hw_role.pid && start.values[0] == hw_kernel_start_ticks();
}

static bool has_end_record(int file)
{
	uint8_t bytes[HW_RECORD_HEADER_BYTES + 1];
	struct hw_cursor input = { .at = bytes, .end = bytes + sizeof bytes };
	struct hw_record record;
	struct stat status;

	return fstat(file, &status) == 0 &&
	       pread(file, bytes, sizeof bytes, status.st_size - (off_t)sizeof bytes) ==
		       sizeof bytes &&
	       hw_wire_next(&input, &record) == 0 && record.kind == HW_RECORD_END;
}

enum hw_predecessor hw_role_judge(int file)
{
	if (begins_with_our_facts(file))
		return HW_PREDECESSOR_OURSELVES;
	return has_end_record(file) ? HW_PREDECESSOR_FINISHED : HW_PREDECESSOR_PRECIOUS;
}

static bool is_our_recording(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);

	if (file < 0)
		return false;
	bool ours = begins_with_our_facts(file);
	close(file);
	return ours;
}

static void note_our_library(void *found, char *mapping)
{
	*(bool *)found |= strstr(mapping, "/libheapwhy.so") != NULL;
}

/* Asked of the kernel, because a mark in the environment would be one that the host could see. */
static bool parent_is_recorded(void)
{
	char path[48];
	bool found = false;

	snprintf(path, sizeof path, "/proc/%d/maps", hw_role.parent_pid);
	hw_lines_read_path(path, note_our_library, &found);
	return found;
}

/*
 * A relative output would move with the next chdir and exec. Our own variable gets its absolute
 * form, in place, so that nothing is allocated and no variable is added.
 */
static void pin_output(void)
{
	static const char name[] = "HEAPWHY_CONF=";
	static char pinned[2 * PATH_MAX];

	for (char **entry = environ; entry && *entry && !strchr(hw_role.pattern, ','); entry++) {
		if (strncmp(*entry, name, sizeof name - 1) != 0)
			continue;
		if (!strchr("\"'", (*entry)[sizeof name - 1]) &&
		    (size_t)snprintf(pinned, sizeof pinned, "%s,output:%s", *entry,
				     hw_role.pattern) < sizeof pinned)
			*entry = pinned;
		return;
	}
}

void hw_role_decide(void)
{
	const char *executable = hw_pointer(getauxval(AT_EXECFN)) ?: "program";
	const char *output = hw_settings.output, *from_run = getenv(HW_RUN_VARIABLE);
	static char program[NAME_MAX / 2];
	char path[PATH_MAX], *colon = NULL;
	long owner = from_run ? strtol(from_run, &colon, 10) : 0;

	/* A copy, since servers overwrite their arguments with a title. */
	snprintf(program, sizeof program, "%s", basename(executable));
	hw_role.program = program;
	hw_role.pid = getpid();
	hw_role.parent_pid = getppid();
	/* An output of the process's own choosing wins over the one it inherited from `run`. */
	bool under_run = owner > 0 && *colon == ':' && !*output;
	if (under_run)
		output = colon + 1;

	int pids = hw_output_resolve(hw_role.pattern, output, program)
			   ?: hw_output_expand(path, hw_role.pattern, hw_role.pid);
	if (pids < 0)
		hw_stop("not recording: cannot use the path \"%.200s\": %s", output,
			strerrordesc_np(-pids));
	else if (under_run)
		hw_role.is_child = owner != hw_role.pid;
	else
		hw_role.is_child = (pids > 0 || access(path, F_OK) == 0) &&
				   !is_our_recording(path) && parent_is_recorded();
	hw_role.founder_pid = under_run          ? (int)owner
			      : hw_role.is_child ? hw_role.parent_pid
						 : hw_role.pid;
	if (pids >= 0 && !under_run && *output && *output != '/')
		pin_output();
}

void hw_role_after_fork(void)
{
	hw_role.parent_pid = hw_role.pid;
	hw_role.pid = getpid();
	hw_role.is_child = hw_role.forked = true;
}

void hw_role_path(char path[PATH_MAX], bool as_owner)
{
	if (hw_output_expand(path, hw_role.pattern, hw_role.pid) == 0 && !as_owner)
		sprintf(path + strlen(path), ".%d", hw_role.pid);
}

bool hw_role_waits(void)
{
	char path[PATH_MAX];

	if (!hw_role.is_child || hw_role.forked)
		return hw_role.is_child;
	hw_role_path(path, false);
	return !is_our_recording(path);
}
