/*
 * alloc/scan/restart.h: hides our signal from the system call that it interrupted.
 *
 * SA_RESTART leaves out sleep, poll, select, epoll_wait and more. For those the handler finds
 * EINTR in its context, and winds the thread back to the call.
 */
#pragma once
#include <ucontext.h>

#include "alloc/base/base.h"

/* A blocked thread's line in /proc: the kernel gives a handler no call number. */
struct hw_system_call {
	long number; /* -1 if it is not known to be in one */
	uint64_t arguments[6], sp, pc;
};

/* Set within a wrapper that can go on with a wait for the time that is left. */
extern HW_HIDDEN __thread bool hw_restart_has_caller;
/* Set when only our signal ended a wait whose time left is known to the caller alone. */
extern HW_HIDDEN __thread bool hw_restart_is_callers;

bool hw_restart_was_in_call(const ucontext_t *context);
/* The last thing that the handler does. Keeps errno, and may leave the handler for it. */
void hw_restart(ucontext_t *context, const struct hw_system_call *seen, int64_t paused_ns);
