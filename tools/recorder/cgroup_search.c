/* Where a process's cgroup is, among the mounts that we see, or else those that it sees. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "stats/format/lines.h"
#include "tools/recorder/cgroup.h"

#define MEMBERS "/cgroup.procs"
#define ROOM_FOR_NAMES 64

struct search {
	struct hw_cgroup *cgroup;
	const char *controller;
	int pid, version, last_version;
	char group[PATH_MAX];
	char root[PATH_MAX / 2]; /* the way to the mounts that are being searched */
};

static bool lists_controller(const struct search *search, char *names)
{
	for (const char *name; (name = strsep(&names, ","));)
		if (strcmp(name, search->controller) == 0)
			return true;
	return false;
}

/* A line is "ID:CONTROLLERS:PATH". Where both versions are mounted, version 1 has the say. */
static void take_membership(void *context, char *line)
{
	struct search *search = context;

	strsep(&line, ":");
	char *controllers = strsep(&line, ":");
	if (!line)
		return;
	int version = *controllers ? lists_controller(search, controllers) : 2;
	if (version && search->version != 1) {
		search->version = version;
		snprintf(search->group, sizeof search->group, "%s", strcmp(line, "/") ? line : "");
	}
}

static char *unescape(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;

		*to = (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0'
				     : *from);
		from += escaped ? 4 : 1;
	}
	*to = '\0';
	return path;
}

/* A path that leads out of a cgroup namespace begins with these steps. */
static size_t take_steps_up(const char **path)
{
	size_t steps = 0;

	for (; strncmp(*path, "/..", 3) == 0 && ((*path)[3] == '/' || !(*path)[3]); *path += 3)
		steps++;
	return steps;
}

static void cross_off(void *pid, char *line)
{
	*(int *)pid = strtol(line, NULL, 10) == *(int *)pid ? 0 : *(int *)pid;
}

static bool lists(const char *path, int pid)
{
	hw_lines_read_path(path, cross_off, &pid);
	return pid == 0;
}

static char *quote(char *to, const char *path)
{
	for (; *path; *to++ = *path++)
		if (strchr("*?[\\", *path))
			*to++ = '\\';
	return to;
}

/* A namespace hides the names of the groups above its root. Only its members tell which it is. */
static bool find_by_member(const struct search *search, const char *point, size_t depth,
			   const char *group)
{
	static char pattern[5 * PATH_MAX];
	char *directory = search->cgroup->directory, *end = quote(pattern, point);
	glob_t found;
	bool is_found = false;

	if (search->last_version == search->version) {
		char path[PATH_MAX + sizeof MEMBERS];

		sprintf(path, "%s" MEMBERS, directory);
		if (lists(path, search->pid))
			return true;
	}
	for (; depth > 0 && end < pattern + 2 * PATH_MAX; depth--)
		end = stpcpy(end, "/*");
	sprintf(quote(end, group), MEMBERS);
	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !is_found; i++) {
		const char *path = found.gl_pathv[i];

		is_found =
			lists(path, search->pid) &&
			snprintf(directory, PATH_MAX, "%.*s", (int)(strlen(path) - strlen(MEMBERS)),
				 path) < PATH_MAX - ROOM_FOR_NAMES;
	}
	globfree(&found);
	return is_found;
}

/* A container's mount shows only the part of the tree beneath its root. */
static bool find_directory(const struct search *search, const char *root, const char *point)
{
	const char *group = search->group;
	size_t root_steps = take_steps_up(&root), steps = take_steps_up(&group),
	       length = strlen(root);

	if (root_steps > steps && !*root)
		return find_by_member(search, point, root_steps - steps, group);
	return root_steps == steps && strncmp(group, root, length) == 0 &&
	       (!group[length] || group[length] == '/') &&
	       snprintf(search->cgroup->directory, PATH_MAX, "%s%s", point, group + length) <
		       PATH_MAX - ROOM_FOR_NAMES;
}

/* A line is "ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS". */
static void take_mount(void *context, char *line)
{
	struct search *search = context;
	struct hw_cgroup *cgroup = search->cgroup;
	char *type = strstr(line, search->version == 1 ? " - cgroup " : " - cgroup2 "), *fields[5],
	     point[PATH_MAX];

	if (!type || cgroup->version ||
	    (search->version == 1 && !lists_controller(search, strrchr(type, ' ') + 1)))
		return;
	for (int i = 0; i < 5; i++)
		if (!(fields[i] = strsep(&line, " ")))
			return;

	if (snprintf(point, sizeof point, "%s%s", search->root, unescape(fields[4])) < PATH_MAX &&
	    find_directory(search, strcmp(fields[3], "/") ? unescape(fields[3]) : "", point)) {
		cgroup->version = search->version;
		cgroup->mount_length = strlen(point);
	}
}

/* The kernel counts a kill in the nearest group that has the memory controller. */
static void find_oom_counter(struct hw_cgroup *cgroup)
{
	for (size_t length = strlen(cgroup->directory);;
	     length = hw_cgroup_parent(cgroup, length)) {
		snprintf(cgroup->oom_counter_path, PATH_MAX, "%.*s/%s", (int)length,
			 cgroup->directory,
			 cgroup->version == 1 ? "memory.oom_control" : "memory.events.local");
		if (length <= cgroup->mount_length ||
		    stat(cgroup->oom_counter_path, &(struct stat){ 0 }) == 0)
			return;
	}
}

size_t hw_cgroup_parent(const struct hw_cgroup *cgroup, size_t length)
{
	if (length <= cgroup->mount_length)
		return 0;
	while (cgroup->directory[--length] != '/')
		;
	return length;
}

void hw_cgroup_find(struct hw_cgroup *cgroup, const char *controller, int pid, const char *proc,
		    const char *own_proc)
{
	struct search search = { cgroup, controller, pid, .last_version = cgroup->version };
	char path[PATH_MAX];

	cgroup->version = 0;
	snprintf(path, sizeof path, "%s/cgroup", proc);
	hw_lines_read_path(path, take_membership, &search);
	snprintf(path, sizeof path, "%s/mountinfo", own_proc);
	if (search.version)
		hw_lines_read_path(path, take_mount, &search);
	/* From a container beside its own, we see only our own group. */
	snprintf(path, sizeof path, "%s/mountinfo", proc);
	snprintf(search.root, sizeof search.root, "%s/root", proc);
	if (search.version && !cgroup->version)
		hw_lines_read_path(path, take_mount, &search);
	if (cgroup->version && strcmp(controller, "memory") == 0)
		find_oom_counter(cgroup);
}
