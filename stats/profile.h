/* stats/profile.h: what each source, spot and size class did in a window, and holds at its end. */
#pragma once
#include "stats/attribution.h"
#include "stats/estimate.h"
#include "stats/series.h"

/* Only the spots that held the most get a series. The others are in the total. */
#define HW_MAX_SPOT_SERIES 1024

struct hw_source_profile {
	double live_bytes, live_blocks, variance; /* the variance is before calibration */
	double allocations, allocated_bytes, frees, freed_bytes; /* within the window */
	double lifetime_bytes[HW_LIFETIMES]; /* of those freed within it; only in proportion */
	double warm_bytes;                   /* live when the warm-up ended */
	double peak_bytes, bytes_near_peak_rss;
	uint32_t surveys_before_change; /* how many there had been when it last changed */
	double pinned_bytes, pinned_variance, untouched_bytes;
	double mean_age_seconds, oldest_age_seconds; /* 0 if no survey saw it */
};

struct hw_spot_series {
	uint32_t spot;
	struct hw_series series;
};

struct hw_workers;

struct hw_profile {
	const struct hw_recording *recording;
	const struct hw_attribution *attribution;
	const struct hw_timeline *timeline;
	unsigned realms;                 /* sources in the others count as out of focus */
	const struct hw_moment *moments; /* the window */
	size_t moment_count;

	/* The moments that series have points for. */
	const struct hw_moment *points[HW_MAX_POINTS];
	double point_seconds[HW_MAX_POINTS];
	size_t point_count, warm_point;
	double class_blocks[HW_MAX_POINTS][HW_CLASSES];

	struct hw_replay end;
	struct hw_calibration calibration;
	double rss_at_cgroup_reading; /* that gauge is read less often */
	double pss_bytes; /* the last reading, brought up to date; 0 if there was none */
	double peak_rss_bytes;
	const struct hw_moment *peak_moment;

	struct hw_source_profile *sources;
	uint32_t *sources_in_order; /* those in focus, by spot and then class; so by site too */
	size_t source_count;
	double *site_peak_bytes;
	struct hw_spot_series *spots;
	size_t spot_count;

	const struct hw_workers *workers; /* the caller may add what its children recorded */
};

/* Of the timeline's first `moment_count` moments. Returns 0 or -ENOMEM; free it either way. */
int hw_profile_build(struct hw_profile *profile, const struct hw_recording *recording,
		     const struct hw_timeline *timeline, size_t moment_count,
		     const struct hw_attribution *attribution);
/* The same for other realms than HW_BLOCK_REALMS. */
int hw_profile_build_realms(struct hw_profile *profile, const struct hw_recording *recording,
			    const struct hw_timeline *timeline, size_t moment_count,
			    const struct hw_attribution *attribution, unsigned realms);
void hw_profile_free(struct hw_profile *profile);

/* An empty series on the profile's points. */
void hw_profile_series(const struct hw_profile *profile, struct hw_series *series);
/* The sum of the ledger's terms whose bits are set. */
void hw_profile_term_series(const struct hw_profile *profile, unsigned terms,
			    struct hw_series *series);

/* The bytes of a size class's regions that are in use, as jemalloc counts them. */
void hw_profile_class_series(const struct hw_profile *profile, unsigned size_class,
			     struct hw_series *series);

static inline const struct hw_moment *hw_profile_last(const struct hw_profile *profile)
{
	return &profile->moments[profile->moment_count - 1];
}

static inline double hw_profile_seconds(const struct hw_profile *profile)
{
	return hw_profile_last(profile)->seconds - profile->moments->seconds;
}

static inline uint32_t hw_profile_spot_of(const struct hw_profile *profile, size_t source)
{
	const struct hw_recorded_source *recorded = &profile->recording->sources[source];

	return profile->realms >> recorded->realm & 1
		       ? profile->attribution->spot_of_stack[recorded->stack]
		       : HW_NOWHERE;
}

static inline uint32_t hw_profile_site_of(const struct hw_profile *profile, size_t source)
{
	const struct hw_recorded_source *recorded = &profile->recording->sources[source];

	return profile->realms >> recorded->realm & 1
		       ? profile->attribution->site_of_stack[recorded->stack]
		       : HW_NOWHERE;
}
