/* The next step for a runtime that keeps a heap of its own. */
#include <fnmatch.h>

#include "stats/verdict/outside.h"

/* Go asks for its heap at this address. */
#define GO_HEAP_START UINT64_C(0xc000000000)
#define GO_HEAP_BYTES (UINT64_C(1) << 37)

static const struct hw_runtime go = {
	.name = "Go",
	.advice = "Take a heap profile with net/http/pprof and `go tool pprof`. GOMEMLIMIT makes "
		  "the collector work harder near a limit."
};

static const struct {
	const char *modules;
	struct hw_runtime runtime;
} runtimes[] = {
	{ "?(lib)python?([0-9]*|.so*)",
	  { .name = "CPython",
	    .advice = "Record again with PYTHONMALLOC=malloc, so that Python's small objects come "
		      "from malloc and are counted. `python -X tracemalloc` names their lines." } },
	{ "@(node|nodejs|libnode.so*|libv8*|electron|deno)",
	  { .name = "V8",
	    .is_v8 = true,
	    .advice = "Compare two heap snapshots (`node --heapsnapshot-signal=SIGUSR2`). "
		      "--max-old-space-size bounds the heap." } },
	{ "@(libjvm.so|libj9*.so)",
	  { .name = "the JVM",
	    .advice = "The JVM fills its heap up to -Xmx before it must collect, so set that below "
		      "the limit. `jcmd PID GC.class_histogram` shows what is live, and "
		      "-XX:NativeMemoryTracking=summary with `jcmd PID VM.native_memory` the "
		      "rest." } },
	{ "?(lib)ruby?([-.0-9]*)",
	  { .name = "Ruby",
	    .advice = "Watch GC.stat[:heap_live_slots], and compare two dumps from "
		      "ObjectSpace.dump_all." } },
	{ "?(lib)php?([-.0-9]*)",
	  { .name = "PHP",
	    .advice = "Record again with USE_ZEND_ALLOC=0, so that PHP's memory comes from malloc "
		      "and is counted." } },
	{ "libcoreclr.so",
	  { .name = ".NET",
	    .advice = "Compare two dumps from dotnet-gcdump. DOTNET_GCHeapHardLimit bounds the "
		      "heap." } },
};

const struct hw_runtime *hw_runtime_of(const char *module, const char *function, uint64_t address)
{
	if (address - GO_HEAP_START < GO_HEAP_BYTES ||
	    (function && fnmatch("x_cgo_mmap", function, 0) == 0))
		return &go;
	for (size_t i = 0; module && i < sizeof runtimes / sizeof *runtimes; i++)
		if (fnmatch(runtimes[i].modules, module, FNM_EXTMATCH) == 0)
			return &runtimes[i].runtime;
	return NULL;
}
