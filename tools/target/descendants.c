#include "tools/target/descendants.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/greeting.h"
#include "tools/cli.h"
#include "tools/target/target.h"

/* A container's first process inherits one. */
static bool is_recorder(int pid)
{
	char path[32], name[16] = "";

	sprintf(path, "/proc/%d/comm", pid);

	int file = open(path, O_RDONLY | O_CLOEXEC);
	(void)!read(file, name, sizeof name - 1);
	close(file);
	return strcmp(name, HW_RECORDER_NAME "\n") == 0;
}

static void add_children(int pid, int **pids, size_t *count)
{
	int *threads = hw_target_threads(pid);
	char path[64], word[16];

	for (const int *tid = threads; *tid; tid++) {
		sprintf(path, "/proc/%d/task/%d/children", pid, *tid);

		FILE *file = fopen(path, "re");
		while (file && fscanf(file, "%15s", word) == 1) {
			int child = (int)strtol(word, NULL, 10);

			if (child != getpid() && child != getppid() && !is_recorder(child))
				hw_check_memory(HW_APPEND(*pids, *count, child));
		}
		if (file)
			fclose(file);
	}
	free(threads);
}

int *hw_descendants_list(int pid)
{
	int *pids = NULL;
	size_t count = 0;

	add_children(pid, &pids, &count);
	for (size_t done = 0; done < count; done++)
		add_children(pids[done], &pids, &count);
	hw_check_memory(HW_APPEND(pids, count, 0));
	return pids;
}
