/* alloc/channel/spawn.h: starts the recorder, as a process that the host cannot see or wait for. */
#pragma once
#include <stdbool.h>

/* It gets this socket and no other descriptor. False, with errno, if it cannot be started. */
bool hw_spawn_recorder(int listener);
