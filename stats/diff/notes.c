/* How the runs were lined up, and what else a reader must know to trust the comparison. */
#include <math.h>
#include <stdio.h>

#include "stats/diff/outcome.h"
#include "stats/verdict/rules.h"

#define NOTABLE_LOAD_FACTOR 1.25
#define NOTABLE_SPEED_FACTOR 1.5

static const char *const ordinals[HW_SIDES] = { "first", "second" };

static void describe_method(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_pace_side *sides = pace->sides;
	double shared = fmin(sides[HW_BEFORE].equal_seconds, sides[HW_AFTER].equal_seconds);

	if (diff->basis == HW_BASIS_OPERATIONS)
		snprintf(diff->method, sizeof diff->method,
			 "Compared per operation: growth and CPU time are taken over the first %s.",
			 HW_COUNT(fmin(diff->operations[HW_BEFORE], diff->operations[HW_AFTER])));
	else if (diff->basis == HW_BASIS_WHOLE_RUNS)
		snprintf(diff->method, sizeof diff->method,
			 "Compared as whole runs, which seem to have done the same work.");
	else
		snprintf(diff->method, sizeof diff->method,
			 "Compared at equal age: growth and CPU time are taken over the first %s.",
			 HW_SECONDS(shared));
}

static void note_load(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_change *allocations = &diff->measures[HW_MEASURE_ALLOCATIONS];
	bool counted = diff->basis == HW_BASIS_OPERATIONS;
	double factor = counted ? pace->sides[HW_AFTER].progress_per_second /
					  pace->sides[HW_BEFORE].progress_per_second
			: pace->busyness != 1 ? pace->busyness
					      : allocations->fair[HW_AFTER] /
							fmax(allocations->fair[HW_BEFORE], 1);

	for (enum hw_side side = 0; side < HW_SIDES && !counted; side++)
		if (diff->operations[side] > 0 && diff->operations[!side] == 0)
			hw_line(&diff->notes, "Only the %s run counted its operations.",
				ordinals[side]);
	double speed = pace->sides[HW_BEFORE].equal_seconds / pace->sides[HW_AFTER].equal_seconds;
	if (diff->basis == HW_BASIS_WHOLE_RUNS && pace->grows &&
	    (speed > NOTABLE_SPEED_FACTOR || speed < 1 / NOTABLE_SPEED_FACTOR))
		hw_line(&diff->notes,
			"The second run went at %.2g times the first one's speed. If it did other "
			"work, compare at one age with --to, or count the work with "
			"heapwhy_count_operations.",
			speed);
	if (diff->basis == HW_BASIS_WHOLE_RUNS ||
	    (factor < NOTABLE_LOAD_FACTOR && factor > 1 / NOTABLE_LOAD_FACTOR))
		return;
	if (counted)
		hw_line(&diff->notes,
			"The second run did %.2g times the operations a second. Memory that "
			"follows "
			"the load is not scaled for that.",
			factor);
	else if (hw_change_sure(allocations) != 0)
		hw_line(&diff->notes,
			"The second run allocated at %.2g times the first one's pace. If its load "
			"differed, count the work with heapwhy_count_operations to compare fairly.",
			factor);
}

static bool has_nameless_culprit(const struct hw_verdict *verdict)
{
	const struct hw_finding *first = verdict->findings;

	return verdict->finding_count > 0 && first->site_count > 0 && first->sites->call &&
	       !first->sites->call->function;
}

/* As far as the modules of their main sites tell. */
static bool are_of_one_build(const struct hw_diff *diff)
{
	const struct hw_module_identity *modules[HW_SIDES];

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_recording *recording = diff->runs[side].profile->recording;
		const struct hw_verdict *verdict = diff->runs[side].verdict;

		if (!has_nameless_culprit(verdict))
			return false;
		modules[side] =
			&recording->modules[recording->frames[verdict->findings->sites->call->frame]
						    .module];
	}
	return memcmp(modules[0]->build_id, modules[1]->build_id, HW_MAX_BUILD_ID_BYTES) == 0;
}

static void note_run(struct hw_diff *diff, enum hw_side side)
{
	const struct hw_recording *recording = diff->runs[side].profile->recording;
	const struct hw_change *waste = &diff->measures[HW_SLAB_WASTE];

	if (recording->isolated && side == HW_AFTER)
		hw_line(&diff->notes, "The second run isolated %s. %s", recording->isolated,
			hw_change_sure(waste) < -waste->fair[HW_BEFORE] / 4
				? "heapwhy_isolate_begin and heapwhy_isolate_end do that for good, "
				  "without the CPU time that --isolate spends on stacks."
				: "That saved little slab waste. If short-lived blocks are also "
				  "allocated under it, isolate a function that makes only the "
				  "long-lived ones.");
	else if (recording->isolated)
		hw_line(&diff->notes, "The first run isolated %s.", recording->isolated);
	if (has_nameless_culprit(diff->runs[side].verdict) &&
	    diff->runs[!side].verdict->finding_count > 0 && !are_of_one_build(diff))
		hw_line(&diff->notes,
			"The %s run's main site has no name, so sites cannot be matched for sure "
			"across builds. Point --debug-dir at its debug file.",
			ordinals[side]);
	if (recording->facts[HW_FACT_KILLED_BY_OOM])
		hw_line(&diff->notes, "The kernel's OOM killer ended the %s run.", ordinals[side]);
}

void hw_diff_add_notes(struct hw_diff *diff, const struct hw_pace *pace)
{
	const struct hw_recording *before = diff->runs[HW_BEFORE].profile->recording,
				  *after = diff->runs[HW_AFTER].profile->recording;

	describe_method(diff, pace);
	note_load(diff, pace);
	note_run(diff, HW_BEFORE);
	note_run(diff, HW_AFTER);
	if (before->facts[HW_FACT_EXACT] != after->facts[HW_FACT_EXACT])
		hw_line(&diff->notes,
			"Only one run was exact, which adds to its RSS and CPU time.");
}
