#include "stats/peaks.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A site's bytes as the replay goes by. */
struct hw_site_meter {
	double live_bytes, excess_bytes, largest_source_bytes;
	bool changed;
};

static void find_peak(struct hw_profile *profile)
{
	const struct hw_moment *first = profile->moments, *last = hw_profile_last(profile);
	/* The kernel's mark counts only if it was set within the window. */
	bool marked = first->snapshot == 0 || last->peak_rss_bytes > first->peak_rss_bytes;

	profile->peak_rss_bytes = marked ? last->peak_rss_bytes : 0;
	for (const struct hw_moment *moment = first; moment <= last; moment++)
		profile->peak_rss_bytes = fmax(profile->peak_rss_bytes, (double)moment->rss_bytes);
	for (profile->peak_moment = first; profile->peak_moment < last; profile->peak_moment++)
		if (fmax(marked ? profile->peak_moment->peak_rss_bytes : 0,
			 (double)profile->peak_moment->rss_bytes) >= 0.97 * profile->peak_rss_bytes)
			break;
}

int hw_peaks_begin(struct hw_peaks *peaks, struct hw_profile *profile)
{
	size_t sites = profile->attribution->site_count + 1;

	*peaks = (struct hw_peaks){ .profile = profile,
				    .meters = calloc(sites, sizeof *peaks->meters),
				    .changed_sites = calloc(sites, sizeof *peaks->changed_sites) };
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
	size_t peak = peaks->profile->peak_moment->snapshot;

	return peaks->snapshot + 1 >= peak && peaks->snapshot <= peak + 1;
}

/* One short-lived sample stands for many blocks that were never alive together, and is no peak. */
static double real_excess(const struct hw_profile *profile, const uint64_t *counts)
{
	double excess = (double)counts[HW_COUNT_PEAK_EXCESS_BYTES];
	double blocks = (double)counts[HW_COUNT_LIVE_BLOCKS] + (double)counts[HW_COUNT_FREES];
	double bytes = (double)counts[HW_COUNT_LIVE_BYTES] + (double)counts[HW_COUNT_FREED_BYTES];
	double samples = (double)counts[HW_COUNT_SAMPLES];

	return profile->recording->facts[HW_FACT_EXACT] || blocks < 2 * samples ||
			       excess * samples > 16 * bytes
		       ? excess
		       : 0;
}

void hw_peaks_note_change(void *context, size_t id, const uint64_t *old, const uint64_t *new)
{
	struct hw_peaks *peaks = context;
	struct hw_profile *profile = peaks->profile;
	struct hw_source_profile *source = &profile->sources[id];
	uint32_t site = hw_profile_site_of(profile, id);
	double excess = real_excess(profile, new), peak = (double)new[HW_COUNT_LIVE_BYTES] + excess;

	source->surveys_before_change = profile->end.survey_count;
	if (site == HW_NOWHERE)
		return;

	struct hw_site_meter *meter = &peaks->meters[site];
	meter->live_bytes += (double)new[HW_COUNT_LIVE_BYTES] - (double)old[HW_COUNT_LIVE_BYTES];
	if (peaks->snapshot < profile->moments->snapshot)
		return;
	source->peak_bytes = MAX(source->peak_bytes, peak);
	if (is_near_peak(peaks))
		source->bytes_near_peak_rss = MAX(source->bytes_near_peak_rss,
						  MAX(peak, (double)old[HW_COUNT_LIVE_BYTES]));

	/* A buffer that grows passes through large classes one by one, so their peaks do not add.
	 */
	if (profile->recording->slabs[profile->recording->sources[id].size_class][HW_SLAB_REGIONS])
		meter->excess_bytes += excess;
	meter->largest_source_bytes = MAX(meter->largest_source_bytes, peak);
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

		*peak = MAX(*peak, MAX(meter->live_bytes + meter->excess_bytes,
				       meter->largest_source_bytes));
		*meter = (struct hw_site_meter){ .live_bytes = meter->live_bytes };
	}
}

void hw_peaks_end_snapshot(struct hw_peaks *peaks)
{
	struct hw_profile *profile = peaks->profile;

	for (size_t site = 0; peaks->snapshot == profile->moments->snapshot &&
			      site < profile->attribution->site_count;
	     site++)
		profile->site_peak_bytes[site] = peaks->meters[site].live_bytes;
	note_site_peaks(peaks);
	for (size_t id = 0; peaks->snapshot == profile->peak_moment->snapshot &&
			    id < profile->recording->source_count;
	     id++)
		profile->sources[id].bytes_near_peak_rss =
			MAX(profile->sources[id].bytes_near_peak_rss,
			    (double)profile->end.counts[id][HW_COUNT_LIVE_BYTES]);
	peaks->snapshot++;
}
