#include "tools/target/injection.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/format/channel.h"
#include "tools/cli.h"
#include "tools/target/seccomp.h"

#define STUB_BYTES ((size_t)(hw_stub_end - hw_stub))
#define SYSCALL_STOP (SIGTRAP | 0x80)
/* setuid() waits for every thread to take this one, and holds a lock that dlopen needs. */
#define SETXID_SIGNAL 33
#define STOP_PATIENCE_NS (5 * HW_SECOND)
/* A running thread may be half way through a large write, so one that waits is better. */
#define WAITERS_FIRST_NS (100 * HW_MS)
#define PARENTS_LAST_NS (400 * HW_MS)
/* A wait that is begun again loses up to a few ms of its timeout, so that is done seldom. */
#define CUTS_APART_NS (100 * HW_MS)
#define MOST_GLOBAL_BYTES 16384

static void fail(struct hw_injection *injection, char *problem)
{
	if (injection->problem)
		free(problem);
	else
		injection->problem = problem;
}

static bool poke(const struct hw_injection *injection, uintptr_t address, const void *bytes,
		 size_t count)
{
	return pwrite(injection->memory, bytes, count, (off_t)address) == (ssize_t)count;
}

/* Returns its status as from wait(), or -1 if it has ended or does not stop. */
static int await_stop(struct hw_injection *injection)
{
	int64_t deadline_ns = hw_now_ns() + STOP_PATIENCE_NS;
	sigset_t child;
	int status = 0;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	for (pid_t found; (found = waitpid(injection->tid, &status, __WALL | WNOHANG)) <= 0;) {
		if (found < 0)
			return -1;
		if (hw_now_ns() > deadline_ns) {
			fail(injection, hw_format("its thread %d does not answer", injection->tid));
			return -1;
		}
		sigtimedwait(&child, NULL, &(struct timespec){ 0, 20 * HW_MS });
	}
	return WIFSTOPPED(status) ? status : -1;
}

/* The signal that it was about to take, or 0. */
static long signal_in(int status)
{
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

static void release(struct hw_injection *injection, long signal, bool is_from_stub)
{
	struct hw_tracee tracee = hw_blocking_resume(&injection->blocking, injection->tracee);

	/* The handler would have failed the call without us. */
	if (signal && tracee.state == HW_CALL_WAS_CUT_SHORT &&
	    hw_thread_catches(injection->tid, (int)signal))
		tracee.state = HW_IN_NO_CALL;
	hw_tracee_restore(&tracee, is_from_stub);
	ptrace(PTRACE_DETACH, injection->tid, NULL, signal);
	injection->is_borrowed = false;
}

/* Lets the stub run until it asks for a call, which returns true; or until it is done. */
static bool run_stub(struct hw_injection *injection)
{
	struct __ptrace_syscall_info now;
	int status;

	for (long signal = 0;
	     ptrace(PTRACE_SYSCALL, injection->tid, NULL, signal) == 0 &&
	     (status = await_stop(injection)) >= 0 &&
	     ptrace(PTRACE_GET_SYSCALL_INFO, injection->tid, sizeof now, &now) > 0;) {
		uintptr_t place = now.instruction_pointer - injection->stub;

		signal = signal_in(status);
		if (now.op == PTRACE_SYSCALL_INFO_ENTRY &&
		    place == (uintptr_t)(hw_stub_asked - hw_stub)) {
			hw_tracee_take_answer(&injection->tracee, &injection->result,
					      &injection->scratch);
			return true;
		}

		/* So that the kernel decides, as ever, what a signal does to the call that waits.
		 */
		bool is_done = now.op == PTRACE_SYSCALL_INFO_EXIT &&
			       place == (uintptr_t)(hw_stub_done - hw_stub);
		if (is_done || (signal && place < (uintptr_t)(hw_stub_masked - hw_stub))) {
			release(injection, signal, is_done);
			return false;
		}
	}
	fail(injection, hw_format("it has ended"));
	return injection->is_borrowed = false;
}

static uintptr_t libc_symbol(const struct hw_injection *injection, const char *name)
{
	const struct hw_linkage *linkage = &injection->target->linkage;

	return hw_image_symbol(linkage->memory, linkage->libc, name, NULL);
}

static bool enter_stub(struct hw_injection *injection)
{
	struct hw_tracee tracee = hw_blocking_resume(&injection->blocking, injection->tracee);
	const struct hw_stub_frame frame = {
		.blocked = ~(UINT64_C(1) << (SETXID_SIGNAL - 1)),
		.find_errno = libc_symbol(injection, "__errno_location"),
		.try_lock = libc_symbol(injection, "pthread_mutex_trylock"),
		.unlock = libc_symbol(injection, "pthread_mutex_unlock"),
		.lock = injection->loaders_lock,
	};
	bool has_entered = frame.find_errno && frame.try_lock && frame.unlock &&
			   poke(injection, injection->stub, hw_stub, STUB_BYTES) &&
			   hw_tracee_enter_stub(&tracee, injection->stub, &frame);

	injection->tracee.frame = tracee.frame;
	return has_entered;
}

static bool stop(struct hw_injection *injection)
{
	if (ptrace(PTRACE_SEIZE, injection->tid, NULL, PTRACE_O_TRACESYSGOOD) != 0) {
		uint64_t tracer = hw_thread_status(injection->tid, "TracerPid:");

		if (tracer)
			fail(injection, hw_format("process %d is tracing it", (int)tracer));
		else if (errno == EPERM && hw_thread_status(injection->tid, "VmSize:"))
			fail(injection, hw_target_missing_right(injection->target));
		return false;
	}
	ptrace(PTRACE_INTERRUPT, injection->tid, NULL, NULL);

	int status = await_stop(injection);
	if (status < 0 ||
	    !hw_blocking_take(&injection->blocking, &injection->tracee, injection->tid))
		return false;
	if (status >> 8 != (PTRACE_EVENT_STOP << 8 | SIGTRAP)) {
		release(injection, signal_in(status), false);
		return false;
	}
	return true;
}

static bool borrow(struct hw_injection *injection, const struct hw_moments *moments)
{
	if (!stop(injection))
		return false;
	if (!injection->is_vouched_for)
		injection->problem = hw_seccomp_objection(injection->target->pid, injection->tid);
	injection->is_vouched_for = true;
	if (injection->problem ||
	    !hw_moment_is_safe(moments, injection->tid,
			       hw_blocking_was_waiting(&injection->tracee)) ||
	    !enter_stub(injection)) {
		release(injection, 0, false);
		return false;
	}
	return injection->is_borrowed = run_stub(injection);
}

/* A lock that is held has a 1 in other fields too, but its list is always empty. */
static bool is_recursive(const pthread_mutex_t *lock)
{
	return lock->__data.__kind == PTHREAD_MUTEX_RECURSIVE && !lock->__data.__list.__prev &&
	       !lock->__data.__list.__next;
}

/* Of the loader's variables, its three locks are the only recursive ones in a row. */
static uintptr_t find_loaders_lock(const struct hw_linkage *linkage)
{
	static uint64_t words[MOST_GLOBAL_BYTES / sizeof(uint64_t)];
	uint64_t bytes = 0;
	uintptr_t start = hw_image_symbol(linkage->memory, linkage->loader, "_rtld_global", &bytes);
	pthread_mutex_t locks[3];

	if (bytes > sizeof words || !hw_image_peek(linkage->memory, start, words, bytes))
		return 0;
	for (size_t at = 0; at + sizeof locks <= bytes; at += sizeof *words) {
		memcpy(locks, &words[at / sizeof *words], sizeof locks);
		if (is_recursive(locks) && is_recursive(locks + 1) && is_recursive(locks + 2))
			return start + at;
	}
	return 0;
}

/* The padding after the code of an object that is never unloaded. */
static uintptr_t find_room(const struct hw_linkage *linkage)
{
	for (const struct hw_loaded *object = linkage->loader; object >= linkage->objects;
	     object--) {
		uintptr_t start, end;

		if (hw_image_segment(linkage->memory, object->bias, PT_LOAD, PF_X, &start, &end) &&
		    roundup(end, HW_PAGE_BYTES) - roundup(end, sizeof(uint32_t)) >= STUB_BYTES)
			return roundup(end, sizeof(uint32_t));
	}
	return 0;
}

/*
 * Signals from outside are offered to the leader first, and SIGCHLD to the child's parent. While
 * that thread is traced, even an ignored one wakes another, which may then get EINTR.
 */
static bool is_offered_signals(const struct hw_target *target, int tid)
{
	char path[64], first;

	sprintf(path, "/proc/%d/task/%d/children", target->pid, tid);

	int children = open(path, O_RDONLY | O_CLOEXEC);
	bool has_any = read(children, &first, 1) == 1;
	close(children);
	return has_any || tid == target->pid;
}

static bool try_threads(struct hw_injection *injection, const struct hw_moments *moments,
			int64_t tried_ns, int64_t deadline_ns)
{
	enum hw_activity worst = tried_ns > WAITERS_FIRST_NS ? HW_RUNNING : HW_WAITING;
	int *threads = hw_target_threads(injection->target->pid);
	bool may_cut = hw_now_ns() >= injection->next_cut_ns;

	if (!*threads)
		fail(injection, hw_format("it has ended"));
	for (const int *tid = threads;
	     *tid && !injection->is_borrowed && !injection->problem && hw_now_ns() < deadline_ns;
	     tid++) {
		if (threads[1] && tried_ns < PARENTS_LAST_NS &&
		    is_offered_signals(injection->target, *tid))
			continue;
		injection->tid = *tid;
		injection->blocking = hw_blocking_look(injection->target->pid, *tid);

		bool cuts = injection->blocking.since_ns;
		if (injection->blocking.activity > worst || (cuts && !may_cut))
			continue;
		borrow(injection, moments);
		if (cuts)
			injection->next_cut_ns = hw_now_ns() + CUTS_APART_NS;
	}
	free(threads);
	return injection->is_borrowed;
}

bool hw_injection_begin(struct hw_injection *injection, const struct hw_target *target,
			int64_t patience_ns)
{
	int64_t start_ns = hw_now_ns(), deadline_ns = start_ns + patience_ns;
	struct hw_moments moments;

	*injection =
		(struct hw_injection){ target, .loaders_lock = find_loaders_lock(&target->linkage),
				       .memory = hw_target_file(target, "mem", O_RDWR),
				       .stub = find_room(&target->linkage) };
	if (!hw_moments_open(&moments, target))
		fail(injection, hw_format("its stacks cannot be read"));
	if (!injection->loaders_lock || !injection->stub)
		fail(injection, hw_format("its loader is not laid out as heapwhy expects"));
	for (int64_t now_ns = start_ns;
	     !injection->problem &&
	     !try_threads(injection, &moments, now_ns - start_ns, deadline_ns);
	     now_ns = hw_now_ns()) {
		struct timespec rest =
			hw_timespec_of(MIN(hw_now_ns() - now_ns + HW_MS / 2, 100 * HW_MS));

		if (hw_now_ns() > deadline_ns)
			fail(injection, hw_format("no thread of it came to a safe moment in %d s, "
						  "so it was left untouched",
						  (int)(patience_ns / HW_SECOND)));
		nanosleep(&rest, NULL);
	}
	hw_moments_close(&moments);
	return injection->is_borrowed;
}

uint64_t hw_injection_call(struct hw_injection *injection, uintptr_t function, uint64_t first,
			   uint64_t second)
{
	uintptr_t at = injection->tracee.frame + offsetof(struct hw_stub_frame, function);

	return injection->is_borrowed && function &&
			       poke(injection, at + sizeof function, (uint64_t[]){ first, second },
				    2 * sizeof first) &&
			       poke(injection, at, &function, sizeof function) &&
			       run_stub(injection)
		       ? injection->result
		       : 0;
}

uintptr_t hw_injection_put(const struct hw_injection *injection, const void *bytes, size_t count)
{
	if (injection->is_borrowed)
		poke(injection, injection->scratch, bytes, count);
	return injection->scratch;
}

void hw_injection_end(struct hw_injection *injection)
{
	if (injection->is_borrowed)
		run_stub(injection);
	close(injection->memory);
}
