/* tools/symbols/extent.h: where a function's code is in an object file, inlined copies too. */
#pragma once
#include <stdint.h>

typedef void hw_extent_visitor(void *context, uint64_t start, uint64_t end);

/*
 * The name is as a verdict gives it, or that without its outer namespaces or template arguments,
 * or mangled. A file that is no ELF object has no functions.
 */
void hw_extent_visit(const char *path, const char *function, hw_extent_visitor *visit,
		     void *context);
