#include "alloc/python/arenas.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/python/interpreter.h"
#include "stats/format/ledger.h"

#define POOLS_IN_ARENA 64
#define SIZE_CLASSES 32
#define CLASS_BYTES 16
/* Of more pools, a reading takes an even part. */
#define MOST_READ_POOLS 4096
#define MOVE_DIVISOR 32
#define LEAST_MOVE_BYTES (512 << 10)
#define ERRORS_TO_READ 1.5
#define ERRORS_TO_BELIEVE 4
#define LEAST_WAIT_NS (40 * HW_MS)
/* At overhead:1, for the readings that come by the clock. Those for a burst of frees get as much.
 */
#define SHARE 0.0004
#define MOST_BORROWED_NS (4 * HW_MS)

/* The start of a pool. */
struct pool_header {
	uint32_t block_count;
	void *free_block, *next, *previous;
	uint32_t arena, size_class, next_offset, last_offset;
};

static struct py_arena_allocator original;
static bool is_hooked, is_following;

/* Interpreters may each have a GIL, so the lock guards these. */
static hw_lock_t lock;
static struct hw_pool_arena arenas[HW_MAX_POOL_ARENAS]; /* in order of address */
static uint32_t count;
static uint64_t resident_bytes, used_bytes;
static int64_t moved_bytes, due_ns, debt_free_ns;
static double moved_variance;

/* It leaves the thread within our tables, so that a signal handler's calls pass by. */
static bool enter(void)
{
	if (hw_thread.busy || !HW_LOAD(is_following) || !HW_LOAD(hw_tracking))
		return false;
	hw_enter_tables();
	if (hw_lock(&lock))
		return true;
	hw_leave_tables();
	return false;
}

static void publish_totals(void)
{
	used_bytes = MIN(used_bytes, resident_bytes);
	HW_STORE(hw_channel->gauges[HW_GAUGE_POOL_USED], used_bytes);
	HW_STORE(hw_channel->gauges[HW_GAUGE_POOL_RESIDENT], resident_bytes);
}

static void publish_arenas(void)
{
	for (uint32_t i = 0; i <= count; i++) {
		struct hw_pool_arena *place = hw_channel_reach(HW_ARRAY_POOL_ARENAS, i);

		if (place)
			*place = i < count ? arenas[i] : (struct hw_pool_arena){ .start = 0 };
	}
}

static void leave(void)
{
	publish_totals();
	hw_unlock(&lock);
	hw_leave_tables();
}

/* Pools are cut from the start of an arena on, and one that never was reads as zeros. */
static void read_arena(struct hw_pool_arena *arena, unsigned stride)
{
	size_t pool_bytes = arena->bytes / POOLS_IN_ARENA;
	uintptr_t first = roundup(arena->start, pool_bytes);
	size_t pools = (arena->start + arena->bytes - first) / pool_bytes;

	arena->used_bytes = arena->resident_bytes = 0;
	for (size_t i = arena->start / arena->bytes % stride; i < pools; i += stride) {
		const struct pool_header *pool = hw_pointer(first + i * pool_bytes);
		size_t bytes = (size_t)HW_LOAD(pool->block_count) * CLASS_BYTES *
			       (HW_LOAD(pool->size_class) % SIZE_CLASSES + 1);

		if (!HW_LOAD(pool->last_offset))
			break;
		arena->used_bytes += (uint32_t)(stride * MIN(bytes, pool_bytes));
		arena->resident_bytes += (uint32_t)(stride * pool_bytes);
	}
}

static void read_all(int64_t now_ns)
{
	double share = SHARE * hw_settings.overhead_percent;
	unsigned stride = 1;

	while (stride < POOLS_IN_ARENA && count * POOLS_IN_ARENA > stride * MOST_READ_POOLS)
		stride *= 2;
	resident_bytes = used_bytes = 0;
	moved_variance = 0;
	moved_bytes = 0;
	for (struct hw_pool_arena *arena = arenas; arena < arenas + count; arena++) {
		read_arena(arena, stride);
		resident_bytes += arena->resident_bytes;
		used_bytes += arena->used_bytes;
	}
	publish_arenas();

	/* A longer one was preempted. */
	int64_t cost_ns = MIN(hw_now_ns() - now_ns, 20000 + 150 * count * POOLS_IN_ARENA / stride);
	HW_ADD(hw_channel->reading_ns, cost_ns);
	cost_ns = (int64_t)((double)cost_ns / share);
	if (now_ns < due_ns)
		debt_free_ns = MAX(debt_free_ns, now_ns) + cost_ns;
	due_ns = now_ns + MAX(LEAST_WAIT_NS, cost_ns);
}

/* Samples come and go in a heap that is level, too. */
static bool has_moved(double standard_errors)
{
	return llabs(moved_bytes) >=
		       MAX((int64_t)resident_bytes / MOVE_DIVISOR, LEAST_MOVE_BYTES) &&
	       (double)moved_bytes * (double)moved_bytes >
		       standard_errors * standard_errors * moved_variance;
}

void hw_python_arenas_note(int64_t bytes)
{
	int saved_errno = errno;

	if (!enter())
		return;

	int64_t now_ns = hw_now_ns();
	moved_bytes += bytes;
	moved_variance += (double)bytes * (double)bytes;
	if (now_ns >= due_ns ||
	    (moved_bytes < 0 && has_moved(ERRORS_TO_READ) &&
	     (double)(debt_free_ns - now_ns) < (double)MOST_BORROWED_NS / SHARE)) {
		read_all(now_ns);
	} else if (has_moved(ERRORS_TO_BELIEVE)) {
		used_bytes = hw_whole((double)used_bytes + (double)moved_bytes);
		moved_variance = 0;
		moved_bytes = 0;
	}
	leave();
	errno = saved_errno;
}

/* Of the first arena that does not begin beneath it. */
static uint32_t index_of(uintptr_t start)
{
	uint32_t low = 0;

	for (uint32_t high = count; low < high;) {
		uint32_t middle = (low + high) / 2;

		if (arenas[middle].start < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* From 3.11 the stacks of frames are mapped here too, in smaller pieces. */
static bool is_arena(size_t bytes)
{
	return bytes == hw_python.layout->arena_kib * (size_t)1024;
}

static void *map(void *context, size_t bytes)
{
	void *start = original.map(context, bytes);
	int saved_errno = errno;

	if (start && is_arena(bytes) && enter()) {
		uint32_t at = index_of((uintptr_t)start);

		/* It takes another only when every pool is in use. */
		used_bytes += count * bytes - MIN(resident_bytes, count * bytes);
		resident_bytes = count * bytes;
		if (count < HW_MAX_POOL_ARENAS - 1) {
			memmove(arenas + at + 1, arenas + at, (count++ - at) * sizeof *arenas);
			arenas[at] =
				(struct hw_pool_arena){ (uintptr_t)start, (uint32_t)bytes, 0, 0 };
		}
		leave();
	}
	errno = saved_errno;
	return start;
}

static void unmap(void *context, void *start, size_t bytes)
{
	if (is_arena(bytes) && enter()) {
		uint32_t at = index_of((uintptr_t)start);

		if (at < count && arenas[at].start == (uintptr_t)start) {
			memmove(arenas + at, arenas + at + 1, (--count - at) * sizeof *arenas);
			resident_bytes = MIN(resident_bytes, count * bytes);
		}
		leave();
	} else if (is_arena(bytes)) {
		/* The table can no longer be trusted to have only what is mapped. */
		HW_STORE(is_following, false);
	}
	original.unmap(context, start, bytes);
}

void hw_python_arenas_switch(bool on)
{
	struct py_arena_allocator now;

	PyObject_GetArenaAllocator(&now);
	if (on) {
		hw_lock_break(&lock);
		count = 0;
		resident_bytes = used_bytes = 0;
	}
	HW_STORE(is_following, on);
	if (on && !is_hooked) {
		original = now;
		PyObject_SetArenaAllocator(&(struct py_arena_allocator){ now.context, map, unmap });
		is_hooked = true;
	} else if (!on && now.map == map) {
		PyObject_SetArenaAllocator(&original);
		is_hooked = false;
	}
}

void hw_python_arenas_after_fork(void)
{
	if (hw_lock_break(&lock))
		is_following = false;
	due_ns = debt_free_ns = 0;
	if (enter()) {
		publish_arenas();
		leave();
	}
}
