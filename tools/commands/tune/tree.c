#include "tools/commands/tune/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/array.h"
#include "tools/cli.h"
#include "tools/words/words.h"

#define FILE_BYTES 8192
#define PATH_BYTES 320
/* Less than this cannot be counted twice to any effect. */
#define SHARER_BYTES HW_MIB

/* Leaves the text empty if the process has gone. */
static char *read_of(pid_t pid, const char *name, char text[FILE_BYTES])
{
	char path[PATH_BYTES];

	snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
	int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t count = file < 0 ? 0 : read(file, text, FILE_BYTES - 1);
	text[count < 0 ? 0 : count] = '\0';
	if (file >= 0)
		close(file);
	return text;
}

static DIR *open_directory_of(pid_t pid, const char *name)
{
	char path[PATH_BYTES];

	snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
	return opendir(path);
}

/* The word so many words on, as a number. */
static unsigned long word_at(const char *text, int index, int base)
{
	for (text += strspn(text, " "); index > 0; index--) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return strtoul(text, NULL, base);
}

/* By its number in proc(5). The second field, the name, may hold anything. */
static unsigned long stat_field(const char *text, int number)
{
	return word_at(strrchr(text, ')') ?: "", number - 2, 10);
}

static int compare_entries(const void *a, const void *b)
{
	return ((const struct hw_tree_entry *)a)->pid - ((const struct hw_tree_entry *)b)->pid;
}

static const struct hw_tree_entry *entry_of(const struct hw_tree *tree, pid_t pid)
{
	const struct hw_tree_entry key = { .pid = pid };

	return tree->count ? bsearch(&key, tree->entries, tree->count, sizeof key, compare_entries)
			   : NULL;
}

/* 1 or 0; -1 if a process on the way has just gone, so that it must be asked again. */
static int descends(const struct hw_tree *tree, pid_t pid)
{
	char text[FILE_BYTES];

	while (pid > 0) {
		const struct hw_tree_entry *known = entry_of(tree, pid);

		if (known)
			return known->inside;
		if (!*read_of(pid, "stat", text))
			return -1;
		pid = (pid_t)stat_field(text, 4);
		if (pid == tree->root)
			return 1;
	}
	return 0;
}

void hw_tree_refresh(struct hw_tree *tree)
{
	DIR *directory = opendir("/proc");
	struct hw_tree found = { .root = tree->root };

	if (!directory)
		hw_die("cannot read /proc, where processes are measured");
	for (struct dirent *entry; (entry = readdir(directory));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		int inside = pid > 0 ? descends(tree, pid) : -1;

		if (inside >= 0)
			hw_check_memory(
				HW_APPEND(found.entries, found.count,
					  (struct hw_tree_entry){
						  pid, inside, inside && !entry_of(tree, pid) }));
	}
	closedir(directory);
	if (found.entries)
		qsort(found.entries, found.count, sizeof *found.entries, compare_entries);
	free(tree->entries);
	*tree = found;
}

void hw_tree_free(struct hw_tree *tree)
{
	free(tree->entries);
	*tree = (struct hw_tree){ .root = tree->root };
}

static double kib_field(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtod(found + strlen(label), NULL) * HW_KIB : 0;
}

/* A process whose main thread has exited shows its memory only through its other threads. */
static const char *read_memory(pid_t pid, const char *name, const char *label,
			       char text[FILE_BYTES])
{
	DIR *threads =
		strstr(read_of(pid, name, text), label) ? NULL : open_directory_of(pid, "task");

	for (struct dirent *entry; threads && !strstr(text, label) && (entry = readdir(threads));)
		read_of((pid_t)strtol(entry->d_name, NULL, 10), name, text);
	if (threads)
		closedir(threads);
	return text;
}

/* Asking for a process's proportional share walks its page tables, so it is asked only if need be.
 */
static double private_bytes(pid_t pid, const char *status, bool may_share)
{
	double whole = kib_field(status, "\nRssAnon:") + kib_field(status, "\nRssShmem:");
	char rollup[FILE_BYTES];

	if (!may_share || whole < SHARER_BYTES ||
	    !strstr(read_memory(pid, "smaps_rollup", "\nPss_Anon:", rollup), "\nPss_Anon:"))
		return whole;
	return kib_field(rollup, "\nPss_Anon:") + kib_field(rollup, "\nPss_Shmem:");
}

/* Files' pages are shared with other programs too, so their proportional share would be noise. */
static double sum_rss(const struct hw_tree *tree, bool may_share, size_t *sharers)
{
	double own = 0, files = 0;
	char status[FILE_BYTES];

	for (size_t i = 0; i < tree->count; i++) {
		if (!tree->entries[i].inside)
			continue;
		read_memory(tree->entries[i].pid, "status", "\nRssAnon:", status);
		double bytes = private_bytes(tree->entries[i].pid, status, may_share);
		*sharers += bytes >= SHARER_BYTES;
		own += bytes;
		files = fmax(files, kib_field(status, "\nRssFile:"));
	}
	return own + files;
}

double hw_tree_rss_bytes(const struct hw_tree *tree)
{
	size_t sharers = 0;
	double bytes = sum_rss(tree, false, &sharers);

	return sharers > 1 ? sum_rss(tree, true, &sharers) : bytes;
}

unsigned long hw_tree_cpu_ticks(const struct hw_tree *tree)
{
	unsigned long ticks = 0;
	char text[FILE_BYTES];

	for (size_t i = 0; i < tree->count; i++)
		if (tree->entries[i].inside && *read_of(tree->entries[i].pid, "stat", text))
			ticks += stat_field(text, 14) + stat_field(text, 15);
	return ticks;
}

static bool is_listener(pid_t pid, ino_t inode)
{
	/* In hexadecimal: TCP's LISTEN, UDP's unconnected state, and Unix's accepting flag. */
	static const struct {
		const char *name;
		unsigned long state;
		int inode_word;
	} tables[] = { { "tcp", 0xa, 9 },
		       { "tcp6", 0xa, 9 },
		       { "udp", 7, 9 },
		       { "udp6", 7, 9 },
		       { "unix", 0x10000, 6 } };
	char path[PATH_BYTES], line[512];
	bool found = false;

	for (size_t i = 0; !found && i < sizeof tables / sizeof *tables; i++) {
		snprintf(path, sizeof path, "/proc/%d/net/%s", pid, tables[i].name);
		FILE *table = fopen(path, "re");

		while (table && !found && fgets(line, sizeof line, table))
			found = word_at(line, 3, 16) == tables[i].state &&
				word_at(line, tables[i].inode_word, 10) == inode;
		if (table)
			fclose(table);
	}
	return found;
}

static bool listens(pid_t pid)
{
	/* A process with many connections opened its listener long before them. */
	int sockets_left = 32;
	DIR *files = open_directory_of(pid, "fd");
	struct stat status;
	bool found = false;

	for (struct dirent *entry; files && !found && sockets_left && (entry = readdir(files));)
		if (fstatat(dirfd(files), entry->d_name, &status, 0) == 0 &&
		    S_ISSOCK(status.st_mode)) {
			found = is_listener(pid, status.st_ino);
			sockets_left--;
		}
	if (files)
		closedir(files);
	return found;
}

bool hw_tree_listens(const struct hw_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		if (tree->entries[i].inside && listens(tree->entries[i].pid))
			return true;
	return false;
}

void hw_tree_signal(const struct hw_tree *tree, int number)
{
	for (size_t i = 0; i < tree->count; i++)
		if (tree->entries[i].inside)
			kill(tree->entries[i].pid, number);
}
