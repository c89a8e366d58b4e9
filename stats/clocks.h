/* stats/clocks.h: how much a process had worked by each of a profile's points. */
#pragma once
#include "stats/profile.h"

/* Once the points are chosen. Sets their work and CPU time, the warm-up, and any stall. */
void hw_clocks_set(struct hw_profile *profile);
