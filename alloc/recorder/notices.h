/* alloc/recorder/notices.h: what the host's threads leave for the next snapshot. None of it waits.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/encoder.h"

/* The gauges from HW_GAUGE_OPERATION_COUNT on that no probe reads. Any thread may set them. */
extern HW_HIDDEN uint64_t hw_noticed_gauges[HW_GAUGES];

void hw_notices_count_operations(uint64_t count);
/*
 * With `awaited`, the caller is about to wait for a snapshot, whose time the mark then takes.
 * False if the recording has no room for more marks.
 */
bool hw_notices_mark(const char *name, bool awaited);
/* The text must last. */
void hw_notices_name_isolated(const char *function);
void hw_notices_after_fork(void);

/* For the recorder, just before it writes the snapshot of this age. */
void hw_notices_take(struct hw_encoder *encoder, int64_t age_ns, uint64_t gauges[HW_GAUGES]);
