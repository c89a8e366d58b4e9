/* alloc/entry/doors.h: the pieces that every allocation function is made of. */
#pragma once
#include "alloc/backend/backend.h"
#include "alloc/isolation/isolation.h"
#include "alloc/sampling/creep.h"

/* A thread's first call always takes a slow path, so that is where it is set up. */
HW_INLINE void hw_door_enter_slow(void)
{
	if (HW_UNLIKELY(!hw_thread.started))
		hw_backend_start_thread();
}

HW_INLINE void hw_door_set_resizing(bool resizing)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	hw_thread.resizing = resizing;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* For a block that hw_sampler_passes refused. Returns the block to hand out. */
HW_INLINE void *hw_door_leave_slow(void *block, size_t size, unsigned door,
				   const struct hw_caller *caller)
{
	return hw_isolation_is_possible() ? hw_isolation_allocated(block, size, door, caller)
					  : hw_sampler_allocated(block, size, door, caller);
}

/* The body of a slow path: makes the call, and offers its block to the sampler. */
#define HW_DOOR_SAMPLE(call, size, door)                                                           \
	(hw_door_enter_slow(), hw_door_leave_slow((call), (size), (door), HW_CALLER()))

struct hw_resize {
	struct hw_sample old;
	bool creeps, is_lifted;
};

HW_INLINE void hw_door_begin_resize(struct hw_resize *resize, void *block, size_t size)
{
	hw_door_enter_slow();
	hw_door_set_resizing(true);

	bool may_hold = hw_live_may_hold(block);
	resize->creeps = may_hold && hw_creep_begin(block, size);
	resize->is_lifted = may_hold && !resize->creeps && hw_sampler_lift(block, &resize->old);
}

/* `is_done` unless it failed, and left the old block as it was. Returns the block to hand out. */
HW_INLINE void *hw_door_end_resize(struct hw_resize *resize, bool is_done, void *moved, size_t size,
				   unsigned door, const struct hw_caller *caller)
{
	if (resize->creeps && (!is_done || (uintptr_t)moved == hw_creeper.sample.address)) {
		hw_door_set_resizing(false);
		return moved;
	}

	bool is_lifted = resize->creeps ? hw_creep_lift(&resize->old) : resize->is_lifted;
	if (is_lifted && is_done && hw_creep_goes_on(&resize->old, size)) {
		hw_sampler_replace(&resize->old, moved, size, door, caller);
	} else {
		if (is_lifted)
			hw_sampler_settle(&resize->old, is_done);
		if (!hw_sampler_passes(size))
			moved = hw_door_leave_slow(moved, size, door, caller);
	}
	hw_door_set_resizing(false);
	hw_readings_settle();
	return moved;
}

HW_HIDDEN void hw_door_free_slow(void *block);

HW_INLINE void hw_door_free(void *block)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		hw_door_free_slow(block);
	else
		hw_backend.call.free(block);
}
