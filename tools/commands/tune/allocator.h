/* tools/commands/tune/allocator.h: puts a trial on jemalloc, and asks jemalloc what settings it
 * takes. */
#pragma once
#include "stats/tune/trial.h"

/* The jemalloc that the user preloads, or else the one that libheapwhy uses. Dies without one. */
char *hw_allocator_find(void);
/* In a run's process: preloads `jemalloc` ahead of the user's libraries. NULL changes nothing. */
void hw_allocator_use(const char *jemalloc, const struct hw_conf *conf);

/* If a line of output is jemalloc's complaint about its settings, the complaint; or else NULL. */
const char *hw_allocator_complaint(const char *line);
/* False, with its complaint, if jemalloc would ignore any of the settings. */
bool hw_allocator_accepts(const char *jemalloc, const struct hw_conf *conf,
			  char complaint[HW_PROBLEM_BYTES]);
/* The user's MALLOC_CONF, less what jemalloc ignores, which gets a warning. */
struct hw_conf hw_allocator_current_conf(const char *jemalloc);
