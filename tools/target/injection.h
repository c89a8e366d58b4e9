/*
 * tools/target/injection.h: borrows one thread of a process at a safe moment, to call functions.
 *
 * The other threads run on. The loader's lock is held meanwhile.
 */
#pragma once
#include "tools/target/blocking.h"
#include "tools/target/moment.h"

struct hw_injection {
	const struct hw_target *target;
	char *problem; /* as a clause; once it is set, calls do nothing */
	uintptr_t loaders_lock;
	uintptr_t scratch; /* some pages of the process, for arguments */

	int memory, tid;
	uintptr_t stub;
	struct hw_blocking blocking;
	struct hw_tracee tracee; /* as it was stopped */
	uint64_t result;
	int64_t next_cut_ns; /* before this, no wait is stopped whose timeout the kernel forgets */
	bool is_borrowed, is_vouched_for;
};

/* Tries for so long. False, with the `problem`, if it cannot. End it either way. */
bool hw_injection_begin(struct hw_injection *injection, const struct hw_target *target,
			int64_t patience_ns);
/* Returns what the function does, or 0. */
uint64_t hw_injection_call(struct hw_injection *injection, uintptr_t function, uint64_t first,
			   uint64_t second);
/* Copies to `scratch`, and returns that. */
uintptr_t hw_injection_put(const struct hw_injection *injection, const void *bytes, size_t count);
void hw_injection_end(struct hw_injection *injection);
