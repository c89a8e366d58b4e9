/* stats/verdict/managed.h: a runtime's collected heaps, and their collections. */
#pragma once
#include "stats/sites.h"
#include "stats/verdict/trend.h"

struct hw_managed {
	bool known;
	enum hw_runtime runtime;
	bool counts_survivors;   /* after every collection, and not only after a full one */
	unsigned garbage_cycles; /* full collections seen, if they freed many of those survivors */
	bool by_troughs;     /* so only the low points after full collections measure the heap */
	bool is_zgc;         /* so it is in shared memory */
	bool counts_garbage; /* in what its collections left, as ZGC and Shenandoah do */
	bool at_limit; /* the heap is full at the end; V8 aborts then, so its recording is cut */
	/* At the window's end. Retained bytes are 0 before the first full collection. */
	double heaps, used_bytes, resident_bytes, limit_bytes, retained_bytes, external_bytes;
	double lasting_limit_bytes; /* the part of the limit that old objects may use */
	double new_bytes, old_bytes, code_bytes, large_bytes;
	double longest_pause_seconds, longest_delay_seconds; /* since the start */

	/* Within the window. */
	double bytes_per_second, minor_count, major_count, prompted_count, exhausted_count;
	double minor_pause_seconds, major_pause_seconds, pause_share, mean_delay_seconds;
	double external_rise_bytes, external_swing_bytes;
	double nursery_bytes;    /* the most, from the warm-up to the first full collection */
	double growth_bytes;     /* of what collections left */
	double swing_bytes;      /* of the same, where that is known to be no garbage */
	double unproven_seconds; /* since the last full collection */
	double unproven_bytes;   /* a rise that none has tested */
	double seconds_left;     /* until a leak fills it to its limit; negative if none does */

	bool collected[HW_MAX_POINTS]; /* in full, since the profile's point before */
};

void hw_managed_of(struct hw_managed *managed, const struct hw_profile *profile);
/* Gives Buffers that last the pools that they keep, as pinned bytes. Returns 0 or -ENOMEM. */
int hw_managed_pin_pools(struct hw_profile *profile);
/* Whether a call is JavaScript's. It may be NULL. */
bool hw_call_is_managed(const struct hw_recording *recording, const struct hw_call *call);
/* The bytes in use in the heaps. */
void hw_managed_series(const struct hw_profile *profile, struct hw_series *series);
/* The bytes that the latest collection left, where those are counted. */
void hw_managed_survivors(const struct hw_managed *managed, const struct hw_profile *profile,
			  struct hw_series *series);
/* After the warm-up; or that point itself, if there is none. */
size_t hw_managed_first_collection(const struct hw_managed *managed,
				   const struct hw_series *series);
/* The last point at or before `point` that follows a full collection, or else the warm one. */
size_t hw_managed_collection_by(const struct hw_managed *managed, const struct hw_series *series,
				size_t point);
/* As the next, for a series of samples. */
void hw_managed_sweep_site(const struct hw_managed *managed, struct hw_series *series);
/* Takes the garbage out of a series. Returns the rise that no full collection has tested. */
double hw_managed_sweep(const struct hw_managed *managed, struct hw_series *series);
/* How much of a series of Buffers may be garbage at any snapshot, since none falls on a collection.
 */
double hw_managed_garbage_bytes(const struct hw_managed *managed, const struct hw_series *series);
