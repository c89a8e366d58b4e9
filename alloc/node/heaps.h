/*
 * alloc/node/heaps.h: watches each thread's JavaScript heap, on that thread.
 *
 * The agent's timer calls in while the event loop turns. While it does not, a thread of ours has V8
 * interrupt the running code, so a loop that never yields has a timeline too.
 */
#pragma once
#include "alloc/node/watch.h"

/* These are about the calling thread's heap. False if it cannot be watched. */
bool hw_heaps_attach(napi_env env);
/* False once it is watched no more. */
bool hw_heaps_tick(void);
/* NULL unless it is watched, and we are not in the middle of that. */
struct hw_buffer_stacks *hw_heaps_buffer_stacks(void);

/* Has V8 call hw_watch_attend at its next safe point. */
void hw_heaps_request_visit(struct hw_script_heap *heap);
