#include "stats/clocks.h"

#include <math.h>
#include <sys/param.h>

#include "stats/verdict/parameters.h"

#define LEAST_OPERATIONS 50

/* Quotas are read seldom, so RSS tells when it stopped. */
static size_t first_point_held_by_quota(const struct hw_profile *profile, size_t seen)
{
	const double *time = profile->point_seconds;
	double end = (double)hw_profile_last(profile)->rss_bytes,
	       rise = end - (double)profile->points[profile->warm_point]->rss_bytes,
	       level = fmax(HW_FULL_SHARE * end, end - HW_PAUSE_SHARE * rise);
	size_t point = profile->point_count - 1;

	while (point > 0 && time[point - 1] >= HW_STEADY_RATIO * time[seen] &&
	       (double)profile->points[point - 1]->rss_bytes >= level)
		point--;
	return point;
}

/*
 * At a cgroup's limit a process burns CPU time on faults. Only its work can show that it is
 * content. At a quota it is refused, and may work on as fast as ever.
 */
static void mark_stall(struct hw_profile *profile)
{
	const double *work = profile->point_work, *time = profile->point_seconds;
	size_t last = profile->point_count - 1, full = last, awake = last;

	while (full > 0 && profile->points[full]->is_at_limit &&
	       profile->points[full - 1]->is_at_limit)
		full--;
	while (awake > 0 && profile->points[awake]->is_suspended)
		awake--;
	profile->suspended_seconds = time[last] - time[awake];
	/* A quota beside which it went on growing is not what bounds it. */
	profile->is_held_by_quota =
		profile->points[last]->is_at_quota &&
		(double)profile->points[full]->rss_bytes >=
			HW_STEADY_RATIO * (double)profile->points[last]->rss_bytes;
	if (profile->is_held_by_quota)
		full = first_point_held_by_quota(profile, full);
	else if (profile->points[last]->is_at_quota ||
		 (profile->shows_work &&
		  hw_pace_after(time, work, 0, full, last) > HW_SUSTAINED_RATIO))
		full = last;
	full = MIN(full, awake);
	profile->stalled_point = full < profile->warm_point + HW_LEAST_SNAPSHOTS ? 0 : full;
}

/*
 * Frees at only a few moments are no clock. Others may be a by-product of growth, and end with it.
 * Those that go on are not.
 */
static bool frees_show_work(const struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile);
	const double *work = profile->point_work, *time = profile->point_seconds;
	size_t end = profile->point_count - 1, late = end, ticks = 0;

	for (size_t point = 1; point <= end; point++)
		ticks += work[point] > work[point - 1];
	if ((double)ticks < fmin(HW_LEAST_STEPS * HW_LEAST_STEPS, (double)end / 4))
		return false;
	while (late > 0 && time[end] - time[late] < HW_PAUSE_SHARE * (time[end] - *time))
		late--;
	return last->flow.frees - first->flow.frees >
		       HW_IDLE_SHARE * (last->flow.allocations - first->flow.allocations) ||
	       hw_pace_after(time, work, 0, late, end) > HW_EPISODE_RATE_SHARE;
}

/* A mass deletion is no more work than a busy moment, or all the rest would seem idle beside it. */
static void level_bursts(double *work, const double *time, size_t count)
{
	double rates[HW_MAX_POINTS] = { 0 }, before = 0;

	for (size_t point = 1; point < count; point++)
		rates[point] =
			(work[point] - work[point - 1]) / fmax(time[point] - time[point - 1], 1e-6);

	double most = hw_quantile(rates, count, 0.9) / HW_IDLE_SHARE;
	for (size_t point = 1; point < count && most > 0; point++) {
		double step = work[point] - before;

		before = work[point];
		work[point] = work[point - 1] + fmin(step, most * (time[point] - time[point - 1]));
	}
}

void hw_clocks_set(struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile);
	bool counted = last->operations - first->operations >= LEAST_OPERATIONS;
	double *work = profile->point_work, busy_seconds = last->seconds;
	/* Where a runtime's objects are not sampled, malloc goes quiet while the work goes on. */
	bool works_elsewhere =
		profile->recording->facts[HW_FACT_RUNTIME] && last->managed_bytes > 0;

	for (size_t point = 0; point < profile->point_count; point++) {
		const struct hw_snapshot *now = profile->points[point],
					 *before = profile->points[point ? point - 1 : 0];
		/* Freeing alone is the end of earlier work. */
		double turnover =
			fmin(now->flow.frees - before->flow.frees,
			     (now->flow.allocations - before->flow.allocations) / HW_IDLE_SHARE);

		profile->point_cpu_seconds[point] = now->cpu_seconds;
		work[point] = (point ? work[point - 1] : 0) +
			      fmax(counted ? now->operations - before->operations : turnover, 0);
	}
	if (!counted)
		level_bursts(work, profile->point_seconds, profile->point_count);
	profile->counts_work = counted;
	profile->shows_work = counted || (frees_show_work(profile) && !works_elsewhere);
	/* A long idle spell at the end does not make the work before it a warm-up. */
	for (size_t point = profile->point_count;
	     profile->shows_work && point-- > 0 &&
	     work[point] >= (1 - pow(HW_IDLE_SHARE, 2)) * work[profile->point_count - 1];)
		busy_seconds = profile->point_seconds[point];
	double warm_seconds =
		HW_WARM_UP_SHARE * fmax(busy_seconds, fmin(last->seconds, HW_AMPLE_SECONDS));
	while (profile->point_seconds[profile->warm_point] < warm_seconds)
		profile->warm_point++;
	mark_stall(profile);
}
