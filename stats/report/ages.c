#include "stats/report/ages.h"

#include <math.h>
#include <sys/param.h>

/* Every power of two of milliseconds from here on is the end of a class of ages. */
#define LEAST_BAND_SECONDS 0.016

static struct hw_ages life_table_of(const struct hw_profile *profile, const struct hw_site *site)
{
	struct hw_ages ages = { 0 };

	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		if (profile->call_sites[slot].site == hw_site_id(profile, site))
			hw_ages_merge(&ages, &profile->call_sites[slot].ages);
	return ages;
}

void hw_age_bands_of(struct hw_age_bands *bands, const struct hw_profile *profile,
		     const struct hw_site *site)
{
	struct hw_ages ages = life_table_of(profile, site);
	/* The first band takes in all the ages that the recording does not tell apart. */
	double youngest = hw_age_class_seconds(
		hw_age_class_of_youngest((int64_t)(fmin(ages.seconds, 1e9) * 1e9)));
	double first_seconds = LEAST_BAND_SECONDS, live_bytes = 0;
	/* Nothing tells how old the objects in a collected heap are. */
	double block_bytes = site->live_bytes - site->managed_bytes;
	size_t band = 0;

	while (first_seconds < youngest)
		first_seconds *= 2;
	*bands = (struct hw_age_bands){ .count = 0 };
	for (int i = 0; i < HW_AGE_BANDS; i++)
		bands->bands[i].under_seconds = ldexp(first_seconds, i);
	for (unsigned age_class = 1; age_class < HW_CLASSES; age_class++) {
		while (band + 1 < HW_AGE_BANDS &&
		       hw_age_class_seconds(age_class) > bands->bands[band].under_seconds)
			band++;
		bands->bands[band].live_bytes += ages.live_bytes[age_class];
		bands->bands[band].freed_bytes += ages.dead_bytes[age_class];
		live_bytes += ages.live_bytes[age_class];
		if (ages.live_bytes[age_class] > 0 || ages.dead_bytes[age_class] > 0)
			bands->count = band + 1;
	}
	/* Blocks that the survey did not see are younger than it. */
	if (live_bytes == 0 && block_bytes >= 1) {
		double age = profile->end.seconds - profile->end.survey_seconds;

		for (band = 0; band + 1 < HW_AGE_BANDS && age > bands->bands[band].under_seconds;)
			band++;
		bands->bands[band].live_bytes = live_bytes = 1;
		bands->count = MAX(bands->count, band + 1);
	}
	/* The survey is a little older than the site's figures, and is not calibrated. */
	for (size_t i = 0; i < bands->count; i++)
		bands->bands[i].live_bytes *= block_bytes / fmax(live_bytes, 1);
}
