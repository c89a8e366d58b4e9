/* tools/views/outside.h: whose the memory outside the heap is, in a verdict. */
#pragma once
#include "tools/views/text.h"
#include "tools/views/verdict.h"

static inline void hw_json_add_outside(json_t *object, const struct hw_analysis *analysis,
				       const struct hw_verdict *verdict)
{
	(void)object, (void)analysis, (void)verdict;
}

static inline void hw_print_outside(struct hw_page *page, const struct hw_analysis *analysis,
				    const struct hw_verdict *verdict)
{
	(void)page, (void)analysis, (void)verdict;
}
