/* tools/commands/diff/comparison.h: two analyses compared, and the views of that. docs/diff.md has
 * the JSON.
 */
#pragma once
#include <jansson.h>
#include <stdio.h>

#include "tools/analysis.h"
#include "tools/words/diff.h"

struct hw_comparison {
	const struct hw_analysis *analyses[HW_SIDES];
	struct hw_diff diff;
	struct hw_diff_words words;
	struct hw_gate *gates;
	size_t gate_count;
};

/* Each analysis has its verdict, and must outlive the comparison. Dies if memory runs out. */
void hw_comparison_build(struct hw_comparison *comparison, const struct hw_analysis *before,
			 const struct hw_analysis *after);

/* Each lists at most `most_sites`. */
json_t *hw_json_diff(const struct hw_comparison *comparison, size_t most_sites);
void hw_print_diff(FILE *out, const struct hw_comparison *comparison, size_t most_sites);
