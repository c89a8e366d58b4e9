/* stats/diff/outcome.h: the diff's conclusions, from its figures. */
#pragma once
#include "stats/diff/pace.h"

/* Sets the outcome, the problem, the share removed and the summary. */
void hw_diff_judge(struct hw_diff *diff, const struct hw_pace *pace);
/* Sets the method, and notes whatever makes the two runs unlike. */
void hw_diff_add_notes(struct hw_diff *diff, const struct hw_pace *pace);
