/*
 * tools/commands/export/metrics.h: a recording as gauges, in text that is valid both as OpenMetrics
 * and as Prometheus's own format. Each family must stand together, so recordings are merged by
 * family.
 */
#pragma once
#include <stdio.h>

#include "tools/analysis.h"
#include "tools/options.h"

#define HW_OPTION_METRIC_SITES                                                                     \
	HW_OPTION_TOP("sites in each metric of sites: 10 by default, at most 100")

/* Dies if --top asks for too many series. */
void hw_metrics_check(const struct hw_query *query);
/* Writes each family's samples, followed by a zero byte. The analysis has its verdict. */
void hw_metrics_measure(FILE *out, const struct hw_analysis *analysis);
/* Prints what that wrote for several recordings, without "# EOF". Moves each pointer along. */
void hw_metrics_print(FILE *out, const char **measured, size_t count);

/* Not so after `duration`, though the process then runs on. */
static inline bool hw_metrics_is_active(const struct hw_recording_file *file)
{
	return file->being_written && file->recording.ending == HW_ENDED_CUT;
}
