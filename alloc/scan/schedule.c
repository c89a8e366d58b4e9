#include "alloc/scan/schedule.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/backend/backend.h"
#include "alloc/base/host.h"
#include "alloc/base/lock.h"
#include "alloc/base/pages.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/family.h"
#include "alloc/channel/requests.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/glibc.h"
#include "alloc/scan/halt.h"
#include "alloc/scan/scan.h"

#define LEAST_INTERVAL_NS (250 * HW_MS)
/* The host runs for at least this many times as long as a scan took, before the next. */
#define REST_FACTOR 9
#define LEAST_GROWTH_BYTES (16 << 20)
#define STACK_BYTES (256 << 10)
/* For another thread's scan. */
#define MOST_NAPS 70000

static struct {
	int64_t due_ns, rested_ns; /* ages */
	uint64_t most_active_bytes;
	bool is_taken;
	uint64_t row[HW_SCAN_COLUMNS];
	pid_t tid; /* of the thread that scans; the kernel clears it */
} state;

static char *stack;
static size_t stack_bytes;
static __thread struct {
	enum hw_scan_occasion occasion;
	unsigned requests;
} wish;

static void *do_nothing(void *unused)
{
	return unused;
}

/* With its first thread, glibc installs the handler that ours borrows, and starts to lock. */
static void start_a_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, stack_bytes);
	if (pthread_create(&thread, &attributes, do_nothing, NULL) == 0)
		pthread_join(thread, NULL);
	else
		stack = NULL;
	pthread_attr_destroy(&attributes);
}

void hw_scan_prepare(void)
{
	hw_glibc_inspect();
	stack_bytes = STACK_BYTES + roundup(hw_host.thread_local_bytes, HW_PAGE_BYTES);
	if ((stack = hw_pages_take(stack_bytes)))
		start_a_thread();
	hw_backend_clear_blocks();
}

void hw_scan_after_fork(void)
{
	if (!hw_settings.scan)
		return;
	hw_halt_end();
	hw_scan_forget();
	memset(&state, 0, sizeof state);
}

/* With a table of descriptors of its own, our files and the host's are safe from each other. */
static int scan_apart(void *unused)
{
	int handles[HW_HANDLES];

	(void)unused;
	if (syscall(SYS_close_range, 0, INT_MAX, CLOSE_RANGE_UNSHARE) != 0)
		return 0;
	hw_family_borrow(handles);
	hw_scan_take(handles, state.row);
	hw_budget_charge_aside(&hw_sampler_budget, hw_clock_ns(CLOCK_THREAD_CPUTIME_ID));
	return 0;
}

/*
 * pthread_create takes locks that the caller of malloc may hold. A bare thread takes none, and uses
 * the thread-local data of this one, which only waits.
 */
static void scan_on_bare_thread(void)
{
	const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
			  CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
	sigset_t all, before;
	int cancel_state;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (stack &&
	    clone(scan_apart, stack + STACK_BYTES, flags, NULL, &state.tid, NULL, &state.tid) > 0)
		for (pid_t tid; (tid = HW_LOAD(state.tid));)
			syscall(SYS_futex, &state.tid, FUTEX_WAIT, tid, NULL);
	hw_scan_conclude(state.row);
	pthread_setcancelstate(cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int scan_in_turn(void)
{
	static const int errors[HW_SCAN_OUTCOMES] = {
		[HW_SCAN_THREAD_UNSEEN] = -EAGAIN, [HW_SCAN_BLOCKS_UNSEEN] = -EAGAIN,
		[HW_SCAN_NOT_STOPPED] = -EAGAIN,   [HW_SCAN_TOO_LONG] = -ETIMEDOUT,
		[HW_SCAN_NO_MEMORY] = -ENOMEM,     [HW_SCAN_NO_ACCESS] = -EACCES,
		[HW_SCAN_NO_ROOM] = -ENOSPC,
	};

	HW_STORE(hw_channel->is_scanning, true);
	int error = hw_request(wish.requests);
	if (!error && HW_LOAD(hw_tracking)) {
		memset(state.row, 0, sizeof state.row);
		state.row[HW_SCAN_OCCASION] = wish.occasion;
		state.row[HW_SCAN_OUTCOME] = HW_SCAN_NOT_STOPPED;
		scan_on_bare_thread();
		error = errors[state.row[HW_SCAN_OUTCOME]];
	}
	HW_STORE(hw_channel->is_scanning, false);
	error = hw_request(HW_REQUEST_SCANNED) ?: error;

	int64_t end_ns = hw_now_ns() - hw_sampler_origin_ns;
	state.due_ns = end_ns + MAX(end_ns / 4, LEAST_INTERVAL_NS);
	state.rested_ns = end_ns + REST_FACTOR * (int64_t)state.row[HW_SCAN_PAUSE_US] * 1000;
	state.most_active_bytes = MAX(state.most_active_bytes, hw_channel->reading.active_bytes);
	return error;
}

static int await_turn_and_scan(void)
{
	for (int naps = 0; HW_SWAP(state.is_taken, true); naps++) {
		if (wish.occasion == HW_SCAN_ON_SCHEDULE || naps == MOST_NAPS)
			return -EAGAIN;
		hw_sleep_ns(HW_MS);
	}

	bool was_internal = HW_SWAP(hw_thread.internal, true);
	int error = scan_in_turn();
	hw_thread.internal = was_internal;
	HW_STORE(state.is_taken, false);
	return error;
}

int hw_scan_now(enum hw_scan_occasion occasion, unsigned requests)
{
	if (!HW_LOAD(hw_tracking) || hw_role.pid != getpid())
		return -ENODATA;
	if (!hw_settings.scan)
		return -ENOTSUP;
	/* A signal handler may have interrupted a change to the tables, and no scan may see that.
	 */
	if (hw_thread.busy || hw_thread.resizing || hw_thread.internal)
		return hw_request(requests) ?: -EAGAIN;
	wish.occasion = occasion;
	wish.requests = requests;
	return hw_halt_aside(await_turn_and_scan);
}

int64_t hw_scan_runtime(void (*scan)(void *context), void *context)
{
	int64_t pause_ns = 0;

	if (!hw_scan_is_possible() || !hw_requests_are_served() || HW_SWAP(state.is_taken, true))
		return 0;
	HW_STORE(hw_channel->is_scanning, true);
	if (hw_request(HW_REQUEST_SNAPSHOT) == 0) {
		int64_t start_ns = hw_now_ns();

		scan(context);
		pause_ns = hw_now_ns() - start_ns;
		HW_STORE(hw_channel->origin_ns, HW_ADD(hw_sampler_origin_ns, pause_ns));
	}
	HW_STORE(hw_channel->is_scanning, false);
	hw_request(HW_REQUEST_SCANNED);
	HW_STORE(state.is_taken, false);
	return pause_ns;
}

void hw_scan_if_due(int64_t age_ns)
{
	bool has_grown = hw_channel->reading.active_bytes >
			 state.most_active_bytes * 3 / 2 + LEAST_GROWTH_BYTES;

	if (age_ns >= MAX(state.rested_ns, LEAST_INTERVAL_NS) &&
	    (age_ns >= state.due_ns || has_grown) && !hw_thread.internal && hw_scan_is_possible() &&
	    hw_requests_are_served())
		hw_scan_now(HW_SCAN_ON_SCHEDULE, HW_REQUEST_SNAPSHOT);
}
