#include "stats/profile.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/peaks.h"
#include "stats/pinning.h"

#define WARM_UP_SHARE 0.1

struct builder {
	struct hw_profile *profile;
	struct hw_peaks peaks;
	uint32_t *series_of_spot;
};

void hw_profile_series(const struct hw_profile *profile, struct hw_series *series)
{
	*series = (struct hw_series){ .count = profile->point_count,
				      .warm = profile->warm_point,
				      .seconds = profile->point_seconds };
}

void hw_profile_term_series(const struct hw_profile *profile, unsigned terms,
			    struct hw_series *series)
{
	hw_profile_series(profile, series);
	for (size_t point = 0; point < series->count; point++)
		for (enum hw_term term = 0; term < HW_TERMS; term++)
			series->bytes[point] +=
				terms >> term & 1 ? (double)profile->points[point]->ledger[term]
						  : 0;
}

void hw_profile_class_series(const struct hw_profile *profile, unsigned size_class,
			     struct hw_series *series)
{
	hw_profile_series(profile, series);
	for (size_t point = 0; point < series->count; point++)
		series->bytes[point] = profile->class_blocks[point][size_class] *
				       (double)hw_class_bytes(size_class);
}

static void choose_points(struct hw_profile *profile)
{
	const struct hw_moment *first = profile->moments, *last = hw_profile_last(profile);
	double spacing = profile->moment_count > HW_MAX_POINTS
				 ? (last->seconds - first->seconds) / (HW_MAX_POINTS - 2)
				 : 0;
	double due = first->seconds;

	for (const struct hw_moment *moment = first; moment <= last; moment++) {
		if (moment < last &&
		    (moment->seconds < due || profile->point_count == HW_MAX_POINTS - 1))
			continue;
		profile->warm_point += moment->seconds < WARM_UP_SHARE * last->seconds;
		profile->points[profile->point_count] = moment;
		profile->point_seconds[profile->point_count++] = moment->seconds;
		/* On a fixed grid, so that late points do not push the others along. */
		due = spacing > 0 ? first->seconds +
					    spacing * (floor((moment->seconds - first->seconds) /
							     spacing) +
						       1)
				  : 0;
	}
}

static int compare_sources(const void *a, const void *b, void *context)
{
	const struct hw_profile *profile = context;
	uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
	int64_t order =
		(int64_t)hw_profile_spot_of(profile, one) - hw_profile_spot_of(profile, other);

	order = order
			?: (int64_t)profile->recording->sources[one].size_class -
				   profile->recording->sources[other].size_class;
	return (order > 0) - (order < 0);
}

static int compare_by_weight(const void *a, const void *b, void *weights)
{
	double one = ((double *)weights)[*(const uint32_t *)a],
	       other = ((double *)weights)[*(const uint32_t *)b];

	return (one < other) - (one > other);
}

static int choose_spots(struct builder *builder, const struct hw_source_history *histories)
{
	struct hw_profile *profile = builder->profile;
	size_t spots = profile->attribution->spot_count;
	double *peaks = calloc(spots + 1, sizeof *peaks);
	uint32_t *ranked = calloc(spots + 1, sizeof *ranked);

	profile->spots = calloc(MIN(spots, HW_MAX_SPOT_SERIES) + 1, sizeof *profile->spots);
	int error = peaks && ranked && profile->spots ? 0 : -ENOMEM;
	for (uint32_t source = 0; source < profile->recording->source_count && !error; source++) {
		if (hw_profile_spot_of(profile, source) == HW_NOWHERE)
			continue;
		peaks[hw_profile_spot_of(profile, source)] += histories[source].peak_bytes;
		profile->sources_in_order[profile->source_count++] = source;
	}
	if (!error) {
		qsort_r(profile->sources_in_order, profile->source_count, sizeof(uint32_t),
			compare_sources, profile);
		for (uint32_t spot = 0; spot < spots; spot++) {
			ranked[spot] = spot;
			builder->series_of_spot[spot] = HW_NOWHERE;
		}
		qsort_r(ranked, spots, sizeof *ranked, compare_by_weight, peaks);
		for (; profile->spot_count < MIN(spots, HW_MAX_SPOT_SERIES);
		     profile->spot_count++) {
			struct hw_spot_series *spot = &profile->spots[profile->spot_count];

			spot->spot = ranked[profile->spot_count];
			builder->series_of_spot[spot->spot] = (uint32_t)profile->spot_count;
			hw_profile_series(profile, &spot->series);
		}
	}
	free(peaks);
	free(ranked);
	return error;
}

/* Adds the totals so far times `sign`: taken away at the window's start, and added at its end. */
static void add_totals(struct hw_profile *profile, double sign)
{
	for (size_t id = 0; id < profile->recording->source_count; id++) {
		const uint64_t *counts = profile->end.counts[id];
		struct hw_source_profile *source = &profile->sources[id];

		for (unsigned lifetime = 0; lifetime < HW_LIFETIMES; lifetime++)
			source->lifetime_bytes[lifetime] +=
				sign * (double)profile->end.lifetimes[id][lifetime];
		source->frees += sign * (double)counts[HW_COUNT_FREES];
		source->freed_bytes += sign * (double)counts[HW_COUNT_FREED_BYTES];
		source->allocations += sign * ((double)counts[HW_COUNT_FREES] +
					       (double)counts[HW_COUNT_LIVE_BLOCKS]);
		source->allocated_bytes += sign * ((double)counts[HW_COUNT_FREED_BYTES] +
						   (double)counts[HW_COUNT_LIVE_BYTES]);
	}
}

static void take_point(struct builder *builder, size_t point)
{
	struct hw_profile *profile = builder->profile;
	double variance = 0;

	hw_calibrate(&profile->calibration, &profile->end);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		profile->class_blocks[point][size_class] =
			(double)profile->end.bins[size_class][HW_BIN_BLOCKS];
	for (size_t i = 0; i < profile->source_count; i++) {
		uint32_t id = profile->sources_in_order[i],
			 slot = builder->series_of_spot[hw_profile_spot_of(profile, id)];

		if (slot == HW_NOWHERE && point != profile->warm_point)
			continue;

		const uint64_t *counts = profile->end.counts[id];
		unsigned size_class = profile->recording->sources[id].size_class;
		double bytes = hw_calibrated_bytes(&profile->calibration, size_class, counts);
		if (point == profile->warm_point)
			profile->sources[id].warm_bytes = bytes;
		if (slot == HW_NOWHERE)
			continue;

		struct hw_series *series = &profile->spots[slot].series;
		series->bytes[point] += bytes;
		series->freed_bytes[point] += (double)counts[HW_COUNT_FREED_BYTES];
		variance += hw_sampling_variance(counts);
		if (i + 1 == profile->source_count ||
		    compare_sources(&id, &profile->sources_in_order[i + 1], profile) != 0) {
			series->variance[point] +=
				hw_calibrated_variance(&profile->calibration, size_class, variance);
			variance = 0;
		}
	}
}

static void close_window(struct hw_profile *profile)
{
	double survey_age = profile->end.seconds - profile->end.survey_seconds;

	add_totals(profile, 1);
	for (size_t id = 0; id < profile->recording->source_count; id++) {
		const uint64_t *counts = profile->end.counts[id],
			       *survey = hw_replay_survey(&profile->end, id);
		struct hw_source_profile *source = &profile->sources[id];
		double sampled_bytes = (double)counts[HW_COUNT_LIVE_BYTES];

		source->live_bytes = hw_calibrated_bytes(
			&profile->calibration, profile->recording->sources[id].size_class, counts);
		source->live_blocks = (double)counts[HW_COUNT_LIVE_BLOCKS] *
				      (sampled_bytes > 0 ? source->live_bytes / sampled_bytes : 1);
		/* The correction is to all that is live, so it belongs only to a window that has it
		 * all. */
		if (source->allocated_bytes >= sampled_bytes) {
			source->allocations +=
				source->live_blocks - (double)counts[HW_COUNT_LIVE_BLOCKS];
			source->allocated_bytes += source->live_bytes - sampled_bytes;
		}
		source->allocations = fmax(source->allocations, 0);
		source->allocated_bytes = fmax(source->allocated_bytes, 0);
		source->variance = hw_sampling_variance(counts);
		source->peak_bytes = fmax(source->peak_bytes, source->live_bytes);
		source->untouched_bytes =
			fmin((double)survey[HW_SURVEY_UNTOUCHED_BYTES], source->live_bytes);
		source->mean_age_seconds = (double)survey[HW_SURVEY_MEAN_AGE_MS] / 1e3;
		source->oldest_age_seconds = (double)survey[HW_SURVEY_OLDEST_AGE_MS] / 1e3;
		/* The blocks have aged since the survey, if they are the same ones. */
		bool unchanged = source->surveys_before_change < profile->end.survey_count;
		if (source->oldest_age_seconds > 0 && (unchanged || counts[HW_COUNT_FREES] == 0))
			source->oldest_age_seconds += survey_age;
		if (source->oldest_age_seconds > 0 && unchanged)
			source->mean_age_seconds += survey_age;
	}
	hw_pinning_assign(profile);
}

/* What a process shared when its PSS was read. */
struct pss_reading {
	double saved_bytes;  /* RSS less PSS */
	double forked_bytes; /* shared by fork, at the census before */
};

/* PSS is read seldom. Since then RSS has moved, and a census may have seen a fork or its copies. */
static double current_pss(const struct pss_reading *reading, const uint64_t *gauges)
{
	double rss = (double)hw_rss_of(gauges), saved = reading->saved_bytes;
	double forked = (double)gauges[HW_GAUGE_SHARED_DIRTY];
	double files = (double)(gauges[HW_GAUGE_RSS_FILES] + gauges[HW_GAUGE_RSS_SHARED]);

	if (forked != reading->forked_bytes) {
		/* Relatives bear at least half of a page that they share. */
		double borne =
			fmin(fmax(saved / (fmax(reading->forked_bytes, forked) + files), 0.5), 1);

		saved = borne * forked +
			fmin(fmax(saved - borne * reading->forked_bytes, 0), files);
	}
	return fmin(fmax(rss - saved, 0), rss);
}

static void replay_window(struct builder *builder)
{
	struct hw_profile *profile = builder->profile;
	const uint64_t *gauges = profile->end.gauges;
	struct pss_reading reading = { 0 };
	size_t point = 0;

	profile->end.on_counts = hw_peaks_note_change;
	profile->end.context = &builder->peaks;
	for (size_t snapshot = 0; point < profile->point_count; snapshot++) {
		uint64_t usage = gauges[HW_GAUGE_CGROUP_USAGE], pss = gauges[HW_GAUGE_PSS];

		hw_replay_next(&profile->end);
		double rss = (double)hw_rss_of(gauges);
		if (gauges[HW_GAUGE_CGROUP_USAGE] != usage)
			profile->rss_at_cgroup_reading = rss;
		if (gauges[HW_GAUGE_PSS] != pss)
			reading = (struct pss_reading){ rss - (double)gauges[HW_GAUGE_PSS],
							(double)gauges[HW_GAUGE_SHARED_DIRTY] };
		/* A run's totals start from nothing, but a forked child's from its parent's. */
		if (snapshot == profile->moments->snapshot &&
		    (snapshot > 0 ||
		     (profile->recording->facts[HW_FACT_FORKED] && profile->moment_count > 1)))
			add_totals(profile, -1);
		hw_peaks_end_snapshot(&builder->peaks);
		if (snapshot == profile->points[point]->snapshot)
			take_point(builder, point++);
	}
	profile->end.on_counts = NULL;
	profile->end.context = NULL;
	profile->pss_bytes = gauges[HW_GAUGE_PSS] ? current_pss(&reading, gauges) : 0;
	close_window(profile);
}

int hw_profile_build(struct hw_profile *profile, const struct hw_recording *recording,
		     const struct hw_timeline *timeline, size_t moment_count,
		     const struct hw_attribution *attribution)
{
	return hw_profile_build_realms(profile, recording, timeline, moment_count, attribution,
				       HW_BLOCK_REALMS);
}

int hw_profile_build_realms(struct hw_profile *profile, const struct hw_recording *recording,
			    const struct hw_timeline *timeline, size_t moment_count,
			    const struct hw_attribution *attribution, unsigned realms)
{
	*profile = (struct hw_profile){
		.timeline = timeline,
		.realms = realms,
		.recording = recording,
		.attribution = attribution,
		.moments = timeline->moments,
		.moment_count = moment_count,
		.sources = calloc(recording->source_count + 1, sizeof *profile->sources),
		.sources_in_order = calloc(recording->source_count + 1, sizeof(uint32_t)),
		.site_peak_bytes = calloc(attribution->site_count + 1, sizeof(double)),
	};
	struct builder builder = {
		.profile = profile,
		.series_of_spot = calloc(attribution->spot_count + 1, sizeof(uint32_t)),
	};
	int error = hw_replay_begin(&profile->end, recording);

	if (!profile->sources || !profile->sources_in_order || !profile->site_peak_bytes ||
	    !builder.series_of_spot)
		error = -ENOMEM;
	choose_points(profile);
	error = error ?: hw_peaks_begin(&builder.peaks, profile) ?: choose_spots(&builder, timeline->histories);
	if (!error)
		replay_window(&builder);
	hw_peaks_free(&builder.peaks);
	free(builder.series_of_spot);
	return error;
}

void hw_profile_free(struct hw_profile *profile)
{
	hw_replay_free(&profile->end);
	free(profile->sources);
	free(profile->sources_in_order);
	free(profile->site_peak_bytes);
	free(profile->spots);
}
