/* stats/tune/conclusion.h: an experiment's result in words, whether or not it ran to its end. */
#pragma once
#include "stats/tune/experiment.h"

struct hw_tune_conclusion {
	char summary[HW_CONF_BYTES + HW_LINE_BYTES];
	struct hw_lines tradeoff, advice, notes;
};

/* `jemalloc` is the path of the library that the trials preloaded. */
void hw_tune_conclude(struct hw_tune_conclusion *conclusion, const struct hw_experiment *experiment,
		      const char *jemalloc);
