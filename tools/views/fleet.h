/* tools/views/fleet.h: a fleet's comparison, for a person and for a program. */
#pragma once
#include "tools/words/fleet.h"

void hw_print_fleet(FILE *out, const struct hw_fleet_index *index);
json_t *hw_json_fleet(const struct hw_fleet_index *index);
