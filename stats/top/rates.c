#include "stats/top/rates.h"

#include <math.h>

static double allocated_bytes(const struct hw_replay *replay, size_t bucket)
{
	return (double)replay->counts[bucket][HW_COUNT_LIVE_BYTES] +
	       (double)replay->counts[bucket][HW_COUNT_FREED_BYTES];
}

double hw_recent_site_rates(const struct hw_profile *profile, double seconds,
			    double *bytes_per_second)
{
	const struct hw_snapshot *last = hw_profile_last(profile), *from = last;
	struct hw_replay earlier;

	while (from > profile->snapshots && last->seconds - from->seconds < seconds)
		from--;
	double span = hw_replay_begin(&earlier, profile->recording) == 0
			      ? last->seconds - from->seconds
			      : -1;
	for (size_t i = 0; span > 0 && from > profile->snapshots && i <= from->number; i++)
		hw_replay_next(&earlier);
	for (size_t i = 0; span > 0 && i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];
		double bytes = from == profile->snapshots
				       ? profile->buckets[bucket].allocated_bytes
				       : allocated_bytes(&profile->end, bucket) -
						 allocated_bytes(&earlier, bucket);

		bytes_per_second[hw_profile_site_of(profile, bucket)] += fmax(bytes, 0) / span;
	}
	hw_replay_free(&earlier);
	return span;
}
