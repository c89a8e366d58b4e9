/* alloc/mappings/tally.h: sums a census by source. For the recorder's thread alone. */
#pragma once
#include "alloc/base/base.h"
#include "stats/recording/format.h"

struct hw_tally {
	uint32_t source;
	uint32_t mappings;
	uint64_t bytes, unread_bytes;
	bool needs_list; /* only a census that lists the mappings can count it */
};

/* Starts the realms whose bits are set from zero. The other sources keep their figures. */
void hw_tally_begin(unsigned realms, bool lists_mappings);
void hw_tally_add(const struct hw_tally *part);
/* Where a realm's sum is in part a guess, shares out what it lacks of the kernel's total. */
void hw_tally_settle(enum hw_realm realm, uint64_t total_bytes, bool lists_mappings);
/* Makes the sums the sources' live counts. */
void hw_tally_commit(void);
