/* tools/views/tune.h: an experiment's result, for a person and as JSON. */
#pragma once
#include "tools/words/tune.h"

void hw_tune_print_text(const struct hw_experiment *experiment, const struct hw_tune_words *words);
void hw_tune_print_json(const struct hw_experiment *experiment, const struct hw_tune_words *words,
			const char *program);
