/* stats/report/leaders.h: the sites and mappings that a report has room for. */
#pragma once
#include "stats/verdict/verdict.h"

#define HW_MOST_LEADERS 200
#define HW_MOST_LEADING_MAPPINGS (HW_OUTSIDE_MAPPINGS + 16)

struct hw_leaders {
	struct hw_site sites[HW_MOST_LEADERS]; /* most live bytes first */
	size_t count, count_of_all;
	/* The verdict's, and then those of the rest that were once largest. */
	struct hw_mapping mappings[HW_MOST_LEADING_MAPPINGS];
	size_t mapping_count;
	double mapping_bytes;
};

/* Those in the findings, and the first by each figure in turn. Returns 0 or -ENOMEM. */
int hw_leaders_choose(struct hw_leaders *leaders, const struct hw_profile *profile,
		      const struct hw_verdict *verdict);
