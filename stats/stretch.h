/* stats/stretch.h: what happened between two snapshots of a timeline. */
#pragma once
#include "stats/timeline.h"

struct hw_stretch {
	struct hw_flow rates;         /* each for one second */
	double operations_per_second; /* NAN if the program counts none */
	/* Of malloc's blocks from then, what is live at the window's end. NAN if no survey saw. */
	double surviving_bytes;
	size_t first_mark; /* they go up to the later moment's marks_past */
};

/* Of the blocks allocated between two times, the bytes that a survey saw alive; or NAN. */
double hw_surviving_bytes(const uint64_t cohorts[HW_COHORTS][HW_COHORT_COLUMNS], double from_ms,
			  double to_ms);
/* `earlier` is NULL for the first moment, which has no rates, and the survivors of all before it.
 */
struct hw_stretch hw_stretch_between(const struct hw_timeline *timeline,
				     const struct hw_snapshot *earlier,
				     const struct hw_snapshot *later);
