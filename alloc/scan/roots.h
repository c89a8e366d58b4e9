/*
 * alloc/scan/roots.h: the memory that a scan starts from: all that the host may have written,
 * less the heap, jemalloc's and our own, and the dead parts of stacks.
 */
#pragma once
#include "alloc/scan/blocks.h"
#include "alloc/scan/world.h"
#include "stats/format/scan.h"

struct hw_root_area {
	uintptr_t start, end;
	uintptr_t thread_pointer; /* for thread-local storage */
	enum hw_root root;
	bool shared; /* so that pages of its file count too */
};

struct hw_roots {
	struct hw_root_area *areas;
	size_t count;
};

/*
 * Also tells `blocks` which pages are readable. `ranges` are as from hw_ranges_copy. No more of
 * `work` may be taken until the marking is done. Returns 0 or a negative errno.
 */
int hw_roots_find(struct hw_roots *roots, struct hw_work *work, struct hw_blocks *blocks,
		  const struct hw_world *world, const struct hw_range *ranges, size_t range_count);

/* What a thread's stack and registers count as. */
enum hw_root hw_roots_of_thread(const struct hw_halt_slot *slot);
