/* stats/format/atomics.h: accesses to what another thread, or another process, may be changing. */
#pragma once
#include <stdbool.h>

#define HW_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define HW_STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define HW_ADD(place, value) __atomic_add_fetch(&(place), (value), __ATOMIC_SEQ_CST)
#define HW_OR(place, value) __atomic_or_fetch(&(place), (value), __ATOMIC_SEQ_CST)
#define HW_SWAP(place, value) __atomic_exchange_n(&(place), (value), __ATOMIC_SEQ_CST)
/* Makes a version odd, before any of the writes that it guards can be seen. */
#define HW_BEGIN_CHANGE(version) (HW_ADD(version, 1), __atomic_thread_fence(__ATOMIC_RELEASE))
#define HW_CAS(place, expected, value)                                                             \
	__atomic_compare_exchange_n(&(place), (expected), (value), false, __ATOMIC_SEQ_CST,        \
				    __ATOMIC_ACQUIRE)
