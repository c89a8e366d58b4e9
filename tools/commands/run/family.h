/* tools/commands/run/family.h: what a forking server's workers come to together. */
#pragma once
#include "tools/analysis.h"
#include "tools/views/text.h"

/* Adds to a parent's profile what the children that share its pages recorded at PATH.PID. */
void hw_family_read(struct hw_analysis *parent, const char *path);

/* Prints nothing unless copy-on-write matters, and is not in the verdict. The parent's profile must
 * have been built. */
void hw_family_print(struct hw_page *page, const struct hw_analysis *parent,
		     char *const *child_paths, size_t count);
