/* stats/top/rates.h: how fast each site has allocated lately. */
#pragma once
#include "stats/profile.h"

/*
 * Adds to `bytes_per_second`, by site, over the window's last `seconds`, or all of it if that is
 * less. Returns the time that it did cover, or -1 for lack of memory.
 */
double hw_recent_site_rates(const struct hw_profile *profile, double seconds,
			    double *bytes_per_second);
