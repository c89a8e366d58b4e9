/*
 * Node.js cuts small Buffers from shared pools. A pool is charged to the call that happened to need
 * a new one, but stays for as long as any Buffer in it does. Their objects show whose those are.
 */
#include <math.h>
#include <stdlib.h>

#include "stats/format/scripts.h"
#include "stats/verdict/inquiry.h"

/* A Buffer's object is about a hundred bytes, so this is several to each pool. */
#define FILLED_OBJECT_SHARE 0.035
#define SOLE_MAKER_SHARE 0.95

static bool begins_with(const struct hw_recording *recording, uint32_t stack, const char *remark)
{
	const struct hw_recorded_stack *recorded = &recording->stacks[stack];
	const struct hw_recorded_frame *frame =
		recorded->depth ? &recording->frames[recording->stack_frames[recorded->first]]
				: NULL;
	const char *function =
		frame && frame->name_count ? recording->names[frame->first_name].function : NULL;

	return function && strcmp(function, remark) == 0;
}

/* Sets `bytes`, by call site, to how much those that make Buffer objects have grown. Returns the
 * sum. */
static double find_keepers(const struct hw_profile *profile, double *bytes)
{
	double total = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];

		if (begins_with(profile->recording, profile->recording->buckets[id].stack,
				HW_REMARK_BUFFER))
			bytes[hw_profile_call_site_of(profile, id)] += fmax(
				profile->buckets[id].live_bytes - profile->buckets[id].warm_bytes,
				0);
	}
	/* Only what the swept series bears out. */
	for (size_t i = 0; i < profile->call_site_count; i++) {
		const struct hw_series *series = &profile->call_sites[i].series;
		double *grown = &bytes[profile->call_sites[i].call_site];

		*grown = fmin(
			*grown,
			fmax(series->bytes[series->count - 1] - series->bytes[series->warm], 0));
		total += *grown;
	}
	return total;
}

struct pools {
	double bytes, largest_call_site_bytes;
};

/* With `release`, those call sites are claimed no more. */
static struct pools claimed_pools(struct hw_inquiry *inquiry, enum hw_cause cause, bool release)
{
	const struct hw_profile *profile = inquiry->profile;
	uint32_t counted = HW_NOWHERE;
	struct pools pools = { .bytes = 0 };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 call_site = hw_profile_call_site_of(profile, id);

		if (call_site == counted || inquiry->claims[call_site].cause != cause ||
		    !begins_with(profile->recording, profile->recording->buckets[id].stack,
				 HW_REMARK_POOL))
			continue;
		pools.bytes += inquiry->claims[call_site].bytes;
		pools.largest_call_site_bytes =
			fmax(pools.largest_call_site_bytes, inquiry->claims[call_site].bytes);
		counted = call_site;
		if (release)
			inquiry->claims[call_site] = (struct hw_claim){ .cause = HW_HEALTHY };
	}
	return pools;
}

static void share_out(struct hw_inquiry *inquiry, enum hw_cause cause, const double *kept,
		      double scale)
{
	for (size_t i = 0; i < inquiry->profile->call_site_count; i++) {
		uint32_t call_site = inquiry->profile->call_sites[i].call_site;
		struct hw_claim *claim = &inquiry->claims[call_site];

		if (kept[call_site] > 0)
			*claim = (struct hw_claim){
				.cause = cause,
				.bytes = (claim->cause == cause ? claim->bytes : 0) +
					 scale * kept[call_site],
			};
	}
}

void hw_managed_follow_pools(struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	struct pools pools = claimed_pools(inquiry, finding->cause, false);
	double *kept = pools.bytes > finding->bytes / 4
			       ? calloc(profile->attribution->call_site_count + 1, sizeof *kept)
			       : NULL;

	if (!kept)
		return;

	double kept_bytes = find_keepers(profile, kept);
	/* Pools that one call begins, and that are full of kept Buffers, are rightly charged
	 * already. */
	bool filled = kept_bytes > FILLED_OBJECT_SHARE * pools.bytes &&
		      pools.largest_call_site_bytes > SOLE_MAKER_SHARE * pools.bytes;
	if (kept_bytes > 0 && !filled) {
		claimed_pools(inquiry, finding->cause, true);
		share_out(inquiry, finding->cause, kept, pools.bytes / kept_bytes);
	}
	free(kept);
	if (filled)
		return;
	if (kept_bytes == 0)
		finding->confidence = HW_LOW;
	finding->live.pool_bytes = pools.bytes;
	finding->live.pools_traced = kept_bytes > 0;
}
