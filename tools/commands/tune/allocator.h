/* tools/commands/tune/allocator.h: finds allocators, puts a run on one, and asks jemalloc what it
 * takes. */
#pragma once
#include "stats/tune/trial.h"

/*
 * The path of the library that a trial on it preloads, or NULL if there is none. jemalloc is the
 * one that the user preloads, or else the one that libheapwhy uses. For the program's own, it is
 * ours.
 */
char *hw_allocator_find(enum hw_trial_allocator allocator);
/* In a run's process. `library` goes ahead of the user's, if the trial needs it. */
void hw_allocator_use(enum hw_trial_allocator allocator, const struct hw_conf *conf,
		      const char *library);

/* If a line of output is jemalloc's complaint about its settings, the complaint; or else NULL. */
const char *hw_allocator_complaint(const char *line);
/* False, with its complaint, if jemalloc would ignore any of the settings. */
bool hw_allocator_accepts(const char *jemalloc, const struct hw_conf *conf,
			  char complaint[HW_PROBLEM_BYTES]);
/* The user's MALLOC_CONF, less what jemalloc ignores, which gets a warning. */
struct hw_conf hw_allocator_current_conf(const char *jemalloc);
