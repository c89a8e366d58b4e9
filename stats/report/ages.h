/* stats/report/ages.h: a site's life table, in few enough bands to read. */
#pragma once
#include "stats/sites.h"

#define HW_AGE_BANDS 8

struct hw_age_band {
	double under_seconds;
	double live_bytes;  /* that are now of this age; they sum to the site's */
	double freed_bytes; /* that were freed at this age, since the recording began */
};

struct hw_age_bands {
	/* Youngest first. Each ends at twice the age of the one before. */
	struct hw_age_band bands[HW_AGE_BANDS];
	size_t count; /* 0 if no survey saw the site */
};

void hw_age_bands_of(struct hw_age_bands *bands, const struct hw_profile *profile,
		     const struct hw_site *site);
