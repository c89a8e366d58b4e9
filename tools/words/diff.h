/* tools/words/diff.h: a comparison of two runs, in words. */
#pragma once
#include "stats/diff/gate.h"
#include "tools/words/words.h"

struct hw_diff_words {
	char summary[2 * HW_LINE_BYTES];
	char method[HW_LINE_BYTES]; /* how the runs were lined up */
	struct hw_lines notes;
};

void hw_diff_tell(struct hw_diff_words *words, const struct hw_diff *diff);
/* In families: says which processes the summary is of, and what became of another pair. */
void hw_diff_name_pair(struct hw_diff_words *words, const struct hw_diff *diff);
void hw_diff_admit_gaps(struct hw_diff_words *words);
void hw_diff_note_pair(struct hw_lines *notes, const struct hw_diff *diff, const char *summary);
struct hw_sentence hw_gate_in_words(const struct hw_gate *gate);
/* What follows the method under the tables, given which of those have rows. */
const char *hw_diff_legend(bool sites, bool classes);

struct hw_words hw_measure_in_words(unsigned measure, double value);
/* With its sign. */
struct hw_words hw_measure_change_in_words(unsigned measure, double value);
