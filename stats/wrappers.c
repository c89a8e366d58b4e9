#include "stats/wrappers.h"

#include <math.h>

/* Fewer samples than this may differ by chance, even if sizes are drawn alike. */
#define ENOUGH_SAMPLES 8

static double mean_size(const struct hw_caller_profile *caller)
{
	return caller->total.allocated_bytes / fmax(caller->total.allocations, 1);
}

static bool sizes_differ(const struct hw_caller_profile *main,
			 const struct hw_caller_profile *other)
{
	bool apart = other->most_class < main->least_class || other->least_class > main->most_class;
	bool main_is_fixed = main->least_class == main->most_class;

	if (main->total.samples < ENOUGH_SAMPLES)
		return apart && fabs(log2(mean_size(main) / mean_size(other))) >= 3;
	if (main_is_fixed &&
	    (other->least_class != main->least_class || other->most_class != main->most_class))
		return true;
	if (other->total.samples < ENOUGH_SAMPLES)
		return apart && main->total.samples >= 8 * ENOUGH_SAMPLES;
	return apart || other->least_class == other->most_class
		       ? !main_is_fixed
		       : other->total.samples >= 4 * ENOUGH_SAMPLES &&
				 fabs(log2(mean_size(main) / mean_size(other))) >= 1.5;
}

/* None of its blocks was freed, where many would have been if they fared as the other's did. */
static bool only_keeps(const struct hw_bucket_history *one, const struct hw_bucket_history *other)
{
	double freed_share = other->freed_bytes / fmax(other->allocated_bytes, 1);

	return one->freed_bytes == 0 && freed_share > 0.1 &&
	       freed_share * fmin(one->samples, other->samples) >= ENOUGH_SAMPLES;
}

static bool fates_differ(const struct hw_caller_profile *one, const struct hw_caller_profile *other)
{
	double kept = one->total.peak_bytes / fmax(one->total.allocated_bytes, 1);
	double other_kept = other->total.peak_bytes / fmax(other->total.allocated_bytes, 1);

	return fmin(one->total.samples, other->total.samples) >= ENOUGH_SAMPLES &&
	       (fabs(kept - other_kept) > 0.6 || only_keeps(&one->total, &other->total) ||
		only_keeps(&other->total, &one->total));
}

bool hw_behaves_as_wrapper(enum hw_wrapper_hint wrapper_hint, bool innermost,
			   const struct hw_caller_profile *callers, size_t count)
{
	const struct hw_caller_profile *main = callers;

	for (size_t i = 1; i < count; i++)
		if (callers[i].total.samples > main->total.samples)
			main = &callers[i];
	for (const struct hw_caller_profile *other = callers; other < callers + count; other++) {
		bool elsewhere = other->function_id != main->function_id;

		if (other == main)
			continue;
		if ((wrapper_hint == HW_HINT_RAW_MEMORY && elsewhere) ||
		    sizes_differ(main, other) ||
		    (innermost && elsewhere && fates_differ(main, other)))
			return true;
	}
	return false;
}
