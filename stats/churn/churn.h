/* stats/churn/churn.h: who allocates how much in a window, and how soon it dies. */
#pragma once
#include "stats/churn/sawtooth.h"
#include "stats/sites.h"

/* Short-lived is freed within a second: the first so many lifetimes. */
#define HW_SHORT_LIFETIMES 4
#define HW_RATE_POINTS 60

enum hw_churn_grouping {
	HW_GROUP_BY_SITE, /* one line of code */
	HW_GROUP_BY_FUNCTION,
	HW_GROUP_BY_FILE,
	HW_GROUP_BY_MODULE,
	HW_GROUP_BY_LABEL,
	HW_GROUPINGS
};

extern const char *const hw_grouping_names[HW_GROUPINGS];

enum hw_churn_pattern {
	HW_PATTERN_SURVIVES,
	HW_PATTERN_GROWING_BUFFER,
	HW_PATTERN_ONE_AT_A_TIME,
	HW_PATTERN_ONE_SIZE,
	HW_PATTERN_MANY_SIZES,
	HW_PATTERN_MANAGED_OBJECTS,
	HW_PATTERNS
};

extern const char *const hw_pattern_names[HW_PATTERNS];

struct hw_churn_group {
	const char *key; /* its file, module or label, if it goes by one and has one */
	double share;    /* of the bytes allocated */
	double allocated_bytes, freed_bytes, allocations, short_lived_bytes, surviving_bytes;
	double lifetime_bytes[HW_LIFETIMES]; /* of those freed; zeros if none was noted */
	double bytes_per_second[HW_RATE_POINTS];

	/* Its line that allocates most. */
	struct hw_site site;
	enum hw_churn_pattern pattern;
	bool reallocates;
	double block_bytes, live_blocks; /* the size that would serve, and the usual number alive */
};

struct hw_churn {
	enum hw_churn_grouping grouping;
	double seconds, allocated_bytes, allocations, short_lived_bytes, operations;
	double rate_seconds[HW_RATE_POINTS]; /* where each rate's stretch of time ends */
	size_t rate_count;
	struct hw_churn_group *groups; /* largest first; the caller frees it */
	size_t group_count, all_group_count;
	struct hw_sawtooth sawtooth;
};

/*
 * Describes the `most` largest groups. What is live at the moment `held`, before any tear-down,
 * has survived. Returns 0 or -ENOMEM.
 */
int hw_churn_build(struct hw_churn *churn, const struct hw_profile *profile,
		   const struct hw_snapshot *held, enum hw_churn_grouping grouping, size_t most);

/* What share of a bucket's freed bytes were short-lived. */
double hw_short_lived_share(const struct hw_profile *profile, size_t bucket);
