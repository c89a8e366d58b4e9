/* stats/diff/gate.h: whether a measure rose by more than is allowed. */
#pragma once
#include "stats/diff/diff.h"

enum hw_bound_kind {
	HW_BOUND_AMOUNT, /* in the measure's own unit */
	HW_BOUND_PERCENT,
	HW_BOUND_PER_OPERATION, /* for growth, on HW_BASIS_OPERATIONS */
};

struct hw_bound {
	unsigned measure;
	enum hw_bound_kind kind;
	double value;
};

/* The gravest last. */
enum hw_ruling {
	HW_GATE_BELOW,
	HW_GATE_WITHIN_ERROR,
	HW_GATE_TOO_SMALL, /* over a percentage, but of a term that is too small to matter */
	HW_GATE_UNKNOWN,   /* of growth, when a run has no verdict */
	HW_GATE_TRIPPED,
	HW_RULINGS
};

extern const char *const hw_ruling_names[HW_RULINGS];

struct hw_gate {
	struct hw_bound bound;
	double change, allowed; /* in the measure's own unit */
	enum hw_ruling ruling;
	uint64_t pid; /* the caller's: the member of a family that it is about, or 0 */
};

struct hw_gate hw_gate_check(const struct hw_diff *diff, struct hw_bound bound);
