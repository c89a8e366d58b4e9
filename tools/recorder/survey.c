#include "tools/recorder/survey.h"

#include <stdlib.h>
#include <sys/param.h>

#include "stats/format/poisson.h"
#include "tools/recorder/ages.h"
#include "tools/recorder/census.h"
#include "tools/recorder/counts.h"

/* For each unit of effort. A random part of the witnesses stands in for all of them. */
#define MOST_VISITS 12000
#define MOST_PAGE_PROBES 48
#define LEAST_PROBED_BYTES 16384

struct tally {
	float bytes, age_byte_ticks, oldest_ticks;
	/* Of the blocks that may be probed: all of them, and two estimates from those that were. */
	float large_bytes, probed_bytes, untouched_bytes;
	/* Over the samples that were asked after. */
	float pinned_bytes, pinned_squares, pinned_square_blocks;
};

struct survey {
	const struct hw_survey_job *job;
	struct tally *tallies; /* by the host's bucket */
	struct hw_age_tally ages;
	uint32_t now_tick, probe_count;
	uint16_t reading_number;
	double cohort_bytes[HW_COHORTS];
	double visit_chance, probe_interval_bytes;
	double blocks[HW_CLASSES], asked_blocks[HW_CLASSES];
	struct hw_pool_arena *arenas;
	size_t arena_count;
};

static uint64_t random_state;

static double large_bytes_of(const struct hw_class_totals *totals)
{
	double bytes = 0;

	for (unsigned size_class = hw_class_of(LEAST_PROBED_BYTES); size_class < HW_CLASSES;
	     size_class++)
		bytes += totals->bytes[size_class];
	return bytes;
}

/* A slab's free regions are shared out among the blocks that keep it. */
static void add_slab(struct survey *survey, const struct hw_witness *witness, unsigned size_class,
		     double blocks, struct tally *tally)
{
	uint64_t regions = survey->job->heap->slabs[size_class][HW_SLAB_REGIONS];

	survey->blocks[size_class] += blocks;
	if (!witness->asked_at || witness->free_regions >= regions ||
	    (int16_t)(survey->reading_number - witness->asked_at) >= HW_FRESH_READINGS)
		return;

	double each = (double)hw_class_bytes(size_class) * witness->free_regions /
		      (double)(regions - witness->free_regions);
	survey->asked_blocks[size_class] += blocks;
	tally->pinned_bytes += (float)(each * blocks);
	tally->pinned_squares += (float)(each * each * blocks * blocks);
	tally->pinned_square_blocks += (float)(each * each * blocks);
}

static void copy_arenas(struct survey *survey, struct hw_view *view)
{
	uint32_t length = hw_view_length(view, HW_ARRAY_POOL_ARENAS, HW_MAX_POOL_ARENAS);
	struct hw_pool_arena *arena = survey->arenas = calloc(length + 1, sizeof *arena);

	while (arena && survey->arena_count < length &&
	       hw_view_copy(view, HW_ARRAY_POOL_ARENAS, (uint32_t)survey->arena_count, 1, arena) &&
	       arena++->start)
		survey->arena_count++;
}

static int compare_with_arena(const void *key, const void *element)
{
	const struct hw_pool_arena *arena = element;
	uintptr_t address = *(const uintptr_t *)key;

	return address < arena->start ? -1 : address - arena->start >= arena->bytes;
}

/* So is the free space in an arena of pools. Of very many, only a few pools each were read. */
static void add_arena(struct survey *survey, const struct hw_witness *witness, double blocks,
		      struct tally *tally)
{
	const struct hw_pool_arena *arena =
		survey->arena_count
			? bsearch(&(uintptr_t){ witness->address_weight >> 16 }, survey->arenas,
				  survey->arena_count, sizeof *arena, compare_with_arena)
			: NULL;

	if (!arena || arena->used_bytes >= arena->resident_bytes)
		return;

	double each = (double)(witness->size_bucket >> 24) *
		      (arena->resident_bytes - arena->used_bytes) /
		      fmax(arena->used_bytes, arena->resident_bytes / 1000.0);
	survey->blocks[0] += blocks;
	survey->asked_blocks[0] += blocks;
	tally->pinned_bytes += (float)(each * blocks);
	tally->pinned_squares += (float)(each * each * blocks * blocks);
	tally->pinned_square_blocks += (float)(each * each * blocks);
}

static void probe_pages(struct survey *survey, const struct hw_witness *witness, double bytes,
			struct tally *tally)
{
	double chance = MIN(bytes / MAX(survey->probe_interval_bytes, 1), 1);

	tally->large_bytes += (float)bytes;
	if (hw_uniform(&random_state) >= chance ||
	    survey->probe_count++ >= 4 * survey->job->effort * MOST_PAGE_PROBES)
		return;
	tally->probed_bytes += (float)(bytes / chance);
	tally->untouched_bytes += (float)(bytes / chance *
					  hw_census_untouched_share(survey->job->kernel,
								    witness->address_weight >> 16,
								    witness->size_bucket >> 24));
}

/* `scale` is how many samples it stands for. */
static void visit(struct survey *survey, const struct hw_witness *witness, double scale)
{
	uint32_t id = witness->size_bucket & 0xffffff;
	const struct hw_known_bucket *bucket = hw_transcript_known(survey->job->transcript, id);
	uint64_t size = witness->size_bucket >> 24;

	if (!witness->address_weight || !bucket || !bucket->number)
		return;

	struct tally *tally = &survey->tallies[id];
	double blocks = scale * (double)hw_weight_fixed((hw_weight_t)witness->address_weight) /
			(1 << HW_WEIGHT_FRACTION_BITS),
	       bytes = MIN(blocks * (double)MAX(size, 1), 0x1p48);
	float age_ticks = (float)MAX((int32_t)(survey->now_tick - witness->birth_tick), 0);
	double born_ns = (double)survey->job->age_ns - (double)age_ticks * (1 << HW_TICK_SHIFT);
	survey->cohort_bytes[(size_t)MIN(MAX(born_ns, 0) * HW_COHORTS / (double)survey->job->age_ns,
					 HW_COHORTS - 1)] += bytes;
	hw_ages_add(&survey->ages, id, (int64_t)age_ticks << HW_TICK_SHIFT, bytes);
	tally->bytes += (float)bytes;
	tally->age_byte_ticks += age_ticks * (float)bytes;
	tally->oldest_ticks = MAX(tally->oldest_ticks, age_ticks);
	if (bucket->memory_kind == HW_MEMORY_POOLED)
		add_arena(survey, witness, blocks, tally);
	else
		add_slab(survey, witness, bucket->size_class, blocks, tally);
	if (survey->job->kernel && size >= LEAST_PROBED_BYTES)
		probe_pages(survey, witness, bytes, tally);
}

static const struct hw_pinned *pinned_by_walk(const struct survey *survey, uint32_t id)
{
	static const struct hw_pinned none;
	const struct hw_heap_walk *walk = &survey->job->heap->walk;

	return id < walk->pinned_count ? &walk->pinned[id] : &none;
}

/* The slabs were asked at the host's last reading. Their gaps are taken to have grown alike. */
static double gaps_growth(const struct hw_heap *heap, unsigned size_class)
{
	const struct hw_slab_record *then = &heap->slab_records[size_class];
	const uint64_t *now = heap->tables.bins[size_class];
	double regions = (double)heap->slabs[size_class][HW_SLAB_REGIONS];

	return then->stickiness > 0
		       ? fmax(((double)now[HW_BIN_SLABS] * regions - (double)now[HW_BIN_BLOCKS]) /
				      fmax(then->slabs * regions - then->blocks, 1),
			      1)
		       : 1;
}

static void write_tally(const struct survey *survey, uint32_t id, struct hw_encoder *encoder)
{
	const struct hw_known_bucket *bucket = hw_transcript_known(survey->job->transcript, id);
	const struct tally *tally = &survey->tallies[id];
	const float tick_ms = (float)(1 << HW_TICK_SHIFT) / HW_MS;
	double scale = gaps_growth(survey->job->heap, bucket->size_class) *
		       survey->blocks[bucket->size_class] /
		       MAX(survey->asked_blocks[bucket->size_class], 1);
	const struct hw_pinned *pinned = pinned_by_walk(survey, id);
	const uint64_t row[HW_SURVEY_COLUMNS] = {
		[HW_SURVEY_PINNED_BYTES] =
			hw_whole(scale * tally->pinned_bytes + pinned->waste_bytes),
		[HW_SURVEY_PINNED_DEVIATION_BYTES] = hw_whole(sqrt(
			fmax(scale * (scale * tally->pinned_squares - tally->pinned_square_blocks),
			     0) +
			pinned->variance)),
		[HW_SURVEY_MEAN_AGE_MS] = hw_whole(tally->age_byte_ticks / tally->bytes * tick_ms),
		/* Never 0, which is how a bucket that was not seen reads. */
		[HW_SURVEY_OLDEST_AGE_MS] = (uint64_t)(tally->oldest_ticks * tick_ms) + 1,
		[HW_SURVEY_UNTOUCHED_BYTES] =
			hw_whole(tally->large_bytes *
				 (tally->untouched_bytes / fmaxf(tally->probed_bytes, 1))),
		[HW_SURVEY_PINNED_DIRTY_BYTES] = hw_whole(pinned->dirty_bytes),
	};

	hw_encode_row(encoder, HW_TABLE_SURVEY, bucket->number - 1, row);
}

static void write_cohorts(const struct survey *survey, struct hw_encoder *encoder)
{
	for (unsigned cohort = 0; cohort < HW_COHORTS; cohort++) {
		const uint64_t row[HW_COHORT_COLUMNS] = {
			[HW_COHORT_UNTIL_MS] =
				(uint64_t)(survey->job->age_ns / HW_MS) * (cohort + 1) / HW_COHORTS,
			[HW_COHORT_BYTES] = hw_whole(survey->cohort_bytes[cohort]),
		};

		hw_encode_row(encoder, HW_TABLE_COHORTS, cohort, row);
	}
}

void hw_survey_write(const struct hw_survey_job *job)
{
	struct hw_transcript *transcript = job->transcript;
	struct hw_encoder *encoder = transcript->catalogue->encoder;
	uint32_t length = hw_view_length(transcript->view, HW_ARRAY_WITNESSES, HW_MOST_WITNESSES);
	uint64_t live_count = HW_LOAD(transcript->view->header->live_count);
	struct survey survey = {
		.job = job,
		.tallies = calloc(transcript->bucket_count + 1, sizeof *survey.tallies),
		.now_tick = (uint32_t)(hw_now_ns() >> HW_TICK_SHIFT),
		.reading_number = (uint16_t)HW_LOAD(transcript->view->header->reading_number),
		.visit_chance = fmin(
			job->effort * MOST_VISITS / fmax((double)MIN(live_count, length), 1), 1),
		.probe_interval_bytes = large_bytes_of(&job->heap->counts->totals) /
					(job->effort * MOST_PAGE_PROBES),
	};
	struct hw_witness run[HW_WITNESS_RUN];

	if (!survey.tallies)
		return;
	random_state += (uint64_t)hw_now_ns();
	copy_arenas(&survey, transcript->view);
	hw_ages_begin(&survey.ages, transcript);
	for (uint32_t first = 0; first < length; first += HW_WITNESS_RUN) {
		double scale =
			(1u << hw_witness_level(hw_witness_rank(first))) / survey.visit_chance;

		if (hw_uniform(&random_state) < survey.visit_chance &&
		    hw_view_copy(transcript->view, HW_ARRAY_WITNESSES, first, HW_WITNESS_RUN, run))
			for (size_t i = 0; i < HW_WITNESS_RUN; i++)
				visit(&survey, &run[i], scale);
	}

	hw_encode_numbers(encoder, HW_RECORD_SURVEY, NULL, 0);
	for (uint32_t id = 1; id <= transcript->bucket_count; id++)
		if (survey.tallies[id].bytes > 0 || pinned_by_walk(&survey, id)->dirty_bytes > 0)
			write_tally(&survey, id, encoder);
	free(survey.tallies);
	free(survey.arenas);
	hw_ages_end(&survey.ages, job->age_ns, job->most_ages_bytes, encoder);
	write_cohorts(&survey, encoder);
	hw_counts_write_lifetimes(transcript);
}
