/* tools/commands/tune/request.h: what the user asked of `heapwhy tune`. */
#pragma once
#include "stats/tune/experiment.h"
#include "tools/commands/tune/metrics.h"
#include "tools/options.h"

struct hw_tune_request {
	char **argv;
	char *load, *ready, *prepare;             /* shell commands, or NULL */
	double duration_seconds, timeout_seconds; /* 0 if not given */
	size_t runs;
	struct hw_conf tries[HW_MAX_USER_TRIALS];
	size_t try_count;
	struct hw_metric_pattern metrics[HW_MAX_METRICS];
	size_t metric_count;
};

extern const struct hw_option hw_tune_options[];

/* What those options and the query come to. Dies if they do not go together. */
struct hw_tune_request hw_tune_request_of(const struct hw_query *query);
