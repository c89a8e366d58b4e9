/* stats/report/flame.h: the stacks merged into a tree of functions, outermost first. */
#pragma once
#include "stats/profile.h"

#define HW_MOST_FLAME_NODES 5000

enum hw_flame_weight {
	HW_FLAME_LIVE,
	HW_FLAME_GROWTH, /* since the warm-up, of the stacks that grew */
	HW_FLAME_PINNED,
	HW_FLAME_ALLOCATED,
	HW_FLAME_WEIGHTS
};

/* As they stand in JSON. */
extern const char *const hw_flame_weight_names[HW_FLAME_WEIGHTS];

struct hw_flame_node {
	const struct hw_call *call; /* NULL for the root */
	uint32_t parent;            /* which comes before it */
	bool is_site; /* of a tenth or more of what passes through it, by some weight */
	double bytes[HW_FLAME_WEIGHTS]; /* with all that it calls, also what got no node */
};

struct hw_flame {
	struct hw_flame_node nodes[HW_MOST_FLAME_NODES];
	size_t count;
};

/* Keeps the widest nodes by any weight, and names only their frames. Returns 0 or -ENOMEM. */
int hw_flame_build(struct hw_flame *flame, const struct hw_profile *profile);
