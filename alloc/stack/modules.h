/* alloc/stack/modules.h: the objects that stacks have passed through, kept after they are unloaded.
 */
#pragma once
#include <link.h>

#include "alloc/stack/rules.h"
#include "stats/format/encoder.h"

struct hw_module {
	struct hw_module_identity identity;
	struct hw_module *older;
	const char *loader_name;
	struct hw_span tables; /* the segment that has its unwind tables */
	bool ours, is_go;
	uint32_t number; /* its index in the journal, plus one */
};

/* Finds the program's file now, since a filter may later forbid the calls. */
void hw_modules_init(void);
/* For an object that the calling thread is running in. NULL past the limit. One caller at a time.
 */
struct hw_module *hw_modules_intern(const struct dl_find_object *object);
