/* stats/profile.h: what each bucket, call site and size class did in a window, and holds at its
 * end. */
#pragma once
#include "stats/attribution.h"
#include "stats/estimate.h"
#include "stats/series.h"

/* Only the call sites that held the most get a series. The others are in the total. */
#define HW_MAX_CALL_SITE_SERIES 1024

struct hw_bucket_profile {
	double live_bytes, live_blocks, variance; /* the variance is before calibration */
	double allocations, allocated_bytes, frees, freed_bytes; /* within the window */
	double lifetime_bytes[HW_LIFETIMES]; /* of those freed within it; only in proportion */
	double warm_bytes;                   /* live when the warm-up ended */
	double peak_bytes, warm_peak_bytes,
		bytes_near_peak_rss;    /* the second is since the warm-up */
	uint32_t surveys_before_change; /* how many there had been when it last changed */
	double pinned_bytes, pinned_variance, untouched_bytes;
	double pinned_dirty_bytes; /* the part of the first that is whole pages */
	double pinned_pool_bytes;  /* and the part that is pools of Buffers, live at other sites */
	double mean_age_seconds, oldest_age_seconds; /* 0 if no survey saw it */
};

struct hw_call_site_series {
	uint32_t call_site, site;
	struct hw_series series;
	struct hw_ages ages;
	float largest_bytes[HW_MAX_POINTS]; /* the mean block of its largest size class in use */
};

struct hw_profile {
	const struct hw_recording *recording;
	const struct hw_attribution *attribution;
	const struct hw_timeline *timeline;
	const struct hw_snapshot *snapshots; /* the window */
	size_t snapshot_count;

	/* The snapshots that series have points for. */
	const struct hw_snapshot *points[HW_MAX_POINTS];
	double point_seconds[HW_MAX_POINTS], point_cpu_seconds[HW_MAX_POINTS];
	double point_work[HW_MAX_POINTS]; /* operations if they are counted, or else blocks freed */
	bool shows_work, counts_work;
	/* The most that one site held for a moment since the point before, and let go of unseen. */
	double point_excess_bytes[HW_MAX_POINTS];
	size_t point_count, warm_point, stalled_point;
	double suspended_seconds; /* at the end */
	bool is_held_by_quota;
	uint64_t point_gauges[HW_MAX_POINTS][HW_GAUGES];
	double class_blocks[HW_MAX_POINTS][HW_CLASSES];
	double first_class_bytes[HW_CLASSES]; /* in use, as the allocator counts them */

	struct hw_replay end;
	struct hw_calibration calibration;
	double pss_bytes;   /* the last reading, brought up to date; 0 if there was none */
	double pss_seconds; /* when it was read */
	double peak_rss_bytes;
	const struct hw_snapshot *peak_snapshot;

	struct hw_bucket_profile *buckets;
	uint32_t
		*buckets_in_order; /* those in focus, by call site and then class; so by site too */
	size_t bucket_count;
	double *site_peak_bytes;
	struct hw_call_site_series *call_sites;
	size_t call_site_count;
	bool pools_are_filled;     /* most small Buffers last, so none keeps the pool of others */
	struct hw_ages other_ages; /* of the call sites that have no series */
};

/* Of the timeline's first `snapshot_count` snapshots. Returns 0 or -ENOMEM; free it either way. */
int hw_profile_build(struct hw_profile *profile, const struct hw_recording *recording,
		     const struct hw_timeline *timeline, size_t snapshot_count,
		     const struct hw_attribution *attribution);
void hw_profile_free(struct hw_profile *profile);
/* A run's totals start from nothing, but not a later window's, a forked child's or an attach's. */
bool hw_profile_starts_empty(const struct hw_profile *profile);

/* Calibration shares out an error that moves, but a bucket that did nothing has stood still. */
bool hw_profile_stood_still(const struct hw_profile *profile, size_t bucket);

/* The live bytes of the buckets whose kinds of memory have their bits set, in focus or not. */
double hw_profile_bytes_of(const struct hw_profile *profile, unsigned kinds);

/* After an attach, the sites hold far more than the heap does. */
bool hw_profile_misses_frees(const struct hw_profile *profile);

/* An empty series on the profile's points. */
void hw_profile_series(const struct hw_profile *profile, struct hw_series *series);
/* The sum of the ledger's terms whose bits are set. */
void hw_profile_term_series(const struct hw_profile *profile, unsigned terms,
			    struct hw_series *series);

/* The bytes of a size class's regions that are in use, as jemalloc counts them. */
void hw_profile_class_series(const struct hw_profile *profile, unsigned size_class,
			     struct hw_series *series);

static inline const struct hw_snapshot *hw_profile_last(const struct hw_profile *profile)
{
	return &profile->snapshots[profile->snapshot_count - 1];
}

static inline enum hw_allocator hw_profile_seen_as(const struct hw_profile *profile)
{
	return hw_replay_seen_as(&profile->end);
}

/* It was watched from outside, and nothing told its heap from its other anonymous memory. */
static inline bool hw_profile_is_opaque(const struct hw_profile *profile)
{
	return hw_recording_arrival(profile->recording) == HW_WATCHED &&
	       hw_profile_seen_as(profile) == HW_ALLOCATOR_PLAIN;
}

/* The ledger's term that has the program's data in it. */
static inline enum hw_term hw_profile_data_term(const struct hw_profile *profile)
{
	return hw_profile_is_opaque(profile) ? HW_OTHER_ANONYMOUS : HW_LIVE;
}

static inline double hw_profile_seconds(const struct hw_profile *profile)
{
	return hw_profile_last(profile)->seconds - profile->snapshots->seconds;
}

static inline uint32_t hw_profile_call_site_of(const struct hw_profile *profile, size_t bucket)
{
	const struct hw_recorded_bucket *recorded = &profile->recording->buckets[bucket];

	return HW_BLOCK_KINDS >> recorded->memory_kind & 1
		       ? profile->attribution->call_site_of_stack[recorded->stack]
		       : HW_NOWHERE;
}

static inline uint32_t hw_profile_site_of(const struct hw_profile *profile, size_t bucket)
{
	const struct hw_recorded_bucket *recorded = &profile->recording->buckets[bucket];

	return HW_BLOCK_KINDS >> recorded->memory_kind & 1
		       ? profile->attribution->site_of_stack[recorded->stack]
		       : HW_NOWHERE;
}

/* The process, or a relative of it, ran on unrecorded. */
static inline bool hw_profile_is_partial(const struct hw_profile *profile)
{
	return profile->recording->facts[HW_FACT_ABANDONED] ||
	       profile->end.gauges[HW_GAUGE_REFUSED_COUNT];
}
