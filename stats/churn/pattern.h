/* stats/churn/pattern.h: how one line of code allocates, and the advice that fits. */
#pragma once
#include "stats/churn/churn.h"

/* What the line's buckets come to, in a window. */
struct hw_habit {
	double allocated_bytes, allocations, short_lived_bytes, resized_bytes, managed_bytes;
	double fleeting_bytes; /* of the shortest lifetime */
	double mean_live_blocks, threads;
	double class_allocations[HW_CLASSES];
};

enum hw_churn_pattern hw_pattern_of(const struct hw_habit *habit);
void hw_pattern_advise(char *advice, size_t size, enum hw_churn_pattern pattern,
		       const struct hw_habit *habit, const char *name);
