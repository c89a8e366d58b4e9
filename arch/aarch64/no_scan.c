/* In place of alloc/scan/. The settings refuse `scan` on this processor. */
#include <errno.h>

#include "alloc/base/state.h"
#include "alloc/heapwhy.h"
#include "alloc/scan/scan.h"
#include "alloc/scan/schedule.h"

HW_EXPORT int heapwhy_scan(void)
{
	return HW_LOAD(hw_tracking) ? -ENOTSUP : -ENODATA;
}

int hw_scan_now(enum hw_scan_occasion occasion, unsigned requests)
{
	(void)occasion, (void)requests;
	return heapwhy_scan();
}

int64_t hw_scan_runtime(void (*scan)(void *context), void *context)
{
	(void)scan, (void)context;
	return 0;
}

void hw_scan_if_due(int64_t age_ns)
{
	(void)age_ns;
}

void hw_scan_prepare(void)
{
}

void hw_scan_after_fork(void)
{
}

void hw_scan_unload_begin(void)
{
}

void hw_scan_unload_end(void)
{
}
