/* alloc/base/ranges.h: which addresses are jemalloc's and which are ours. Any thread may call. */
#pragma once
#include "alloc/base/base.h"

#define HW_MAX_RANGES 4096

enum hw_owner {
	HW_OWNER_HOST,
	HW_OWNER_HEAP,
	HW_OWNER_PROFILER
};

struct hw_range {
	uintptr_t start, end;
	enum hw_owner owner;
};

void hw_ranges_assign(const void *start, size_t bytes, enum hw_owner owner);
/* All that is not the host's, in order of address. Returns how many. */
size_t hw_ranges_copy(struct hw_range ranges[HW_MAX_RANGES]);
void hw_ranges_after_fork(void);
