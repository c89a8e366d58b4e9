/* Requests that arrive irregularly. They follow the run's clock, so a starved process catches up.
 */
#pragma once
#include <stddef.h>

/* Starts zeroed. Each stream of requests has its own. */
struct traffic {
	double progress, owed, mood;
};

/* How many have arrived since the last call, at a mean rate of `per_run` in a whole run. */
size_t traffic_due(struct traffic *traffic, double per_run);

/* The same, without lulls and rushes. */
size_t traffic_due_evenly(struct traffic *traffic, double per_run);
