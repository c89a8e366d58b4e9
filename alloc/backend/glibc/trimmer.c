#include "alloc/backend/glibc/trimmer.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>

#include "alloc/backend/backend.h"
#include "alloc/base/lock.h"
#include "alloc/base/state.h"

static void *trim_forever(void *unused)
{
	for (;;) {
		hw_sleep_ns((int64_t)(hw_settings.trim_seconds * HW_SECOND));
		malloc_trim(0);
	}
	return unused;
}

static void start_thread(void)
{
	bool was_internal = HW_SWAP(hw_thread.internal, true);
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, trim_forever, NULL) == 0)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	hw_thread.internal = was_internal;
}

void hw_trimmer_start(void)
{
	if (hw_settings.trim_seconds == 0 || hw_backend_bound()->kind != &hw_glibc_kind)
		return;
	start_thread();
	pthread_atfork(NULL, NULL, start_thread);
}
