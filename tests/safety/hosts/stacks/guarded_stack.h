/* tests/safety/hosts/stacks/guarded_stack.h: a stack that faults on any access beyond it. */
#pragma once
#include "tests/safety/hosts/host.h"

#include <sys/mman.h>

enum {
	STACK_BYTES = 32 * 1024,
	GUARD_BYTES = 1 << 20
};

/* Returns the stack's lowest address. */
static inline char *map_guarded_stack(void)
{
	char *area = mmap(NULL, STACK_BYTES + 2 * GUARD_BYTES, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(area != MAP_FAILED);
	CHECK(mprotect(area + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
	return area + GUARD_BYTES;
}
