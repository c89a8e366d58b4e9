/*
 * alloc/scan/glibc.h: where glibc keeps a thread's stack and variables. All that is read of its
 * structures is checked, and what is not understood is left to be scanned whole.
 */
#pragma once
#include "alloc/scan/work.h"

/* One object's thread-local variables, at the same distance beneath every thread's pointer. */
struct hw_thread_variables {
	size_t depth_bytes, bytes;
	uintptr_t object; /* an address in it */
	bool ignored;     /* they are ours or jemalloc's */
};

/* Once, before main. */
void hw_glibc_inspect(void);

/* NULL for a depth in no object that was there at the start. */
const struct hw_thread_variables *hw_glibc_variables_at(size_t depth_bytes);
/* Those variables, and the control block that follows them. */
struct hw_range hw_glibc_storage(uintptr_t thread_pointer);
/* The whole of its stack, with that storage. Empty for the main thread. */
struct hw_range hw_glibc_stack(const struct hw_work *work, uintptr_t thread_pointer);

typedef void hw_running_visitor(void *context, uintptr_t thread_pointer, int tid);
void hw_glibc_visit_running(const struct hw_work *work, hw_running_visitor *visit, void *context);

/* `kept_bytes` from the thread pointer on are all that is still in use. */
typedef void hw_ended_visitor(void *context, uintptr_t thread_pointer, size_t kept_bytes);
void hw_glibc_visit_ended(const struct hw_work *work, hw_ended_visitor *visit, void *context);
