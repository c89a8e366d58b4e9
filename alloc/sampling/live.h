/*
 * alloc/sampling/live.h: the samples that have not been freed, by address.
 *
 * In front stands a filter of one bit per 16 bytes of address. Frees in random order would miss the
 * processor's cache there, so before that comes a small fold of it, which is all that most touch.
 * Behind them are 64 tables with a lock each. A free that only shares a sample's bit takes none.
 * The tables are private, so that a child of fork inherits them. The recorder sees witnesses:
 * copies in the channel of the samples, or of a part of very many.
 */
#pragma once
#include "alloc/base/lock.h"
#include "stats/format/poisson.h"

#define HW_FILTER_WORDS 65536
#define HW_FOLD_WORDS 4096

struct hw_sample {
	uintptr_t address;
	uint64_t size;   /* as requested; under 2^40 */
	uint32_t bucket; /* under 2^24 */
	uint32_t birth_tick;
	hw_weight_t weight;
};

/* The version of a table at which a sample was found in it. */
struct hw_live_stamp {
	const hw_lock_t *lock;
	hw_lock_t version;
};

extern HW_HIDDEN uint64_t hw_live_filter[HW_FILTER_WORDS], hw_live_fold[HW_FOLD_WORDS];

/* If it is set, a thread calls it before a removal and after an insertion, holding no lock. */
extern HW_HIDDEN void (*hw_live_checkpoint)(void);

/* The high bits keep page-aligned blocks from crowding onto the same few bits. */
HW_INLINE uintptr_t hw_live_key(uintptr_t address)
{
	return (address ^ address >> 18) >> 4;
}

HW_INLINE bool hw_live_has_bit(const uint64_t *words, size_t count, uintptr_t address)
{
	uintptr_t key = hw_live_key(address);

	return __atomic_load_n(&words[key / 64 % count], __ATOMIC_RELAXED) >> key % 64 & 1;
}

HW_INLINE bool hw_live_may_hold(const void *block)
{
	uintptr_t address = (uintptr_t)block;

	if (!HW_UNLIKELY(hw_live_has_bit(hw_live_fold, HW_FOLD_WORDS, address)))
		return false;
	/* Or the compiler prepares the second test before the first, which costs 1% in Python. */
	__asm__("" : "+r"(address));
	return hw_live_has_bit(hw_live_filter, HW_FILTER_WORDS, address);
}

/* If so, the sample is still there, and as it was. */
HW_INLINE bool hw_live_is_current(struct hw_live_stamp stamp)
{
	return HW_LOAD(*stamp.lock) == stamp.version;
}

void hw_live_init(bool every_block);
/*
 * False if it could not. A sample that was already at the address, because its block was freed
 * behind our back, is returned in `stale`; otherwise stale->address is 0.
 */
bool hw_live_insert(const struct hw_sample *sample, struct hw_sample *stale);
/* Until this is called, exact mode spares itself the search for a stale sample. */
void hw_live_expect_stale(void);
/* Hides some of the wait for memory that an insertion will need. */
void hw_live_prefetch(uintptr_t address);
bool hw_live_remove(uintptr_t address, struct hw_sample *sample);
size_t hw_live_count(void);

/* Reading without a lock. A sample may be freed or moved at any moment. */
uint32_t hw_live_slots(unsigned shard);
bool hw_live_peek(unsigned shard, uint32_t slot, struct hw_sample *sample);
/* It may miss a sample whose table another thread is changing. */
bool hw_live_find(uintptr_t address, struct hw_sample *sample, struct hw_live_stamp *stamp);

/* The sample that a witness stands for. */
bool hw_live_peek_witnessed(uint32_t index, struct hw_sample *sample);

/* Calls `keep` on each sample of a shard, under its lock. It may change the weight. */
void hw_live_sift(unsigned shard, bool (*keep)(void *context, struct hw_sample *sample),
		  void *context);
/* Gives back the memory of a shard that is mostly empty. Tells whether it was. */
bool hw_live_shrink(unsigned shard);
/* After recording has stopped: lets every free take the fast path. */
void hw_live_clear_filter(void);
/* Mends the tables that other threads were changing, so that fork needs no lock of theirs. */
void hw_live_after_fork(void);
