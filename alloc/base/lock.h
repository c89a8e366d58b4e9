/*
 * alloc/base/lock.h: a lock that gives up rather than hang the host.
 *
 * Its word is odd while it is held and never repeats, so it is also a version for readers that
 * take no lock.
 */
#pragma once
#include "alloc/base/base.h"

typedef uint32_t hw_lock_t;

bool hw_lock_wait(hw_lock_t *lock);

/* False once recording has stopped, which it does if the holder never lets go. */
static inline bool hw_lock(hw_lock_t *lock)
{
	uint32_t version = HW_LOAD(*lock) & ~1u;

	/* A signal handler passes our tables by, so a lone thread has no one to race with. */
	if (__libc_single_threaded && version == *lock) {
		HW_STORE(*lock, version + 1);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		return true;
	}
	return HW_CAS(*lock, &version, version + 1) || hw_lock_wait(lock);
}

static inline void hw_unlock(hw_lock_t *lock)
{
	HW_STORE(*lock, HW_LOAD(*lock) + 1);
}

/* For a child of fork, where the holder is gone. Tells whether there was one. */
static inline bool hw_lock_break(hw_lock_t *lock)
{
	bool held = *lock & 1;

	if (held)
		hw_unlock(lock);
	return held;
}

/* Not a cancellation point, and keeps errno. */
void hw_sleep_ns(int64_t ns);
