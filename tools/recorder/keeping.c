#include "tools/recorder/keeping.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/head.h"

#define SUFFIX ".prev"
/* A command that fails sooner is likelier a health check than the service. */
#define BRIEF_SECONDS 2
/* A program that execs sooner is likelier a launcher. */
#define LAUNCH_SECONDS 10
/* Of each kind of failure: the first and the latest. */
#define PROTECTED_FAILURES 2

/* In the order in which they give way. */
enum kind {
	CLEAN_CHILD,
	CLEAN_RUN,
	SLIGHT_FAILURE,
	FAILED_CHILD,
	FAILED_RUN,
	KINDS
};

/* A run whose name has its pid by the user's wish counts only against the last of these. */
static const size_t most_files[KINDS] = { [CLEAN_CHILD] = 256,
					  [CLEAN_RUN] = 16,
					  [SLIGHT_FAILURE] = 4,
					  [FAILED_CHILD] = 256,
					  [FAILED_RUN] = 8 };
#define MOST_FILES_OF_A_KIND 1024

struct ended {
	char *name;
	double end_seconds;
	uint64_t bytes;
	bool is_counted; /* against most_files */
};

struct shelf {
	struct ended *files; /* the earliest first */
	size_t count, counted;
};

static enum kind kind_of(int file, const uint64_t facts[HW_FACTS], const struct stat *status)
{
	double seconds = (double)status->st_mtime - (double)facts[HW_FACT_START_UNIX_SECONDS];
	bool is_child =
		facts[HW_FACT_FOUNDER_PID] && facts[HW_FACT_FOUNDER_PID] != facts[HW_FACT_PID];
	int end = hw_head_read_end(file);

	if (facts[HW_FACT_FOLDED])
		return CLEAN_CHILD;
	if (end == HW_END_EXIT || end == HW_END_DURATION)
		return is_child ? CLEAN_CHILD : CLEAN_RUN;
	if ((end == HW_END_FAILURE && seconds < BRIEF_SECONDS) ||
	    (end == HW_END_EXEC && seconds < LAUNCH_SECONDS))
		return is_child ? CLEAN_CHILD : SLIGHT_FAILURE;
	return is_child ? FAILED_CHILD : FAILED_RUN;
}

/* KINDS for what is no recording, or is in use. */
static enum kind examine(const struct hw_store *store, const char *name, uint64_t facts[HW_FACTS],
			 struct stat *status)
{
	int file = fstatat(store->directory, name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
				   S_ISREG(status->st_mode)
			   ? openat(store->directory, name,
				    O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
			   : -1;

	if (file < 0)
		return KINDS;

	enum kind kind =
		hw_head_read_facts(file, facts) && !hw_head_is_locked(file) && !hw_head_holder(file)
			? kind_of(file, facts, status)
			: KINDS;
	close(file);
	return kind;
}

static bool exists(const struct hw_store *store, const char *name)
{
	return faccessat(store->directory, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static int move(const struct hw_store *store, const char *from, const char *to)
{
	return renameat(store->directory, from, store->directory, to) == 0 ? 0 : -errno;
}

/* To NAME.TIME.prev, by the time of its end. */
static int move_to_dated(const struct hw_store *store, const char *from, const char *name,
			 struct timespec end)
{
	char dated[PATH_MAX], stamp[32];
	struct tm utc;

	strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&end.tv_sec, &utc));
	for (long ms = end.tv_nsec / 1000000;; ms++) {
		snprintf(dated, sizeof dated, "%s.%s-%03ld" SUFFIX, name, stamp, ms);
		if (!exists(store, dated))
			return move(store, from, dated);
	}
}

int hw_keeping_retire(struct hw_store *store, const char *name, int file)
{
	uint64_t facts[HW_FACTS];
	struct stat status, earlier;
	char previous[PATH_MAX];

	if (fstat(file, &status) != 0)
		return -errno;
	hw_head_read_facts(file, facts);

	enum kind kind = kind_of(file, facts, &status);
	if ((facts[HW_FACT_BYPASSED] >= HW_BYPASS_STATIC && !facts[HW_FACT_ARRIVAL]) ||
	    (kind <= CLEAN_RUN && !store->keeps_all))
		return unlinkat(store->directory, name, 0) == 0 ? 0 : -errno;
	snprintf(previous, sizeof previous, "%s" SUFFIX, name);
	if (!exists(store, previous))
		return move(store, name, previous);
	if (examine(store, previous, facts, &earlier) > kind)
		return move_to_dated(store, name, name, status.st_mtim);
	return move_to_dated(store, previous, name, earlier.st_mtim) ?: move(store, name, previous);
}

static bool has_key(const struct hw_store *store, const char *name, uint64_t key, bool *is_retired)
{
	char first[NAME_MAX + 1];
	size_t length = (size_t)snprintf(first, sizeof first, "%s", name);

	*is_retired = key != hw_store_key(store, name);
	if (!*is_retired)
		return true;
	if (length < sizeof SUFFIX || strcmp(first + length - strlen(SUFFIX), SUFFIX) != 0)
		return false;
	*strrchr(first, '.') = '\0';
	if (key == hw_store_key(store, first))
		return true;

	char *stamp = strrchr(first, '.');
	if (!stamp || stamp[1 + strspn(stamp + 1, "0123456789-")] || !strchr(stamp, '-'))
		return false;
	*stamp = '\0';
	return key == hw_store_key(store, first);
}

static void add_file(struct hw_store *store, const char *name, struct shelf shelves[KINDS])
{
	uint64_t facts[HW_FACTS];
	struct stat status;
	enum kind kind = examine(store, name, facts, &status);
	bool is_retired;

	if (kind == KINDS || !has_key(store, name, facts[HW_FACT_NAME_KEY], &is_retired))
		return;

	const struct ended file = { strdup(name),
				    (double)status.st_mtim.tv_sec +
					    (double)status.st_mtim.tv_nsec / 1e9,
				    (uint64_t)status.st_size,
				    is_retired || !strstr(store->pattern, "%p") ||
					    kind == CLEAN_CHILD || kind == FAILED_CHILD };
	if (!file.name || HW_APPEND(shelves[kind].files, shelves[kind].count, file) != 0) {
		free(file.name);
		return;
	}
	shelves[kind].counted += file.is_counted;
	store->ended_bytes += file.bytes;
}

static int compare_ends(const void *a, const void *b)
{
	return HW_ORDER(((const struct ended *)a)->end_seconds,
			((const struct ended *)b)->end_seconds);
}

static void list_files(struct hw_store *store, struct shelf shelves[KINDS])
{
	size_t common = store->names_program ? strlen("heapwhy.") : strcspn(store->pattern, "%");
	int file = openat(store->directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = file < 0 ? NULL : fdopendir(file);

	store->ended_bytes = 0;
	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (strncmp(entry->d_name, store->pattern, common) == 0)
			add_file(store, entry->d_name, shelves);
	closedir(directory);
	for (struct shelf *shelf = shelves; shelf < shelves + KINDS; shelf++)
		if (shelf->count > 1)
			qsort(shelf->files, shelf->count, sizeof *shelf->files, compare_ends);
}

/* The one that came soonest after another is a restart's. Each incident's first one stays. */
static size_t least_telling_failure(const struct shelf *shelf)
{
	double least_seconds = INFINITY;
	size_t chosen = 0;

	for (size_t i = 1; i + 1 < shelf->count; i++) {
		double seconds = shelf->files[i].end_seconds - shelf->files[i - 1].end_seconds;

		if (seconds <= least_seconds) {
			least_seconds = seconds;
			chosen = i;
		}
	}
	return chosen;
}

static void remove_one(struct hw_store *store, struct shelf *shelf, enum kind kind)
{
	size_t chosen = kind <= CLEAN_RUN ? 0 : least_telling_failure(shelf);
	struct ended *file = &shelf->files[chosen];

	unlinkat(store->directory, file->name, 0);
	store->ended_bytes -= file->bytes;
	shelf->counted -= file->is_counted;
	free(file->name);
	memmove(file, file + 1, (--shelf->count - chosen) * sizeof *file);
}

void hw_keeping_sweep(struct hw_store *store, uint64_t most_bytes)
{
	struct shelf shelves[KINDS] = { { NULL, 0, 0 } };

	list_files(store, shelves);
	for (enum kind kind = 0; kind < KINDS; kind++)
		while (shelves[kind].counted > most_files[kind] ||
		       shelves[kind].count > MOST_FILES_OF_A_KIND)
			remove_one(store, &shelves[kind], kind);
	for (enum kind kind = 0; kind < KINDS; kind++)
		while (store->ended_bytes > most_bytes &&
		       shelves[kind].count > (kind == SLIGHT_FAILURE || kind == FAILED_RUN
						      ? PROTECTED_FAILURES
						      : 0))
			remove_one(store, &shelves[kind], kind);
	for (struct shelf *shelf = shelves; shelf < shelves + KINDS; shelf++) {
		for (size_t i = 0; i < shelf->count; i++)
			free(shelf->files[i].name);
		free(shelf->files);
	}
	store->ends_since_sweep = 0;
}
