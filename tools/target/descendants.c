#include "tools/target/descendants.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/process.h"
#include "tools/cli.h"

struct entry {
	int pid, parent_pid;
};

static int compare_parents(const void *a, const void *b)
{
	const struct entry *one = a, *other = b;

	return HW_ORDER(one->parent_pid, other->parent_pid) ?: HW_ORDER(one->pid, other->pid);
}

/* Not every kernel has a list of a process's children. */
static struct entry *list_all(size_t *count)
{
	DIR *directory = opendir("/proc");
	struct entry *entries = NULL;

	for (const struct dirent *name; directory && (name = readdir(directory));) {
		int pid = (int)strtol(name->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && pid != getppid())
			hw_check_memory(
				HW_APPEND(entries, *count,
					  (struct entry){ pid, hw_process_of(pid).parent_pid }));
	}
	if (directory)
		closedir(directory);
	if (entries)
		qsort(entries, *count, sizeof *entries, compare_parents);
	return entries;
}

int *hw_descendants_list(int pid)
{
	size_t count = 0, found = 0;
	struct entry *entries = list_all(&count);
	int *pids = hw_need(calloc(count + 1, sizeof *pids));

	for (size_t done = 0; pid; pid = pids[done++]) {
		size_t low = 0;

		for (size_t high = count; low < high;) {
			size_t middle = (low + high) / 2;

			if (entries[middle].parent_pid < pid)
				low = middle + 1;
			else
				high = middle;
		}
		for (; low < count && entries[low].parent_pid == pid && found < count; low++)
			pids[found++] = entries[low].pid;
	}
	free(entries);
	return pids;
}
