/*
 * alloc/node/inlining.h: puts back the calls that V8's optimiser has taken out of a stack.
 *
 * V8 charges what an inlined function allocates to the function that it was inlined into. But code
 * runs for a while before it is optimised, and objects keep their sizes. So when a callee's objects
 * of one size stop coming, and objects of that size come from its caller instead, they are still
 * the callee's. Several such callees share them in the proportions that they last had.
 */
#pragma once
#include "alloc/stack/walk.h"

#define HW_INLINED_DEPTH 5
#define HW_INLINED_CALLEES 4
#define HW_INLINING_HISTORIES 1024

struct hw_callee {
	uint32_t frames[HW_INLINED_DEPTH], depth;
	double weight;
	uint32_t sightings;
	uint32_t direct_between, direct_since; /* the caller's own samples */
	uint32_t rivals_since, most_rivals;    /* other callees' sightings, in a row */
};

/* Of one function, and one kind of object. */
struct hw_inlining_history {
	uint64_t key;
	uint32_t credit; /* against being replaced */
	uint32_t direct_pending;
	double own_weight;
	struct hw_callee callees[HW_INLINED_CALLEES];
};

/* Zeroed at first. */
struct hw_inlining {
	uint64_t random;
	struct hw_inlining_history histories[HW_INLINING_HISTORIES];
};

/* Takes every sample, in order of birth. HW_REMARK_INLINED follows those that it adds. */
void hw_inlining_restore(struct hw_inlining *inlining, struct hw_trace *trace, size_t object_bytes);
