/* stats/format/head.h: what a recording's first and last bytes say. Allocates nothing. */
#pragma once
#include <stdbool.h>

#include "stats/format/format.h"

/* False if the file does not begin as a recording does. Facts that it lacks are 0. */
bool hw_head_read_facts(int file, uint64_t facts[HW_FACTS]);
/* The hw_end of its last record, or -1 if it was cut. */
int hw_head_read_end(int file);

/* A lock marks a recording as a live process's, for other writers and for readers. */
bool hw_head_is_locked(int file);
/* The same, but a recorder that is still writing of a process's death is waited for. */
bool hw_head_stays_locked(int file);
/*
 * A launcher's recording stands for its daemon. Once it has ended, the byte at the pid of each
 * descendant that is being recorded is locked for reading. Returns one such pid, or 0.
 */
int hw_head_holder(int file);
/* Whether there is one. Those that have died are waited for. */
bool hw_head_stays_held(int file);
/* Whether it is on a kind of file system whose mounts may keep their locks to themselves. */
bool hw_head_is_remote(int file);
