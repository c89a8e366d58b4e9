/* What surrounds a scenario's cause, as in any server: a baseline, and noisy request traffic. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Loads the baseline. Requests in flight will wander between 0 and `noise_bytes`. */
void service_start(size_t baseline_bytes, size_t noise_bytes);

/* The same, with a modest baseline and light noise. */
void service_start_typical(void);

/* Serves some requests, then acts as run_tick(). Only the main thread may call it. */
bool service_tick(void);

void service_run_to_end(void);

/* Frees all that the service holds, as a tidy program does before it exits. */
void service_tear_down(void);
