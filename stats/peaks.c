#include "stats/peaks.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A site's bytes as the replay goes by. */
struct hw_site_meter {
	double live_bytes, excess_bytes, largest_bucket_bytes;
	bool changed;
};

static void find_peak(struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile);
	/* The kernel's mark counts only if it was set within the window. */
	bool marked = first->number == 0 || last->peak_rss_bytes > first->peak_rss_bytes;

	profile->peak_rss_bytes = marked ? last->peak_rss_bytes : 0;
	for (const struct hw_snapshot *snapshot = first; snapshot <= last; snapshot++)
		profile->peak_rss_bytes =
			fmax(profile->peak_rss_bytes, (double)snapshot->rss_bytes);
	for (profile->peak_snapshot = first; profile->peak_snapshot < last;
	     profile->peak_snapshot++)
		if (fmax(marked ? profile->peak_snapshot->peak_rss_bytes : 0,
			 (double)profile->peak_snapshot->rss_bytes) >=
		    0.97 * profile->peak_rss_bytes)
			break;
}

int hw_peaks_begin(struct hw_peaks *peaks, struct hw_profile *profile)
{
	size_t sites = profile->attribution->site_count + 1;

	*peaks = (struct hw_peaks){ .profile = profile,
				    .meters = calloc(sites, sizeof *peaks->meters),
				    .changed_sites = calloc(sites, sizeof *peaks->changed_sites) };
	for (size_t i = 0; i < profile->snapshot_count; i++)
		peaks->most_managed_bytes =
			fmax(peaks->most_managed_bytes, profile->snapshots[i].managed_bytes);
	find_peak(profile);
	return peaks->meters && peaks->changed_sites ? 0 : -ENOMEM;
}

void hw_peaks_free(struct hw_peaks *peaks)
{
	free(peaks->meters);
	free(peaks->changed_sites);
}

static bool is_near_peak(const struct hw_peaks *peaks)
{
	size_t peak = peaks->profile->peak_snapshot->number;

	return peaks->number + 1 >= peak && peaks->number <= peak + 1;
}

static double sum_of(const uint64_t *counts, enum hw_count one, enum hw_count other)
{
	return (double)counts[one] + (double)counts[other];
}

/*
 * One short-lived sample stands for many blocks that were never alive together, and is no peak.
 * The newest samples tell their weight, since the interval may have widened a thousandfold.
 */
static double real_excess(const struct hw_profile *profile, const uint64_t *old,
			  const uint64_t *new)
{
	static const uint64_t nothing[HW_COUNTS];
	const uint64_t *since = new[HW_COUNT_SAMPLES] > old[HW_COUNT_SAMPLES] ? old : nothing;
	double excess = (double)new[HW_COUNT_PEAK_EXCESS_BYTES];
	double blocks = sum_of(new, HW_COUNT_LIVE_BLOCKS, HW_COUNT_FREES) -
			sum_of(since, HW_COUNT_LIVE_BLOCKS, HW_COUNT_FREES);
	double bytes = sum_of(new, HW_COUNT_LIVE_BYTES, HW_COUNT_FREED_BYTES) -
		       sum_of(since, HW_COUNT_LIVE_BYTES, HW_COUNT_FREED_BYTES);
	double samples = (double)(new[HW_COUNT_SAMPLES] - since[HW_COUNT_SAMPLES]);

	return profile->recording->facts[HW_FACT_EXACT] || blocks < 2 * samples ||
			       excess * samples > 16 * bytes
		       ? excess
		       : 0;
}

/* A lone sample may stand for more than its collected heap ever held. */
static double live_bytes_of(const struct hw_peaks *peaks, size_t id, const uint64_t *counts)
{
	return peaks->profile->recording->buckets[id].memory_kind == HW_MEMORY_MANAGED
		       ? fmin((double)counts[HW_COUNT_LIVE_BYTES], peaks->most_managed_bytes)
		       : (double)counts[HW_COUNT_LIVE_BYTES];
}

void hw_peaks_note_change(void *context, size_t id, const uint64_t *old, const uint64_t *new)
{
	struct hw_peaks *peaks = context;
	struct hw_profile *profile = peaks->profile;
	struct hw_bucket_profile *bucket = &profile->buckets[id];
	uint32_t site = hw_profile_site_of(profile, id);
	double before = live_bytes_of(peaks, id, old), now = live_bytes_of(peaks, id, new);
	double excess = real_excess(profile, old, new), peak = now + excess;

	bucket->surveys_before_change = profile->end.survey_count;
	if (site == HW_NOWHERE)
		return;

	struct hw_site_meter *meter = &peaks->meters[site];
	meter->live_bytes += now - before;
	if (peaks->number < profile->snapshots->number)
		return;
	bucket->peak_bytes = MAX(bucket->peak_bytes, peak);
	if (peaks->number > profile->points[profile->warm_point]->number)
		bucket->warm_peak_bytes = MAX(bucket->warm_peak_bytes, MAX(peak, before));
	if (is_near_peak(peaks))
		bucket->bytes_near_peak_rss = MAX(bucket->bytes_near_peak_rss, MAX(peak, before));

	/* A buffer that grows passes through large classes one by one, so their peaks do not add.
	 */
	if (!hw_class_is_large(profile->recording, profile->recording->buckets[id].size_class))
		meter->excess_bytes += excess;
	meter->largest_bucket_bytes = MAX(meter->largest_bucket_bytes, peak);
	if (!meter->changed)
		peaks->changed_sites[peaks->changed_count++] = site;
	meter->changed = true;
}

static void note_site_peaks(struct hw_peaks *peaks)
{
	for (; peaks->changed_count > 0; peaks->changed_count--) {
		uint32_t site = peaks->changed_sites[peaks->changed_count - 1];
		struct hw_site_meter *meter = &peaks->meters[site];
		double *peak = &peaks->profile->site_peak_bytes[site];
		double bytes =
			MAX(meter->live_bytes + meter->excess_bytes, meter->largest_bucket_bytes);

		*peak = MAX(*peak, bytes);
		peaks->excess_bytes = MAX(peaks->excess_bytes, bytes - meter->live_bytes);
		*meter = (struct hw_site_meter){ .live_bytes = meter->live_bytes };
	}
}

void hw_peaks_end_snapshot(struct hw_peaks *peaks)
{
	struct hw_profile *profile = peaks->profile;

	for (size_t site = 0;
	     peaks->number == profile->snapshots->number && site < profile->attribution->site_count;
	     site++)
		profile->site_peak_bytes[site] = peaks->meters[site].live_bytes;
	note_site_peaks(peaks);
	for (size_t id = 0; peaks->number == profile->peak_snapshot->number &&
			    id < profile->recording->bucket_count;
	     id++)
		profile->buckets[id].bytes_near_peak_rss =
			MAX(profile->buckets[id].bytes_near_peak_rss,
			    live_bytes_of(peaks, id, profile->end.counts[id]));
	peaks->number++;
}
