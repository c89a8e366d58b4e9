/* For hosts that pace themselves, so that a starved one keeps its shape. */
#pragma once
#include <time.h>

/* Since the first call. */
static inline double seconds(void)
{
	static struct timespec start;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	start = start.tv_sec ? start : now;
	return (double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9;
}
