#include "alloc/scan/blocks.h"

#include <errno.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"
#include "alloc/sampling/buckets.h"

#define CHUNKS ((size_t)1 << (HW_ADDRESS_BITS - HW_CHUNK_SHIFT))

/* Returns how many it took. */
HW_INLINE size_t visit_live(struct hw_blocks *blocks,
			    bool (*take)(struct hw_blocks *, const struct hw_block *))
{
	size_t count = 0;

	for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++) {
		for (uint32_t slot = 0, slots = hw_live_slots(shard); slot < slots; slot++) {
			struct hw_sample sample;

			if (!hw_live_peek(shard, slot, &sample))
				continue;

			struct hw_block block = { .size = sample.size & ((UINT64_C(1) << 40) - 1),
						  .bucket = sample.bucket & 0xffffff };
			block.address = sample.address & (((uintptr_t)1 << HW_ADDRESS_BITS) - 1);
			if (hw_backend.kind == &hw_jemalloc_kind)
				block.size_class = hw_buckets_at(sample.bucket)->kind.size_class;
			count += take(blocks, &block);
		}
	}
	return count;
}

static bool note_chunks(struct hw_blocks *blocks, const struct hw_block *block)
{
	uintptr_t end = MIN(hw_block_end(block), (uintptr_t)1 << HW_ADDRESS_BITS);

	blocks->low = MIN(blocks->low, (uintptr_t)block->address);
	blocks->high = MAX(blocks->high, end);
	for (size_t chunk = block->address >> HW_CHUNK_SHIFT; chunk << HW_CHUNK_SHIFT < end;
	     chunk++)
		blocks->chunk_numbers[chunk] = 1;
	return true;
}

static bool count_in_page(struct hw_blocks *blocks, const struct hw_block *block)
{
	blocks->ends[hw_blocks_page(blocks, block->address)]++;
	return true;
}

static bool place(struct hw_blocks *blocks, const struct hw_block *block)
{
	uint32_t *next = &blocks->ends[hw_blocks_page(blocks, block->address)];

	if (*next < blocks->count)
		blocks->all[(*next)++] = *block;
	return true;
}

static void sort_page(struct hw_block *first, struct hw_block *past)
{
	for (struct hw_block *next = first + 1; next < past; next++) {
		struct hw_block moved = *next, *at = next;

		for (; at > first && at[-1].address > moved.address; at--)
			*at = at[-1];
		*at = moved;
	}
}

static size_t number_chunks(struct hw_blocks *blocks)
{
	size_t count = 0;

	for (size_t chunk = blocks->low >> HW_CHUNK_SHIFT; chunk << HW_CHUNK_SHIFT < blocks->high;
	     chunk++)
		if (blocks->chunk_numbers[chunk])
			blocks->chunk_numbers[chunk] = (uint16_t)++count;
	return count;
}

int hw_blocks_index(struct hw_blocks *blocks, struct hw_work *work)
{
	*blocks =
		(struct hw_blocks){ .low = UINTPTR_MAX,
				    .chunk_numbers = hw_work_take(work, CHUNKS, sizeof(uint16_t)) };
	if (!blocks->chunk_numbers)
		return -ENOMEM;
	blocks->count = (uint32_t)visit_live(blocks, note_chunks);
	blocks->low = MIN(blocks->low, blocks->high);

	size_t chunks = number_chunks(blocks), pages = chunks * HW_CHUNK_PAGES;
	blocks->all = hw_work_take(work, blocks->count, sizeof *blocks->all);
	blocks->ends = hw_work_take(work, pages + 1, sizeof *blocks->ends);
	blocks->readable = hw_work_take(work, pages + 1, sizeof *blocks->readable);
	if (chunks > UINT16_MAX || !blocks->all || !blocks->ends || !blocks->readable)
		return -ENOMEM;

	hw_work_prefer_huge_pages(blocks->all, blocks->count * sizeof *blocks->all);

	/* A counting sort by page, in which each page's start moves up to its end. */
	visit_live(blocks, count_in_page);
	uint32_t start = 0;
	for (size_t page = 0; page <= pages; page++) {
		uint32_t count = blocks->ends[page];

		blocks->ends[page] = start;
		start += count;
	}
	if (visit_live(blocks, place) != blocks->count || start != blocks->count)
		return -EAGAIN;
	for (size_t page = 1; page <= pages; page++)
		sort_page(blocks->all + blocks->ends[page - 1], blocks->all + blocks->ends[page]);
	return 0;
}

static void admit_run(void *context, uintptr_t start, uintptr_t end)
{
	struct hw_blocks *blocks = context;

	for (; start < end; start += HW_PAGE_BYTES)
		blocks->readable[hw_blocks_page(blocks, start)] = true;
}

int hw_blocks_admit(struct hw_blocks *blocks, const struct hw_work *work, uintptr_t start,
		    uintptr_t end)
{
	int error = 0;

	start = MAX(start, blocks->low & ~(HW_PAGE_BYTES - 1));
	end = MIN(end, blocks->high);
	for (uintptr_t stop; start < end && !error; start = stop) {
		stop = MIN(((start >> HW_CHUNK_SHIFT) + 1) << HW_CHUNK_SHIFT, end);
		if (hw_blocks_page(blocks, start))
			error = hw_work_visit_used(work, start, stop, false, admit_run, blocks);
	}
	return error;
}
