/* tools/recorder/counts.h: turns the counters of a host's buckets into a recording's rows. */
#pragma once
#include "stats/format/ledger.h"
#include "tools/recorder/transcript.h"

struct hw_counts {
	struct hw_transcript *transcript;
	uint64_t *recent; /* the bits of the buckets that had changed last time */
	uint32_t word_count;
	/* Of the heap's buckets, as they were last taken. */
	struct hw_class_totals totals;
	double variances[HW_CLASSES];
};

/* Fills in a row, and starts the bucket's peak afresh. False if the channel lacks the bucket. */
bool hw_counts_take(struct hw_counts *counts, uint32_t id, uint64_t row[HW_COUNTS]);

/* Writes the rows that have changed, and returns how many. */
size_t hw_counts_write(struct hw_counts *counts);
void hw_counts_write_lifetimes(struct hw_transcript *transcript);
void hw_counts_free(struct hw_counts *counts);
