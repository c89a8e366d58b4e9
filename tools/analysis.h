/*
 * tools/analysis.h: takes a recording as far through stats/ as a command needs: open, ask, close.
 *
 * Bad input is an error with a `problem`. Only a lack of memory ends the process. Warnings, such as
 * of a missing binary, go to standard error.
 */
#pragma once
#include "tools/family.h"
#include "tools/recording_file.h"
#include "tools/symbols/symbols.h"

enum hw_depth {
	HW_DEPTH_EVERY_SNAPSHOT, /* the timeline of the query's window */
	HW_DEPTH_TIMELINE,       /* the same, thinned to what a profile needs */
	HW_DEPTH_FINAL_PROFILE,  /* and names, attribution and the profile at the window's end */
	HW_DEPTH_PROFILE,        /* the same, but before any tear-down */
	HW_DEPTH_VERDICT         /* and the verdict on that, and on the process's family */
};

/* It points into itself, so it must not move while it is open. */
struct hw_analysis {
	struct hw_query *query; /* its own copy, whose `path` is this recording's */
	struct hw_recording_file file;
	struct hw_timeline timeline;
	/* If the window ends with one: how long the tear-down took, and the moment before it. */
	double teardown_seconds;
	const struct hw_snapshot *before_teardown;
	struct hw_symbols *symbols;
	struct hw_attribution attribution;
	struct hw_profile profile;
	struct hw_verdict verdict; /* on this process; `family.lead` has the one that comes first */
	struct hw_family family;
	char problem[2048]; /* one line, or ""; closing leaves it */
};

/* False, with the `problem`, on bad input. Close it either way. The path must outlive it. */
bool hw_analysis_open(struct hw_analysis *analysis, const struct hw_query *query, const char *path,
		      enum hw_depth depth);
/* The same for a file that has been read, whose memory it takes over. */
bool hw_analysis_adopt(struct hw_analysis *analysis, const struct hw_recording_file *file,
		       const struct hw_query *query, const char *path, enum hw_depth depth);
/* Opens it, or dies with the problem. */
void hw_analysis_require(struct hw_analysis *analysis, const struct hw_query *query,
			 const char *path, enum hw_depth depth);
/*
 * The same for a view of one process. As text, it describes the process and the moment that the
 * verdict does, unless --alone or --to asks for another. A script gets the file that it named.
 */
void hw_analysis_require_view(struct hw_analysis *analysis, const struct hw_query *query,
			      enum hw_depth depth);
/* Warns if the recording has none. */
void hw_analysis_expect_stacks(const struct hw_analysis *analysis);
void hw_analysis_close(struct hw_analysis *analysis);

/* Sets the `problem`, and returns false. */
bool hw_analysis_fail(struct hw_analysis *analysis, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* What --from and --to give. Fails if either is neither a mark nor a time. */
bool hw_analysis_window(struct hw_analysis *analysis, double *from_seconds, double *to_seconds);
