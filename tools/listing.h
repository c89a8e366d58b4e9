/* tools/listing.h: the recordings that FILE|DIRECTORY arguments stand for. */
#pragma once
#include <stddef.h>
#include <sys/stat.h>

struct hw_listed {
	char *path;
	struct stat status;
	int error; /* an errno, if it could not be looked at; there is then no status */
};

struct hw_listing {
	struct hw_listed *files;
	size_t count;
};

/*
 * Sorted by path, and each file once, however often it is named.
 *
 * A FILE stands for itself, whatever it holds, and for its descendants' recordings. A DIRECTORY
 * stands for the regular files in it and in its subdirectories that are named NAME.hw or
 * NAME.hw.PID, or that begin as a recording does. Hidden names, which copies being thinned have,
 * and NAME.prev are left out there, and so are links to directories.
 */
struct hw_listing hw_list_recordings(char *const *arguments, size_t count);
void hw_listing_free(struct hw_listing *listing);
/* By path, for qsort. */
int hw_listed_order(const void *one, const void *other);
/* Why it cannot be read more than once, as far as its status tells; or NULL. */
const char *hw_listed_problem(const struct hw_listed *file);
