/* stats/churn/pattern.h: how one line of code allocates. */
#pragma once
#include "stats/churn/churn.h"

/* What the line's buckets come to, in a window. */
struct hw_habit {
	double allocated_bytes, allocations, short_lived_bytes, resized_bytes, managed_bytes;
	double fleeting_bytes; /* of the shortest lifetime */
	double mean_live_blocks, threads;
	double class_allocations[HW_CLASSES];
};

/* Sets the pattern, and the figures that go with it. */
void hw_pattern_find(struct hw_churn_group *group, const struct hw_habit *habit);
