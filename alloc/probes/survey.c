#include "alloc/probes/survey.h"

#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/probes/ages.h"
#include "alloc/probes/census.h"
#include "alloc/sampling/lifetimes.h"

/* For each unit of effort. A random part of the samples stands in for all of them. */
#define MOST_VISITS 12000
#define MOST_QUERIES 3000
#define MOST_PAGE_PROBES 48

#define RUN_SLOTS 16
#define BATCH 64
#define LEAST_WASTE_BYTES 16384
#define LEAST_PROBED_BYTES 16384

struct tally {
	float bytes, age_byte_ticks, oldest_ticks, pinned_bytes, pinned_variance, untouched_bytes;
};

struct query {
	struct hw_sample sample;
	struct tally *tally;
	double scale; /* how many samples this one stands for */
	unsigned shard, size_class;
	uint32_t slot;
};

struct survey {
	const struct hw_survey_job *job;
	struct tally *tallies;
	struct hw_age_tally ages;
	uint32_t now_tick;
	double cohort_bytes[HW_COHORTS];
	double visit_chance, probe_interval_bytes, query_chances[HW_CLASSES];
	size_t query_count;
	struct query queries[BATCH];
};

static struct hw_scratch scratch;

static void plan(struct survey *survey)
{
	const struct hw_heap *heap = survey->job->heap;
	double effort = survey->job->effort, waste = 0, small = 0, large = 0,
	       samples = (double)hw_live_count();

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double bytes = (double)(heap->bins[size_class][HW_BIN_BLOCKS] *
					hw_class_bytes(size_class));

		waste += (double)hw_heap_waste_bytes(heap, size_class);
		*(heap->slabs[size_class][HW_SLAB_REGIONS] ? &small : &large) += bytes;
	}
	survey->visit_chance = MIN(effort * MOST_VISITS / MAX(samples, 1), 1);
	survey->probe_interval_bytes = large / (effort * MOST_PAGE_PROBES);

	/* Each class gets queries in proportion to its waste. */
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double class_waste = (double)hw_heap_waste_bytes(heap, size_class);
		double class_samples = samples *
				       (double)(heap->bins[size_class][HW_BIN_BLOCKS] *
						hw_class_bytes(size_class)) /
				       MAX(small, 1);

		if (class_waste >= LEAST_WASTE_BYTES ||
		    (class_waste > 0 && samples <= effort * MOST_QUERIES))
			survey->query_chances[size_class] =
				samples <= effort * MOST_QUERIES
					? 1
					: MIN((effort * MOST_QUERIES * class_waste / waste + 32) /
						      MAX(class_samples * survey->visit_chance, 1),
					      1);
	}
}

static void answer_queries(struct survey *survey)
{
	void *blocks[BATCH];
	struct hw_slab_use uses[BATCH];
	size_t count = survey->query_count;

	survey->query_count = 0;
	for (size_t i = 0; i < count; i++)
		blocks[i] = hw_pointer(survey->queries[i].sample.address);
	if (count == 0 || !hw_heap_ask_slabs(blocks, uses, count))
		return;

	for (size_t i = 0; i < count; i++) {
		const struct query *query = &survey->queries[i];
		struct hw_sample now;

		/* No lock was held, so the answer counts only if the block was there throughout. */
		if (!hw_live_peek(query->shard, query->slot, &now) ||
		    now.address != query->sample.address ||
		    now.birth_tick != query->sample.birth_tick ||
		    uses[i].regions !=
			    survey->job->heap->slabs[query->size_class][HW_SLAB_REGIONS] ||
		    uses[i].free_regions >= uses[i].regions)
			continue;

		/* A slab's free regions are shared out among the blocks that keep it. */
		double each = (double)(hw_class_bytes(query->size_class) * uses[i].free_regions) /
			      (double)(uses[i].regions - uses[i].free_regions);
		double blocks_stood_for = query->scale * (double)hw_weight_fixed(now.weight) /
					  (1 << HW_WEIGHT_FRACTION_BITS);
		query->tally->pinned_bytes += (float)(each * blocks_stood_for);
		query->tally->pinned_variance +=
			(float)(each * each * blocks_stood_for * (blocks_stood_for - 1));
	}
}

static void probe_pages(struct survey *survey, const struct hw_sample *sample, double bytes,
			struct tally *tally)
{
	double chance = MIN(bytes / MAX(survey->probe_interval_bytes, 1), 1);

	if (hw_uniform(&hw_thread.random) < chance)
		tally->untouched_bytes +=
			(float)(bytes / chance *
				hw_census_untouched_share(survey->job->kernel, sample->address,
							  sample->size));
}

static void visit(struct survey *survey, unsigned shard, uint32_t slot)
{
	struct hw_sample sample;

	if (!hw_live_peek(shard, slot, &sample))
		return;
	const struct hw_bucket *bucket = hw_buckets_at(sample.bucket);
	if (bucket->file_number == 0 || bucket->file_number > survey->job->bucket_count)
		return;

	struct tally *tally = &survey->tallies[bucket->file_number - 1];
	double bytes =
		(double)hw_weight_bytes(sample.weight, MAX(sample.size, 1)) / survey->visit_chance;
	float age_ticks = (float)MAX((int32_t)(survey->now_tick - sample.birth_tick), 0);
	double born_ns = (double)survey->job->age_ns - (double)age_ticks * (1 << HW_TICK_SHIFT);
	survey->cohort_bytes[(size_t)MIN(MAX(born_ns, 0) * HW_COHORTS / (double)survey->job->age_ns,
					 HW_COHORTS - 1)] += bytes;
	hw_ages_add(&survey->ages, bucket->file_number - 1, (int64_t)age_ticks << HW_TICK_SHIFT,
		    bytes);
	tally->bytes += (float)bytes;
	tally->age_byte_ticks += age_ticks * (float)bytes;
	tally->oldest_ticks = MAX(tally->oldest_ticks, age_ticks);

	if (survey->job->kernel && sample.size >= LEAST_PROBED_BYTES)
		probe_pages(survey, &sample, bytes, tally);

	double chance = survey->query_chances[bucket->kind.size_class];
	if (chance == 0 || (chance < 1 && hw_uniform(&hw_thread.random) >= chance))
		return;
	survey->queries[survey->query_count++] = (struct query){
		sample, tally, 1 / (chance * survey->visit_chance), shard, bucket->kind.size_class,
		slot
	};
	if (survey->query_count == BATCH)
		answer_queries(survey);
}

static void write_tally(struct hw_encoder *encoder, uint32_t bucket, const struct tally *tally)
{
	const float tick_ms = (float)(1 << HW_TICK_SHIFT) / HW_MS;
	const uint64_t row[HW_SURVEY_COLUMNS] = {
		[HW_SURVEY_PINNED_BYTES] = (uint64_t)tally->pinned_bytes,
		[HW_SURVEY_PINNED_DEVIATION_BYTES] = (uint64_t)sqrtf(tally->pinned_variance),
		[HW_SURVEY_MEAN_AGE_MS] =
			(uint64_t)(tally->age_byte_ticks / tally->bytes * tick_ms),
		/* Never 0, which is how a bucket that was not seen reads. */
		[HW_SURVEY_OLDEST_AGE_MS] = (uint64_t)(tally->oldest_ticks * tick_ms) + 1,
		[HW_SURVEY_UNTOUCHED_BYTES] = (uint64_t)tally->untouched_bytes,
	};

	hw_encode_row(encoder, HW_TABLE_SURVEY, bucket, row);
}

static void write_cohorts(const struct survey *survey, struct hw_encoder *encoder)
{
	for (unsigned cohort = 0; cohort < HW_COHORTS; cohort++) {
		const uint64_t row[HW_COHORT_COLUMNS] = {
			[HW_COHORT_UNTIL_MS] =
				(uint64_t)(survey->job->age_ns / HW_MS) * (cohort + 1) / HW_COHORTS,
			[HW_COHORT_BYTES] = (uint64_t)survey->cohort_bytes[cohort],
		};

		hw_encode_row(encoder, HW_TABLE_COHORTS, cohort, row);
	}
}

void hw_survey_write(const struct hw_survey_job *job, struct hw_encoder *encoder)
{
	struct survey survey = {
		.job = job,
		.tallies = hw_scratch_open(&scratch, job->bucket_count * sizeof(struct tally)),
		.now_tick = (uint32_t)(hw_now_ns() >> HW_TICK_SHIFT),
	};

	if (!survey.tallies)
		return;
	/* Visits are random, and the host goes on allocating. */
	hw_ages_begin(
		&survey.ages, job->bucket_count,
		(uint32_t)(2 * MIN(hw_live_count() + 256, (size_t)job->effort * MOST_VISITS)));
	plan(&survey);
	for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++) {
		uint32_t slots = hw_live_slots(shard);

		for (uint32_t run = 0; run < slots; run += RUN_SLOTS)
			if (hw_uniform(&hw_thread.random) < survey.visit_chance)
				for (uint32_t slot = run; slot < MIN(run + RUN_SLOTS, slots);
				     slot++)
					visit(&survey, shard, slot);
	}
	answer_queries(&survey);

	hw_encode_numbers(encoder, HW_RECORD_SURVEY, NULL, 0);
	for (uint32_t bucket = 0; bucket < job->bucket_count; bucket++)
		if (survey.tallies[bucket].bytes > 0)
			write_tally(encoder, bucket, &survey.tallies[bucket]);
	hw_scratch_close(&scratch);
	hw_ages_end(&survey.ages, job->age_ns, job->most_ages_bytes, encoder);
	write_cohorts(&survey, encoder);
	hw_lifetimes_write(encoder);
}
