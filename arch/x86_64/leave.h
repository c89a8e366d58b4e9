/*
 * arch/x86_64/leave.h: returns from a signal handler without sigreturn, which would make the kernel
 * forget the deadline of the sleep that the signal interrupted.
 */
#pragma once
#include <ucontext.h>

#include "alloc/base/base.h"

/* False where only the kernel can restore the thread, as with a shadow stack. */
bool hw_leave_is_possible(const ucontext_t *context);
/* Whether this signal came while an earlier handler was leaving. */
bool hw_leave_was_under_way(const ucontext_t *context);
__attribute__((noreturn)) void hw_leave(const ucontext_t *context);

/* The parts of the processor's state that a context has, as a mask for xrstor. 0 if unknown. */
uint64_t hw_leave_saved_features(const ucontext_t *context);
