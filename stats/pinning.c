#include "stats/pinning.h"

#include <math.h>

static double share_still_free(const struct hw_replay *end, enum hw_arena_column column)
{
	double walked_bytes = 0;

	for (size_t arena = 0; arena < HW_ARENAS; arena++)
		walked_bytes += (double)end->arenas[arena][column];
	return hw_share_still_free(
		end->gauges[column == HW_ARENA_DIRTY_BYTES ? HW_GAUGE_DIRTY : HW_GAUGE_SLAB_WASTE],
		walked_bytes);
}

double hw_pinning_class_dirty(const struct hw_profile *profile, unsigned size_class)
{
	return (double)profile->end.bins[size_class][HW_BIN_DIRTY_BYTES] *
	       share_still_free(&profile->end, HW_ARENA_DIRTY_BYTES);
}

struct hw_arena_waste hw_pinning_arena(const struct hw_profile *profile, size_t arena)
{
	const uint64_t *row = profile->end.arenas[arena];
	double dirty_share = share_still_free(&profile->end, HW_ARENA_DIRTY_BYTES);

	return (struct hw_arena_waste){
		(double)row[HW_ARENA_WASTE_BYTES] *
			share_still_free(&profile->end, HW_ARENA_WASTE_BYTES),
		(double)row[HW_ARENA_DIRTY_BYTES] * dirty_share,
		(double)row[HW_ARENA_TOP_BYTES] * dirty_share,
	};
}

/* The survey may be a little old, and a block that is gone pins nothing. */
static double most_pinned(const struct hw_profile *profile, size_t id)
{
	const struct hw_recording *recording = profile->recording;
	unsigned size_class = recording->buckets[id].size_class;

	if (hw_recording_allocator(recording) != HW_ALLOCATOR_JEMALLOC ||
	    recording->buckets[id].memory_kind == HW_MEMORY_POOLED)
		return profile->buckets[id].live_blocks > 0 ? INFINITY : 0;
	return profile->buckets[id].live_blocks *
	       fmax((double)recording->slabs[size_class][HW_SLAB_BYTES] -
			    (double)hw_class_bytes(size_class),
		    0);
}

/*
 * Waste far beyond what the samples saw is pinned by blocks that none of them met, or by thread
 * caches. Charging it to those that were seen would accuse the innocent.
 */
static double scale_to(double exact_bytes, double charged_bytes, double variance)
{
	return charged_bytes > 0
		       ? fmin(exact_bytes, 2 * hw_interval_of(charged_bytes, variance).high) /
				 charged_bytes
		       : 0;
}

void hw_pinning_assign(struct hw_profile *profile)
{
	const struct hw_recording *recording = profile->recording;
	double waste[HW_CLASSES] = { 0 }, dirty[HW_CLASSES] = { 0 }, variance[HW_CLASSES] = { 0 };

	for (size_t id = 0; id < recording->bucket_count; id++) {
		struct hw_bucket_profile *bucket = &profile->buckets[id];
		const uint64_t *survey = hw_replay_survey(&profile->end, id);
		unsigned size_class = recording->buckets[id].size_class;
		double most = most_pinned(profile, id);

		bucket->pinned_bytes = fmin((double)survey[HW_SURVEY_PINNED_BYTES], most);
		bucket->pinned_dirty_bytes =
			fmin((double)survey[HW_SURVEY_PINNED_DIRTY_BYTES], most);
		bucket->pinned_variance =
			pow(fmin((double)survey[HW_SURVEY_PINNED_DEVIATION_BYTES], most), 2);
		waste[size_class] += bucket->pinned_bytes;
		dirty[size_class] += bucket->pinned_dirty_bytes;
		variance[size_class] += bucket->pinned_variance;
	}
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		waste[size_class] = scale_to(
			size_class ? hw_ledger_class_waste(HW_FIGURES(&profile->end), size_class)
				   : (double)hw_pool_waste_of(profile->end.gauges),
			waste[size_class], variance[size_class]);
		dirty[size_class] = scale_to(hw_pinning_class_dirty(profile, size_class),
					     dirty[size_class], variance[size_class]);
	}
	for (size_t id = 0; id < recording->bucket_count; id++) {
		struct hw_bucket_profile *bucket = &profile->buckets[id];
		unsigned size_class = recording->buckets[id].size_class;
		double charged_bytes = bucket->pinned_bytes + bucket->pinned_dirty_bytes;

		bucket->pinned_dirty_bytes *= dirty[size_class];
		bucket->pinned_bytes =
			bucket->pinned_bytes * waste[size_class] + bucket->pinned_dirty_bytes;
		bucket->pinned_variance *= pow(bucket->pinned_bytes / fmax(charged_bytes, 1), 2);
	}
}
