/* stats/report/leaders.h: the sites that a report has room for. */
#pragma once
#include "stats/verdict/verdict.h"

#define HW_MOST_LEADERS 200

struct hw_leaders {
	struct hw_site sites[HW_MOST_LEADERS]; /* most live bytes first */
	size_t count, count_of_all;
};

/* Those in the findings, and the first by each figure in turn. Returns 0 or -ENOMEM. */
int hw_leaders_choose(struct hw_leaders *leaders, const struct hw_profile *profile,
		      const struct hw_verdict *verdict);
