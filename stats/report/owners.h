/* stats/report/owners.h: a history's curves by size class, by site and by mapping. */
#pragma once
#include "stats/report/history.h"

struct hw_owners;

/* NULL if there is no memory. */
struct hw_owners *hw_owners_new(struct hw_history *history, const struct hw_profile *profile,
				const struct hw_leaders *leaders);
/* Call it for each point in turn, with the replay at its snapshot. The curves start as zeros. */
void hw_owners_take(struct hw_owners *owners, const struct hw_replay *replay, size_t point);
void hw_owners_free(struct hw_owners *owners);
