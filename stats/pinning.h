/* stats/pinning.h: shares each size class's measured waste out among the buckets that pin it. */
#pragma once
#include "stats/profile.h"

/* Sets the buckets' pinned bytes, from the latest survey and their live blocks. */
void hw_pinning_assign(struct hw_profile *profile);
/* The whole free pages that glibc keeps beneath a class's blocks. */
double hw_pinning_class_dirty(const struct hw_profile *profile, unsigned size_class);

struct hw_arena_waste {
	double slab_bytes, dirty_bytes, top_bytes; /* the third is part of the second */
};

/* The free space in one of glibc's arenas, as the ledger has it. */
struct hw_arena_waste hw_pinning_arena(const struct hw_profile *profile, size_t arena);
