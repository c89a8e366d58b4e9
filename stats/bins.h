/* stats/bins.h: the heap by size class, at the end of a window. */
#pragma once
#include "stats/sites.h"

#define HW_BIN_SITES 5

struct hw_bin {
	double size, live_blocks,
		live_bytes; /* as jemalloc counts them: whole regions, cached ones too */
	double slabs, waste_bytes,
		utilization; /* a class of large blocks has no slabs, and is full */
	struct hw_site
		sites[HW_BIN_SITES]; /* weighed by what they pin, or else by what they hold */
	size_t site_count;
	unsigned size_class;
};

/* The classes in use, most waste first, with sites for the first `named`. Returns how many. */
size_t hw_bins_build(const struct hw_profile *profile, struct hw_bin bins[HW_CLASSES],
		     size_t named);
