#include "stats/report/history.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/report/owners.h"
#include "stats/stretch.h"

#define STRETCHES ((HW_HISTORY_POINTS - 2) / 2)
/* A rate is taken over at least this share of the window, since two points may all but touch. */
#define RATE_SPAN_SHARE 0.02

const char *const hw_track_names[HW_TRACKS] = {
	[HW_TRACK_HEAP_BYTES] = "heap_bytes",
	[HW_TRACK_NON_HEAP_BYTES] = "non_heap_bytes",
	[HW_TRACK_VIRTUAL_BYTES] = "virtual_bytes",
	[HW_TRACK_CONTAINER_BYTES] = "container_bytes",
	[HW_TRACK_TMPFS_BYTES] = "tmpfs_bytes",
	[HW_TRACK_KERNEL_BYTES] = "kernel_bytes",
	[HW_TRACK_SOCKETS_BYTES] = "sockets_bytes",
	[HW_TRACK_PAGE_CACHE_BYTES] = "page_cache_bytes",
	[HW_TRACK_OOM_KILLS] = "oom_kills",
	[HW_TRACK_SURVIVING_BYTES] = "surviving_bytes",
	[HW_TRACK_MANAGED_RESIDENT_BYTES] = "script_resident_bytes",
	[HW_TRACK_MANAGED_USED_BYTES] = "script_used_bytes",
	[HW_TRACK_MANAGED_RETAINED_BYTES] = "script_retained_bytes",
	[HW_TRACK_LOOP_DELAY_SECONDS] = "loop_delay_seconds",
	[HW_TRACK_ALLOCATED_BYTES_PER_SECOND] = "allocated_bytes_per_second",
	[HW_TRACK_OPERATIONS_PER_SECOND] = "operations_per_second",
	[HW_TRACK_MINOR_PAUSE_SHARE] = "minor_pause_share",
	[HW_TRACK_MAJOR_PAUSE_SHARE] = "major_pause_share",
};

struct builder {
	struct hw_history *history;
	const struct hw_profile *profile;
	const struct hw_container *container;
	struct hw_replay replay;
	struct hw_owners *owners;
	double survivors_scale;
};

static void choose_snapshots(struct hw_history *history, const struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile),
				 *snapshot = first + 1;
	double step = (last->seconds - first->seconds) / (int)STRETCHES;

	history->snapshots[history->count++] = first;
	for (; profile->snapshot_count <= HW_HISTORY_POINTS && snapshot < last; snapshot++)
		history->snapshots[history->count++] = snapshot;
	for (int stretch = 1; snapshot < last; stretch++) {
		double until = stretch < STRETCHES ? first->seconds + stretch * step : INFINITY;
		const struct hw_snapshot *least = snapshot, *most = snapshot;

		if (snapshot->seconds > until)
			continue;
		for (; snapshot < last && !(snapshot->seconds > until); snapshot++) {
			least = snapshot->rss_bytes < least->rss_bytes ? snapshot : least;
			most = snapshot->rss_bytes >= most->rss_bytes ? snapshot : most;
		}
		history->snapshots[history->count++] = least < most ? least : most;
		if (least != most)
			history->snapshots[history->count++] = least < most ? most : least;
	}
	if (last > first)
		history->snapshots[history->count++] = last;
}

static double sum_terms(const struct hw_snapshot *snapshot, enum hw_term first, enum hw_term last)
{
	double bytes = 0;

	for (enum hw_term term = first; term <= last; term++)
		bytes += (double)snapshot->ledger[term];
	return bytes;
}

static void take_gauges(const struct builder *builder, size_t point)
{
	const struct hw_snapshot *snapshot = builder->history->snapshots[point];
	const uint64_t *gauges = builder->replay.gauges;
	hw_curve *tracks = builder->history->tracks;
	double charges[HW_CHARGES];
	bool contained = hw_container_charges(builder->container, gauges, charges);

	tracks[HW_TRACK_HEAP_BYTES][point] = sum_terms(snapshot, HW_LIVE, HW_HUGE_PAGES);
	tracks[HW_TRACK_NON_HEAP_BYTES][point] = sum_terms(snapshot, HW_STACKS, HW_FILES);
	tracks[HW_TRACK_VIRTUAL_BYTES][point] = (double)gauges[HW_GAUGE_VIRTUAL] ?: NAN;
	tracks[HW_TRACK_CONTAINER_BYTES][point] =
		contained ? hw_container_usage(&builder->replay, (double)snapshot->rss_bytes) : NAN;
	for (enum hw_charge charge = 0; charge < HW_CHARGE_OTHER_PROCESSES; charge++)
		tracks[HW_TRACK_TMPFS_BYTES + charge][point] = contained ? charges[charge] : NAN;
	tracks[HW_TRACK_OOM_KILLS][point] =
		contained ? (double)gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] : NAN;
	tracks[HW_TRACK_OPERATIONS_PER_SECOND][point] =
		hw_profile_last(builder->profile)->operations > 0 ? snapshot->operations : NAN;
	/* Cohorts are surveyed now and then, and nothing is known of what came after. */
	tracks[HW_TRACK_SURVIVING_BYTES][point] =
		snapshot->seconds <= builder->profile->end.survey_seconds
			? builder->survivors_scale *
				  hw_surviving_bytes(builder->profile->end.cohorts, -1,
						     1e3 * snapshot->seconds)
			: NAN;
}

static void take_script_gauges(const struct builder *builder, size_t point)
{
	const uint64_t *gauges = builder->replay.gauges;
	const struct {
		enum hw_track track;
		enum hw_gauge gauge;
		double unit;
		bool may_be_zero; /* otherwise zero is what stands there until the first reading */
	} readings[] = {
		{ HW_TRACK_MANAGED_RESIDENT_BYTES, HW_GAUGE_MANAGED_RESIDENT, 1, false },
		{ HW_TRACK_MANAGED_USED_BYTES, HW_GAUGE_MANAGED_USED, 1, false },
		{ HW_TRACK_MANAGED_RETAINED_BYTES, HW_GAUGE_MANAGED_RETAINED, 1, false },
		{ HW_TRACK_LOOP_DELAY_SECONDS, HW_GAUGE_MANAGED_MEAN_DELAY_US, 1e-6, true },
		{ HW_TRACK_MINOR_PAUSE_SHARE, HW_GAUGE_MANAGED_MINOR_PAUSE_US, 1e-6, true },
		{ HW_TRACK_MAJOR_PAUSE_SHARE, HW_GAUGE_MANAGED_MAJOR_PAUSE_US, 1e-6, true },
	};

	for (size_t i = 0; i < sizeof readings / sizeof *readings; i++) {
		uint64_t value = gauges[readings[i].gauge];
		bool known =
			value > 0 || (readings[i].may_be_zero && gauges[HW_GAUGE_MANAGED_USED] > 0);

		builder->history->tracks[readings[i].track][point] =
			known ? (double)value * readings[i].unit : NAN;
	}
}

static void take_allocated(const struct builder *builder, size_t point)
{
	const struct hw_profile *profile = builder->profile;
	double bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		const uint64_t *counts = builder->replay.counts[profile->buckets_in_order[i]];

		bytes += (double)counts[HW_COUNT_LIVE_BYTES] + (double)counts[HW_COUNT_FREED_BYTES];
	}
	builder->history->tracks[HW_TRACK_ALLOCATED_BYTES_PER_SECOND][point] = bytes;
}

static void replay_window(struct builder *builder)
{
	const struct hw_history *history = builder->history;

	for (size_t number = 0, point = 0; point < history->count; number++) {
		hw_replay_next(&builder->replay);
		if (number != history->snapshots[point]->number)
			continue;
		take_gauges(builder, point);
		take_script_gauges(builder, point);
		take_allocated(builder, point);
		hw_owners_take(builder->owners, &builder->replay, point++);
	}
}

/* From the end backwards, so that the totals that are still needed are still there. */
static void turn_into_rate(const struct hw_history *history, double *totals)
{
	const struct hw_snapshot *const *snapshots = history->snapshots;
	double span =
		RATE_SPAN_SHARE * (snapshots[history->count - 1]->seconds - snapshots[0]->seconds);

	for (size_t point = history->count - 1; point > 0; point--) {
		size_t earlier = point - 1;

		while (earlier > 0 &&
		       snapshots[point]->seconds - snapshots[earlier]->seconds < span)
			earlier--;
		double seconds = snapshots[point]->seconds - snapshots[earlier]->seconds,
		       change = totals[point] - totals[earlier];
		totals[point] = seconds < span || seconds <= 0 ? NAN
				: change < 0                   ? 0
							       : change / seconds;
	}
	totals[0] = NAN;
}

/* Cohorts are counted from the samples, which the sites' figures have had corrected. */
static double calibration_of_all(const struct hw_profile *profile)
{
	double sampled = 1, calibrated = 1;

	for (size_t id = 0; id < profile->recording->bucket_count; id++) {
		if (!(HW_LIVE_KINDS >> profile->recording->buckets[id].memory_kind & 1))
			continue;
		sampled += (double)profile->end.counts[id][HW_COUNT_LIVE_BYTES];
		calibrated += profile->buckets[id].live_bytes;
	}
	return calibrated / sampled;
}

int hw_history_build(struct hw_history *history, const struct hw_profile *profile,
		     const struct hw_container *container, const struct hw_leaders *leaders)
{
	struct builder builder = { .history = history,
				   .profile = profile,
				   .container = container,
				   .survivors_scale = calibration_of_all(profile),
				   .owners = hw_owners_new(history, profile, leaders) };
	int error = hw_replay_begin(&builder.replay, profile->recording);

	memset(history, 0, sizeof *history);
	if (!builder.owners)
		error = -ENOMEM;
	if (!error) {
		choose_snapshots(history, profile);
		replay_window(&builder);
		for (enum hw_track track = HW_TRACK_FIRST_RATE; track < HW_TRACKS; track++)
			turn_into_rate(history, history->tracks[track]);
	}
	hw_replay_free(&builder.replay);
	hw_owners_free(builder.owners);
	return error;
}
