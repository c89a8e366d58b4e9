/* alloc/probes/ages.h: each bucket's life table: its live bytes by age, and its deaths by age. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/encoder.h"

struct hw_age_tally {
	uint32_t bucket_count, count, capacity;
	uint32_t *latest; /* by the bucket's number in the file: its last sample, from 1 */
	struct hw_aged_sample *samples;
};

/* Samples beyond `capacity` are dropped. Without memory, no table is written. */
void hw_ages_begin(struct hw_age_tally *ages, uint32_t bucket_count, uint32_t capacity);
void hw_ages_add(struct hw_age_tally *ages, uint32_t bucket_number, int64_t age_ns, double bytes);
/*
 * Writes the tables of a survey that was taken at `run_ns`, and lets go of the memory. If they
 * would take over `most_bytes` it writes none, since a part would misstate a call site.
 */
void hw_ages_end(struct hw_age_tally *ages, int64_t run_ns, uint64_t most_bytes,
		 struct hw_encoder *encoder);
