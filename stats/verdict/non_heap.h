/* stats/verdict/non_heap.h: what the parts of the non-heap rule share. */
#pragma once
#include "stats/verdict/rules.h"

/* One term of the ledger, and its part in the finding. */
struct hw_outside_part {
	enum hw_term term;
	const char *name;
	double now_bytes, bytes;
	double managed_bytes, script_growth_bytes; /* left out, since a JavaScript heap has them */
	struct hw_trend trend;
	bool has_owner;
	struct hw_mapping owner; /* the site that weighs most */
};

/* Adds the part's sites to the finding's, and sets its owner. `mappings` are by site. */
void hw_non_heap_blame(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       struct hw_outside_part *part, const struct hw_mapping *mappings,
		       size_t count);

/* Takes over a leak that is only what glibc allocates for each of the part's threads. */
void hw_non_heap_absorb_threads_leak(struct hw_inquiry *inquiry,
				     const struct hw_outside_part *part);

void hw_non_heap_tell(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      const struct hw_outside_part *part);
/* For threads that were never joined, whose stacks are too few yet to be a finding. */
void hw_non_heap_note_ended(const struct hw_inquiry *inquiry);
void hw_non_heap_tell_copying(const struct hw_outside *outside, struct hw_finding *finding);
void hw_non_heap_sum_up(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			const struct hw_outside_part *part);
void hw_non_heap_sum_up_copying(const struct hw_outside *outside, struct hw_finding *finding);
