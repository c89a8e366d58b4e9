/*
 * tools/analysis.h: takes a recording as far through stats/ as a command needs.
 *
 * A command analyses one recording and exits, so nothing here is freed. Bad input ends it.
 */
#pragma once
#include "stats/profile.h"
#include "stats/verdict/outside.h"
#include "tools/recording_file.h"
#include "tools/symbols/symbols.h"

struct hw_analysis {
	const struct hw_query *query;
	struct hw_recording_file file;
	struct hw_timeline timeline;
	struct hw_symbols *symbols;
	struct hw_attribution attribution;
	struct hw_profile profile;
	struct hw_workers workers; /* the profile's */
	/* If the window ends with one: how long the tear-down took, and the moment before it. */
	double teardown_seconds;
	const struct hw_snapshot *before_teardown;
};

void hw_analysis_read(struct hw_analysis *analysis, const struct hw_query *query);
/* Of the query's window, with about `most` snapshots at most. */
void hw_analysis_build_timeline(struct hw_analysis *analysis, size_t most);
/* Builds the timeline too. */
void hw_analysis_build_profile(struct hw_analysis *analysis, bool without_teardown);
