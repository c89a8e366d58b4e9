/* stats/verdict/relatives.h: the memory of a process's descendants, as accounts of its own. */
#pragma once
#include "stats/verdict/verdict.h"

struct hw_relative {
	const struct hw_profile *profile;
	const struct hw_verdict *verdict;
	double birth_seconds; /* on the clock of the process whose relative it is */
	bool lasted, passing; /* as for a family's member */
};

/* Anonymous, and not shared with a parent. What has been copied by the end was always its own. */
double hw_own_bytes(const struct hw_profile *profile, const struct hw_snapshot *snapshot);
/* The last moment of a window at which a family is taken to be at work, and not shutting down. */
double hw_before_shutdown(const struct hw_profile *head);
void hw_relatives_add(struct hw_relatives *relatives, const struct hw_profile *head,
		      const struct hw_relative *relative);
/* If healthy relatives keep growing when taken together, the mean growth of one; otherwise 0. */
double hw_relatives_slight_growth(const struct hw_relatives *relatives,
				  const struct hw_profile *head);
