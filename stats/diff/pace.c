#include "stats/diff/pace.h"

#include <math.h>

#include "stats/units.h"

/* Beyond this factor, a difference in speed is not the machine's doing. */
#define MOST_SPEED_NOISE 1.5
#define LEAST_DOUBT 0.03
/* One run's start-up may take this much longer than another's. */
#define START_JITTER_SECONDS 0.25
#define MOST_LENGTH_NOISE 1.7
#define SAME_COUNT_SHARE 0.05
#define SAME_RSS_SHARE 0.01
#define LEAST_FREES 1000
#define LEAST_COUNTER_STEPS 4
#define BRIEF_SECONDS 1.0

static const struct hw_snapshot *warm_of(const struct hw_profile *profile)
{
	return profile->points[profile->warm_point];
}

const struct hw_finding *hw_diff_growth_in(const struct hw_diff_run *run)
{
	for (size_t i = 0; i < run->verdict->finding_count; i++)
		if (run->verdict->findings[i].growing)
			return &run->verdict->findings[i];
	return NULL;
}

bool hw_diff_run_grows(const struct hw_diff_run *run)
{
	struct hw_trend trend = { .floor = HW_FLOOR_LEVEL };
	struct hw_series live;

	/* A verdict on some of the stacks says nothing of the others, which are in the ledger too.
	 */
	if (run->profile->attribution->focused) {
		hw_profile_term_series(run->profile, 1u << HW_LIVE, &live);
		hw_trend_of(&live, HW_MIB, &trend);
	}
	return trend.floor == HW_FLOOR_RISING || hw_diff_growth_in(run);
}

/* The verdict can tell so only where the rate of operations varied. */
static bool leaks_by_the_clock(const struct hw_verdict *verdict)
{
	const struct hw_finding *leak = hw_verdict_finding(verdict, HW_LEAK);

	return leak && verdict->operations > 0 && leak->bytes_per_operation == 0;
}

/* Leaves out a wait at the end, in which nothing was allocated, nothing more touched or kept. */
static double active_seconds_of(const struct hw_diff_run *run)
{
	const struct hw_profile *profile = run->profile;
	const struct hw_finding *growth = hw_diff_growth_in(run);
	const struct hw_snapshot *warm = warm_of(profile), *last = hw_profile_last(profile);
	double allocations = last->flow.allocations - warm->flow.allocations;
	double rise = fmax((double)(last->rss_bytes - warm->rss_bytes), 0);

	for (size_t point = profile->warm_point + 1; point < profile->point_count; point++) {
		const struct hw_snapshot *snapshot = profile->points[point];

		if ((!growth || snapshot->seconds >= growth->trend.until_seconds) &&
		    last->flow.allocations - snapshot->flow.allocations <= 0.005 * allocations &&
		    (double)(last->rss_bytes - snapshot->rss_bytes) <= 0.005 * rise)
			return snapshot->seconds < 0.99 * last->seconds ? snapshot->seconds
									: last->seconds;
	}
	return last->seconds;
}

/* A program may count all of its work at once, on its way out. */
static double operations_of(const struct hw_profile *profile)
{
	double operations = hw_profile_last(profile)->operations;

	return operations > 0
		       ? operations
		       : profile->timeline->snapshots[profile->timeline->count - 1].operations;
}

/* Frees stand for the load where most blocks are freed. Unlike allocations, a leak adds none. */
static double load_frees(const struct hw_profile *profile)
{
	const struct hw_flow *warm = &warm_of(profile)->flow,
			     *last = &hw_profile_last(profile)->flow;
	double frees = last->frees - warm->frees;

	return frees >= fmax(LEAST_FREES, (last->allocations - warm->allocations) / 2) ? frees : 0;
}

/* As a logarithm, so that it is the same either way round. */
static double gap_between(double one, double other)
{
	return one > 0 && other > 0 ? fabs(log(one / other)) : INFINITY;
}

static bool ran_to_exit(const struct hw_profile *profile)
{
	const struct hw_timeline *timeline = profile->timeline;

	return profile->recording->ending == HW_ENDED_EXIT &&
	       timeline->snapshots[timeline->count - 1].number + 1 ==
		       profile->recording->snapshot_count;
}

static bool allocated_alike(const struct hw_profile *before, const struct hw_profile *after)
{
	return gap_between(hw_profile_last(before)->flow.allocations,
			   hw_profile_last(after)->flow.allocations) < SAME_COUNT_SHARE;
}

static bool did_same_work(const struct hw_profile *before, const struct hw_profile *after)
{
	const struct hw_snapshot *one = hw_profile_last(before), *other = hw_profile_last(after);
	double length_gap = gap_between(one->seconds, other->seconds);

	if (!ran_to_exit(before) || !ran_to_exit(after))
		return false;
	if (fmax(one->seconds, other->seconds) < BRIEF_SECONDS)
		return true;
	/* Runs that gained the very same memory in different times are one job at two speeds. */
	if (length_gap < log(MOST_LENGTH_NOISE) &&
	    one->rss_bytes - warm_of(before)->rss_bytes > one->rss_bytes / 4 &&
	    gap_between((double)one->rss_bytes, (double)other->rss_bytes) < SAME_RSS_SHARE)
		return true;
	/* The totals alone would agree wherever start-up makes most of the blocks. */
	return allocated_alike(before, after) &&
	       gap_between(one->flow.allocations - warm_of(before)->flow.allocations,
			   other->flow.allocations - warm_of(after)->flow.allocations) <
		       SAME_COUNT_SHARE + length_gap / 4;
}

/* Whether the counter moved often enough to say when the work was done. */
static bool counts_as_it_goes(const struct hw_profile *profile)
{
	unsigned steps = 0;

	for (size_t point = 1; point < profile->point_count; point++)
		steps +=
			profile->points[point]->operations > profile->points[point - 1]->operations;
	return steps >= LEAST_COUNTER_STEPS;
}

/* The `y` at which a rising `x` first reaches `at`. Before the first point, it goes by the chord.
 */
static double follow(const double *x, const double *y, size_t count, double at)
{
	size_t past = 0;

	while (past < count && x[past] < at)
		past++;
	if (past == count)
		return y[count - 1];

	size_t from = past ? past - 1 : 0, to = past ?: count - 1;
	return x[to] > x[from] ? y[from] + (y[to] - y[from]) * (at - x[from]) / (x[to] - x[from])
			       : y[from];
}

static void measure_progress(struct hw_pace_side *side, enum hw_basis basis, double operations,
			     bool by_allocations)
{
	const struct hw_profile *profile = side->profile;
	const double *seconds = profile->point_seconds;
	bool counted = basis == HW_BASIS_OPERATIONS && counts_as_it_goes(profile);
	double whole = basis == HW_BASIS_AGE ? side->active_seconds : operations ?: 1;
	size_t active = 0;

	side->progress_per_second = whole / fmax(side->active_seconds, 1e-6);
	for (size_t point = 0; point < profile->point_count; point++) {
		const struct hw_snapshot *snapshot = profile->points[point];

		side->progress[point] = fmin(seconds[point] * side->progress_per_second, whole);
		if (counted)
			side->progress[point] = snapshot->operations;
		else if (by_allocations)
			side->progress[point] = (snapshot->flow.allocations + 1) /
						(hw_profile_last(profile)->flow.allocations + 1);
		active += seconds[point] <= side->active_seconds;
	}
	if (basis == HW_BASIS_AGE || active < profile->warm_point + 4)
		return;

	size_t warm = profile->warm_point, late = (warm + active) / 2;
	double steady = hw_robust_slope(seconds + warm, side->progress + warm, active - warm);
	double lately = hw_robust_slope(seconds + late, side->progress + late, active - late);
	if (steady > 0) {
		side->progress_per_second = steady;
		side->unsteadiness =
			counted ? 0 : fmin(fabs(lately / steady - 1), MOST_SPEED_NOISE - 1);
	}
}

static double frees_per_second(const struct hw_pace_side *side)
{
	return load_frees(side->profile) /
	       fmax(side->active_seconds - warm_of(side->profile)->seconds, 1e-6);
}

static double extent_of(const struct hw_pace_side *side)
{
	return side->progress[side->profile->point_count - 1];
}

void hw_pace_measure(struct hw_pace *pace, const struct hw_diff_run runs[HW_SIDES])
{
	struct hw_pace_side *before = &pace->sides[HW_BEFORE], *after = &pace->sides[HW_AFTER];

	*pace = (struct hw_pace){ .grows = hw_diff_run_grows(&runs[HW_BEFORE]) ||
					   hw_diff_run_grows(&runs[HW_AFTER]) };
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_profile *profile = runs[side].profile;

		pace->operations[side] = operations_of(profile);
		pace->sides[side].profile = profile;
		pace->sides[side].active_seconds = hw_diff_run_grows(&runs[side])
							   ? active_seconds_of(&runs[side])
							   : hw_profile_last(profile)->seconds;
	}
	bool counted = pace->operations[HW_BEFORE] > 0 && pace->operations[HW_AFTER] > 0 &&
		       !leaks_by_the_clock(runs[HW_BEFORE].verdict) &&
		       !leaks_by_the_clock(runs[HW_AFTER].verdict);
	pace->basis = counted                                          ? HW_BASIS_OPERATIONS
		      : did_same_work(before->profile, after->profile) ? HW_BASIS_WHOLE_RUNS
								       : HW_BASIS_AGE;
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		measure_progress(&pace->sides[side], pace->basis,
				 counted ? pace->operations[side] : 0,
				 pace->basis == HW_BASIS_WHOLE_RUNS &&
					 allocated_alike(before->profile, after->profile));

	double common = fmin(extent_of(before), extent_of(after));
	for (struct hw_pace_side *side = before; side <= after; side++)
		side->equal_seconds = extent_of(side) > 1.01 * common
					      ? follow(side->progress, side->profile->point_seconds,
						       side->profile->point_count, common)
					      : hw_profile_last(side->profile)->seconds;
	pace->busyness = frees_per_second(before) > 0 && frees_per_second(after) > 0
				 ? frees_per_second(after) / frees_per_second(before)
				 : 1;
}

double hw_pace_doubt(const struct hw_pace *pace, double change)
{
	double factor = change > 0 ? pace->busyness : 1 / pace->busyness;
	double age =
		fmin(pace->sides[HW_BEFORE].equal_seconds, pace->sides[HW_AFTER].equal_seconds);

	if (pace->basis != HW_BASIS_AGE)
		return 0;
	return LEAST_DOUBT + fmin(START_JITTER_SECONDS / age, MOST_SPEED_NOISE - 1) +
	       (factor > 1 && factor < MOST_SPEED_NOISE ? 1 - 1 / factor : 0);
}

double hw_pace_value_at(const struct hw_series *series, double seconds)
{
	return follow(series->seconds, series->bytes, series->count, seconds);
}

struct hw_change hw_pace_compare_totals(const struct hw_pace *pace,
					const struct hw_series series[HW_SIDES])
{
	struct hw_change change = { .error = 0 };
	double spans[HW_SIDES];

	for (enum hw_side side = 0; side < HW_SIDES; side++)
		spans[side] = extent_of(&pace->sides[side]) - pace->sides[side].progress[0];
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_pace_side *run = &pace->sides[side];
		const struct hw_series *total = &series[side];

		change.measured[side] = total->bytes[total->count - 1];
		change.fair[side] = hw_pace_value_at(total, run->equal_seconds);
		if (run->profile->snapshots->number == 0)
			continue;
		/* Windows that begin later may share no stretch of work, so their rates count. */
		change.measured[side] -= total->bytes[0];
		change.fair[side] = change.measured[side] *
				    (spans[side] > 0 ? fmin(spans[!side] / spans[side], 1) : 1);
	}
	return change;
}
