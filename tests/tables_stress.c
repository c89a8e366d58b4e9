/*
 * tables-stress [exact]: threads insert and remove samples while a stand-in recorder reads, sifts
 * and shrinks. A program of its own, so that it can run under ThreadSanitizer.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "alloc/base/state.h"
#include "alloc/sampling/buckets.h"

#define THREADS 4
#define BLOCKS 20000
#define STEPS 150000
#define STACKS 50

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

struct worker {
	pthread_t thread;
	uintptr_t number;
	struct hw_sample held[BLOCKS];
};

static struct worker workers[THREADS];
static bool done;

static void fail(const char *condition)
{
	fprintf(stderr, "tables-stress: not true: %s\n", condition);
	_Exit(1);
}

static uint32_t bucket_of(uint32_t stack, unsigned size_class)
{
	struct hw_trace trace = { .depth = 3, .frames = { 1 + stack % 7, 1 + stack, 99 } };

	hw_trace_cut(&trace, 3);
	return hw_buckets_find(&trace,
			       (struct hw_bucket_kind){ .size_class = (uint8_t)size_class });
}

static void toggle(struct hw_sample *held, uintptr_t address, uint32_t stack)
{
	struct hw_sample found;

	CHECK(!held->address || hw_live_may_hold(hw_pointer(address)));
	CHECK(hw_live_remove(address, &found) == (held->address != 0));
	if (held->address) {
		CHECK(found.size == held->size && found.bucket == held->bucket &&
		      found.birth_tick == stack);
		hw_buckets_count_death(&found);
		held->address = 0;
		return;
	}
	*held = (struct hw_sample){ address, 8 + stack % 3 * 8,
				    bucket_of(stack % STACKS, 1 + stack % 3), stack,
				    HW_WEIGHT_ONE };
	hw_buckets_count_birth(held);
	CHECK(hw_live_insert(held, &found) && !found.address);
}

static void *work(void *context)
{
	struct worker *worker = context;
	uint64_t random = worker->number;

	for (int step = 0; step < STEPS; step++) {
		uint32_t block = (uint32_t)(hw_uniform(&random) * BLOCKS);
		bool draining = step / (STEPS / 4) % 2;

		/* Pairs of threads' blocks share a filter bit, and all share chains. */
		if (!draining || worker->held[block].address || step % 16 == 0)
			toggle(&worker->held[block],
			       0x7f0000000000 + 8 * (THREADS * (uintptr_t)block + worker->number),
			       block);
	}
	return NULL;
}

static bool keep_all(void *context, struct hw_sample *sample)
{
	(void)context;
	return sample->address != 0;
}

static void note_counts(void *latest, struct hw_bucket *bucket)
{
	static uint32_t numbered;
	uint64_t counts[HW_COUNTS];

	bucket->file_number = bucket->file_number ?: ++numbered;
	CHECK(numbered <= 3 * STACKS);
	hw_buckets_take_counts(bucket, counts);
	((uint64_t *)latest)[bucket->file_number - 1] = counts[HW_COUNT_LIVE_BYTES];
}

static void *record(void *latest)
{
	struct hw_sample sample;

	while (!HW_LOAD(done)) {
		hw_buckets_visit_changed(note_counts, latest);
		for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++)
			for (uint32_t slot = 0; slot < hw_live_slots(shard); slot += 7)
				CHECK(!hw_live_peek(shard, slot, &sample) ||
				      hw_buckets_at(sample.bucket)->kind.size_class <= 3);
		hw_live_sift(keep_all, NULL);
		hw_live_shrink();
	}
	hw_buckets_visit_changed(note_counts, latest);
	return NULL;
}

int main(int argc, char **argv)
{
	static uint64_t latest[3 * STACKS];
	uint64_t bytes = 0, blocks = 0;
	pthread_t recorder;

	(void)argv;
	hw_tracking = true;
	hw_live_init(argc > 1);
	CHECK(hw_buckets_init(argc > 1));
	hw_buckets_allow(1 << 20, 1 << 20);
	CHECK(pthread_create(&recorder, NULL, record, latest) == 0);
	for (uintptr_t i = 0; i < THREADS; i++) {
		workers[i].number = i;
		CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
	}
	for (struct worker *worker = workers; worker < workers + THREADS; worker++) {
		pthread_join(worker->thread, NULL);
		for (const struct hw_sample *held = worker->held; held < worker->held + BLOCKS;
		     held++) {
			bytes += held->address ? held->size : 0;
			blocks += held->address != 0;
		}
	}
	HW_STORE(done, true);
	pthread_join(recorder, NULL);

	for (size_t bucket = 0; bucket < 3 * STACKS; bucket++)
		bytes -= latest[bucket];
	CHECK(bytes == 0 && blocks > 0 && hw_live_count() == blocks);
	return 0;
}
