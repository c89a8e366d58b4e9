/* stats/diff/wording.h: what the outcome's rules share. */
#pragma once
#include "stats/diff/shift.h"

/* Adds to the summary. */
void hw_outcome_say(struct hw_diff *diff, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Sets the outcome too. `before` and `after` are the problem's sizes, in words. */
void hw_outcome_say_moved(struct hw_diff *diff, const char *what, const struct hw_shift *shift,
			  const char *before, const char *after);
/* Whether much of it left where it was, and much of that turned up elsewhere. */
bool hw_shift_is_move(const struct hw_shift *shift, double before);
/* NULL if it has none. */
const struct hw_finding *hw_finding_in(const struct hw_verdict *verdict, enum hw_cause cause);

/* For a problem that grew in the first run. */
void hw_outcome_of_growth(struct hw_diff *diff, const struct hw_finding *problem);
