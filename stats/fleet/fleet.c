/* Chooses the age at which to compare, and runs the steps. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/steps.h"

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0
/* No verdict is reached sooner. */
#define LEAST_SECONDS 1.0
/* A group that has only just started does not hold the others back to their own start-up. */
#define NEWCOMER_SHARE 0.1
/* Nor does an instance with less than this share of the youngest group's age. */
#define STRAGGLER_SHARE 0.5
/* An instance that was asked to run for a time stops about then. */
#define NEARLY 0.95

static const double band_seconds[HW_AGE_BANDS] = {
	0,          2,           5,           10,       30,       MINUTE,   2 * MINUTE,
	5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR,     2 * HOUR, 6 * HOUR, 12 * HOUR,
	DAY,        2 * DAY,     7 * DAY,     14 * DAY, 30 * DAY,
};

double hw_age_band_seconds(uint32_t band)
{
	return band_seconds[band];
}

static uint32_t band_of(double seconds)
{
	uint32_t band = 0;

	while (band + 1 < HW_AGE_BANDS && seconds >= band_seconds[band + 1])
		band++;
	return band;
}

struct age {
	uint32_t group;
	double seconds;
};

static int compare_seconds(const void *one, const void *other)
{
	return HW_ORDER(((const struct age *)one)->seconds, ((const struct age *)other)->seconds);
}

static int compare_groups_then_seconds(const void *one, const void *other)
{
	return HW_ORDER(((const struct age *)one)->group, ((const struct age *)other)->group)
		       ?: compare_seconds(one, other);
}

/* The median age of the youngest group that counts; 0 if nothing is old enough to be judged. */
static double youngest_median(const struct hw_fleet *fleet, struct age *ages)
{
	size_t count = 0, groups = 0, youngest = 0;

	for (size_t i = 0; i < fleet->instance_count; i++)
		if (fleet->instances[i].seconds >= LEAST_SECONDS)
			ages[count++] = (struct age){ fleet->instances[i].group,
						      fleet->instances[i].seconds };
	qsort(ages, count, sizeof *ages, compare_groups_then_seconds);
	for (size_t first = 0, past = 0; first < count; first = past) {
		while (past < count && ages[past].group == ages[first].group)
			past++;
		ages[groups++] = ages[(first + past) / 2];
	}
	qsort(ages, groups, sizeof *ages, compare_seconds);
	while (youngest + 2 < groups &&
	       ages[youngest].seconds < NEWCOMER_SHARE * ages[(youngest + groups) / 2].seconds)
		youngest++;
	return groups ? ages[youngest].seconds : 0;
}

/* The age of the youngest instance that is at least this old; 0 if there is none. */
static double youngest_from(const struct hw_fleet *fleet, double least_seconds)
{
	double youngest = INFINITY;

	for (size_t i = 0; i < fleet->instance_count; i++)
		if (fleet->instances[i].seconds >= least_seconds)
			youngest = fmin(youngest, fleet->instances[i].seconds);
	return isinf(youngest) ? 0 : youngest;
}

static int choose_age(struct hw_fleet *fleet)
{
	fleet->age_seconds =
		fmin(youngest_from(fleet, NEARLY * fleet->asked_seconds), fleet->asked_seconds);
	if (fleet->age_seconds > 0)
		return 0;

	struct age *ages = calloc(fleet->instance_count + 1, sizeof *ages);
	if (!ages)
		return -ENOMEM;
	fleet->age_seconds = youngest_from(
		fleet, fmax(STRAGGLER_SHARE * youngest_median(fleet, ages), LEAST_SECONDS));
	free(ages);
	return 0;
}

static void schedule(const struct hw_fleet *fleet, struct hw_process *process)
{
	const struct hw_instance *instance = &fleet->instances[process->instance];
	double age = fleet->age_seconds > 0 ? fmin(instance->seconds, fleet->age_seconds)
					    : instance->seconds;

	process->wanted =
		age >= process->offset_seconds && age <= process->offset_seconds + process->seconds;
	process->until_seconds = age - process->offset_seconds;
}

int hw_fleet_plan(struct hw_fleet *fleet)
{
	int error = hw_fleet_find_instances(fleet);

	if (!error && !fleet->by_age && !fleet->own_windows)
		error = choose_age(fleet);
	if (error)
		return error;
	for (size_t i = 0; i < fleet->instance_count; i++) {
		struct hw_instance *instance = &fleet->instances[i];

		if (fleet->by_age && fleet->asked_seconds > 0)
			instance->seconds = fmin(instance->seconds, fleet->asked_seconds);
		if (fleet->by_age)
			instance->group = band_of(instance->seconds);
		instance->is_of_age = instance->seconds >= fleet->age_seconds;
	}
	for (size_t i = 0; i < fleet->process_count; i++)
		schedule(fleet, &fleet->processes[i]);
	return 0;
}

int hw_fleet_compare(struct hw_fleet *fleet)
{
	hw_fleet_total_instances(fleet);
	return hw_fleet_total_pss(fleet) ?: hw_fleet_summarise_groups(fleet) ?: hw_fleet_find_differences(fleet);
}

void hw_fleet_free(struct hw_fleet *fleet)
{
	free(fleet->instances);
	free(fleet->groups);
	free(fleet->differences);
	free(fleet->members);
}
