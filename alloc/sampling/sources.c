#include "alloc/sampling/sources.h"

#include <sys/param.h>

#include "alloc/base/pages.h"

#define SOURCE_CHUNK_SHIFT 11
#define MAX_SOURCES (HW_POOL_CHUNKS << SOURCE_CHUNK_SHIFT)
#define VARIANCE_UNIT 4096.0

static const struct hw_pool_shape stack_shape = { sizeof(uint32_t), 17 };
static const struct hw_pool_shape source_shape = { sizeof(struct hw_source), SOURCE_CHUNK_SHIFT };
static struct hw_pool stacks, sources;
static uint32_t *stack_buckets, *source_buckets, bucket_mask;
static uint64_t *changed; /* a bit for each source */
static uint64_t allowed_bytes;

bool hw_sources_init(bool every_block)
{
	bucket_mask = every_block ? (1u << 18) - 1 : (1u << 14) - 1;
	stack_buckets = hw_pages_take((bucket_mask + 1) * sizeof(uint32_t));
	source_buckets = hw_pages_take((bucket_mask + 1) * sizeof(uint32_t));
	changed = hw_pages_take(MAX_SOURCES / 8);
	return stack_buckets && source_buckets && changed;
}

void hw_sources_allow(uint64_t bytes)
{
	HW_STORE(allowed_bytes, MIN(bytes, MAX_SOURCES / 2 * sizeof(struct hw_source)));
}

struct hw_source *hw_sources_at(uint32_t id)
{
	return hw_pool_at(&sources, source_shape, id);
}

uint32_t hw_sources_count(void)
{
	return HW_LOAD(sources.used);
}

struct hw_stack *hw_sources_stack(uint32_t id)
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
	const struct hw_stack *stack = hw_sources_stack(id);

	return stack->hash == hash && stack->depth == trace->depth &&
	       memcmp(stack->frames, trace->frames, trace->depth * sizeof *trace->frames) == 0;
}

static uint32_t search_stacks(uint32_t id, const struct hw_trace *trace, uint32_t hash)
{
	while (id && !is_stack(id, trace, hash))
		id = hw_sources_stack(id)->next;
	return id;
}

HW_INLINE uint32_t number_of(struct hw_source_kind kind)
{
	return (uint32_t)kind.label << 16 | (uint32_t)kind.realm << 9 |
	       (uint32_t)kind.resized << 8 | kind.size_class;
}

HW_INLINE uint32_t search_sources(uint32_t id, const struct hw_trace *trace, uint32_t hash,
				  struct hw_source_kind kind)
{
	while (id) {
		const struct hw_source *source = hw_sources_at(id);

		if (number_of(source->kind) == number_of(kind) &&
		    is_stack(source->stack, trace, hash))
			break;
		id = source->next;
	}
	return id;
}

/* The innermost frames name the site, so they are the last to go. */
static uint32_t affordable_depth(void)
{
	uint64_t used = (uint64_t)HW_LOAD(stacks.used) * sizeof(uint32_t) +
			(uint64_t)HW_LOAD(sources.used) * sizeof(struct hw_source);
	uint64_t eighths = used * 8 / MAX(HW_LOAD(allowed_bytes), 1);

	return eighths < 4    ? HW_MAX_DEPTH
	       : eighths < 6  ? 16
	       : eighths < 7  ? 8
	       : eighths < 8  ? 5
	       : eighths < 10 ? 2
			      : 0;
}

static uint32_t intern_stack(const struct hw_trace *trace, uint32_t hash)
{
	uint32_t *bucket = &stack_buckets[hash & bucket_mask], head = HW_LOAD(*bucket), id = 0;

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

		struct hw_stack *stack = hw_sources_stack(id);
		*stack = (struct hw_stack){ .next = head,
					    .hash = hash,
					    .depth = (uint16_t)trace->depth,
					    .truncated = trace->truncated };
		memcpy(stack->frames, trace->frames, trace->depth * sizeof *trace->frames);
	} while (!HW_CAS(*bucket, &head, id));
	return id;
}

static uint32_t *source_bucket(uint32_t hash, struct hw_source_kind kind)
{
	return &source_buckets[(hash + kind.size_class + kind.label * 211u) & bucket_mask];
}

HW_SLOW uint32_t add_source(struct hw_trace *trace, struct hw_source_kind kind)
{
	uint32_t depth = affordable_depth(), hash = hash_of(trace);

	if (trace->depth > depth &&
	    !search_stacks(HW_LOAD(stack_buckets[hash & bucket_mask]), trace, hash)) {
		hw_trace_cut(trace, depth);
		hash = hash_of(trace);
	}

	uint32_t *bucket = source_bucket(hash, kind), head = HW_LOAD(*bucket), id = 0;
	do {
		uint32_t found = search_sources(head, trace, hash, kind);

		if (found)
			return found;
		uint32_t stack = intern_stack(trace, hash);
		id = id ?: hw_pool_take(&sources, source_shape, 1);
		if (!stack || !id)
			return 0;

		struct hw_source *source = hw_sources_at(id);
		source->stack = stack;
		source->next = head;
		source->kind = kind;
	} while (!HW_CAS(*bucket, &head, id));
	return id;
}

uint32_t hw_sources_find(struct hw_trace *trace, struct hw_source_kind kind)
{
	uint32_t hash = hash_of(trace);

	return search_sources(HW_LOAD(*source_bucket(hash, kind)), trace, hash, kind)
		       ?: add_source(trace, kind);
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

void hw_sources_count_birth(const struct hw_sample *sample)
{
	struct hw_source *source = hw_sources_at(sample->source);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);
	uint64_t allocated = HW_ADD(source->allocated_bytes, bytes);
	int64_t live = (int64_t)(allocated - HW_LOAD(source->freed_bytes));
	uint16_t samples = HW_LOAD(source->samples);

	HW_ADD(source->allocated_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_ADD(source->variance, variance_of(sample, bytes));
	for (uint64_t peak = HW_LOAD(source->peak_bytes); live > (int64_t)peak;)
		if (HW_CAS(source->peak_bytes, &peak, (uint64_t)live))
			break;
	if (samples < UINT16_MAX)
		HW_STORE(source->samples, (uint16_t)(samples + 1));
	mark_changed(sample->source);
}

void hw_sources_count_death(const struct hw_sample *sample)
{
	struct hw_source *source = hw_sources_at(sample->source);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_ADD(source->freed_bytes, bytes);
	HW_ADD(source->freed_blocks, hw_weight_fixed(sample->weight));
	if (sample->weight != HW_WEIGHT_ONE)
		HW_ADD(source->variance, -variance_of(sample, bytes));
	mark_changed(sample->source);
}

void hw_sources_uncount_birth(const struct hw_sample *sample)
{
	struct hw_source *source = hw_sources_at(sample->source);
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);

	HW_ADD(source->allocated_bytes, -bytes);
	HW_ADD(source->allocated_blocks, -hw_weight_fixed(sample->weight));
	HW_ADD(source->variance, -variance_of(sample, bytes));
	mark_changed(sample->source);
}

static uint64_t fixed_blocks(double blocks)
{
	return (uint64_t)(int64_t)(blocks * (1 << HW_WEIGHT_FRACTION_BITS));
}

void hw_sources_adjust(uint32_t id, const struct hw_source_change *change)
{
	struct hw_source *source = hw_sources_at(id);

	HW_ADD(source->allocated_bytes, (uint64_t)change->allocated_bytes);
	HW_ADD(source->allocated_blocks, fixed_blocks(change->allocated_blocks));
	HW_ADD(source->freed_bytes, (uint64_t)change->freed_bytes);
	HW_ADD(source->freed_blocks, fixed_blocks(change->freed_blocks));
	HW_ADD(source->variance, (uint64_t)(int64_t)(change->variance / VARIANCE_UNIT));
	HW_STORE(source->samples,
		 (uint16_t)MIN(HW_LOAD(source->samples) + change->samples, UINT16_MAX));
	mark_changed(id);
}

size_t hw_sources_visit_changed(void (*visit)(void *context, struct hw_source *source),
				void *context)
{
	uint32_t words = howmany(HW_LOAD(sources.used), 64);
	size_t count = 0;

	for (uint32_t word = 0; word < words; word++) {
		uint64_t bits = HW_LOAD(changed[word]) ? HW_SWAP(changed[word], 0) : 0;

		for (; bits; bits &= bits - 1, count++)
			visit(context, hw_sources_at(word * 64 + (uint32_t)__builtin_ctzll(bits)));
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

void hw_sources_take_counts(struct hw_source *source, uint64_t counts[HW_COUNTS])
{
	uint64_t freed_bytes, freed_blocks, live_bytes, live_blocks;
	int tries = 8;

	/* If we are preempted between the reads, all that is allocated meanwhile would look live.
	 */
	do {
		freed_bytes = HW_LOAD(source->freed_bytes);
		freed_blocks = HW_LOAD(source->freed_blocks);
		live_bytes = not_below_zero(HW_LOAD(source->allocated_bytes) - freed_bytes);
		live_blocks = not_below_zero(HW_LOAD(source->allocated_blocks) - freed_blocks);
	} while (HW_LOAD(source->freed_bytes) != freed_bytes && --tries > 0);

	counts[HW_COUNT_LIVE_BYTES] = live_bytes;
	counts[HW_COUNT_LIVE_BLOCKS] = whole_blocks(live_blocks);
	counts[HW_COUNT_FREED_BYTES] = freed_bytes;
	counts[HW_COUNT_FREES] = whole_blocks(freed_blocks);
	counts[HW_COUNT_PEAK_EXCESS_BYTES] =
		not_below_zero(HW_SWAP(source->peak_bytes, 0) - live_bytes);
	counts[HW_COUNT_DEVIATION_BYTES] =
		(uint64_t)sqrt((double)not_below_zero(HW_LOAD(source->variance)) * VARIANCE_UNIT);
	counts[HW_COUNT_SAMPLES] = HW_LOAD(source->samples);
}

void hw_sources_sum(struct hw_class_totals *totals)
{
	for (uint32_t id = 1; id < HW_LOAD(sources.used); id++) {
		const struct hw_source *source = hw_sources_at(id);

		if (!source || !source->file_number || source->kind.realm != HW_REALM_HEAP)
			continue;
		totals->bytes[source->kind.size_class] += (double)not_below_zero(
			HW_LOAD(source->allocated_bytes) - HW_LOAD(source->freed_bytes));
		totals->blocks[source->kind.size_class] += (double)whole_blocks(not_below_zero(
			HW_LOAD(source->allocated_blocks) - HW_LOAD(source->freed_blocks)));
	}
}

void hw_sources_start_afresh(void)
{
	for (uint32_t id = 1; id < HW_LOAD(sources.used); id++) {
		struct hw_source *source = hw_sources_at(id);

		if (!source || !source->file_number)
			continue;
		source->file_number = hw_sources_stack(source->stack)->file_number = 0;
		if (HW_LOAD(source->allocated_blocks) != HW_LOAD(source->freed_blocks))
			mark_changed(id);
	}
}
