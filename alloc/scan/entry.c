/* heapwhy_scan, and the timed waits whose deadline the kernel does not keep across our signal. */
#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/entry/next.h"
#include "alloc/heapwhy.h"
#include "alloc/scan/restart.h"
#include "alloc/scan/schedule.h"

/* Longer waits are as good as endless, and would overflow. */
#define LONGEST_WAIT_SECONDS (INT64_C(1) << 32)

HW_DECLARE_NEXT(epoll_wait)
HW_DECLARE_NEXT(epoll_pwait)
HW_DECLARE_NEXT(sigtimedwait)

HW_EXPORT int heapwhy_scan(void)
{
	int saved_errno = errno, error = hw_scan_now(HW_SCAN_ON_REQUEST, HW_REQUEST_SNAPSHOT);

	errno = saved_errno;
	return error;
}

struct wait {
	int64_t start_ns, length_ns, left_ns;
	int saved_errno;
	bool is_nested; /* in a handler that interrupted another */
};

static struct wait begin_wait(int64_t length_ns)
{
	HW_STORE(hw_restart_is_callers, false);
	return (struct wait){ hw_now_ns(), length_ns, length_ns, errno,
			      HW_SWAP(hw_restart_has_caller, true) };
}

static bool goes_on(struct wait *wait, int result)
{
	if (result >= 0 || errno != EINTR || !HW_SWAP(hw_restart_is_callers, false)) {
		HW_STORE(hw_restart_has_caller, wait->is_nested);
		return false;
	}
	wait->left_ns = MAX(wait->length_ns - (hw_now_ns() - wait->start_ns), 0);
	errno = wait->saved_errno;
	return true;
}

static int left_ms(const struct wait *wait)
{
	return (int)howmany(wait->left_ns, HW_MS);
}

HW_EXPORT int epoll_wait(int file, struct epoll_event *events, int most, int timeout_ms)
{
	if (!hw_settings.scan || timeout_ms <= 0)
		return next_epoll_wait()(file, events, most, timeout_ms);

	struct wait wait = begin_wait(timeout_ms * HW_MS);
	int result;
	do
		result = next_epoll_wait()(file, events, most, left_ms(&wait));
	while (goes_on(&wait, result));
	return result;
}

HW_EXPORT int epoll_pwait(int file, struct epoll_event *events, int most, int timeout_ms,
			  const sigset_t *mask)
{
	if (!hw_settings.scan || timeout_ms <= 0)
		return next_epoll_pwait()(file, events, most, timeout_ms, mask);

	struct wait wait = begin_wait(timeout_ms * HW_MS);
	int result;
	do
		result = next_epoll_pwait()(file, events, most, left_ms(&wait), mask);
	while (goes_on(&wait, result));
	return result;
}

HW_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
	if (!hw_settings.scan)
		return next_sigtimedwait()(set, info, timeout);

	struct wait wait = begin_wait(0);
	int result = next_sigtimedwait()(set, info, timeout);
	/* Only a timeout that the kernel has accepted is read. */
	if (result < 0 && errno == EINTR && timeout)
		wait.length_ns =
			MIN(timeout->tv_sec, LONGEST_WAIT_SECONDS) * HW_SECOND + timeout->tv_nsec;
	while (goes_on(&wait, result))
		result = next_sigtimedwait()(
			set, info,
			&(struct timespec){ wait.left_ns / HW_SECOND, wait.left_ns % HW_SECOND });
	return result;
}
