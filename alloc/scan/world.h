/*
 * alloc/scan/world.h: stops the host's threads. For the recorder alone, which must take no lock
 * and allocate nothing while they are stopped.
 */
#pragma once
#include "alloc/scan/halt.h"

struct hw_world {
	int tasks; /* /proc/self/task, open */
	struct hw_halt_slot *slots;
	size_t slot_count;
	size_t halted_count;
	size_t spared_count; /* asleep where a signal would do harm, or cannot reach */
	size_t stuck_count;
};

/* Returns 0; -EAGAIN if it is worth trying again; or another negative errno. Resume either way. */
int hw_world_stop(struct hw_world *world, int64_t deadline_ns);
void hw_world_resume(void);
