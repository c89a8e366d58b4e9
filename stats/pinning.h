/* stats/pinning.h: shares each size class's exact slab waste out among the buckets that pin it. */
#pragma once
#include "stats/profile.h"

/* Sets the buckets' pinned bytes, from the latest survey and their live blocks. */
void hw_pinning_assign(struct hw_profile *profile);
