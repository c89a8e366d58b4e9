#include "tools/listing.h"

#include <errno.h>
#include <fts.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli.h"
#include "tools/dictionary.h"
#include "tools/recording_file.h"
#include "tools/relatives.h"

#define DIGITS "0123456789"

static void add(struct hw_listing *listing, const char *path, int error)
{
	struct hw_listed file = { .path = hw_format("%s", path), .error = error };

	if (!error && stat(path, &file.status) != 0)
		file.error = errno;
	hw_check_memory(HW_APPEND(listing->files, listing->count, file));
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

	return strcmp(strrchr(name, '.') ?: "", ".prev") != 0 &&
	       strcmp(strrchr(name, '.') ?: "", HW_FOLDED_SUFFIX) != 0 &&
	       stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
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

static void add_descendants(struct hw_listing *listing, char *path,
			    const struct hw_neighbours *neighbours)
{
	struct hw_kin root = { .path = path };

	if (!hw_kin_read(&root))
		return;

	struct hw_relatives_found found = hw_relatives_among(neighbours, &root, NULL);
	for (size_t i = 0; i < found.count; i++)
		if (is_recording(found.paths[i], found.paths[i]))
			add(listing, found.paths[i], 0);
	hw_relatives_free(&found);
}

int hw_listed_order(const void *one, const void *other)
{
	return strcmp(((const struct hw_listed *)one)->path,
		      ((const struct hw_listed *)other)->path);
}

static void sort_without_repeats(struct hw_listing *listing)
{
	struct hw_dictionary seen = { .count = 0 };

	if (listing->files)
		qsort(listing->files, listing->count, sizeof *listing->files, hw_listed_order);
	for (size_t i = 0; i < listing->count; i++) {
		struct hw_listed file = listing->files[i];
		uint32_t kept = seen.count;

		if (hw_dictionary_format(&seen, "%lu %lu %s", file.status.st_dev,
					 file.status.st_ino, file.error ? file.path : "") == kept)
			listing->files[kept] = file;
		else
			free(file.path);
	}
	listing->count = seen.count;
	hw_dictionary_free(&seen);
}

struct hw_listing hw_list_recordings(char *const *arguments, size_t count)
{
	struct hw_listing listing = { .count = 0 };
	/* A shell's wildcard names a thousand files in one directory, which is read only once. */
	struct hw_dictionary directories = { .count = 0 };
	struct hw_neighbours *neighbours = hw_need(calloc(count + 1, sizeof *neighbours));

	for (char *const *path = arguments; path < arguments + count; path++) {
		struct stat status = { .st_mode = 0 };

		if (stat(*path, &status) == 0 && S_ISDIR(status.st_mode)) {
			add_directory(&listing, *path);
			continue;
		}
		add(&listing, *path, 0);
		if (!S_ISREG(status.st_mode))
			continue;

		uint32_t known = directories.count,
			 directory = hw_dictionary_format(&directories, "%.*s",
							  (int)(basename(*path) - *path), *path);
		if (directory == known)
			neighbours[directory] = hw_neighbours_read(*path);
		add_descendants(&listing, *path, &neighbours[directory]);
	}
	for (uint32_t i = 0; i < directories.count; i++)
		hw_neighbours_free(&neighbours[i]);
	free(neighbours);
	hw_dictionary_free(&directories);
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
