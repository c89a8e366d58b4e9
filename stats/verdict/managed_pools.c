/*
 * Node.js cuts small Buffers from shared pools. A pool is charged to the call that happened to need
 * a new one, but stays for as long as any Buffer in it does. Their objects show whose those are.
 */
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

struct buffers {
	double made_bytes, kept_bytes;
};

/* What a call site's objects have grown by. Those of a pool stay, whoever keeps the pool. */
struct keeper {
	double buffer_bytes, pool_bytes;
};

/* Of Buffers' objects. Leaves each call site with those that have outlasted collections. */
static struct buffers find_keepers(const struct hw_inquiry *inquiry, struct keeper *keepers)
{
	const struct hw_profile *profile = inquiry->profile;
	struct buffers buffers = { 0, 0 };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 stack = profile->recording->buckets[id].stack;
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		struct keeper *keeper = &keepers[hw_profile_call_site_of(profile, id)];
		double grown = fmax(bucket->live_bytes - bucket->warm_bytes, 0);

		if (begins_with(profile->recording, stack, HW_REMARK_POOL))
			keeper->pool_bytes += grown;
		if (!begins_with(profile->recording, stack, HW_REMARK_BUFFER))
			continue;
		buffers.made_bytes += bucket->allocated_bytes;
		keeper->buffer_bytes += grown;
	}
	for (size_t i = 0; i < profile->call_site_count; i++) {
		struct keeper *keeper = &keepers[profile->call_sites[i].call_site];

		if (keeper->buffer_bytes == 0)
			continue;

		struct hw_series swept = profile->call_sites[i].series;
		hw_managed_sweep_site(&inquiry->verdict->managed, &swept);
		double lasting = swept.bytes[swept.count - 1] - swept.bytes[swept.warm];
		/* What is left of subtracting a larger estimate is its error. */
		keeper->buffer_bytes =
			lasting > 2 * keeper->pool_bytes
				? fmin(keeper->buffer_bytes, lasting - keeper->pool_bytes)
				: 0;
		buffers.kept_bytes += keeper->buffer_bytes;
	}
	return buffers;
}

/* With `release`, those call sites are claimed no more. */
static double claimed_pools(struct hw_inquiry *inquiry, enum hw_cause cause, bool release)
{
	const struct hw_profile *profile = inquiry->profile;
	uint32_t counted = HW_NOWHERE;
	double bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i],
			 call_site = hw_profile_call_site_of(profile, id);

		if (call_site == counted || inquiry->claims[call_site].cause != cause ||
		    !begins_with(profile->recording, profile->recording->buckets[id].stack,
				 HW_REMARK_POOL))
			continue;
		bytes += inquiry->claims[call_site].bytes;
		counted = call_site;
		if (release)
			inquiry->claims[call_site] = (struct hw_claim){ .cause = HW_HEALTHY };
	}
	return bytes;
}

static void share_out(struct hw_inquiry *inquiry, enum hw_cause cause, const struct keeper *keepers,
		      double scale)
{
	for (size_t i = 0; i < inquiry->profile->call_site_count; i++) {
		uint32_t call_site = inquiry->profile->call_sites[i].call_site;
		struct hw_claim *claim = &inquiry->claims[call_site];

		if (keepers[call_site].buffer_bytes > 0)
			*claim = (struct hw_claim){
				.cause = cause,
				.bytes = (claim->cause == cause ? claim->bytes : 0) +
					 scale * keepers[call_site].buffer_bytes,
			};
	}
}

void hw_managed_follow_pools(struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	double pool_bytes = claimed_pools(inquiry, finding->cause, false);
	struct keeper *keepers =
		pool_bytes > finding->bytes / 4
			? calloc(profile->attribution->call_site_count + 1, sizeof *keepers)
			: NULL;

	if (!keepers)
		return;

	const struct buffers buffers = find_keepers(inquiry, keepers);
	double kept_bytes = buffers.kept_bytes;
	/* If most Buffers are kept, the calls that begin pools are the keepers already. */
	bool filled = kept_bytes > buffers.made_bytes / 2;
	if (kept_bytes > 0 && !filled) {
		claimed_pools(inquiry, finding->cause, true);
		share_out(inquiry, finding->cause, keepers, pool_bytes / kept_bytes);
	}
	free(keepers);
	if (filled)
		return;
	if (kept_bytes == 0)
		finding->confidence = HW_LOW;
	finding->live.pool_bytes = pool_bytes;
	finding->live.pools_traced = kept_bytes > 0;
}
