/*
 * tools/commands/export/metrics.h: a recording as gauges, in text that is valid both as OpenMetrics
 * and as Prometheus's own format. Each family must stand together, so recordings are merged by
 * family.
 */
#pragma once
#include <stdio.h>

#include "stats/verdict/verdict.h"
#include "tools/analysis.h"

#define HW_METRICS_OPTIONS                                                                         \
	"      --limit SIZE     the memory limit, such as 512M, in place of the cgroup's\n"        \
	"      --top N          sites in each metric of sites: 10 by default, at most 100\n"

struct hw_metrics_options {
	double limit_bytes; /* 0 for the cgroup's */
	size_t most_sites;
};

/* From the values of --limit and --top, which may be NULL. Dies on a bad one. */
struct hw_metrics_options hw_metrics_options_of(const char *limit, const char *top);

/* Reads the query's recording, and writes each family's samples followed by a zero byte. */
void hw_metrics_measure(FILE *out, struct hw_analysis *analysis, struct hw_verdict *verdict,
			const struct hw_query *query, const struct hw_metrics_options *options);
/* Prints what that wrote for several recordings, without "# EOF". Moves each pointer along. */
void hw_metrics_print(FILE *out, const char **measured, size_t count);

/* Not so after `duration`, though the process then runs on. */
static inline bool hw_metrics_is_active(const struct hw_recording_file *file)
{
	return file->being_written && file->recording.ending == HW_ENDED_CUT;
}
