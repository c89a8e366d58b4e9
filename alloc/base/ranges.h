/* alloc/base/ranges.h: which addresses are jemalloc's and which are ours. Any thread may call. */
#pragma once
#include "alloc/base/base.h"

void hw_ranges_assign(const void *start, size_t bytes, enum hw_owner owner);
/* All that is not the host's, in order of address. Returns how many. */
size_t hw_ranges_copy(struct hw_range ranges[HW_MAX_RANGES]);
/* Both fill in a new channel. */
void hw_ranges_publish(void);
void hw_ranges_after_fork(void);
