#include "tools/words/remainders.h"

#include <math.h>

#include "stats/verdict/mappings.h"

#define LEAST_BYTES HW_MIB
/* Figures are shown with three digits. */
#define LEAST_SHARE 0.01

/* No rows at all is another matter, and a focus leaves some out on purpose. */
static bool differ(const struct hw_profile *profile, double listed_bytes, double bytes)
{
	return listed_bytes > 0 && !profile->attribution->focused &&
	       fabs(listed_bytes - bytes) > fmax(LEAST_BYTES, LEAST_SHARE * bytes);
}

static double term_of(const struct hw_profile *profile, enum hw_term term)
{
	return (double)hw_profile_last(profile)->ledger[term];
}

struct hw_sentence hw_remainder_of_sites(const struct hw_profile *profile)
{
	double listed = hw_profile_bytes_of(profile, HW_LIVE_KINDS),
	       live = term_of(profile, HW_LIVE);

	if (!differ(profile, listed, live))
		return (struct hw_sentence){ "" };
	return hw_sentence(
		"The sites' blocks come to %s, and live data is %s. %s", HW_BYTES(listed),
		HW_BYTES(live),
		hw_profile_misses_frees(profile)
			? "The program likely frees blocks through a pointer that it took "
			  "before the attach, and only `heapwhy run` sees that."
			: "The first is from samples, and the two are not read at the "
			  "same instant.");
}

struct hw_sentence hw_remainder_of_mappings(const struct hw_profile *profile)
{
	const struct hw_snapshot *last = hw_profile_last(profile);
	/* The ledger counts a runtime's pools as heap. */
	double listed = hw_profile_bytes_of(profile, HW_MAPPED_KINDS),
	       outside = term_of(profile, HW_STACKS) + term_of(profile, HW_OTHER_ANONYMOUS) +
			 term_of(profile, HW_FILES) +
			 (double)profile->end.gauges[HW_GAUGE_POOL_RESIDENT];

	if (!differ(profile, listed, outside))
		return (struct hw_sentence){ "" };
	return hw_sentence("The mappings came to %s when they were last counted, at %s. At the "
			   "end they came to %s.",
			   HW_BYTES(listed),
			   HW_SECONDS(hw_census_of(profile->timeline->snapshots, last)->seconds),
			   HW_BYTES(outside));
}

struct hw_sentence hw_remainder_of_some_mappings(const struct hw_profile *profile,
						 double shown_bytes)
{
	struct hw_sentence since = hw_remainder_of_mappings(profile);
	double listed = hw_profile_bytes_of(profile, HW_MAPPED_KINDS) -
			(double)profile->end.gauges[HW_GAUGE_POOL_RESIDENT];

	if (shown_bytes > listed || !differ(profile, shown_bytes, listed))
		return since;
	return hw_sentence(
		"Smaller mappings have another %s. `heapwhy mappings --top all` lists them.%s%s",
		HW_BYTES(listed - shown_bytes), *since.text ? " " : "", since.text);
}

struct hw_sentence hw_remainder_of_bins(const struct hw_profile *profile)
{
	double waste = term_of(profile, HW_SLAB_WASTE), listed = 0,
	       pooled = fmin((double)hw_pool_waste_of(profile->end.gauges), waste);

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++)
		listed += hw_ledger_class_waste(HW_FIGURES(&profile->end), size_class);
	if (!profile->attribution->focused && pooled > fmax(LEAST_BYTES, LEAST_SHARE * waste))
		return hw_sentence("%s of the gaps between blocks is in the interpreter's own "
				   "arenas, and in none of malloc's size classes.",
				   HW_BYTES(pooled));
	if (!differ(profile, listed, waste - pooled))
		return (struct hw_sentence){ "" };
	return hw_sentence("The size classes had %s of gaps when they were last measured. At the "
			   "end there was %s.",
			   HW_BYTES(listed), HW_BYTES(waste - pooled));
}
