#include "alloc/scan/mark.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"

#include "alloc/scan/glibc.h"

#define POINTER_MASK ((UINT64_C(1) << 48) - 1)
#define LOW_TAG_BYTES 8
#define READ_BYTES (8 * HW_PAGE_BYTES)
#define CACHE_LINE_BYTES 64
/* A level with this fraction of all blocks repays a pass over the sieve. */
#define WIDE_LEVEL_DIVISOR 256
#define PREFETCHED_BLOCKS 8
#define PREFETCHED_WORDS 16
#define PIECES_BETWEEN_CLOCKS 4096

struct marker {
	struct hw_marks *marks;
	const struct hw_work *work;
	const struct hw_blocks *blocks;
	const struct hw_root_area *area;
	uint32_t met_count, followed_count, seed_count, piece_count;
	const struct hw_block *leader; /* the lost block that is being followed */
	bool late;
};

/* Runtimes keep tags in a pointer's highest bits. So does random data, but seldom at a start. */
HW_INLINE struct hw_block *target_of(const struct marker *marker, uint64_t word)
{
	struct hw_block *block = hw_blocks_find(marker->blocks, word & POINTER_MASK);

	return block && (word <= POINTER_MASK ||
			 (word & POINTER_MASK) - block->address < LOW_TAG_BYTES)
		       ? block
		       : NULL;
}

HW_INLINE void meet(struct marker *marker, struct hw_block *block, uint32_t holder)
{
	block->holder = holder;
	marker->marks->order[marker->met_count++] = (uint32_t)(block - marker->blocks->all);
}

static bool is_hosts(const struct marker *marker, uintptr_t place)
{
	if (marker->area->root == HW_ROOT_THREAD_LOCAL) {
		const struct hw_thread_variables *variables =
			hw_glibc_variables_at(marker->area->thread_pointer - place);

		return !variables || !variables->ignored;
	}
	/* An arena may have been given the program's own mapping. */
	return marker->area->root != HW_ROOT_MAPPING || !hw_blocks_find(marker->blocks, place);
}

/* `place` is where the words are in the host. */
static void take_roots(struct marker *marker, const void *words, size_t bytes, uintptr_t place)
{
	const struct hw_root_area *area = marker->area;

	for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, (const char *)words + at, sizeof word);
		struct hw_block *block = target_of(marker, word);
		if (!block || block->holder || !is_hosts(marker, place + at))
			continue;
		marker->marks->seeds[marker->seed_count] = (struct hw_seed){
			.place = (area->thread_pointer ? area->thread_pointer - place - at
						       : place + at) &
				 POINTER_MASK,
			.root = (uint8_t)area->root,
		};
		meet(marker, block, HW_HOLDER_SEED + marker->seed_count++);
	}
}

/* Through the kernel, so that a page that cannot be read is an error and not a fault. */
static void take_run(void *context, uintptr_t start, uintptr_t end)
{
	struct marker *marker = context;
	char buffer[READ_BYTES];
	uintptr_t careful_until = 0;

	for (start = roundup(start, sizeof(uint64_t)); start < end;) {
		size_t most = start < careful_until ? HW_PAGE_BYTES : READ_BYTES;
		size_t bytes = MIN(end - start, most - start % HW_PAGE_BYTES);

		if (hw_work_read(marker->work, start, buffer, bytes)) {
			take_roots(marker, buffer, bytes, start);
		} else if (start >= careful_until) {
			careful_until = start + bytes;
			continue;
		}
		start += bytes;
	}
}

static void take_words(void *marker, const void *words, size_t bytes)
{
	take_roots(marker, words, bytes, 0);
}

static void take_registers(struct marker *marker, const struct hw_halt_slot *slot)
{
	const struct hw_halted *thread = hw_halt_view(slot);
	const struct hw_root_area area = { .root = hw_roots_of_thread(slot) };

	if (!thread)
		return;
	marker->area = &area;
	/* A coroutine's stack may be a block. */
	take_roots(marker, &thread->sp, sizeof thread->sp, 0);
	if (slot->watched)
		take_roots(marker, slot->call.arguments, sizeof slot->call.arguments, 0);
	if (thread->context)
		hw_halt_visit_registers(thread, take_words, marker);
	marker->area = NULL;
}

HW_INLINE void follow_words(struct marker *marker, uint32_t holder, const uint64_t *word,
			    const uint64_t *past)
{
	for (; word < past; word++) {
		if (past - word > PREFETCHED_WORDS)
			hw_blocks_prefetch(marker->blocks, word[PREFETCHED_WORDS]);
		/* In a list, the block is read next. Its two misses of the cache may as well
		 * overlap. */
		if (marker->met_count == marker->followed_count &&
		    hw_blocks_page_of_word(marker->blocks, *word)) {
			__builtin_prefetch(hw_pointer(*word));
			__builtin_prefetch(hw_pointer(*word + CACHE_LINE_BYTES));
		}

		struct hw_block *block = target_of(marker, *word);

		if (block && !block->holder)
			meet(marker, block, holder);
		else if (block && block->holder == HW_HOLDER_NONE && block != marker->leader)
			block->holder = holder;
	}
}

HW_INLINE void prefetch_ahead(const struct marker *marker)
{
	const uint32_t *next = marker->marks->order + marker->followed_count;

	if (marker->met_count - marker->followed_count <= 2 * PREFETCHED_BLOCKS)
		return;

	const struct hw_block *soon = &marker->blocks->all[next[PREFETCHED_BLOCKS]];
	__builtin_prefetch(&marker->blocks->all[next[2 * PREFETCHED_BLOCKS]]);
	__builtin_prefetch(hw_pointer(soon->address));
	__builtin_prefetch(hw_pointer(hw_block_end(soon) - 1));
}

/* Reading a hash table's entries in order of address spares a walk of the page tables for each. */
static void sort_level(const struct marker *marker)
{
	uint32_t *next = marker->marks->order + marker->followed_count;
	uint64_t *sieve = marker->marks->sieve;

	for (const uint32_t *at = next; at < marker->marks->order + marker->met_count; at++)
		sieve[*at / 64] |= UINT64_C(1) << *at % 64;
	for (uint32_t word = 0; word <= marker->blocks->count / 64; word++)
		for (; sieve[word]; sieve[word] &= sieve[word] - 1)
			*next++ = word * 64 + (uint32_t)__builtin_ctzll(sieve[word]);
}

/* Follows the blocks that have been met, and those that they lead to. */
static void follow(struct marker *marker)
{
	const struct hw_blocks *blocks = marker->blocks;
	const uint32_t *order = marker->marks->order;

	/* The first level stays in the order of its seeds. */
	for (uint32_t level_end = marker->met_count;
	     marker->followed_count < marker->met_count && !marker->late;) {
		if (marker->followed_count == level_end) {
			level_end = marker->met_count;
			if (level_end - marker->followed_count > blocks->count / WIDE_LEVEL_DIVISOR)
				sort_level(marker);
		}
		uint32_t index = order[marker->followed_count++];
		uintptr_t at = blocks->all[index].address, end = hw_block_end(&blocks->all[index]);

		prefetch_ahead(marker);
		if (!blocks->all[index].size_class && blocks->readable[hw_blocks_page(blocks, at)])
			end = MAX(end, at + hw_backend.own.usable_size(hw_pointer(at)));
		for (uintptr_t stop; at < end && !marker->late; at = stop) {
			stop = MIN(end, (at | (HW_PAGE_BYTES - 1)) + 1);
			if (blocks->readable[hw_blocks_page(blocks, at)])
				follow_words(marker, index + 1, hw_pointer(at), hw_pointer(stop));
			if (++marker->piece_count % PIECES_BETWEEN_CLOCKS == 0)
				marker->late = hw_now_ns() > marker->work->deadline_ns;
		}
	}
}

static int take_areas(struct marker *marker, const struct hw_roots *roots, unsigned kinds)
{
	int error = 0;

	for (const struct hw_root_area *area = roots->areas;
	     area < roots->areas + roots->count && !error; area++) {
		marker->area = area;
		if (kinds >> area->root & 1)
			error = hw_work_visit_used(marker->work, area->start, area->end,
						   !area->shared, take_run, marker);
	}
	follow(marker);
	return error;
}

int hw_marks_open(struct hw_marks *marks, struct hw_work *work, const struct hw_blocks *blocks)
{
	*marks =
		(struct hw_marks){ .order = hw_work_take(work, blocks->count, sizeof *marks->order),
				   .seeds = hw_work_take(work, blocks->count, sizeof *marks->seeds),
				   .sieve = hw_work_take(work, blocks->count / 64 + 1,
							 sizeof *marks->sieve) };
	return marks->order && marks->seeds && marks->sieve ? 0 : -ENOMEM;
}

int hw_mark(struct hw_marks *marks, const struct hw_work *work, const struct hw_blocks *blocks,
	    const struct hw_roots *roots, const struct hw_world *world)
{
	struct marker marker = { .marks = marks, .work = work, .blocks = blocks };
	int error = take_areas(&marker, roots, 1u << HW_ROOT_GLOBAL | 1u << HW_ROOT_THREAD_LOCAL)
			    ?: take_areas(&marker, roots, 1u << HW_ROOT_MAPPING)
			    ?: take_areas(&marker, roots, 1u << HW_ROOT_MAIN_STACK | 1u << HW_ROOT_STACK);

	if (error)
		return error;
	for (size_t i = 0; i < world->slot_count; i++)
		take_registers(&marker, &world->slots[i]);
	follow(&marker);
	marks->reachable_count = marker.met_count;

	/* Each block that is still unmet is lost, until a later one turns out to lead to it. */
	for (struct hw_block *block = blocks->all;
	     block < blocks->all + blocks->count && !marker.late; block++) {
		if (block->holder)
			continue;
		marker.leader = block;
		meet(&marker, block, HW_HOLDER_NONE);
		follow(&marker);
	}
	return marker.late ? -ETIMEDOUT : 0;
}
