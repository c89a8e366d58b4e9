/* alloc/base/base.h: what every part of the library needs: hints, time and per-thread state. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/single_threaded.h>
#include <time.h>

#include "stats/format/channel.h"

#define HW_EXPORT __attribute__((visibility("default")))
/* On a declaration, it lets the fast paths reach a variable without the GOT. */
#define HW_HIDDEN __attribute__((visibility("hidden")))
/* For what only some programs define. */
#define HW_WEAK __attribute__((weak, visibility("default")))
#define HW_INLINE static inline __attribute__((always_inline))
#define HW_SLOW static __attribute__((noinline))
#define HW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* HW_ADD for what only this process's threads change, and never within a signal handler's reach. */
#define HW_COUNT(place, value)                                                                     \
	(__libc_single_threaded ? ({                                                               \
		__typeof__(place) sum_ = HW_LOAD(place) + (value);                                 \
		HW_STORE(place, sum_);                                                             \
		sum_;                                                                              \
	})                                                                                         \
				: HW_ADD(place, value))

struct hw_thread {
	size_t credit_bytes;   /* until the next sample */
	double interval_bytes; /* the mean that the credit was drawn with; 0 if it was not drawn */
	uint64_t random;
	uintptr_t readable_low, readable_high; /* stack pages that are known to be there */
	int64_t moved_bytes;                   /* see alloc/channel/readings.h */
	int64_t pooled_bytes; /* what its samples in a runtime's pools have moved by */
	uint16_t label;       /* see alloc/sampling/labels.h */
	uint8_t moves;
	bool owes_reading;
	bool probes; /* it needs the stack of its next sample, which must not be thinned away */
	bool started;
	bool starting; /* jemalloc is setting the thread up */
	bool busy;     /* in our tables: a signal handler's calls must pass them by */
	bool resizing; /* its block is out of the live table, so a scan must not stop it here */
	bool internal; /* what it allocates now is ours, not the host's */
	bool forking;  /* jemalloc may be holding all of its locks */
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

/* Addresses reach us as numbers, from registers, the loader and the kernel. */
static inline void *hw_pointer(uintptr_t address)
{
	return (void *)address;
}
