/* tools/words/fleet.h: a fleet's comparison, in words. */
#pragma once
#include "tools/words/words.h"
#include <limits.h>

#include "tools/commands/fleet/index.h"

struct hw_phrase {
	char text[PATH_MAX];
};

/* The tag's value, or a band of ages such as "1 h to 2 h". */
struct hw_phrase hw_group_name(const struct hw_fleet_index *index, uint32_t id);
/* Arrays of at least one sentence: what it found; and of its servers and its method. */
json_t *hw_fleet_sentences(const struct hw_fleet_index *index);
json_t *hw_fleet_notes(const struct hw_fleet_index *index);
