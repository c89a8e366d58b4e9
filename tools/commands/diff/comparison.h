/* tools/commands/diff/comparison.h: two families compared, and the views of that. */
#pragma once
#include <jansson.h>

#include "tools/analysis.h"
#include "tools/words/diff.h"

/* It is of the pair of members that matters most. */
struct hw_comparison {
	const struct hw_analysis *roots[HW_SIDES];
	struct hw_analysis *analyses[HW_SIDES];
	struct hw_diff diff;
	struct hw_diff_words words;
	struct hw_gate *gates;
	size_t gate_count;
};

/* Each analysis has its verdict, and must outlive the comparison. Dies on failure. */
void hw_comparison_build(struct hw_comparison *comparison, const struct hw_analysis *before,
			 const struct hw_analysis *after);
/* Rules on each of its gates, by every member of the second family. */
void hw_comparison_check_gates(struct hw_comparison *comparison);
void hw_comparison_free(struct hw_comparison *comparison);

/* Lists at most `most_sites`. */
json_t *hw_json_diff(const struct hw_comparison *comparison, size_t most_sites);
void hw_print_diff(json_t *diff);
