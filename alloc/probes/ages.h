/* alloc/probes/ages.h: each bucket's life table: its live bytes by age, and its deaths by age. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/encoder.h"

struct hw_ages {
	uint32_t bucket_count, count, capacity;
	uint32_t *latest; /* by the bucket's number in the file: its last sample, from 1 */
	struct hw_aged_sample *samples;
};

/* False if there is no memory. Samples beyond `capacity` are dropped. */
bool hw_ages_begin(struct hw_ages *ages, uint32_t bucket_count, uint32_t capacity);
void hw_ages_add(struct hw_ages *ages, uint32_t bucket_number, int64_t age_ns, double bytes);
/* Writes the tables of a survey that was taken at `run_ns`, and lets go of the memory. */
void hw_ages_end(struct hw_ages *ages, int64_t run_ns, struct hw_encoder *encoder);
