#include "stats/format/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As proc(5) numbers them. */
enum field {
	STATE = 3,
	PARENT = 4,
	THREADS = 20,
	START_TIME = 22,
	PROCESSOR = 39,
	EXIT_CODE = 52
};

struct hw_process hw_process_of(int pid)
{
	struct hw_process process = { .is_alive = false };
	char line[1024];

	sprintf(line, "/proc/%d/stat", pid);
	int file = open(line, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return process;
	ssize_t count = read(file, line, sizeof line - 1);
	close(file);
	line[count > 0 ? count : 0] = '\0';

	/* The name, in parentheses, may hold anything. */
	const char *at = strrchr(line, ')');
	for (int field = STATE; at && (at = strchr(at + 1, ' ')); field++) {
		process.is_stopped |= field == STATE && at[1] == 'T';
		if (field == STATE)
			process.is_alive = at[1] != 'Z' && at[1] != 'X';
		else if (field == PARENT)
			process.parent_pid = (int)strtol(at, NULL, 10);
		else if (field == THREADS)
			process.is_alive |= strtol(at, NULL, 10) > 1;
		else if (field == START_TIME)
			process.start_ticks = strtoull(at, NULL, 10);
		else if (field == PROCESSOR)
			process.processor = (int)strtol(at, NULL, 10);
		else if (field == EXIT_CODE)
			process.wait_status = (int)strtol(at, NULL, 10);
	}
	return process;
}

uint64_t hw_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}
