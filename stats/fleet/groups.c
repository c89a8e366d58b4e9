/* What is typical of each group, and how its instances vary. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/steps.h"

/* By group; within it those of age first, and then by size. */
static int compare_members(const void *a, const void *b)
{
	const struct hw_instance *one = *(const struct hw_instance *const *)a,
				 *other = *(const struct hw_instance *const *)b;

	return HW_ORDER(one->group, other->group)
		       ?: HW_ORDER(other->is_of_age, one->is_of_age)
		       ?: HW_ORDER(hw_instance_bytes(one), hw_instance_bytes(other));
}

/* A tie goes to the graver class. */
static void count_verdicts(struct hw_group *group)
{
	group->fastest = group->members[0];
	for (size_t i = 0; i < group->member_count; i++) {
		const struct hw_reading *reading = &group->members[i]->reading;

		group->cause_counts[reading->cause]++;
		group->growing_count += reading->growing;
		if (reading->bytes_per_second > group->fastest->reading.bytes_per_second)
			group->fastest = group->members[i];
	}
	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		if (group->cause_counts[cause] > group->cause_counts[group->cause])
			group->cause = cause;
}

static void measure_growth(struct hw_group *group, double *values)
{
	size_t count = 0;

	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i]->reading.cause != HW_INCONCLUSIVE)
			values[count++] = group->members[i]->reading.bytes_per_second;
	group->spreads[HW_ASPECT_GROWTH] = hw_spread_of(values, count);
	group->grows = 2 * group->growing_count > count;

	count = 0;
	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i]->reading.cause != HW_INCONCLUSIVE)
			values[count++] = group->members[i]->reading.least_bytes_per_second;
	group->least_bytes_per_second = hw_spread_of(values, count).median;
}

/* The medians of the terms would not sum to anything, so the ledger is a real instance's. */
static void measure_size(struct hw_group *group, double *values)
{
	const struct hw_instance *below = group->members[(group->member_count - 1) / 2],
				 *above = group->members[group->member_count / 2];

	for (size_t i = 0; i < group->member_count; i++)
		values[i] = hw_instance_bytes(group->members[i]);
	group->spreads[HW_ASPECT_SIZE] = hw_spread_of(values, group->member_count);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		group->ledger[term] =
			(below->reading.ledger[term] + above->reading.ledger[term]) / 2;
	group->shared_bytes = (below->reading.rss_bytes + above->reading.rss_bytes) / 2 -
			      group->spreads[HW_ASPECT_SIZE].median;
}

static void summarise(struct hw_group *group, const struct hw_instance **instances, size_t count,
		      double *values)
{
	*group = (struct hw_group){ .id = instances[0]->group,
				    .instance_count = count,
				    .is_of_age = instances[0]->is_of_age,
				    .members = instances };
	for (size_t i = 0; i < count; i++) {
		group->member_count += instances[i]->is_of_age == group->is_of_age;
		group->process_count += instances[i]->processes;
		values[i] = instances[i]->seconds;
	}
	group->median_seconds = hw_median(values, count);
	group->oldest_seconds = values[count - 1];
	count_verdicts(group);
	measure_growth(group, values);
	measure_size(group, values);
}

static int compare_fastest_first(const void *a, const void *b)
{
	const struct hw_group *one = a, *other = b;

	return HW_ORDER(other->spreads[HW_ASPECT_GROWTH].median,
			one->spreads[HW_ASPECT_GROWTH].median)
		       ?: HW_ORDER(one->id, other->id);
}

int hw_fleet_summarise_groups(struct hw_fleet *fleet)
{
	const struct hw_instance **members = calloc(fleet->instance_count + 1, sizeof(void *));
	double *values = calloc(fleet->instance_count + 1, sizeof *values);
	size_t count = 0;

	fleet->members = members;
	fleet->groups = calloc(fleet->instance_count + 1, sizeof *fleet->groups);
	if (!members || !values || !fleet->groups) {
		free(values);
		return -ENOMEM;
	}
	for (size_t i = 0; i < fleet->instance_count; i++)
		if (fleet->instances[i].processes > 0)
			members[count++] = &fleet->instances[i];
	qsort(members, count, sizeof(void *), compare_members);
	for (size_t first = 0, past = 0; first < count; first = past) {
		while (past < count && members[past]->group == members[first]->group)
			past++;
		summarise(&fleet->groups[fleet->group_count++], members + first, past - first,
			  values);
	}
	qsort(fleet->groups, fleet->group_count, sizeof *fleet->groups, compare_fastest_first);
	free(values);
	return 0;
}
