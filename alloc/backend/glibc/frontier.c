#include "alloc/backend/glibc/frontier.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/sampling/sampler.h"

#define LEAST_HEAP_BYTES (4 << 20)
#define HEIGHT_DIVISOR 16
#define FALL_DIVISOR 4
/* On a plateau, a program that allocates fast is spared the look at each call after this. */
#define PLATEAU_NS (HW_SECOND / 2)
/* A program with ever new calls gets this many such samples at once, and then one in each step. */
#define MOST_AT_ONCE 96
#define STEP_NS (10 * HW_MS)
#define SEEN_BITS 11
/* Measured, for each call while it is open. */
#define LOOK_NS 1.5
/* Of the time, for a heap that comes back to a peak. New records are few, and are free. */
#define SHARE 0.001
#define ADVANCE_NS (10 * HW_SECOND)

bool hw_frontier_is_open;

/* A Bloom filter. If one call displaced another, the two would use up the samples between them. */
static uint32_t seen[1 << SEEN_BITS];
static int64_t spent_until_ns, paid_until_ns;
static bool is_at_record;

extern HW_HIDDEN const char __etext[];

/* The depth of the stack and the size tell apart the callers of a wrapper such as operator new. */
HW_INLINE uint64_t key_of(uintptr_t ip, uintptr_t sp, size_t size)
{
	float rounded = (float)(int64_t)size;
	uint32_t bits;

	memcpy(&bits, &rounded, sizeof bits);
	return (ip + (sp << 12) + ((uint64_t)(bits >> 21) << 40)) * UINT64_C(0x9e3779b97f4a7c15);
}

HW_INLINE uint32_t mark_of(uint64_t key)
{
	return (uint32_t)(key >> (32 - SEEN_BITS)) | 1;
}

HW_INLINE bool is_seen(uint64_t key)
{
	return !(mark_of(key) & ~HW_LOAD(seen[key >> (64 - SEEN_BITS)]));
}

bool hw_frontier_claims(const struct hw_caller *caller, size_t size)
{
	uint64_t key = key_of(caller->ip, caller->sp, size);

	if (is_seen(key))
		return false;
	HW_OR(seen[key >> (64 - SEEN_BITS)], mark_of(key));

	int64_t now_ns = hw_clock_ns(CLOCK_MONOTONIC_COARSE),
		until_ns = MAX(HW_LOAD(spent_until_ns), now_ns - MOST_AT_ONCE * STEP_NS) + STEP_NS;
	if (until_ns > now_ns)
		return false;
	HW_STORE(spent_until_ns, until_ns);
	return true;
}

void hw_frontier_charge(double calls, int64_t now_ns)
{
	if (!HW_LOAD(is_at_record))
		HW_STORE(paid_until_ns, MAX(HW_LOAD(paid_until_ns), now_ns - ADVANCE_NS) +
						(int64_t)(calls * LOOK_NS / SHARE));
}

/* The entry points' slow paths come here too, but they ask for themselves. */
static void *meet(void *block, size_t size, unsigned door, const struct hw_caller *caller)
{
	bool is_ours = caller->ip >= (uintptr_t)&__ehdr_start && caller->ip < (uintptr_t)__etext;

	return hw_frontier_claims(caller, size) && !is_ours
		       ? hw_sampler_allocated(block, size, door | HW_DOOR_CLAIMED, caller)
		       : block;
}

/* The fast paths jump to these, and these jump on, so the caller is always the program. */
#define IS_SEEN(size)                                                                              \
	is_seen(key_of((uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),   \
		       size))

HW_SLOW void *meet_malloc(size_t size)
{
	return meet(hw_backend.own.malloc(size), size, 0, HW_CALLER());
}

static void *watch_malloc(size_t size)
{
	return IS_SEEN(size) ? hw_backend.own.malloc(size) : meet_malloc(size);
}

HW_SLOW void *meet_calloc(size_t count, size_t size)
{
	return meet(hw_backend.own.calloc(count, size), count * size, 0, HW_CALLER());
}

static void *watch_calloc(size_t count, size_t size)
{
	return IS_SEEN(count * size) ? hw_backend.own.calloc(count, size)
				     : meet_calloc(count, size);
}

HW_SLOW void *meet_realloc(void *block, size_t size)
{
	return meet(hw_backend.own.realloc(block, size), size, block ? HW_DOOR_RESIZED : 0,
		    HW_CALLER());
}

static void *watch_realloc(void *block, size_t size)
{
	return IS_SEEN(size) ? hw_backend.own.realloc(block, size) : meet_realloc(block, size);
}

static void set_open(bool open)
{
	if (HW_SWAP(hw_frontier_is_open, open) == open)
		return;
	HW_STORE(hw_backend.call.malloc, open ? watch_malloc : hw_backend.own.malloc);
	HW_STORE(hw_backend.call.calloc, open ? watch_calloc : hw_backend.own.calloc);
	HW_STORE(hw_backend.call.realloc, open ? watch_realloc : hw_backend.own.realloc);
}

void hw_frontier_tend(bool thorough, int64_t now_ns)
{
	static uint64_t height_bytes, record_bytes;
	static int64_t reached_ns;
	uint64_t bytes = hw_channel->reading.active_bytes;
	bool in_debt = HW_LOAD(paid_until_ns) > now_ns;

	(void)thorough;
	if (hw_settings.mode == HW_MODE_EXACT)
		return;
	if (bytes > MAX(height_bytes + height_bytes / HEIGHT_DIVISOR, LEAST_HEAP_BYTES)) {
		HW_STORE(is_at_record, bytes > record_bytes);
		height_bytes = bytes;
		record_bytes = MAX(record_bytes, bytes);
		reached_ns = now_ns;
		memset(seen, 0, sizeof seen);
		set_open(is_at_record || !in_debt);
	} else if (bytes < height_bytes - height_bytes / FALL_DIVISOR) {
		/* It opens again on the way back up. */
		height_bytes = MAX(bytes, height_bytes / 2);
		set_open(false);
	} else if ((in_debt && !is_at_record) ||
		   (now_ns - reached_ns > PLATEAU_NS &&
		    hw_channel->interval_bytes > 2 * hw_sampler_budget.floor_bytes)) {
		set_open(false);
	}
}
