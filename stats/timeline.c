#include "stats/timeline.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/quotas.h"
#include "stats/verdict/parameters.h"

#define LAST_SNAPSHOTS_KEPT 256

struct builder {
	struct hw_timeline *timeline;
	size_t marks_past;
	struct hw_replay replay;
	struct hw_class_totals sampled;
	struct hw_flow flow;
	double sampled_bytes, large_freed_bytes, grown_buffer_bytes;
	uint64_t census;
	int64_t census_gap_bytes;
	double census_managed_bytes;
	bool has_mappings;
	uint64_t denial_count;
	double denial_seconds, denial_rss_bytes;
};

static void count_change(void *context, size_t bucket, const uint64_t *old, const uint64_t *new)
{
	struct builder *builder = context;
	struct hw_bucket_history *history = &builder->timeline->histories[bucket];
	unsigned size_class = builder->replay.recording->buckets[bucket].size_class;
	double live = (double)new[HW_COUNT_LIVE_BYTES],
	       allocations = (double)new[HW_COUNT_LIVE_BLOCKS] + (double)new[HW_COUNT_FREES];

	struct hw_bucket_history before = *history;
	unsigned memory_kind = builder->replay.recording->buckets[bucket].memory_kind;

	*history = (struct hw_bucket_history){
		.allocated_bytes = live + (double)new[HW_COUNT_FREED_BYTES],
		.freed_bytes = (double)new[HW_COUNT_FREED_BYTES],
		.allocations = allocations,
		.peak_bytes = MAX(history->peak_bytes, live),
		.samples = (double)new[HW_COUNT_SAMPLES],
	};
	/* What is left from before an attach is estimated at each walk, and is no flow. */
	if (HW_BLOCK_KINDS >> memory_kind & 1 &&
	    !hw_bucket_is_earlier(builder->replay.recording, bucket)) {
		builder->flow.allocations += allocations - before.allocations;
		builder->flow.allocated_bytes += history->allocated_bytes - before.allocated_bytes;
		builder->flow.frees += (double)new[HW_COUNT_FREES] - (double)old[HW_COUNT_FREES];
		builder->flow.freed_bytes +=
			(double)new[HW_COUNT_FREED_BYTES] - (double)old[HW_COUNT_FREED_BYTES];
	}
	builder->has_mappings |= HW_MAPPED_KINDS >> memory_kind & 1;
	if (HW_LIVE_KINDS >> memory_kind & 1)
		builder->sampled_bytes += live - (double)old[HW_COUNT_LIVE_BYTES];
	if (memory_kind != HW_MEMORY_HEAP)
		return;
	if (builder->replay.recording->buckets[bucket].resized &&
	    hw_class_bytes(size_class) >= 1 << 20)
		builder->grown_buffer_bytes += live - (double)old[HW_COUNT_LIVE_BYTES];
	builder->sampled.bytes[size_class] += live - (double)old[HW_COUNT_LIVE_BYTES];
	builder->sampled.blocks[size_class] +=
		(double)new[HW_COUNT_LIVE_BLOCKS] - (double)old[HW_COUNT_LIVE_BLOCKS];

	if (hw_class_is_large(builder->replay.recording, size_class))
		builder->large_freed_bytes +=
			(double)new[HW_COUNT_FREED_BYTES] - (double)old[HW_COUNT_FREED_BYTES];
}

static bool is_at_limit(const struct hw_replay *replay)
{
	const uint64_t *gauges = replay->gauges;

	return gauges[HW_GAUGE_CGROUP_LIMIT] && gauges[HW_GAUGE_CGROUP_COMMITTED] &&
	       hw_replay_committed_bytes(replay) - (double)gauges[HW_GAUGE_LAZY_FREE] >=
		       HW_FULL_SHARE * (double)gauges[HW_GAUGE_CGROUP_LIMIT] +
			       (double)gauges[HW_GAUGE_CGROUP_SWAP_ROOM];
}

/*
 * Some quotas are too dear to measure, such as that of mappings, and show only as calls that fail.
 * Few of those are seen, so each stands for a while. A call for a vast size says nothing of room.
 */
static void mark_quota(struct builder *builder, struct hw_snapshot *snapshot)
{
	const uint64_t *gauges = builder->replay.gauges;

	if (gauges[HW_GAUGE_DENIAL_COUNT] != builder->denial_count) {
		builder->denial_count = gauges[HW_GAUGE_DENIAL_COUNT];
		builder->denial_seconds = snapshot->seconds;
		builder->denial_rss_bytes = (double)snapshot->rss_bytes;
	}
	snapshot->denial_seconds = builder->denial_seconds;
	snapshot->is_at_quota =
		hw_quota_is_full(hw_fullest_quota(gauges)) ||
		(builder->denial_seconds > snapshot->seconds / 2 &&
		 (double)gauges[HW_GAUGE_DENIED_BYTES] < HW_LEAST_FATAL_BYTES &&
		 (double)snapshot->rss_bytes >= HW_FULL_SHARE * builder->denial_rss_bytes);
	snapshot->is_at_limit = snapshot->is_at_quota || is_at_limit(&builder->replay);
}

/* Where the heap is not read, all growth since a census passes for its waste. V8's is known. */
static void reclaim_for_collector(struct hw_snapshot *snapshot)
{
	int64_t *ledger = snapshot->ledger;
	int64_t bytes = MIN((int64_t)hw_whole(snapshot->managed_resident_bytes -
					      (double)ledger[HW_OTHER_ANONYMOUS]),
			    ledger[HW_DIRTY]);

	ledger[HW_DIRTY] -= bytes;
	ledger[HW_OTHER_ANONYMOUS] += bytes;
}

static int add_snapshot(struct builder *builder, size_t number)
{
	struct hw_timeline *timeline = builder->timeline;
	const struct hw_replay *replay = &builder->replay;

	while (builder->marks_past < replay->recording->mark_count &&
	       replay->recording->marks[builder->marks_past].seconds <= replay->seconds)
		builder->marks_past++;

	struct hw_snapshot snapshot = {
		.number = number,
		.seconds = replay->seconds,
		.peak_rss_bytes = (double)replay->gauges[HW_GAUGE_RSS_PEAK],
		.cpu_seconds = ((double)replay->gauges[HW_GAUGE_CPU_US] -
				(double)replay->gauges[HW_GAUGE_COST_US]) /
			       1e6,
		.flow = builder->flow,
		.marks_past = builder->marks_past,
		.operations = (double)replay->gauges[HW_GAUGE_OPERATION_COUNT],
		.private_bytes = (double)replay->gauges[HW_GAUGE_PRIVATE_DIRTY],
		.shared_bytes = (double)replay->gauges[HW_GAUGE_SHARED_DIRTY],
		.managed_resident_bytes = (double)replay->gauges[HW_GAUGE_MANAGED_RESIDENT],
		.managed_bytes = (double)replay->gauges[HW_GAUGE_MANAGED_USED],
		.tenured_bytes = (double)replay->gauges[HW_GAUGE_MANAGED_USED] -
				 (double)replay->gauges[HW_GAUGE_MANAGED_NEW_SPACE],
		.large_freed_bytes = builder->large_freed_bytes,
		.grown_buffer_bytes = builder->grown_buffer_bytes,
		.spare_bytes = hw_ledger_spare_bytes(HW_FIGURES(replay), &builder->sampled),
		.census = builder->census,
		.has_mappings = builder->has_mappings,
		.heaps_muzzy_bytes = hw_bounded(replay->gauges[HW_GAUGE_MUZZY]),
		.gap_bytes = hw_gap_of(replay->gauges),
		.census_gap_bytes = builder->census_gap_bytes,
		.census_managed_bytes = builder->census_managed_bytes,
		.has_huge_pages = replay->recording->facts[HW_FACT_HUGE_PAGES] ||
				  replay->gauges[HW_GAUGE_HUGE],
		.is_suspended = replay->gauges[HW_GAUGE_SUSPENDED],
	};
	snapshot.rss_bytes =
		hw_ledger_measure(HW_FIGURES(replay), &builder->sampled, snapshot.ledger);
	mark_quota(builder, &snapshot);
	if (hw_replay_seen_as(replay) == HW_ALLOCATOR_PLAIN &&
	    !replay->recording->facts[HW_FACT_RUNTIME])
		reclaim_for_collector(&snapshot);
	snapshot.block_bytes =
		hw_recording_allocator(replay->recording) == HW_ALLOCATOR_GLIBC &&
				!hw_recording_arrival(replay->recording)
			? builder->sampled_bytes
			: (double)(snapshot.ledger[HW_LIVE] + snapshot.ledger[HW_ROUNDING] +
				   snapshot.ledger[HW_THREAD_CACHE]);
	return HW_APPEND(timeline->snapshots, timeline->count, snapshot);
}

static void take_off(int64_t *part, int64_t most, int64_t *absent)
{
	int64_t bytes = MIN(MIN(*part, most), *absent);

	*part -= bytes;
	*absent -= bytes;
}

void hw_snapshot_parts(const struct hw_snapshot *snapshot, int64_t parts[HW_TERMS])
{
	int64_t absent = -(snapshot->ledger[HW_UNTOUCHED] + snapshot->ledger[HW_SWAPPED]);

	memcpy(parts, snapshot->ledger, sizeof snapshot->ledger);
	parts[HW_UNTOUCHED] = parts[HW_SWAPPED] = 0;
	take_off(&parts[HW_ROUNDING], snapshot->spare_bytes, &absent);
	take_off(&parts[HW_METADATA], (int64_t)hw_sparse_part_of((double)parts[HW_METADATA]),
		 &absent);
	for (int turn = HW_LIVE; turn <= HW_METADATA; turn++) {
		int64_t *largest = &parts[HW_LIVE];

		for (enum hw_term term = HW_LIVE; term <= HW_METADATA; term++)
			largest = parts[term] > *largest ? &parts[term] : largest;
		take_off(largest, absent, &absent);
	}
}

static const enum hw_term outside_terms[] = { HW_STACKS, HW_OTHER_ANONYMOUS, HW_PROFILER,
					      HW_MUZZY };
#define OUTSIDE_TERMS (sizeof outside_terms / sizeof *outside_terms)

/* How the gap moved from one census to the next, and each outside term's share in that. */
struct drift {
	double bytes, shares[OUTSIDE_TERMS];
};

static int64_t outside_bytes(const struct hw_snapshot *snapshot, enum hw_term term)
{
	return snapshot->ledger[term] - (term == HW_MUZZY ? snapshot->heaps_muzzy_bytes : 0);
}

static struct drift drift_between(const struct hw_snapshot *earlier,
				  const struct hw_snapshot *later)
{
	struct drift drift = { .bytes = (double)(later->census_gap_bytes -
						 earlier->census_gap_bytes) };

	if (fabs(drift.bytes) < 256 * HW_KIB)
		return (struct drift){ .bytes = 0 };
	for (size_t i = 0; i < OUTSIDE_TERMS; i++) {
		double moved = (double)(outside_bytes(later, outside_terms[i]) -
					outside_bytes(earlier, outside_terms[i]));

		drift.shares[i] = fmin(fmax(moved / drift.bytes, 0), 1);
	}
	return drift;
}

/* A move towards the next census is shared out as that one found; any other, as the last did. */
static void settle(struct hw_snapshot *snapshot, const struct drift *last,
		   const struct drift *coming)
{
	double moved = (double)(snapshot->gap_bytes - snapshot->census_gap_bytes);
	const struct drift *drift = moved * coming->bytes > 0 ? coming : last;

	for (size_t i = 0; i < OUTSIDE_TERMS; i++) {
		int64_t move = MAX((int64_t)(drift->shares[i] * moved),
				   -outside_bytes(snapshot, outside_terms[i]));

		snapshot->ledger[outside_terms[i]] += move;
		snapshot->ledger[HW_UNEXPLAINED] -= move;
	}

	/* A rise that no census has seen the like of may be a mapping's, and not huge pages. */
	int64_t *ledger = snapshot->ledger;
	double unseen =
		fmax(fmin(moved - fmax(drift->bytes, 0), (double)ledger[HW_UNEXPLAINED]), 0);
	/* A collected heap is one that tells its size. */
	double managed = fmin(
		fmax(snapshot->managed_resident_bytes - snapshot->census_managed_bytes, 0), unseen);

	ledger[HW_OTHER_ANONYMOUS] += (int64_t)managed;
	ledger[HW_UNEXPLAINED] -= (int64_t)unseen;
	hw_ledger_settle(ledger, snapshot->has_huge_pages && snapshot->census > 0);
	ledger[HW_UNEXPLAINED] += (int64_t)unseen - (int64_t)managed;
}

/*
 * A collected heap may lose half its size while a census counts it, and take it back unseen. So
 * what is left over is the mappings', as far as that heap has been known to reach.
 */
static void settle_swing(int64_t *ledger, double most_managed_bytes)
{
	int64_t room = MAX((int64_t)most_managed_bytes - ledger[HW_OTHER_ANONYMOUS], 0),
		swing = MAX(MIN(ledger[HW_UNEXPLAINED], room), -ledger[HW_OTHER_ANONYMOUS]);

	ledger[HW_OTHER_ANONYMOUS] += swing;
	ledger[HW_UNEXPLAINED] -= swing;
}

/* Between censuses the gap may move, and it could be the heap's doing or not. */
static void settle_between_censuses(struct hw_timeline *timeline, double most_managed_bytes)
{
	struct hw_snapshot *past = timeline->snapshots + timeline->count;
	struct drift last = { .bytes = 0 };

	for (struct hw_snapshot *snapshot = timeline->snapshots, *next = snapshot;
	     snapshot < past;) {
		while (next < past && next->census == snapshot->census)
			next++;

		struct drift coming = { .bytes = 0 };
		if (next < past && snapshot->census > 0)
			coming = drift_between(snapshot, next);
		for (; snapshot < next; snapshot++) {
			settle(snapshot, &last, &coming);
			settle_swing(snapshot->ledger, most_managed_bytes);
		}
		last = coming.bytes != 0 ? coming : last;
	}
}

int hw_timeline_build(struct hw_timeline *timeline, const struct hw_recording *recording,
		      double from_seconds, double to_seconds, size_t most)
{
	const double *seconds = recording->snapshot_seconds;
	size_t first = 0, past = recording->snapshot_count;
	struct builder builder = { .timeline = timeline };

	*timeline = (struct hw_timeline){ .histories = calloc(recording->bucket_count + 1,
							      sizeof *timeline->histories) };
	while (first < past && seconds[first] < from_seconds)
		first++;
	while (first < past && seconds[past - 1] > to_seconds)
		past--;
	if (first == past)
		return -ERANGE;
	while (timeline->first_mark < recording->mark_count &&
	       recording->marks[timeline->first_mark].seconds < from_seconds)
		timeline->first_mark++;

	int error = hw_replay_begin(&builder.replay, recording)
			    ?: timeline->histories ? 0
						   : -ENOMEM;
	double spacing =
		past - first > most ? (seconds[past - 1] - seconds[first]) / (double)most : 0;
	double next_seconds = 0, peak_bytes = 0, most_managed_bytes = 0;
	const uint64_t *gauges = builder.replay.gauges;
	builder.replay.on_counts = count_change;
	builder.replay.context = &builder;
	for (size_t number = 0; number < recording->snapshot_count && !error; number++) {
		hw_replay_next(&builder.replay);
		most_managed_bytes = fmax(most_managed_bytes,
					  (double)hw_bounded(gauges[HW_GAUGE_MANAGED_RESIDENT]));
		if (gauges[HW_GAUGE_CENSUS_COUNT] != builder.census) {
			builder.census = gauges[HW_GAUGE_CENSUS_COUNT];
			builder.census_gap_bytes = hw_gap_of(gauges);
			builder.census_managed_bytes = (double)gauges[HW_GAUGE_MANAGED_RESIDENT];
		}
		if (number < first || number >= past ||
		    (seconds[number] < next_seconds && past - number > LAST_SNAPSHOTS_KEPT &&
		     (double)gauges[HW_GAUGE_RSS_PEAK] <= 1.01 * peak_bytes))
			continue;
		error = add_snapshot(&builder, number);
		if (number + 1 == past)
			memcpy(timeline->cohorts, builder.replay.cohorts, sizeof timeline->cohorts);
		next_seconds = seconds[number] + spacing;
		peak_bytes = (double)gauges[HW_GAUGE_RSS_PEAK];
	}
	hw_replay_free(&builder.replay);
	if (!error)
		settle_between_censuses(timeline, most_managed_bytes);
	return error;
}

void hw_timeline_free(struct hw_timeline *timeline)
{
	free(timeline->snapshots);
	free(timeline->histories);
}

/* What the program holds on to, which a tear-down gives back. */
static double held_bytes(const struct hw_snapshot *snapshot)
{
	const int64_t *ledger = snapshot->ledger;

	return snapshot->block_bytes +
	       (double)(ledger[HW_STACKS] + ledger[HW_OTHER_ANONYMOUS] + ledger[HW_FILES]);
}

static double held_but_for_files(const struct hw_snapshot *snapshot)
{
	return held_bytes(snapshot) - (double)snapshot->ledger[HW_FILES];
}

static double resident_bytes(const struct hw_snapshot *snapshot)
{
	return (double)snapshot->rss_bytes;
}

static double tenured_bytes(const struct hw_snapshot *snapshot)
{
	return snapshot->tenured_bytes;
}

static double least_fall(double bytes)
{
	return fmax(0.5 * HW_MIB, 0.005 * bytes);
}

/* The top of a fall that ended within `grace` of the last moment, or else the last moment. */
static const struct hw_snapshot *top_of_last_fall(const struct hw_timeline *timeline,
						  double (*bytes)(const struct hw_snapshot *),
						  double grace, double longest)
{
	const struct hw_snapshot *first = timeline->snapshots, *last = first + timeline->count - 1,
				 *top = last;

	while (top > first && last->seconds - top->seconds <= grace &&
	       bytes(top) - bytes(last) < least_fall(bytes(top)))
		top--;
	if (bytes(top) - bytes(last) < least_fall(bytes(top)))
		return last;

	/* It is followed back across brief stalls. */
	for (const struct hw_snapshot *at = top - (top > first);
	     at > first && last->seconds - at->seconds <= longest &&
	     (top - at <= 2 || top->seconds - at->seconds <= grace / 2);
	     at--)
		if (bytes(at) - bytes(top) > fmax(64 * HW_KIB, 0.003 * bytes(at)))
			top = at;
	return top;
}

/* Where a last brief fall to under half began, if that is before `top`; or else `top`. */
static const struct hw_snapshot *top_of_collapse(const struct hw_timeline *timeline,
						 double (*bytes)(const struct hw_snapshot *),
						 double grace, const struct hw_snapshot *top)
{
	const struct hw_snapshot *full = top_of_last_fall(timeline, bytes, grace, grace),
				 *last = &timeline->snapshots[timeline->count - 1];

	return full < top && bytes(full) > 2 * bytes(last) ? full : top;
}

/* A small fall, no deeper than those of the last half of the run, is the heap's usual stir. */
static bool is_usual_fall(const struct hw_timeline *timeline, const struct hw_snapshot *top)
{
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1];
	double fall = held_bytes(top) - held_bytes(last), highest = 0, usual = 0;

	for (const struct hw_snapshot *at = &timeline->snapshots[timeline->count / 2]; at < top;
	     at++) {
		highest = fmax(highest, held_bytes(at));
		usual = fmax(usual, highest - held_bytes(at));
	}
	return fall < held_bytes(top) / 10 && fall < 1.3 * usual;
}

/* The last moment that is no later than `seconds`, or the first. */
static const struct hw_snapshot *snapshot_by(const struct hw_timeline *timeline, double seconds)
{
	const struct hw_snapshot *at = &timeline->snapshots[timeline->count - 1];

	while (at > timeline->snapshots && at->seconds > seconds)
		at--;
	return at;
}

/* In each of the last two eighths before `top`, at a third or more of its pace since warm-up. */
static bool was_still_growing(const struct hw_timeline *timeline, const struct hw_snapshot *top)
{
	double eighth = (top->seconds - timeline->snapshots->seconds) / 8;
	double now = held_bytes(top),
	       before = held_bytes(snapshot_by(timeline, top->seconds - eighth)),
	       earlier = held_bytes(snapshot_by(timeline, top->seconds - 2 * eighth)),
	       rise = now - held_bytes(snapshot_by(timeline, top->seconds - 7 * eighth));

	return rise > now / 10 && fmin(now - before, before - earlier) > rise / 7 / 3;
}

/* The moment from which no more than a share of the fall from `top` was still to come. */
static const struct hw_snapshot *bottom_of_fall(const struct hw_timeline *timeline,
						const struct hw_snapshot *top, double share)
{
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1], *bottom = last;
	double fall = held_bytes(top) - held_bytes(last);

	while (bottom > top && held_bytes(bottom - 1) - held_bytes(last) < share * fall)
		bottom--;
	return bottom;
}

/* Whether the process ended as soon as the fall from `top` had. */
static bool exits_at_once(const struct hw_timeline *timeline, const struct hw_snapshot *top)
{
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1],
				 *bottom = bottom_of_fall(timeline, top, 0.02);
	double soon = fmax(0.1, 0.01 * (last->seconds - timeline->snapshots->seconds));
	/* It may have lived on between sparse snapshots, but hardly if it cut its growth short. */
	return last->seconds - bottom->seconds <= soon &&
	       (last->seconds - (bottom - (bottom > top))->seconds <= 1 + soon ||
		was_still_growing(timeline, top));
}

/* Deleting most of a heap and leaving its slabs behind is no tear-down, if the process lives on. */
static bool is_deletion(const struct hw_timeline *timeline, const struct hw_snapshot *top)
{
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1];

	return (double)(last->ledger[HW_SLAB_WASTE] - top->ledger[HW_SLAB_WASTE]) >
		       fmax(0.4 * (held_bytes(top) - held_bytes(last)), 8 * HW_MIB) &&
	       !exits_at_once(timeline, top);
}

static double made_rate(const struct hw_snapshot *from, const struct hw_snapshot *to)
{
	return (to->flow.allocated_bytes - from->flow.allocated_bytes) /
	       fmax(to->seconds - from->seconds, 1e-3);
}

/* A load that ebbs is no tear-down: the program works on, both during the fall and after it. */
static bool is_ebb(const struct hw_timeline *timeline, const struct hw_snapshot *top)
{
	const struct hw_snapshot *first = timeline->snapshots, *last = first + timeline->count - 1,
				 *bottom = bottom_of_fall(timeline, top, 0.1);

	return last->seconds - bottom->seconds >
		       fmax(0.06 * (last->seconds - first->seconds), 0.5) &&
	       made_rate(top, bottom) > made_rate(first, top) / 4 &&
	       made_rate(bottom, last) > made_rate(first, top) / 20;
}

/* The kernel may take back the pages of a program's code at any moment, and that is no fall. */
static bool let_go_of_files(const struct hw_timeline *timeline, double seconds)
{
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1];
	double most = 0;

	for (const struct hw_snapshot *at = snapshot_by(timeline, last->seconds - seconds);
	     at < last; at++)
		most = fmax(most, (double)at->ledger[HW_FILES]);
	return most - (double)last->ledger[HW_FILES] > 8 * HW_MIB;
}

/* Its ledger does not add up, or has yet to show the mass of frees that the samples have seen. */
static bool is_amid_teardown(const struct hw_snapshot *first, const struct hw_snapshot *at,
			     bool fall_follows)
{
	double usual = (at[-1].flow.freed_bytes - first->flow.freed_bytes) *
		       (at->seconds - at[-1].seconds) / fmax(at[-1].seconds - first->seconds, 1e-3);
	/* A collection frees in masses too, and of few snapshots none can be spared. */
	bool may_be_mixed = fall_follows && at->managed_bytes == 0 && at - first > 20;

	return llabs(at->ledger[HW_UNEXPLAINED]) >
		       llabs(at[-1].ledger[HW_UNEXPLAINED]) + at->rss_bytes / 100 ||
	       (may_be_mixed &&
		at->flow.freed_bytes - at[-1].flow.freed_bytes > 4 * usual + held_bytes(at) / 50);
}

size_t hw_timeline_before_teardown(const struct hw_timeline *timeline)
{
	const struct hw_snapshot *first = timeline->snapshots, *last = first + timeline->count - 1;
	double span = last->seconds - first->seconds;
	double grace = fmin(fmax(0.06 * span, fmin(0.35, 0.12 * span)), 10);
	double longest = fmin(0.35 * span, 600);
	const struct hw_snapshot *top = top_of_last_fall(
		timeline, let_go_of_files(timeline, longest) ? held_bytes : held_but_for_files,
		grace, longest);

	if (is_deletion(timeline, top) || is_ebb(timeline, top))
		return timeline->count;
	if (is_usual_fall(timeline, top))
		top = last;
	/* Threads that end have their arenas purged, which frees nothing that was held. */
	top = top_of_collapse(timeline, resident_bytes, grace, top);
	/* All that a script kept is garbage once it has returned, though its pages stay. */
	top = top_of_collapse(timeline, tenured_bytes, grace, top);

	while (top > first && last - top < 8 && is_amid_teardown(first, top, top < last))
		top--;
	return (size_t)(top - first) + 1;
}
