#include "alloc/sampling/buckets.h"

#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/journal.h"

#define BUCKET_CHUNK_SHIFT 11
#define MAX_BUCKETS (HW_POOL_CHUNKS << BUCKET_CHUNK_SHIFT)
#define BUCKET_BYTES (sizeof(struct hw_bucket) + sizeof(struct hw_counters))
/* A bucket's definition, and its rows in the few snapshots that thinning always keeps. */
#define BUCKET_FILE_BYTES 128

static const struct hw_pool_shape stack_shape = { sizeof(uint32_t), 16 };
static const struct hw_pool_shape bucket_shape = { sizeof(struct hw_bucket), BUCKET_CHUNK_SHIFT };
static struct hw_unit_pool stacks, buckets;
static uint32_t *stack_chains, *bucket_chains, chain_mask;
static uint64_t allowed_memory_bytes, allowed_file_bytes;

bool hw_buckets_init(bool every_block)
{
	chain_mask = every_block ? (1u << 18) - 1 : (1u << 14) - 1;
	stack_chains = hw_pages_take((chain_mask + 1) * sizeof(uint32_t));
	bucket_chains = hw_pages_take((chain_mask + 1) * sizeof(uint32_t));
	return stack_chains && bucket_chains;
}

void hw_buckets_allow(uint64_t memory_bytes, uint64_t file_bytes)
{
	HW_STORE(allowed_memory_bytes, MIN(memory_bytes, MAX_BUCKETS / 2 * BUCKET_BYTES));
	HW_STORE(allowed_file_bytes, file_bytes);
}

struct hw_bucket *hw_buckets_at(uint32_t id)
{
	return hw_pool_at(&buckets, bucket_shape, id);
}

uint32_t hw_buckets_count(void)
{
	return HW_LOAD(buckets.used);
}

struct hw_stack *hw_buckets_stack(uint32_t id)
{
	return hw_pool_at(&stacks, stack_shape, id);
}

static uint32_t hash_of(const struct hw_trace *trace)
{
	return (uint32_t)((trace->digest ^ trace->digest >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >>
			  32);
}

static bool is_stack(uint32_t id, const struct hw_trace *trace, uint32_t hash)
{
	const struct hw_stack *stack = hw_buckets_stack(id);

	return stack->hash == hash && stack->depth == trace->depth &&
	       memcmp(stack->frames, trace->frames, trace->depth * sizeof *trace->frames) == 0;
}

static uint32_t search_stacks(uint32_t id, const struct hw_trace *trace, uint32_t hash)
{
	while (id && !is_stack(id, trace, hash))
		id = hw_buckets_stack(id)->next;
	return id;
}

HW_INLINE uint32_t number_of(struct hw_bucket_kind kind)
{
	return (uint32_t)kind.label << 16 | (uint32_t)kind.memory_kind << 9 |
	       (uint32_t)kind.resized << 8 | kind.size_class;
}

HW_INLINE uint32_t search_buckets(uint32_t id, const struct hw_trace *trace, uint32_t hash,
				  struct hw_bucket_kind kind)
{
	while (id) {
		const struct hw_bucket *bucket = hw_buckets_at(id);

		if (number_of(bucket->kind) == number_of(kind) &&
		    is_stack(bucket->stack, trace, hash))
			break;
		id = bucket->next;
	}
	return id;
}

static uint64_t eighths_used(uint64_t bytes_per_bucket, uint64_t allowed_bytes)
{
	uint64_t used = (uint64_t)HW_LOAD(stacks.used) * sizeof(uint32_t) +
			HW_LOAD(buckets.used) * bytes_per_bucket;

	return used * 8 / MAX(allowed_bytes, 1);
}

/* The innermost frames name the site, so they are the last to go. */
static uint32_t affordable_depth(void)
{
	uint64_t of_memory = eighths_used(BUCKET_BYTES, HW_LOAD(allowed_memory_bytes));
	uint64_t of_file = eighths_used(BUCKET_FILE_BYTES, HW_LOAD(allowed_file_bytes));
	uint64_t eighths = MAX(of_memory, of_file);

	return eighths < 4    ? HW_MAX_DEPTH
	       : eighths < 6  ? 16
	       : eighths < 7  ? 8
	       : eighths < 8  ? 5
	       : eighths < 10 ? 2
			      : 0;
}

static uint32_t intern_stack(const struct hw_trace *trace, uint32_t hash)
{
	uint32_t *chain = &stack_chains[hash & chain_mask], id = search_stacks(*chain, trace, hash);

	if (id || !(id = hw_pool_take(&stacks, stack_shape,
				      (uint32_t)(sizeof(struct hw_stack) / 4) + trace->depth)))
		return id;

	struct hw_stack *stack = hw_buckets_stack(id);
	*stack = (struct hw_stack){ .next = *chain,
				    .hash = hash,
				    .depth = (uint16_t)trace->depth,
				    .truncated = trace->truncated };
	memcpy(stack->frames, trace->frames, trace->depth * sizeof *trace->frames);
	HW_STORE(*chain, id);
	return id;
}

static uint32_t *chain_of(uint32_t hash, struct hw_bucket_kind kind)
{
	return &bucket_chains[(hash + kind.size_class + kind.label * 211u) & chain_mask];
}

static uint32_t define(uint32_t *chain, uint32_t stack, struct hw_bucket_kind kind)
{
	uint32_t id = stack ? hw_pool_take(&buckets, bucket_shape, 1) : 0;
	struct hw_counters *counters = id ? hw_channel_reach(HW_ARRAY_COUNTERS, id) : NULL;

	if (!counters || !hw_channel_reach(HW_ARRAY_CHANGED, id / 64))
		return 0;
	*hw_buckets_at(id) = (struct hw_bucket){ counters, stack, *chain, kind };
	hw_journal_define_bucket(hw_buckets_at(id));
	HW_STORE(*chain, id);
	return id;
}

HW_SLOW uint32_t add_bucket(struct hw_trace *trace, struct hw_bucket_kind kind)
{
	uint32_t depth = affordable_depth(), hash = hash_of(trace);

	if (trace->depth > depth &&
	    !search_stacks(HW_LOAD(stack_chains[hash & chain_mask]), trace, hash)) {
		hw_trace_cut(trace, depth);
		hash = hash_of(trace);
	}

	uint32_t *chain = chain_of(hash, kind);
	uint32_t id = search_buckets(HW_LOAD(*chain), trace, hash, kind);
	sigset_t before;
	if (id || !hw_frames_lock(&before))
		return id;
	id = search_buckets(*chain, trace, hash, kind)
		     ?: define(chain, intern_stack(trace, hash), kind);
	hw_frames_unlock(&before);
	return id;
}

uint32_t hw_buckets_find(struct hw_trace *trace, struct hw_bucket_kind kind)
{
	uint32_t hash = hash_of(trace);

	return search_buckets(HW_LOAD(*chain_of(hash, kind)), trace, hash, kind)
		       ?: add_bucket(trace, kind);
}

HW_INLINE void mark_changed(uint32_t id)
{
	uint64_t *word = hw_channel_at(HW_ARRAY_CHANGED, id / 64), bit = UINT64_C(1) << id % 64;

	if (!(HW_LOAD(*word) & bit))
		HW_OR(*word, bit);
}

/* A sample of weight w adds size² × w × (w - 1) to the variance of the estimate. */
static uint64_t variance_of(const struct hw_sample *sample, uint64_t bytes)
{
	return (uint64_t)((double)bytes * (double)(bytes - sample->size) / HW_VARIANCE_UNIT);
}

void hw_buckets_count_birth(const struct hw_sample *sample)
{
	struct hw_counters *counters = hw_buckets_at(sample->bucket)->counters;
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);
	uint64_t allocated = HW_COUNT(counters->allocated_bytes, bytes);
	int64_t live = (int64_t)(allocated - HW_LOAD(counters->freed_bytes));
	uint16_t samples = HW_LOAD(counters->samples);

	HW_COUNT(counters->allocated_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_COUNT(counters->variance, variance_of(sample, bytes));
	/* A race loses no more than a block of it. */
	if (live > (int64_t)HW_LOAD(counters->peak_bytes))
		HW_STORE(counters->peak_bytes, (uint64_t)live);
	if (samples < UINT16_MAX)
		HW_STORE(counters->samples, (uint16_t)(samples + 1));
	mark_changed(sample->bucket);
}

void hw_buckets_count_death(const struct hw_sample *sample)
{
	struct hw_counters *counters = hw_buckets_at(sample->bucket)->counters;
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_COUNT(counters->freed_bytes, bytes);
	HW_COUNT(counters->freed_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_COUNT(counters->variance, -variance_of(sample, bytes));
	mark_changed(sample->bucket);
}

void hw_buckets_uncount_birth(const struct hw_sample *sample)
{
	struct hw_counters *counters = hw_buckets_at(sample->bucket)->counters;
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_COUNT(counters->allocated_bytes, -bytes);
	HW_COUNT(counters->allocated_blocks, -hw_weight_fixed(sample->weight));
	HW_COUNT(counters->variance, -variance_of(sample, bytes));
	mark_changed(sample->bucket);
}

static uint64_t fixed_blocks(double blocks)
{
	return (uint64_t)(int64_t)(blocks * (1 << HW_WEIGHT_FRACTION_BITS));
}

void hw_buckets_adjust(uint32_t id, const struct hw_bucket_change *change)
{
	struct hw_counters *counters = hw_buckets_at(id)->counters;

	HW_ADD(counters->allocated_bytes, (uint64_t)change->allocated_bytes);
	HW_ADD(counters->allocated_blocks, fixed_blocks(change->allocated_blocks));
	HW_ADD(counters->freed_bytes, (uint64_t)change->freed_bytes);
	HW_ADD(counters->freed_blocks, fixed_blocks(change->freed_blocks));
	HW_ADD(counters->variance, (uint64_t)(int64_t)(change->variance / HW_VARIANCE_UNIT));
	HW_STORE(counters->samples,
		 (uint16_t)MIN(HW_LOAD(counters->samples) + change->samples, UINT16_MAX));
	mark_changed(id);
}

/* The parent goes on counting in its channel, so the child needs a copy from before the fork. */
static struct hw_scratch bequest = { .optional = true };
static uint32_t bequeathed_count;

struct holding {
	uint64_t bytes, blocks, variance;
	uint16_t samples;
};

bool hw_buckets_before_fork(void)
{
	struct holding *holdings = hw_scratch_reserve(&bequest, buckets.used * sizeof *holdings);

	bequeathed_count = buckets.used;
	for (uint32_t id = 1; holdings && id < bequeathed_count; id++) {
		const struct hw_counters *counters = hw_buckets_at(id)->counters;

		holdings[id] =
			(struct holding){ -HW_LOAD(counters->freed_bytes),
					  -HW_LOAD(counters->freed_blocks),
					  HW_LOAD(counters->variance), HW_LOAD(counters->samples) };
		holdings[id].bytes += HW_LOAD(counters->allocated_bytes);
		holdings[id].blocks += HW_LOAD(counters->allocated_blocks);
	}
	return holdings;
}

void hw_buckets_after_fork(void)
{
	const struct holding *holdings = bequest.start;

	for (uint32_t id = 1; id < bequeathed_count; id++) {
		struct hw_counters *counters = hw_buckets_at(id)->counters;

		if ((int64_t)holdings[id].blocks <= 0)
			continue;
		counters->allocated_bytes = holdings[id].bytes;
		counters->allocated_blocks = holdings[id].blocks;
		counters->variance = holdings[id].variance;
		counters->samples = holdings[id].samples;
		mark_changed(id);
	}
}
