#include "alloc/channel/family.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/spawn.h"
#include "stats/format/process.h"
#include "stats/format/wire.h"

#define MOST_ANCESTORS 32
#define PATIENCE_MS 5000
/* For a recorder that was there before, and may have been stopped. */
#define BRIEF_PATIENCE_MS 250

struct hw_role hw_role;

static struct hw_greeting greeting;
static uint32_t family_key;

/* Anyone can listen under any name, and only root or our own user may see into this process. */
static int call(int pid)
{
	struct sockaddr_un address;
	socklen_t length = hw_greeting_address(&address, family_key, pid);
	struct ucred peer;
	int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (line < 0)
		return -1;
	if (connect(line, (struct sockaddr *)&address, length) == 0 &&
	    getsockopt(line, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) == 0 &&
	    (peer.uid == 0 || peer.uid == geteuid()))
		return line;
	close(line);
	return -1;
}

static int open_own(const char *path, bool wanted)
{
	return wanted ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Closes the channel's file, whatever happens. */
static bool greet(int line)
{
	int handles[HW_HANDLES] = {
		[HW_HANDLE_CHANNEL] = hw_channel_take_file(),
		[HW_HANDLE_LISTENER] = line >= 0 ? hw_greeting_listen(family_key, hw_role.pid) : -1,
		[HW_HANDLE_MAPS] = open_own("/proc/self/maps", line >= 0),
		[HW_HANDLE_PAGEMAP] = open_own("/proc/self/pagemap", line >= 0),
		[HW_HANDLE_TASKS] = open_own("/proc/self/task", hw_settings.scan),
		[HW_HANDLE_MEMORY] =
			open_own("/proc/self/mem", hw_settings.scan || hw_channel->allocator_data),
	};

	greeting.pid = hw_role.pid;

	bool sent = line >= 0 && hw_greeting_send(line, &greeting,
						  offsetof(struct hw_greeting, configuration) +
							  strlen(greeting.configuration),
						  handles) > 0;

	hw_handles_close(handles);
	return sent;
}

static void await_answer(int line, int patience_ms)
{
	while (poll(&(struct pollfd){ .fd = line, .events = POLLIN }, 1, patience_ms) < 0 &&
	       errno == EINTR)
		;
}

static bool proc_is_ours(void)
{
	char pid[16] = "";

	return readlink("/proc/self", pid, sizeof pid - 1) > 0 &&
	       strtol(pid, NULL, 10) == hw_role.pid;
}

/* Returns the line to the new recorder, or -1 once recording has stopped. */
static int found_family(const char *output, int founder_pid)
{
	static struct hw_charter charter;
	char path[PATH_MAX];
	int named = hw_output_resolve(charter.pattern, output, greeting.program);
	int error = named < 0 ? named : hw_output_expand(path, charter.pattern, INT_MAX);

	if (!proc_is_ours()) {
		hw_stop("not recording: /proc is missing, or is of another pid namespace");
		return -1;
	}
	if (error < 0) {
		hw_stop("not recording: cannot use the path \"%.200s\": %s", output,
			strerrordesc_np(-error));
		return -1;
	}
	charter.pid = hw_role.pid;
	charter.family_key = family_key;
	charter.founder_pid = founder_pid;
	charter.names_program = named > 0;

	int listener = hw_greeting_listen(family_key, hw_role.pid);
	int line = listener < 0 ? -1 : call(hw_role.pid);
	if (line < 0 || hw_greeting_send(line, &charter, sizeof charter, NULL) < 0 ||
	    !hw_spawn_recorder(listener))
		hw_stop("not recording: cannot start the recorder: %s", strerrordesc_np(errno));
	close(listener);
	return line;
}

static int call_ancestors(int run_pid)
{
	int line = call(hw_role.pid), pid = (int)hw_channel->facts[HW_FACT_PARENT_PID];

	for (int step = 0; line < 0 && pid > 0 && step < MOST_ANCESTORS; step++)
		if ((line = call(pid)) < 0)
			pid = hw_process_of(pid).parent_pid;
	return line < 0 && run_pid ? call(run_pid) : line;
}

static uint32_t key_of(const char *output)
{
	char text[PATH_MAX + 64];
	size_t length = (size_t)snprintf(text, sizeof text, PACKAGE_VERSION " %zu %ju %.*s",
					 sizeof *hw_channel, (uintmax_t)hw_pid_namespace(),
					 PATH_MAX, output);

	return hw_wire_checksum((const uint8_t *)text, length);
}

void hw_family_join(void)
{
	const char *from_run = getenv(HW_RUN_VARIABLE);
	char *colon = NULL;
	int run_pid = from_run ? (int)strtol(from_run, &colon, 10) : 0;
	/* An output of the process's own choosing wins over the one it inherited from `run`. */
	bool under_run = run_pid > 0 && *colon == ':' && !*hw_settings.output;

	/* A copy, since servers overwrite their arguments with a title. */
	snprintf(greeting.program, sizeof greeting.program, "%s",
		 basename(hw_pointer(getauxval(AT_EXECFN)) ?: "program"));
	snprintf(greeting.configuration, sizeof greeting.configuration, "%s",
		 getenv("HEAPWHY_CONF") ?: "");
	hw_role.pid = getpid();
	hw_channel->facts[HW_FACT_PARENT_PID] = (uint64_t)getppid();
	family_key = key_of(under_run ? from_run : hw_settings.output);

	/* The founder may have called exec. */
	int line = call(HW_AS_FOUNDER(hw_role.pid));
	bool is_founder = line >= 0;
	line = is_founder ? line : call_ancestors(under_run ? run_pid : 0);

	bool founds = line < 0;
	hw_role.is_child = under_run ? run_pid != hw_role.pid : !founds && !is_founder;
	if (founds)
		line = found_family(under_run ? colon + 1 : hw_settings.output,
				    under_run ? run_pid : hw_role.pid);
	if (!greet(HW_LOAD(hw_tracking) ? line : -1))
		hw_stop("not recording: cannot reach the recorder: %s", strerrordesc_np(errno));
	if (!hw_role.is_child && HW_LOAD(hw_tracking)) {
		/* It hangs up once the recording is there, or if it dies. */
		await_answer(line, founds ? PATIENCE_MS : BRIEF_PATIENCE_MS);
		if (founds && !HW_LOAD(hw_channel->next_visit_ns))
			hw_stop("not recording: the recorder did not start");
	}
	if (hw_role.is_child)
		hw_say_forget_pending();
	close(line);
}

void hw_family_join_after_fork(void)
{
	int parent_pid = hw_role.pid;

	hw_role = (struct hw_role){ getpid(), true };
	hw_channel->facts[HW_FACT_PARENT_PID] = (uint64_t)parent_pid;
	hw_channel->facts[HW_FACT_FORKED] = true;

	/* A child that cannot reach it, as from a sandbox, just goes unrecorded. */
	int line = call(parent_pid);
	if (!greet(line))
		HW_STORE(hw_tracking, false);
	close(line);
}

void hw_family_borrow(int handles[HW_HANDLES])
{
	int line = call(hw_role.pid);

	if (line >= 0 && hw_greeting_send(line, NULL, 0, NULL) > 0)
		await_answer(line, PATIENCE_MS);
	hw_greeting_receive(line, NULL, 0, handles);
	close(line);
}
