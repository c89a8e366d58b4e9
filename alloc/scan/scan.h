/* alloc/scan/scan.h: finds which blocks are lost and what holds the others. docs/scan.md has more.
 */
#pragma once
#include "alloc/probes/kernel.h"
#include "alloc/recorder/journal.h"
#include "stats/format/scan.h"

/* Before main, if the settings ask for scans. */
void hw_scan_prepare(void);
void hw_scan_after_fork(void);
/* Bracket dlclose, which must not overlap a scan. */
void hw_scan_unload_begin(void);
void hw_scan_unload_end(void);
/* Until when the recorder is, or was, taken up with a scan; on the monotonic clock. */
int64_t hw_scan_busy_until_ns(void);

/* The rest is for the recorder alone. */

/* On each new thread. `afresh` is for a new recording. */
void hw_scan_open(bool afresh);
/* Both take the age and the gauges of the snapshot just written. */
bool hw_scan_is_due(int64_t age_ns, const uint64_t gauges[HW_GAUGES]);
enum hw_scan_outcome hw_scan_take(struct hw_journal *journal, const struct hw_kernel *kernel,
				  enum hw_scan_occasion occasion, int64_t age_ns,
				  const uint64_t gauges[HW_GAUGES]);
