/* stats/format/clock.h: the times that a host and its recorder share. */
#pragma once
#include <stdint.h>
#include <time.h>

#define HW_MS INT64_C(1000000)
#define HW_SECOND INT64_C(1000000000)

/* 0 if there is no such clock. */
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

static inline struct timespec hw_timespec_of(int64_t ns)
{
	return (struct timespec){ ns / HW_SECOND, ns % HW_SECOND };
}
