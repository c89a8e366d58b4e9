/*
 * alloc/sampling/buckets.h: the stacks that have allocated, and their counts in each size class.
 * Takes no lock, and forgets nothing.
 */
#pragma once
#include "alloc/sampling/live.h"
#include "alloc/stack/walk.h"
#include "stats/format/ledger.h"

struct hw_stack {
	uint32_t next, hash;
	uint32_t file_number; /* the recorder's: its index in the recording, plus one */
	uint16_t depth;
	bool truncated;
	uint32_t frames[];
};

/* What tells one stack's buckets apart. Outside the heap the size class is 0. */
struct hw_bucket_kind {
	uint16_t label;
	uint8_t size_class;
	uint8_t memory_kind : 4, resized : 1;
};

/* Four doublings of age. Only a bucket's oldest deaths bear on which of its blocks are kept. */
#define HW_DEATH_CLASSES 16

/* One stack allocating in one way. Blocks are in hw_weight_fixed's units. */
struct hw_bucket {
	uint64_t allocated_bytes, allocated_blocks, freed_bytes, freed_blocks;
	uint64_t variance;   /* of the live bytes, in units of 4096 */
	uint64_t peak_bytes; /* since the counts were last taken */
	uint32_t stack, next;
	uint32_t file_number;
	struct hw_bucket_kind kind;

	uint64_t lifetime_bytes[HW_LIFETIMES];
	float death_bytes[HW_DEATH_CLASSES]; /* a ring, by age class */
	uint16_t samples;
	uint8_t oldest_death_class;
	uint8_t last_short_lifetime; /* see alloc/sampling/lifetimes.c */
	bool lifetimes_changed;
};

/* For memory that is counted by other means than samples. Any of these may be negative. */
struct hw_bucket_change {
	int64_t allocated_bytes, freed_bytes;
	double allocated_blocks, freed_blocks;
	double variance; /* of the live bytes, in bytes squared */
	unsigned samples;
};

bool hw_buckets_init(bool every_block);
/* New stacks are cut ever shorter as the table nears either size. */
void hw_buckets_allow(uint64_t memory_bytes, uint64_t file_bytes);
/* The bucket's id, or 0 if there is no room. May shorten the trace. */
uint32_t hw_buckets_find(struct hw_trace *trace, struct hw_bucket_kind kind);
/* Ids below this have been given out, though the latest may not be ready. */
uint32_t hw_buckets_count(void);
struct hw_bucket *hw_buckets_at(uint32_t id);
struct hw_stack *hw_buckets_stack(uint32_t id);

void hw_buckets_count_birth(const struct hw_sample *sample);
void hw_buckets_count_death(const struct hw_sample *sample);
/* Takes a birth back, as if the block had not been sampled. */
void hw_buckets_uncount_birth(const struct hw_sample *sample);

void hw_buckets_adjust(uint32_t id, const struct hw_bucket_change *change);

/* The rest is for the recorder alone. */
size_t hw_buckets_visit_changed(void (*visit)(void *context, struct hw_bucket *bucket),
				void *context);
void hw_buckets_take_counts(struct hw_bucket *bucket, uint64_t counts[HW_COUNTS]);
/* What is live in each size class of the heap. */
void hw_buckets_sum(struct hw_class_totals *totals);
/* For a new recording in a child of fork: nothing is in the file, and all that is live is news. */
void hw_buckets_start_afresh(void);
