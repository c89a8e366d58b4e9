/* tools/launch/family.h: what a forking server's workers come to together. */
#pragma once
#include "tools/analysis.h"
#include "tools/views/text.h"

static inline void hw_family_print(struct hw_page *page, const struct hw_analysis *parent,
				   char *const *child_paths, size_t count)
{
	(void)page, (void)parent, (void)child_paths, (void)count;
}
