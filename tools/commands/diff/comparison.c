#include "tools/commands/diff/comparison.h"

void hw_comparison_build(struct hw_comparison *comparison, const struct hw_analysis *before,
			 const struct hw_analysis *after)
{
	const struct hw_diff_run runs[HW_SIDES] = {
		{ &before->profile, &before->verdict },
		{ &after->profile, &after->verdict },
	};

	*comparison = (struct hw_comparison){ .analyses = { before, after } };
	hw_check_memory(hw_diff_build(&comparison->diff, runs));
	hw_diff_tell(&comparison->words, &comparison->diff);
}
