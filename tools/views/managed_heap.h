/* tools/views/managed_heap.h: the JavaScript heaps and their collections, in a verdict. */
#pragma once
#include "tools/views/text.h"
#include "tools/views/verdict.h"

void hw_json_add_script(json_t *object, const struct hw_analysis *analysis,
			const struct hw_verdict *verdict);
void hw_print_script(struct hw_page *page, const struct hw_analysis *analysis,
		     const struct hw_verdict *verdict);
