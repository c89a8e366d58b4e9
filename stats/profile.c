#include "stats/profile.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/clocks.h"
#include "stats/peaks.h"
#include "stats/pinning.h"
#include "stats/units.h"
#include "stats/verdict/managed.h"

#define EVEN_POINTS (HW_MAX_POINTS - 40)

struct builder {
	struct hw_profile *profile;
	struct hw_peaks peaks;
	uint32_t *series_of_call_site;
};

void hw_profile_series(const struct hw_profile *profile, struct hw_series *series)
{
	*series = (struct hw_series){ .count = profile->point_count,
				      .warm = profile->warm_point,
				      .stalled = profile->stalled_point,
				      .seconds = profile->point_seconds,
				      .work = profile->shows_work ? profile->point_work : NULL,
				      .cpu_seconds = profile->counts_work
							     ? NULL
							     : profile->point_cpu_seconds };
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

/* Evenly spaced, but closer and closer towards the end, where a runaway would be. */
static void choose_points(struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile);
	double spacing = profile->snapshot_count > HW_MAX_POINTS
				 ? (last->seconds - first->seconds) / EVEN_POINTS
				 : 0;
	double due = first->seconds;

	for (const struct hw_snapshot *snapshot = first; snapshot <= last; snapshot++) {
		double now = snapshot->seconds;

		if (snapshot < last && (now < due || profile->point_count == HW_MAX_POINTS - 1))
			continue;
		profile->points[profile->point_count] = snapshot;
		profile->point_seconds[profile->point_count++] = now;
		/* On a fixed grid, so that late points do not push the others along. */
		due = spacing > 0 ? fmin(now + spacing - fmod(now - first->seconds, spacing),
					 now + (last->seconds - now) / 4)
				  : 0;
	}
}

static int compare_buckets(const void *a, const void *b, void *context)
{
	const struct hw_profile *profile = context;
	uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
	const struct hw_recorded_bucket *buckets = profile->recording->buckets;

	return HW_ORDER(hw_profile_call_site_of(profile, one),
			hw_profile_call_site_of(profile, other))
		       ?: HW_ORDER(buckets[one].size_class, buckets[other].size_class);
}

struct candidate {
	uint32_t call_site, site;
	double peak_bytes;
};

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *one = a, *other = b;

	return HW_ORDER(other->peak_bytes, one->peak_bytes);
}

static int choose_call_sites(struct builder *builder)
{
	struct hw_profile *profile = builder->profile;
	size_t count = profile->attribution->call_site_count;
	struct candidate *candidates = calloc(count + 1, sizeof *candidates);

	if (!candidates)
		return -ENOMEM;
	for (uint32_t call_site = 0; call_site < count; call_site++) {
		candidates[call_site] = (struct candidate){ call_site, HW_NOWHERE, 0 };
		builder->series_of_call_site[call_site] = HW_NOWHERE;
	}
	for (uint32_t bucket = 0; bucket < profile->recording->bucket_count; bucket++) {
		uint32_t call_site = hw_profile_call_site_of(profile, bucket);

		if (call_site == HW_NOWHERE)
			continue;
		candidates[call_site].site = hw_profile_site_of(profile, bucket);
		candidates[call_site].peak_bytes += profile->timeline->histories[bucket].peak_bytes;
		profile->buckets_in_order[profile->bucket_count++] = bucket;
	}
	qsort_r(profile->buckets_in_order, profile->bucket_count, sizeof(uint32_t), compare_buckets,
		profile);
	qsort(candidates, count, sizeof *candidates, compare_candidates);
	for (uint32_t slot = 0; slot < profile->call_site_count; slot++) {
		profile->call_sites[slot].call_site = candidates[slot].call_site;
		profile->call_sites[slot].site = candidates[slot].site;
		hw_profile_series(profile, &profile->call_sites[slot].series);
		builder->series_of_call_site[candidates[slot].call_site] = slot;
	}
	free(candidates);
	return 0;
}

/* Adds the totals so far times `sign`: taken away at the window's start, and added at its end. */
static void add_totals(struct hw_profile *profile, double sign)
{
	for (size_t id = 0; id < profile->recording->bucket_count; id++) {
		const uint64_t *counts = profile->end.counts[id];
		struct hw_bucket_profile *bucket = &profile->buckets[id];

		for (unsigned lifetime = 0; lifetime < HW_LIFETIMES; lifetime++)
			bucket->lifetime_bytes[lifetime] +=
				sign * (double)profile->end.lifetimes[id][lifetime];
		bucket->frees += sign * (double)counts[HW_COUNT_FREES];
		bucket->freed_bytes += sign * (double)counts[HW_COUNT_FREED_BYTES];
		bucket->allocations += sign * ((double)counts[HW_COUNT_FREES] +
					       (double)counts[HW_COUNT_LIVE_BLOCKS]);
		bucket->allocated_bytes += sign * ((double)counts[HW_COUNT_FREED_BYTES] +
						   (double)counts[HW_COUNT_LIVE_BYTES]);
	}
}

static void take_point(struct builder *builder, size_t point)
{
	struct hw_profile *profile = builder->profile;
	double variance = 0;

	memcpy(profile->point_gauges[point], profile->end.gauges, sizeof profile->end.gauges);
	profile->point_excess_bytes[point] = builder->peaks.excess_bytes;
	builder->peaks.excess_bytes = 0;
	hw_calibrate(&profile->calibration, &profile->end);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		profile->class_blocks[point][size_class] =
			(double)profile->end.bins[size_class][HW_BIN_BLOCKS];
		if (point == 0)
			profile->first_class_bytes[size_class] =
				hw_ledger_class_in_use(HW_FIGURES(&profile->end), size_class);
	}
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 slot = builder->series_of_call_site[hw_profile_call_site_of(profile, id)];

		if (slot == HW_NOWHERE && point != profile->warm_point)
			continue;

		const uint64_t *counts = profile->end.counts[id];
		unsigned size_class = profile->recording->buckets[id].size_class;
		if (point == profile->warm_point)
			profile->buckets[id].warm_bytes =
				hw_calibrated_bytes(&profile->calibration, &profile->end, id);
		if (slot == HW_NOWHERE)
			continue;

		struct hw_series *series = &profile->call_sites[slot].series;
		series->bytes[point] += hw_steady_bytes(&profile->calibration, &profile->end, id);
		series->freed_bytes[point] += (double)counts[HW_COUNT_FREED_BYTES];
		if (counts[HW_COUNT_LIVE_BLOCKS] > 0)
			profile->call_sites[slot].largest_bytes[point] =
				(float)counts[HW_COUNT_LIVE_BYTES] /
				(float)counts[HW_COUNT_LIVE_BLOCKS];
		variance += hw_sampling_variance(counts);
		if (i + 1 == profile->bucket_count ||
		    compare_buckets(&id, &profile->buckets_in_order[i + 1], profile) != 0) {
			series->variance[point] +=
				hw_calibrated_variance(&profile->calibration, size_class, variance);
			variance = 0;
		}
	}
}

/*
 * A series ends at what its call site holds. The correction is to the samples that are live at the
 * end, so an earlier point gets as much of it as it can have held of them, and no step is made.
 */
static void correct_series(struct builder *builder)
{
	struct hw_profile *profile = builder->profile;
	double live_bytes[HW_MAX_CALL_SITE_SERIES] = { 0 };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 slot = builder->series_of_call_site[hw_profile_call_site_of(profile, id)];

		if (slot != HW_NOWHERE)
			live_bytes[slot] += profile->buckets[id].live_bytes;
	}
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		double *bytes = profile->call_sites[slot].series.bytes,
		       last = bytes[profile->point_count - 1];

		for (size_t point = 0; last > 0 && point < profile->point_count; point++)
			bytes[point] += (live_bytes[slot] - last) * fmin(bytes[point] / last, 1);
	}
}

bool hw_profile_stood_still(const struct hw_profile *profile, size_t id)
{
	const struct hw_recording *recording = profile->recording;

	/* An exact count shows blocks that no sample met. */
	return profile->buckets[id].allocations == 0 && profile->buckets[id].frees == 0 &&
	       !(recording->buckets[id].memory_kind == HW_MEMORY_HEAP &&
		 hw_classes_are_exact(recording));
}

double hw_profile_bytes_of(const struct hw_profile *profile, unsigned kinds)
{
	double bytes = 0;

	for (size_t id = 0; id < profile->recording->bucket_count; id++)
		if (kinds >> profile->recording->buckets[id].memory_kind & 1)
			bytes += profile->buckets[id].live_bytes;
	return bytes;
}

/* In a small heap, a few samples can outweigh it by chance. */
#define STRAY_SAMPLES_BYTES (16 * HW_MIB)

bool hw_profile_misses_frees(const struct hw_profile *profile)
{
	return hw_recording_arrival(profile->recording) == HW_ATTACHED &&
	       hw_profile_bytes_of(profile, HW_LIVE_KINDS) >
		       2 * (double)hw_profile_last(profile)->ledger[HW_LIVE] + STRAY_SAMPLES_BYTES;
}

static void close_window(struct hw_profile *profile)
{
	double survey_age = profile->end.seconds - profile->end.survey_seconds;

	add_totals(profile, 1);
	for (size_t id = 0; id < profile->recording->bucket_count; id++) {
		const uint64_t *counts = profile->end.counts[id],
			       *survey = hw_replay_survey(&profile->end, id);
		struct hw_bucket_profile *bucket = &profile->buckets[id];
		double sampled_bytes = (double)counts[HW_COUNT_LIVE_BYTES];

		bucket->live_bytes = hw_calibrated_bytes(&profile->calibration, &profile->end, id);
		bucket->live_blocks = (double)counts[HW_COUNT_LIVE_BLOCKS] *
				      (sampled_bytes > 0 ? bucket->live_bytes / sampled_bytes : 1);
		/* The correction is to all that is live, so it belongs only to a window that has it
		 * all. */
		if (bucket->allocated_bytes >= sampled_bytes) {
			bucket->allocations +=
				bucket->live_blocks - (double)counts[HW_COUNT_LIVE_BLOCKS];
			bucket->allocated_bytes += bucket->live_bytes - sampled_bytes;
		}
		bucket->allocations = fmax(bucket->allocations, 0);
		bucket->allocated_bytes = fmax(bucket->allocated_bytes, 0);
		if (hw_profile_stood_still(profile, id))
			bucket->warm_bytes = bucket->live_bytes;
		bucket->variance = hw_sampling_variance(counts);
		bucket->peak_bytes = fmax(bucket->peak_bytes, bucket->live_bytes);
		bucket->untouched_bytes =
			fmin((double)survey[HW_SURVEY_UNTOUCHED_BYTES], bucket->live_bytes);
		bucket->mean_age_seconds = (double)survey[HW_SURVEY_MEAN_AGE_MS] / 1e3;
		bucket->oldest_age_seconds = (double)survey[HW_SURVEY_OLDEST_AGE_MS] / 1e3;
		/* The blocks have aged since the survey, if they are the same ones. */
		bool unchanged = bucket->surveys_before_change < profile->end.survey_count;
		if (bucket->oldest_age_seconds > 0 && (unchanged || counts[HW_COUNT_FREES] == 0)) {
			bucket->oldest_age_seconds += survey_age;
			/* New blocks that come at a steady rate halve the mean's ageing. */
			bucket->mean_age_seconds += unchanged ? survey_age : survey_age / 2;
		}
		/* The recording's clock stands still in a scan. A child's blocks may be its
		 * parent's. */
		if (!profile->recording->facts[HW_FACT_FORKED]) {
			bucket->oldest_age_seconds =
				fmin(bucket->oldest_age_seconds, profile->end.seconds);
			bucket->mean_age_seconds =
				fmin(bucket->mean_age_seconds, profile->end.seconds);
		}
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

static struct hw_ages *life_table_of(void *context, size_t bucket)
{
	struct builder *builder = context;
	struct hw_profile *profile = builder->profile;
	uint32_t call_site = hw_profile_call_site_of(profile, bucket);

	if (call_site == HW_NOWHERE)
		return NULL;

	uint32_t slot = builder->series_of_call_site[call_site];
	return slot == HW_NOWHERE ? &profile->other_ages : &profile->call_sites[slot].ages;
}

bool hw_profile_starts_empty(const struct hw_profile *profile)
{
	const struct hw_recording *recording = profile->recording;

	return profile->snapshots->number == 0 &&
	       (profile->snapshot_count == 1 ||
		!(recording->facts[HW_FACT_FORKED] || hw_recording_arrival(recording)));
}

static void replay_window(struct builder *builder)
{
	struct hw_profile *profile = builder->profile;
	const uint64_t *gauges = profile->end.gauges;
	struct pss_reading reading = { 0 };
	size_t point = 0;

	profile->end.on_counts = hw_peaks_note_change;
	profile->end.context = &builder->peaks;
	for (size_t number = 0; point < profile->point_count; number++) {
		uint64_t pss = gauges[HW_GAUGE_PSS];

		hw_replay_next(&profile->end);
		if (gauges[HW_GAUGE_PSS] != pss) {
			reading = (struct pss_reading){ (double)hw_rss_of(gauges) -
								(double)gauges[HW_GAUGE_PSS],
							(double)gauges[HW_GAUGE_SHARED_DIRTY] };
			profile->pss_seconds = profile->end.seconds;
		}
		if (number == profile->snapshots->number && !hw_profile_starts_empty(profile))
			add_totals(profile, -1);
		hw_peaks_end_snapshot(&builder->peaks);
		if (number == profile->points[point]->number)
			take_point(builder, point++);
	}
	profile->end.on_counts = NULL;
	profile->end.context = NULL;
	profile->pss_bytes = gauges[HW_GAUGE_PSS] ? current_pss(&reading, gauges) : 0;
	close_window(profile);
	correct_series(builder);
	hw_replay_ages(&profile->end, life_table_of, builder);
}

int hw_profile_build(struct hw_profile *profile, const struct hw_recording *recording,
		     const struct hw_timeline *timeline, size_t snapshot_count,
		     const struct hw_attribution *attribution)
{
	size_t series_count = MIN(attribution->call_site_count, HW_MAX_CALL_SITE_SERIES);

	*profile = (struct hw_profile){
		.timeline = timeline,
		.recording = recording,
		.attribution = attribution,
		.snapshots = timeline->snapshots,
		.snapshot_count = snapshot_count,
		.buckets = calloc(recording->bucket_count + 1, sizeof *profile->buckets),
		.buckets_in_order = calloc(recording->bucket_count + 1, sizeof(uint32_t)),
		.site_peak_bytes = calloc(attribution->site_count + 1, sizeof(double)),
		.call_sites = calloc(series_count + 1, sizeof *profile->call_sites),
		.call_site_count = series_count,
	};
	struct builder builder = {
		.profile = profile,
		.series_of_call_site = calloc(attribution->call_site_count + 1, sizeof(uint32_t)),
	};
	int error = hw_replay_begin(&profile->end, recording);

	if (!profile->buckets || !profile->buckets_in_order || !profile->site_peak_bytes ||
	    !profile->call_sites || !builder.series_of_call_site)
		error = -ENOMEM;
	choose_points(profile);
	hw_clocks_set(profile);
	error = error ?: hw_peaks_begin(&builder.peaks, profile) ?: choose_call_sites(&builder);
	if (!error)
		replay_window(&builder);
	hw_peaks_free(&builder.peaks);
	free(builder.series_of_call_site);
	return error ?: hw_managed_pin_pools(profile);
}

void hw_profile_free(struct hw_profile *profile)
{
	hw_replay_free(&profile->end);
	free(profile->buckets);
	free(profile->buckets_in_order);
	free(profile->site_peak_bytes);
	free(profile->call_sites);
}
