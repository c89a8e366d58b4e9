/* heapwhy.h's calls. */
#include <config.h>
#include <errno.h>
#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/heapwhy.h"
#include "alloc/isolation/isolation.h"
#include "alloc/recorder/notices.h"
#include "alloc/recorder/thread.h"
#include "alloc/sampling/labels.h"
#include "alloc/sampling/sampler.h"

/* So many marks get a snapshot of their own. A program that marks more often is not held up. */
#define AWAITED_MARKS 32
#define AWAITED_MARKS_A_SECOND 4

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
		       hw_recorder_is_recording();
	if (!hw_notices_mark(name, awaited)) {
		if (!HW_SWAP(warned, true))
			hw_say("there are too many marks to record them all; some are left out");
	} else if (awaited) {
		HW_ADD(awaited_count, 1);
		hw_recorder_snapshot();
	}
	errno = saved_errno;
}

HW_EXPORT void heapwhy_count_operations(uint64_t count)
{
	hw_notices_count_operations(count);
}

HW_EXPORT int heapwhy_snapshot(void)
{
	struct heapwhy_ledger unused;

	return heapwhy_read_ledger(&unused);
}

HW_EXPORT int heapwhy_read_ledger(struct heapwhy_ledger *ledger)
{
	int64_t figures[1 + HW_TERMS];

	if (!ledger)
		return -EINVAL;
	*ledger = (struct heapwhy_ledger){ 0 };
	figures[0] = hw_recorder_whole_snapshot(figures + 1);
	if (figures[0] < 0)
		return (int)figures[0];
	memcpy(ledger, figures, sizeof figures);
	return 0;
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
