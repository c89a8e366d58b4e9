/*
 * alloc/channel/readings.h: asks the allocator for its own figures, on the host's threads.
 *
 * A reading is taken on the sampler's slow path, when the recorder wants one or when the heap has
 * moved enough. A program may sleep right after a burst, so no one can count on a later chance.
 * What moves between readings is published too, and the recorder allows for it.
 */
#pragma once
#include <stdlib.h>

#include "alloc/base/base.h"

/*
 * A reading is due when the heap has moved by this part of itself. What new blocks do to it can be
 * foretold. What frees do depends on where they fall.
 */
#define HW_GROWTH_DIVISOR 8
#define HW_SHRINKAGE_DIVISOR 32

void hw_readings_note_slow(unsigned size_class, int64_t bytes, int64_t now_ns);

#define HW_LEAST_DRIFT_BYTES 4096

/* For each sample that is born or freed. It may leave the thread owing a reading. */
HW_INLINE void hw_readings_note(unsigned size_class, int64_t bytes, int64_t now_ns)
{
	/* Small ones are summed apart, or exact mode's threads would fight over the channel. */
	if (llabs(bytes) >= HW_LEAST_DRIFT_BYTES)
		hw_readings_note_slow(size_class, bytes, now_ns);
	else if (llabs(hw_thread.moved_bytes += bytes) >= 16 * HW_LEAST_DRIFT_BYTES ||
		 ++hw_thread.moves == 0)
		hw_readings_note_slow(HW_MIXED_CLASS, HW_SWAP(hw_thread.moved_bytes, 0), now_ns);
}

void hw_readings_pay(void);

/* Call once the allocator has done its part of the call. Keeps errno. */
HW_INLINE void hw_readings_settle(void)
{
	if (HW_UNLIKELY(hw_thread.owes_reading))
		hw_readings_pay();
}

/* Now, unless the thread is in the middle of something. A thorough one asks after more slabs. */
void hw_readings_take(bool thorough);
/* From the allocator's own calls, on any thread. */
void hw_readings_note_purge(size_t bytes, int advice);

void hw_readings_before_fork(void);
void hw_readings_after_fork(void);
