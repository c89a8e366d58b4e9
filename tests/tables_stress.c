/*
 * tables-stress [exact]: threads insert and remove samples while another sifts and shrinks the
 * tables, and reads the channel as the recorder does. A program of its own, so that it can run
 * under ThreadSanitizer.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/sampling/sampler.h"
#include "alloc/stack/named.h"
#include "tools/recorder/counts.h"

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
static uint32_t frames[STACKS];
static struct hw_view view;
static bool done;

static void fail(const char *condition)
{
	fprintf(stderr, "tables-stress: not true: %s\n", condition);
	_Exit(1);
}

static uint32_t bucket_of(uint32_t stack, unsigned size_class)
{
	struct hw_trace trace = { .depth = 3,
				  .frames = { frames[stack % 7], frames[stack], *frames } };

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

		/* Pairs of threads' blocks share a filter bit, and the blocks span several folds.
		 */
		if (!draining || worker->held[block].address || step % 16 == 0)
			toggle(&worker->held[block],
			       0x7f0000000000 +
				       8 * (16 * THREADS * (uintptr_t)block + worker->number),
			       block);
	}
	return NULL;
}

static bool keep_all(void *context, struct hw_sample *sample)
{
	(void)context;
	return sample->address != 0;
}

static int note_counts(void *latest, const uint8_t *bytes, size_t count)
{
	struct hw_cursor input = { .at = bytes, .end = bytes + count };
	struct hw_record record;
	struct hw_row row;

	while (hw_wire_next(&input, &record) == 0) {
		if (record.kind != HW_RECORD_ROWS)
			continue;
		CHECK(hw_cursor_number(&record.payload) == HW_TABLE_COUNTS);
		for (uint64_t columns = hw_cursor_number(&record.payload);
		     hw_cursor_row(&record.payload, columns, &row);) {
			CHECK(row.id < 3 * (uint64_t)STACKS);
			((uint64_t *)latest)[row.id] = row.values[HW_COUNT_LIVE_BYTES];
		}
	}
	return 0;
}

static void *record(void *latest)
{
	static struct hw_encoder encoder;
	struct hw_catalogue catalogue = { .encoder = &encoder };
	struct hw_transcript transcript = { .view = &view, .catalogue = &catalogue };
	struct hw_counts counts = { .transcript = &transcript };
	struct hw_sample sample;

	hw_encoder_init(&encoder, note_counts, latest);
	for (bool is_last = false; !is_last;) {
		is_last = HW_LOAD(done);
		CHECK(hw_transcript_catch_up(&transcript, NULL, NULL));
		hw_counts_write(&counts);
		for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++) {
			for (uint32_t slot = 0; slot < hw_live_slots(shard); slot += 7)
				CHECK(!hw_live_peek(shard, slot, &sample) ||
				      hw_buckets_at(sample.bucket)->kind.size_class <= 3);
			hw_live_sift(shard, keep_all, NULL);
			hw_live_shrink(shard);
		}
	}
	hw_encoder_flush(&encoder);
	return NULL;
}

static double witnessed_blocks(void)
{
	double blocks = 0;

	for (uint32_t index = 0; index < hw_view_length(&view, HW_ARRAY_WITNESSES, UINT32_MAX);
	     index++)
		if (((struct hw_witness *)hw_view_at(&view, HW_ARRAY_WITNESSES, index))
			    ->address_weight)
			blocks += 1 << hw_witness_level(hw_witness_rank(index));
	return blocks;
}

int main(int argc, char **argv)
{
	static uint64_t latest[3 * STACKS];
	uint64_t bytes = 0, blocks = 0;
	pthread_t recorder;

	(void)argv;
	hw_sampler_init((char *[]){ argc > 1 ? "HEAPWHY_CONF=mode:exact" : NULL, NULL });
	CHECK(hw_view_open(&view, hw_channel_take_file()));
	for (uint32_t line = 0; line < STACKS; line++)
		frames[line] = hw_named_frame("script", &(struct hw_frame_name){ .line = line });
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
	CHECK(fabs(witnessed_blocks() / (double)blocks - 1) < 0.1);
	return 0;
}
