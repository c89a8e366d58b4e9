/* stats/tune/choice.h: what a trial saves and costs against the reference, and which to prefer. */
#pragma once
#include "stats/tune/experiment.h"

/* The reference's median less the trial's. */
double hw_tune_saving(const struct hw_contest *contest, const struct hw_trial *trial,
		      enum hw_trial_figure figure);
/* The same, in the trial's worst run. */
double hw_tune_sure_saving(const struct hw_contest *contest, const struct hw_trial *trial,
			   enum hw_trial_figure figure);
/* The least saving of steady or peak RSS that is worth a setting. */
double hw_tune_least_saving(const struct hw_contest *contest, enum hw_trial_figure figure);
/* Whether two trials differ in a figure by more than the noise. */
bool hw_tune_differs(const struct hw_trial *one, const struct hw_trial *other,
		     enum hw_trial_figure figure);

/*
 * The trial that looks best so far, and what it saves; NULL if none saves enough. With a `family`
 * other than HW_FAMILY_CONTROL, the best of that family, however little it saves.
 */
const struct hw_trial *hw_tune_favourite(const struct hw_experiment *experiment,
					 const struct hw_contest *contest,
					 enum hw_trial_family family, enum hw_trial_figure *goal);
