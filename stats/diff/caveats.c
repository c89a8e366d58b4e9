/* How the runs were lined up, and what else a reader must know to trust the comparison. */
#include <math.h>

#include "stats/diff/outcome.h"

#define NOTABLE_LOAD_FACTOR 1.25
#define NOTABLE_SPEED_FACTOR 1.5

static double if_beyond(double factor, double notable)
{
	return factor >= notable || factor <= 1 / notable ? factor : 1;
}

static double pace_factor(const struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_change *allocations = &diff->measures[HW_MEASURE_ALLOCATIONS];
	const struct hw_pace_side *before = &pace->sides[HW_BEFORE],
				  *after = &pace->sides[HW_AFTER];

	if (diff->basis == HW_BASIS_OPERATIONS)
		return if_beyond(after->progress_per_second / before->progress_per_second,
				 NOTABLE_LOAD_FACTOR);
	if (diff->basis == HW_BASIS_WHOLE_RUNS)
		return pace->grows ? if_beyond(before->equal_seconds / after->equal_seconds,
					       NOTABLE_SPEED_FACTOR)
				   : 1;
	if (hw_change_sure(allocations) == 0)
		return 1;
	return if_beyond(pace->busyness != 1 ? pace->busyness
					     : allocations->fair[HW_AFTER] /
						       fmax(allocations->fair[HW_BEFORE], 1),
			 NOTABLE_LOAD_FACTOR);
}

/* The module of the run's main site, if that has no name. */
static const struct hw_module_identity *nameless_culprit(const struct hw_diff_run *run)
{
	const struct hw_recording *recording = run->profile->recording;
	const struct hw_finding *first = run->verdict->findings;
	const struct hw_call *call = run->verdict->finding_count > 0 && first->site_count > 0
					     ? first->sites->call
					     : NULL;

	return call && !call->function ? hw_frame_module(recording, call->frame) : NULL;
}

struct hw_caveats hw_diff_caveats(const struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_change *waste = &diff->measures[HW_SLAB_WASTE];
	struct hw_caveats caveats = {
		.shared_seconds = fmin(pace->sides[HW_BEFORE].equal_seconds,
				       pace->sides[HW_AFTER].equal_seconds),
		.pace_factor = pace_factor(diff, pace),
		.saved_slab_waste = hw_change_sure(waste) < -waste->fair[HW_BEFORE] / 4,
		.allocators_differ =
			strcmp(hw_allocator_name(diff->runs[HW_BEFORE].profile->recording),
			       hw_allocator_name(diff->runs[HW_AFTER].profile->recording)) != 0,
	};

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_module_identity *own = nameless_culprit(&diff->runs[side]),
						*other = nameless_culprit(&diff->runs[!side]);

		caveats.unmatched[side] = own && diff->runs[!side].verdict->finding_count > 0 &&
					  (!other || memcmp(own->build_id, other->build_id,
							    sizeof own->build_id) != 0);
	}
	return caveats;
}
