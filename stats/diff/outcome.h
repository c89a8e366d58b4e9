/* stats/diff/outcome.h: the diff's conclusions, from its figures. */
#pragma once
#include "stats/diff/pace.h"

/* Sets the outcome, the problem, the share removed, the judgement and any arrival. */
void hw_diff_judge(struct hw_diff *diff, const struct hw_pace *pace);
struct hw_caveats hw_diff_caveats(const struct hw_diff *diff, const struct hw_pace *pace);
void hw_diff_compare_families(struct hw_diff *diff, const struct hw_pace *pace);
