/*
 * alloc/isolation/isolation.h: an arena apart, for the blocks that heapwhy.h or `run --isolate`
 * picks out. A thread that may be isolating has no credit, so that it always takes the slow path.
 */
#pragma once
#include "alloc/sampling/sampler.h"

extern HW_HIDDEN __thread unsigned hw_isolation_depth;
extern HW_HIDDEN bool hw_isolation_by_stack;

HW_INLINE bool hw_isolation_is_possible(void)
{
	return HW_UNLIKELY(hw_isolation_depth > 0 || hw_isolation_by_stack);
}

/* In the constructor, once stacks can be walked. */
void hw_isolation_start(void);
void hw_isolation_begin(void);
void hw_isolation_end(void);
/* In place of hw_sampler_allocated. Returns the block, or its copy in the arena. Keeps errno. */
void *hw_isolation_allocated(void *block, size_t size, unsigned door,
			     const struct hw_caller *caller);
