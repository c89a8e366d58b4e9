#include "alloc/recorder/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/lock.h"
#include "alloc/base/pages.h"
#include "alloc/base/state.h"
#include "alloc/probes/heap.h"
#include "alloc/probes/host.h"
#include "alloc/recorder/credentials.h"
#include "alloc/recorder/role.h"
#include "alloc/recorder/snapshots.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/halt.h"
#include "alloc/scan/scan.h"

#define STACK_BYTES (256 << 10)
#define FIRST_MOMENTS_NS (250 * HW_MS)
#define PATIENCE_NS (2 * HW_SECOND)
#define NEVER INT64_MAX

enum request {
	BEGIN = 1,
	FINISH = 2,
	LEAVE = 4,
	ADOPT_CREDENTIALS = 8,
	SNAPSHOT = 16,
	WHOLE_SNAPSHOT = 32,
	SCAN = 64,
};
enum phase {
	WAITING,
	RECORDING,
	DONE
};

static struct {
	int pid; /* of the process that has the thread */
	pthread_t handle;
	void *stack;
	unsigned *counted_threads;
	bool running, was_root;
	hw_lock_t control; /* among the host's threads */
	uint32_t requests; /* a futex; the thread clears a bit when it has done the deed */
	enum phase phase;
	struct hw_credentials credentials;
	int64_t rss_bytes, ledger[HW_TERMS]; /* of the last whole snapshot that was asked for */
	enum hw_scan_outcome scan_outcome;
	int64_t finish_age_ns; /* when the process began to end */
} recorder;

static void wait_while(uint32_t requests, int64_t deadline_ns)
{
	const struct timespec deadline = { deadline_ns / HW_SECOND, deadline_ns % HW_SECOND };

	syscall(SYS_futex, &recorder.requests, FUTEX_WAIT_BITSET_PRIVATE, requests,
		deadline_ns == NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void wake_all(void)
{
	syscall(SYS_futex, &recorder.requests, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void answer(uint32_t requests)
{
	__atomic_fetch_and(&recorder.requests, ~requests, __ATOMIC_SEQ_CST);
	wake_all();
}

static bool await_answer(uint32_t asked)
{
	int64_t start_ns = hw_now_ns();

	for (;;) {
		uint32_t requests = HW_LOAD(recorder.requests);
		int64_t deadline_ns = MAX(start_ns, hw_scan_busy_until_ns()) + PATIENCE_NS;

		if (!(requests & asked) || hw_now_ns() >= deadline_ns)
			return !(requests & asked);
		wait_while(requests, deadline_ns);
	}
}

static bool ask(uint32_t requests)
{
	__atomic_fetch_or(&recorder.requests, requests, __ATOMIC_SEQ_CST);
	wake_all();
	return await_answer(requests);
}

/* With a table of its own, our files are safe from the host, and we hold none of its pipes open. */
static bool take_own_descriptors(void)
{
	if (syscall(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE) != 0) {
		hw_stop("not recording: close_range failed (%s); it needs Linux 5.9",
			strerrordesc_np(errno));
		return false;
	}
	pthread_setname_np(pthread_self(), "heapwhy");
	hw_heap_stand_apart();
	return true;
}

static void wind_up(bool has_descriptors)
{
	HW_STORE(hw_tracking, false);
	if (has_descriptors) {
		hw_snapshots_leave();
		syscall(SYS_close_range, 0, ~0u, 0);
	}
	HW_STORE(recorder.phase, DONE);
}

static int64_t end_of_duration_ns(void)
{
	return hw_settings.duration_seconds > 0
		       ? hw_sampler_origin_ns + (int64_t)(hw_settings.duration_seconds * HW_SECOND)
		       : NEVER;
}

static void record(uint32_t requests)
{
	int64_t now_ns = hw_now_ns();
	bool ends = requests & FINISH || now_ns >= end_of_duration_ns();

	/* Waiting for a scan to be written is no part of the run. */
	if (requests & FINISH && hw_settings.scan)
		HW_STORE(hw_sampler_origin_ns, now_ns - recorder.finish_age_ns);
	if (ends && HW_LOAD(hw_tracking))
		hw_snapshots_end(requests & FINISH ? HW_END_EXIT : HW_END_DURATION);
	else if (requests & (SNAPSHOT | WHOLE_SNAPSHOT | SCAN) && HW_LOAD(hw_tracking))
		hw_snapshots_take_asked(requests & WHOLE_SNAPSHOT);
	else if (now_ns >= hw_snapshots_next_ns() && HW_LOAD(hw_tracking))
		hw_snapshots_take_scheduled();
	if (requests & WHOLE_SNAPSHOT)
		recorder.rss_bytes = hw_snapshots_ledger(recorder.ledger);
	if (requests & SCAN)
		recorder.scan_outcome = !ends && HW_LOAD(hw_tracking)
						? hw_snapshots_scan(HW_SCAN_ON_REQUEST)
						: HW_SCAN_NO_ROOM;
	if (ends || !HW_LOAD(hw_tracking)) {
		wind_up(true);
		if (!(requests & FINISH))
			hw_live_clear_filter();
	}
}

static void open_recording(bool (*open)(void))
{
	bool has_descriptors = take_own_descriptors();

	if (!has_descriptors || !open())
		wind_up(has_descriptors);
}

/* When recording is over it sleeps on, because a thread that ends may be made to run exit(). */
static void *run(void *unused)
{
	hw_thread.internal = true;
	hw_thread.random = (uint64_t)hw_now_ns();
	if (HW_LOAD(recorder.phase) == RECORDING)
		open_recording(hw_snapshots_resume);

	for (;;) {
		uint32_t requests = HW_LOAD(recorder.requests);
		enum phase phase = WAITING;

		if ((requests & BEGIN || hw_now_ns() >= hw_sampler_origin_ns + FIRST_MOMENTS_NS) &&
		    HW_CAS(recorder.phase, &phase, RECORDING))
			open_recording(hw_snapshots_begin);
		if (HW_LOAD(recorder.phase) == RECORDING)
			record(requests);
		if (requests & ADOPT_CREDENTIALS)
			hw_credentials_adopt(&recorder.credentials);

		phase = HW_LOAD(recorder.phase);
		if (requests & LEAVE) {
			if (phase == RECORDING)
				hw_snapshots_leave();
			HW_ADD(*recorder.counted_threads, 1);
			answer(requests);
			return unused;
		}
		if (requests)
			answer(requests);
		wait_while(0, phase == WAITING ? hw_sampler_origin_ns + FIRST_MOMENTS_NS
			      : phase == DONE  ? NEVER
					       : MIN(hw_snapshots_next_ns(), end_of_duration_ns()));
	}
}

static int create_thread(void)
{
	size_t stack_bytes = STACK_BYTES + roundup(hw_host.thread_local_bytes, HW_PAGE_BYTES);
	bool was_internal = hw_thread.internal;
	pthread_attr_t attributes;
	sigset_t all, before;

	/*
	 * glibc ends the process when this count, which it exports for debuggers, reaches zero.
	 * Were we in it, we would outlast the host's threads, or run its exit handlers without its
	 * files.
	 */
	recorder.counted_threads =
		recorder.counted_threads ?: dlsym(RTLD_DEFAULT, "__nptl_nthreads");
	recorder.stack = recorder.stack ?: hw_pages_take(stack_bytes);
	if (!recorder.counted_threads || !recorder.stack)
		return recorder.stack ? ENOSYS : ENOMEM;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, recorder.stack, stack_bytes);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	hw_thread.internal = true;
	int error = pthread_create(&recorder.handle, &attributes, run, NULL);
	hw_thread.internal = was_internal;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (!error)
		HW_ADD(*recorder.counted_threads, UINT_MAX);
	return error;
}

static void launch(uint32_t requests)
{
	recorder.requests = requests;
	int error = create_thread();

	HW_STORE(recorder.running, !error);
	if (!error)
		return;
	recorder.phase = DONE;
	/* A child that cannot have a thread, as in a new pid namespace, just goes unrecorded. */
	hw_stop("cannot start the recorder's thread: %s; not recording", strerrordesc_np(error));
	if (hw_role.is_child)
		hw_say_forget_pending();
}

void hw_recorder_start(void)
{
	recorder.pid = hw_role.pid;
	recorder.phase = WAITING;
	recorder.was_root |= !hw_role.forked && (getuid() == 0 || geteuid() == 0);
	hw_lock_break(&recorder.control);
	launch(hw_role_waits() ? 0 : BEGIN);
}

void hw_recorder_await_start(void)
{
	if (HW_LOAD(recorder.running))
		await_answer(BEGIN);
}

static bool is_running_here(void)
{
	return HW_LOAD(recorder.running) && recorder.pid == getpid();
}

static int finish(void)
{
	int saved_errno = errno;
	enum phase phase = WAITING;

	HW_STORE(recorder.finish_age_ns, hw_now_ns() - HW_LOAD(hw_sampler_origin_ns));
	if (HW_LOAD(recorder.running) && !HW_CAS(recorder.phase, &phase, DONE) &&
	    phase == RECORDING)
		ask(FINISH);
	hw_say_pending();
	errno = saved_errno;
	return 0;
}

/* A signal handler may have interrupted a change to the tables, and no scan may see that. */
static int call_for_scan(int (*work)(void))
{
	return hw_thread.busy || hw_thread.resizing ? work() : hw_halt_aside(work);
}

void hw_recorder_finish(void)
{
	if (recorder.pid == getpid())
		call_for_scan(finish);
}

static int request_scan(void)
{
	static const int errors[HW_SCAN_OUTCOMES] = {
		[HW_SCAN_THREAD_UNSEEN] = -EAGAIN, [HW_SCAN_BLOCKS_UNSEEN] = -EAGAIN,
		[HW_SCAN_NOT_STOPPED] = -EAGAIN,   [HW_SCAN_TOO_LONG] = -ETIMEDOUT,
		[HW_SCAN_NO_MEMORY] = -ENOMEM,     [HW_SCAN_NO_ACCESS] = -EACCES,
		[HW_SCAN_NO_ROOM] = -ENOSPC,
	};
	int saved_errno = errno, error = -ENODATA;

	if (hw_lock(&recorder.control)) {
		if (!ask(BEGIN | SCAN))
			error = -ETIMEDOUT;
		else if (HW_LOAD(hw_tracking))
			error = errors[recorder.scan_outcome];
		hw_unlock(&recorder.control);
	}
	errno = saved_errno;
	return error;
}

int hw_recorder_scan(void)
{
	if (!HW_LOAD(hw_tracking) || !is_running_here())
		return -ENODATA;
	return hw_settings.scan ? call_for_scan(request_scan) : -ENOTSUP;
}

bool hw_recorder_is_recording(void)
{
	return HW_LOAD(recorder.phase) == RECORDING && is_running_here();
}

void hw_recorder_snapshot(void)
{
	int saved_errno = errno;

	if (hw_recorder_is_recording())
		ask(SNAPSHOT);
	errno = saved_errno;
}

int64_t hw_recorder_whole_snapshot(int64_t ledger[HW_TERMS])
{
	int saved_errno = errno;
	int64_t rss_bytes = -ENODATA;

	if (HW_LOAD(hw_tracking) && is_running_here() && hw_lock(&recorder.control)) {
		if (!ask(BEGIN | WHOLE_SNAPSHOT)) {
			rss_bytes = -ETIMEDOUT;
		} else if (HW_LOAD(hw_tracking)) {
			memcpy(ledger, recorder.ledger, sizeof recorder.ledger);
			rss_bytes = recorder.rss_bytes;
		}
		hw_unlock(&recorder.control);
	}
	errno = saved_errno;
	return rss_bytes;
}

bool hw_recorder_step_aside(void)
{
	int saved_errno = errno, cancel_state;
	clockid_t clock;
	struct timespec unused;

	if (!is_running_here() || !hw_lock(&recorder.control))
		return false;
	pthread_getcpuclockid(recorder.handle, &clock);
	bool left = ask(LEAVE);
	if (left) {
		HW_STORE(recorder.running, false);
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		pthread_join(recorder.handle, NULL);
		pthread_setcancelstate(cancel_state, NULL);
		/* The join returns a moment before the kernel lets go of the thread, and of its
		 * clock. */
		for (int naps = 0; naps < 10000 && clock_gettime(clock, &unused) == 0; naps++)
			hw_sleep_ns(HW_MS / 10);
		hw_sleep_ns(HW_MS / 10);
	} else {
		hw_stop("the recorder did not step aside in time; recording stopped");
		hw_unlock(&recorder.control);
	}
	errno = saved_errno;
	return left;
}

void hw_recorder_step_back(void)
{
	int saved_errno = errno;

	if (recorder.phase != DONE)
		launch(recorder.phase == RECORDING ? BEGIN : 0);
	hw_recorder_await_start();
	hw_unlock(&recorder.control);
	errno = saved_errno;
}

void hw_recorder_follow_credentials(bool loses_access)
{
	int saved_errno = errno;
	bool is_root = geteuid() == 0;

	/* Others rarely have capabilities, and may have a seccomp filter that forbids asking. */
	if ((is_root || recorder.was_root) && is_running_here() && hw_lock(&recorder.control)) {
		recorder.was_root = true;
		hw_credentials_read(&recorder.credentials);
		ask(loses_access && is_root ? BEGIN | ADOPT_CREDENTIALS : ADOPT_CREDENTIALS);
		hw_unlock(&recorder.control);
	}
	errno = saved_errno;
}
