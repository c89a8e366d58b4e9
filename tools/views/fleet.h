/* tools/views/fleet.h: a fleet's comparison, for a person and for a program. */
#pragma once
#include "tools/commands/fleet/index.h"

void hw_print_fleet(FILE *out, const struct hw_fleet_index *roll);
json_t *hw_json_fleet(const struct hw_fleet_index *roll);

/* The tag's value, or a band of ages such as "1 h to 2 h". */
struct hw_group_name {
	char text[256];
};

struct hw_group_name hw_group_name(const struct hw_fleet_index *roll, uint32_t id);
/* What the comparison found, in sentences: an array of at least one string. */
json_t *hw_fleet_sentences(const struct hw_fleet_index *roll);
