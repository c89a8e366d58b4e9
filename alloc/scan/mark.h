/*
 * alloc/scan/mark.h: follows pointers from the roots, breadth first, and then among the blocks
 * that none led to. Named variables go first, so that they get what a stack also points to.
 */
#pragma once
#include "alloc/scan/roots.h"

/* A block's holder is the index plus one of a block that points to it, or one of these. */
#define HW_HOLDER_SEED (UINT32_C(1) << 31) /* plus the index of a seed */
#define HW_HOLDER_NONE UINT32_MAX          /* it is lost, and not only indirectly */

/* A word in a root that was the first to point to some block. */
struct hw_seed {
	uint64_t place : 56; /* its address; in thread-local storage, its depth */
	uint64_t root : 8;
};

struct hw_marks {
	uint32_t *order; /* of all blocks as they were met: the reachable, then the lost */
	uint32_t reachable_count;
	struct hw_seed *seeds;
	uint64_t *sieve; /* a bit for each block, to sort them with */
};

/* Before the roots are found. Returns 0 or -ENOMEM. */
int hw_marks_open(struct hw_marks *marks, struct hw_work *work, const struct hw_blocks *blocks);
/* Returns 0, -ETIMEDOUT or -EIO. */
int hw_mark(struct hw_marks *marks, const struct hw_work *work, const struct hw_blocks *blocks,
	    const struct hw_roots *roots, const struct hw_world *world);
