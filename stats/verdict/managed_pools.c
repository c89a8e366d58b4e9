/*
 * Node.js cuts small Buffers from shared pools. A pool is charged to the call that happened to need
 * a new one, but stays for as long as any Buffer in it does. Their objects show whose those are.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/format/scripts.h"
#include "stats/verdict/inquiry.h"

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

/* What a call site's objects have grown by. Those of a pool stay, whoever keeps the pool. */
struct keeper {
	double buffer_bytes, pool_bytes;
	double lasting_bytes; /* of the first, what has outlasted collections */
};

/* Of Buffers' objects, but for the last. */
struct buffers {
	double made_bytes, kept_bytes, pool_bytes;
};

static double grown_if(const struct hw_profile *profile, uint32_t id, const char *remark)
{
	return begins_with(profile->recording, profile->recording->buckets[id].stack, remark)
		       ? fmax(profile->buckets[id].live_bytes - profile->buckets[id].warm_bytes, 0)
		       : 0;
}

static struct buffers find_keepers(const struct hw_profile *profile,
				   const struct hw_managed *managed, struct keeper *keepers)
{
	struct buffers buffers = { 0, 0, 0 };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		struct keeper *keeper = &keepers[hw_profile_call_site_of(profile, id)];

		keeper->pool_bytes += grown_if(profile, id, HW_REMARK_POOL);
		keeper->buffer_bytes += grown_if(profile, id, HW_REMARK_BUFFER);
		if (begins_with(profile->recording, profile->recording->buckets[id].stack,
				HW_REMARK_BUFFER))
			buffers.made_bytes += profile->buckets[id].allocated_bytes;
	}
	for (size_t i = 0; i < profile->call_site_count; i++) {
		struct keeper *keeper = &keepers[profile->call_sites[i].call_site];

		if (keeper->buffer_bytes + keeper->pool_bytes == 0)
			continue;

		struct hw_series swept = profile->call_sites[i].series;
		hw_managed_sweep_site(managed, &swept);
		double lasting = fmax(swept.bytes[swept.count - 1] - swept.bytes[swept.warm], 0);
		/* What is left of subtracting a larger estimate is its error. */
		if (lasting > 2 * keeper->pool_bytes)
			keeper->lasting_bytes =
				fmin(keeper->buffer_bytes, lasting - keeper->pool_bytes);
		buffers.kept_bytes += keeper->lasting_bytes;
		buffers.pool_bytes += fmin(keeper->pool_bytes, lasting);
	}
	return buffers;
}

int hw_managed_pin_pools(struct hw_profile *profile)
{
	struct hw_managed managed;

	hw_managed_of(&managed, profile);
	if (!managed.known)
		return 0;

	struct keeper *keepers = calloc(profile->attribution->call_site_count + 1, sizeof *keepers);
	if (!keepers)
		return -ENOMEM;

	const struct buffers buffers = find_keepers(profile, &managed, keepers);
	/* If most Buffers are kept, the calls that begin pools are the keepers already. */
	profile->pools_are_filled = buffers.kept_bytes > buffers.made_bytes / 2;
	for (size_t i = 0; !profile->pools_are_filled && i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct keeper *keeper = &keepers[hw_profile_call_site_of(profile, id)];
		struct hw_bucket_profile *bucket = &profile->buckets[id];

		if (keeper->lasting_bytes == 0)
			continue;
		bucket->pinned_pool_bytes =
			buffers.pool_bytes * keeper->lasting_bytes / buffers.kept_bytes *
			grown_if(profile, id, HW_REMARK_BUFFER) / keeper->buffer_bytes;
		bucket->pinned_bytes += bucket->pinned_pool_bytes;
	}
	free(keepers);
	return 0;
}

/* Of the call sites whose claims are mostly pools. With `release`, those are claimed no more. */
static double claimed_pools(struct hw_inquiry *inquiry, enum hw_cause cause, bool release)
{
	const struct hw_profile *profile = inquiry->profile;
	double bytes = 0, pool_bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 call_site = hw_profile_call_site_of(profile, id);
		struct hw_claim *claim = &inquiry->claims[call_site];

		pool_bytes += grown_if(profile, id, HW_REMARK_POOL);
		if (i + 1 < profile->bucket_count &&
		    hw_profile_call_site_of(profile, profile->buckets_in_order[i + 1]) == call_site)
			continue;
		if (claim->cause == cause && pool_bytes > claim->bytes / 4) {
			bytes += claim->bytes;
			*claim = release ? (struct hw_claim){ .cause = HW_HEALTHY } : *claim;
		}
		pool_bytes = 0;
	}
	return bytes;
}

void hw_managed_follow_pools(struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	double pool_bytes = claimed_pools(inquiry, finding->cause, false), pinned_bytes = 0;

	if (pool_bytes <= finding->bytes / 4 || profile->pools_are_filled)
		return;
	for (size_t i = 0; i < profile->bucket_count; i++)
		pinned_bytes += profile->buckets[profile->buckets_in_order[i]].pinned_pool_bytes;
	finding->live.pool_bytes = pool_bytes;
	finding->live.pools_traced = pinned_bytes > 0;
	if (pinned_bytes == 0) {
		finding->confidence = HW_LOW;
		return;
	}
	claimed_pools(inquiry, finding->cause, true);
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		struct hw_claim *claim = &inquiry->claims[hw_profile_call_site_of(profile, id)];
		double share = profile->buckets[id].pinned_pool_bytes / pinned_bytes;

		if (share > 0)
			*claim = (struct hw_claim){
				.cause = finding->cause,
				.bytes = (claim->cause == finding->cause ? claim->bytes : 0) +
					 share * pool_bytes,
			};
	}
}
