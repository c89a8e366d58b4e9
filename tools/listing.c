#include "tools/listing.h"

#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli.h"
#include "tools/recording_file.h"

#define DIGITS "0123456789"

static void add(struct hw_listing *listing, const char *path, int error)
{
	/* Room doubles whenever the count is a power of two. */
	if ((listing->count & (listing->count - 1)) == 0)
		listing->files = hw_need(reallocarray(listing->files, 2 * listing->count + 1,
						      sizeof *listing->files));

	struct hw_listed *file = &listing->files[listing->count++];
	*file = (struct hw_listed){ .path = hw_format("%s", path), .error = error };
	if (!error && stat(path, &file->status) != 0)
		file->error = errno;
}

static bool is_pid_suffix(const char *text)
{
	return text[0] == '.' && text[1] && !text[1 + strspn(text + 1, DIGITS)];
}

static bool is_named_as_recording(const char *name)
{
	for (const char *at = name; (at = strstr(at, ".hw")); at++)
		if (!at[3] || is_pid_suffix(at + 3))
			return true;
	return false;
}

static bool is_recording(const char *path, const char *name)
{
	struct stat status;

	return strcmp(strrchr(name, '.') ?: "", ".prev") != 0 && stat(path, &status) == 0 &&
	       S_ISREG(status.st_mode) &&
	       (is_named_as_recording(name) || hw_path_is_recording(path));
}

static void add_directory(struct hw_listing *listing, char *path)
{
	FTS *walk = hw_need(fts_open((char *[]){ path, NULL },
				     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL));

	for (FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_level > 0 && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_DNR)
			add(listing, entry->fts_path, entry->fts_errno);
		else if (is_recording(entry->fts_path, entry->fts_name))
			add(listing, entry->fts_path, 0);
	}
	fts_close(walk);
}

/* The names that begin with a digit after a dot, in the directory that was last asked about. */
struct neighbours {
	char *pattern;
	glob_t found;
};

static char *pattern_beside(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *pattern = hw_need(malloc(2 * strlen(path) + sizeof "*.[0-9]*")), *end = pattern;

	for (const char *at = path; slash && at <= slash; at++) {
		if (strchr("*?[\\", *at))
			*end++ = '\\';
		*end++ = *at;
	}
	stpcpy(end, "*.[0-9]*");
	return pattern;
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A shell's wildcard names a thousand files in one directory, which is read only once. */
static void look_beside(struct neighbours *neighbours, const char *path)
{
	char *pattern = pattern_beside(path);

	if (!neighbours->pattern || strcmp(pattern, neighbours->pattern) != 0) {
		globfree(&neighbours->found);
		if (glob(pattern, GLOB_NOSORT, NULL, &neighbours->found) == 0)
			qsort(neighbours->found.gl_pathv, neighbours->found.gl_pathc,
			      sizeof(char *), compare_texts);
	}
	free(neighbours->pattern);
	neighbours->pattern = pattern;
}

static void add_children(struct hw_listing *listing, struct neighbours *neighbours,
			 const char *path)
{
	look_beside(neighbours, path);

	char **names = neighbours->found.gl_pathv;
	size_t count = neighbours->found.gl_pathc, length = strlen(path), low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = (low + high) / 2;

		if (strcmp(names[middle], path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && strncmp(names[low], path, length) == 0; low++)
		if (is_pid_suffix(names[low] + length) && is_recording(names[low], names[low]))
			add(listing, names[low], 0);
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct hw_listed *)left)->path,
		      ((const struct hw_listed *)right)->path);
}

static int compare_identities(const struct hw_listed *left, const struct hw_listed *right)
{
	const struct stat *a = &left->status, *b = &right->status;

	if (a->st_dev != b->st_dev)
		return a->st_dev < b->st_dev ? -1 : 1;
	if (a->st_ino != b->st_ino)
		return a->st_ino < b->st_ino ? -1 : 1;
	return left->error || right->error ? compare_paths(left, right) : 0;
}

static int compare_identities_then_paths(const void *left, const void *right)
{
	return compare_identities(left, right) ?: compare_paths(left, right);
}

static void sort_without_repeats(struct hw_listing *listing)
{
	struct hw_listed *files = listing->files;
	size_t kept = 1;

	if (!listing->count)
		return;
	qsort(files, listing->count, sizeof *files, compare_identities_then_paths);
	for (size_t i = 1; i < listing->count; i++) {
		if (compare_identities(&files[kept - 1], &files[i]) != 0)
			files[kept++] = files[i];
		else
			free(files[i].path);
	}
	listing->count = kept;
	qsort(files, kept, sizeof *files, compare_paths);
}

struct hw_listing hw_list_recordings(char *const *arguments, size_t count)
{
	struct hw_listing listing = { .count = 0 };
	struct neighbours neighbours = { .pattern = NULL };
	struct stat status;

	for (size_t i = 0; i < count; i++) {
		if (stat(arguments[i], &status) == 0 && S_ISDIR(status.st_mode)) {
			add_directory(&listing, arguments[i]);
		} else {
			add(&listing, arguments[i], 0);
			add_children(&listing, &neighbours, arguments[i]);
		}
	}
	free(neighbours.pattern);
	globfree(&neighbours.found);
	sort_without_repeats(&listing);
	return listing;
}

void hw_listing_free(struct hw_listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->files[i].path);
	free(listing->files);
	*listing = (struct hw_listing){ .count = 0 };
}

const char *hw_listed_problem(const struct hw_listed *file)
{
	if (file->error)
		return strerror(file->error);
	return S_ISREG(file->status.st_mode) ? NULL : "it is not a regular file";
}
