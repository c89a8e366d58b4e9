#include "stats/pinning.h"

#include <math.h>

void hw_pinning_assign(struct hw_profile *profile)
{
	const struct hw_recording *recording = profile->recording;
	double charged[HW_CLASSES] = { 0 }, variance[HW_CLASSES] = { 0 };

	for (size_t id = 0; id < recording->bucket_count; id++) {
		struct hw_bucket_profile *bucket = &profile->buckets[id];
		const uint64_t *survey = hw_replay_survey(&profile->end, id);
		unsigned size_class = recording->buckets[id].size_class;

		/* The survey may be a little old, and a block that is gone pins nothing. */
		double most = bucket->live_blocks *
			      fmax((double)recording->slabs[size_class][HW_SLAB_BYTES] -
					   (double)hw_class_bytes(size_class),
				   0);
		bucket->pinned_bytes = fmin((double)survey[HW_SURVEY_PINNED_BYTES], most);
		bucket->pinned_variance =
			pow(fmin((double)survey[HW_SURVEY_PINNED_DEVIATION_BYTES], most), 2);
		charged[size_class] += bucket->pinned_bytes;
		variance[size_class] += bucket->pinned_variance;
	}
	for (size_t id = 0; id < recording->bucket_count; id++) {
		struct hw_bucket_profile *bucket = &profile->buckets[id];
		unsigned size_class = recording->buckets[id].size_class;

		if (charged[size_class] == 0)
			continue;

		/*
		 * Waste far beyond what the samples saw is pinned by blocks that none of them met,
		 * or by thread caches. Charging it to those that were seen would accuse the
		 * innocent.
		 */
		double plausible =
			2 * hw_interval_of(charged[size_class], variance[size_class]).high;
		double scale = fmin(hw_ledger_class_waste(HW_FIGURES(&profile->end), size_class),
				    plausible) /
			       charged[size_class];
		bucket->pinned_bytes *= scale;
		bucket->pinned_variance *= scale * scale;
	}
}
