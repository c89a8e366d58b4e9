/* tools/views/tune.h: an experiment's document, and the text that is drawn from it. */
#pragma once
#include "tools/views/json.h"
#include "tools/words/tune.h"

json_t *hw_json_tuning(const struct hw_experiment *experiment, const struct hw_tune_words *words,
		       const char *program);
/* The best trial's setting, for a shell. */
void hw_json_add_line_to_paste(json_t *tuning);
void hw_print_tuning(json_t *tuning);
