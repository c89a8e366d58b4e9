/* tools/commands/tune/request.h: what the user asked of `heapwhy tune`. */
#pragma once
#include "stats/tune/experiment.h"
#include "tools/cli.h"
#include "tools/commands/tune/metrics.h"

struct hw_tune_request {
	char **argv;
	char *load, *ready, *prepare;             /* shell commands, or NULL */
	double duration_seconds, timeout_seconds; /* 0 if not given */
	size_t runs;
	struct hw_conf tries[HW_MAX_USER_TRIALS];
	size_t try_count;
	struct hw_metric_pattern metrics[HW_MAX_METRICS];
	size_t metric_count;
	bool json, quiet;
};

/* Dies on bad usage. */
void hw_tune_request_parse(struct hw_tune_request *request, const struct hw_command *command,
			   int argc, char **argv);
