#include "tools/commands/diff/comparison.h"

#include <stdlib.h>

static bool has_finding(const struct hw_family_member *member)
{
	return member->cause < HW_HEALTHY;
}

static bool runs(const struct hw_family *family, const char *program)
{
	for (size_t i = 0; i < family->count; i++)
		if (strcmp(family->portraits[family->members[i].number].program, program) == 0)
			return true;
	return false;
}

/* How alike two processes' roles are; 0 if not at all. Only one side has a renamed program. */
static int likeness(const struct hw_family *own, size_t number, const struct hw_family *other,
		    size_t other_number)
{
	const struct hw_portrait *one = &own->portraits[number],
				 *two = &other->portraits[other_number];
	bool is_head = number == own->heir, same_place = is_head == (other_number == other->heir);

	if (one->forked != two->forked)
		return is_head && same_place;
	if (strcmp(one->program, two->program) == 0)
		return 4 + same_place;
	if (!runs(other, one->program) && !runs(own, two->program))
		return 2 + same_place;
	return is_head && same_place;
}

/*
 * The worst of those most like it in role, or NULL. With `taken`, each is used once as far as they
 * go: one with the same finding, or else the largest.
 */
static const struct hw_family_member *counterpart(const struct hw_family *own,
						  const struct hw_family_member *member,
						  const struct hw_family *other, const bool *taken)
{
	const struct hw_family_member *best = NULL;
	double best_keys[4] = { 0 };

	for (const struct hw_family_member *at = other->members; at < other->members + other->count;
	     at++) {
		bool agrees = has_finding(member) && at->cause == member->cause;
		/* Recycled workers may be more in one run, and none the worse for it. */
		const double keys[] = { likeness(own, member->number, other, at->number),
					taken &&
						(!taken[at->number] || (agrees && member->passing)),
					taken && agrees ? 2 + !taken[at->number]
							: taken && has_finding(member) &&
								  at->cause != HW_INCONCLUSIVE,
					taken && !agrees ? at->rss_bytes : 0 };
		size_t key = 0;

		while (key + 1 < sizeof keys / sizeof *keys && keys[key] == best_keys[key])
			key++;
		if (keys[0] > 0 && keys[key] > best_keys[key]) {
			memcpy(best_keys, keys, sizeof keys);
			best = at;
		}
	}
	return best;
}

static void compare(struct hw_comparison *comparison,
		    const struct hw_analysis *const roots[HW_SIDES], const size_t numbers[HW_SIDES])
{
	struct hw_diff_run pair[HW_SIDES];

	*comparison = (struct hw_comparison){ .roots = { roots[HW_BEFORE], roots[HW_AFTER] } };
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_family *family = &roots[side]->family;
		struct hw_analysis *member = hw_family_open_member(roots[side], numbers[side]);

		if (!member)
			hw_die("%s was removed while it was being read",
			       family->portraits[numbers[side]].path);
		comparison->analyses[side] = member;
		pair[side] =
			(struct hw_diff_run){ &member->profile, &member->verdict,
					      hw_family_size_of(family->members, family->count,
								family->head->verdict.seconds),
					      hw_family_others_share(family->members, family->count,
								     numbers[side]) };
	}
	hw_check_memory(hw_diff_build(&comparison->diff, pair));
	hw_diff_tell(&comparison->words, &comparison->diff);
}

static bool is_regression(const struct hw_diff *diff)
{
	return diff->outcome == HW_OUTCOME_NEW || diff->outcome == HW_OUTCOME_WORSE;
}

static bool is_still_seen(const struct hw_diff *diff)
{
	return diff->outcome != HW_OUTCOME_GONE && diff->outcome != HW_OUTCOME_INCONCLUSIVE;
}

void hw_comparison_build(struct hw_comparison *comparison, const struct hw_analysis *before,
			 const struct hw_analysis *after)
{
	const struct hw_analysis *const roots[HW_SIDES] = { before, after };
	static struct hw_comparison second;
	size_t pairs[HW_SIDES][HW_SIDES]; /* each side's worst member, with its counterpart */

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_family *own = &roots[side]->family, *other = &roots[!side]->family;

		pairs[side][side] = own->members->number;
		pairs[side][!side] =
			(counterpart(own, own->members, other, NULL) ?: other->members)->number;
	}
	compare(comparison, roots, pairs[HW_BEFORE]);
	if (memcmp(pairs[HW_BEFORE], pairs[HW_AFTER], sizeof *pairs) != 0) {
		compare(&second, roots, pairs[HW_AFTER]);
		/* What became of the first run's problem leads, unless the second has a worse. */
		bool changed_process = pairs[HW_AFTER][HW_BEFORE] == pairs[HW_BEFORE][HW_BEFORE] &&
				       !is_still_seen(&comparison->diff) &&
				       is_still_seen(&second.diff);
		/* A process with no finding may have grown by less than its family shrank. */
		bool is_outweighed = has_finding(before->family.members) &&
				     !has_finding(after->family.members) &&
				     hw_change_sure(&second.diff.family_bytes) < 0;
		if ((is_regression(&second.diff) && !is_outweighed) ||
		    (has_finding(after->family.members) &&
		     (changed_process || !has_finding(before->family.members)))) {
			struct hw_comparison first = *comparison;

			*comparison = second;
			second = first;
		}
		if (second.diff.outcome != HW_OUTCOME_UNCHANGED ||
		    second.diff.problem != HW_HEALTHY)
			hw_diff_note_pair(&comparison->words.notes, &second.diff,
					  second.words.summary);
		hw_comparison_free(&second);
	}
	if (before->family.count + after->family.count > HW_SIDES)
		hw_diff_name_pair(&comparison->words, &comparison->diff);
	if (comparison->diff.outcome == HW_OUTCOME_GONE &&
	    hw_family_has_gaps(after->family.members, after->family.count) &&
	    !hw_family_has_gaps(before->family.members, before->family.count)) {
		comparison->diff.outcome = HW_OUTCOME_INCONCLUSIVE;
		hw_diff_admit_gaps(&comparison->words);
	}
}

/* Those with findings in order of rank, and then the largest first. */
static int compare_turns(const void *a, const void *b)
{
	const struct hw_family_member *one = *(struct hw_family_member *const *)a,
				      *other = *(struct hw_family_member *const *)b;

	if (has_finding(one) != has_finding(other))
		return has_finding(one) ? -1 : 1;
	if (has_finding(one))
		return one < other ? -1 : 1;
	return (one->rss_bytes < other->rss_bytes) - (one->rss_bytes > other->rss_bytes);
}

static bool is_of_size(const struct hw_gate *gate)
{
	return gate->bound.measure == HW_MEASURE_RSS || gate->bound.measure == HW_MEASURE_PEAK;
}

/* Each gate keeps the gravest ruling. Work is summed, since workers share it out by chance. */
static void check_pair(struct hw_comparison *comparison, const struct hw_diff *diff,
		       const struct hw_family_member *member, struct hw_change totals[HW_MEASURES])
{
	const struct hw_family *after = &comparison->roots[HW_AFTER]->family;

	for (unsigned measure = HW_MEASURE_CPU; measure < HW_MEASURES; measure++) {
		totals[measure].fair[HW_BEFORE] += diff->measures[measure].fair[HW_BEFORE];
		totals[measure].fair[HW_AFTER] += diff->measures[measure].fair[HW_AFTER];
		totals[measure].error += diff->measures[measure].error;
	}
	for (struct hw_gate *gate = comparison->gates;
	     gate < comparison->gates + comparison->gate_count; gate++) {
		struct hw_gate ruled = hw_gate_check(diff, gate->bound);
		bool is_moot = gate->bound.measure == HW_MEASURE_GROWTH &&
			       (member->excused ||
				(!has_finding(member) && ruled.ruling == HW_GATE_WITHIN_ERROR) ||
				(ruled.ruling == HW_GATE_UNKNOWN && !has_finding(member)) ||
				(gate->bound.kind == HW_BOUND_PER_OPERATION &&
				 diff->basis != HW_BASIS_OPERATIONS));

		ruled.pid = after->count > 1 ? after->portraits[member->number].pid : 0;
		is_moot |= is_of_size(gate) && hw_diff_is_regrouped(&comparison->diff);
		if (!is_moot && (gate->ruling == HW_RULINGS || ruled.ruling > gate->ruling))
			*gate = ruled;
	}
}

void hw_comparison_check_gates(struct hw_comparison *comparison)
{
	const struct hw_analysis *const *roots = comparison->roots;
	const struct hw_family *before = &roots[HW_BEFORE]->family,
			       *after = &roots[HW_AFTER]->family;
	const struct hw_family_member **turns = hw_need(calloc(after->count, sizeof(void *)));
	bool *taken = hw_need(calloc(before->relatives.count + 1, sizeof *taken));
	static struct hw_comparison pair;
	struct hw_diff whole = comparison->diff;

	memset(&whole.measures[HW_MEASURE_CPU], 0,
	       (HW_MEASURES - HW_MEASURE_CPU) * sizeof *whole.measures);
	for (size_t i = 0; i < comparison->gate_count; i++)
		comparison->gates[i].ruling = HW_RULINGS;
	for (size_t i = 0; i < after->count; i++)
		turns[i] = &after->members[i];
	qsort(turns, after->count, sizeof(void *), compare_turns);
	for (size_t i = 0; i < after->count; i++) {
		const struct hw_family_member *member = turns[i],
					      *old = counterpart(after, member, before, taken);

		/* What these add shows in the family's totals. */
		if (!has_finding(member) &&
		    (!old || taken[old->number] || (!member->is_present && old->is_present)))
			continue;
		if (old) {
			taken[old->number] = true;
			compare(&pair, roots, (size_t[]){ old->number, member->number });
		} else {
			/* All of a new process is a rise. */
			compare(&pair,
				(const struct hw_analysis *[]){ roots[HW_AFTER], roots[HW_AFTER] },
				(size_t[]){ member->number, member->number });
			for (unsigned measure = 0; measure < HW_MEASURES; measure++)
				pair.diff.measures[measure].fair[HW_BEFORE] = 0;
		}
		if (hw_diff_run_was_recorded(&pair.diff.runs[HW_BEFORE]) &&
		    hw_diff_run_was_recorded(&pair.diff.runs[HW_AFTER]))
			check_pair(comparison, &pair.diff, member, whole.measures);
		hw_comparison_free(&pair);
	}
	if (hw_diff_is_regrouped(&whole))
		whole.measures[HW_MEASURE_RSS] = whole.family_bytes;
	if (hw_diff_is_regrouped(&whole) || hw_diff_family_change(&whole))
		whole.measures[HW_MEASURE_PEAK] = whole.family_peak;
	for (struct hw_gate *gate = comparison->gates;
	     gate < comparison->gates + comparison->gate_count; gate++) {
		struct hw_gate ruled = hw_gate_check(&whole, gate->bound);

		if (gate->ruling == HW_RULINGS || gate->bound.measure >= HW_MEASURE_CPU ||
		    (is_of_size(gate) && ruled.ruling > gate->ruling))
			*gate = ruled;
	}
	free(turns);
	free(taken);
}

void hw_comparison_free(struct hw_comparison *comparison)
{
	hw_diff_free(&comparison->diff);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_family_close_member(comparison->roots[side], comparison->analyses[side]);
}
