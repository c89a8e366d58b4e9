#include "alloc/sampling/creep.h"

#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"

/* A smaller block spends little credit, and its size is worth having exactly. */
#define LEAST_BYTES (64 << 10)
/* Between these parts of it, its recorded size may be out by one sampling interval. */
#define LEAST_SLACK_DIVISOR 256
#define MOST_SLACK_DIVISOR 16

__thread struct hw_creeper hw_creeper;

bool hw_creep_begin(void *block, size_t size)
{
	if (size < LEAST_BYTES || !HW_LOAD(hw_tracking) || hw_settings.mode == HW_MODE_EXACT)
		return false;

	uint64_t slack_bytes =
		MIN(MAX(HW_LOAD(hw_channel->interval_bytes), size / LEAST_SLACK_DIVISOR),
		    size / MOST_SLACK_DIVISOR);
	hw_creeper.slack_bytes = 0;
	if (!hw_live_find((uintptr_t)block, &hw_creeper.sample, &hw_creeper.stamp) ||
	    hw_creep_change(&hw_creeper.sample, size) >= slack_bytes)
		return false;
	/* It now stays a sample for certain, so it must stand for itself alone. */
	if (hw_creeper.sample.weight != HW_WEIGHT_ONE)
		hw_sampler_claim(block);
	hw_creeper.slack_bytes = slack_bytes;
	return true;
}

bool hw_creep_lift(struct hw_sample *sample)
{
	const struct hw_sample *old = &hw_creeper.sample;
	struct hw_live_stamp stamp;

	/* Another thread may have a sample at its old address by now. */
	if (hw_live_find(old->address, sample, &stamp) &&
	    (sample->size != old->size || sample->birth_tick != old->birth_tick))
		return false;
	return hw_sampler_lift(hw_pointer(old->address), sample);
}
