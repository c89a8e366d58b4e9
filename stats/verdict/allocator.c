/* The allocator's own share: freed pages that it keeps, caches, rounding and huge pages. */
#include <math.h>

#include "stats/verdict/inquiry.h"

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

struct rounding {
	const struct hw_inquiry *inquiry;
	double pad_bytes; /* for each large block */
};

/* Rounding on blocks that leak, or are a cache's, is that finding's. */
static double weigh_rounding(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct rounding *rounding = context;
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	unsigned size_class = profile->recording->buckets[id].size_class;
	double each = (double)hw_class_bytes(size_class);

	/* The end of a very large block is never touched. */
	if (rounding->inquiry->claims[hw_profile_call_site_of(profile, id)].cause != HW_HEALTHY ||
	    each > HW_MIB / 4)
		return 0;
	each += profile->recording->slabs[size_class][HW_SLAB_REGIONS] ? 0 : rounding->pad_bytes;
	return fmax(bucket->live_blocks * each - bucket->live_bytes, 0);
}

static void find_rounding(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct rounding rounding = { inquiry,
					   hw_ledger_pad_bytes(HW_FIGURES(&profile->end)) };
	double lost = 0, live = 0, untouched = 0, pad_bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		double weight = weigh_rounding(profile, id, &rounding);

		lost += weight;
		live += weight > 0 ? bucket->live_bytes : 0;
		untouched += weight * bucket->untouched_bytes / fmax(bucket->live_bytes, 1);
		if (weight > 0 &&
		    !profile->recording
			     ->slabs[profile->recording->buckets[id].size_class][HW_SLAB_REGIONS])
			pad_bytes += bucket->live_blocks * rounding.pad_bytes;
	}

	double bytes = hw_resident_part(
		inquiry, fmin(lost - untouched, (double)inquiry->ledger[HW_ROUNDING]));
	if (lost <= HW_ROUNDING_SHARE * (lost + live) ||
	    !hw_is_material(inquiry, bytes, HW_MATERIAL_SHARE))
		return;

	struct hw_finding finding = hw_finding_of_waste(inquiry, HW_ALLOCATOR, HW_SIZE_ROUNDING,
							bytes, 1u << HW_ROUNDING);
	finding.allocator.pad_bytes = pad_bytes;
	hw_finding_rank_sites(inquiry, &finding,
			      &(struct hw_ranking){ weigh_rounding, &rounding, false });
	hw_finding_scale_sites(&finding, bytes / lost);
	hw_finding_add(inquiry, &finding);
}

int hw_find_allocator(struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	const int64_t *ledger = inquiry->ledger;
	double dirty = hw_resident_part(inquiry, dirty_in(verdict->end));

	verdict->moving_dirty_bytes = fmin(dirty, recently_released(inquiry));
	verdict->decaying_dirty_bytes =
		is_decaying(inquiry) ? dirty - verdict->moving_dirty_bytes : 0;

	const struct {
		enum hw_kind kind;
		unsigned terms;
		double bytes, share;
	} accounts[] = {
		{ HW_DIRTY_PAGES, 1u << HW_DIRTY | 1u << HW_MUZZY,
		  dirty - verdict->moving_dirty_bytes - verdict->decaying_dirty_bytes,
		  HW_EXPECTED_SHARE },
		{ HW_THREAD_CACHES, 1u << HW_THREAD_CACHE,
		  hw_resident_part(inquiry, (double)ledger[HW_THREAD_CACHE]), HW_MATERIAL_SHARE },
		/* Where the system always uses them, even an empty heap takes a few. */
		{ HW_UNUSED_HUGE_PAGES, 1u << HW_HUGE_PAGES,
		  (double)ledger[HW_HUGE_PAGES] >= 2 * HW_MATERIAL_BYTES
			  ? (double)ledger[HW_HUGE_PAGES]
			  : 0,
		  HW_MATERIAL_SHARE },
		/* A twentieth of the heap is the metadata that its blocks need. */
		{ HW_ALLOCATOR_METADATA, 1u << HW_METADATA,
		  (double)(ledger[HW_METADATA] + ledger[HW_UNTOUCHED]) -
			  (in_slabs_and_blocks(verdict->end) + dirty) / 20,
		  HW_MATERIAL_SHARE },
	};
	for (size_t i = 0; i < sizeof accounts / sizeof *accounts; i++) {
		if (!hw_is_material(inquiry, accounts[i].bytes, accounts[i].share))
			continue;

		struct hw_finding finding =
			hw_finding_of_waste(inquiry, HW_ALLOCATOR, accounts[i].kind,
					    accounts[i].bytes, accounts[i].terms);
		finding.allocator.still_seconds = still_seconds(inquiry, finding.bytes);
		hw_finding_add(inquiry, &finding);
	}
	find_rounding(inquiry);
	return 0;
}
