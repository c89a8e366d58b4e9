/* stats/timeline.h: the ledger over a window of a recording. */
#pragma once
#include "stats/recording/reader.h"

/* Sets of memory kinds, a bit for each: those that blocks are allocated in, and those that are
 * mapped. */

struct hw_flow {
	double allocations, allocated_bytes, frees, freed_bytes;
};

struct hw_snapshot {
	size_t number;
	double seconds;
	int64_t rss_bytes, ledger[HW_TERMS];
	double peak_rss_bytes; /* the kernel's mark, since the process began */
	double cpu_seconds;    /* the program's own */
	double private_bytes,
		shared_bytes; /* anonymous: its own, and shared with a relative by fork */
	double block_bytes;   /* in use; by the samples, where a walk may correct the ledger at a
				 stroke */
	int64_t spare_bytes;  /* of the rounding, in pages that no block reaches */
	double grown_buffer_bytes; /* live in blocks of a MiB or more that realloc made */
	double managed_resident_bytes;
	double managed_bytes; /* in use in JavaScript heaps, which are within other_anonymous */
	double tenured_bytes; /* the part of that which only a full collection frees */

	/* Since the process began. Operations are what the program counted with heapwhy.h. */
	struct hw_flow flow;
	double operations, large_freed_bytes;
	size_t marks_past; /* how many marks there have been */

	/* Whose the pages outside the heap are is known only at a census. */
	uint64_t census;
	int64_t gap_bytes,
		census_gap_bytes;    /* resident, less jemalloc's: now, and at that census */
	double census_managed_bytes; /* managed_resident_bytes at that census */
	int64_t heaps_muzzy_bytes;   /* the rest of that term is what the program has given up */
	double denial_seconds;       /* when a call had last failed for want of room; or 0 */
	bool has_mappings;           /* a very early census gives only the totals */
	bool has_huge_pages, is_at_limit, is_at_quota, is_suspended;
};

/* The ledger as parts of RSS: what is not resident comes off the heap's terms. */
void hw_snapshot_parts(const struct hw_snapshot *snapshot, int64_t parts[HW_TERMS]);

/* What a bucket did in the whole recording, by which wrappers are told from sites. */
struct hw_bucket_history {
	double allocated_bytes, freed_bytes, allocations, peak_bytes, samples;
};

struct hw_timeline {
	struct hw_snapshot *snapshots;
	size_t count;
	struct hw_bucket_history *histories;
	size_t first_mark;
	uint64_t cohorts[HW_COHORTS][HW_COHORT_COLUMNS]; /* as last surveyed in the window */
};

/*
 * Takes the snapshots from `from_seconds` to `to_seconds`. If there are more than `most`, it takes
 * about that many, with the last ones and each new peak among them. Returns 0, -ERANGE if there
 * are none, or -ENOMEM. Call hw_timeline_free either way.
 */
int hw_timeline_build(struct hw_timeline *timeline, const struct hw_recording *recording,
		      double from_seconds, double to_seconds, size_t most);
void hw_timeline_free(struct hw_timeline *timeline);

/* How many snapshots come before the tear-down, for a process that exited just after the last. */
size_t hw_timeline_before_teardown(const struct hw_timeline *timeline);
