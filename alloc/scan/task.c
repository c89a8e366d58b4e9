#include "alloc/scan/task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stats/format/lines.h"

static int read_task_file(int tasks, int tid, const char *name, hw_line_visitor *visit,
			  void *context)
{
	char path[32];

	snprintf(path, sizeof path, "%d/%s", tid, name);
	int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return -errno;
	/* One read. A second would sample the thread again. */
	int error = hw_lines_read_some(file, 0, visit, context);
	close(file);
	return error == -E2BIG ? 0 : error;
}

static void take_status(void *context, char *line)
{
	struct hw_task_status *status = context;

	if (strncmp(line, "State:\t", 7) == 0)
		status->state = line[7];
	else if (strncmp(line, "SigBlk:\t", 8) == 0)
		status->blocked = strtoull(line + 8, NULL, 16);
	else if (strncmp(line, "SigPnd:\t", 8) == 0)
		status->pending = strtoull(line + 8, NULL, 16);
	else if (strncmp(line, "voluntary_ctxt_switches:", 24) == 0)
		status->switch_count += strtoull(line + 24, NULL, 10);
	else if (strncmp(line, "nonvoluntary_ctxt_switches:", 27) == 0)
		status->switch_count += strtoull(line + 27, NULL, 10);
}

/* "NUMBER ARGUMENT... SP PC", or "-1 SP PC", or "running". */
static void take_call(void *context, char *line)
{
	struct hw_system_call *call = context;
	char *at;
	long number = strtol(line, &at, 10);

	if (at == line || number < 0)
		return;
	for (size_t i = 0; i < 6; i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	call->number = number;
}

bool hw_task_has_ended(int tasks, int tid, struct hw_task_status *status)
{
	*status = (struct hw_task_status){ 0 };

	int error = read_task_file(tasks, tid, "status", take_status, status);

	return error == -ENOENT || error == -ESRCH || status->state == 'Z' || status->state == 'X';
}

struct hw_system_call hw_task_call(int tasks, int tid)
{
	struct hw_system_call call = { .number = -1 };

	read_task_file(tasks, tid, "syscall", take_call, &call);
	return call;
}

/* Any socket or terminal may have one: this thread has files of its own, and cannot ask. */
static enum hw_harm harm_to_file(int tasks, int tid, uint64_t file)
{
	char path[48], name[8] = "";

	snprintf(path, sizeof path, "%d/fd/%d", tid, (int)file);
	return readlinkat(tasks, path, name, sizeof name - 1) < 0 || strcmp(name, "socket:") == 0 ||
			       strncmp(name, "/dev/", 5) == 0
		       ? HW_RESTARTS_TIMEOUT
		       : HW_HARMLESS;
}

enum hw_harm hw_task_harm(int tasks, int tid, const struct hw_system_call *call)
{
	const uint64_t *arguments = call->arguments;

	switch (call->number) {
	case SYS_read:
	case SYS_readv:
	case SYS_preadv2:
		return harm_to_file(tasks, tid, arguments[0]);
	case SYS_write:
	case SYS_sendto:
		return arguments[2] > PIPE_BUF ? HW_CUTS_SHORT
					       : harm_to_file(tasks, tid, arguments[0]);
	case SYS_recvfrom:
		return arguments[3] & MSG_WAITALL ? HW_CUTS_SHORT : HW_RESTARTS_TIMEOUT;
	case SYS_recvmsg:
		return arguments[2] & MSG_WAITALL ? HW_CUTS_SHORT : HW_RESTARTS_TIMEOUT;
	case SYS_accept:
	case SYS_accept4:
	case SYS_connect:
		return HW_RESTARTS_TIMEOUT;
	case SYS_semtimedop:
	case SYS_epoll_pwait2:
		return arguments[3] ? HW_RESTARTS_TIMEOUT : HW_HARMLESS;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return (int)arguments[3] > 0 ? HW_RESTARTS_UNLESS_WRAPPED : HW_HARMLESS;
	case SYS_rt_sigtimedwait:
		return arguments[2] ? HW_RESTARTS_UNLESS_WRAPPED : HW_HARMLESS;
	case SYS_writev:
	case SYS_pwritev2:
	case SYS_sendmsg:
	case SYS_sendmmsg:
	case SYS_recvmmsg:
	case SYS_sendfile:
	case SYS_splice:
	case SYS_io_getevents:
	case SYS_io_pgetevents:
	case SYS_io_uring_enter:
		return HW_CUTS_SHORT;
	default:
		return HW_HARMLESS;
	}
}
