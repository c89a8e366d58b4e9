/*
 * alloc/scan/summary.h: sums the marked blocks by bucket, and their paths into links from bucket
 * to bucket, so that a list of a million blocks is one link. Reads nothing of the host's.
 */
#pragma once
#include "alloc/scan/mark.h"

struct hw_block_tally {
	uint64_t bytes, blocks;
};

/* Root words that are taken together, as those of an array are. */
struct hw_root_group {
	struct hw_seed seed; /* the first */
	uint64_t retained_bytes;
	uint32_t mapper;   /* the bucket of its mapping, or 0 */
	uint32_t variable; /* the writer's */
	bool named;
};

struct hw_link {
	uint32_t group, from, to; /* `from` is a bucket, or 0 for the root */
	uint32_t via;             /* a link that leads to it, or 0 */
	struct hw_block_tally tally;
	uint64_t retained_bytes; /* by its blocks; more than the truth if they lead to each other */
	bool chosen;
};

struct hw_bucket_fates {
	struct hw_block_tally fates[HW_FATES];
	uint64_t seeded_bytes; /* retained by those of its blocks that a root points to */
	uint32_t seed_count, group;
	uint64_t doubtful_bytes;
	struct hw_block_tally
		heads; /* its directly lost blocks, with the bytes that hang from them */
};

struct hw_summary {
	struct hw_block_tally totals[HW_FATES];
	struct hw_block_tally doubtful; /* in no fate: an unseen register may hold them */
	bool is_all_in_doubt; /* so that the fates are those of a scan with a thread unseen */
	struct hw_bucket_fates *buckets;
	struct hw_root_group *groups; /* the first is that of the lost */
	struct hw_link *links;        /* from 1 */
	uint32_t bucket_count, group_count, link_count;
};

/* Spoils the blocks' addresses. Returns 0 or -ENOMEM. */
int hw_summarise(struct hw_summary *summary, struct hw_work *work, const struct hw_blocks *blocks,
		 const struct hw_marks *marks, size_t unseen_registers);
