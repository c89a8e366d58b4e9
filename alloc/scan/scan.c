#include "alloc/scan/scan.h"

#include <errno.h>
#include <sys/param.h>

#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/writer.h"

#define LONGEST_PAUSE_NS (10 * HW_SECOND)
/* At exit, or when the program has asked for it. */
#define LONGEST_AWAITED_PAUSE_NS (30 * HW_SECOND)
/* For the threads to stop, in all tries together. */
#define PATIENCE_NS (2 * HW_SECOND)
/* A try that a waking thread spoilt is repeated, while the pauses add up to less than this. */
#define LONGEST_SPOILT_NS (HW_SECOND / 2)
#define MOST_SPOILT_TRIES 3
/* /proc does not show them. */
#define CALLEE_SAVED_REGISTERS 6
#define MOST_BLOCKS 100000000
#define WORK_BYTES_A_BLOCK 32
#define WORK_BYTES (4 << 20)
/* Thinning keeps every scan, so together they get a part of max_size, and each a part of the rest.
 */
#define FILE_DIVISOR 4
#define SCAN_DIVISOR 16
#define LEAST_SCAN_BYTES 384

static struct {
	struct hw_work work;
	struct hw_world world;
	uint64_t written_bytes;
	size_t too_many_blocks; /* or 0 */
	bool out_of_room, has_said_so;
	bool stirred; /* a watched thread woke during the last try, which left blocks unreached */
} state;

static bool scanning;
static int unloading;
static bool inherited_a_pause;

void hw_scan_forget(void)
{
	memset(&state, 0, sizeof state);
	scanning = false;
	unloading = 0;
	inherited_a_pause |= hw_sampler_paused_ns() > 0;
}

void hw_scan_unload_begin(void)
{
	while (HW_ADD(unloading, 1), __atomic_load_n(&scanning, __ATOMIC_SEQ_CST)) {
		HW_ADD(unloading, -1);
		hw_sleep_ns(HW_MS);
	}
}

void hw_scan_unload_end(void)
{
	/* A child that was forked within dlclose has forgotten it. */
	if (HW_ADD(unloading, -1) < 0)
		HW_ADD(unloading, 1);
}

static bool exclude_unloading(void)
{
	for (int64_t waited_ns = 0; waited_ns < PATIENCE_NS; waited_ns += HW_MS) {
		(void)HW_SWAP(scanning, true);
		if (__atomic_load_n(&unloading, __ATOMIC_SEQ_CST) <= 0)
			return true;
		HW_STORE(scanning, false);
		hw_sleep_ns(HW_MS);
	}
	return false;
}

bool hw_scan_is_possible(void)
{
	return !state.out_of_room && HW_LOAD(unloading) <= 0;
}

static int mark_while_stopped(struct hw_blocks *blocks, struct hw_marks *marks, int64_t stop_by_ns,
			      uint64_t row[HW_SCAN_COLUMNS])
{
	struct hw_work *work = &state.work;
	struct hw_range *ranges = hw_work_take(work, HW_MAX_RANGES, sizeof *ranges);
	struct hw_roots roots;

	if (!ranges)
		return -ENOMEM;

	/* Beforehand, because a stopped thread may hold their lock. */
	size_t range_count = hw_ranges_copy(ranges);
	int64_t start_ns = hw_now_ns(),
		vigil_ns = state.stirred ? (int64_t)row[HW_SCAN_PAUSE_US] * 1000 : 0;
	int error = hw_world_stop(&state.world, stop_by_ns, vigil_ns)
			    ?: hw_blocks_index(blocks, work)
			    ?: hw_marks_open(marks, work, blocks)
			    ?: hw_roots_find(&roots, work, blocks, &state.world, ranges, range_count)
			    ?: hw_mark(marks, work, blocks, &roots, &state.world);
	/* If recording has stopped, the table has missed some frees. */
	error = error ?: HW_LOAD(hw_tracking) ? 0 : -ECANCELED;
	state.stirred = !error && marks->reachable_count < blocks->count &&
			!hw_world_kept_still(&state.world);
	int64_t pause_ns = hw_now_ns() - start_ns;
	row[HW_SCAN_PAUSE_US] += (uint64_t)pause_ns / 1000;
	/* The recording's clock stood still too, or the pause would look like a plateau. */
	HW_STORE(hw_channel->origin_ns, HW_ADD(hw_sampler_origin_ns, pause_ns));
	hw_world_resume();
	row[HW_SCAN_THREADS] =
		state.world.halted_count + state.world.watched_count + state.world.spared_count;
	return error;
}

/* A scan that is in doubt anyway calls nothing lost. */
static size_t unseen_registers(void)
{
	return state.world.spared_count || state.stirred
		       ? 0
		       : state.world.watched_count * CALLEE_SAVED_REGISTERS;
}

static enum hw_scan_outcome outcome_of(int error, bool is_all_in_doubt)
{
	switch (error) {
	case 0:
		return state.world.spared_count || state.stirred || is_all_in_doubt
			       ? HW_SCAN_THREAD_UNSEEN
		       : inherited_a_pause || hw_sampler_paused_ns() > 0 ? HW_SCAN_BLOCKS_UNSEEN
									 : HW_SCAN_COMPLETE;
	case -EAGAIN:
	case -E2BIG:
	case -ENOTSUP:
		return HW_SCAN_NOT_STOPPED;
	case -ETIMEDOUT:
		return HW_SCAN_TOO_LONG;
	case -ENOMEM:
		return HW_SCAN_NO_MEMORY;
	default:
		return HW_SCAN_NO_ACCESS;
	}
}

static enum hw_scan_outcome scan(uint64_t most_bytes, uint64_t row[HW_SCAN_COLUMNS])
{
	struct hw_blocks blocks;
	struct hw_marks marks;
	struct hw_summary summary = { 0 };
	int error = -EAGAIN;

	if (!exclude_unloading())
		return HW_SCAN_NOT_STOPPED;
	int64_t start_ns = hw_now_ns();
	state.work.deadline_ns = start_ns + (row[HW_SCAN_OCCASION] == HW_SCAN_ON_SCHEDULE
						     ? LONGEST_PAUSE_NS
						     : LONGEST_AWAITED_PAUSE_NS);
	state.stirred = false;
	for (int64_t tries = 0; error == -EAGAIN && hw_now_ns() < start_ns + PATIENCE_NS; tries++) {
		/* The threads of the last try must get out of each other's way. */
		if (tries > 0)
			hw_sleep_ns(tries * HW_MS);
		hw_work_release(&state.work);
		error = mark_while_stopped(&blocks, &marks, start_ns + PATIENCE_NS, row);
		if (state.stirred && !state.world.spared_count && tries + 1 < MOST_SPOILT_TRIES &&
		    hw_now_ns() < start_ns + LONGEST_SPOILT_NS)
			error = -EAGAIN;
	}
	error = error ?: hw_summarise(&summary, &state.work, &blocks, &marks, unseen_registers());
	if (!error) {
		state.written_bytes += hw_scan_write_details(&summary, most_bytes);
		memcpy(row + HW_SCAN_TOTALS, summary.totals, sizeof summary.totals);
		row[HW_SCAN_DOUBTFUL_BYTES] = summary.doubtful.bytes;
		row[HW_SCAN_DOUBTFUL_BLOCKS] = summary.doubtful.blocks;
	}
	HW_STORE(scanning, false);
	hw_work_release(&state.work);
	return outcome_of(error, summary.is_all_in_doubt);
}

static enum hw_scan_outcome scan_if_possible(uint64_t row[HW_SCAN_COLUMNS])
{
	uint64_t allowed_bytes = hw_settings.max_bytes / FILE_DIVISOR;
	uint64_t left_bytes = allowed_bytes - MIN(state.written_bytes, allowed_bytes);
	bool is_last = row[HW_SCAN_OCCASION] == HW_SCAN_AT_EXIT;
	uint64_t most_bytes = is_last ? left_bytes : left_bytes / SCAN_DIVISOR;
	size_t blocks = hw_live_count();

	state.out_of_room = most_bytes < LEAST_SCAN_BYTES;
	if (state.out_of_room)
		return HW_SCAN_NO_ROOM;
	if (state.work.memory < 0 || state.work.pagemap < 0 || state.world.tasks < 0)
		return HW_SCAN_NO_ACCESS;
	if (blocks >= MOST_BLOCKS || (row[HW_SCAN_OCCASION] == HW_SCAN_ON_SCHEDULE &&
				      state.too_many_blocks && blocks >= state.too_many_blocks))
		return HW_SCAN_TOO_LONG;
	/* A scan must not be what brings on the kill. */
	if (blocks * WORK_BYTES_A_BLOCK + WORK_BYTES >= HW_LOAD(hw_channel->spare_bytes))
		return HW_SCAN_NO_MEMORY;

	enum hw_scan_outcome outcome = scan(most_bytes, row);
	if (outcome == HW_SCAN_TOO_LONG)
		state.too_many_blocks =
			MIN(state.too_many_blocks ?: MOST_BLOCKS, blocks * 3 / 4 + 1);
	return outcome;
}

void hw_scan_take(const int handles[HW_HANDLES], uint64_t row[HW_SCAN_COLUMNS])
{
	state.work.maps = handles[HW_HANDLE_MAPS];
	state.work.pagemap = handles[HW_HANDLE_PAGEMAP];
	state.work.memory = handles[HW_HANDLE_MEMORY];
	state.world.tasks = handles[HW_HANDLE_TASKS];
	state.world.work = &state.work;
	row[HW_SCAN_OUTCOME] = scan_if_possible(row);
}

void hw_scan_conclude(const uint64_t row[HW_SCAN_COLUMNS])
{
	/* That there is no room is said once. */
	if (!state.has_said_so || row[HW_SCAN_OCCASION] == HW_SCAN_AT_EXIT)
		state.written_bytes += hw_scan_write_summary(row);
	state.has_said_so = state.out_of_room;
}
