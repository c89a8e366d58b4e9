#include "alloc/python/python.h"

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/family.h"
#include "alloc/python/arenas.h"
#include "alloc/python/interpreter.h"
#include "alloc/python/names.h"
#include "alloc/python/objects.h"
#include "alloc/python/stacks.h"
#include "alloc/sampling/sampler.h"

static void rename_trace(struct hw_trace *trace, size_t size, unsigned door)
{
	(void)size;
	hw_enter_tables();
	hw_python_rename(trace, door);
	hw_leave_tables();
}

/* The interpreter's state may be freed as it ends, but not while this thread has the GIL. */
static bool is_collecting(void)
{
	const char *state =
		!hw_python.is_finalizing() && PyGILState_Check() ? PyInterpreterState_Main() : NULL;

	return state && *(const int *)(state + hw_python.layout->collecting) == 1;
}

void hw_python_start(void)
{
	static const struct hw_runtime_hooks runtime = { rename_trace, hw_python_arenas_after_fork,
							 is_collecting };

	if (!PyMem_SetAllocator || !PyMem_GetAllocator || !Py_GetVersion)
		return;

	const char *problem = hw_python_inspect();
	if (problem) {
		if (!hw_role.is_child && !hw_is_late_copy())
			hw_say("Python's frames and objects are not recorded, because %s", problem);
		return;
	}
	hw_channel->facts[HW_FACT_RUNTIME] = HW_CPYTHON;
	hw_python_names_init();
	HW_STORE(hw_sampler_runtime, &runtime);
	/* A scan takes every sample for one of malloc's blocks, and the arenas for roots. */
	if (hw_settings.scan)
		return;
	hw_python_arenas_switch(true);
	hw_python_objects_switch(true);
}

void hw_python_stop(void)
{
	if (!hw_python.layout)
		return;
	hw_python_objects_switch(false);
	hw_python_arenas_switch(false);
}
