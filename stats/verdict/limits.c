/* How near the limit is, and how soon it would be reached. */
#include <math.h>

#include "stats/verdict/inquiry.h"

/* Rates are taken over the later half. */
static size_t middle_of(const struct hw_profile *profile)
{
	return profile->point_count / 2;
}

static double later_seconds(const struct hw_profile *profile)
{
	return fmax(hw_profile_last(profile)->seconds -
			    profile->points[middle_of(profile)]->seconds,
		    1e-3);
}

static double change_in(const struct hw_profile *profile, enum hw_gauge gauge)
{
	const uint64_t *middle = profile->point_gauges[middle_of(profile)];

	return (double)profile->end.gauges[gauge] - (double)middle[gauge];
}

/* jemalloc still counts as muzzy the pages that the kernel has taken back. */
static double lazy_bytes(const struct hw_profile *profile, size_t point)
{
	const uint64_t *gauges = profile->point_gauges[point];

	return (double)profile->points[point]->ledger[HW_MUZZY] -
	       fmax((double)gauges[HW_GAUGE_MUZZY] - (double)gauges[HW_GAUGE_LAZY_FREE], 0);
}

static double locked_change(const struct hw_profile *profile)
{
	return (double)(hw_locked_files_of(profile->end.gauges) -
			hw_locked_files_of(profile->point_gauges[middle_of(profile)]));
}

/* The kernel drops what it can before it kills. */
static double used_in_cgroup(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_container *container = &inquiry->verdict->container;

	/* Formats 1 and 2 have no such gauge. */
	if (!profile->end.gauges[HW_GAUGE_CGROUP_COMMITTED])
		return container->usage_bytes - container->reclaimable_bytes;
	/* Workers that ended just before it count, as their growth does. */
	double family_bytes = profile->recording->ending == HW_ENDED_EXIT
				      ? (double)profile->end.gauges[HW_GAUGE_RSS_ANONYMOUS] +
						inquiry->setting->relatives.anonymous_bytes
				      : 0;
	return fmax(hw_replay_committed_bytes(&profile->end), family_bytes) -
	       lazy_bytes(profile, profile->point_count - 1);
}

/* Shared memory that a relative has in use, and this process has not. */
static double shared_elsewhere(const struct hw_inquiry *inquiry)
{
	return fmax(inquiry->setting->relatives.shared_bytes -
			    (double)inquiry->profile->end.gauges[HW_GAUGE_RSS_SHARED],
		    0);
}

static double used_by_family(const struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;
	double used = inquiry->rss_bytes + inquiry->setting->relatives.anonymous_bytes +
		      shared_elsewhere(inquiry) -
		      lazy_bytes(inquiry->profile, inquiry->profile->point_count - 1);

	/* A container with that limit would be charged for these too. */
	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		used += finding->kind >= HW_TMPFS && finding->kind < HW_PAGE_CACHE ? finding->bytes
										   : 0;
	return used;
}

/* Of a growth in mapped files, the part that is shared memory or is locked. */
static double undroppable_share(const struct hw_profile *profile)
{
	double shared = change_in(profile, HW_GAUGE_RSS_SHARED);

	return fmin(fmax(shared + locked_change(profile), 0) /
			    fmax(shared + change_in(profile, HW_GAUGE_RSS_FILES), 1),
		    1);
}

static double rate_towards(const struct hw_inquiry *inquiry, const struct hw_limit *limit)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_relatives *relatives = &inquiry->setting->relatives;
	double sure_per_second = 0, most_per_second = 0;
	/* Pages that are only coming into use end with their mappings, which may be too small. */
	bool mappings_fit = verdict->virtual_bytes - inquiry->rss_bytes < limit->headroom_bytes;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++) {
		bool is_held =
			profile->is_held_by_quota &&
			finding->trend.stalled_seconds > HW_LEAST_EPISODE_SHARE * inquiry->seconds;

		if (is_held || (hw_finding_is_bounded(finding) && mappings_fit))
			continue;
		sure_per_second +=
			finding->resident_bytes_per_second *
			(finding->kind == HW_MAPPED_FILES ? undroppable_share(profile) : 1);
		most_per_second += finding->growing ? 1.5 * finding->bytes_per_second : 0;
	}

	/* Rounding and metadata grow with a leak, and waste may grow with no effect on RSS. */
	size_t middle = middle_of(profile);
	double growth = (double)(hw_charged_of(profile->end.gauges) -
				 hw_charged_of(profile->point_gauges[middle])) -
			lazy_bytes(profile, profile->point_count - 1) + lazy_bytes(profile, middle),
	       seen_per_second = growth / later_seconds(profile);
	if (seen_per_second > most_per_second / 50)
		sure_per_second = fmax(sure_per_second, fmin(seen_per_second, most_per_second));
	return sure_per_second + relatives->bytes_per_second +
	       (shared_elsewhere(inquiry) > 0 && !mappings_fit ? relatives->shared_bytes_per_second
							       : 0) +
	       (limit->from_cgroup ? verdict->container.foreign_bytes_per_second : 0);
}

/* A buffer that grows without realloc is there twice while it is copied, when it is next full. */
static void allow_for_copies(const struct hw_inquiry *inquiry, struct hw_limit *limit)
{
	const struct hw_finding *leak = hw_verdict_finding(inquiry->verdict, HW_LEAK);

	if (!leak || leak->kind != HW_GROWING_BUFFER || !leak->site_count ||
	    leak->sites->live_blocks >= 2 || leak->sites->live_bytes < HW_MIB ||
	    inquiry->verdict->end->grown_buffer_bytes > leak->sites->live_bytes / 2)
		return;

	/* A new block's own pages may not have been surveyed yet, but the heap's are known. */
	double capacity = leak->sites->live_bytes,
	       used = fmin(capacity - leak->sites->untouched_bytes,
			   (double)(inquiry->ledger[HW_LIVE] + inquiry->ledger[HW_UNTOUCHED]));
	while (2 * capacity - used < limit->headroom_bytes)
		capacity *= 2;
	limit->ends_at_copy = capacity - used < limit->headroom_bytes;
	limit->headroom_bytes = fmin(limit->headroom_bytes, fmax(capacity - used, 1));
}

/* A collected heap has a limit of its own, at which its runtime gives up. */
static double managed_seconds_left(const struct hw_inquiry *inquiry)
{
	const struct hw_managed *heap = &inquiry->verdict->managed;
	const struct hw_finding *leak = hw_verdict_finding(inquiry->verdict, HW_LEAK);
	double kept_bytes =
		heap->counts_survivors
			? (double)inquiry->profile->end.gauges[HW_GAUGE_MANAGED_SURVIVING]
			: heap->used_bytes;

	if (!leak || !leak->live.is_managed || leak->bytes_per_second <= 0 || heap->heaps != 1 ||
	    heap->external_rise_bytes >= leak->bytes / 2)
		return -1;
	return heap->at_limit
		       ? 0
		       : fmax(heap->lasting_limit_bytes - kept_bytes, 0) / leak->bytes_per_second;
}

/* Addresses may grow much faster than pages do, as with threads' stacks. */
static void measure_quota(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_verdict *verdict = inquiry->verdict;
	double bytes_per_second = 0;

	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].growing && verdict->findings[i].kind < HW_COPY_ON_WRITE)
			bytes_per_second += verdict->findings[i].bytes_per_second;
	verdict->quota = hw_fullest_quota(profile->end.gauges);
	verdict->quota_seconds_left = -1;
	if (verdict->end->is_at_quota || bytes_per_second <= 0)
		return;
	for (enum hw_quota_kind kind = 0; kind < HW_QUOTAS; kind++) {
		struct hw_quota now = hw_quota_of(profile->end.gauges, kind),
				then = hw_quota_of(profile->point_gauges[middle_of(profile)], kind);
		double rate = then.used > 0 ? (now.used - then.used) / later_seconds(profile) : 0;

		if (kind <= HW_QUOTA_DATA)
			rate = fmax(rate, bytes_per_second);
		else if (now.used * HW_FULL_SHARE < then.used)
			continue; /* counts come and go */
		if (now.limit == 0 || rate <= 0)
			continue;

		double seconds = (now.limit - now.used) / rate;
		if (verdict->quota_seconds_left < 0 || seconds < verdict->quota_seconds_left) {
			verdict->quota = now;
			verdict->quota_seconds_left = seconds;
		}
	}
}

void hw_measure_limit(struct hw_inquiry *inquiry)
{
	const uint64_t *gauges = inquiry->profile->end.gauges;
	struct hw_verdict *verdict = inquiry->verdict;
	struct hw_limit *limit = &verdict->limit;

	limit->bytes = inquiry->setting->limit_bytes;
	if ((limit->from_cgroup = limit->bytes == 0)) {
		limit->bytes = (double)gauges[HW_GAUGE_CGROUP_LIMIT];
		limit->swap_bytes = (double)gauges[HW_GAUGE_CGROUP_SWAP_ROOM];
		limit->throttles = gauges[HW_GAUGE_CGROUP_THROTTLES];
	}
	limit->from_peaks = verdict->peak.count > 1;

	double used = (limit->from_cgroup && verdict->container.known ? used_in_cgroup(inquiry)
								      : used_by_family(inquiry)) +
		      (limit->from_peaks ? verdict->peak.rss_bytes - inquiry->rss_bytes : 0);
	limit->headroom_bytes = limit->bytes + limit->swap_bytes - fmax(used, 0);

	double rate = rate_towards(inquiry, limit);
	allow_for_copies(inquiry, limit);
	limit->swap_bytes = fmin(limit->swap_bytes, fmax(limit->headroom_bytes, 0));
	limit->bytes_per_second = rate;
	limit->seconds_left =
		rate > 0 && !verdict->death.by_oom ? fmax(limit->headroom_bytes, 0) / rate : -1;
	measure_quota(inquiry);
	verdict->managed.seconds_left = managed_seconds_left(inquiry);
}
