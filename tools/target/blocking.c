#include "tools/target/blocking.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "stats/format/clock.h"
#include "stats/format/lines.h"
#include "stats/format/process.h"
#include "tools/target/target.h"

/* A wait whose timeout cannot be shortened is begun again only if it has lasted less than this. */
#define FRESH_NS (3 * HW_MS)

enum timeout {
	OCCUPIES, /* it is no wait, or may have done part of its work */
	KEPT,     /* by the kernel, or there is none */
	IN_MILLISECONDS,
	OF_FILE,
	FORGOTTEN
};

static enum timeout timeout_of(const struct hw_system_call *call)
{
	const unsigned long long *arguments = call->arguments;
	long number = call->number;

	switch (number) {
#ifdef SYS_poll /* newer processors have only the successors of these */
	case SYS_epoll_wait:
		return (int)arguments[3] < 0 ? KEPT : IN_MILLISECONDS;
	case SYS_poll:
	case SYS_select:
	case SYS_pause:
#endif
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_rt_sigsuspend:
	case SYS_wait4:
	case SYS_waitid:
	case SYS_restart_syscall:
		return KEPT;
	case SYS_futex: /* a lock that malloc takes is waited for by plain FUTEX_WAIT */
		return (arguments[1] & (unsigned)FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET ? KEPT
										      : OCCUPIES;
	case SYS_epoll_pwait:
		return (int)arguments[3] < 0 ? KEPT : IN_MILLISECONDS;
	case SYS_epoll_pwait2:
		return arguments[3] ? FORGOTTEN : KEPT;
	case SYS_rt_sigtimedwait:
		return arguments[2] ? FORGOTTEN : KEPT;
	case SYS_recvfrom:
	case SYS_recvmsg:
		return arguments[number == SYS_recvfrom ? 3 : 2] & MSG_WAITALL ? OCCUPIES : OF_FILE;
	case SYS_read:
	case SYS_readv:
	case SYS_accept:
	case SYS_accept4:
		return OF_FILE;
	default:
		return OCCUPIES;
	}
}

static bool may_time_out(int pid, int descriptor)
{
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0),
	    file = (int)syscall(SYS_pidfd_getfd, pidfd, descriptor, 0);
	struct timeval timeout = { 0, 0 };
	struct termios terminal;
	struct stat status;
	/* A driver may have a timeout of its own, as a terminal has in VTIME. */
	bool is_timed_device = fstat(file, &status) == 0 && S_ISCHR(status.st_mode) &&
			       (tcgetattr(file, &terminal) != 0 ||
				(!(terminal.c_lflag & ICANON) && terminal.c_cc[VTIME]));

	getsockopt(file, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){ sizeof timeout });
	close(file);
	close(pidfd);
	return file < 0 || is_timed_device || timeout.tv_sec || timeout.tv_usec;
}

static void take_last_run(void *ms, char *line)
{
	if (strncmp(line, "se.exec_start", 13) == 0 && strchr(line, ':'))
		*(double *)ms = strtod(strchr(line, ':') + 1, NULL);
}

/* On the scheduler's clock, which each processor has its own of. */
static double last_run_ms(int tid)
{
	char path[32];
	double ms = 0;

	sprintf(path, "/proc/%d/sched", tid);
	hw_lines_read_path(path, take_last_run, &ms);
	return ms;
}

/* 0 if it is not known. */
static int64_t asleep_since_ns(int tid)
{
	cpu_set_t own, its;

	CPU_ZERO(&its);
	CPU_SET((size_t)hw_process_of(tid).processor, &its);
	if (sched_getaffinity(0, sizeof own, &own) != 0 ||
	    sched_setaffinity(0, sizeof its, &its) != 0)
		return 0;
	sched_yield();

	double now_ms = last_run_ms(gettid()), then_ms = last_run_ms(tid);
	int64_t now_ns = hw_now_ns();
	sched_setaffinity(0, sizeof own, &own);
	return then_ms > 0 ? now_ns - (int64_t)(MAX(now_ms - then_ms, 0) * HW_MS) : 0;
}

static void take_call(void *context, char *line)
{
	struct hw_blocking *blocking = context;

	if (strcmp(line, "running") == 0) {
		blocking->activity = HW_RUNNING;
		return;
	}
	blocking->call.number = strtol(line, &line, 10);
	for (size_t i = 0; i < 4; i++)
		blocking->call.arguments[i] = strtoull(line, &line, 16);
}

struct hw_blocking hw_blocking_look(int pid, int tid)
{
	struct hw_blocking blocking = {
		.activity = HW_OCCUPIED,
		.switches = hw_thread_status(tid, "voluntary_ctxt_switches:"),
		.call.number = -1,
	};
	char path[32];

	sprintf(path, "/proc/%d/syscall", tid);
	hw_lines_read_path(path, take_call, &blocking);

	enum timeout timeout = timeout_of(&blocking.call);
	if (timeout == OF_FILE)
		timeout = may_time_out(pid, (int)*blocking.call.arguments) ? FORGOTTEN : KEPT;
	if (timeout > KEPT)
		blocking.since_ns = asleep_since_ns(tid);
	if (timeout == KEPT || (blocking.since_ns && (timeout == IN_MILLISECONDS ||
						      hw_now_ns() - blocking.since_ns < FRESH_NS)))
		blocking.activity = HW_WAITING;
	return blocking;
}

bool hw_blocking_take(struct hw_blocking *blocking, struct hw_tracee *tracee, int tid)
{
	bool has_woken = hw_thread_status(tid, "voluntary_ctxt_switches:") > blocking->switches + 1;

	if (!blocking->since_ns || has_woken)
		blocking->since_ns = hw_now_ns();
	if (!hw_tracee_read(tracee, tid, &blocking->call, has_woken))
		return false;
	/* These two have done their work, or begun it, even when they fail so. */
	if (tracee->state == HW_CALL_WAS_CUT_SHORT &&
	    (tracee->call.number == SYS_close || tracee->call.number == SYS_connect))
		tracee->state = HW_IN_NO_CALL;
	/* At once, in case we are killed. */
	hw_tracee_restore(tracee, false);
	return true;
}

bool hw_blocking_was_waiting(const struct hw_tracee *tracee)
{
	return tracee->state != HW_IN_NO_CALL && timeout_of(&tracee->call) != OCCUPIES;
}

struct hw_tracee hw_blocking_resume(const struct hw_blocking *blocking, struct hw_tracee tracee)
{
	unsigned long long *timeout = &tracee.call.arguments[3];

	if (tracee.state == HW_CALL_WAS_CUT_SHORT && timeout_of(&tracee.call) == IN_MILLISECONDS)
		*timeout = (unsigned)MAX((int)*timeout - (hw_now_ns() - blocking->since_ns) / HW_MS,
					 0);
	return tracee;
}
