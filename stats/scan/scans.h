/* stats/scan/scans.h: the scans in a recording. Nothing in them is trusted. */
#pragma once
#include "stats/format/scan.h"
#include "stats/recording/reader.h"

struct hw_amount {
	double bytes, blocks;
};

struct hw_scan {
	double seconds, pause_seconds, threads;
	enum hw_scan_occasion occasion;
	enum hw_scan_outcome outcome;
	struct hw_amount totals[HW_FATES];
	struct hw_amount
		doubtful; /* in none of those: a sleeping thread's registers may hold them */
	struct hw_cursor details; /* the stretch of the recording that has its rows */
};

/* In order. The caller frees them. NULL if there are none, or there is no memory. */
struct hw_scan *hw_scans_read(const struct hw_recording *recording, size_t *count);

/* Every index in a row is in range. */
typedef void hw_scan_row_visitor(void *context, const uint64_t *row);
void hw_scan_visit(const struct hw_recording *recording, const struct hw_scan *scan,
		   enum hw_scan_part part, hw_scan_row_visitor *visit, void *context);

/* Adds the bytes and blocks of each fate, as a row has them. */
void hw_fates_add(struct hw_amount fates[HW_FATES], const uint64_t *columns);

static inline double hw_unreached_bytes(const struct hw_amount fates[HW_FATES])
{
	return fates[HW_LOST].bytes + fates[HW_INDIRECTLY_LOST].bytes;
}

static inline double hw_unreached_blocks(const struct hw_amount fates[HW_FATES])
{
	return fates[HW_LOST].blocks + fates[HW_INDIRECTLY_LOST].blocks;
}

static inline bool hw_scan_has_figures(const struct hw_scan *scan)
{
	return scan->outcome < HW_SCAN_NOT_STOPPED;
}
