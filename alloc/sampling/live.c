#include "alloc/sampling/live.h"

#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/base/ranges.h"
#include "alloc/channel/channel.h"

/* A shard owns whole cache lines of the filter and the fold, so its lock guards them too. */
#define LINE_BITS 9
#define FILTER_KEYS (UINT64_C(64) * HW_FILTER_WORDS)
#define FOLD_KEYS (UINT64_C(64) * HW_FOLD_WORDS)
/* With more, frees would often mispredict their branch at the fold, so all its bits are set. */
#define MOST_FOLDED_SAMPLES (FOLD_KEYS / 8 / HW_LIVE_SHARDS)
#define FIRST_CAPACITY 128
#define MAX_CAPACITY (1u << 30)

/* Slots are numbered from 1. With half a bucket to one, a block costs 26 to 30 bytes. */
struct entry {
	uint64_t address_weight; /* 0 in a free slot; written last */
	uint64_t size_bucket;
	uint32_t birth_tick, next;
};

struct table {
	struct entry *entries;
	uint32_t capacity, bucket_mask;
	uint32_t slots; /* the highest in use */
	uint32_t free_slot;
	uint32_t buckets[];
};

struct shard {
	_Alignas(64) hw_lock_t lock;
	uint32_t count;
	bool is_crowded;
	struct table *table;
};

_Alignas(HW_MOST_PAGE_BYTES) uint64_t hw_live_filter[HW_FILTER_WORDS];
_Alignas(64) uint64_t hw_live_fold[HW_FOLD_WORDS];
void (*hw_live_checkpoint)(void);
static struct shard shards[HW_LIVE_SHARDS];
static bool filter_is_full, expects_stale;
/* Samples that share a bit of the fold must share a chain, to know when to clear it. */
static uintptr_t chain_key_mask = FOLD_KEYS - 1;

void hw_live_init(bool every_block)
{
	hw_ranges_assign(hw_live_filter, sizeof hw_live_filter, HW_OWNER_PROFILER);
	if (!every_block)
		return;
	filter_is_full = true;
	chain_key_mask = UINTPTR_MAX;
	memset(hw_live_filter, 0xff, sizeof hw_live_filter);
	memset(hw_live_fold, 0xff, sizeof hw_live_fold);
}

static struct shard *shard_of(uintptr_t address)
{
	return &shards[(hw_live_key(address) >> LINE_BITS) % HW_LIVE_SHARDS];
}

static uint32_t *bucket_of(struct table *table, uintptr_t address)
{
	uintptr_t key = hw_live_key(address) & chain_key_mask;
	uint64_t line = (key >> LINE_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

	return &table->buckets[(line + key) & HW_LOAD(table->bucket_mask)];
}

static uintptr_t address_in(const struct entry *entry)
{
	return HW_LOAD(entry->address_weight) >> 16;
}

static void set_bit(uint64_t *words, size_t count, uintptr_t address, bool on)
{
	uintptr_t key = hw_live_key(address);
	uint64_t *word = &words[key / 64 % count], bit = UINT64_C(1) << key % 64;

	HW_STORE(*word, on ? HW_LOAD(*word) | bit : HW_LOAD(*word) & ~bit);
}

static bool unpack(const struct entry *entry, struct hw_sample *sample)
{
	uint64_t address_weight = HW_LOAD(entry->address_weight),
		 size_bucket = HW_LOAD(entry->size_bucket);

	*sample = (struct hw_sample){
		.address = address_weight >> 16,
		.weight = (hw_weight_t)address_weight,
		.size = size_bucket >> 24,
		.bucket = size_bucket & 0xffffff,
		.birth_tick = HW_LOAD(entry->birth_tick),
	};
	return sample->address && sample->bucket;
}

/* Which of a group of slots has its witness. A fixed choice could fall in with a program's loop. */
HW_INLINE uint32_t chosen_in(uint32_t group, unsigned level)
{
	return group * 0x9e3779b1u >> (32 - level);
}

/* NULL for a slot that has none. */
HW_INLINE struct hw_witness *witness_of(const struct shard *shard, uint32_t slot)
{
	uint32_t rank = --slot;

	if (slot >= HW_DENSE_WITNESSES) {
		unsigned level = 32 - (unsigned)__builtin_clz(slot / HW_DENSE_WITNESSES);

		if ((slot & ((1u << level) - 1)) != chosen_in(slot >> level, level))
			return NULL;
		rank = level * (HW_DENSE_WITNESSES / 2) + (slot >> level);
	}
	return hw_channel_reach(HW_ARRAY_WITNESSES,
				hw_witness_index((unsigned)(shard - shards), rank));
}

HW_INLINE void publish(const struct shard *shard, uint32_t slot, const struct entry *entry)
{
	struct hw_witness *witness = witness_of(shard, slot);

	if (!witness)
		return;
	HW_STORE(witness->size_bucket, entry->size_bucket);
	HW_STORE(witness->birth_tick, entry->birth_tick);
	HW_STORE(witness->asked_at, 0);
	HW_STORE(witness->address_weight, entry->address_weight);
}

HW_INLINE void withdraw(const struct shard *shard, uint32_t slot)
{
	struct hw_witness *witness = witness_of(shard, slot);

	if (witness)
		HW_STORE(witness->address_weight, 0);
}

HW_INLINE void pack(struct entry *entry, const struct hw_sample *sample)
{
	HW_STORE(entry->size_bucket, sample->size << 24 | sample->bucket);
	HW_STORE(entry->birth_tick, sample->birth_tick);
	HW_STORE(entry->address_weight, sample->address << 16 | sample->weight);
}

static void link_slot(struct table *table, uint32_t slot, uintptr_t address)
{
	uint32_t *bucket = bucket_of(table, address);

	HW_STORE(table->entries[slot].next, *bucket);
	HW_STORE(*bucket, slot);
}

static size_t bucket_bytes(uint32_t capacity)
{
	return roundup(sizeof(struct table) + capacity / 2 * sizeof(uint32_t), sizeof(uint64_t));
}

static size_t table_bytes(uint32_t capacity)
{
	return bucket_bytes(capacity) + (capacity + (size_t)1) * sizeof(struct entry);
}

/* Sets the shard's lines of the fold anew. No sample's bit is clear at any moment. */
static void refold(struct shard *shard)
{
	enum {
		LINE_WORDS = (1 << LINE_BITS) / 64,
		STRIDE = LINE_WORDS * HW_LIVE_SHARDS
	};
	uint64_t lines[HW_FOLD_WORDS / STRIDE][LINE_WORDS] = { 0 };

	shard->is_crowded = shard->count >= MOST_FOLDED_SAMPLES;
	for (uint32_t slot = 1; !shard->is_crowded && slot <= shard->count; slot++) {
		uintptr_t key = hw_live_key(address_in(&shard->table->entries[slot])) % FOLD_KEYS;

		lines[key / 64 / STRIDE][key / 64 % LINE_WORDS] |= UINT64_C(1) << key % 64;
	}
	for (size_t line = 0; line < HW_FOLD_WORDS / STRIDE; line++)
		for (size_t word = 0; word < LINE_WORDS; word++)
			HW_STORE(hw_live_fold[line * STRIDE +
					      (size_t)(shard - shards) * LINE_WORDS + word],
				 shard->is_crowded ? UINT64_MAX : lines[line][word]);
}

/* Packs the shard's samples into the lowest slots of `to`, which may be where they are. */
static void rebuild(struct shard *shard, struct table *to)
{
	const struct table *from = shard->table;
	uint32_t buckets = FIRST_CAPACITY / 2, count = 0;

	while (buckets <= shard->count / 2 && buckets < to->capacity / 2)
		buckets *= 2;
	HW_STORE(to->bucket_mask, buckets - 1);
	for (uint32_t bucket = 0; bucket < buckets; bucket++)
		HW_STORE(to->buckets[bucket], 0);
	for (uint32_t slot = 1; from && slot <= from->slots; slot++) {
		struct hw_sample sample;

		if (!unpack(&from->entries[slot], &sample))
			continue;
		if (to == from)
			HW_STORE(to->entries[slot].address_weight, 0);
		pack(&to->entries[++count], &sample);
		if (count != slot) {
			withdraw(shard, slot);
			publish(shard, count, &to->entries[count]);
		}
		link_slot(to, count, sample.address);
	}
	to->free_slot = 0;
	HW_STORE(to->slots, count);
	HW_STORE(shard->count, count);
	HW_STORE(shard->table, to);
	if (!filter_is_full)
		refold(shard);
}

HW_SLOW bool make_room(struct shard *shard)
{
	struct table *old = shard->table;

	if (old && shard->count < old->capacity) {
		rebuild(shard, old);
		return true;
	}

	uint32_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
	struct table *table =
		capacity <= MAX_CAPACITY ? hw_pages_take(table_bytes(capacity)) : NULL;
	if (!table)
		return false;
	table->capacity = capacity;
	table->entries = (struct entry *)((char *)table + bucket_bytes(capacity));
	rebuild(shard, table);
	if (old)
		hw_pages_release(old, roundup(table_bytes(old->capacity), HW_PAGE_BYTES));
	return true;
}

HW_INLINE bool take_out(struct shard *shard, uintptr_t address, struct hw_sample *sample)
{
	struct table *table = shard->table;
	uint32_t *bucket = bucket_of(table, address), *link = bucket;

	while (*link && address_in(&table->entries[*link]) != address)
		link = &table->entries[*link].next;
	if (!*link)
		return false;

	uint32_t slot = *link;
	struct entry *entry = &table->entries[slot];
	unpack(entry, sample);
	HW_STORE(entry->address_weight, 0);
	withdraw(shard, slot);
	HW_STORE(*link, entry->next);
	HW_STORE(entry->next, table->free_slot);
	table->free_slot = slot;
	HW_STORE(shard->count, shard->count - 1);

	if (filter_is_full)
		return true;

	bool in_filter = false, in_fold = shard->is_crowded;
	for (slot = *bucket; slot; slot = table->entries[slot].next) {
		uintptr_t difference = hw_live_key(address_in(&table->entries[slot]) ^ address);

		in_filter |= difference % FILTER_KEYS == 0;
		in_fold |= difference % FOLD_KEYS == 0;
	}
	set_bit(hw_live_filter, HW_FILTER_WORDS, address, in_filter);
	set_bit(hw_live_fold, HW_FOLD_WORDS, address, in_fold);
	return true;
}

HW_INLINE void pass_checkpoint(void)
{
	void (*checkpoint)(void) = HW_LOAD(hw_live_checkpoint);

	if (HW_UNLIKELY(checkpoint))
		checkpoint();
}

void hw_live_expect_stale(void)
{
	if (!HW_LOAD(expects_stale))
		HW_STORE(expects_stale, true);
}

void hw_live_prefetch(uintptr_t address)
{
	struct table *table = HW_LOAD(shard_of(address)->table);

	if (table)
		__builtin_prefetch(bucket_of(table, address), 1);
}

bool hw_live_insert(const struct hw_sample *sample, struct hw_sample *stale)
{
	struct shard *shard = shard_of(sample->address);

	stale->address = 0;
	if (!hw_lock(&shard->lock))
		return false;

	bool has_room =
		(shard->table && shard->count / 2 <= shard->table->bucket_mask) || make_room(shard);
	if (has_room) {
		struct table *table = shard->table;

		if (filter_is_full ? HW_LOAD(expects_stale)
				   : hw_live_may_hold(hw_pointer(sample->address)))
			take_out(shard, sample->address, stale);
		uint32_t slot = table->free_slot;
		if (slot)
			table->free_slot = table->entries[slot].next;
		else
			HW_STORE(table->slots, slot = table->slots + 1);
		pack(&table->entries[slot], sample);
		publish(shard, slot, &table->entries[slot]);
		link_slot(table, slot, sample->address);
		HW_STORE(shard->count, shard->count + 1);
		if (!filter_is_full) {
			set_bit(hw_live_filter, HW_FILTER_WORDS, sample->address, true);
			set_bit(hw_live_fold, HW_FOLD_WORDS, sample->address, true);
		}
	}
	hw_unlock(&shard->lock);
	pass_checkpoint();
	return has_room;
}

/*
 * Takes no lock, so the answer holds only if the stamp is still current afterwards. A table that
 * was given up reads as zeros.
 */
HW_INLINE const struct entry *look_up(struct shard *shard, uintptr_t address,
				      struct hw_live_stamp *stamp)
{
	/* While the lock is held, this is a version that has passed. */
	*stamp = (struct hw_live_stamp){ &shard->lock, HW_LOAD(shard->lock) & ~1u };

	struct table *table = HW_LOAD(shard->table);
	const struct entry *entries = table ? HW_LOAD(table->entries) : NULL;
	for (uint32_t slot = entries ? HW_LOAD(*bucket_of(table, address)) : 0;
	     slot && hw_live_is_current(*stamp); slot = HW_LOAD(entries[slot].next))
		if (address_in(&entries[slot]) == address)
			return &entries[slot];
	return NULL;
}

bool hw_live_find(uintptr_t address, struct hw_sample *sample, struct hw_live_stamp *stamp)
{
	const struct entry *entry = look_up(shard_of(address), address, stamp);

	return entry && unpack(entry, sample) && hw_live_is_current(*stamp);
}

bool hw_live_remove(uintptr_t address, struct hw_sample *sample)
{
	struct shard *shard = shard_of(address);
	struct hw_live_stamp stamp;

	pass_checkpoint();
	if ((!filter_is_full && !look_up(shard, address, &stamp) && hw_live_is_current(stamp)) ||
	    !hw_lock(&shard->lock))
		return false;
	bool found = shard->table && take_out(shard, address, sample);
	hw_unlock(&shard->lock);
	return found;
}

size_t hw_live_count(void)
{
	size_t count = 0;

	for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++)
		count += HW_LOAD(shards[shard].count);
	return count;
}

uint32_t hw_live_slots(unsigned shard)
{
	const struct table *table = HW_LOAD(shards[shard].table);

	return table ? HW_LOAD(table->slots) : 0;
}

bool hw_live_peek(unsigned shard, uint32_t slot, struct hw_sample *sample)
{
	const struct table *table = HW_LOAD(shards[shard].table);
	const struct entry *entries = table ? HW_LOAD(table->entries) : NULL;

	return entries && slot < HW_LOAD(table->slots) && unpack(&entries[slot + 1], sample);
}

bool hw_live_peek_witnessed(uint32_t index, struct hw_sample *sample)
{
	uint32_t rank = hw_witness_rank(index);
	unsigned level = hw_witness_level(rank);
	uint32_t group = rank - level * (HW_DENSE_WITNESSES / 2);

	return hw_live_peek(index / HW_WITNESS_RUN % HW_LIVE_SHARDS,
			    level ? group << level | chosen_in(group, level) : rank, sample);
}

void hw_live_sift(unsigned number, bool (*keep)(void *context, struct hw_sample *sample),
		  void *context)
{
	struct shard *shard = &shards[number];

	if (!hw_lock(&shard->lock))
		return;
	for (uint32_t slot = 1; shard->table && slot <= shard->table->slots; slot++) {
		struct entry *entry = &shard->table->entries[slot];
		struct hw_sample sample;

		if (!unpack(entry, &sample))
			continue;
		if (keep(context, &sample)) {
			pack(entry, &sample);
			publish(shard, slot, entry);
		} else {
			take_out(shard, sample.address, &sample);
		}
	}
	hw_unlock(&shard->lock);
}

bool hw_live_shrink(unsigned number)
{
	struct shard *shard = &shards[number];

	if (hw_live_slots(number) < 3 * HW_LOAD(shard->count) + 4 * FIRST_CAPACITY ||
	    !hw_lock(&shard->lock))
		return false;

	struct table *table = shard->table;
	uint32_t slots = table->slots, buckets = table->bucket_mask + 1;
	rebuild(shard, table);
	hw_pages_release(&table->entries[table->slots + 1],
			 (slots - table->slots) * sizeof(struct entry));
	if (buckets > table->bucket_mask + 1)
		hw_pages_release(&table->buckets[table->bucket_mask + 1],
				 (buckets - table->bucket_mask - 1) * sizeof(uint32_t));
	hw_unlock(&shard->lock);
	return true;
}

void hw_live_clear_filter(void)
{
	for (size_t word = 0; word < HW_FOLD_WORDS; word++)
		HW_STORE(hw_live_fold[word], 0);
	hw_pages_release(hw_live_filter, sizeof hw_live_filter);
}

void hw_live_after_fork(void)
{
	for (struct shard *shard = shards; shard < shards + HW_LIVE_SHARDS; shard++)
		if (hw_lock_break(&shard->lock) && shard->table)
			rebuild(shard, shard->table);
	for (uint32_t index = 0; index < hw_shared_arrays[HW_ARRAY_WITNESSES].length; index++) {
		struct hw_sample sample;

		if (hw_live_peek_witnessed(index, &sample))
			*(struct hw_witness *)hw_channel_at(HW_ARRAY_WITNESSES, index) =
				(struct hw_witness){ .address_weight =
							     sample.address << 16 | sample.weight,
						     .size_bucket =
							     sample.size << 24 | sample.bucket,
						     .birth_tick = sample.birth_tick };
	}
}
