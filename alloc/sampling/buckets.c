#include "alloc/sampling/buckets.h"

#include <sys/param.h>

#include "alloc/base/pages.h"

#define BUCKET_CHUNK_SHIFT 11
#define MAX_BUCKETS (HW_POOL_CHUNKS << BUCKET_CHUNK_SHIFT)
#define VARIANCE_UNIT 4096.0
/* A bucket's definition, and its rows in the few snapshots that thinning always keeps. */
#define BUCKET_FILE_BYTES 128

static const struct hw_pool_shape stack_shape = { sizeof(uint32_t), 17 };
static const struct hw_pool_shape bucket_shape = { sizeof(struct hw_bucket), BUCKET_CHUNK_SHIFT };
static struct hw_unit_pool stacks, buckets;
static uint32_t *stack_chains, *bucket_chains, chain_mask;
static uint64_t *changed; /* a bit for each bucket */
static uint64_t allowed_memory_bytes, allowed_file_bytes;

bool hw_buckets_init(bool every_block)
{
	chain_mask = every_block ? (1u << 18) - 1 : (1u << 14) - 1;
	stack_chains = hw_pages_take((chain_mask + 1) * sizeof(uint32_t));
	bucket_chains = hw_pages_take((chain_mask + 1) * sizeof(uint32_t));
	changed = hw_pages_take(MAX_BUCKETS / 8);
	return stack_chains && bucket_chains && changed;
}

void hw_buckets_allow(uint64_t memory_bytes, uint64_t file_bytes)
{
	HW_STORE(allowed_memory_bytes,
		 MIN(memory_bytes, MAX_BUCKETS / 2 * sizeof(struct hw_bucket)));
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
	uint64_t of_memory = eighths_used(sizeof(struct hw_bucket), HW_LOAD(allowed_memory_bytes));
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
	uint32_t *chain = &stack_chains[hash & chain_mask], head = HW_LOAD(*chain), id = 0;

	do {
		uint32_t found = search_stacks(head, trace, hash);

		if (found)
			return found;
		id = id
			     ?: hw_pool_take(&stacks, stack_shape,
					     (uint32_t)(sizeof(struct hw_stack) / 4) +
						     trace->depth);
		if (!id)
			return 0;

		struct hw_stack *stack = hw_buckets_stack(id);
		*stack = (struct hw_stack){ .next = head,
					    .hash = hash,
					    .depth = (uint16_t)trace->depth,
					    .truncated = trace->truncated };
		memcpy(stack->frames, trace->frames, trace->depth * sizeof *trace->frames);
	} while (!HW_CAS(*chain, &head, id));
	return id;
}

static uint32_t *chain_of(uint32_t hash, struct hw_bucket_kind kind)
{
	return &bucket_chains[(hash + kind.size_class + kind.label * 211u) & chain_mask];
}

HW_SLOW uint32_t add_bucket(struct hw_trace *trace, struct hw_bucket_kind kind)
{
	uint32_t depth = affordable_depth(), hash = hash_of(trace);

	if (trace->depth > depth &&
	    !search_stacks(HW_LOAD(stack_chains[hash & chain_mask]), trace, hash)) {
		hw_trace_cut(trace, depth);
		hash = hash_of(trace);
	}

	uint32_t *chain = chain_of(hash, kind), head = HW_LOAD(*chain), id = 0;
	do {
		uint32_t found = search_buckets(head, trace, hash, kind);

		if (found)
			return found;
		uint32_t stack = intern_stack(trace, hash);
		id = id ?: hw_pool_take(&buckets, bucket_shape, 1);
		if (!stack || !id)
			return 0;

		struct hw_bucket *bucket = hw_buckets_at(id);
		bucket->stack = stack;
		bucket->next = head;
		bucket->kind = kind;
	} while (!HW_CAS(*chain, &head, id));
	return id;
}

uint32_t hw_buckets_find(struct hw_trace *trace, struct hw_bucket_kind kind)
{
	uint32_t hash = hash_of(trace);

	return search_buckets(HW_LOAD(*chain_of(hash, kind)), trace, hash, kind)
		       ?: add_bucket(trace, kind);
}

static void mark_changed(uint32_t id)
{
	uint64_t bit = UINT64_C(1) << id % 64;

	if (!(HW_LOAD(changed[id / 64]) & bit))
		__atomic_fetch_or(&changed[id / 64], bit, __ATOMIC_SEQ_CST);
}

/* A sample of weight w adds size² × w × (w - 1) to the variance of the estimate. */
static uint64_t variance_of(const struct hw_sample *sample, uint64_t bytes)
{
	return (uint64_t)((double)bytes * (double)(bytes - sample->size) / VARIANCE_UNIT);
}

void hw_buckets_count_birth(const struct hw_sample *sample)
{
	struct hw_bucket *bucket = hw_buckets_at(sample->bucket);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);
	uint64_t allocated = HW_ADD(bucket->allocated_bytes, bytes);
	int64_t live = (int64_t)(allocated - HW_LOAD(bucket->freed_bytes));
	uint16_t samples = HW_LOAD(bucket->samples);

	HW_ADD(bucket->allocated_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_ADD(bucket->variance, variance_of(sample, bytes));
	for (uint64_t peak = HW_LOAD(bucket->peak_bytes); live > (int64_t)peak;)
		if (HW_CAS(bucket->peak_bytes, &peak, (uint64_t)live))
			break;
	if (samples < UINT16_MAX)
		HW_STORE(bucket->samples, (uint16_t)(samples + 1));
	mark_changed(sample->bucket);
}

void hw_buckets_count_death(const struct hw_sample *sample)
{
	struct hw_bucket *bucket = hw_buckets_at(sample->bucket);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_ADD(bucket->freed_bytes, bytes);
	HW_ADD(bucket->freed_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_ADD(bucket->variance, -variance_of(sample, bytes));
	mark_changed(sample->bucket);
}

void hw_buckets_uncount_birth(const struct hw_sample *sample)
{
	struct hw_bucket *bucket = hw_buckets_at(sample->bucket);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_ADD(bucket->allocated_bytes, -bytes);
	HW_ADD(bucket->allocated_blocks, -hw_weight_fixed(sample->weight));
	HW_ADD(bucket->variance, -variance_of(sample, bytes));
	mark_changed(sample->bucket);
}

static uint64_t fixed_blocks(double blocks)
{
	return (uint64_t)(int64_t)(blocks * (1 << HW_WEIGHT_FRACTION_BITS));
}

void hw_buckets_adjust(uint32_t id, const struct hw_bucket_change *change)
{
	struct hw_bucket *bucket = hw_buckets_at(id);

	HW_ADD(bucket->allocated_bytes, (uint64_t)change->allocated_bytes);
	HW_ADD(bucket->allocated_blocks, fixed_blocks(change->allocated_blocks));
	HW_ADD(bucket->freed_bytes, (uint64_t)change->freed_bytes);
	HW_ADD(bucket->freed_blocks, fixed_blocks(change->freed_blocks));
	HW_ADD(bucket->variance, (uint64_t)(int64_t)(change->variance / VARIANCE_UNIT));
	HW_STORE(bucket->samples,
		 (uint16_t)MIN(HW_LOAD(bucket->samples) + change->samples, UINT16_MAX));
	mark_changed(id);
}

size_t hw_buckets_visit_changed(void (*visit)(void *context, struct hw_bucket *bucket),
				void *context)
{
	uint32_t words = howmany(HW_LOAD(buckets.used), 64);
	size_t count = 0;

	for (uint32_t word = 0; word < words; word++) {
		uint64_t bits = HW_LOAD(changed[word]) ? HW_SWAP(changed[word], 0) : 0;

		for (; bits; bits &= bits - 1, count++)
			visit(context, hw_buckets_at(word * 64 + (uint32_t)__builtin_ctzll(bits)));
	}
	return count;
}

static uint64_t not_below_zero(uint64_t difference)
{
	return (int64_t)difference > 0 ? difference : 0;
}

static uint64_t whole_blocks(uint64_t fixed)
{
	return (fixed + 1024) >> HW_WEIGHT_FRACTION_BITS;
}

void hw_buckets_take_counts(struct hw_bucket *bucket, uint64_t counts[HW_COUNTS])
{
	uint64_t freed_bytes, freed_blocks, live_bytes, live_blocks;
	int tries = 8;

	/* If we are preempted between the reads, all that is allocated meanwhile would look live.
	 */
	do {
		freed_bytes = HW_LOAD(bucket->freed_bytes);
		freed_blocks = HW_LOAD(bucket->freed_blocks);
		live_bytes = not_below_zero(HW_LOAD(bucket->allocated_bytes) - freed_bytes);
		live_blocks = not_below_zero(HW_LOAD(bucket->allocated_blocks) - freed_blocks);
	} while (HW_LOAD(bucket->freed_bytes) != freed_bytes && --tries > 0);

	counts[HW_COUNT_LIVE_BYTES] = live_bytes;
	counts[HW_COUNT_LIVE_BLOCKS] = whole_blocks(live_blocks);
	counts[HW_COUNT_FREED_BYTES] = freed_bytes;
	counts[HW_COUNT_FREES] = whole_blocks(freed_blocks);
	counts[HW_COUNT_PEAK_EXCESS_BYTES] =
		not_below_zero(HW_SWAP(bucket->peak_bytes, 0) - live_bytes);
	counts[HW_COUNT_DEVIATION_BYTES] =
		(uint64_t)sqrt((double)not_below_zero(HW_LOAD(bucket->variance)) * VARIANCE_UNIT);
	counts[HW_COUNT_SAMPLES] = HW_LOAD(bucket->samples);
}

void hw_buckets_sum(struct hw_class_totals *totals)
{
	for (uint32_t id = 1; id < HW_LOAD(buckets.used); id++) {
		const struct hw_bucket *bucket = hw_buckets_at(id);

		if (!bucket || !bucket->file_number || bucket->kind.memory_kind != HW_MEMORY_HEAP)
			continue;
		totals->bytes[bucket->kind.size_class] += (double)not_below_zero(
			HW_LOAD(bucket->allocated_bytes) - HW_LOAD(bucket->freed_bytes));
		totals->blocks[bucket->kind.size_class] += (double)whole_blocks(not_below_zero(
			HW_LOAD(bucket->allocated_blocks) - HW_LOAD(bucket->freed_blocks)));
	}
}

void hw_buckets_start_afresh(void)
{
	for (uint32_t id = 1; id < HW_LOAD(buckets.used); id++) {
		struct hw_bucket *bucket = hw_buckets_at(id);

		/* The ring's cells are cleared as it advances again. */
		if (bucket && HW_LOAD(bucket->oldest_death_class))
			HW_STORE(bucket->oldest_death_class, 0);
		if (!bucket || !bucket->file_number)
			continue;
		bucket->file_number = hw_buckets_stack(bucket->stack)->file_number = 0;
		if (HW_LOAD(bucket->allocated_blocks) != HW_LOAD(bucket->freed_blocks))
			mark_changed(id);
	}
}
