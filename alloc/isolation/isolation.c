#include "alloc/isolation/isolation.h"

#include <errno.h>

#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/isolation/chosen.h"

__thread unsigned hw_isolation_depth;
bool hw_isolation_by_stack;

/* An isolating thread has no credit, so the fast path needs no test for isolation. */
static __thread size_t saved_credit_bytes;
static int arena_flags;
static size_t largest_small_bytes;

static void save_credit(void)
{
	saved_credit_bytes = hw_thread.credit_bytes;
	hw_thread.credit_bytes = 0;
}

void hw_isolation_start(void)
{
	if (!hw_chosen_read())
		return;
	save_credit();
	HW_STORE(hw_isolation_by_stack, true);
}

void hw_isolation_begin(void)
{
	if (!hw_isolation_is_possible())
		save_credit();
	hw_isolation_depth++;
}

void hw_isolation_end(void)
{
	if (hw_isolation_depth > 0 && --hw_isolation_depth == 0 && !hw_isolation_by_stack)
		hw_thread.credit_bytes = saved_credit_bytes;
}

/* Threads that race here leave an empty arena behind, which is cheaper than a lock. */
HW_SLOW int create_arena(void)
{
	unsigned index = 0;
	size_t width = sizeof index;
	int none = 0;

	if (hw_jemalloc()->mallctl("arenas.create", &index, &width, NULL, 0) != 0)
		return 0;
	/* jemalloc keeps blocks of under four pages in slabs. */
	HW_STORE(largest_small_bytes, 4 * hw_jemalloc_read("arenas.page", sizeof(size_t)) - 1);
	HW_CAS(arena_flags, &none, MALLOCX_ARENA((int)index) | MALLOCX_TCACHE_NONE);
	return HW_LOAD(arena_flags);
}

/*
 * Moving the block serves every door at once: the copy has its contents, and in a slab its size
 * class gives it the same alignment. A large block is in no slab, and stays.
 */
static void *move_to_arena(void *block)
{
	if (hw_backend_bound()->kind != &hw_jemalloc_kind)
		return block;

	int flags = HW_LOAD(arena_flags) ?: create_arena();
	size_t bytes = hw_backend.call.usable_size(block);
	void *copy = flags && bytes <= HW_LOAD(largest_small_bytes)
			     ? hw_jemalloc()->mallocx(bytes, flags)
			     : NULL;

	if (!copy)
		return block;
	memcpy(copy, block, bytes);
	hw_backend.call.free(block);
	if (hw_isolation_depth == 0 && HW_LOAD(hw_tracking))
		HW_ADD(hw_channel->gauges[HW_GAUGE_ISOLATED_COUNT], 1);
	return copy;
}

void *hw_isolation_allocated(void *block, size_t size, unsigned door,
			     const struct hw_caller *caller)
{
	if (hw_thread.busy || hw_thread.internal || hw_thread.starting)
		return block;

	int saved_errno = errno;
	hw_enter_tables();
	if (block && !(door & HW_DOOR_PLACED) &&
	    (hw_isolation_depth > 0 || hw_chosen_is_on_stack(caller)))
		block = move_to_arena(block);
	hw_leave_tables();
	errno = saved_errno;

	hw_thread.credit_bytes = saved_credit_bytes;
	if (!hw_sampler_passes(size))
		hw_sampler_allocated(block, size, door, caller);
	save_credit();
	return block;
}
