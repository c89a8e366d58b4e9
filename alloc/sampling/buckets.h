/*
 * alloc/sampling/buckets.h: the stacks that have allocated, and their counts in each size class.
 * Only a new one takes a lock, and none is forgotten. The counts are in the channel.
 */
#pragma once
#include "alloc/sampling/live.h"
#include "alloc/stack/walk.h"

struct hw_stack {
	uint32_t next, hash;
	uint32_t number; /* its index in the journal, plus one */
	uint16_t depth;
	bool truncated;
	uint32_t frames[];
};

/* What tells one stack's buckets apart. Outside the heap the size class is 0. */
struct hw_bucket_kind {
	uint16_t label;
	uint8_t size_class;
	/* The second also marks a collected heap's survivors, and what a pool's runtime recycles.
	 */
	uint8_t memory_kind : 4, resized : 1;
};

/* One stack allocating in one way. */
struct hw_bucket {
	struct hw_counters *counters;
	uint32_t stack, next;
	struct hw_bucket_kind kind;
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
/* Ids below this have been given out, from 1. */
uint32_t hw_buckets_count(void);
struct hw_bucket *hw_buckets_at(uint32_t id);
struct hw_stack *hw_buckets_stack(uint32_t id);

void hw_buckets_count_birth(const struct hw_sample *sample);
void hw_buckets_count_death(const struct hw_sample *sample);
/* Takes a birth back, as if the block had not been sampled. */
void hw_buckets_uncount_birth(const struct hw_sample *sample);

void hw_buckets_adjust(uint32_t id, const struct hw_bucket_change *change);

/* A child starts with what was live at the fork. False if there is no room to keep that. */
bool hw_buckets_before_fork(void);
void hw_buckets_after_fork(void);
