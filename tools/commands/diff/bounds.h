/* tools/commands/diff/bounds.h: the value of --fail-above, as people type it. */
#pragma once
#include "stats/diff/gate.h"

/* Returns a new array of gates, of which only the bounds are set. Dies on a bad entry. */
struct hw_gate *hw_bounds_parse(const char *list, size_t *count);
