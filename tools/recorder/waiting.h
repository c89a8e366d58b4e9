/*
 * tools/recorder/waiting.h: sleeps until a member rings, an event comes, or a time.
 *
 * Bells are futexes, since a host keeps no descriptor of ours. No call waits on both kinds, so a
 * second thread turns events into a bell of its own.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

void hw_waiting_start(int events);
/* For the next sleep. */
void hw_waiting_add_bell(uint32_t *bell, uint32_t value);
/* Tells whether there may be events. */
bool hw_waiting_sleep(int64_t deadline_ns);
