/* The figures of the collected heaps. */
#include <math.h>

#include "stats/runtimes.h"
#include "stats/verdict/inquiry.h"

/* Pages that V8 keeps for reuse or for its collector, and leaves out of its own figure. */
#define UNCOUNTED_BYTES (12 * HW_MIB)
#define UNCOUNTED_SHARE 0.15
/* V8's limit includes the young generation's room, which no retained object can use. */
#define SEMI_SPACES 3
#define FULL_SHARE 0.8
/* Fewer miss the troughs of old garbage by enough to draw waves. */
#define POINTS_PER_CYCLE 8
#define ZGC_HEAP_PATH "/memfd:java_heap"

static void take_levels(struct hw_managed *managed, const uint64_t *gauges)
{
	managed->heaps = (double)gauges[HW_GAUGE_MANAGED_HEAP_COUNT];
	managed->used_bytes = (double)gauges[HW_GAUGE_MANAGED_USED];
	managed->resident_bytes = (double)gauges[HW_GAUGE_MANAGED_RESIDENT];
	managed->limit_bytes = (double)gauges[HW_GAUGE_MANAGED_LIMIT];
	managed->retained_bytes = (double)gauges[HW_GAUGE_MANAGED_RETAINED];
	managed->external_bytes = (double)gauges[HW_GAUGE_MANAGED_EXTERNAL];
	managed->new_bytes = (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE];
	managed->old_bytes = (double)gauges[HW_GAUGE_MANAGED_OLD_SPACE];
	managed->code_bytes = (double)gauges[HW_GAUGE_MANAGED_CODE_SPACE];
	managed->large_bytes = (double)gauges[HW_GAUGE_MANAGED_LARGE_SPACE];
	managed->longest_pause_seconds = (double)gauges[HW_GAUGE_MANAGED_LONGEST_PAUSE_US] / 1e6;
	managed->longest_delay_seconds = (double)gauges[HW_GAUGE_MANAGED_LONGEST_DELAY_US] / 1e6;
}

static double since(const uint64_t *start, const uint64_t *end, enum hw_gauge gauge)
{
	return fmax((double)end[gauge] - (double)start[gauge], 0);
}

static void take_changes(struct hw_managed *managed, const uint64_t *start, const uint64_t *end,
			 double seconds)
{
	managed->bytes_per_second = since(start, end, HW_GAUGE_MANAGED_ALLOCATED) / seconds;
	managed->minor_count = since(start, end, HW_GAUGE_MANAGED_MINOR_COUNT);
	managed->major_count = since(start, end, HW_GAUGE_MANAGED_MAJOR_COUNT);
	managed->prompted_count = since(start, end, HW_GAUGE_MANAGED_PROMPTED_COUNT);
	managed->exhausted_count = since(start, end, HW_GAUGE_MANAGED_EXHAUSTED_COUNT);
	managed->minor_pause_seconds = since(start, end, HW_GAUGE_MANAGED_MINOR_PAUSE_US) / 1e6;
	managed->major_pause_seconds = since(start, end, HW_GAUGE_MANAGED_MAJOR_PAUSE_US) / 1e6;
	managed->pause_share =
		fmin((managed->minor_pause_seconds + managed->major_pause_seconds) / seconds, 1);
}

static void follow_points(const struct hw_profile *profile, struct hw_managed *managed)
{
	const double *time = profile->point_seconds;
	double collected_seconds = time[0], least_bytes = managed->external_bytes,
	       most_bytes = least_bytes;

	for (size_t point = 1; point < profile->point_count; point++) {
		const uint64_t *gauges = profile->point_gauges[point];

		managed->mean_delay_seconds += (double)gauges[HW_GAUGE_MANAGED_MEAN_DELAY_US] /
					       1e6 * (time[point] - time[point - 1]);
		managed->collected[point] = since(profile->point_gauges[point - 1], gauges,
						  HW_GAUGE_MANAGED_MAJOR_COUNT) > 0;
		collected_seconds = managed->collected[point] ? time[point] : collected_seconds;
		if (point < profile->warm_point)
			continue;
		if (collected_seconds < time[profile->warm_point] || collected_seconds == time[0])
			managed->nursery_bytes = fmax(managed->nursery_bytes,
						      (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE]);
		least_bytes = fmin(least_bytes, (double)gauges[HW_GAUGE_MANAGED_EXTERNAL]);
		most_bytes = fmax(most_bytes, (double)gauges[HW_GAUGE_MANAGED_EXTERNAL]);
	}
	managed->unproven_seconds = time[profile->point_count - 1] - collected_seconds;
	managed->external_rise_bytes = managed->external_bytes - least_bytes;
	managed->external_swing_bytes = most_bytes - least_bytes;
}

/*
 * Every collection measures the heap, unless what grows old is seen to die. Then only the low point
 * after each full one does, which G1 reaches some minor collections later. A few make no curve.
 */
static void choose_measurements(const struct hw_profile *profile, struct hw_managed *managed)
{
	struct hw_series survivors;
	bool troughs[HW_MAX_POINTS] = { false };
	const double *bytes = survivors.bytes;
	double freed_bytes = 0;
	unsigned count = 0;

	hw_managed_survivors(managed, profile, &survivors);
	for (size_t point = survivors.warm + 1, low = 0; point < survivors.count; point++) {
		if (managed->collected[point]) {
			count++;
			low = point;
		} else if (low && bytes[point] < bytes[low]) {
			troughs[low] = false;
			low = point;
		}
		troughs[point] = low == point;
		freed_bytes += low ? fmax(bytes[point - 1] - bytes[point], 0) : 0;
	}
	if (!managed->is_zgc &&
	    freed_bytes > HW_EPISODE_RATE_SHARE * hw_series_greatest_rise(&survivors))
		managed->garbage_cycles = count;
	managed->by_troughs = managed->garbage_cycles > HW_LEAST_STEPS &&
			      (size_t)count * POINTS_PER_CYCLE <= survivors.count;
	if (managed->by_troughs) {
		memcpy(managed->collected, troughs, sizeof troughs);
		return;
	}
	for (size_t point = 1; point < survivors.count; point++)
		managed->collected[point] |=
			since(profile->point_gauges[point - 1], profile->point_gauges[point],
			      HW_GAUGE_MANAGED_MINOR_COUNT) > 0;
}

/* A young generation that has objects survive soon grows to its greatest size, a power of two. */
static void allow_for_young(const struct hw_profile *profile, struct hw_managed *managed)
{
	double young_bytes = 0;

	for (size_t point = 0; point < profile->point_count; point++)
		young_bytes =
			fmax(young_bytes,
			     (double)profile->point_gauges[point][HW_GAUGE_MANAGED_NEW_SPACE]);
	/* With no young generation, there is no eden to take off what is in use. */
	managed->counts_garbage =
		managed->is_zgc || (managed->counts_survivors && young_bytes == 0 &&
				    profile->end.gauges[HW_GAUGE_MANAGED_MINOR_COUNT] == 0);
	managed->lasting_limit_bytes =
		managed->counts_survivors
			? managed->limit_bytes
			: fmax(managed->limit_bytes -
				       SEMI_SPACES * exp2(ceil(log2(fmax(young_bytes, HW_MIB)))),
			       managed->limit_bytes / 3);
}

static bool is_at_limit(const struct hw_profile *profile, const struct hw_managed *managed)
{
	if (managed->counts_survivors)
		return !managed->is_zgc && managed->limit_bytes > 0 &&
		       managed->retained_bytes >= HW_FULL_SHARE * managed->limit_bytes;
	return profile->recording->ending == HW_ENDED_CUT &&
	       hw_profile_last(profile)->number + 1 == profile->recording->snapshot_count &&
	       managed->retained_bytes > FULL_SHARE * managed->lasting_limit_bytes;
}

void hw_managed_of(struct hw_managed *managed, const struct hw_profile *profile)
{
	double seconds = fmax(hw_profile_seconds(profile), 1e-3);

	*managed = (struct hw_managed){ 0 };
	managed->known = profile->end.gauges[HW_GAUGE_MANAGED_HEAP_COUNT];
	if (!managed->known)
		return;
	managed->runtime = hw_runtime_of_heaps(profile->recording);
	managed->counts_survivors = profile->recording->facts[HW_FACT_RUNTIME];
	for (size_t i = 0; managed->runtime == HW_JVM && i < profile->recording->module_count; i++)
		managed->is_zgc |= strncmp(profile->recording->modules[i].path, ZGC_HEAP_PATH,
					   strlen(ZGC_HEAP_PATH)) == 0;
	take_levels(managed, profile->end.gauges);
	allow_for_young(profile, managed);
	managed->at_limit = is_at_limit(profile, managed);
	follow_points(profile, managed);
	if (managed->counts_survivors)
		choose_measurements(profile, managed);
	take_changes(managed, profile->point_gauges[0], profile->end.gauges, seconds);
	managed->mean_delay_seconds /= seconds;
}

double hw_managed_explained_bytes(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_managed *managed = &inquiry->verdict->managed;
	double resident_bytes = 0;

	/* The census and V8's figure are of different moments, between which the heap may shrink.
	 */
	for (size_t point = profile->point_count * 3 / 4; point < profile->point_count; point++)
		resident_bytes =
			fmax(resident_bytes, profile->points[point]->managed_resident_bytes);
	/* Nor does V8 answer while it copies a large table into one of twice the size. */
	resident_bytes += 2 * managed->large_bytes;
	return fmin(resident_bytes * (1 + UNCOUNTED_SHARE) + managed->heaps * UNCOUNTED_BYTES,
		    (double)inquiry->ledger[HW_OTHER_ANONYMOUS]);
}

bool hw_call_is_managed(const struct hw_recording *recording, const struct hw_call *call)
{
	return call && !recording->facts[HW_FACT_RUNTIME] &&
	       hw_frame_module(recording, call->frame)->named &&
	       !hw_frame_is_earlier(recording, call->frame);
}
