/*
 * alloc/recorder/snapshots.h: what to measure and when, within `overhead`. For the recorder alone.
 *
 * The cheap figures are read at every snapshot. Each costly measurement is made when it is both
 * wanted and affordable.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/ledger.h"
#include "stats/format/scan.h"

/* Opens the recording and takes its first snapshot. False if recording has stopped. */
bool hw_snapshots_begin(void);
/* Goes on with the same recording, on a new thread. */
bool hw_snapshots_resume(void);
/* On the monotonic clock. */
int64_t hw_snapshots_next_ns(void);
/* With a scan, if one is due. */
void hw_snapshots_take_scheduled(void);
/* One that the program asked for, outside the budget. A whole one has a fresh census and survey. */
void hw_snapshots_take_asked(bool whole);
/* Of the snapshot just taken. Returns RSS. */
int64_t hw_snapshots_ledger(int64_t ledger[HW_TERMS]);
/* Just after a snapshot, and outside the budget. */
enum hw_scan_outcome hw_snapshots_scan(enum hw_scan_occasion occasion);
/* Takes a last snapshot, with every measurement, and marks the end. */
void hw_snapshots_end(enum hw_end reason);
void hw_snapshots_leave(void);
