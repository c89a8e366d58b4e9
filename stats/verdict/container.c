/* What a container is charged for that is in no process's RSS. */
#include <math.h>

#include "stats/verdict/inquiry.h"

bool hw_container_charges(const struct hw_container *container, const uint64_t *gauges,
			  double bytes[HW_CHARGES])
{
	/* Shared memory that is mapped is in RSS. */
	double mapped =
		fmax((double)gauges[HW_GAUGE_RSS_SHARED], container->relatives_mapped_bytes);

	bytes[HW_CHARGE_TMPFS] = fmax((double)gauges[HW_GAUGE_CGROUP_SHARED] - mapped, 0);
	bytes[HW_CHARGE_KERNEL] = (double)gauges[HW_GAUGE_CGROUP_KERNEL];
	bytes[HW_CHARGE_SOCKETS] = (double)gauges[HW_GAUGE_CGROUP_SOCKETS];
	bytes[HW_CHARGE_PAGE_CACHE] = (double)gauges[HW_GAUGE_CGROUP_CACHE];
	bytes[HW_CHARGE_OTHER_PROCESSES] = fmax((double)gauges[HW_GAUGE_CGROUP_ANONYMOUS] -
							(double)gauges[HW_GAUGE_RSS_ANONYMOUS],
						0);
	return gauges[HW_GAUGE_CGROUP_USAGE] > 0;
}

/* The cgroup is read less often than RSS is, so it is brought up to date by RSS. */
double hw_container_usage(const struct hw_replay *replay, double rss_bytes)
{
	return fmax((double)replay->gauges[HW_GAUGE_CGROUP_USAGE] + rss_bytes -
			    replay->rss_at_cgroup_reading,
		    0);
}

/* A program may clear up its files just before it exits, and the kernel takes a while over that. */
static size_t points_at_work(const struct hw_profile *profile)
{
	double end_seconds = hw_recording_seconds(profile->recording),
	       until_seconds =
		       end_seconds - fmin(HW_WARM_UP_SHARE * end_seconds, HW_LEAST_SECONDS) / 2;
	size_t count = profile->point_count;

	while (profile->recording->ending == HW_ENDED_EXIT && count > 2 &&
	       profile->point_seconds[count - 1] > until_seconds)
		count--;
	return count;
}

/* The cgroup is read less often than snapshots are taken, so its readings are joined by lines. */
static void charge_series(const struct hw_inquiry *inquiry, enum hw_charge charge,
			  struct hw_series *series)
{
	const struct hw_profile *profile = inquiry->profile;
	const double *time = profile->point_seconds;
	size_t before = SIZE_MAX;
	double bytes[HW_CHARGES];

	hw_profile_series(profile, series);
	for (size_t point = 0; point < points_at_work(profile); point++) {
		const uint64_t *gauges = profile->point_gauges[point];

		if (!hw_container_charges(&inquiry->verdict->container, gauges, bytes) ||
		    (before != SIZE_MAX &&
		     gauges[HW_GAUGE_CGROUP_USAGE] ==
			     profile->point_gauges[before][HW_GAUGE_CGROUP_USAGE] &&
		     gauges[HW_GAUGE_CGROUP_READING_COUNT] ==
			     profile->point_gauges[before][HW_GAUGE_CGROUP_READING_COUNT]))
			continue;
		for (size_t between = before + 1; between <= point; between++)
			series->bytes[between] =
				before == SIZE_MAX
					? bytes[charge]
					: series->bytes[before] +
						  (bytes[charge] - series->bytes[before]) *
							  (time[between] - time[before]) /
							  (time[point] - time[before]);
		before = point;
	}
	series->count = before == SIZE_MAX ? 1 : before + 1;
}

void hw_measure_container(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_relatives *relatives = &inquiry->setting->relatives;
	const uint64_t *gauges = profile->end.gauges, *start = profile->point_gauges[0];
	struct hw_container *container = &inquiry->verdict->container;
	struct hw_series series;

	container->relatives_mapped_bytes = relatives->shared_bytes;
	container->known = hw_container_charges(
		container, profile->point_gauges[profile->point_count - 1], container->bytes);
	if (!container->known)
		return;
	for (enum hw_charge charge = 0; charge < HW_CHARGES; charge++) {
		charge_series(inquiry, charge, &series);
		container->growth_bytes[charge] = series.bytes[series.count - 1] - series.bytes[0];
	}

	double foreign_bytes = series.bytes[series.count - 1] - relatives->anonymous_bytes;
	container->usage_bytes = hw_container_usage(&profile->end, inquiry->rss_bytes);
	container->bytes[HW_CHARGE_OTHER_PROCESSES] = fmax(
		container->usage_bytes - container->bytes[HW_CHARGE_PAGE_CACHE] -
			container->bytes[HW_CHARGE_KERNEL] - container->bytes[HW_CHARGE_TMPFS] -
			container->bytes[HW_CHARGE_SOCKETS] -
			(double)gauges[HW_GAUGE_RSS_ANONYMOUS] -
			(double)gauges[HW_GAUGE_RSS_SHARED],
		0);
	container->reclaimable_kernel_bytes = (double)gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE];
	container->reclaimable_bytes = fmax(container->bytes[HW_CHARGE_PAGE_CACHE] -
						    (double)gauges[HW_GAUGE_CGROUP_LOCKED],
					    0) +
				       container->reclaimable_kernel_bytes;
	container->oom_kills = (double)gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] +
			       (profile->recording->facts[HW_FACT_KILLED_BY_OOM] != 0);
	/* Beside the family there may be the two processes of `run`, and a container's shell or
	 * init. */
	container->alone =
		gauges[HW_GAUGE_CGROUP_PROCESS_COUNT] > 0 &&
		gauges[HW_GAUGE_CGROUP_PROCESS_COUNT] <= relatives->count + 4 &&
		foreign_bytes < fmax(HW_LEVEL_MAPPED_BYTES, HW_EXPECTED_SHARE * inquiry->rss_bytes);
	container->written_bytes = (double)gauges[HW_GAUGE_IO_WRITTEN] -
				   (double)start[HW_GAUGE_IO_WRITTEN] + relatives->written_bytes;
}

/* Writes that went through the page cache are counted as storage, and those to tmpfs are not. */
static bool follows_own_io(const struct hw_inquiry *inquiry, enum hw_charge charge, double bytes)
{
	const struct hw_profile *profile = inquiry->profile;
	double stored = (double)profile->end.gauges[HW_GAUGE_IO_STORAGE] -
			(double)profile->point_gauges[0][HW_GAUGE_IO_STORAGE];

	if (charge == HW_CHARGE_PAGE_CACHE)
		return stored >= HW_STEADY_RATIO * bytes;
	return charge == HW_CHARGE_TMPFS &&
	       inquiry->verdict->container.written_bytes - stored >= HW_STEADY_RATIO * bytes;
}

static double reclaimable_growth(const struct hw_inquiry *inquiry)
{
	return inquiry->verdict->container.reclaimable_kernel_bytes -
	       (double)inquiry->profile->point_gauges[0][HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE];
}

/* They are not the process's fault, but they can get it killed. */
static void judge_neighbours(const struct hw_inquiry *inquiry)
{
	struct hw_container *container = &inquiry->verdict->container;
	struct hw_series series;
	struct hw_trend trend;

	if (container->alone || !inquiry->profile->end.gauges[HW_GAUGE_CGROUP_LIMIT])
		return;
	charge_series(inquiry, HW_CHARGE_OTHER_PROCESSES, &series);
	series.work = series.cpu_seconds = NULL;
	series.stalled = 0;
	for (size_t point = 0; point < series.count; point++)
		series.bytes[point] -= inquiry->setting->relatives.own_bytes[point];
	hw_trend_of(&series, HW_MATERIAL_BYTES, &trend);
	if (trend.floor != HW_FLOOR_RISING)
		return;
	container->neighbours_bytes_per_second = trend.bytes_per_second;
	container->foreign_bytes_per_second += trend.bytes_per_second;
}

int hw_find_container(struct hw_inquiry *inquiry)
{
	struct hw_container *container = &inquiry->verdict->container;
	const uint64_t *gauges = inquiry->profile->end.gauges;
	struct hw_series series;
	struct hw_trend trend;

	if (!container->known || inquiry->setting->is_relative)
		return 0;
	judge_neighbours(inquiry);
	for (enum hw_charge charge = 0; charge < HW_CHARGE_OTHER_PROCESSES; charge++) {
		/* Any program that reads or writes fills the page cache, which the kernel drops. */
		bool is_cache = charge == HW_CHARGE_PAGE_CACHE;
		double bytes = container->growth_bytes[charge];

		/* Shared memory whose pages different workers have used is in no one RSS, and is
		 * bounded. */
		if (charge == HW_CHARGE_TMPFS &&
		    gauges[HW_GAUGE_CGROUP_SHARED] < gauges[HW_GAUGE_SHARED_ADDRESSES])
			continue;
		charge_series(inquiry, charge, &series);
		hw_trend_of(&series, HW_MATERIAL_BYTES, &trend);

		double now_bytes = series.bytes[series.count - 1];
		/* Files in tmpfs stay, whenever they were written. */
		bool is_large = charge == HW_CHARGE_TMPFS && container->alone &&
				now_bytes >= fmax(HW_LEVEL_MAPPED_BYTES, inquiry->rss_bytes);
		if (trend.floor == HW_FLOOR_LEVEL ||
		    (is_cache ? bytes < fmax(HW_LARGE_BYTES, inquiry->rss_bytes)
			      : !hw_is_material(inquiry, bytes, HW_MATERIAL_SHARE))) {
			if (!is_large)
				continue;
			trend.floor = HW_FLOOR_LEVEL;
			bytes = now_bytes;
		}

		struct hw_finding finding =
			hw_finding_of(inquiry, HW_NON_HEAP, HW_TMPFS + charge, bytes, &trend);
		/* Under cgroup v1, the kernel does not say how much of its own it can reclaim. */
		bool may_be_cache =
			charge == HW_CHARGE_KERNEL && container->reclaimable_kernel_bytes == 0;
		if ((!container->alone || may_be_cache) && finding.confidence == HW_HIGH)
			finding.confidence = HW_MEDIUM;
		if (is_cache || (charge == HW_CHARGE_KERNEL &&
				 reclaimable_growth(inquiry) > HW_STEADY_RATIO * bytes)) {
			finding.growing = false;
			finding.threat_bytes = 0;
		}
		/* What was always there is no reason for growth. */
		if (trend.floor == HW_FLOOR_LEVEL)
			finding.threat_bytes /= 4;
		finding.mapped.now_bytes = now_bytes;
		finding.resident_bytes_per_second =
			finding.growing && !may_be_cache ? finding.bytes_per_second : 0;
		container->noted[charge] =
			!container->alone && !follows_own_io(inquiry, charge, bytes);
		if (container->noted[charge])
			container->foreign_bytes_per_second += finding.resident_bytes_per_second;
		else
			hw_finding_add(inquiry, &finding);
	}
	return 0;
}
