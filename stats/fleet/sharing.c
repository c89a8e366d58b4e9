/*
 * A server's memory: the sum of its processes' PSS.
 *
 * PSS is dear to read. A master's may date from before it forked, when it shared nothing, and a
 * very large process has none. Such a process is taken to share what the others do.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/steps.h"

/* Sums over an instance's processes. */
struct tally {
	double worker_count, start_seconds, census_shared_bytes;
	double fresh_count, saved_bytes;
};

static bool is_fresh(const struct hw_process *process, const struct tally *tally)
{
	return process->reading.pss_bytes > 0 &&
	       process->offset_seconds + process->reading.pss_seconds >=
		       tally->start_seconds / fmax(tally->worker_count, 1);
}

static void count_worker(const struct hw_process *process, struct tally *tally)
{
	tally->worker_count++;
	tally->start_seconds += process->offset_seconds;
	tally->census_shared_bytes += process->reading.census_shared_bytes;
}

static double estimate(const struct hw_reading *reading, const struct tally *tally,
		       double processes)
{
	double shared = tally->census_shared_bytes / fmax(tally->worker_count, 1) +
			reading->ledger[HW_FILES];
	double saved = tally->fresh_count > 0 ? tally->saved_bytes / tally->fresh_count
					      : shared * (1 - 1 / processes);

	return fmax(reading->rss_bytes - saved, reading->rss_bytes / processes);
}

int hw_fleet_total_pss(struct hw_fleet *fleet)
{
	const struct hw_process *first = fleet->processes, *past = first + fleet->process_count;
	struct tally *tallies = calloc(fleet->instance_count + 1, sizeof *tallies);

	if (!tallies)
		return -ENOMEM;
	for (const struct hw_process *at = first; at < past; at++)
		if (at->has_reading && at != first + fleet->instances[at->instance].root)
			count_worker(at, &tallies[at->instance]);
	for (const struct hw_process *at = first; at < past; at++) {
		struct tally *tally = &tallies[at->instance];

		if (!at->has_reading || !is_fresh(at, tally))
			continue;
		tally->fresh_count++;
		tally->saved_bytes += at->reading.rss_bytes - at->reading.pss_bytes;
		fleet->instances[at->instance].reading.pss_bytes += at->reading.pss_bytes;
	}
	for (const struct hw_process *at = first; at < past; at++) {
		struct hw_instance *instance = &fleet->instances[at->instance];

		if (!at->has_reading || is_fresh(at, &tallies[at->instance]))
			continue;
		instance->estimated_count++;
		instance->reading.pss_bytes +=
			estimate(&at->reading, &tallies[at->instance], (double)instance->processes);
	}
	free(tallies);
	return 0;
}
