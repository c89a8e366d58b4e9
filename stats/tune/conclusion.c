#include "stats/tune/conclusion.h"

#include <math.h>

#include "stats/tune/choice.h"
#include "stats/units.h"

#define NOTABLE_RISE 1.1
#define NOTABLE_BYTES (4 * HW_MIB)
#define LEAST_STEADY_SECONDS 0.1

/* Whether `one` uses less than `other`, by enough to matter and by more than the noise. */
static bool uses_less(const struct hw_experiment *experiment, const struct hw_trial *one,
		      const struct hw_trial *other, enum hw_trial_figure figure)
{
	return one->status == HW_TRIAL_OK && other->status == HW_TRIAL_OK &&
	       hw_trial_median(other, figure) - hw_trial_median(one, figure) >=
		       hw_tune_least_saving(experiment, figure) &&
	       hw_tune_differs(one, other, figure);
}

/* The reference is jemalloc, so the gains and costs of moving to it show nowhere else. */
static void weigh_moving(struct hw_tune_conclusion *conclusion,
			 const struct hw_experiment *experiment)
{
	const struct hw_trial *native = experiment->native,
			      *trial = experiment->best ?: experiment->reference;
	enum hw_trial_figure goal = experiment->goal;

	conclusion->moving_helps =
		experiment->best ? !(hw_trial_median(native, goal) <
				     NOTABLE_RISE * hw_trial_median(trial, goal))
				 : !experiment->evidence.leaks &&
					   !experiment->evidence.normally_on_jemalloc &&
					   uses_less(experiment, trial, native, HW_STEADY_RSS);
	for (enum hw_trial_figure figure = HW_PEAK_RSS; figure <= HW_CPU_TIME; figure++) {
		double before = hw_trial_median(native, figure),
		       after = hw_trial_median(trial, figure);

		conclusion->moving_raises[figure] =
			after > NOTABLE_RISE * before &&
			(figure == HW_PEAK_RSS ? after - before > NOTABLE_BYTES
					       : hw_tune_differs(trial, native, figure));
	}
}

struct hw_tune_conclusion hw_tune_conclude(const struct hw_experiment *experiment)
{
	const struct hw_trial *best = experiment->best, *reference = experiment->reference;
	enum hw_trial_figure goal = experiment->goal;
	double seconds = fmin(hw_trial_median(reference, HW_CLOCK_TIME),
			      hw_trial_median(reference, HW_LOAD_TIME));
	struct hw_tune_conclusion conclusion = {
		.run_seconds = seconds,
		.too_short_to_settle = seconds < LEAST_STEADY_SECONDS,
		.too_short_to_decay = best && best->family == HW_FAMILY_DECAY &&
				      seconds < HW_DECAY_SECONDS &&
				      strstr(best->name.text, "dirty_decay_ms") &&
				      !strstr(reference->conf.text, "decay_ms"),
	};

	for (const struct hw_trial *trial = experiment->trials;
	     trial < experiment->trials + experiment->trial_count; trial++) {
		if (best && trial != experiment->native &&
		    uses_less(experiment, trial, best, goal) &&
		    hw_trial_median(trial, goal) < hw_trial_median(conclusion.leaner ?: best, goal))
			conclusion.leaner = trial;
		if (!conclusion.refuted && trial->refuted && trial->status == HW_TRIAL_OK)
			conclusion.refuted = trial;
		conclusion.proposal_went_wrong |=
			trial->status > HW_TRIAL_REJECTED && trial->family != HW_FAMILY_USER;
	}
	weigh_moving(&conclusion, experiment);
	return conclusion;
}
