/*
 * tools/target/moment.h: whether a stopped thread may call the allocator and the loader.
 *
 * It may if it holds none of their locks, or libc's. So its stack must have none of their code on
 * it, but for libc's at the very bottom, and at the very top if that is only waiting.
 */
#pragma once
#include <elfutils/libdwfl.h>

#include "tools/target/target.h"

/* It is in the name of each file that the library is copied to. */
#define HW_COPY_FILE_NAME "heapwhy-sampler"

struct hw_moments {
	const struct hw_target *target;
	Dwfl *session;
	uintptr_t starter; /* libc's function that calls main */
	uint64_t starter_bytes;
};

/* False if the process's stacks cannot be read. Close it either way. */
bool hw_moments_open(struct hw_moments *moments, const struct hw_target *target);
void hw_moments_close(struct hw_moments *moments);
/* The caller traces the thread, and has stopped it. */
bool hw_moment_is_safe(const struct hw_moments *moments, int tid, bool is_waiting);
