#include "tools/recorder/heap/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stats/format/poisson.h"
#include "tools/recorder/heap/tally.h"

#define LEAST_POINTS 48
/* About what reading a page and going over its chunks takes. */
#define PAGE_NS 1000
/* A segment may take this many times its share of the time. */
#define QUOTA_FACTOR 2
#define LEAST_QUOTA_PAGES 24
/* A standard error, as a share of what is used, that is not worth improving on. */
#define GOOD_ERROR 0.006
#define SMALL_WALK_NS (2 * HW_MS)
#define MOST_FENCED_SHARE 0.125

static uint64_t random_state;

struct pass {
	struct hw_heap_tally tally;
	double points, step, used_variance, free_variance, last_used, last_free;
	int64_t cost_ns;
	struct hw_heap_sums sums;
};

static int64_t cpu_ns(void)
{
	return hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The two estimates of what is used, its own and all less what is free, are weighed together. */
static double error_of(const struct pass *pass)
{
	return sqrt(pass->used_variance * pass->free_variance /
		    (pass->used_variance + pass->free_variance + 1));
}

/* Neighbouring points are like two draws from one stratum. */
static void add_variance(struct pass *pass, const struct hw_heap_sums *sums, double weight)
{
	double used = weight * sums->used, free = weight * sums->free, unwalked = 1 - 1 / weight;

	if (weight == 1)
		return;
	pass->used_variance += unwalked * pow(used - pass->last_used, 2) / 2;
	pass->free_variance += unwalked * pow(free - pass->last_free, 2) / 2;
	pass->last_used = used;
	pass->last_free = free;
}

/* Multiples of the golden ratio spread evenly, and a larger share keeps a smaller one's cells. */
static double weight_on_grid(const struct pass *pass, const struct hw_segment *segment)
{
	const struct hw_segments *segments = pass->tally.segments;
	double weight = fmax(pass->step * segments->count, 1);
	uint64_t spot = segment->start / segments->cell_bytes * UINT64_C(0x9e3779b97f4a7c15);

	return (double)(spot >> 32) * weight < 0x1p32 ? weight : 0;
}

/*
 * Walks each segment that holds one of evenly spaced points. A segment is as wide as its length and
 * the mean length together: the first follows the free space, and the second what is used, of which
 * each has about as much. False if it runs out of time.
 */
static bool walk_segments(struct pass *pass, int64_t most_ns, bool may_give_up)
{
	struct hw_heap_tally *tally = &pass->tally;
	const struct hw_segments *segments = tally->segments;
	double all_bytes = (double)segments->bytes, step = pass->step,
	       until_point = step * hw_uniform(&random_state);
	double all_pages = QUOTA_FACTOR * (double)most_ns / PAGE_NS;
	int64_t start_ns = cpu_ns(), deadline_ns = hw_now_ns() + 2 * most_ns;

	for (const struct hw_segment *segment = segments->list;
	     segment < segments->list + segments->count; segment++) {
		double width = ((double)(segment->end - segment->start) / all_bytes +
				1.0 / segments->count) /
			       2,
		       weight = fmax(step / width, 1);

		if (segments->cell_bytes ? (weight = weight_on_grid(pass, segment)) == 0
					 : (until_point -= width) > 0)
			continue;
		until_point = step > 0 ? until_point + step * (floor(-until_point / step) + 1) : 0;
		if (hw_now_ns() > deadline_ns &&
		    cpu_ns() - start_ns > (may_give_up ? 2 : 8) * most_ns)
			return false;

		struct hw_heap_sums sums = hw_heap_tally_add(
			tally, segment, weight,
			(uint64_t)fmax(all_pages * width * weight, LEAST_QUOTA_PAGES));
		hw_heap_sums_add(&pass->sums, &sums, weight);
		add_variance(pass, &sums, weight);
	}
	hw_heap_tally_end_heap(tally);

	/* What is rare may have met no point, and a segment that was cut short is in part a guess.
	 */
	double doubt = pow(step * all_bytes, 2) * (1 - tally->walked_bytes / all_bytes);
	pass->free_variance += doubt + tally->guess_variance;
	pass->used_variance += doubt * pow(pass->sums.used / all_bytes, 2) + tally->guess_variance;
	pass->cost_ns = cpu_ns() - start_ns;
	return pass->sums.used + pass->sums.cached + pass->sums.free > all_bytes / 2;
}

static void free_pass(struct pass *pass)
{
	if (pass)
		free(pass->tally.pinned);
	free(pass);
}

/* NULL if it fails. */
static struct pass *make_pass(const struct hw_segments *segments, const struct hw_heap_map *map,
			      const struct hw_walk_job *job, double points, int64_t most_ns,
			      bool may_give_up)
{
	const struct hw_channel *channel = job->transcript->view->header;
	struct pass *pass = calloc(1, sizeof *pass);

	if (!pass)
		return NULL;
	pass->points = fmin(points, (segments->cell_bytes ? 1 : 2) * segments->count);
	pass->step =
		pass->points < (segments->cell_bytes ? 1 : 2) * segments->count ? 1 / points : 0;
	pass->tally.segments = segments;
	pass->tally.transcript = job->transcript;
	pass->tally.chunks.map = map;
	pass->tally.chunks.pagemap = hw_pagemap_begin(job->pagemap, HW_LOAD(channel->canary));
	pass->tally.chunks.cache_key = HW_LOAD(channel->cache_key);
	pass->tally.pinned = calloc(job->transcript->bucket_count + 1, sizeof *pass->tally.pinned);
	if (pass->tally.pinned && walk_segments(pass, most_ns, may_give_up))
		return pass;
	free_pass(pass);
	return NULL;
}

/* How many points the next pass should have, given the time for it. */
static double points_for(const struct pass *pass, const struct hw_walk_job *job, int64_t left_ns)
{
	double fixed_ns = (double)pass->cost_ns * (double)pass->tally.entrances.stepping_reads /
			  (double)(pass->tally.chunks.page_reads + 1);
	double affordable = 0.8 * pass->points * ((double)left_ns - fixed_ns) /
			    fmax((double)pass->cost_ns - fixed_ns, 1);
	double excess = error_of(pass) / (GOOD_ERROR * fmax(pass->sums.used, 1));
	/* A heap that can be walked whole in a moment gives exact figures. */
	bool is_small =
		(double)pass->cost_ns * pass->tally.segments->count / pass->points < SMALL_WALK_NS;

	return job->is_thorough || is_small ? affordable
					    : fmin(affordable, pass->points * excess * excess);
}

static struct pass *make_passes(const struct hw_heap_walk *last, const struct hw_segments *segments,
				const struct hw_heap_map *map, const struct hw_walk_job *job)
{
	int64_t end_ns = cpu_ns() + job->most_ns, left_ns;
	/* A heap that cost little last time is not tried with a few points first. */
	double points = last->last_ns < (double)job->most_ns / 2 ? last->last_points : 0;
	struct pass *best =
		job->is_thorough && last->thorough_share > 0
			? make_pass(segments, map, job, last->thorough_share * segments->count,
				    job->most_ns, true)
			: NULL;

	if (best)
		return best;
	best = make_pass(segments, map, job, fmax(points, LEAST_POINTS), job->most_ns, false);
	while (best && best->step > 0 && (left_ns = end_ns - cpu_ns()) > 0 &&
	       (points = points_for(best, job, left_ns)) > 1.5 * best->points) {
		struct pass *better = make_pass(segments, map, job, points, left_ns, true);

		if (!better)
			break;
		free_pass(best);
		best = better;
	}
	return best;
}

static void add_tops(struct hw_heap_tally *tally, struct hw_heap_tables *tables)
{
	const struct hw_heap_map *map = tally->chunks.map;

	for (const struct hw_arena_heap *heap = map->heaps; heap < map->heaps + map->heap_count;
	     heap++) {
		uint32_t row = MIN(heap->arena, HW_ARENAS - 1);
		double bytes = hw_heap_tally_dirty(tally, heap->top, heap->end);

		tally->arenas[row].dirty += bytes;
		tally->arenas[row].untrimmable += heap->arena > 0 ? bytes : 0;
		tables->arenas[row][HW_ARENA_TOP_BYTES] += hw_whole(bytes);
		tables->arenas[row][HW_ARENA_THREADS] +=
			heap->top < heap->end ? heap->thread_count : 0;
	}
}

static void add_counted_mapped_blocks(struct hw_heap_tally *tally)
{
	for (size_t size_class = 0; size_class < HW_CLASSES; size_class++)
		for (size_t column = 0; column <= HW_BIN_USABLE_BYTES; column++)
			tally->bins[size_class][column] +=
				(double)tally->chunks.map->mapped_bins[size_class][column];
}

/* Returns the mean of what they leave over. One that realloc has shrunk still has a whole page. */
static double add_sampled_mapped_blocks(struct hw_heap_tally *tally)
{
	const struct hw_segments *segments = tally->segments;
	const struct hw_heap_map *map = tally->chunks.map;
	const struct hw_arena_heap *heap = map->heaps, *past = heap + map->heap_count;
	double blocks = 0, left_bytes = 0;

	for (const struct hw_anchor *anchor = segments->anchors;
	     anchor < segments->anchors + segments->anchor_count; anchor++) {
		const struct hw_known_bucket *bucket =
			hw_transcript_known(tally->transcript, anchor->bucket);

		while (heap < past && heap->end <= anchor->chunk)
			heap++;
		if (!bucket || (heap < past && heap->start <= anchor->chunk))
			continue;
		tally->bins[bucket->size_class][HW_BIN_BLOCKS] += anchor->blocks;
		tally->bins[bucket->size_class][HW_BIN_USABLE_BYTES] +=
			(double)anchor->blocks * anchor->size;
		blocks += anchor->blocks;
		left_bytes += anchor->blocks *
			      (double)(-(anchor->size + HW_CHUNK_ALIGNMENT) % HW_PAGE_BYTES);
	}
	return left_bytes / fmax(blocks, 1);
}

static double within(double value, double bound)
{
	return fmax(fmin(value, bound), -bound);
}

static void conclude(struct hw_heap_walk *walk, struct hw_heap_tables *tables, struct pass *pass,
		     const struct hw_walk_job *job)
{
	struct hw_heap_tally *tally = &pass->tally;
	double bytes = (double)tally->segments->bytes,
	       lack = bytes - pass->sums.used - pass->sums.cached - pass->sums.free;
	double used_part =
		pass->step ? pass->used_variance / (pass->used_variance + pass->free_variance + 1)
			   : pass->sums.used / (pass->sums.used + pass->sums.free + 1);
	/* What was hardly met cannot make up for much, so the other takes the rest. */
	double used_lack =
		within(lack - within((1 - used_part) * lack, pass->sums.free), pass->sums.used);
	double used_scale = 1 + used_lack / fmax(pass->sums.used, 1),
	       free_scale = fmax(1 + (lack - used_lack) / fmax(pass->sums.free, 1), 0);

	free(walk->pinned);
	*walk = (struct hw_heap_walk){
		.error_bytes = sqrt(pow(error_of(pass), 2) +
				    pow(pass->step ? 0 : used_part * (1 - used_part) * lack, 2) +
				    pow(tally->fenced_bytes / 2, 2)),
		.covered = tally->walked_bytes / bytes,
		.pinned = HW_SWAP(tally->pinned, NULL),
		.pinned_count = tally->transcript->bucket_count + 1,
		.last_points = pass->step ? pass->points : 2 * pass->points,
		.last_ns = (double)pass->cost_ns,
		.break_count = tally->break_count,
		.is_in_pieces = tally->fenced_bytes > MOST_FENCED_SHARE * bytes,
		.thorough_share = job->on_grid && job->is_thorough
					  ? pass->points / tally->segments->count
					  : walk->thorough_share,
	};
	memset(tables, 0, sizeof *tables);
	for (struct hw_heap_sums *sums = tally->arenas; sums < tally->arenas + HW_ARENAS; sums++) {
		double used = sums->used * used_scale, cached = sums->cached;

		hw_heap_sums_add(sums, sums, free_scale - 1);
		sums->used = used;
		sums->cached = cached;
	}
	add_tops(tally, tables);
	if (job->on_grid)
		add_counted_mapped_blocks(tally);
	else
		walk->page_end_bytes = add_sampled_mapped_blocks(tally);
	for (size_t row = 0; row < HW_ARENAS; row++) {
		hw_heap_sums_add(&walk->sums, &tally->arenas[row], 1);
		tables->arenas[row][HW_ARENA_USED_BYTES] = hw_whole(tally->arenas[row].used);
		tables->arenas[row][HW_ARENA_WASTE_BYTES] = hw_whole(tally->arenas[row].waste);
		tables->arenas[row][HW_ARENA_DIRTY_BYTES] = hw_whole(tally->arenas[row].dirty);
	}
	for (size_t size_class = 0; size_class < HW_CLASSES; size_class++)
		for (size_t column = 0; column < HW_BIN_COLUMNS; column++)
			tables->bins[size_class][column] =
				hw_whole(tally->bins[size_class][column]);
}

bool hw_heap_walk(struct hw_heap_walk *walk, struct hw_heap_tables *tables,
		  const struct hw_heap_map *map, const struct hw_walk_job *job)
{
	struct hw_segments segments;
	struct pass *pass = hw_segments_cut(&segments, map, job->transcript->view, job->on_grid) &&
					    segments.bytes
				    ? make_passes(walk, &segments, map, job)
				    : NULL;
	bool is_done = pass;

	if (pass)
		conclude(walk, tables, pass, job);
	else
		walk->last_points = 0;
	free_pass(pass);
	hw_segments_free(&segments);
	return is_done;
}

void hw_heap_walk_free(struct hw_heap_walk *walk)
{
	free(walk->pinned);
}
