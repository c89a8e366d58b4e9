/* stats/bins.h: the heap by size class, at the end of a window. */
#pragma once
#include "stats/sites.h"

#define HW_BIN_SITES 5

struct hw_bin {
	/* As the allocator counts them: jemalloc's are whole regions, cached ones too. */
	double size, live_blocks, live_bytes, growth_bytes;
	/* A class of large blocks has no slabs. On glibc, waste is what lies just beneath a block.
	 */
	double slabs, waste_bytes, utilization;
	double dirty_bytes; /* the part of that which is whole pages */
	/* Weighed by what they pin, or else by what they hold. */
	struct hw_site sites[HW_BIN_SITES];
	size_t site_count;
	unsigned size_class;
};

/* The classes in use, most waste first, with sites for the first `named`. Returns how many. */
size_t hw_bins_build(const struct hw_profile *profile, struct hw_bin bins[HW_CLASSES],
		     size_t named);
