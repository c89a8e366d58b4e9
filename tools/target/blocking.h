/*
 * tools/target/blocking.h: which system calls can be interrupted and made again with no trace.
 *
 * The kernel restarts most by itself. The others fail with EINTR, and forget how long they waited.
 */
#pragma once
#include "arch/tracee.h"

enum hw_activity {
	HW_WAITING, /* in such a call */
	HW_RUNNING,
	HW_OCCUPIED
};

struct hw_blocking {
	enum hw_activity activity;
	int64_t since_ns;  /* when its wait began, or a little later */
	uint64_t switches; /* how often it had slept */
	struct hw_system_call call;
};

/* Without disturbing the thread. */
struct hw_blocking hw_blocking_look(int pid, int tid);
/* Call as soon as it has stopped. It may have woken since the look. */
bool hw_blocking_take(struct hw_blocking *blocking, struct hw_tracee *tracee, int tid);

/* Whether it was stopped in a wait that no allocator and no loader makes. */
bool hw_blocking_was_waiting(const struct hw_tracee *tracee);
/* A call that our stop cut short is to go on from now until its deadline. */
struct hw_tracee hw_blocking_resume(const struct hw_blocking *blocking, struct hw_tracee tracee);
