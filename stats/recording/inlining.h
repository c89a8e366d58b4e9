/*
 * stats/recording/inlining.h: gives surviving JavaScript objects back to the function that made
 * them.
 *
 * V8 charges what an inlined function allocates to its caller. But code runs for a while before it
 * is optimised. So where a callee's objects stopped piling up just as its caller's began to, and at
 * about that rate, the caller's are the callee's. The recording has V8's own stacks.
 */
#pragma once
#include "stats/recording/reader.h"

/* Gives such sources a stack with the callee and HW_REMARK_INLINED in it. Returns 0 or -ENOMEM. */
int hw_restore_inlined_calls(struct hw_recording *recording);
