#include "alloc/python/ending.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "alloc/base/state.h"
#include "alloc/channel/requests.h"
#include "alloc/python/interpreter.h"
#include "alloc/stack/frames.h"
#include "alloc/stack/walk.h"

/* A program that embeds Python may finalize it and run on, but not beneath one of these. */
HW_SLOW bool is_beneath_main(void)
{
	struct hw_trace trace;
	Dl_info symbol;

	hw_enter_tables();
	hw_walk(HW_CALLER(), &trace);
	hw_leave_tables();
	for (uint32_t i = trace.depth; i-- > 0;)
		if (dladdr(hw_pointer(hw_frames_at(trace.frames[i])->key - 1), &symbol) &&
		    symbol.dli_sname &&
		    (strcmp(symbol.dli_sname, "Py_BytesMain") == 0 ||
		     strcmp(symbol.dli_sname, "Py_RunMain") == 0))
			return true;
	return false;
}

void hw_python_end_if_exiting(void)
{
	static bool has_looked;
	int saved_errno = errno;

	if (hw_python.is_finalizing() && !hw_thread.busy && HW_LOAD(hw_tracking) &&
	    !HW_SWAP(has_looked, true) && is_beneath_main())
		hw_request_last();
	errno = saved_errno;
}
