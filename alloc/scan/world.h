/*
 * alloc/scan/world.h: stops the host's threads. The thread that scans must take no lock
 * and allocate nothing while they are stopped.
 *
 * A thread is left asleep in a call that the signal would cut short or whose timeout it would start
 * again, such as a socket's read, a long write or sendfile. Its stack pointer and arguments come
 * from /proc, and its count of context switches shows afterwards whether it slept throughout.
 */
#pragma once
#include "alloc/scan/halt.h"
#include "alloc/scan/work.h"

struct hw_world {
	int tasks; /* /proc/self/task, open */
	const struct hw_work *work;
	struct hw_halt_slot *slots;
	size_t slot_count;
	size_t halted_count;
	size_t watched_count; /* asleep where a signal would do harm */
	size_t spared_count;  /* neither halted nor watched */
	size_t stuck_count;
};

/*
 * Waits up to `vigil_ns` for watched threads to wake, which is when they can be halted. Returns 0;
 * -EAGAIN if it is worth trying again; or another negative errno. Resume either way.
 */
int hw_world_stop(struct hw_world *world, int64_t deadline_ns, int64_t vigil_ns);
/* Whether every watched thread has slept since. */
bool hw_world_kept_still(const struct hw_world *world);
void hw_world_resume(void);
