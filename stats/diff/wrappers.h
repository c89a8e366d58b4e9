/*
 * stats/diff/wrappers.h: makes two runs agree on which functions are allocation wrappers.
 *
 * A wrapper is told by how its callers use it, which one run may show and the other not. Its bytes
 * would then seem to have moved to those callers.
 */
#pragma once
#include "stats/diff/diff.h"

/* A run's profile, with the other run's wrappers passed over too. */
struct hw_agreed_profile {
	struct hw_attribution attribution;
	struct hw_profile profile;
};

/* Leaves NULL if the run's own profile agrees already. Returns 0 or -ENOMEM; free it either way. */
int hw_agreed_profile_build(struct hw_agreed_profile **agreed, const struct hw_diff_run *run,
			    const struct hw_diff_run *other);
void hw_agreed_profile_free(struct hw_agreed_profile *agreed);
