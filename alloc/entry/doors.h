/* alloc/entry/doors.h: the pieces that every allocation function is made of. */
#pragma once
#include "alloc/backend/backend.h"
#include "alloc/isolation/isolation.h"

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

HW_HIDDEN void hw_door_free_slow(void *block);

HW_INLINE void hw_door_free(void *block)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		hw_door_free_slow(block);
	else
		hw_backend.call.free(block);
}
