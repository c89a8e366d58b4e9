/* Threads with seeded random streams. Only the main thread may start and join them. */
#pragma once
#include <stddef.h>

void workers_start(size_t count, void (*work)(void *shared), void *shared);
void workers_join(void);

/* For a worker: sleeps until workers_join(), keeping its stack and thread cache. */
void workers_park(void);
