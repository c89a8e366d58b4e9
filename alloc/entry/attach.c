/* The start and the end of a recording in a process that was already running. */
#include <config.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/backend/backend.h"
#include "alloc/base/host.h"
#include "alloc/base/lock.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/family.h"
#include "alloc/entry/diversions.h"
#include "alloc/mappings/owners.h"
#include "alloc/python/python.h"
#include "alloc/sampling/sampler.h"
#include "alloc/stack/frames.h"
#include "stats/format/attachment.h"

#define LOCK_TRIES 200

static pthread_mutex_t *loaders_lock;
static bool is_hooked;
static struct hw_functions unchecked;

static void unhook(void)
{
	HW_STORE(hw_tracking, false);
	if (is_hooked) {
		hw_diversions_switch(false);
		hw_python_stop();
	}
	HW_STORE(is_hooked, false);
	hw_live_clear_filter();
}

/* For a recorder that has died, and for a child of fork. It may be within the loader. */
static void unhook_if_free(void)
{
	if (!HW_LOAD(is_hooked) || pthread_mutex_trylock(loaders_lock) != 0)
		return;
	if (loaders_lock->__data.__count == 1 && !HW_LOAD(hw_tracking))
		unhook();
	pthread_mutex_unlock(loaders_lock);
}

/* The path that it came by is gone, and a debugger would try to read it. */
static void rename_copy(const char *name)
{
	char *path = hw_object_at(_DYNAMIC)->l_name;

	if (strlen(path) >= strlen(name))
		memcpy(path, name, strlen(name) + 1);
}

/* The program may free through a pointer that it took earlier. That shows when the block comes
 * back. */
static void *forget_stale(void *block)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		hw_sampler_freeing(block);
	return block;
}

static void *checked_malloc(size_t size)
{
	return forget_stale(unchecked.malloc(size));
}

static void *checked_calloc(size_t count, size_t size)
{
	return forget_stale(unchecked.calloc(count, size));
}

static void *checked_realloc(void *block, size_t size)
{
	void *resized = unchecked.realloc(block, size);

	/* A buffer that creeps in place keeps its sample. */
	return resized == block ? resized : forget_stale(resized);
}

static void *checked_aligned(size_t alignment, size_t size)
{
	return forget_stale(unchecked.aligned(alignment, size));
}

static void begin(char *setting)
{
	unchecked = hw_backend_bound()->own;
	hw_backend.call.malloc = hw_backend.own.malloc = checked_malloc;
	hw_backend.call.calloc = hw_backend.own.calloc = checked_calloc;
	hw_backend.call.realloc = hw_backend.own.realloc = checked_realloc;
	hw_backend.call.aligned = hw_backend.own.aligned = checked_aligned;
	hw_role.pid = getpid();
	hw_sampler_when_idle = unhook_if_free;
	hw_backend_start_thread();
	hw_sampler_init((char *[]){ setting, NULL });
	if (!HW_LOAD(hw_tracking))
		return;
	hw_host_inspect();
	hw_channel->thread_local_bytes = hw_host.thread_local_bytes;
	hw_channel->facts[HW_FACT_NATIVE_JEMALLOC] = hw_host.native_jemalloc;
	hw_channel->facts[HW_FACT_ARRIVAL] = HW_ATTACHED;
	/* Our own page is too new to be shared with a relative. */
	hw_channel->canary = (uintptr_t)hw_object_at(hw_pointer(_r_debug.r_brk))->l_ld;
	hw_backend_open(hw_channel);
}

static bool keep_none(void *context, struct hw_sample *sample)
{
	(void)context, (void)sample;
	return false;
}

/* Stacks and their definitions stay. What was live has since been freed and unmapped unseen. */
static void begin_again(const char *setting)
{
	sigset_t before;

	hw_settings_parse(&hw_settings, strchr(setting, '=') + 1);
	hw_frames_change_begin();
	hw_frames_change_end();
	hw_owners_remove(0, HW_TOP_ADDRESS, UINT64_MAX);
	for (unsigned shard = 0; shard < HW_LIVE_SHARDS; shard++)
		hw_live_sift(shard, keep_none, NULL);
	/* Nobody waits for a lock while we are not tracking, and a fork may still hold this one. */
	for (int tries = 0; !hw_frames_lock(&before); hw_sleep_ns(HW_MS))
		if (++tries == LOCK_TRIES)
			return;
	if (hw_channel_renew()) {
		hw_sampler_restart();
		hw_channel->reading_due_ns = INT64_MAX;
		HW_STORE(hw_tracking, true);
	}
	hw_frames_unlock(&before);
	hw_ranges_publish();
}

static bool is_spent(const struct hw_attachment *request)
{
	return strcmp(request->version, PACKAGE_VERSION) != 0 ||
	       request->channel_bytes != sizeof *hw_channel || hw_stop_reason() ||
	       (hw_role.pid && hw_role.pid != getpid());
}

static int attach(struct hw_attachment *request)
{
	/* A recorder that is still there learns that it has been replaced. */
	if (HW_LOAD(hw_tracking))
		HW_STORE(hw_channel->has_stopped, true);
	unhook();
	if (is_spent(request)) {
		rename_copy(HW_SPENT_NAME);
		return HW_ATTACH_SPENT;
	}
	rename_copy(HW_ATTACHED_NAME);
	loaders_lock = request->loaders_lock;
	if (hw_role.pid)
		begin_again(request->setting);
	else
		begin(request->setting);
	if (!HW_LOAD(hw_tracking)) {
		const char *reason =
			hw_stop_reason() ?: "it is setuid, or has no room for a channel";

		snprintf(request->problem, sizeof request->problem, "%.*s",
			 (int)strcspn(reason, "\n"), reason);
		syscall(SYS_close, hw_channel_take_file());
		return HW_ATTACH_FAILED;
	}
	hw_channel->next_visit_ns = hw_now_ns();
	hw_readings_take(false);
	HW_STORE(is_hooked, true);
	hw_diversions_switch(true);
	hw_python_start();
	return hw_channel_take_file();
}

/* Returns the descriptor of a new channel, for the caller to close. */
HW_EXPORT int heapwhy_private_attach(struct hw_attachment *request);
int heapwhy_private_attach(struct hw_attachment *request)
{
	int result = 0;

	if (!hw_is_late_copy())
		return HW_ATTACH_FAILED;
	hw_thread.internal = true;
	if (!request->detaches) {
		result = attach(request);
	} else {
		if (HW_LOAD(hw_tracking))
			hw_readings_take(true);
		unhook();
	}
	/* This stack is about to be unmapped. */
	hw_thread.readable_low = hw_thread.readable_high = 0;
	hw_thread.internal = false;
	return result;
}
