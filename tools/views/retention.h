/* tools/views/retention.h: whether leaked memory is lost or held, and by what, in a verdict. */
#pragma once
#include "tools/views/text.h"
#include "tools/views/verdict.h"

/* To the verdict's whole object. */
void hw_json_add_retention(json_t *object, const struct hw_analysis *analysis,
			   const struct hw_verdict *verdict);
void hw_print_retention(struct hw_page *page, const struct hw_analysis *analysis,
			const struct hw_verdict *verdict);
