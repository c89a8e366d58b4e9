/* Start, fork and end. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "alloc/base/backend.h"
#include "alloc/base/pages.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"

#include "alloc/isolation/isolation.h"
#include "alloc/probes/host.h"
#include "alloc/recorder/notices.h"
#include "alloc/recorder/role.h"
#include "alloc/recorder/thread.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/scan.h"
#include "alloc/stack/frames.h"

static void after_fork_in_parent(void)
{
	hw_frames_after_fork(false);
	if (hw_thread.daemonising)
		hw_recorder_finish();
}

static void after_fork_in_child(void)
{
	int saved_errno = errno;

	hw_scan_after_fork();
	hw_frames_after_fork(true);
	hw_say_forget_pending();
	if (HW_LOAD(hw_tracking)) {
		hw_pages_after_fork();
		hw_ranges_after_fork();
		hw_sampler_after_fork();
		hw_notices_after_fork();
		hw_role_after_fork();
		hw_recorder_start();
	}
	errno = saved_errno;
}

/*
 * It runs after every destructor, and straight from exit. The loader's frames, beneath which a
 * destructor runs, are full of stale pointers.
 */
static void end_with_scan(int status, void *unused)
{
	(void)status, (void)unused;
	hw_recorder_finish();
}

static void start_recording(void)
{
	hw_role_decide();
	if (*hw_settings.problem && !hw_role.is_child)
		hw_say("HEAPWHY_CONF: ignoring %s", hw_settings.problem);
	if (!HW_LOAD(hw_tracking))
		return;

	hw_host_inspect();
	if (hw_host.bypass == HW_BYPASS_JEMALLOC_FIRST && !hw_role.is_child)
		hw_say("allocations bypass heapwhy, because jemalloc is loaded first; put "
		       "-lheapwhy before -ljemalloc");
	pthread_atfork(hw_frames_before_fork, after_fork_in_parent, after_fork_in_child);
	at_quick_exit(hw_recorder_finish);
	if (hw_settings.scan) {
		hw_scan_prepare();
		on_exit(end_with_scan, NULL);
	}

	/* The recorder opens its file while we load libunwind. */
	hw_recorder_start();
	hw_frames_change_begin();
	const char *problem = hw_rules_init();
	hw_frames_change_end();
	hw_recorder_await_start();
	if (problem)
		hw_stop("not recording: %s", problem);
	else
		hw_isolation_start();
}

__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
	int saved_errno = errno;

	(void)argc, (void)argv;
	hw_thread.internal = true;
	hw_sampler_init(environment);
	hw_backend_bind_plain();
	if (hw_settings.mode != HW_MODE_OFF)
		start_recording();
	hw_say_pending();
	hw_thread.internal = false;
	errno = saved_errno;
}

__attribute__((destructor)) static void end(void)
{
	if (!hw_settings.scan)
		hw_recorder_finish();
}
