/*
 * alloc/mappings/threads.h: a thread's stack, which glibc maps, reuses and unmaps out of our sight.
 *
 * A pthread_t is the address of a descriptor at the top of the stack's mapping.
 */
#pragma once
#include <pthread.h>

#include "alloc/mappings/table.h"

struct hw_stack_plan {
	size_t bytes;
	bool is_hosts;
};

/* At load time. */
void hw_threads_init(void);
/* Call before the thread starts, since it may free its attributes. They may be NULL. */
struct hw_stack_plan hw_threads_plan(const pthread_attr_t *attributes);
/* Where a new thread's stack is; an empty range if that cannot be told. Keeps errno. */
struct hw_owned hw_threads_stack(const pthread_t *thread, const struct hw_stack_plan *plan);

/* Safe at any time, since only the kernel reads the descriptor. */
enum hw_thread_state hw_threads_state(const struct hw_owned *stack);
