/* alloc/scan/writer.h: puts the weightiest part of a scan into the recording. */
#pragma once
#include "alloc/recorder/journal.h"
#include "alloc/scan/summary.h"

/* Writes about `most_bytes` at most. No library may be unloaded meanwhile. */
void hw_scan_write_details(struct hw_journal *journal, struct hw_summary *summary,
			   uint64_t most_bytes);
/* Completes the scan, and flushes it. */
void hw_scan_write_summary(struct hw_journal *journal, const uint64_t row[HW_SCAN_COLUMNS]);
