/* alloc/probes/host.h: what the program is like, looked at once, before main. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

struct hw_host {
	enum hw_bypass bypass;
	bool native_jemalloc;      /* it would run on jemalloc without us */
	size_t thread_local_bytes; /* which every new thread's stack must make room for */
};

extern HW_HIDDEN struct hw_host hw_host;

/* Call with hw_thread.internal set. */
void hw_host_inspect(void);
