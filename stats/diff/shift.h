/* stats/diff/shift.h: whether a problem left some places for others. */
#pragma once
#include "stats/diff/diff.h"

/* Of the findings with this cause, or of all that grow if it is HW_CAUSES. */
struct hw_shift hw_shift_of(const struct hw_diff *diff, enum hw_cause cause,
			    const double totals[HW_SIDES]);
