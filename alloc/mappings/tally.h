/* alloc/mappings/tally.h: sums a census by bucket. For the recorder's thread alone. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

struct hw_tally {
	uint32_t bucket;
	uint32_t mappings;
	uint64_t bytes, unread_bytes;
	bool needs_list; /* only a census that lists the mappings can count it */
};

/* Starts the memory kinds whose bits are set from zero. The other buckets keep their figures. */
void hw_tally_begin(unsigned memory_kinds, bool lists_mappings);
void hw_tally_add(const struct hw_tally *part);
/* Where a memory kind's sum is in part a guess, shares out what it lacks of the kernel's total. */
void hw_tally_settle(enum hw_memory_kind memory_kind, uint64_t total_bytes, bool lists_mappings);
/* Makes the sums the buckets' live counts. */
void hw_tally_commit(void);
