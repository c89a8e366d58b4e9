/* tools/views/tune.h: an experiment's document, and the text that is drawn from it. */
#pragma once
#include "tools/views/json.h"
#include "tools/words/tune.h"

json_t *hw_json_tuning(const struct hw_experiment *experiment,
		       const struct hw_tune_conditions *conditions,
		       const struct hw_tune_words *words, const char *program);
/* The variables that put a run on an allocator, with these settings. `library` may be NULL. */
json_t *hw_json_environment(enum hw_trial_allocator allocator, const struct hw_conf *conf,
			    const char *library);
/* The winners' settings, for a shell. */
void hw_json_add_lines_to_paste(json_t *tuning);
void hw_print_tuning(json_t *tuning);
