/* alloc/scan/writer.h: puts the weightiest part of a scan into the journal. */
#pragma once
#include "alloc/scan/summary.h"

/* Both return how much they wrote. About `most_bytes` at most; no library may be unloaded
 * meanwhile. */
uint64_t hw_scan_write_details(struct hw_summary *summary, uint64_t most_bytes);
/* Completes the scan. */
uint64_t hw_scan_write_summary(const uint64_t row[HW_SCAN_COLUMNS]);
