/*
 * alloc/scan/scan.h: finds which blocks are lost and what holds the others.
 * docs/reference/analyses.md has more.
 */
#pragma once
#include "stats/format/greeting.h"
#include "stats/format/scan.h"

/* Bracket dlclose, which must not overlap a scan. */
void hw_scan_unload_begin(void);
void hw_scan_unload_end(void);
/* False while a library is being unloaded, and once the recording has no room for another. */
bool hw_scan_is_possible(void);

/* The rest is for one caller at a time. */

/* On a thread that is not the host's. `row` comes with its occasion, and gets the rest. */
void hw_scan_take(const int handles[HW_HANDLES], uint64_t row[HW_SCAN_COLUMNS]);
/* Completes its entry in the journal, whether or not it could be taken. */
void hw_scan_conclude(const uint64_t row[HW_SCAN_COLUMNS]);
/* For a child of fork. */
void hw_scan_forget(void);
