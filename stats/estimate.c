#include "stats/estimate.h"

#include <math.h>
#include <sys/param.h>

/* A greater error is not the sampler's: the two counts were read at different moments. */
#define MOST_DEVIATIONS 3.5
/* A class that might well have had no sample is left alone: only its luck would be corrected. */
#define LEAST_SAMPLES 4
/* The total of the pools is a little older than the samples, so some error stays. */
#define POOL_GAIN 0.9
#define MOST_ROUNDS 32

/* Fits one kind of memory to its total. After an attach, only a part of that is sampled. */
static void fit_total(struct hw_calibration *calibration, const struct hw_replay *replay,
		      enum hw_memory_kind kind, enum hw_gauge total, double gain)
{
	const struct hw_recording *recording = replay->recording;
	double error = (double)replay->gauges[total], variance = 0, parts[HW_CLASSES] = { 0 };

	if (error == 0 || hw_recording_arrival(recording) || replay->gauges[HW_GAUGE_PAUSED_US])
		return;
	for (size_t bucket = 0; bucket < recording->bucket_count; bucket++) {
		const uint64_t *counts = replay->counts[bucket];

		if (recording->buckets[bucket].memory_kind != kind)
			continue;
		error -= (double)counts[HW_COUNT_LIVE_BYTES];
		variance += hw_sampling_variance(counts);
		parts[recording->buckets[bucket].size_class] += hw_sampling_variance(counts);
	}
	if (error * error > MOST_DEVIATIONS * MOST_DEVIATIONS * variance)
		return;
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		if (parts[size_class] == 0)
			continue;
		calibration->variance[size_class] = parts[size_class];
		calibration->correction_bytes[size_class] = error * parts[size_class] / variance;
		calibration->gain[size_class] = gain * parts[size_class] / variance;
	}
}

/*
 * The objects in a collected heap cannot be more than the heap. Each source gives up the excess in
 * proportion to its variance, and what one does not have, the others give in the next round.
 */
static void fit_objects(struct hw_calibration *calibration, const struct hw_replay *replay)
{
	const struct hw_recording *recording = replay->recording;

	for (int round = 0; round < MOST_ROUNDS && replay->gauges[HW_GAUGE_MANAGED_USED]; round++) {
		double excess = -(double)replay->gauges[HW_GAUGE_MANAGED_USED], variance = 0;

		for (size_t id = 0; id < recording->bucket_count; id++) {
			double bytes = recording->buckets[id].memory_kind == HW_MEMORY_MANAGED
					       ? hw_calibrated_bytes(calibration, replay, id)
					       : 0;

			excess += bytes;
			variance += bytes > 0 ? hw_sampling_variance(replay->counts[id]) : 0;
		}
		if (excess < 1 || variance == 0)
			return;
		calibration->objects_cut += excess / variance;
	}
}

void hw_calibrate(struct hw_calibration *calibration, const struct hw_replay *replay)
{
	const struct hw_recording *recording = replay->recording;
	double bytes[HW_CLASSES] = { 0 }, blocks[HW_CLASSES] = { 0 };
	double cached_bytes = (double)replay->gauges[HW_GAUGE_THREAD_CACHE];

	memset(calibration, 0, sizeof *calibration);
	fit_total(calibration, replay, HW_MEMORY_POOLED, HW_GAUGE_POOL_USED, POOL_GAIN);
	fit_objects(calibration, replay);
	/* Between walks, glibc's total may itself follow the samples, so it narrows no interval. */
	if (replay->gauges[HW_GAUGE_WALKED_PERMILLE])
		fit_total(calibration, replay, HW_MEMORY_HEAP, HW_GAUGE_LIVE, 0);
	if (!hw_classes_are_exact(recording))
		return;
	for (size_t bucket = 0; bucket < recording->bucket_count; bucket++) {
		const uint64_t *counts = replay->counts[bucket];
		unsigned size_class = recording->buckets[bucket].size_class;

		if (size_class == 0)
			continue;
		bytes[size_class] += (double)counts[HW_COUNT_LIVE_BYTES];
		blocks[size_class] += (double)counts[HW_COUNT_LIVE_BLOCKS];
		calibration->variance[size_class] += hw_sampling_variance(counts);
	}
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		double variance = calibration->variance[size_class];

		if (variance == 0 || blocks[size_class] == 0)
			continue;

		/* The count includes jemalloc's own blocks, and cached ones: up to 200 for a
		 * thread. */
		double size = (double)hw_class_bytes(size_class),
		       requested = bytes[size_class] / blocks[size_class];
		double doubt = (double)replay->gauges[HW_GAUGE_INTERNAL] / size;
		if (hw_class_bytes(size_class) <= recording->facts[HW_FACT_TCACHE_MAX_BYTES])
			doubt += fmin(cached_bytes / size,
				      200 * (double)replay->gauges[HW_GAUGE_THREAD_COUNT]);
		double most = (double)replay->bins[size_class][HW_BIN_BLOCKS],
		       least = fmax(most - doubt, 0);
		double error = (fmin(fmax(blocks[size_class], least), most) - blocks[size_class]) *
			       requested;

		double expected_samples = most * requested * bytes[size_class] / variance;

		if (expected_samples < LEAST_SAMPLES ||
		    error * error > MOST_DEVIATIONS * MOST_DEVIATIONS * variance)
			continue;
		calibration->correction_bytes[size_class] = error;
		/* Where a class's sizes vary, its count of blocks does not fix its bytes. */
		double left = pow((most - least) * requested / 2, 2) +
			      pow(1 - requested / size, 2) * variance;
		calibration->gain[size_class] = fmax(1 - left / variance, 0);
	}
}

double hw_calibrated_bytes(const struct hw_calibration *calibration, const struct hw_replay *replay,
			   size_t bucket)
{
	const uint64_t *counts = replay->counts[bucket];
	unsigned size_class = replay->recording->buckets[bucket].size_class;
	double bytes = (double)counts[HW_COUNT_LIVE_BYTES];

	if (replay->recording->buckets[bucket].memory_kind == HW_MEMORY_MANAGED)
		bytes -= calibration->objects_cut * hw_sampling_variance(counts);
	else if (calibration->correction_bytes[size_class] != 0)
		bytes += calibration->correction_bytes[size_class] * hw_sampling_variance(counts) /
			 calibration->variance[size_class];
	return MAX(bytes, 0);
}

double hw_calibrated_variance(const struct hw_calibration *calibration, unsigned size_class,
			      double variance)
{
	if (calibration->gain[size_class] == 0)
		return variance;
	return variance *
	       MAX(1 - calibration->gain[size_class] * variance / calibration->variance[size_class],
		   0);
}

double hw_steady_bytes(const struct hw_calibration *calibration, const struct hw_replay *replay,
		       size_t bucket)
{
	enum hw_memory_kind kind = replay->recording->buckets[bucket].memory_kind;

	/* Readings of objects lag behind their heap's size, and a walk corrects at a stroke. */
	if (kind == HW_MEMORY_MANAGED ||
	    (kind == HW_MEMORY_HEAP && !hw_classes_are_exact(replay->recording)))
		return (double)replay->counts[bucket][HW_COUNT_LIVE_BYTES];
	return hw_calibrated_bytes(calibration, replay, bucket);
}

struct hw_interval hw_interval_of(double bytes, double variance)
{
	/* The score interval for a count, which stays honest when there are few samples. */
	const double z = 1.96;
	double weight = bytes > 0 ? variance / bytes : 0, shift = z * z * weight / 2;
	double reach = sqrt(z * z * variance + shift * shift);

	return (struct hw_interval){ fmax(bytes + shift - reach, 0), bytes + shift + reach };
}
