/* Joins workers to the process that forked them, and totals each family. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/steps.h"

/* Unix time is recorded in whole seconds. */
#define CLOCK_STEP_SECONDS 1.0
/* That, and a last snapshot that may be a second old. */
#define CLOCK_SLACK_SECONDS 2.0
/* A start-up script has children of its own before it becomes the program. */
#define LONGEST_SCRIPT_SECONDS 600
#define ENDING_SHARE 0.1

/* Uptime is the finer clock, but it dates the process, and a recording dates from its last exec. */
static double seconds_between(const struct hw_process *parent, const struct hw_process *child)
{
	double coarse = child->start_unix_seconds - parent->start_unix_seconds;
	double fine = child->start_uptime_seconds - parent->start_uptime_seconds;

	return fabs(fine - coarse) <= CLOCK_STEP_SECONDS ? fine : coarse;
}

static bool overlaps_parent(const struct hw_process *child)
{
	double offset = seconds_between(child->parent, child);

	return offset >= -LONGEST_SCRIPT_SECONDS &&
	       offset <= child->parent->seconds + CLOCK_SLACK_SECONDS;
}

static const struct hw_process *root_of(const struct hw_process *process)
{
	while (process->parent && overlaps_parent(process))
		process = process->parent;
	return process;
}

static void join_families(struct hw_fleet *fleet)
{
	struct hw_process *processes = fleet->processes;

	for (size_t i = 0; i < fleet->process_count; i++) {
		if (root_of(&processes[i]) != &processes[i])
			continue;
		processes[i].instance = fleet->instance_count;
		fleet->instances[fleet->instance_count++] =
			(struct hw_instance){ .root = i, .group = processes[i].group };
	}
	for (size_t i = 0; i < fleet->process_count; i++) {
		const struct hw_process *root = root_of(&processes[i]);

		processes[i].instance = root->instance;
		processes[i].offset_seconds = seconds_between(root, &processes[i]);
	}
}

/* A process's start, or its end. */
struct event {
	size_t instance;
	double seconds;
	bool is_end;
};

static int compare_latest_first(const void *a, const void *b)
{
	const struct event *one = a, *other = b;

	return HW_ORDER(one->instance, other->instance)
		       ?: HW_ORDER(other->seconds, one->seconds)
		       ?: HW_ORDER(other->is_end, one->is_end);
}

/* Workers stop one by one, so a family's age is the last moment at which it was at full strength.
 */
static void date_families(struct hw_fleet *fleet, struct event *events)
{
	size_t alive = 0, most_alive = 0;
	double earliest = 0;

	for (size_t i = 0; i < fleet->process_count; i++) {
		const struct hw_process *process = &fleet->processes[i];

		events[2 * i] = (struct event){ process->instance, process->offset_seconds, false };
		events[2 * i + 1] =
			(struct event){ process->instance,
					process->offset_seconds + process->seconds, true };
	}
	qsort(events, 2 * fleet->process_count, sizeof *events, compare_latest_first);
	for (const struct event *at = events; at < events + 2 * fleet->process_count; at++) {
		if (at == events || at->instance != at[-1].instance) {
			most_alive = 0;
			earliest = at->seconds - fmax(ENDING_SHARE * at->seconds,
						      fmin(CLOCK_SLACK_SECONDS, at->seconds / 2));
		}
		alive = at->is_end ? alive + 1 : alive - 1;
		if (alive > most_alive && at->seconds >= earliest) {
			most_alive = alive;
			fleet->instances[at->instance].seconds = at->seconds;
		}
	}
}

int hw_fleet_find_instances(struct hw_fleet *fleet)
{
	struct event *events = calloc(2 * fleet->process_count + 1, sizeof *events);

	fleet->instances = calloc(fleet->process_count + 1, sizeof *fleet->instances);
	int error = events && fleet->instances ? 0 : -ENOMEM;
	if (!error) {
		join_families(fleet);
		date_families(fleet, events);
	}
	free(events);
	return error;
}

static bool outweighs(const struct hw_share *one, const struct hw_share *other)
{
	return (HW_ORDER(one->amounts[HW_ASPECT_GROWTH], other->amounts[HW_ASPECT_GROWTH])
			?: HW_ORDER(one->amounts[HW_ASPECT_SIZE], other->amounts[HW_ASPECT_SIZE])) >
	       0;
}

void hw_reading_add_share(struct hw_reading *total, const struct hw_share *share)
{
	struct hw_share *least = total->shares;

	for (struct hw_share *held = total->shares; held < total->shares + total->share_count;
	     held++) {
		if (held->key == share->key) {
			held->place = outweighs(share, held) ? share->place : held->place;
			for (enum hw_aspect aspect = 0; aspect < HW_ASPECTS; aspect++)
				held->amounts[aspect] += share->amounts[aspect];
			return;
		}
		least = outweighs(least, held) ? held : least;
	}
	if (total->share_count < HW_FLEET_SITES) {
		total->shares[total->share_count++] = *share;
		return;
	}

	bool displaces = outweighs(share, least);
	total->unlisted_bytes =
		fmax(total->unlisted_bytes, (displaces ? least : share)->amounts[HW_ASPECT_SIZE]);
	if (displaces)
		*least = *share;
}

/* A family has the verdict of the member that matters most: an idle master's says little. */
static bool speaks_before(const struct hw_reading *one, const struct hw_reading *other)
{
	return (HW_ORDER(one->growing, other->growing)
			?: HW_ORDER(one->finding_bytes, other->finding_bytes)
			?: HW_ORDER(other->cause, one->cause)) > 0;
}

static void add_reading(struct hw_instance *instance, const struct hw_reading *reading)
{
	struct hw_reading *total = &instance->reading;

	if (instance->processes++ == 0 || speaks_before(reading, total)) {
		total->cause = reading->cause;
		total->growing = reading->growing;
		total->finding_bytes = reading->finding_bytes;
	}
	total->rss_bytes += reading->rss_bytes;

	total->bytes_per_second += reading->bytes_per_second;
	total->least_bytes_per_second += reading->least_bytes_per_second;
	total->unlisted_bytes += reading->unlisted_bytes;
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		total->ledger[term] += reading->ledger[term];
	for (size_t i = 0; i < reading->share_count; i++)
		hw_reading_add_share(total, &reading->shares[i]);
}

void hw_fleet_total_instances(struct hw_fleet *fleet)
{
	for (size_t i = 0; i < fleet->process_count; i++)
		if (fleet->processes[i].has_reading)
			add_reading(&fleet->instances[fleet->processes[i].instance],
				    &fleet->processes[i].reading);
}

double hw_instance_bytes(const struct hw_instance *instance)
{
	return instance->processes > 1 ? instance->reading.pss_bytes : instance->reading.rss_bytes;
}

const struct hw_share *hw_reading_fastest_share(const struct hw_reading *reading)
{
	const struct hw_share *fastest = reading->shares;

	for (size_t i = 1; i < reading->share_count; i++)
		fastest = outweighs(&reading->shares[i], fastest) ? &reading->shares[i] : fastest;
	return reading->share_count && fastest->amounts[HW_ASPECT_GROWTH] > 0 ? fastest : NULL;
}
