#include "alloc/backend/jemalloc/slabs.h"

#include <sys/param.h>

#include "alloc/backend/jemalloc/statistics.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/readings.h"
#include "alloc/sampling/buckets.h"

#define QUERIES 384
#define THOROUGH_QUERIES 12000
#define VISITS_PER_QUERY 8
/* Unless every sample can be asked, a class must waste this part of its slabs. */
#define LEAST_WASTE_DIVISOR 16
/* While no more than this is wasted, or that part of the heap, most readings ask nothing. */
#define SMALL_WASTE_BYTES (2 << 20)

static struct {
	size_t count;
	struct hw_witness *witnesses[HW_WITNESS_RUN];
	void *blocks[HW_WITNESS_RUN];
	struct hw_slab_use uses[HW_WITNESS_RUN];
} batch;

static bool is_worth_asking(unsigned size_class, bool asks_all)
{
	const uint64_t *bin = hw_channel->reading.bins[size_class];
	uint64_t regions = bin[HW_BIN_SLABS] * hw_channel->slabs[size_class][HW_SLAB_REGIONS];

	return regions > bin[HW_BIN_BLOCKS] + (asks_all ? 0 : regions / LEAST_WASTE_DIVISOR);
}

/* Returns how many blocks it asked after. */
static size_t ask_run(uint32_t first, bool asks_all, uint16_t number)
{
	struct hw_sample sample;

	batch.count = 0;
	for (uint32_t index = first; index < first + HW_WITNESS_RUN; index++) {
		if (!hw_live_peek_witnessed(index, &sample) ||
		    !is_worth_asking(hw_buckets_at(sample.bucket)->kind.size_class, asks_all))
			continue;
		batch.witnesses[batch.count] = hw_channel_reach(HW_ARRAY_WITNESSES, index);
		batch.blocks[batch.count++] = hw_pointer(sample.address);
	}
	if (batch.count == 0 || !hw_statistics_ask_slabs(batch.blocks, batch.uses, batch.count))
		return 0;
	for (size_t i = 0; i < batch.count; i++) {
		struct hw_witness *witness = batch.witnesses[i];

		/* No lock was held, so the answer counts only if the block is still there. */
		if (!witness ||
		    HW_LOAD(witness->address_weight) >> 16 != (uintptr_t)batch.blocks[i])
			continue;
		HW_STORE(witness->free_regions, (uint16_t)batch.uses[i].free_regions);
		HW_STORE(witness->asked_at, number);
	}
	return batch.count;
}

static bool is_waste_small(void)
{
	const struct hw_heap_reading *reading = &hw_channel->reading;
	uint64_t bytes = 0;

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		if (reading->bins[size_class][HW_BIN_SLABS])
			bytes += reading->bins[size_class][HW_BIN_SLABS] *
					 hw_channel->slabs[size_class][HW_SLAB_BYTES] -
				 reading->bins[size_class][HW_BIN_BLOCKS] *
					 hw_class_bytes(size_class);
	return bytes < MAX(reading->active_bytes / LEAST_WASTE_DIVISOR, SMALL_WASTE_BYTES);
}

/*
 * Runs lie in order of birth. Steps of the golden ratio spread any few over all ages, and an odd
 * step round a power of two gives each its turn.
 */
static uint32_t next_run(uint32_t run, uint32_t runs)
{
	uint32_t span = 2u << (31 - __builtin_clz(runs));

	do
		run = (run + ((uint32_t)(span * 0.618) | 1)) % span;
	while (run >= runs);
	return run;
}

/* Frees are what outdate an answer. A reading that was put off stands for all that were due. */
static uint16_t readings_passed(void)
{
	static size_t last_count;
	size_t count = hw_live_count(), fall = last_count - MIN(count, last_count);
	size_t passed = fall * HW_SHRINKAGE_DIVISOR / MAX(last_count, 1);

	last_count = count;
	return (uint16_t)MIN(passed, HW_FRESH_READINGS);
}

void hw_slabs_ask(bool thorough)
{
	static uint32_t run;
	static uint16_t number, calls;
	size_t most = thorough ? THOROUGH_QUERIES : QUERIES, asked = 0;
	uint32_t runs =
		howmany(HW_LOAD(hw_shared_arrays[HW_ARRAY_WITNESSES].length), HW_WITNESS_RUN);
	bool asks_all = hw_live_count() <= most * (thorough ? 1 : HW_FRESH_READINGS);

	if (!thorough && is_waste_small() && calls++ % HW_FRESH_READINGS != 0)
		return;

	int passed = readings_passed();
	number = (uint16_t)(number + MAX(passed, thorough ? HW_FRESH_READINGS : 1)) ?: 1;
	for (size_t left = MIN(runs, most * VISITS_PER_QUERY / HW_WITNESS_RUN);
	     left > 0 && asked < most; left--) {
		run = next_run(run, runs);
		asked += ask_run(run * HW_WITNESS_RUN, asks_all, number);
	}
	HW_STORE(hw_channel->reading_number, number);
}
