/* tools/symbols/keep.h: adds its frames' names to a recording, so that it outlives the binaries. */
#pragma once
#include <stdio.h>

#include "tools/query.h"
#include "tools/recording_file.h"

struct hw_kept {
	size_t added_frames, missing_frames; /* the latter are in builds that were not found */
	bool finished; /* it is a recording, and its process has let go of it */
	char problem[320];
};

/* Writes the records that would follow the last whole one: none if it has the best names already.
 */
void hw_keep_encode(struct hw_kept *kept, const struct hw_recording *recording,
		    const char *const *directories, FILE *out);
/*
 * Adds them to the file, unless it would then exceed `max_bytes`. False, with the `problem`, if it
 * was left as it was. Warns once of each build that is missing. `directories` ends with NULL.
 */
bool hw_keep_names(struct hw_kept *kept, const char *path, const char *const *directories,
		   uint64_t max_bytes);

/*
 * For `run`: its own recording, then its children's. Whatever happens it returns, within about
 * half a minute, having printed one line at most; and none if the query is quiet.
 */
void hw_keep_names_of_run(const char *path, char *const *children, size_t child_count,
			  uint64_t max_bytes, const struct hw_query *query);
