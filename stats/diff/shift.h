/* stats/diff/shift.h: whether a problem left some places for others. */
#pragma once
#include "stats/diff/diff.h"

/* A site in a finding, or the finding itself where it names none. */
struct hw_place {
	const struct hw_finding *finding;
	const struct hw_site *site;
};

struct hw_shift {
	double left, arrived;     /* summed over the places that lost, and those that gained */
	struct hw_place from, to; /* the greatest of each; with no finding if there is none */
	bool renamed;             /* `to` looks like `from` under a new name */
	bool inlined;             /* one of them calls the other */
};

/* Of the findings with this cause, or of all that grow if it is HW_CAUSES. */
struct hw_shift hw_shift_of(const struct hw_diff *diff, enum hw_cause cause,
			    const double totals[HW_SIDES]);
/* For a sentence: "at session_new", or "outside the heap". */
struct hw_name hw_place_name(const struct hw_diff *diff, enum hw_side side,
			     const struct hw_place *place);
