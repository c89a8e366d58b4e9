/*
 * tools/recorder/ages.h: each bucket's life table: its live bytes by age, and its deaths by age.
 *
 * A survey has no ages if they would take over a 16th of max_size. In a child of fork, inherited
 * blocks keep their age, and their deaths are left out.
 */
#pragma once
#include "tools/recorder/transcript.h"

struct hw_age_tally {
	struct hw_transcript *transcript;
	uint32_t *latest; /* by the host's bucket: its last sample, from 1 */
	struct hw_aged_sample *samples;
	uint32_t count;
};

/* Without memory, no table is written. */
void hw_ages_begin(struct hw_age_tally *ages, struct hw_transcript *transcript);
void hw_ages_add(struct hw_age_tally *ages, uint32_t id, int64_t age_ns, double bytes);
/*
 * Writes the tables of a survey that was taken at `run_ns`, and lets go of the memory. If they
 * would take over `most_bytes` it writes none, since a part would misstate a call site.
 */
void hw_ages_end(struct hw_age_tally *ages, int64_t run_ns, uint64_t most_bytes,
		 struct hw_encoder *encoder);
