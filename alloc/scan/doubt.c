#include "alloc/scan/doubt.h"

/* What is called lost from a bucket is at least this many times what the registers could hold. */
#define MARGIN 4
/* In a block's scratch, with the index of its head. A head has there the bytes that it leads. */
#define HEAD_KNOWN (UINT64_C(1) << 63)

static struct hw_block *head_of(const struct hw_blocks *blocks, struct hw_block *block)
{
	while (block->holder != HW_HOLDER_NONE)
		block = &blocks->all[block->scratch & HEAD_KNOWN ? (uint32_t)block->scratch
								 : block->holder - 1];
	return block;
}

/* With those on the way, so that no path is walked twice. */
static void charge_to_head(const struct hw_blocks *blocks, struct hw_block *block)
{
	struct hw_block *head = head_of(blocks, block);

	for (; block != head && !(block->scratch & HEAD_KNOWN);
	     block = &blocks->all[block->holder - 1]) {
		head->scratch += block->size;
		block->scratch = HEAD_KNOWN | (uint64_t)(head - blocks->all);
	}
}

static bool is_doubtful(const struct hw_summary *summary, const struct hw_block *head,
			size_t unseen_registers)
{
	const struct hw_block_tally *heads = &summary->buckets[head->bucket].heads;

	return heads->blocks <= MARGIN * unseen_registers ||
	       head->scratch > heads->bytes / (MARGIN * unseen_registers);
}

uint32_t hw_doubt_set_aside(struct hw_summary *summary, const struct hw_blocks *blocks,
			    const struct hw_marks *marks, size_t unseen_registers)
{
	uint32_t *first = marks->order + marks->reachable_count,
		 *past = marks->order + blocks->count, *sure = first;

	for (const uint32_t *at = first; at < past; at++) {
		struct hw_block *block = &blocks->all[*at];
		struct hw_block_tally *heads =
			&summary->buckets[head_of(blocks, block)->bucket].heads;

		charge_to_head(blocks, block);
		heads->bytes += block->size;
		heads->blocks += block->holder == HW_HOLDER_NONE;
	}
	for (uint32_t *at = first; at < past; at++) {
		uint32_t index = *at;

		if (is_doubtful(summary, head_of(blocks, &blocks->all[index]), unseen_registers))
			continue;
		*at = *sure;
		*sure++ = index;
	}
	for (const uint32_t *at = first; at < past; at++)
		blocks->all[*at].scratch = blocks->all[*at].size;

	summary->is_all_in_doubt = sure == first && first < past;
	if (summary->is_all_in_doubt)
		return blocks->count;
	for (const uint32_t *at = sure; at < past; at++) {
		const struct hw_block *block = &blocks->all[*at];

		summary->buckets[block->bucket].doubtful_bytes += block->size;
		summary->doubtful.bytes += block->size;
		summary->doubtful.blocks++;
	}
	return (uint32_t)(sure - marks->order);
}
