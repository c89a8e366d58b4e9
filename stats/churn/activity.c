#include "stats/churn/activity.h"

#include <math.h>
#include <sys/param.h>

static void count_allocated(void *sources, size_t source, const uint64_t *old, const uint64_t *new)
{
	((struct hw_activity *)sources)[source].stretch_bytes +=
		(double)new[HW_COUNT_LIVE_BYTES] + (double)new[HW_COUNT_FREED_BYTES] -
		(double)old[HW_COUNT_LIVE_BYTES] - (double)old[HW_COUNT_FREED_BYTES];
}

static void end_stretch(struct hw_activity *sources, const struct hw_replay *replay, size_t stretch,
			double seconds)
{
	for (size_t id = 0; id < replay->recording->source_count; id++) {
		struct hw_activity *source = &sources[id];
		double bytes = source->stretch_bytes;

		source->stretch_bytes = 0;
		if (!source->group || bytes <= 0)
			continue;
		source->group->bytes_per_second[stretch] += bytes / seconds;
		source->all_bytes += bytes;
		source->mean_live_blocks += ((double)replay->counts[id][HW_COUNT_LIVE_BLOCKS] -
					     source->mean_live_blocks) *
					    bytes / source->all_bytes;
		source->busy_bytes_per_second += (bytes / seconds - source->busy_bytes_per_second) *
						 bytes / source->all_bytes;
	}
}

/* Two snapshots may be a moment apart, as at a mark or at exit, and a rate between them is noise.
 */
static size_t choose_ends(const struct hw_profile *profile,
			  const struct hw_moment *ends[HW_RATE_POINTS])
{
	size_t steps = profile->point_count - 1, most = MIN(steps, HW_RATE_POINTS), count = 0;
	double least_seconds = hw_profile_seconds(profile) / (double)MAX(most, 1) / 2,
	       start = profile->moments->seconds;

	for (size_t i = 1; i <= most; i++) {
		const struct hw_moment *end = profile->points[i * steps / most];

		if (i < most && MIN(end->seconds - start, hw_profile_last(profile)->seconds -
								  end->seconds) < least_seconds)
			continue;
		ends[count++] = end;
		start = end->seconds;
	}
	return count;
}

int hw_activity_follow(struct hw_activity *sources, struct hw_churn *churn,
		       const struct hw_profile *profile, const struct hw_moment *held)
{
	const struct hw_moment *start = profile->moments, *ends[HW_RATE_POINTS];
	size_t count = choose_ends(profile, ends);
	struct hw_replay replay;
	int error = hw_replay_begin(&replay, profile->recording);

	replay.context = sources;
	for (size_t snapshot = 0; !error && churn->rate_count < count; snapshot++) {
		const struct hw_moment *end = ends[churn->rate_count];

		replay.on_counts = snapshot > profile->moments->snapshot ? count_allocated : NULL;
		hw_replay_next(&replay);
		for (size_t id = 0;
		     snapshot == held->snapshot && id < profile->recording->source_count; id++)
			sources[id].held_bytes = (double)replay.counts[id][HW_COUNT_LIVE_BYTES];
		if (snapshot == end->snapshot) {
			end_stretch(sources, &replay, churn->rate_count,
				    end->seconds - start->seconds);
			churn->rate_seconds[churn->rate_count++] = end->seconds;
			start = end;
		}
	}
	hw_replay_free(&replay);
	return error;
}
