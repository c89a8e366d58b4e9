/* tools/words/tune.h: an experiment's result in words, whether or not it ran to its end. */
#pragma once
#include "stats/tune/experiment.h"
#include "tools/words/words.h"

/* What only the command that ran the trials knows. */
struct hw_tune_conditions {
	/* The paths of what they preloaded. That of the program's own is ours, for `trim`. */
	const char *libraries[HW_TRIAL_ALLOCATORS];
	char survey_problem[HW_PROBLEM_BYTES]; /* why there is no evidence, or "" */
	enum hw_bypass bypass;
	bool never_listened;
};

struct hw_tune_words {
	char summary[4 * HW_LINE_BYTES];
	struct hw_lines tradeoff, advice, notes;
};

void hw_tune_tell(struct hw_tune_words *words, const struct hw_experiment *experiment,
		  const struct hw_tune_conditions *conditions);
struct hw_sentence hw_trial_reason_in_words(const struct hw_experiment *experiment,
					    const struct hw_trial *trial);
struct hw_words hw_trial_figure_in_words(enum hw_trial_figure figure, double value);
