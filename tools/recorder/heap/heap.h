/*
 * tools/recorder/heap/heap.h: the allocator's figures at this moment.
 *
 * They are measured now and then: jemalloc's by the host, and glibc's by a walk from here. In
 * between they move with the samples and with RSS. Of any other allocator, only those are known.
 */
#pragma once
#include "tools/recorder/counts.h"
#include "tools/recorder/heap/walk.h"

/* What the process's totals were when its heap was walked. */
struct hw_heap_baseline {
	double used_bytes, footprint_bytes, resident_bytes, sampled_bytes, variance, sample_count;
	double mapped_bytes, untouched_bytes;
};

/* A class of jemalloc's, as its readings have found it. */
struct hw_slab_record {
	double blocks, slabs;
	double stickiness; /* 1 if the latest frees emptied no slab, and 0 if they left them as full
			    */
};

struct hw_heap {
	enum hw_allocator allocator;
	enum hw_arrival arrival;
	struct hw_view *view;
	const struct hw_counts *counts;
	uint64_t page_bytes;
	uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS];
	struct hw_slab_record slab_records[HW_CLASSES];
	struct hw_heap_tables tables;
	/* The free space that only RSS vouches for, and that may be outside the heap instead. */
	int64_t fitted_bytes;
	bool wants_walk;

	struct hw_heap_map map;
	struct hw_heap_walk walk;
	struct hw_heap_baseline baseline;
	double used_bytes, least_free_bytes; /* the second is since the last walk */

	/* Where the heap is older than its samples. */
	struct hw_heap_baseline summit; /* where the samples stood highest, since the last walk */
	double used_share;              /* of the footprint's growth, between the last two walks */
	double earlier_bytes, first_bytes; /* of a heap that cannot be read */
};

/* `memory` is the process's /proc/PID/mem, or -1. */
void hw_heap_begin(struct hw_heap *heap, struct hw_view *view, const struct hw_counts *counts,
		   int memory);
void hw_heap_free(struct hw_heap *heap);

/*
 * Sets the tables and the allocator's gauges, after the kernel's gauges and the counts. They stay
 * as they were if the host is in the middle of a reading, and then it returns false.
 */
bool hw_heap_update(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);
/* After a census. */
void hw_heap_refit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);
/* Only while the map is known. */
void hw_heap_measure(struct hw_heap *heap, const struct hw_walk_job *job,
		     uint64_t gauges[HW_GAUGES]);

/* By allocator. */
bool hw_jemalloc_update(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);
void hw_plain_fit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);
void hw_glibc_fit(struct hw_heap *heap, uint64_t gauges[HW_GAUGES]);

/* Nothing tells its heap from its other anonymous memory. */
static inline bool hw_heap_is_opaque(const struct hw_heap *heap)
{
	return heap->arrival == HW_WATCHED && !heap->map.is_known;
}

/* The anonymous memory, in RSS or in swap, that the last census did not find outside the heap. */
double hw_heap_resident_bytes(const uint64_t gauges[HW_GAUGES]);
