/* What two families hold in all, which a pair of their members cannot show. */
#include <math.h>

#include "stats/diff/outcome.h"
#include "stats/units.h"

/* Each member's end is caught at a moment of its own. */
#define NOISE_SHARE 0.1
#define NOISE_BYTES (4 * HW_MIB)

/* How long a family went on after the shared work. */
static double seconds_beyond(const struct hw_diff *diff, const struct hw_pace *pace,
			     enum hw_side side)
{
	const struct hw_pace_side *run = &pace->sides[side];
	double seconds = diff->runs[side].family.seconds;

	return pace->basis == HW_BASIS_AGE
		       ? fmax(seconds - diff->runs[!side].family.seconds, 0)
		       : seconds * (1 - run->equal_seconds /
						fmax(hw_profile_last(run->profile)->seconds, 1e-6));
}

void hw_diff_compare_families(struct hw_diff *diff, const struct hw_pace *pace)
{
	struct hw_change *bytes = &diff->family_bytes, *peak = &diff->family_peak;
	double cut_bytes = 0;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_family_size *size = &diff->runs[side].family;
		double cut = fmin(size->bytes_per_second * seconds_beyond(diff, pace, side),
				  size->bytes);

		bytes->measured[side] = size->bytes;
		bytes->fair[side] = size->bytes - cut;
		peak->measured[side] = size->bytes + size->passed_bytes;
		peak->fair[side] = peak->measured[side] - cut;
		cut_bytes += cut;
	}
	bytes->error = NOISE_BYTES +
		       NOISE_SHARE * fmin(bytes->fair[HW_BEFORE], bytes->fair[HW_AFTER]) +
		       cut_bytes / 2;
	peak->error =
		bytes->error + NOISE_SHARE * (fmin(peak->fair[HW_BEFORE], peak->fair[HW_AFTER]) -
					      fmin(bytes->fair[HW_BEFORE], bytes->fair[HW_AFTER]));
}

const struct hw_change *hw_diff_family_change(const struct hw_diff *diff)
{
	if (!hw_diff_has_family(diff))
		return NULL;
	if (hw_diff_is_regrouped(diff) && hw_change_sure(&diff->family_bytes) != 0)
		return &diff->family_bytes;
	/* Where the members can be paired, the pairs tell of what lasted. */
	return hw_change_sure(&diff->family_peak) != 0 &&
			       (hw_diff_is_regrouped(diff) ||
				fabs(hw_change_fair(&diff->family_peak) -
				     hw_change_fair(&diff->family_bytes)) > diff->family_peak.error)
		       ? &diff->family_peak
		       : NULL;
}
