/* alloc/scan/schedule.h: when a scan is made, and on which thread. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/scan.h"

/* Before main, if the settings ask for scans. */
void hw_scan_prepare(void);
void hw_scan_after_fork(void);

/* Has the recorder take a snapshot with these requests, and scans. Returns 0 or a negative errno.
 */
int hw_scan_now(enum hw_scan_occasion occasion, unsigned requests);
/* Lets a runtime scan its own heap, while the recording's clock stands still. Returns for how long
 * that was; or 0, if this is no time for it. */
int64_t hw_scan_runtime(void (*scan)(void *context), void *context);
/* After a reading, outside the allocator. */
void hw_scan_if_due(int64_t age_ns);
