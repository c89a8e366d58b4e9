#include "stats/bins.h"

#include <stdlib.h>

#include "stats/pinning.h"

static double weigh_in_class(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct hw_bin *bin = context;
	const struct hw_bucket_profile *bucket = &profile->buckets[id];

	if (profile->recording->buckets[id].size_class != bin->size_class)
		return 0;
	/* The small second term ranks those that pin nothing. */
	return bucket->pinned_bytes +
	       (bucket->live_bytes > 0 ? 1 + bucket->live_bytes / (bin->live_bytes + 1) : 0);
}

static int compare_bins(const void *a, const void *b)
{
	const struct hw_bin *one = a, *other = b;

	return HW_ORDER(other->waste_bytes, one->waste_bytes)
		       ?: HW_ORDER(other->live_bytes, one->live_bytes);
}

size_t hw_bins_build(const struct hw_profile *profile, struct hw_bin bins[HW_CLASSES], size_t named)
{
	size_t count = 0;

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		struct hw_bin bin = {
			.size_class = size_class,
			.size = (double)hw_class_bytes(size_class),
			.live_blocks = (double)profile->end.bins[size_class][HW_BIN_BLOCKS],
			.slabs = (double)profile->end.bins[size_class][HW_BIN_SLABS],
			.live_bytes = hw_ledger_class_in_use(HW_FIGURES(&profile->end), size_class),
			.dirty_bytes = hw_pinning_class_dirty(profile, size_class),
		};

		bin.growth_bytes = bin.live_bytes - profile->first_class_bytes[size_class];
		bin.waste_bytes = bin.dirty_bytes +
				  hw_ledger_class_waste(HW_FIGURES(&profile->end), size_class);
		if (bin.live_bytes + bin.waste_bytes == 0)
			continue;
		bin.utilization = bin.live_bytes / (bin.live_bytes + bin.waste_bytes);
		bins[count++] = bin;
	}
	qsort(bins, count, sizeof *bins, compare_bins);
	for (struct hw_bin *bin = bins; bin < bins + count && (size_t)(bin - bins) < named; bin++)
		bin->site_count = hw_sites_top(
			profile,
			&(struct hw_ranking){ weigh_in_class, bin, .weighs_pinning = true },
			bin->sites, HW_BIN_SITES);
	return count;
}
