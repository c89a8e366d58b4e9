/* tools/words/risk.h: what a verdict's window could not rule out. */
#pragma once
#include "stats/verdict/verdict.h"
#include "tools/words/words.h"

/* The gravest first. */
void hw_risks_list(struct hw_lines *risks, const struct hw_profile *profile,
		   const struct hw_verdict *verdict);
