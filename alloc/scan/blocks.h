/* alloc/scan/blocks.h: every live block, in order, and which one an address is in. */
#pragma once
#include <sys/param.h>

#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/scan/work.h"
#include "stats/format/format.h"

#define HW_ADDRESS_BITS 47
#define HW_CHUNK_SHIFT 28
#define HW_CHUNK_PAGES (((uintptr_t)1 << HW_CHUNK_SHIFT) / HW_PAGE_BYTES)

struct __attribute__((packed, aligned(4))) hw_block {
	union {
		struct {
			uint64_t address : 56, size_class : 8;
		};
		uint64_t scratch; /* the summary's, once the host runs again */
	};
	uint64_t size : 40, bucket : 24;
	uint32_t holder; /* see alloc/scan/mark.h */
};

struct hw_blocks {
	struct hw_block *all;
	uint32_t count;
	uintptr_t low, high;
	uint16_t *chunk_numbers; /* by address; from 1, for the chunks that blocks lie in */
	/* By page of those chunks, from 1: */
	uint32_t *ends; /* how many blocks begin in it or before it */
	bool *readable;
};

/* Returns 0; -ENOMEM; or -EAGAIN if the table of blocks moved meanwhile. */
int hw_blocks_index(struct hw_blocks *blocks, struct hw_work *work);
/* Notes that this much of the address space may be read. Returns as hw_work_visit_used does. */
int hw_blocks_admit(struct hw_blocks *blocks, const struct hw_work *work, uintptr_t start,
		    uintptr_t end);

/* 0 for a page in no chunk. */
HW_INLINE size_t hw_blocks_page(const struct hw_blocks *blocks, uintptr_t address)
{
	size_t chunk = blocks->chunk_numbers[address >> HW_CHUNK_SHIFT];

	return chunk ? (chunk - 1) * HW_CHUNK_PAGES + address / HW_PAGE_BYTES % HW_CHUNK_PAGES + 1
		     : 0;
}

/* A program may use all of a size class. Where the allocator has none, the class is 0. */
HW_INLINE uintptr_t hw_block_end(const struct hw_block *block)
{
	uint64_t size = (uint64_t)block->size ?: 1;

	return block->address + (block->size_class
					 ? hw_jemalloc_usable_bytes(block->size_class, size)
					 : roundup(size, sizeof(uintptr_t)));
}

/* 0 for one that is not near any block. */
HW_INLINE size_t hw_blocks_page_of_word(const struct hw_blocks *blocks, uintptr_t word)
{
	return word - blocks->low < blocks->high - blocks->low ? hw_blocks_page(blocks, word) : 0;
}

/* A page's blocks are often of one size, so this is seldom far from the block at an address. */
HW_INLINE size_t hw_blocks_guess(const struct hw_blocks *blocks, size_t page, uintptr_t address)
{
	size_t first = blocks->ends[page - 1];

	return first + (blocks->ends[page] - first) * (address % HW_PAGE_BYTES) / HW_PAGE_BYTES;
}

HW_INLINE void hw_blocks_prefetch(const struct hw_blocks *blocks, uintptr_t address)
{
	size_t page = hw_blocks_page_of_word(blocks, address);

	if (page)
		__builtin_prefetch(&blocks->all[hw_blocks_guess(blocks, page, address)]);
}

/* NULL if it is in none. */
HW_INLINE struct hw_block *hw_blocks_find(const struct hw_blocks *blocks, uintptr_t address)
{
	size_t page = hw_blocks_page_of_word(blocks, address);

	if (!page)
		return NULL;

	size_t first = blocks->ends[page - 1], end = blocks->ends[page];
	size_t past = hw_blocks_guess(blocks, page, address);
	while (past < end && blocks->all[past].address <= address)
		past++;
	while (past > first && blocks->all[past - 1].address > address)
		past--;
	return past && address < hw_block_end(&blocks->all[past - 1]) ? &blocks->all[past - 1]
								      : NULL;
}
