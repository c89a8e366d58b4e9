/* Calls that end the process, or change what its addresses mean. */
#include <stdlib.h>
#include <unistd.h>

#include "alloc/channel/requests.h"
#include "alloc/entry/diversions.h"
#include "alloc/entry/next.h"
#include "alloc/scan/scan.h"
#include "alloc/stack/frames.h"

HW_DECLARE_NEXT(dlclose)
HW_DECLARE_NEXT(_exit)
HW_DECLARE_NEXT(daemon)

HW_EXPORT int dlclose(void *handle)
{
	hw_scan_unload_begin();
	hw_frames_change_begin();
	int result = next_dlclose()(handle);
	hw_frames_change_end();
	hw_scan_unload_end();
	return result;
}

HW_EXPORT void _exit(int status)
{
	hw_requests_note_status(status);
	hw_request_end();
	next__exit()(status);
	__builtin_unreachable();
}

HW_EXPORT void _Exit(int status) __attribute__((alias("_exit"), nothrow, leaf));

/* Its parent leaves through an _exit inside libc, which we do not see. */
HW_EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	hw_thread.daemonising = true;
	int result = next_daemon()(keep_directory, keep_descriptors);
	hw_thread.daemonising = false;
	return result;
}

HW_DIVERT_LATE(dlclose);
