/* alloc/scan/task.h: what /proc says of a thread. `tasks` is /proc/self/task, open. */
#pragma once
#include "alloc/scan/restart.h"

struct hw_task_status {
	char state;
	uint64_t blocked, pending;
	uint64_t switch_count; /* how often it has left a CPU */
};

/* What our signal would do to a sleeping call, that the handler cannot undo. */
enum hw_harm {
	HW_HARMLESS,
	HW_RESTARTS_UNLESS_WRAPPED, /* see hw_restart_has_caller */
	HW_RESTARTS_TIMEOUT,
	HW_CUTS_SHORT, /* it may return with part of its work done */
};

/* Also fills in `status`. */
bool hw_task_has_ended(int tasks, int tid, struct hw_task_status *status);
struct hw_system_call hw_task_call(int tasks, int tid);
enum hw_harm hw_task_harm(int tasks, int tid, const struct hw_system_call *call);
