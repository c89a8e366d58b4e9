#include "stats/verdict/relatives.h"

#include <math.h>
#include <sys/param.h>

#include "stats/verdict/inquiry.h"

/* On its way out, a program that frees all its objects writes to the pages that it shared. */
static double shared_with_parent(const struct hw_profile *profile)
{
	size_t point = profile->point_count - 1;
	double until_seconds = profile->recording->ending == HW_ENDED_EXIT
				       ? hw_before_shutdown(profile)
				       : INFINITY;

	if (!profile->recording->facts[HW_FACT_FORKED])
		return 0;
	while (point > 0 && profile->point_seconds[point] > until_seconds)
		point--;
	return fmax(profile->points[point]->shared_bytes, hw_profile_last(profile)->shared_bytes);
}

static double unshared_bytes(const struct hw_snapshot *snapshot, double shared_bytes)
{
	return fmax((double)(snapshot->rss_bytes - snapshot->ledger[HW_FILES]) - shared_bytes, 0);
}

double hw_own_bytes(const struct hw_profile *profile, const struct hw_snapshot *snapshot)
{
	return unshared_bytes(snapshot, shared_with_parent(profile));
}

double hw_before_shutdown(const struct hw_profile *head)
{
	return hw_profile_last(head)->seconds -
	       fmin(HW_LEAST_EPISODE_SHARE * hw_profile_seconds(head), HW_AMPLE_SECONDS);
}

static void add_history(struct hw_relatives *relatives, const struct hw_profile *head,
			const struct hw_relative *relative)
{
	const struct hw_profile *profile = relative->profile;
	const struct hw_snapshot *at = profile->snapshots;
	double shared_bytes = shared_with_parent(profile);
	bool is_healthy =
		relative->lasted && !relative->passing && relative->verdict->cause == HW_HEALTHY;

	relatives->healthy_count += is_healthy;
	for (size_t point = 0; point < head->point_count; point++) {
		double seconds = head->point_seconds[point] - relative->birth_seconds;

		while (at < relative->verdict->end && at[1].seconds <= seconds)
			at++;
		relatives->healthy_live_bytes[point] +=
			is_healthy ? (double)at->ledger[HW_LIVE] : 0;
		if (seconds < 0 || seconds > hw_recording_seconds(profile->recording))
			continue;
		relatives->processes[point]++;
		relatives->own_bytes[point] +=
			fmax(unshared_bytes(at, shared_bytes) - (double)at->ledger[HW_PROFILER], 0);
	}
}

void hw_relatives_add(struct hw_relatives *relatives, const struct hw_profile *head,
		      const struct hw_relative *relative)
{
	const struct hw_profile *profile = relative->profile;
	const struct hw_verdict *verdict = relative->verdict;
	double shared_bytes = (double)profile->end.gauges[HW_GAUGE_RSS_SHARED], shared_rate = 0;

	if (!profile->recording->facts[HW_FACT_FOLDED])
		add_history(relatives, head, relative);
	if (!relative->lasted)
		return;
	relatives->count++;
	relatives->anonymous_bytes += hw_own_bytes(profile, verdict->end);
	/* Those that ended earlier have been waited for, and are in their parents' counts. */
	relatives->written_bytes += verdict->container.written_bytes;
	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++) {
		if (hw_finding_is_bounded(finding))
			shared_rate = finding->resident_bytes_per_second;
		/* A worker that is soon replaced takes its growth with it. */
		else if (!relative->passing)
			relatives->bytes_per_second += finding->resident_bytes_per_second;
	}
	if (shared_bytes > relatives->shared_bytes) {
		relatives->shared_bytes = shared_bytes;
		relatives->shared_bytes_per_second = shared_rate;
	}
	if (profile->recording->facts[HW_FACT_FORKED])
		hw_workers_add(&relatives->workers, &verdict->outside.copying, true);
}

static struct hw_trend trend_of(const struct hw_profile *head, const double *values, double least)
{
	struct hw_series series;
	struct hw_trend trend;

	hw_profile_series(head, &series);
	/* The work is the relatives', and their parent may only wait. */
	series.work = series.cpu_seconds = NULL;
	series.stalled = 0;
	series.count = MAX(hw_series_point_at(&series, hw_before_shutdown(head)), 1);
	memcpy(series.bytes, values, sizeof series.bytes);
	hw_trend_of(&series, least, &trend);
	return trend;
}

double hw_relatives_slight_growth(const struct hw_relatives *relatives,
				  const struct hw_profile *head)
{
	struct hw_trend trend = trend_of(head, relatives->healthy_live_bytes, HW_MATERIAL_BYTES);

	return trend.floor == HW_FLOOR_RISING && trend.confidence > HW_LOW
		       ? trend.growth_bytes / (double)relatives->healthy_count
		       : 0;
}

int hw_find_processes(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_relatives *relatives = &inquiry->setting->relatives;
	struct hw_trend count = trend_of(profile, relatives->processes, 2 * HW_LEAST_STEPS),
			sum = trend_of(profile, relatives->own_bytes, hw_least_leak_bytes(inquiry));
	struct hw_series points;

	if (count.floor != HW_FLOOR_RISING || sum.floor != HW_FLOOR_RISING)
		return 0;
	/* A pool that is growing under load looks the same. */
	sum.confidence = MIN(MIN(sum.confidence, count.confidence), HW_MEDIUM);

	struct hw_finding finding =
		hw_finding_of(inquiry, HW_NON_HEAP, HW_PROCESSES, sum.growth_bytes, &sum);
	hw_profile_series(profile, &points);
	finding.mapped.first_processes =
		relatives->processes[hw_series_point_at(&points, count.from_seconds)];
	finding.mapped.processes =
		relatives->processes[hw_series_point_at(&points, count.until_seconds)];
	/* The rest is counted with the relatives' own findings. */
	finding.resident_bytes_per_second =
		fmax(sum.bytes_per_second - relatives->bytes_per_second, 0);
	hw_finding_add(inquiry, &finding);
	return 0;
}
