#include "stats/churn/activity.h"

#include <math.h>
#include <sys/param.h>

static void count_allocated(void *buckets, size_t bucket, const uint64_t *old, const uint64_t *new)
{
	((struct hw_activity *)buckets)[bucket].stretch_bytes +=
		(double)new[HW_COUNT_LIVE_BYTES] + (double)new[HW_COUNT_FREED_BYTES] -
		(double)old[HW_COUNT_LIVE_BYTES] - (double)old[HW_COUNT_FREED_BYTES];
}

static void end_stretch(struct hw_activity *buckets, const struct hw_replay *replay, size_t stretch,
			double seconds)
{
	for (size_t id = 0; id < replay->recording->bucket_count; id++) {
		struct hw_activity *bucket = &buckets[id];
		double bytes = bucket->stretch_bytes;

		bucket->stretch_bytes = 0;
		if (!bucket->group || bytes <= 0)
			continue;
		bucket->group->bytes_per_second[stretch] += bytes / seconds;
		bucket->all_bytes += bytes;
		bucket->mean_live_blocks += ((double)replay->counts[id][HW_COUNT_LIVE_BLOCKS] -
					     bucket->mean_live_blocks) *
					    bytes / bucket->all_bytes;
		bucket->busy_bytes_per_second += (bytes / seconds - bucket->busy_bytes_per_second) *
						 bytes / bucket->all_bytes;
	}
}

/* Two snapshots may be a moment apart, as at a mark or at exit, and a rate between them is noise.
 */
static size_t choose_ends(const struct hw_profile *profile,
			  const struct hw_snapshot *ends[HW_RATE_POINTS])
{
	size_t steps = profile->point_count - 1, most = MIN(steps, HW_RATE_POINTS), count = 0;
	double least_seconds = hw_profile_seconds(profile) / (double)MAX(most, 1) / 2,
	       start = profile->snapshots->seconds;

	for (size_t i = 1; i <= most; i++) {
		const struct hw_snapshot *end = profile->points[i * steps / most];

		if (i < most && MIN(end->seconds - start, hw_profile_last(profile)->seconds -
								  end->seconds) < least_seconds)
			continue;
		ends[count++] = end;
		start = end->seconds;
	}
	return count;
}

int hw_activity_follow(struct hw_activity *buckets, struct hw_churn *churn,
		       const struct hw_profile *profile, const struct hw_snapshot *held)
{
	const struct hw_snapshot *start = profile->snapshots, *ends[HW_RATE_POINTS];
	size_t count = choose_ends(profile, ends);
	struct hw_replay replay;
	int error = hw_replay_begin(&replay, profile->recording);

	replay.context = buckets;
	for (size_t number = 0; !error && churn->rate_count < count; number++) {
		const struct hw_snapshot *end = ends[churn->rate_count];

		if (number > profile->snapshots->number || hw_profile_starts_empty(profile))
			replay.on_counts = count_allocated;
		hw_replay_next(&replay);
		for (size_t id = 0; number == held->number && id < profile->recording->bucket_count;
		     id++)
			buckets[id].held_bytes = (double)replay.counts[id][HW_COUNT_LIVE_BYTES];
		if (number == end->number) {
			end_stretch(buckets, &replay, churn->rate_count,
				    end->seconds - start->seconds);
			churn->rate_seconds[churn->rate_count++] = end->seconds;
			start = end;
		}
	}
	hw_replay_free(&replay);
	return error;
}
