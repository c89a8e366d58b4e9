/* stats/format/ledger.h: the terms that sum to RSS, from one snapshot's figures. */
#pragma once
#include <stdbool.h>

#include "stats/format/format.h"

enum hw_term {
	HW_LIVE,
	HW_ROUNDING,
	HW_SLAB_WASTE,
	HW_THREAD_CACHE,
	HW_DIRTY,
	HW_MUZZY,
	HW_METADATA,
	HW_UNTOUCHED,
	HW_SWAPPED,
	HW_HUGE_PAGES,
	HW_STACKS,
	HW_OTHER_ANONYMOUS,
	HW_FILES,
	HW_PROFILER,
	HW_UNEXPLAINED,
	HW_TERMS
};

/* As they stand in JSON. */
extern const char *const hw_term_names[HW_TERMS];

/* The tables that it is worked out from. */
struct hw_figures {
	const uint64_t *facts, *gauges;
	const uint64_t (*slabs)[HW_SLAB_COLUMNS], (*bins)[HW_BIN_COLUMNS];
};

/* What the samples say is live in each size class. */
struct hw_class_totals {
	double bytes[HW_CLASSES], blocks[HW_CLASSES];
};

/* A recording's figures are not trusted, so they are held to a size at which sums cannot overflow.
 */
static inline int64_t hw_bounded(uint64_t figure)
{
	return (int64_t)(figure < UINT64_C(1) << 52 ? figure : UINT64_C(1) << 52);
}

static inline int64_t hw_rss_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(gauges[HW_GAUGE_RSS_ANONYMOUS]) + hw_bounded(gauges[HW_GAUGE_RSS_FILES]) +
	       hw_bounded(gauges[HW_GAUGE_RSS_SHARED]);
}

/* Resident anonymous memory, less what jemalloc says it holds. Only a census tells why it moves. */
static inline int64_t hw_gap_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(gauges[HW_GAUGE_RSS_ANONYMOUS]) + hw_bounded(gauges[HW_GAUGE_INTERNAL]) -
	       hw_bounded(gauges[HW_GAUGE_ACTIVE]) - hw_bounded(gauges[HW_GAUGE_DIRTY]) -
	       hw_bounded(gauges[HW_GAUGE_MUZZY]) - hw_bounded(gauges[HW_GAUGE_METADATA]);
}

/* A size class's free regions, in bytes. */
double hw_ledger_class_waste(const struct hw_figures *figures, unsigned size_class);
/* The page that jemalloc adds to each large block, or 0 if it adds none. */
double hw_ledger_pad_bytes(const struct hw_figures *figures);

/*
 * Fills in all but `untouched`, `huge_pages` and `unexplained`, and leaves their sum in
 * `unexplained`. Returns RSS.
 */
int64_t hw_ledger_measure(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			  int64_t ledger[HW_TERMS]);
/* Shares `unexplained` out: less resident than jemalloc holds is untouched, and more is huge pages.
 */
void hw_ledger_settle(int64_t ledger[HW_TERMS], bool has_huge_pages);
