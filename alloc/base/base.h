/* alloc/base/base.h: what every part of the library needs: hints, time and per-thread state. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define HW_EXPORT __attribute__((visibility("default")))
/* On a declaration, it lets the fast paths reach a variable without the GOT. */
#define HW_HIDDEN __attribute__((visibility("hidden")))
#define HW_INLINE static inline __attribute__((always_inline))
#define HW_SLOW static __attribute__((noinline))
#define HW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define HW_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define HW_STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define HW_ADD(place, value) __atomic_add_fetch(&(place), (value), __ATOMIC_SEQ_CST)
#define HW_SWAP(place, value) __atomic_exchange_n(&(place), (value), __ATOMIC_SEQ_CST)
#define HW_CAS(place, expected, value)                                                             \
	__atomic_compare_exchange_n(&(place), (expected), (value), false, __ATOMIC_SEQ_CST,        \
				    __ATOMIC_ACQUIRE)

#define HW_PAGE_BYTES ((uintptr_t)4096) /* the kernel's, on x86-64; jemalloc's is asked for */
#define HW_MS INT64_C(1000000)
#define HW_SECOND INT64_C(1000000000)

struct hw_thread {
	size_t credit_bytes;   /* until the next sample */
	double interval_bytes; /* the mean that the credit was drawn with; 0 if it was not drawn */
	uint64_t random;
	uintptr_t readable_low, readable_high; /* stack pages that are known to be there */
	uint16_t label;                        /* see alloc/sampling/labels.h */
	bool started;
	bool starting; /* jemalloc is setting the thread up */
	bool busy;     /* in our tables: a signal handler's calls must pass them by */
	bool resizing; /* its block is out of the live table, so a scan must not stop it here */
	bool internal; /* what it allocates now is ours, not the host's */
	bool starting_unwinder;
	bool daemonising;
};

extern HW_HIDDEN __thread struct hw_thread hw_thread;

HW_INLINE void hw_enter_tables(void)
{
	hw_thread.busy = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

HW_INLINE void hw_leave_tables(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	hw_thread.busy = false;
}

static inline int64_t hw_clock_ns(clockid_t clock)
{
	struct timespec now = { 0, 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * HW_SECOND + now.tv_nsec;
}

static inline int64_t hw_now_ns(void)
{
	return hw_clock_ns(CLOCK_MONOTONIC);
}

/* Addresses reach us as numbers, from registers, the loader and the kernel. */
static inline void *hw_pointer(uintptr_t address)
{
	return (void *)address;
}
