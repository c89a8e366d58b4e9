/*
 * alloc/node/inlining.h: puts back the calls that V8's optimiser has taken out of the flow's
 * stacks. It needs the order of the samples, which no recording has. Survivors are left to the
 * reader.
 *
 * V8 charges what an inlined function allocates to the function that it was inlined into. But code
 * runs for a while before it is optimised, and objects keep their sizes. So when a callee's objects
 * of one size stop coming, and objects of that size come from its caller instead, they are still
 * the callee's. Several such callees share them in the proportions that they last had, if they were
 * seen to take turns. Otherwise there is no telling, and the objects stay the caller's.
 *
 * The optimiser may also merge several objects into one block of a new size. That is a vanished
 * callee's too, if it is known to have been called again and again, and so was no mere set-up.
 */
#pragma once
#include "alloc/stack/walk.h"

#define HW_INLINED_DEPTH 7
#define HW_INLINED_CALLEES 6
#define HW_INLINING_HISTORIES 1024

/* Innermost first. The last is the function that the caller calls. */
struct hw_path {
	uint32_t frames[HW_INLINED_DEPTH], depth;
};

struct hw_callee {
	struct hw_path path;
	bool came_back; /* after it had vanished */
	double weight;
	uint32_t sightings, calls; /* the second is a lower bound */
	uint64_t seen_serial;
	uint32_t direct_between, direct_since; /* the caller's own samples */
	uint32_t rivals_since, most_rivals;    /* other callees' sightings, in a row */
};

/* Of one function, and one kind of object or all kinds. */
struct hw_inlining_history {
	uint64_t key, direct_serial; /* of the first sample in the function itself */
	uint32_t credit;             /* against being replaced */
	uint32_t direct_pending;
	double own_weight;
	struct hw_callee callees[HW_INLINED_CALLEES];
};

/* Zeroed at first. */
struct hw_inlining {
	uint64_t random, serial;
	struct hw_trace previous;
	struct hw_inlining_history histories[HW_INLINING_HISTORIES];
};

/* Call between samples if every function has returned since the last. */
void hw_inlining_note_return(struct hw_inlining *inlining);
/* Takes every sample, in order of birth. HW_REMARK_INLINED follows the frames that it adds. */
void hw_inlining_restore(struct hw_inlining *inlining, struct hw_trace *trace, size_t object_bytes);
