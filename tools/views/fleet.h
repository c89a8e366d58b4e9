/* tools/views/fleet.h: a fleet's document, and the text that is drawn from it. */
#pragma once
#include "tools/views/json.h"
#include "tools/words/fleet.h"

json_t *hw_json_fleet(const struct hw_fleet_index *index);
void hw_print_fleet(json_t *fleet);
