/* Start, fork and end. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc/backend/glibc/trimmer.h"
#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/base/host.h"
#include "alloc/base/pages.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/family.h"
#include "alloc/channel/journal.h"
#include "alloc/channel/readings.h"
#include "alloc/channel/requests.h"
#include "alloc/entry/diversions.h"
#include "alloc/isolation/isolation.h"
#include "alloc/mappings/owners.h"
#include "alloc/python/python.h"
#include "alloc/scan/schedule.h"

/* A child finds hw_tracking cleared. */
static __thread bool child_inherits;

static void before_fork(void)
{
	hw_thread.forking = true;
	hw_frames_before_fork();
	/* A signal handler may have forked from within our own code. */
	child_inherits = HW_LOAD(hw_tracking) && !hw_thread.busy && hw_buckets_before_fork();
	if (child_inherits) {
		hw_readings_before_fork();
		HW_ADD(hw_channel->fork_count, 1);
	}
}

static void after_fork_in_parent(void)
{
	hw_frames_after_fork(false);
	hw_thread.forking = false;
	if (hw_thread.daemonising)
		hw_request_end();
}

static void record_child(void)
{
	hw_tracking = true;
	hw_pages_after_fork();
	hw_ranges_after_fork();
	hw_journal_after_fork();
	hw_readings_after_fork();
	hw_sampler_after_fork();
	hw_owners_after_fork();
	hw_family_join_after_fork();
}

static void after_fork_in_child(void)
{
	int saved_errno = errno, cancel_state;

	hw_tracking = hw_thread.forking = false;
	hw_scan_after_fork();
	hw_frames_after_fork(true);
	hw_say_forget_pending();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (child_inherits && hw_channel_renew())
		record_child();
	else
		close(hw_channel_take_file());
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}

/*
 * It runs after every destructor, and straight from exit. The loader's frames, beneath which a
 * destructor runs, are full of stale pointers that would mislead a scan.
 */
static void end(int status, void *unused)
{
	(void)unused;
	hw_requests_note_status(status);
	hw_request_end();
}

static void start_recording(void)
{
	int64_t cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	hw_host_inspect();
	hw_channel->facts[HW_FACT_EXACT] = hw_settings.mode == HW_MODE_EXACT;
	hw_channel->facts[HW_FACT_NATIVE_JEMALLOC] = hw_host.native_jemalloc;
	hw_channel->facts[HW_FACT_BYPASSED] = hw_host.bypass;
	hw_channel->thread_local_bytes = hw_host.thread_local_bytes;
	hw_backend_open(hw_channel);
	hw_isolation_start();
	if (hw_settings.scan)
		hw_scan_prepare();
	if (hw_backend.kind->read)
		hw_backend.kind->read(&hw_channel->reading);
	hw_python_start();
	hw_family_join();

	if (hw_host.bypass == HW_BYPASS_JEMALLOC_FIRST && !hw_role.is_child)
		hw_say("allocations bypass heapwhy, because jemalloc is loaded first; put "
		       "-lheapwhy before -ljemalloc");
	hw_requests_heed_recorder();
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	at_quick_exit(hw_request_end);
	on_exit(end, NULL);
	HW_ADD(hw_channel->reading_ns, hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

static void complain(void *unused, const struct hw_conf_entry *entry)
{
	(void)unused;
	/* Under mode:off every descendant would say it again, and only `trim` has any effect. */
	if (entry->problem && (hw_settings.mode != HW_MODE_OFF || entry->key == HW_KEY_TRIM))
		hw_say("HEAPWHY_CONF: " HW_ENTRY_COMPLAINT(entry));
}

/* They were first read before it was known whether this process is the one to speak. */
static void report_bad_settings(void)
{
	static struct hw_settings again;

	hw_settings_visit(&again, getenv("HEAPWHY_CONF") ?: "", complain, NULL);
}

__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
	int saved_errno = errno;

	(void)argc, (void)argv;
	if (hw_is_late_copy())
		return;
	hw_thread.internal = true;
	hw_sampler_init(environment);
	if (hw_host_puts_us_first())
		hw_diversions_make();
	if (hw_host_puts_us_first() && hw_backend.is_replacement)
		hw_jemalloc_reserve();
	if (HW_LOAD(hw_tracking))
		start_recording();
	close(hw_channel_take_file());
	hw_trimmer_start();
	if (hw_settings.has_ignored && !hw_role.is_child)
		report_bad_settings();
	hw_say_pending();
	hw_thread.internal = false;
	errno = saved_errno;
}
