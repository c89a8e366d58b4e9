/* stats/churn/activity.h: how each bucket's allocating goes up and down in a window. */
#pragma once
#include "stats/churn/churn.h"

struct hw_activity {
	struct hw_churn_group *group; /* set by the caller; NULL unless its group is described */
	double held_bytes;            /* live at the moment `held` */
	/* Means over the times at which it allocates, so that a lull does not dilute them. */
	double mean_live_blocks, busy_bytes_per_second;
	double stretch_bytes, all_bytes;
};

/* Fills in each bucket's activity, and the churn's and its groups' rates. Returns 0 or -ENOMEM. */
int hw_activity_follow(struct hw_activity *buckets, struct hw_churn *churn,
		       const struct hw_profile *profile, const struct hw_snapshot *held);
