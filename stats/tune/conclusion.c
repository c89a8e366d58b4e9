#include "stats/tune/conclusion.h"

#include <math.h>

#include "stats/tune/choice.h"
#include "stats/units.h"

#define NOTABLE_RISE 1.1
#define FAR_SHARE 0.67
#define NOTABLE_BYTES (4 * HW_MIB)
#define LEAST_STEADY_SECONDS 0.1

/* Whether `one` uses less than `other`, by enough to matter and by more than the noise. */
static bool uses_less(const struct hw_contest *contest, const struct hw_trial *one,
		      const struct hw_trial *other, enum hw_trial_figure figure)
{
	return one->status == HW_TRIAL_OK && other->status == HW_TRIAL_OK &&
	       hw_trial_median(other, figure) - hw_trial_median(one, figure) >=
		       hw_tune_least_saving(contest, figure) &&
	       hw_tune_differs(one, other, figure);
}

/* That contest's reference is on jemalloc, so the costs of moving to it show nowhere else. */
static void weigh_moving(struct hw_tune_conclusion *conclusion,
			 const struct hw_experiment *experiment)
{
	const struct hw_trial *native = experiment->native, *trial = conclusion->headline->best;

	for (enum hw_trial_figure figure = HW_PEAK_RSS; figure <= HW_CPU_TIME; figure++) {
		double before = hw_trial_median(native, figure),
		       after = hw_trial_median(trial, figure);

		conclusion->moving_raises[figure] =
			after > NOTABLE_RISE * before &&
			(figure == HW_PEAK_RSS ? after - before > NOTABLE_BYTES
					       : hw_tune_differs(trial, native, figure));
	}
}

static const struct hw_contest *headline_of(const struct hw_experiment *experiment)
{
	const struct hw_contest *all = &experiment->contests[HW_BEST_OF_ALL],
				*jemalloc = &experiment->contests[HW_BEST_ON_JEMALLOC];

	return !all->best || (experiment->is_on_jemalloc && all->best == jemalloc->best) ? jemalloc
											 : all;
}

struct hw_tune_conclusion hw_tune_conclude(const struct hw_experiment *experiment)
{
	const struct hw_contest *contest = headline_of(experiment);
	const struct hw_trial *best = contest->best, *reference = contest->reference;
	enum hw_trial_figure goal = contest->goal;
	double seconds = fmin(hw_trial_median(reference, HW_CLOCK_TIME),
			      hw_trial_median(reference, HW_LOAD_TIME));
	double own_bytes = hw_trial_median(experiment->native, HW_STEADY_RSS),
	       far_bytes = fmin(FAR_SHARE * own_bytes, own_bytes - NOTABLE_BYTES);
	struct hw_tune_conclusion conclusion = {
		.headline = contest,
		.run_seconds = seconds,
		.too_short_to_settle = seconds < LEAST_STEADY_SECONDS,
		.too_short_to_decay = best && best->family == HW_FAMILY_DECAY &&
				      seconds < HW_DECAY_SECONDS &&
				      strstr(best->name.text, "dirty_decay_ms") &&
				      !strstr(experiment->reference->conf.text, "decay_ms"),
	};

	for (const struct hw_trial *trial = experiment->trials;
	     trial < experiment->trials + experiment->trial_count; trial++) {
		if (best && trial != experiment->native && uses_less(contest, trial, best, goal) &&
		    hw_trial_median(trial, goal) < hw_trial_median(conclusion.leaner ?: best, goal))
			conclusion.leaner = trial;
		if (!best && trial->status == HW_TRIAL_OK &&
		    hw_trial_median(trial, HW_STEADY_RSS) <
			    (conclusion.lowest ? hw_trial_median(conclusion.lowest, HW_STEADY_RSS)
					       : far_bytes))
			conclusion.lowest = trial;
		if (!conclusion.refuted && trial->refutations && trial != best &&
		    trial->status == HW_TRIAL_OK)
			conclusion.refuted = trial;
		conclusion.proposal_went_wrong |= trial->status > HW_TRIAL_REJECTED &&
						  trial->family != HW_FAMILY_USER &&
						  trial->family != HW_FAMILY_LIBRARY;
	}
	if (best && contest->question == HW_BEST_ON_JEMALLOC && !experiment->is_on_jemalloc)
		weigh_moving(&conclusion, experiment);
	return conclusion;
}
