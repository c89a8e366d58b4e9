/* How near the limit is, and how soon it would be reached. */
#include <math.h>

#include "stats/verdict/inquiry.h"

void hw_measure_limit(struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_relatives *relatives = &inquiry->setting->relatives;
	struct hw_limit *limit = &verdict->limit;
	double bytes_per_second = 0, most_per_second = 0;

	limit->from_cgroup = inquiry->setting->limit_bytes == 0;
	limit->bytes = limit->from_cgroup
			       ? (double)inquiry->profile->end.gauges[HW_GAUGE_CGROUP_LIMIT]
			       : inquiry->setting->limit_bytes;

	/* The kernel drops what it can before it kills. */
	double used =
		limit->from_cgroup && verdict->container.known
			? verdict->container.usage_bytes - verdict->container.reclaimable_bytes
			: inquiry->rss_bytes + relatives->anonymous_bytes;
	limit->from_peaks = verdict->peak.count > 1;
	used += limit->from_peaks ? verdict->peak.rss_bytes - inquiry->rss_bytes : 0;
	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++) {
		/* A container with that limit would be charged for these too. */
		if (!limit->from_cgroup && finding->kind >= HW_TMPFS &&
		    finding->kind < HW_PAGE_CACHE)
			used += finding->bytes;
		bytes_per_second += finding->resident_bytes_per_second;
		most_per_second += finding->growing ? 1.5 * finding->bytes_per_second : 0;
	}
	limit->headroom_bytes = limit->bytes - fmax(used, 0);

	/* Rounding and metadata grow with a leak, and waste may grow with no effect on RSS. */
	const struct hw_snapshot *middle =
		inquiry->profile->points[inquiry->profile->point_count / 2];
	double rss_per_second = (inquiry->rss_bytes - (double)middle->rss_bytes) /
				fmax(verdict->end->seconds - middle->seconds, 1e-3);
	if (rss_per_second > most_per_second / 50)
		bytes_per_second = fmax(bytes_per_second, fmin(rss_per_second, most_per_second));
	bytes_per_second += relatives->bytes_per_second;
	limit->seconds_left = bytes_per_second > 0 && !verdict->death.by_oom
				      ? fmax(limit->headroom_bytes, 0) / bytes_per_second
				      : -1;
}
