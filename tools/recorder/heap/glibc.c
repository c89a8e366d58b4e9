/* glibc's figures: those of the last walk, moved on by what can be seen at every snapshot. */
#include <math.h>
#include <sys/param.h>

#include "tools/recorder/heap/heap.h"

/* Within so many standard errors, two estimates agree. */
#define AGREEMENT 3
/* Free space that has moved by this share of itself, or of the heap, calls for a walk. */
#define MOVE_SHARE 0.125
#define HEAP_MOVE_SHARE 0.01
#define LEAST_MOVE_BYTES (1 << 20)

/* Of chunks that are in use. */
struct chunks {
	double requested_bytes, header_bytes, chunk_bytes;
};

/* In bytes of chunks. A tiny block's is many times its size, and so is a sample's error. */
struct samples {
	double chunk_bytes, variance, interval_bytes;
	/* The part that shows what sizes are asked for. A class's lone sample may be far too heavy.
	 */
	struct chunks sure;
};

/* The size that a block was asked for with is known only to a sample. */
static struct chunks sum_bins(const struct hw_heap *heap)
{
	struct chunks sums = { 0, 0, 0 };

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		const uint64_t *bin = heap->tables.bins[size_class];

		sums.requested_bytes += (double)bin[HW_BIN_USABLE_BYTES];
		sums.header_bytes += (double)bin[HW_BIN_BLOCKS] * HW_CHUNK_HEADER_BYTES;
	}
	sums.chunk_bytes = sums.requested_bytes + sums.header_bytes;
	return sums;
}

static struct samples sum_samples(const struct hw_heap *heap)
{
	const struct hw_class_totals *totals = &heap->counts->totals;
	double page_ends = (double)heap->map.parameters.mapped_count *
			   (heap->walk.page_end_bytes ?: (double)HW_PAGE_BYTES / 2);
	struct samples samples = { .chunk_bytes = page_ends, .sure.chunk_bytes = page_ends };
	double requested_variance = 0;

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double blocks = totals->blocks[size_class], bytes = totals->bytes[size_class],
		       variance = fmax(heap->counts->variances[size_class], 0);

		if (blocks < 0.5)
			continue;

		double chunk_bytes = blocks * hw_glibc_chunk_bytes(heap->tables.bins[size_class],
								   bytes / blocks);
		/* Of n samples, this leaves out one. */
		double trust = fmax(1 - variance / fmax(bytes * bytes, 1), 0);

		samples.chunk_bytes += chunk_bytes;
		samples.variance += variance * pow(chunk_bytes / fmax(bytes, blocks), 2);
		requested_variance += variance;
		samples.sure.requested_bytes += trust * bytes;
		samples.sure.header_bytes += trust * blocks * HW_CHUNK_HEADER_BYTES;
		samples.sure.chunk_bytes += trust * chunk_bytes;
	}
	samples.interval_bytes = (double)HW_LOAD(heap->view->header->interval_bytes) *
				 sqrt((samples.variance + 1) / (requested_variance + 1));
	return samples;
}

/*
 * What the samples have not met is taken to be like the walk's chunks. Otherwise the first samples
 * of small blocks would turn a part of all that was live into headers and rounding at once.
 */
static struct chunks sum_all_chunks(const struct hw_heap *heap, struct chunks sampled,
				    double used_bytes)
{
	struct chunks walked = sum_bins(heap);
	double scale = fmax(used_bytes - sampled.chunk_bytes, 0) / fmax(walked.chunk_bytes, 1);
	double spare_bytes =
		walked.header_bytes / HW_CHUNK_HEADER_BYTES * (HW_CHUNK_ALIGNMENT - 1) / 2;

	sampled.requested_bytes += scale * fmax(walked.requested_bytes - spare_bytes, 0);
	sampled.header_bytes += scale * walked.header_bytes;
	sampled.chunk_bytes += scale * walked.chunk_bytes;
	return sampled;
}

static struct hw_heap_baseline take_stock(const struct hw_heap *heap, const struct samples *samples,
					  const uint64_t gauges[HW_GAUGES])
{
	return (struct hw_heap_baseline){
		.footprint_bytes = (double)heap->map.footprint_bytes,
		.mapped_bytes = (double)heap->map.parameters.mapped_bytes,
		.resident_bytes = hw_heap_resident_bytes(gauges),
		.sampled_bytes = samples->chunk_bytes,
		.variance = samples->variance,
		.sample_count = (double)gauges[HW_GAUGE_SAMPLE_COUNT],
	};
}

/*
 * The footprint is exact, and follows what is used as long as the free space stays as it was. The
 * samples follow it always, but with noise. So the first is believed unless the second denies it.
 */
static double reconcile(double by_footprint, double by_samples, double variance)
{
	double excess = fabs(by_footprint - by_samples) / (AGREEMENT * sqrt(variance) + 1);

	return by_samples + (by_footprint - by_samples) * fmin(fmax(2 - excess, 0), 1);
}

static double estimate_used(const struct hw_heap *heap, const struct hw_heap_baseline *now,
			    double interval)
{
	const struct hw_heap_baseline *then = &heap->baseline;
	double by_samples = then->used_bytes + now->sampled_bytes - then->sampled_bytes,
	       by_footprint = then->used_bytes + now->footprint_bytes - then->footprint_bytes;
	double variance =
		fmin(now->variance + then->variance + interval * interval,
		     2 * fmax(now->sample_count - then->sample_count, 0) * interval * interval);

	return reconcile(by_footprint, by_samples, variance);
}

/*
 * Samples cannot tell how many older blocks are freed, so a rise of theirs may be none. But what
 * they have fallen by was freed for certain, whether or not the footprint shows it.
 */
static double follow_footprint(struct hw_heap *heap, const struct hw_heap_baseline *now)
{
	const struct hw_heap_baseline *then = &heap->baseline, *summit = &heap->summit;
	double mapped = now->mapped_bytes - then->mapped_bytes,
	       rest = now->footprint_bytes - then->footprint_bytes - mapped;
	double used = then->used_bytes + mapped + heap->used_share * rest;

	if (now->sampled_bytes >= summit->sampled_bytes) {
		heap->summit = *now;
		heap->summit.used_bytes = used;
		return used;
	}

	double by_samples = now->sampled_bytes + fmax(summit->used_bytes - summit->sampled_bytes,
						      then->used_bytes - then->sampled_bytes);
	return fmin(used, reconcile(used, by_samples, summit->variance + now->variance));
}

static void learn_used_share(struct hw_heap *heap, const struct hw_heap_baseline *now, double used)
{
	const struct hw_heap_baseline *then = &heap->baseline;
	double mapped = now->mapped_bytes - then->mapped_bytes,
	       rest = now->footprint_bytes - then->footprint_bytes - mapped;

	if (then->footprint_bytes > 0 && rest > (double)LEAST_MOVE_BYTES / 4)
		heap->used_share = fmin(fmax((used - then->used_bytes - mapped) / rest, 0), 1);
}

/* Only RSS shows a trim, or whether free space that is reused had pages behind it. */
static double fit_free(struct hw_heap *heap, const struct hw_heap_baseline *now)
{
	const struct hw_heap_baseline *then = &heap->baseline;
	const struct hw_heap_sums *walked = &heap->walk.sums;
	double before = walked->waste + walked->dirty, taken = heap->used_bytes - then->used_bytes,
	       opened = now->footprint_bytes - then->footprint_bytes - taken;
	double top = (double)heap->map.top_bytes, expected = fmax(before + opened, 0);
	double least = fmin(expected, before - fmax(taken, 0)) -
		       fmax(then->resident_bytes - now->resident_bytes, 0);
	double most = fmin(before + fmax(opened, 0), now->footprint_bytes - heap->used_bytes) + top;
	double fit =
		now->resident_bytes + then->untouched_bytes - heap->used_bytes - walked->cached;
	double bytes = fmax(fmin(fmax(fit, least), most), 0);

	heap->fitted_bytes = (int64_t)(bytes - expected);
	/* Free space that was used and freed again is as much as before, but lies otherwise. */
	heap->least_free_bytes = fmin(heap->least_free_bytes, bytes);
	heap->wants_walk = fmax(fabs(bytes - before),
				fmax(fabs(fit - before), bytes - heap->least_free_bytes) / 2) >
			   fmax(fmax(MOVE_SHARE * before, HEAP_MOVE_SHARE * now->resident_bytes),
				LEAST_MOVE_BYTES);
	return bytes;
}

static void set_parameters(const struct hw_heap_map *map, uint64_t gauges[HW_GAUGES])
{
	gauges[HW_GAUGE_ARENA_COUNT] = map->arena_count;
	gauges[HW_GAUGE_ARENA_LIMIT] = map->parameters.arena_max;
	gauges[HW_GAUGE_MAPPED_BLOCKS] = map->parameters.mapped_bytes;
	gauges[HW_GAUGE_MMAP_THRESHOLD] = map->parameters.mmap_threshold;
	gauges[HW_GAUGE_TRIM_THRESHOLD] = map->parameters.trim_threshold;
	gauges[HW_GAUGE_THRESHOLDS_ARE_FIXED] = map->parameters.thresholds_are_fixed;
}

void hw_glibc_fit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES])
{
	if (!heap->map.is_known) {
		hw_plain_fit(heap, gauges);
		return;
	}

	const struct samples samples = sum_samples(heap);
	const struct hw_heap_baseline now = take_stock(heap, &samples, gauges);
	const struct hw_heap_sums *walked = &heap->walk.sums;
	double estimate = heap->arrival ? follow_footprint(heap, &now)
					: estimate_used(heap, &now, samples.interval_bytes);
	double used = heap->used_bytes =
		fmin(fmax(estimate, now.mapped_bytes), now.footprint_bytes);
	const struct chunks chunks =
		heap->arrival ? sum_bins(heap) : sum_all_chunks(heap, samples.sure, used);
	double free = fit_free(heap, &now);
	double scale = used / fmax(chunks.chunk_bytes, 1);
	/* Until a walk says otherwise, new free space is whole pages, and those go first. */
	double waste = fmin(walked->waste, free);

	gauges[HW_GAUGE_LIVE] =
		hw_whole(chunks.requested_bytes > 0 ? scale * chunks.requested_bytes : used);
	gauges[HW_GAUGE_METADATA] = hw_whole(scale * chunks.header_bytes);
	gauges[HW_GAUGE_ROUNDING] =
		hw_whole(used - (double)(gauges[HW_GAUGE_LIVE] + gauges[HW_GAUGE_METADATA]));
	gauges[HW_GAUGE_THREAD_CACHE] = hw_whole(walked->cached);
	gauges[HW_GAUGE_SLAB_WASTE] = hw_whole(waste);
	gauges[HW_GAUGE_DIRTY] = hw_whole(free - waste);
	gauges[HW_GAUGE_UNWALKED] = hw_whole(free - heap->least_free_bytes);
	gauges[HW_GAUGE_UNTRIMMABLE] = hw_whole(fmin(walked->untrimmable, free - waste));
	gauges[HW_GAUGE_ACTIVE] = gauges[HW_GAUGE_LIVE] + gauges[HW_GAUGE_ROUNDING] +
				  gauges[HW_GAUGE_THREAD_CACHE] + gauges[HW_GAUGE_SLAB_WASTE];
	gauges[HW_GAUGE_WALKED_PERMILLE] = hw_whole(ceil(1000 * heap->walk.covered));
	gauges[HW_GAUGE_WALK_ERROR] = hw_whole(heap->walk.error_bytes);
	gauges[HW_GAUGE_WALK_BREAK_COUNT] = heap->walk.break_count;
	set_parameters(&heap->map, gauges);
}

void hw_heap_measure(struct hw_heap *heap, const struct hw_walk_job *job,
		     uint64_t gauges[HW_GAUGES])
{
	struct hw_heap_sums *sums = &heap->walk.sums;
	double last_error = heap->walk.covered ? heap->walk.error_bytes : INFINITY;

	if (!hw_heap_walk(&heap->walk, &heap->tables, &heap->map, job))
		return;
	if (heap->walk.is_in_pieces) {
		heap->map.is_known = false;
		hw_plain_fit(heap, gauges);
		return;
	}

	/* Where little of a heap is used, a short walk knows less of that part than the samples do.
	 */
	const struct samples samples = sum_samples(heap);
	struct hw_heap_baseline now = take_stock(heap, &samples, gauges);
	double walked = sums->used + (double)heap->map.parameters.mapped_bytes,
	       variance = pow(heap->walk.error_bytes, 2), interval = samples.interval_bytes;
	double gain = gauges[HW_GAUGE_PAUSED_US] || heap->arrival
			      ? 0
			      : variance / (variance + now.variance + interval * interval + 1),
	       best = walked + gain * (now.sampled_bytes - walked);
	heap->walk.error_bytes = sqrt(variance * (1 - gain));

	/* A sampled walk's own noise must not look like growth, so a good estimate is only bounded.
	 */
	bool was_good = heap->arrival
				? isfinite(last_error)
				: !heap->wants_walk && last_error < 2 * heap->walk.error_bytes;
	/* One that has seen most of the heap knows better than any estimate. */
	double error = was_good && heap->walk.covered < 0.75
			       ? (AGREEMENT - 1) * heap->walk.error_bytes
			       : 0;
	double used = fmin(fmax(heap->used_bytes, best - error), best + error);
	double scale = fmax(sums->free + walked - used, 0) / fmax(sums->free, 1);
	if (sums->free > fabs(walked - used)) {
		sums->waste *= scale;
		sums->dirty = sums->untrimmable + (sums->dirty - sums->untrimmable) * scale;
	} else {
		/* Too little free space was met to go by. What is not used is still the heap's. */
		sums->dirty += fmax(walked - used, 0);
	}
	learn_used_share(heap, &now, used);
	heap->least_free_bytes = INFINITY;
	heap->baseline = now;
	heap->baseline.used_bytes = used;
	heap->baseline.untouched_bytes = fmax(
		used + sums->cached + sums->waste + sums->dirty - heap->baseline.resident_bytes, 0);
	heap->summit = heap->baseline;
	hw_glibc_fit(heap, gauges);
}
