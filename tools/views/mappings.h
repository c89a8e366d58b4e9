/* tools/views/mappings.h: whose the memory outside the heap is. */
#pragma once
#include "tools/views/text.h"
#include "tools/views/verdict.h"

json_t *hw_json_mapping(const struct hw_analysis *analysis, const struct hw_mapping *mapping);
void hw_json_add_outside(json_t *object, const struct hw_analysis *analysis,
			 const struct hw_verdict *verdict);
/* Its name and its owner, from the page's column on. Ends the line. */
void hw_print_mapping(struct hw_page *page, json_t *mapping);
