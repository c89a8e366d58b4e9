#include "../support/scenario.h"

extern const struct scenario allocator_scenarios[], cache_scenarios[], churn_scenarios[],
	container_scenarios[], fragmentation_scenarios[], healthy_scenarios[], leak_scenarios[],
	mixed_scenarios[], non_heap_scenarios[], short_scenarios[], workload_scenarios[],
	wrapper_scenarios[];

const struct scenario *const catalogue[] = {
	leak_scenarios,
	wrapper_scenarios,
	container_scenarios,
	cache_scenarios,
	workload_scenarios,
	fragmentation_scenarios,
	mixed_scenarios,
	allocator_scenarios,
	non_heap_scenarios,
	churn_scenarios,
	healthy_scenarios,
	short_scenarios,
	NULL,
};
