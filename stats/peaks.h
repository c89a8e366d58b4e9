/* stats/peaks.h: sets a profile's peaks, of RSS and of each bucket and site, as its replay goes by.
 */
#pragma once
#include "stats/profile.h"

struct hw_peaks {
	struct hw_profile *profile;
	size_t number;
	struct hw_site_meter *meters;
	uint32_t *changed_sites;
	size_t changed_count;
	double most_managed_bytes;
	double excess_bytes; /* the most that a site held between snapshots; the caller resets it */
};

/* Returns 0 or -ENOMEM. Call hw_peaks_free either way. */
int hw_peaks_begin(struct hw_peaks *peaks, struct hw_profile *profile);
/* The replay's on_counts, with a struct hw_peaks for its context. */
void hw_peaks_note_change(void *context, size_t id, const uint64_t *old, const uint64_t *new);
void hw_peaks_end_snapshot(struct hw_peaks *peaks);
void hw_peaks_free(struct hw_peaks *peaks);
