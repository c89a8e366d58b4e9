#include "tools/target/attach.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stats/format/attachment.h"
#include "stats/format/channel.h"
#include "stats/format/process.h"
#include "tools/cli.h"
#include "tools/commands/run/environment.h"
#include "tools/target/copy.h"
#include "tools/target/room.h"
#include "tools/words/words.h"

#define PATIENCE_NS (5 * HW_SECOND)
#define PARTING_PATIENCE_NS HW_SECOND
/* The sampler and its tables are charged to the process, and take a few MiB. */
#define LEAST_ROOM_BYTES (8 << 20)
/* From within its cgroup, so are our own processes, and the debug files that they read. */
#define LEAST_SHARED_ROOM_BYTES (32 << 20)

/* NULL if there is enough. */
static char *lack_of(struct hw_room room)
{
	if (room.bytes >= (room.is_shared ? LEAST_SHARED_ROOM_BYTES : LEAST_ROOM_BYTES))
		return NULL;
	return hw_format("it comes within %s of its %s, and heapwhy could push it over; raise the "
			 "limit first%s",
			 HW_BYTES(room.bytes), room.limit,
			 room.is_shared ? ", or attach from outside the cgroup" : "");
}

/* NULL if there is none. */
static char *objection_to(const struct hw_target *target)
{
	const struct hw_linkage *linkage = &target->linkage;
	int tracer = (int)hw_thread_status(target->pid, "TracerPid:");
	char path[32];

	/* libdw reads the stack only of a thread that it may signal. */
	if (target->refusal || (kill(target->pid, 0) != 0 && errno == EPERM))
		return hw_target_missing_right(target);
	if (tracer)
		return hw_format("process %d is tracing it", tracer);
	if (hw_process_of(target->pid).is_stopped)
		return hw_format("it is stopped");
	if (hw_target_is_go(target))
		return hw_format("it is a Go program, whose heap does not come from malloc");
	if (!linkage->libc || !linkage->loader || !linkage->allocator)
		return hw_format("it is static, or runs on another libc than glibc");
	if (!hw_image_symbol(linkage->memory, linkage->libc, "_dl_find_object", NULL))
		return hw_format("its glibc is older than 2.35");
	if (linkage->has_heapwhy)
		return hw_format(
			"it was started with heapwhy's library, and has its own recording");
	if (!*linkage->allocator->name)
		return hw_format("its malloc is built into the program");

	char *lack = lack_of(hw_room_in_cgroup(target->pid))
			     ?: lack_of(hw_room_for_mappings(target->pid));
	if (lack)
		return lack;

	/* The lock goes when we do. */
	sprintf(path, "/proc/%d", target->pid);
	return flock(open(path, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) != 0 &&
			       errno == EWOULDBLOCK
		       ? hw_format("another heapwhy is attached to it")
		       : NULL;
}

static uintptr_t function_of_copy(const struct hw_linkage *linkage)
{
	for (size_t i = linkage->count; i-- > 0;)
		if (strcmp(linkage->objects[i].name, HW_ATTACHED_NAME) == 0)
			return hw_image_symbol(linkage->memory, &linkage->objects[i],
					       HW_ATTACH_FUNCTION, NULL);
	return 0;
}

static int ask(struct hw_injection *injection, uintptr_t function, struct hw_attachment *request)
{
	strcpy(request->version, PACKAGE_VERSION);
	request->channel_bytes = sizeof(struct hw_channel);
	memcpy(&request->loaders_lock, &injection->loaders_lock, sizeof injection->loaders_lock);

	int result = (int)hw_injection_call(
		injection, function, hw_injection_put(injection, request, sizeof *request), 0);
	return !function || injection->problem ? HW_ATTACH_FAILED : result;
}

/* The list is read again, since it can be trusted only under the loader's lock. */
static uintptr_t find_copy(const struct hw_target *target)
{
	struct hw_target now;

	hw_target_open(&now, target->pid);

	uintptr_t function = function_of_copy(&now.linkage);
	hw_target_close(&now);
	return function;
}

static int start_sampler(struct hw_injection *injection, struct hw_attachment *request,
			 const char *library)
{
	const struct hw_linkage *linkage = &injection->target->linkage;
	uintptr_t function = find_copy(injection->target);
	int descriptor = function ? ask(injection, function, request) : HW_ATTACH_SPENT;
	char path[48];

	if (descriptor == HW_ATTACH_SPENT)
		descriptor = ask(injection, hw_copy_load(injection, library), request);
	if (descriptor < 0) {
		hw_image_peek(linkage->memory, injection->scratch, request, sizeof *request);
		injection->problem = injection->problem ?: hw_format("%.399s", request->problem);
		return -1;
	}
	sprintf(path, "/proc/%d/fd/%d", injection->tid, descriptor);

	int channel = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (channel < 0)
		injection->problem = hw_format("its channel cannot be opened: %s", strerror(errno));
	hw_injection_call(injection,
			  hw_image_symbol(linkage->memory, linkage->libc, "syscall", NULL),
			  SYS_close, (uint64_t)descriptor);
	return channel;
}

int hw_attach(const struct hw_target *target, const struct hw_settings *settings)
{
	struct hw_injection injection = { .problem = objection_to(target) };
	struct hw_attachment request = { .detaches = false };
	char *library = hw_environment_native_library();
	int channel = -1;

	snprintf(request.setting, sizeof request.setting, "HEAPWHY_CONF=overhead:%f,max_size:%ju",
		 settings->overhead_percent, (uintmax_t)settings->max_bytes);
	if (!injection.problem) {
		if (hw_injection_begin(&injection, target, PATIENCE_NS))
			channel = start_sampler(&injection, &request, library);
		hw_injection_end(&injection);
	}
	if (injection.problem && !hw_process_of(target->pid).is_alive)
		hw_die("cannot attach to process %d: it has ended", target->pid);
	if (injection.problem)
		hw_die("cannot attach to process %d: %s. `heapwhy watch %d` only reads it",
		       target->pid, injection.problem, target->pid);
	free(library);
	return channel;
}

void hw_detach(int pid)
{
	struct hw_injection injection;
	struct hw_target target;

	if (hw_target_open(&target, pid) && target.linkage.libc && target.linkage.loader &&
	    target.linkage.allocator && !hw_process_of(pid).is_stopped) {
		if (hw_injection_begin(&injection, &target, PARTING_PATIENCE_NS))
			ask(&injection, find_copy(&target),
			    &(struct hw_attachment){ .detaches = true });
		hw_injection_end(&injection);
		free(injection.problem);
	}
	hw_target_close(&target);
}
