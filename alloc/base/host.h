/* alloc/base/host.h: what the program is like, looked at once, before main. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

struct hw_host {
	enum hw_bypass bypass;
	bool native_jemalloc;      /* it has chosen jemalloc, or our library on it */
	size_t thread_local_bytes; /* which every new thread's stack must make room for */
};

extern HW_HIDDEN struct hw_host hw_host;

/* Where both of our libraries are loaded, the first records, and the other only forwards. */
bool hw_host_puts_us_first(void);

/* Call these with hw_thread.internal set. */
bool hw_host_reaches_us(void);
void hw_host_inspect(void);
