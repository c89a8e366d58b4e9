#include "stats/tune/choice.h"

#include <math.h>
#include <string.h>

#include "stats/units.h"

#define LEAST_SHARE 0.05
#define LEAST_BYTES (2 * HW_MIB)
/* Beside a leak a small saving hardly delays the kill, and a slower program leaks less. */
#define LEAST_SHARE_BESIDE_LEAK 0.25
/* A trial is costly if it is worse by this share in time, throughput or latency. */
#define COSTLY_SHARE 0.1
/* CPU time under this share of the run is too little to weigh against memory. */
#define IDLE_SHARE 0.02
/* Of the largest saving: what a cheaper trial must reach, and what counts as equal to it. */
#define CHEAPER_SHARE 0.67
#define EQUAL_SHARE 0.95

static double of_reference(const struct hw_contest *contest, enum hw_trial_figure figure)
{
	return hw_trial_median(contest->reference, figure);
}

double hw_tune_saving(const struct hw_contest *contest, const struct hw_trial *trial,
		      enum hw_trial_figure figure)
{
	return of_reference(contest, figure) - hw_trial_median(trial, figure);
}

double hw_tune_sure_saving(const struct hw_contest *contest, const struct hw_trial *trial,
			   enum hw_trial_figure figure)
{
	return of_reference(contest, figure) - hw_trial_spread(trial, figure).high;
}

static double least_change(const struct hw_contest *contest, enum hw_trial_figure figure)
{
	return fmax(LEAST_SHARE * of_reference(contest, figure), LEAST_BYTES);
}

double hw_tune_least_saving(const struct hw_contest *contest, enum hw_trial_figure figure)
{
	const struct hw_tune_evidence *evidence = contest->evidence;

	if (!evidence->leaks)
		return least_change(contest, figure);
	/* A setting that slows a program makes it leak less in the same time, and saves nothing. */
	if (hw_tune_evidence_waste_bytes(evidence) < LEAST_SHARE_BESIDE_LEAK * evidence->rss_bytes)
		return INFINITY;
	return fmax(LEAST_SHARE_BESIDE_LEAK * of_reference(contest, figure), LEAST_BYTES);
}

bool hw_tune_differs(const struct hw_trial *one, const struct hw_trial *other,
		     enum hw_trial_figure figure)
{
	struct hw_trial_gap gap = hw_trial_gap((struct hw_trial_runs){ one, 0 },
					       (struct hw_trial_runs){ other, 0 }, figure);

	return fabs(gap.size) > gap.margin;
}

/* A few runs seldom prove a cost, so it is enough that they do not overlap with the reference's. */
static bool is_worse(const struct hw_contest *contest, const struct hw_trial *trial,
		     enum hw_trial_figure figure, int sign, double least)
{
	struct hw_spread own = hw_trial_spread(trial, figure),
			 usual = hw_trial_spread(contest->reference, figure);

	return sign * (own.median - usual.median) >
		       fmax(COSTLY_SHARE * fabs(usual.median), least) &&
	       (own.low > usual.high || own.high < usual.low ||
		hw_tune_differs(trial, contest->reference, figure));
}

static bool is_costly(const struct hw_experiment *experiment, const struct hw_contest *contest,
		      const struct hw_trial *trial)
{
	bool costly = is_worse(contest, trial, HW_CPU_TIME, 1,
			       IDLE_SHARE * of_reference(contest, HW_CLOCK_TIME)) ||
		      is_worse(contest, trial, HW_LOAD_TIME, 1, 0);

	for (unsigned i = 0; i < experiment->metric_count; i++)
		costly |= is_worse(contest, trial, HW_FIRST_METRIC + i,
				   experiment->metrics[i].worse, 0);
	return costly;
}

struct field {
	const struct hw_experiment *experiment;
	const struct hw_contest *contest;
	enum hw_trial_family family;
	enum hw_trial_figure goal;
	bool only_cheap;
};

static bool is_entrant(const struct field *field, const struct hw_trial *trial)
{
	const struct hw_experiment *experiment = field->experiment;
	const struct hw_contest *contest = field->contest;

	if (trial == contest->reference || contest->reference->status != HW_TRIAL_OK)
		return false;
	if (contest->question != HW_BEST_OF_ALL)
		return trial->allocator == contest->reference->allocator;
	/* Where jemalloc is the program's own, its settings have had their contest. */
	return trial->allocator != HW_ON_JEMALLOC || !experiment->is_on_jemalloc ||
	       trial == experiment->contests[HW_BEST_ON_JEMALLOC].best;
}

/* Of equals, the one with the least to change wins, and then the one that was proposed first. */
static int upheaval(const struct field *field, const struct hw_trial *trial)
{
	const struct hw_experiment *experiment = field->experiment;

	if (field->contest->question == HW_BEST_OF_ALL &&
	    trial == experiment->contests[HW_BEST_NATIVE].best)
		return 0;
	if (trial->allocator == HW_ON_OWN)
		return strstr(trial->conf.text, HW_TRIM_KEY ":") ? 2 : 1;
	/* It drops settings that the user may need. */
	return trial == experiment->baseline && trial != experiment->reference ? 4 : 3;
}

/* -INFINITY for a trial that is not in the field. */
static double merit(const struct field *field, const struct hw_trial *trial)
{
	const struct hw_experiment *experiment = field->experiment;
	const struct hw_contest *contest = field->contest;
	enum hw_trial_figure other = field->goal == HW_STEADY_RSS ? HW_PEAK_RSS : HW_STEADY_RSS;
	double saving = hw_tune_saving(contest, trial, field->goal);
	bool belongs = field->family == HW_FAMILY_CONTROL
			       ? saving >= hw_tune_least_saving(contest, field->goal)
			       : trial->family == field->family && !isnan(saving);

	if (!belongs || trial->status != HW_TRIAL_OK ||
	    trial->refutations >> contest->question & 1 || !is_entrant(field, trial) ||
	    is_worse(contest, trial, other, 1, LEAST_BYTES) ||
	    (field->only_cheap && is_costly(experiment, contest, trial)))
		return -INFINITY;
	/* It is the worst run that gets killed, and a background thread does not always wake. */
	return hw_tune_sure_saving(contest, trial, field->goal);
}

static double highest_merit(const struct field *field)
{
	double highest = -INFINITY;

	for (size_t i = 0; i < field->experiment->trial_count; i++)
		highest = fmax(highest, merit(field, &field->experiment->trials[i]));
	return highest;
}

static const struct hw_trial *favourite_of(struct field field)
{
	const struct hw_experiment *experiment = field.experiment;
	double highest = highest_merit(&field);

	if (isinf(highest))
		return NULL;
	field.only_cheap = true;
	field.only_cheap = highest_merit(&field) >= CHEAPER_SHARE * highest;
	highest = highest_merit(&field);

	double enough = highest - (1 - EQUAL_SHARE) * fabs(highest);
	const struct hw_trial *favourite = NULL;
	for (const struct hw_trial *trial = experiment->trials;
	     trial < experiment->trials + experiment->trial_count; trial++)
		if (merit(&field, trial) >= enough &&
		    (!favourite || upheaval(&field, trial) < upheaval(&field, favourite)))
			favourite = trial;
	return favourite;
}

const struct hw_trial *hw_tune_favourite(const struct hw_experiment *experiment,
					 const struct hw_contest *contest,
					 enum hw_trial_family family, enum hw_trial_figure *goal)
{
	const struct hw_trial *favourite = favourite_of(
		(struct field){ experiment, contest, family, *goal = HW_STEADY_RSS, false });

	return favourite
		       ?: favourite_of((struct field){ experiment, contest, family,
						       *goal = HW_PEAK_RSS, false });
}
