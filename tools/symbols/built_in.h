/* tools/symbols/built_in.h: recognises an allocator that was built into a program under a prefix.
 */
#pragma once
#include "stats/attribution.h"

/* Its name, if this call to mmap is such an allocator's; or else NULL. */
const char *hw_built_in_allocator(const struct hw_recording *recording, const struct hw_call *call);
