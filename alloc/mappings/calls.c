#include "alloc/mappings/calls.h"

#include <errno.h>
#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/sampling/sampler.h"

/* At overhead:1, which makes them about 0.05% of a core. */
#define WALKS_PER_SECOND 1000
#define SAVED_WALKS 2048
#define USUAL_WALK_NS 2000
/* Once they are spent, the clock is read for one call in this many. */
#define CALLS_PER_LOOK 64
/* A longer walk was preempted. */
#define LONGEST_WALK_NS 300000

/* Threads race on these, which at worst wins or loses a few walks. */
static int64_t walks_left, granted_ns;

static bool may_walk_whole_stack(void)
{
	int64_t left = HW_LOAD(walks_left);

	if (left <= 0 && left % CALLS_PER_LOOK == 0) {
		int64_t now_ns = hw_now_ns();
		double earned =
			MIN((double)(now_ns - HW_LOAD(granted_ns)) / HW_SECOND * WALKS_PER_SECOND,
			    SAVED_WALKS) *
			hw_settings.overhead_percent;

		if (earned >= 1) {
			left = (int64_t)earned;
			HW_STORE(granted_ns, now_ns);
		}
	}
	HW_STORE(walks_left, left - 1);
	return left > 0 || hw_settings.mode == HW_MODE_EXACT;
}

/* It is part of the stated overhead, but not paid for by sampling the heap more thinly. */
HW_SLOW void walk_whole_stack(enum hw_memory_kind memory_kind, const struct hw_caller *caller,
			      struct hw_trace *trace)
{
	int64_t start_ns = hw_now_ns();

	hw_walk(caller, trace);
	if (HW_LOAD(hw_sampler_runtime))
		hw_sampler_rename(
			trace, 0,
			HW_DOOR_MAPPED |
				(memory_kind == HW_MEMORY_ANONYMOUS ? HW_DOOR_ANONYMOUS : 0));

	int64_t cost_ns = hw_now_ns() - start_ns;
	cost_ns = MIN(cost_ns, LONGEST_WALK_NS);
	hw_budget_charge_aside(&hw_sampler_budget, cost_ns);
	/* A deep stack counts as several, but leaves no debt. */
	if (HW_LOAD(walks_left) > 0)
		HW_STORE(walks_left, MAX(HW_LOAD(walks_left) - cost_ns / USUAL_WALK_NS, 0));
}

static uint32_t bucket_of(enum hw_memory_kind memory_kind, const struct hw_caller *caller)
{
	int saved_errno = errno;
	struct hw_trace trace;

	hw_enter_tables();
	/* Beside starting a thread, a walk costs nothing. */
	if (memory_kind == HW_MEMORY_STACK || may_walk_whole_stack())
		walk_whole_stack(memory_kind, caller, &trace);
	else
		hw_walk_innermost(caller, &trace);

	uint32_t bucket =
		hw_buckets_find(&trace, (struct hw_bucket_kind){ .memory_kind = memory_kind });
	hw_leave_tables();
	errno = saved_errno;
	return bucket;
}

void hw_calls_note(struct hw_owned *owned, enum hw_memory_kind memory_kind,
		   const struct hw_caller *caller)
{
	if (!HW_LOAD(hw_tracking) || owned->start >= owned->end)
		return;
	owned->bucket = hw_thread.busy || hw_thread.internal ? 0 : bucket_of(memory_kind, caller);
	if (owned->bucket)
		hw_owners_add(owned);
	else
		hw_owners_remove(owned->start, owned->end, UINT64_MAX);
}
