#include "stats/stretch.h"

#include <math.h>

/* A cohort's blocks are taken to be spread evenly over its stretch of the run. */
double hw_surviving_bytes(const uint64_t cohorts[HW_COHORTS][HW_COHORT_COLUMNS], double from_ms,
			  double to_ms)
{
	double bytes = 0, start_ms = 0;

	for (size_t i = 0; i < HW_COHORTS; i++) {
		double end_ms = (double)cohorts[i][HW_COHORT_UNTIL_MS];

		/* In a run of a few milliseconds, a cohort may be of one instant. */
		double share = end_ms > start_ms
				       ? fmax(fmin(end_ms, to_ms) - fmax(start_ms, from_ms), 0) /
						 (end_ms - start_ms)
				       : end_ms > from_ms && end_ms <= to_ms;

		bytes += share * (double)cohorts[i][HW_COHORT_BYTES];
		start_ms = end_ms;
	}
	return start_ms > 0 && from_ms < start_ms ? bytes : NAN;
}

struct hw_stretch hw_stretch_between(const struct hw_timeline *timeline,
				     const struct hw_snapshot *earlier,
				     const struct hw_snapshot *later)
{
	struct hw_stretch stretch = {
		.operations_per_second =
			timeline->snapshots[timeline->count - 1].operations > 0 ? 0 : NAN,
		.surviving_bytes =
			hw_surviving_bytes(timeline->cohorts, earlier ? 1e3 * earlier->seconds : -1,
					   1e3 * later->seconds),
		.first_mark = earlier ? earlier->marks_past : timeline->first_mark,
	};

	if (!earlier)
		return stretch;

	double seconds = later->seconds - earlier->seconds;
	/* Thinning the samples moves the totals a little, either way. */
	stretch.rates = (struct hw_flow){
		.allocations =
			fmax(later->flow.allocations - earlier->flow.allocations, 0) / seconds,
		.allocated_bytes =
			fmax(later->flow.allocated_bytes - earlier->flow.allocated_bytes, 0) /
			seconds,
		.frees = fmax(later->flow.frees - earlier->flow.frees, 0) / seconds,
		.freed_bytes =
			fmax(later->flow.freed_bytes - earlier->flow.freed_bytes, 0) / seconds,
	};
	stretch.operations_per_second += (later->operations - earlier->operations) / seconds;
	return stretch;
}
