#include "stats/runtimes.h"

#include <fnmatch.h>
#include <string.h>

/* Go asks for its heap at this address. */
#define GO_HEAP_START UINT64_C(0xc000000000)
#define GO_HEAP_BYTES (UINT64_C(1) << 37)

enum hw_runtime hw_runtime_of(const char *module, const char *function, uint64_t address)
{
	static const char *const modules[HW_RUNTIMES] = {
		[HW_CPYTHON] = "?(lib)python?([0-9]*|.so*)",
		[HW_V8] = "@(node|nodejs|libnode.so*|libv8*|electron|deno)",
		[HW_JVM] = "@(libjvm.so|libj9*.so)",
		[HW_RUBY] = "?(lib)ruby?([-.0-9]*)",
		[HW_PHP] = "?(lib)php?([-.0-9]*)",
		[HW_DOTNET] = "libcoreclr.so",
		[HW_PERL] = "?(lib)perl?([.0-9]*)",
		[HW_LUA] = "?(lib)lua?(jit)?([-.0-9]*)",
	};

	if (address - GO_HEAP_START < GO_HEAP_BYTES ||
	    (function && strcmp(function, "x_cgo_mmap") == 0))
		return HW_GO;
	for (enum hw_runtime runtime = HW_CPYTHON; module && runtime < HW_RUNTIMES; runtime++)
		if (fnmatch(modules[runtime], module, FNM_EXTMATCH) == 0)
			return runtime;
	return HW_NO_RUNTIME;
}

/* V8 neither counts references nor publishes counters, so it is not among the facts. */
enum hw_runtime hw_runtime_of_heaps(const struct hw_recording *recording)
{
	return recording->facts[HW_FACT_RUNTIME] % HW_RUNTIMES ?: HW_V8;
}

enum hw_runtime hw_unread_runtime_of(const struct hw_recording *recording)
{
	enum hw_runtime runtime = hw_runtime_of(recording->program, NULL, 0);
	enum hw_arrival arrival = hw_recording_arrival(recording);

	if (strcmp(hw_allocator_name(recording), HW_GO_ALLOCATOR) == 0)
		return HW_GO;
	/* V8 is sampled only from its start. */
	return arrival == HW_WATCHED || (arrival == HW_ATTACHED && runtime == HW_V8)
		       ? runtime
		       : HW_NO_RUNTIME;
}
