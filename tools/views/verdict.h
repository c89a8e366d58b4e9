/* tools/views/verdict.h: a verdict, for a person and for a program. */
#pragma once
#include "stats/verdict/verdict.h"
#include "tools/views/json.h"

void hw_print_verdict(FILE *out, const struct hw_analysis *analysis,
		      const struct hw_verdict *verdict);
json_t *hw_json_verdict(const struct hw_analysis *analysis, const struct hw_verdict *verdict);
