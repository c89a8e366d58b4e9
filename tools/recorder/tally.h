/* tools/recorder/tally.h: sums a census by bucket. */
#pragma once
#include "tools/recorder/names.h"

struct hw_tally {
	uint32_t bucket; /* in the catalogue */
	enum hw_memory_kind memory_kind;
	uint32_t mappings;
	uint64_t bytes, unread_bytes;
	bool needs_list; /* only a census that lists the mappings can count it */
};

struct hw_tally_sheet {
	struct hw_tally_line {
		struct hw_tally tally;
		uint64_t written[HW_COUNTS];
	} * lines;
	uint32_t line_count;
	uint32_t *places; /* by bucket: a line, plus one */
	uint32_t place_count;
};

/* Starts the memory kinds whose bits are set from zero. The other buckets keep their figures. */
void hw_tally_begin(struct hw_tally_sheet *sheet, unsigned memory_kinds, bool lists_mappings);
void hw_tally_add(struct hw_tally_sheet *sheet, const struct hw_tally *part);
/* Where a memory kind's sum is in part a guess, shares out what it lacks of the kernel's total. */
void hw_tally_settle(struct hw_tally_sheet *sheet, struct hw_names *names,
		     enum hw_memory_kind memory_kind, uint64_t total_bytes, bool lists_mappings);
/* Writes the sums as the buckets' live counts. */
void hw_tally_write(struct hw_tally_sheet *sheet, struct hw_encoder *encoder);
void hw_tally_free(struct hw_tally_sheet *sheet);
