/* alloc/sampling/lifetimes.h: how long each bucket's blocks live. Takes no lock. */
#pragma once
#include "alloc/sampling/buckets.h"

HW_INLINE int64_t hw_lifetimes_age_ticks(const struct hw_sample *sample, int64_t now_ns)
{
	int32_t ticks = (int32_t)((uint32_t)(now_ns >> HW_TICK_SHIFT) - sample->birth_tick);

	return ticks > 0 ? ticks : 0;
}

/* A sample's tick is too coarse for a block that dies young. This notes its birth exactly. */
void hw_lifetimes_note_birth(uintptr_t address, int64_t now_ns);
/*
 * With `every_block`, only the blocks whose births were noted cost a precise reading of the clock.
 * `origin_ns` is when the process began or was forked. Returns the time.
 */
int64_t hw_lifetimes_note_death(const struct hw_sample *sample, bool every_block,
				int64_t origin_ns);
void hw_lifetimes_add(uint32_t bucket, uint64_t bytes, unsigned lifetime);
