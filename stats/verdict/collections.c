/*
 * Until a full collection, garbage and a leak look the same. That holds for malloc's blocks too,
 * where an object owns them. So only what the collections left is judged.
 */
#include <math.h>
#include <sys/param.h>

#include "stats/runtimes.h"
#include "stats/verdict/inquiry.h"

void hw_managed_series(const struct hw_profile *profile, struct hw_series *series)
{
	/* A nursery that fills faster than snapshots come is garbage, seen at a random height. */
	bool is_busy =
		profile->end.gauges[HW_GAUGE_MANAGED_MINOR_COUNT] >
		profile->point_gauges[0][HW_GAUGE_MANAGED_MINOR_COUNT] + profile->point_count;

	hw_profile_series(profile, series);
	for (size_t point = 0; point < series->count; point++) {
		const uint64_t *gauges = profile->point_gauges[point];
		const uint64_t *before = profile->point_gauges[point ? point - 1 : 0];
		/* The bytes retained are of one moment only for one heap. */
		bool collected = gauges[HW_GAUGE_MANAGED_HEAP_COUNT] == 1 &&
				 gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] !=
					 before[HW_GAUGE_MANAGED_MAJOR_COUNT];

		series->bytes[point] = (double)
			gauges[collected ? HW_GAUGE_MANAGED_RETAINED : HW_GAUGE_MANAGED_USED];
		if (!collected && is_busy &&
		    gauges[HW_GAUGE_MANAGED_MINOR_COUNT] != before[HW_GAUGE_MANAGED_MINOR_COUNT])
			series->bytes[point] -= (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE];
	}
}

void hw_managed_survivors(const struct hw_managed *managed, const struct hw_profile *profile,
			  struct hw_series *series)
{
	hw_profile_series(profile, series);
	series->measured = managed->collected;
	if (!profile->counts_work)
		series->work = NULL; /* malloc's blocks are no measure of it */
	/* Before the first collection, it is taken to be what that one left. */
	for (size_t point = series->count; point-- > 0;) {
		double bytes = (double)profile->point_gauges[point][HW_GAUGE_MANAGED_SURVIVING];

		series->bytes[point] =
			bytes > 0 || point + 1 == series->count ? bytes : series->bytes[point + 1];
	}
	/* Once the old generation is full, what survives stays in eden, and is not counted. */
	size_t full = series->stalled ?: series->count - 1;
	while (managed->at_limit && full > series->warm + 1 &&
	       series->bytes[full - 1] >= HW_FULL_SHARE * managed->limit_bytes)
		full--;
	series->stalled = full;
	for (size_t point = 1; managed->by_troughs && point < series->count; point++)
		series->freed_bytes[point] =
			series->freed_bytes[point - 1] +
			fmax(series->bytes[point - 1] - series->bytes[point], 0);
}

/* Of the rise from one point up to another, keeps a share. Minor collections' teeth go too. */
static void keep_share(struct hw_series *series, size_t from, size_t past, double share)
{
	for (size_t point = from + 1; point < past; point++)
		series->bytes[point] =
			series->bytes[from] + share * (series->bytes[point] - series->bytes[from]);
}

/* If a fall ends at `end`, the last trough that is no higher. Otherwise, the point before. */
static size_t start_of_tooth(const double *bytes, size_t from, size_t end)
{
	size_t start = end - 1;

	if (bytes[start] > bytes[end])
		while (start > from &&
		       (bytes[start] > bytes[end] || bytes[start] >= bytes[start - 1]))
			start--;
	return start;
}

/*
 * Takes out the teeth of minor collections, and returns how far what is left rose. What a tooth
 * leaves is spread over all of it, or a steady leak would seem to pause before each collection.
 */
static double level_teeth(struct hw_series *series, size_t from, size_t past)
{
	double *bytes = series->bytes;

	for (size_t end = past - 1, start; end > from; end = start) {
		double top = bytes[end];

		start = start_of_tooth(bytes, from, end);
		for (size_t point = start + 1; point < end; point++)
			top = fmax(top, bytes[point]);
		bytes[start] = fmin(bytes[start], bytes[end]);
		keep_share(series, start, end,
			   (bytes[end] - bytes[start]) / fmax(top - bytes[start], 1));
	}
	for (size_t point = past - 1; point-- > from;)
		bytes[point] = fmin(bytes[point], bytes[point + 1]);
	return bytes[past - 1] - bytes[from];
}

size_t hw_managed_first_collection(const struct hw_managed *managed, const struct hw_series *series)
{
	for (size_t point = series->warm; point < series->count; point++)
		if (managed->collected[point])
			return point;
	return series->warm;
}

size_t hw_managed_collection_by(const struct hw_managed *managed, const struct hw_series *series,
				size_t point)
{
	while (point > series->warm && !managed->collected[point])
		point--;
	return point;
}

void hw_managed_sweep_site(const struct hw_managed *managed, struct hw_series *series)
{
	size_t first = hw_managed_first_collection(managed, series);
	double *bytes = series->bytes;

	/* A reading comes late, so mere turnover leaves a small part of what outlasted the nursery.
	 */
	double rise = first > series->warm
			      ? level_teeth(series, series->warm, first) - managed->nursery_bytes
			      : 0,
	       kept = bytes[first] - bytes[series->warm];
	for (size_t point = series->warm; point < first && kept > 0 && kept < rise / 2; point++)
		bytes[point] += kept;
	hw_managed_sweep(managed, series);
}

/* The last tooth has had no minor collection. It leaves no more than those before it have. */
static void blunt_last_tooth(struct hw_series *series, size_t from)
{
	const double *time = series->seconds;
	double *bytes = series->bytes;
	size_t end = series->count - 1, trough = end;

	while (trough > from && bytes[trough] >= bytes[trough - 1])
		trough--;
	if (time[trough] - time[from] <= time[end] - time[trough])
		return;

	double rate = fmax(bytes[trough] - bytes[from], 0) / (time[trough] - time[from]);
	for (size_t point = trough + 1; point <= end; point++)
		bytes[point] =
			fmin(bytes[point], bytes[trough] + rate * (time[point] - time[trough]));
}

double hw_managed_sweep(const struct hw_managed *managed, struct hw_series *series)
{
	const double *time = series->seconds;
	double *bytes = series->bytes, rises[HW_MAX_POINTS];
	size_t starts[HW_MAX_POINTS] = { series->warm }, cycle = 0;

	series->measured = managed->collected;
	series->is_swept = true;
	for (size_t point = series->warm + 1; point < series->count; point++) {
		if (!managed->collected[point])
			continue;

		size_t from = starts[cycle];
		double rise = level_teeth(series, from, point), kept = bytes[point] - bytes[from];

		keep_share(series, from, point, fmin(fmax(kept, 0) / fmax(rise, 1), 1));
		rises[cycle++] = fmax(rise, kept);
		starts[cycle] = point;
	}

	/* The rise since the last collection is taken to be kept at the rate of those just before
	 * it. */
	size_t from = starts[cycle];
	blunt_last_tooth(series, from);
	double last_rise = level_teeth(series, from, series->count), rise = 0;
	while (cycle > 0 &&
	       (rise <= 0 || time[from] - time[starts[cycle]] <
				     HW_PAUSE_SHARE * (time[series->count - 1] - time[0])))
		rise += rises[--cycle];

	bool tested = rise > 0 && rise >= HW_IDLE_SHARE * last_rise;
	double kept = tested ? fmax(bytes[from] - bytes[starts[cycle]], 0) : 0;
	double rate = kept / fmax(time[from] - time[starts[cycle]], 1e-3),
	       mean_rate =
		       (bytes[from] - bytes[starts[0]]) / fmax(time[from] - time[starts[0]], 1e-3);
	/* One that has slowed to under half goes on slowing. */
	rate *= rate < mean_rate / 2 ? rate / mean_rate : 1;
	for (size_t point = from + 1; point < series->count; point++)
		bytes[point] = fmin(bytes[point], bytes[from] + rate * (time[point] - time[from]));
	return tested || (from > series->warm &&
			  time[series->count - 1] - time[from] <
				  HW_PAUSE_SHARE * (time[series->count - 1] - time[0]))
		       ? 0
		       : last_rise;
}

double hw_managed_garbage_bytes(const struct hw_managed *managed, const struct hw_series *series)
{
	double freed_bytes = series->freed_bytes[series->count - 1] - series->freed_bytes[0];

	return HW_PAUSE_FACTOR * freed_bytes / fmax(managed->minor_count + managed->major_count, 1);
}

bool hw_managed_claim(const struct hw_managed *managed, double heap_bytes,
		      struct hw_finding *finding)
{
	if (!managed->counts_survivors || heap_bytes <= finding->bytes / 2)
		return false;
	finding->live.is_managed = true;
	finding->site_count = 0;
	return true;
}

/* Of a collected heap that cannot be read, only the size is known. */
static bool fits_in_garbage(const struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	return hw_profile_is_opaque(inquiry->profile) && !finding->live.is_managed &&
	       hw_runtime_defers_frees(hw_unread_runtime_of(inquiry->profile->recording)) &&
	       finding->bytes < HW_GARBAGE_SHARE * (double)inquiry->ledger[HW_OTHER_ANONYMOUS];
}

void hw_managed_weigh_proof(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_managed *managed = &inquiry->verdict->managed;
	double share = managed->unproven_seconds / inquiry->seconds;

	finding->live.is_managed =
		finding->site_count > 0 &&
		hw_call_is_managed(inquiry->profile->recording, finding->sites->call);
	hw_managed_claim(managed, managed->growth_bytes, finding);
	if (fits_in_garbage(inquiry, finding)) {
		finding->live.may_be_garbage = true;
		finding->confidence = HW_LOW;
		return;
	}
	if (finding->cause != HW_LEAK)
		return;
	if (!finding->live.is_managed) {
		/* Such a runtime's frames are not read, so any block may be an object's. */
		finding->live.may_be_garbage = managed->counts_survivors &&
					       managed->minor_count + managed->major_count == 0;
		if (finding->live.may_be_garbage)
			finding->confidence = MIN(finding->confidence, HW_MEDIUM);
		return;
	}
	/* Most of such a rise is a guess, carried on from the first half. */
	if (share > 1.0 / 2)
		finding->confidence = HW_LOW;
	else if (share > 1.0 / 3 && finding->confidence == HW_HIGH)
		finding->confidence = HW_MEDIUM;
}
