#include "stats/quotas.h"

#include "stats/verdict/parameters.h"

static const struct {
	enum hw_gauge limit, used;
} sources[HW_QUOTAS] = {
	[HW_QUOTA_ADDRESSES] = { HW_GAUGE_ADDRESS_LIMIT, HW_GAUGE_VIRTUAL },
	[HW_QUOTA_DATA] = { HW_GAUGE_DATA_LIMIT, HW_GAUGE_DATA },
	[HW_QUOTA_METASPACE] = { HW_GAUGE_METASPACE_LIMIT, HW_GAUGE_METASPACE },
	[HW_QUOTA_FILES] = { HW_GAUGE_FILE_LIMIT, HW_GAUGE_FILE_COUNT },
	[HW_QUOTA_USER_TASKS] = { HW_GAUGE_USER_TASK_LIMIT, HW_GAUGE_USER_OTHER_TASKS },
	[HW_QUOTA_CGROUP_TASKS] = { HW_GAUGE_CGROUP_TASK_LIMIT, HW_GAUGE_CGROUP_OTHER_TASKS },
};

struct hw_quota hw_quota_of(const uint64_t gauges[HW_GAUGES], enum hw_quota_kind kind)
{
	/* Its own threads are counted more often than the others. */
	double threads = kind >= HW_QUOTA_USER_TASKS ? (double)gauges[HW_GAUGE_THREAD_COUNT] : 0;

	return (struct hw_quota){ kind, (double)gauges[sources[kind].limit],
				  (double)gauges[sources[kind].used] + threads };
}

struct hw_quota hw_fullest_quota(const uint64_t gauges[HW_GAUGES])
{
	struct hw_quota fullest = { .limit = 0 };

	for (enum hw_quota_kind kind = 0; kind < HW_QUOTAS; kind++) {
		struct hw_quota quota = hw_quota_of(gauges, kind);

		if (quota.limit > 0 && quota.used * fullest.limit >= fullest.used * quota.limit)
			fullest = quota;
	}
	return fullest;
}

bool hw_quota_is_full(struct hw_quota quota)
{
	return quota.limit > 0 && quota.used >= HW_FULL_SHARE * quota.limit;
}
