/* tools/commands/export/samples.h: a profile as stacks with whole numbers, which is what other
 * tools read.
 */
#pragma once
#include <stdio.h>

#include "tools/analysis.h"

/* In the order of Go's heap profiles, which continuous profilers know. */
enum hw_value {
	HW_VALUE_ALLOCATIONS,
	HW_VALUE_ALLOCATED,
	HW_VALUE_BLOCKS,
	HW_VALUE_LIVE,
	HW_VALUE_PINNED,
	HW_VALUES
};

/* As pprof has them. */
extern const char *const hw_value_names[HW_VALUES];

struct hw_export_sample {
	const struct hw_recorded_bucket *bucket;
	int64_t values[HW_VALUES];
	/* Its frames, innermost first. Of the first, `hidden_calls` calls are wrappers' and left
	 * out. */
	const uint32_t *frames;
	size_t depth, hidden_calls;
};

/*
 * Visits each bucket in focus that has anything to show. The values of a site's buckets sum to
 * exactly what `heapwhy sites --json` gives for it. But `as_counters` leaves allocations as they
 * were sampled: their correction by the allocator's totals moves both ways, and a counter must not
 * fall.
 */
void hw_samples_visit(const struct hw_analysis *analysis, bool with_wrappers, bool as_counters,
		      void (*visit)(const struct hw_export_sample *sample, void *context),
		      void *context);

/* A copy, safe to print, of a call's function, or of its module and offset. NULL is no stack. */
char *hw_call_text(const struct hw_recording *recording, const struct hw_call *call);

/* One line for each stack, outermost call first: what flame graph tools read. */
void hw_folded_write(FILE *out, const struct hw_analysis *analysis, enum hw_value value,
		     bool with_wrappers);
