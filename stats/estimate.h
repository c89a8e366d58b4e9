/*
 * stats/estimate.h: sharpens the samples' estimates with the totals that are known.
 *
 * jemalloc counts the blocks in each size class. The samples' error in that count is shared out
 * among the class's buckets in proportion to their variance, which is the best linear correction.
 * A site with a class to itself becomes exact, but for the blocks in thread caches.
 * Other heaps have one total, and its error is shared out in the same way.
 */
#pragma once
#include "stats/recording/reader.h"

struct hw_calibration {
	double variance[HW_CLASSES]; /* of the samples' estimate, in bytes squared */
	double correction_bytes[HW_CLASSES];
	double gain[HW_CLASSES]; /* the share of that variance that jemalloc's count removes */
	double objects_cut; /* from a source of collected objects, for each unit of its variance */
};

/* Only jemalloc counts its blocks at every snapshot. */
static inline bool hw_classes_are_exact(const struct hw_recording *recording)
{
	return hw_recording_allocator(recording) == HW_ALLOCATOR_JEMALLOC;
}

void hw_calibrate(struct hw_calibration *calibration, const struct hw_replay *replay);
/* A bucket's live bytes. */
double hw_calibrated_bytes(const struct hw_calibration *calibration, const struct hw_replay *replay,
			   size_t bucket);
/* The same for a trend, without the corrections that would put steps in it. */
double hw_steady_bytes(const struct hw_calibration *calibration, const struct hw_replay *replay,
		       size_t bucket);
/* What is left of the variance of a group of buckets in one class. */
double hw_calibrated_variance(const struct hw_calibration *calibration, unsigned size_class,
			      double variance);

static inline double hw_sampling_variance(const uint64_t counts[HW_COUNTS])
{
	return (double)counts[HW_COUNT_DEVIATION_BYTES] * (double)counts[HW_COUNT_DEVIATION_BYTES];
}

struct hw_interval {
	double low, high;
};

/* The range that holds the truth 95 times in 100. */
struct hw_interval hw_interval_of(double bytes, double variance);
