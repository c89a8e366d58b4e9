/* Free pages that the allocator keeps, and why it does. */
#include <math.h>

#include "stats/pinning.h"
#include "stats/verdict/inquiry.h"

static double in_use(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->ledger[HW_LIVE] + snapshot->ledger[HW_ROUNDING] +
			snapshot->ledger[HW_METADATA]);
}

static double in_slabs_and_blocks(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->ledger[HW_LIVE] + snapshot->ledger[HW_ROUNDING] +
			snapshot->ledger[HW_SLAB_WASTE]);
}

static double dirty_in(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->ledger[HW_DIRTY] + snapshot->ledger[HW_MUZZY]);
}

/* The snapshot that long before the last, and at least two before it. */
static const struct hw_snapshot *snapshot_before(const struct hw_profile *profile, double seconds)
{
	const struct hw_snapshot *last = hw_profile_last(profile), *snapshot = last;

	while (snapshot > profile->snapshots &&
	       (last - snapshot < 2 || last->seconds - snapshot->seconds < seconds))
		snapshot--;
	return snapshot;
}

/* How many bytes of pages the heap has let go of lately, and so may soon want again. */
static double recently_released(const struct hw_inquiry *inquiry)
{
	const struct hw_trend *motion = &inquiry->motion;
	const struct hw_finding *leak = hw_verdict_finding(inquiry->verdict, HW_LEAK);
	const struct hw_snapshot *last = hw_profile_last(inquiry->profile);
	double recent = fmax(HW_LEAST_EPISODE_SHARE * inquiry->seconds, motion->period_seconds);
	double highest = in_slabs_and_blocks(last), lowest = highest;

	/* A growing buffer leaves its old self behind at each step. */
	if (leak && leak->kind == HW_GROWING_BUFFER)
		recent = inquiry->seconds / 2;
	/* jemalloc would have purged what is older, had the process not been idle. */
	const struct hw_snapshot *first =
		snapshot_before(inquiry->profile, fmin(recent, HW_AMPLE_SECONDS / 3));
	for (const struct hw_snapshot *snapshot = first; snapshot < last; snapshot++) {
		highest = fmax(highest, in_slabs_and_blocks(snapshot));
		lowest = fmin(lowest, in_slabs_and_blocks(snapshot));
	}
	/* Waves that are still coming leave pages behind at every ebb, and do not reuse them all.
	 */
	if ((motion->falls > 1 || motion->risen_bytes > motion->swing_bytes / 4) &&
	    motion->falls > 0 && highest - lowest > motion->swing_bytes / 4)
		return 2 * motion->swing_bytes * motion->falls;
	return 1.5 * (highest - in_slabs_and_blocks(last)) +
	       2 * (last->large_freed_bytes - first->large_freed_bytes);
}

/* jemalloc purges as it is called, so in a busy process dirty pages are only on their way out. */
static bool is_decaying(const struct hw_inquiry *inquiry)
{
	const struct hw_snapshot *last = hw_profile_last(inquiry->profile);
	const struct hw_snapshot *before =
		snapshot_before(inquiry->profile, fmin(HW_LEAST_EPISODE_SHARE * inquiry->seconds,
						       HW_AMPLE_SECONDS / 3));
	double purged = fmin(dirty_in(before) - dirty_in(last),
			     (double)(before->rss_bytes - last->rss_bytes));

	/* At this pace they would be gone within the minute. */
	return purged * HW_AMPLE_SECONDS > dirty_in(last) * (last->seconds - before->seconds);
}

static double still_seconds(const struct hw_inquiry *inquiry, double dirty)
{
	const struct hw_snapshot *last = hw_profile_last(inquiry->profile), *snapshot = last;

	while (snapshot > inquiry->profile->snapshots &&
	       fabs(in_slabs_and_blocks(snapshot - 1) - in_slabs_and_blocks(last)) < dirty / 10)
		snapshot--;
	return last->seconds - snapshot->seconds;
}

/* What was in use at its highest since then, with the peaks that fell between snapshots. */
static double highest_in_use(const struct hw_profile *profile, double from_seconds)
{
	double highest = 0;

	for (const struct hw_snapshot *snapshot = hw_profile_last(profile);
	     snapshot >= profile->snapshots && snapshot->seconds >= from_seconds; snapshot--)
		highest = fmax(highest, in_use(snapshot));
	for (size_t point = 0; point < profile->point_count; point++)
		if (profile->points[point]->seconds >= from_seconds)
			highest = fmax(highest, in_use(profile->points[point]) +
							profile->point_excess_bytes[point]);
	return highest;
}

double hw_recently_needed(const struct hw_inquiry *inquiry)
{
	const struct hw_trend *motion = &inquiry->motion;
	double recent = fmax(fmin(HW_LEAST_EPISODE_SHARE * inquiry->seconds, HW_AMPLE_SECONDS / 3),
			     motion->falls > 1 ? HW_PAUSE_FACTOR * motion->period_seconds : 0);

	return highest_in_use(inquiry->profile,
			      snapshot_before(inquiry->profile, recent)->seconds) -
	       in_use(inquiry->verdict->end);
}

static struct hw_arena_facts measure_arenas(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const uint64_t *gauges = profile->end.gauges;
	double dirty = dirty_in(inquiry->verdict->end), page_bytes = 0;
	struct hw_arena_facts facts = {
		.trimmable_bytes = fmax(dirty - (double)gauges[HW_GAUGE_UNTRIMMABLE], 0),
		.needed_bytes = highest_in_use(profile, 0),
	};

	for (size_t arena = 0; arena < HW_ARENAS; arena++) {
		struct hw_arena_waste waste = hw_pinning_arena(profile, arena);
		double bytes = waste.dirty_bytes;

		facts.holding_count += bytes > dirty / (2 * HW_ARENAS) && bytes > HW_MIB;
		facts.largest_bytes = fmax(facts.largest_bytes, bytes);
		facts.top_bytes += waste.top_bytes;
	}
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		unsigned size_class = profile->recording->buckets[id].size_class;

		page_bytes += profile->buckets[id].live_blocks *
			      (double)profile->recording->facts[HW_FACT_PAGE_BYTES];
		if (hw_class_is_large(profile->recording, size_class) &&
		    hw_class_bytes(size_class - 1) < gauges[HW_GAUGE_MMAP_THRESHOLD])
			facts.large_bytes +=
				profile->buckets[id].peak_bytes - profile->buckets[id].live_bytes;
	}
	/* A live block can keep about one page's worth of free space. */
	facts.unsure_bytes = fmin(fmin((double)gauges[HW_GAUGE_UNWALKED], dirty), page_bytes);
	return facts;
}

/* Of the reasons that hold, it is the one whose remedy gives back the most. */
static enum hw_kind why_glibc_keeps(const struct hw_inquiry *inquiry,
				    const struct hw_arena_facts *facts)
{
	const uint64_t *gauges = inquiry->profile->end.gauges;
	double dirty = dirty_in(inquiry->verdict->end);

	if (!gauges[HW_GAUGE_THRESHOLDS_ARE_FIXED] &&
	    gauges[HW_GAUGE_MMAP_THRESHOLD] > HW_FIRST_MMAP_THRESHOLD &&
	    fmax(facts->top_bytes, facts->large_bytes) > dirty / 2)
		return HW_MMAP_THRESHOLD;
	/* One arena would have had to hold only what all of them needed at once. */
	if (facts->largest_bytes < dirty / 2 &&
	    facts->needed_bytes - in_use(inquiry->verdict->end) < dirty / 2)
		return HW_STRANDED_ARENAS;
	return HW_DIRTY_PAGES;
}

static double weigh_held_down(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].pinned_dirty_bytes;
}

/* Where the heap cannot be read, its waste is what RSS has beyond the samples' estimate. */
static double least_waste(const struct hw_inquiry *inquiry, double bytes)
{
	const struct hw_profile *profile = inquiry->profile;
	double variance = pow(inquiry->verdict->mean_interval_bytes, 2);

	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++)
		variance += hw_sampling_variance(profile->end.counts[bucket]);
	/* It has the rounding in it too, which is a part of the live bytes in any allocator. */
	return bytes - HW_STANDARD_ERRORS * sqrt(variance) -
	       HW_ROUNDING_SHARE * (double)inquiry->ledger[HW_LIVE];
}

int hw_find_dirty(struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	enum hw_allocator seen_as = hw_profile_seen_as(inquiry->profile);
	bool decays = seen_as == HW_ALLOCATOR_JEMALLOC;
	/* What the program itself has given up is no doing of the allocator's. */
	double given_up = seen_as == HW_ALLOCATOR_PLAIN
				  ? 0
				  : (double)inquiry->ledger[HW_MUZZY] -
					    (double)verdict->end->heaps_muzzy_bytes;
	double dirty = hw_resident_part(inquiry, dirty_in(verdict->end) - fmax(given_up, 0));

	/* Without decay, free pages are on the move only as far as the heap has lately needed them.
	 */
	verdict->moving_dirty_bytes =
		fmin(dirty, decays ? recently_released(inquiry) : hw_recently_needed(inquiry));
	verdict->decaying_dirty_bytes = seen_as != HW_ALLOCATOR_GLIBC && is_decaying(inquiry)
						? dirty - verdict->moving_dirty_bytes
						: 0;
	dirty -= verdict->moving_dirty_bytes + verdict->decaying_dirty_bytes;
	if (!hw_is_material(inquiry,
			    seen_as == HW_ALLOCATOR_PLAIN ? least_waste(inquiry, dirty) : dirty,
			    HW_EXPECTED_SHARE))
		return 0;

	struct hw_finding finding = hw_finding_of_waste(inquiry, HW_ALLOCATOR, HW_DIRTY_PAGES,
							dirty, 1u << HW_DIRTY | 1u << HW_MUZZY);
	finding.allocator.still_seconds = still_seconds(inquiry, dirty);
	if (seen_as == HW_ALLOCATOR_PLAIN) {
		finding.kind = HW_UNDIVIDED_WASTE;
		finding.confidence = HW_MEDIUM;
	} else if (seen_as == HW_ALLOCATOR_GLIBC) {
		finding.allocator.arenas = measure_arenas(inquiry);
		finding.kind = why_glibc_keeps(inquiry, &finding.allocator.arenas);
		if (finding.allocator.arenas.unsure_bytes > dirty / 2)
			finding.confidence = HW_LOW;
		else
			finding.allocator.arenas.unsure_bytes = 0;
		hw_finding_rank_sites(
			inquiry, &finding,
			&(struct hw_ranking){ weigh_held_down, .weighs_pinning = true });
		hw_finding_scale_sites(&finding, dirty / dirty_in(verdict->end));
	}
	hw_finding_add(inquiry, &finding);
	return 0;
}
