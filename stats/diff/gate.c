#include "stats/diff/gate.h"

#include <math.h>

#include "stats/units.h"

/* A rise in memory by a percentage counts only from the larger of these. */
#define LEAST_BYTES HW_MIB
#define LEAST_SHARE_OF_RSS 0.005

const char *const hw_ruling_names[HW_RULINGS] = { "below", "within_error", "too_small", "unknown",
						  "tripped" };

static double allowed_by(const struct hw_diff *diff, struct hw_bound bound)
{
	const struct hw_change *change = &diff->measures[bound.measure];

	if (bound.kind == HW_BOUND_PERCENT)
		return bound.value / 100 * fabs(change->fair[HW_BEFORE]);
	return bound.kind == HW_BOUND_PER_OPERATION ? bound.value * diff->operations_per_second
						    : bound.value;
}

struct hw_gate hw_gate_check(const struct hw_diff *diff, struct hw_bound bound)
{
	const struct hw_change *change = &diff->measures[bound.measure];
	struct hw_gate gate = { bound, hw_change_fair(change), allowed_by(diff, bound),
				.ruling = HW_GATE_TRIPPED };
	double least_bytes = fmax(
		LEAST_BYTES, LEAST_SHARE_OF_RSS * diff->measures[HW_MEASURE_RSS].fair[HW_BEFORE]);

	if (bound.measure == HW_MEASURE_GROWTH &&
	    (diff->runs[HW_BEFORE].verdict->cause == HW_INCONCLUSIVE ||
	     diff->runs[HW_AFTER].verdict->cause == HW_INCONCLUSIVE ||
	     diff->judgement.outcome == HW_OUTCOME_INCONCLUSIVE))
		gate.ruling = HW_GATE_UNKNOWN;
	else if (gate.change <= gate.allowed)
		gate.ruling = HW_GATE_BELOW;
	else if (hw_change_sure(change) == 0)
		gate.ruling = HW_GATE_WITHIN_ERROR;
	else if (bound.kind == HW_BOUND_PERCENT && bound.measure <= HW_MEASURE_PEAK &&
		 gate.change < least_bytes)
		gate.ruling = HW_GATE_TOO_SMALL;
	return gate;
}
