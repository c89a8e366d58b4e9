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

/* The tables of a snapshot that describe the heap, beside its gauges. */
struct hw_heap_tables {
	uint64_t bins[HW_CLASSES][HW_BIN_COLUMNS], arenas[HW_ARENAS][HW_ARENA_COLUMNS];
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

/* The same for an estimate, which may be negative or no number. */
static inline uint64_t hw_whole(double figure)
{
	return figure > 0 ? (uint64_t)(figure < 0x1p52 ? figure + 0.5 : 0x1p52) : 0;
}

static inline enum hw_allocator hw_allocator_of(uint64_t fact)
{
	return fact < HW_ALLOCATORS ? (enum hw_allocator)fact : HW_ALLOCATOR_PLAIN;
}

static inline enum hw_arrival hw_arrival_of(uint64_t fact)
{
	return fact <= HW_ATTACHED ? (enum hw_arrival)fact : HW_WATCHED;
}

static inline int64_t hw_rss_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(gauges[HW_GAUGE_RSS_ANONYMOUS]) + hw_bounded(gauges[HW_GAUGE_RSS_FILES]) +
	       hw_bounded(gauges[HW_GAUGE_RSS_SHARED]);
}

static inline uint64_t hw_less(uint64_t whole, uint64_t part)
{
	return whole > part ? whole - part : 0;
}

/* The kernel does not say which pages are locked, so this is the most that are. */
static inline int64_t hw_locked_files_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(
		gauges[gauges[HW_GAUGE_LOCKED] < gauges[HW_GAUGE_RSS_FILES] ? HW_GAUGE_LOCKED
									    : HW_GAUGE_RSS_FILES]);
}

/* What takes room in a cgroup or in its swap, but for files that the kernel may drop. */
static inline int64_t hw_charged_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(gauges[HW_GAUGE_RSS_ANONYMOUS]) +
	       hw_bounded(gauges[HW_GAUGE_RSS_SHARED]) + hw_bounded(gauges[HW_GAUGE_SWAP]) +
	       hw_locked_files_of(gauges);
}

/* Resident anonymous memory, less what the allocator holds. Only a census tells why it moves. */
static inline int64_t hw_gap_of(const uint64_t gauges[HW_GAUGES])
{
	return hw_bounded(gauges[HW_GAUGE_RSS_ANONYMOUS]) + hw_bounded(gauges[HW_GAUGE_INTERNAL]) -
	       hw_bounded(gauges[HW_GAUGE_ACTIVE]) - hw_bounded(gauges[HW_GAUGE_DIRTY]) -
	       hw_bounded(gauges[HW_GAUGE_MUZZY]) - hw_bounded(gauges[HW_GAUGE_METADATA]) -
	       hw_bounded(gauges[HW_GAUGE_POOL_RESIDENT]);
}

static inline int64_t hw_pool_waste_of(const uint64_t gauges[HW_GAUGES])
{
	int64_t bytes =
		hw_bounded(gauges[HW_GAUGE_POOL_RESIDENT]) - hw_bounded(gauges[HW_GAUGE_POOL_USED]);

	return bytes > 0 ? bytes : 0;
}

/* What is not resident comes off jemalloc's tables first, since they include a sparse tree. */
static inline double hw_sparse_part_of(double metadata_bytes)
{
	return metadata_bytes < (4 << 20) ? metadata_bytes : (4 << 20);
}

/* Of the free space that the last walk found. Some may have been reused or trimmed since. */
static inline double hw_share_still_free(uint64_t gauge, double walked_bytes)
{
	return (double)gauge < walked_bytes ? (double)gauge / walked_bytes : 1;
}

/* A size class's free regions; on glibc, the free space that its blocks pin, but for whole pages.
 */
double hw_ledger_class_waste(const struct hw_figures *figures, unsigned size_class);
/* The bytes of a size class's blocks, as the allocator gave them. */
double hw_ledger_class_in_use(const struct hw_figures *figures, unsigned size_class);
/* The mean chunk that glibc gives for requests of this mean size, in a class with this bin. */
double hw_glibc_chunk_bytes(const uint64_t bin[HW_BIN_COLUMNS], double requested_bytes);
/* What jemalloc gives for a request of this size, in a class that has blocks. */
double hw_jemalloc_block_bytes(const struct hw_figures *figures, unsigned size_class,
			       double requested_bytes);
/* The page that jemalloc adds to each large block, or 0 if it adds none. */
double hw_ledger_pad_bytes(const struct hw_figures *figures);
/* The whole pages of jemalloc's large blocks that lie beyond what was asked for. */
int64_t hw_ledger_spare_bytes(const struct hw_figures *figures,
			      const struct hw_class_totals *sampled);

/*
 * Fills in all but `untouched`, `huge_pages` and `unexplained`, and leaves their sum in
 * `unexplained`. Returns RSS.
 */
int64_t hw_ledger_measure(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			  int64_t ledger[HW_TERMS]);
/* Shares `unexplained` out: less resident than the heap holds is untouched, and more is huge pages.
 */
void hw_ledger_settle(int64_t ledger[HW_TERMS], bool has_huge_pages);
