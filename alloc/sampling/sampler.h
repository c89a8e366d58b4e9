/* alloc/sampling/sampler.h: what the entry points call when the fast path will not do. Keeps errno.
 */
#pragma once
#include "alloc/channel/readings.h"
#include "alloc/sampling/buckets.h"
#include "alloc/sampling/budget.h"

extern HW_HIDDEN struct hw_budget hw_sampler_budget;
/* When this process's recording began, on the monotonic clock. */
extern HW_HIDDEN int64_t hw_sampler_origin_ns;

/* A language's runtime, whose own frames say more than the native ones. */
struct hw_runtime_hooks {
	/* May replace a sampled block's stack, and may allocate and free meanwhile. */
	void (*rename)(struct hw_trace *trace, size_t size, unsigned door);
	void (*after_fork)(void); /* in a child that is recorded; may be NULL */
	/* Whether this thread's frees are those of a collector of cycles. May be NULL. */
	bool (*is_collecting)(void);
};

/* NULL in most programs. */
extern HW_HIDDEN const struct hw_runtime_hooks *hw_sampler_runtime;

/* If it is set, a thread calls it now and then once recording has ended. */
extern HW_HIDDEN void (*hw_sampler_when_idle)(void);

/* The fast path. New threads and exact mode have no credit, so one branch catches them too. */
HW_INLINE bool hw_sampler_passes(size_t size)
{
	if (HW_UNLIKELY(size >= hw_thread.credit_bytes))
		return false;
	/* One more, so that empty blocks are met too. */
	hw_thread.credit_bytes -= size + 1;
	return true;
}

/* Reads the settings and builds the tables, once. Other libraries allocate before we are run. */
void hw_sampler_init(char **environment);
void hw_sampler_after_fork(void);
/* Its clock and its budget begin anew, for a new channel. */
void hw_sampler_restart(void);

/* How a block was asked for. */
enum hw_door {
	HW_DOOR_ALIGNED = 1,    /* so its size class may not follow from its size */
	HW_DOOR_RESIZED = 2,    /* out of another block */
	HW_DOOR_PLACED = 4,     /* it must stay where it is */
	HW_DOOR_CLAIMED = 8,    /* by the frontier, though it passed the sampler */
	HW_DOOR_POOLED = 16,    /* from a runtime's own pools, and not from malloc */
	HW_DOOR_MAPPED = 32,    /* a mapping or a thread's stack, and no block */
	HW_DOOR_ANONYMOUS = 64, /* such a mapping, which may be a runtime's own heap */
	HW_DOOR_RECYCLED = 128, /* pooled, and of a size that the runtime keeps on a free list */
};

/* Calls the runtime's `rename`. Call within the tables. */
void hw_sampler_rename(struct hw_trace *trace, size_t size, unsigned door);

/* While paused, no new block is sampled, and frees still count. */
void hw_sampler_pause(bool paused);
int64_t hw_sampler_paused_ns(void);

/* Call after an allocation that hw_sampler_passes refused, even a failed one. Returns `block`. */
void *hw_sampler_allocated(void *block, size_t size, unsigned door, const struct hw_caller *caller);
/* Call before the allocator may hand the address to another thread, and hw_readings_settle after.
 */
void hw_sampler_freeing(void *block);

/* A resize may fail, so its block is lifted out of the table first and settled afterwards. */
bool hw_sampler_lift(void *block, struct hw_sample *sample);
void hw_sampler_settle(const struct hw_sample *sample, bool freed);
/* Settles it, and makes its successor a sample for certain. No snapshot is meant to see neither. */
void hw_sampler_replace(const struct hw_sample *old, void *block, size_t size, unsigned door,
			const struct hw_caller *caller);
/* Replaces a sample by one that stands for its own block alone. */
void hw_sampler_claim(void *block);

/* At each reading: publishes the cost, and keeps the tables' memory in proportion to the heap. */
void hw_sampler_tend(int64_t now_ns, uint64_t heap_bytes, uint64_t rss_bytes);
