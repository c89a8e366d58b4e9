#include "alloc/channel/requests.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/family.h"
#include "alloc/channel/readings.h"
#include "alloc/scan/schedule.h"

/* For a recorder to wake on a busy machine; and for one that has woken to do the work. */
#define WAKING_NS (500 * HW_MS)
/* The recorder can finish without us, with less detail. */
#define WAKING_AT_END_NS (200 * HW_MS)
#define WORKING_NS (5 * HW_SECOND)

/* The visit that the recorder had promised when it last failed to answer. */
static int64_t missed_visit_ns;

static bool is_ours(void)
{
	return HW_LOAD(hw_tracking) && hw_role.pid == getpid();
}

static bool is_stalled(void)
{
	int64_t visit_ns = HW_LOAD(hw_channel->next_visit_ns);

	return visit_ns &&
	       (visit_ns == HW_LOAD(missed_visit_ns) || hw_now_ns() - WORKING_NS > visit_ns);
}

bool hw_requests_are_served(void)
{
	return is_ours() && HW_LOAD(hw_channel->is_attended) && !is_stalled();
}

bool hw_requests_are_abandoned(int64_t now_ns)
{
	return hw_is_late_copy() && now_ns - WORKING_NS > HW_LOAD(hw_channel->next_visit_ns);
}

void hw_requests_heed_recorder(void)
{
	if (HW_LOAD(hw_channel->has_problem) && HW_SWAP(hw_channel->has_problem, 0))
		hw_say("%.*s", (int)sizeof hw_channel->problem, hw_channel->problem);
	if (hw_requests_are_abandoned(hw_now_ns()))
		HW_STORE(hw_channel->has_stopped, true);
	if (HW_LOAD(hw_channel->is_closed) || HW_LOAD(hw_channel->has_stopped))
		HW_STORE(hw_tracking, false);
}

static bool has_reached(uint32_t count, uint32_t number)
{
	return (int32_t)(count - number) >= 0;
}

static int await_answer(uint32_t number, int64_t waking_ns)
{
	for (int64_t start_ns = hw_now_ns();;) {
		uint32_t answered = HW_LOAD(hw_channel->answered);
		int64_t deadline_ns =
			start_ns +
			(has_reached(HW_LOAD(hw_channel->heard), number) ? WORKING_NS : waking_ns);

		if (has_reached(answered, number))
			return 0;
		if (HW_LOAD(hw_channel->is_closed))
			return -ENODATA;
		if (is_stalled() || hw_now_ns() >= deadline_ns) {
			HW_STORE(missed_visit_ns, HW_LOAD(hw_channel->next_visit_ns));
			return -ETIMEDOUT;
		}
		syscall(SYS_futex, &hw_channel->answered, FUTEX_WAIT_BITSET, answered,
			&(struct timespec){ deadline_ns / HW_SECOND, deadline_ns % HW_SECOND },
			NULL, FUTEX_BITSET_MATCH_ANY);
	}
}

int hw_request(unsigned requests)
{
	int saved_errno = errno;

	if (!is_ours())
		return -ENODATA;
	if (requests & HW_REQUEST_SNAPSHOT)
		hw_readings_take(requests & HW_REQUEST_LEDGER);
	HW_OR(hw_channel->requests, requests);
	uint32_t number = HW_ADD(hw_channel->asked, 1);
	hw_channel_ring();
	int error = await_answer(number, requests & HW_REQUEST_END ? WAKING_AT_END_NS : WAKING_NS);
	hw_requests_heed_recorder();
	errno = saved_errno;
	return error;
}

void hw_request_snapshot_soon(void)
{
	int saved_errno = errno;

	if (!hw_requests_are_served())
		return;
	HW_OR(hw_channel->requests, HW_REQUEST_SNAPSHOT);
	HW_ADD(hw_channel->asked, 1);
	hw_channel_ring();
	errno = saved_errno;
}

void hw_requests_note_status(int status)
{
	if (is_ours())
		HW_STORE(hw_channel->has_failed, (status & 0xff) != 0);
}

static const unsigned last = HW_REQUEST_SNAPSHOT | HW_REQUEST_LEDGER | HW_REQUEST_LAST;
static pid_t pid_at_last;

void hw_request_last(void)
{
	int saved_errno = errno;

	if (hw_role.pid != getpid() || !HW_LOAD(hw_tracking) ||
	    (hw_role.is_child && !HW_LOAD(hw_channel->is_attended)))
		return;
	if (hw_settings.scan)
		hw_scan_now(HW_SCAN_AT_EXIT, last);
	else
		hw_request(last);
	pid_at_last = hw_role.pid;
	errno = saved_errno;
}

void hw_request_end(void)
{
	/* A child of a raw clone may have no thread-local data, and so no errno. */
	if (hw_role.pid != getpid())
		return;

	int saved_errno = errno;
	if (HW_LOAD(hw_tracking) && hw_role.is_child && !HW_LOAD(hw_channel->is_attended)) {
		/* What a brief child did is read when it has gone. */
		HW_OR(hw_channel->requests, HW_REQUEST_END);
	} else if (pid_at_last == hw_role.pid) {
		hw_request(HW_REQUEST_END);
	} else if (!hw_settings.scan) {
		hw_request(last | HW_REQUEST_END);
	} else {
		hw_scan_now(HW_SCAN_AT_EXIT, last);
		hw_request(HW_REQUEST_END);
	}
	hw_say_pending();
	errno = saved_errno;
}
