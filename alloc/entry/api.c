/* heapwhy.h's calls. */
#include <config.h>
#include <errno.h>
#include <sys/param.h>

#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/journal.h"
#include "alloc/channel/requests.h"
#include "alloc/heapwhy.h"
#include "alloc/isolation/isolation.h"
#include "alloc/sampling/labels.h"
#include "alloc/sampling/sampler.h"

/* So many marks get a snapshot of their own. A program that marks more often is not held up. */
#define AWAITED_MARKS 32
#define AWAITED_MARKS_A_SECOND 4
#define LEDGER_TRIES 500

_Static_assert(sizeof(struct heapwhy_ledger) == (1 + HW_TERMS) * sizeof(int64_t),
	       "the struct is RSS and then the terms, in order");

HW_EXPORT const char *heapwhy_version(void)
{
	return PACKAGE_VERSION;
}

HW_EXPORT const char *heapwhy_label(const char *label)
{
	uint16_t before = hw_thread.label;
	int saved_errno = errno;

	hw_thread.label = HW_LOAD(hw_tracking) ? hw_labels_intern(label) : 0;
	errno = saved_errno;
	return before ? hw_labels_at(before)->text : NULL;
}

HW_EXPORT void heapwhy_mark(const char *name)
{
	static int64_t awaited_count;
	static bool warned;
	int saved_errno = errno;

	if (!name || !*name || !HW_LOAD(hw_tracking))
		return;

	bool awaited = HW_LOAD(awaited_count) <
			       AWAITED_MARKS + AWAITED_MARKS_A_SECOND *
						       (hw_now_ns() - hw_sampler_origin_ns) /
						       HW_SECOND &&
		       hw_requests_are_served();
	if (!hw_journal_mark(name, awaited)) {
		if (!HW_SWAP(warned, true))
			hw_say("there are too many marks to record them all; some are left out");
	} else if (awaited) {
		HW_ADD(awaited_count, 1);
		hw_request(HW_REQUEST_SNAPSHOT);
	}
	errno = saved_errno;
}

HW_EXPORT void heapwhy_count_operations(uint64_t count)
{
	uint64_t stripe = (uintptr_t)&hw_thread * UINT64_C(0x9e3779b97f4a7c15) >>
			  (64 - HW_OPERATION_STRIPE_BITS);

	if (HW_LOAD(hw_tracking))
		HW_ADD(hw_channel->operations[stripe].count, count);
}

HW_EXPORT int heapwhy_snapshot(void)
{
	struct heapwhy_ledger unused;

	return heapwhy_read_ledger(&unused);
}

HW_EXPORT int heapwhy_read_ledger(struct heapwhy_ledger *ledger)
{
	if (!ledger)
		return -EINVAL;
	*ledger = (struct heapwhy_ledger){ 0 };

	int error = hw_request(HW_REQUEST_SNAPSHOT | HW_REQUEST_LEDGER);
	if (error || !HW_LOAD(hw_tracking))
		return error ?: -ENODATA;
	/* Another thread's request may be answered meanwhile, and terms from two do not add up. */
	for (int tries = 0; tries < LEDGER_TRIES; tries++) {
		uint32_t version = HW_LOAD(hw_channel->ledger_version);

		memcpy(ledger, hw_channel->ledger, sizeof *ledger);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (version % 2 == 0 && version == HW_LOAD(hw_channel->ledger_version))
			return 0;
		hw_sleep_ns(HW_MS);
	}
	return -ETIMEDOUT;
}

HW_EXPORT void heapwhy_pause(void)
{
	hw_sampler_pause(true);
}

HW_EXPORT void heapwhy_resume(void)
{
	hw_sampler_pause(false);
}

HW_EXPORT void heapwhy_isolate_begin(void)
{
	hw_isolation_begin();
}

HW_EXPORT void heapwhy_isolate_end(void)
{
	hw_isolation_end();
}
