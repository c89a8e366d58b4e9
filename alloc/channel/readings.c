#include "alloc/channel/readings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"
#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/requests.h"
#include "alloc/mappings/owners.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/schedule.h"
#include "alloc/stack/frames.h"

#define LEAST_MOVE_BYTES (512 << 10)

/* At overhead:1, for the readings that the heap's moves call for. In debt, moves must be larger. */
#define SHARE 0.0003
#define MOST_SAVED_NS (4 * HW_MS)
#define DOUBLING_NS (HW_MS / 2)
#define MOST_DOUBLINGS 24
/* Whatever the debt, a move of this much is read, and then one of twice as much, either way. */
#define FIRST_CREDIT_BYTES (8 << 20)
/* A longer one was preempted. */
#define LONGEST_RING_NS 30000

#define THREADS_PER_READING 16

static bool taking;
static int64_t moved_bytes, growth_bytes = LEAST_MOVE_BYTES, shrinkage_bytes = LEAST_MOVE_BYTES;
static int64_t credit_bytes[2] = { FIRST_CREDIT_BYTES, FIRST_CREDIT_BYTES }; /* down, and up */
static int64_t debt_free_ns; /* when the debt will have been paid off */

static struct {
	struct hw_heap_reading reading;
	struct hw_heap_drift drift;
} at_fork;

static int64_t debt_doublings(int64_t now_ns)
{
	return MIN(
		MAX((int64_t)((double)(HW_LOAD(debt_free_ns) - now_ns) * SHARE) / DOUBLING_NS, 0),
		MOST_DOUBLINGS);
}

static bool has_moved(int64_t bytes, int64_t now_ns)
{
	int64_t usual_bytes = bytes > 0 ? HW_LOAD(growth_bytes) : HW_LOAD(shrinkage_bytes);

	return llabs(bytes) >= MIN(usual_bytes << debt_doublings(now_ns),
				   MAX(HW_LOAD(credit_bytes[bytes > 0]), usual_bytes));
}

void hw_readings_note_slow(unsigned size_class, int64_t bytes, int64_t now_ns)
{
	HW_COUNT(hw_channel->drift.live_bytes[size_class], bytes);
	hw_channel_note_growth(bytes);
	hw_thread.owes_reading |= has_moved(HW_COUNT(moved_bytes, bytes), now_ns) ||
				  now_ns >= HW_LOAD(hw_channel->reading_due_ns) ||
				  hw_requests_are_abandoned(now_ns);
}

void hw_readings_note_purge(size_t bytes, int advice)
{
	if (HW_LOAD(hw_tracking) && advice == MADV_DONTNEED)
		HW_ADD(hw_channel->drift.purged_bytes, (int64_t)bytes);
	else if (HW_LOAD(hw_tracking) && advice == MADV_FREE)
		HW_ADD(hw_channel->drift.lazily_purged_bytes, (int64_t)bytes);
}

/* In a hook or a signal handler, it may hold the very locks that a reading takes. */
HW_SLOW bool is_beneath_allocator(void)
{
	struct hw_trace trace;

	hw_walk(HW_CALLER(), &trace);
	for (uint32_t i = 0; i < trace.depth; i++) {
		uintptr_t address = hw_frames_at(trace.frames[i])->key & ~HW_KEY_INTERRUPTED;

		if (hw_backend_has_code_at(address))
			return true;
	}
	return false;
}

static void read_all(bool thorough, int64_t now_ns)
{
	const struct hw_backend_kind *kind = hw_backend.kind;
	struct hw_heap_reading *reading = &hw_channel->reading;
	int64_t sampled_bytes = hw_bounded(reading->active_bytes) + HW_SWAP(moved_bytes, 0) +
				HW_SWAP(hw_thread.moved_bytes, 0);

	HW_BEGIN_CHANGE(hw_channel->reading_version);
	memset(&hw_channel->drift, 0, sizeof hw_channel->drift);
	if (kind->read)
		kind->read(reading);
	else
		reading->active_bytes = (uint64_t)MAX(sampled_bytes, 0);
	/* The recorder must not see waste before the slabs have been asked who pins it. */
	if (kind->follow_up)
		kind->follow_up(thorough, now_ns);
	HW_ADD(hw_channel->reading_version, 1);

	int64_t active_bytes = hw_bounded(reading->active_bytes) >> 20 << 20;
	HW_STORE(growth_bytes, MAX(active_bytes / HW_GROWTH_DIVISOR, LEAST_MOVE_BYTES));
	HW_STORE(shrinkage_bytes, MAX(active_bytes / HW_SHRINKAGE_DIVISOR, LEAST_MOVE_BYTES));

	hw_sampler_tend(now_ns,
			reading->active_bytes + HW_LOAD(hw_channel->gauges[HW_GAUGE_POOL_USED]),
			(uint64_t)HW_LOAD(hw_channel->rss_bytes));
	hw_owners_check_threads(thorough ? HW_MAX_OWNED : THREADS_PER_READING);
}

/* Returns what it cost, or 0 if it could not be taken. */
static int64_t take(bool thorough, int64_t now_ns)
{
	if (hw_thread.busy || hw_thread.forking || hw_thread.starting || HW_SWAP(taking, true))
		return 0;

	bool was_internal = HW_SWAP(hw_thread.internal, true);
	int64_t cost_ns = 0, cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	hw_enter_tables();
	if (!hw_backend.kind->read || !is_beneath_allocator()) {
		read_all(thorough, now_ns);
		cost_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
		HW_ADD(hw_channel->reading_ns, cost_ns);
	}
	hw_leave_tables();
	hw_thread.internal = was_internal;
	HW_STORE(taking, false);
	return cost_ns;
}

void hw_readings_take(bool thorough)
{
	/* Another thread's is nearly done, but may have begun before what this one has just done.
	 */
	for (int naps = 0; naps < 100 && HW_LOAD(taking) && !hw_thread.busy; naps++)
		hw_sleep_ns(HW_MS / 10);
	take(thorough, hw_now_ns());
}

static void ring(void)
{
	int64_t start_ns = hw_now_ns();

	hw_channel_ring();
	HW_ADD(hw_channel->reading_ns, MIN(hw_now_ns() - start_ns, LONGEST_RING_NS));
}

void hw_readings_pay(void)
{
	if (hw_thread.resizing || hw_thread.busy)
		return;

	int saved_errno = errno;
	int64_t now_ns = hw_now_ns(), due_ns = HW_LOAD(hw_channel->reading_due_ns);
	bool is_due = now_ns >= due_ns && HW_CAS(hw_channel->reading_due_ns, &due_ns, INT64_MAX);
	hw_thread.owes_reading = false;
	hw_requests_heed_recorder();
	if (!HW_LOAD(hw_tracking)) {
		hw_live_clear_filter();
	} else if (is_due) {
		take(false, now_ns);
		if (hw_backend.kind->read && now_ns - due_ns < HW_READING_GRACE_NS)
			ring();
	} else if (has_moved(HW_LOAD(moved_bytes), now_ns)) {
		double share = SHARE * hw_settings.overhead_percent;
		int64_t bytes = HW_LOAD(moved_bytes), cost_ns = take(false, now_ns);

		HW_STORE(credit_bytes[bytes > 0],
			 MAX(HW_LOAD(credit_bytes[bytes > 0]), 2 * llabs(bytes)));
		HW_STORE(debt_free_ns, MAX(HW_LOAD(debt_free_ns),
					   now_ns - (int64_t)((double)MOST_SAVED_NS / SHARE)) +
					       (int64_t)((double)cost_ns / share));
	}
	if (hw_settings.scan && !hw_thread.forking)
		hw_scan_if_due(now_ns - hw_sampler_origin_ns);
	errno = saved_errno;
}

void hw_readings_before_fork(void)
{
	at_fork.reading = hw_channel->reading;
	at_fork.drift = hw_channel->drift;
}

void hw_readings_after_fork(void)
{
	hw_channel->reading = at_fork.reading;
	hw_channel->drift = at_fork.drift;
	hw_channel->reading_due_ns = INT64_MAX;
	taking = false;
	debt_free_ns = 0;
}
