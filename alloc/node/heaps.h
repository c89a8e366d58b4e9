/*
 * alloc/node/heaps.h: watches each thread's JavaScript heap, on that thread.
 *
 * The agent's timer calls in while the event loop turns. While it does not, the recorder has V8
 * interrupt the running code, so a loop that never yields has a timeline too.
 */
#pragma once
#include "alloc/node/engine.h"

#define HW_TICK_MS 100

/* These are about the calling thread's heap. False if it cannot be watched. */
bool hw_heaps_attach(napi_env env);
/* False once it is watched no more. */
bool hw_heaps_tick(void);
/* NULL unless it is watched, and we are not in the middle of that. */
napi_env hw_heaps_env(void);
/* Moves whenever objects may have. */
uint64_t hw_heaps_collections(void);

/* For the recorder, after each snapshot. */
void hw_heaps_interrupt(void);
