/*
 * alloc/sampling/creep.h: a large buffer that is resized by a little at each append.
 *
 * Each resize would spend its whole size in credit, and leave the budget nothing for other blocks.
 * So while a sample stays in place and near its recorded size, a resize is no event.
 */
#pragma once
#include "alloc/sampling/sampler.h"

#define HW_LEAST_FOLLOWED_BYTES (4 << 20)
/* Of its size. A larger step is rare enough to be sampled like any new block. */
#define HW_FOLLOWED_STEP_DIVISOR 8

/* The one that this thread resized last, which spares a hot loop the search. */
struct hw_creeper {
	struct hw_sample sample;
	struct hw_live_stamp stamp;
	uint64_t slack_bytes; /* a smaller change is not worth recording */
};

extern HW_HIDDEN __thread struct hw_creeper hw_creeper;

HW_INLINE uint64_t hw_creep_change(const struct hw_sample *old, size_t size)
{
	return size > old->size ? size - old->size : old->size - size;
}

/*
 * Whether its successor is a sample for certain. Left to chance it would leave holes in its site's
 * curve, and beside the work of filling so large a block a walk of the stack costs little.
 */
HW_INLINE bool hw_creep_goes_on(const struct hw_sample *old, size_t size)
{
	return size >= HW_LEAST_FOLLOWED_BYTES &&
	       hw_creep_change(old, size) < size / HW_FOLLOWED_STEP_DIVISOR;
}

/* As hw_creep_begin, but only for that one. */
HW_INLINE bool hw_creep_is_slight(const void *block, size_t size)
{
	return (uintptr_t)block == hw_creeper.sample.address &&
	       hw_creep_change(&hw_creeper.sample, size) < hw_creeper.slack_bytes &&
	       hw_live_is_current(hw_creeper.stamp);
}

/* Ask before a resize. If it is true, nothing need be done unless the block moves. */
bool hw_creep_begin(void *block, size_t size);
/* As hw_sampler_lift, once it has moved. */
bool hw_creep_lift(struct hw_sample *sample);
