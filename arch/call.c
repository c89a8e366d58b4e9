#include <stdio.h>
#include <stdlib.h>

#include "arch/tracee.h"
#include "stats/format/lines.h"

struct reading {
	struct hw_call *call;
	bool is_running;
};

static void take_call(void *context, char *line)
{
	struct reading *reading = context;

	reading->is_running = *line == 'r';
	if (reading->is_running)
		return;
	reading->call->number = strtol(line, &line, 10);
	for (size_t i = 0; i < 4; i++)
		reading->call->arguments[i] = strtoull(line, &line, 16);
}

bool hw_call_read(int tid, struct hw_call *call)
{
	struct reading reading = { call, false };
	char path[32];

	sprintf(path, "/proc/%d/syscall", tid);
	hw_lines_read_path(path, take_call, &reading);
	return !reading.is_running;
}
