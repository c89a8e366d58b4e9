/*
 * tools/commands/run/principal.h: the process that a launcher, such as npm or a shell script, ran.
 *
 * A launcher starts another program and then only waits for it, so its own verdict says nothing.
 */
#pragma once
#include "stats/verdict/verdict.h"
#include "tools/analysis.h"

struct hw_principal {
	char *path, *program;
	char **children; /* its own descendants' recordings */
	size_t child_count;
};

/* False unless `owner` is a launcher, and one of these recordings is plainly what it launched. */
bool hw_principal_find(struct hw_principal *principal, const struct hw_recording *owner,
		       char *const *paths, size_t count);
/*
 * If the recording is a launcher's, adds a note that says which one beside it to read, and returns
 * that one's path. Otherwise NULL.
 */
const char *hw_principal_note(const struct hw_analysis *analysis, struct hw_verdict *verdict);
