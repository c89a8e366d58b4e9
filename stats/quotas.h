/* stats/quotas.h: the limits at which a process is refused something, and is not killed. */
#pragma once
#include <stdbool.h>

#include "stats/format/format.h"

enum hw_quota_kind {
	HW_QUOTA_ADDRESSES,
	HW_QUOTA_DATA,
	HW_QUOTA_METASPACE,
	/* These count things, and not bytes. */
	HW_QUOTA_FILES,
	HW_QUOTA_USER_TASKS,
	HW_QUOTA_CGROUP_TASKS,
	HW_QUOTAS
};

struct hw_quota {
	enum hw_quota_kind kind;
	double limit; /* 0 if there is none */
	double used;
};

struct hw_quota hw_quota_of(const uint64_t gauges[HW_GAUGES], enum hw_quota_kind kind);
/* The one of which the largest share is used. */
struct hw_quota hw_fullest_quota(const uint64_t gauges[HW_GAUGES]);
bool hw_quota_is_full(struct hw_quota quota);
