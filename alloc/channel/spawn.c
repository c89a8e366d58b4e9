/*
 * The recorder's code is in this library, which the loader can run as a program. So there is one
 * file to install, and the two are always of one version.
 */
#include "alloc/channel/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc/base/base.h"
#include "stats/format/greeting.h"

#define STACK_BYTES 4096

struct launch {
	int listener, error;
	bool adopts_orphans;
	char *loader, *arguments[3], *environment[3];
};

static char *path_of_object(void *inside)
{
	struct dl_find_object object;

	return _dl_find_object(inside, &object) == 0 ? object.dlfo_link_map->l_name : "";
}

static int become_recorder(void *context)
{
	struct launch *launch = context;

	dup2(launch->listener, HW_FIRST_SOCKET);
	fcntl(HW_FIRST_SOCKET, F_SETFD, 0);
	close_range(0, HW_FIRST_SOCKET - 1, 0);
	if (close_range(HW_FIRST_SOCKET + 1, INT_MAX, 0) == 0)
		execve(launch->loader, launch->arguments, launch->environment);
	launch->error = errno;
	return 0;
}

/*
 * This process has no exit signal, so the host's wait() does not see it. The recorder would get
 * one from exec, so it must be another's child: init's, or ours if the host would inherit it.
 */
static int go_between(void *context)
{
	struct launch *launch = context;
	_Alignas(16) char stack[STACK_BYTES];

	setsid();
	if (clone(become_recorder, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launch) <
	    0)
		launch->error = errno;
	if (!launch->adopts_orphans)
		return 0;
	close_range(0, INT_MAX, 0);
	prctl(PR_SET_NAME, HW_RECORDER_NAME);
	memset(program_invocation_name, 0, strlen(program_invocation_name));
	return (int)syscall(SYS_wait4, -1, NULL, __WALL, NULL);
}

static char *variable(const char *prefix)
{
	char **entry = environ;

	while (entry && *entry && strncmp(*entry, prefix, strlen(prefix)) != 0)
		entry++;
	return entry ? *entry : NULL;
}

bool hw_spawn_recorder(int listener)
{
	_Alignas(16) char stack[2 * STACK_BYTES];
	struct launch launch = {
		.listener = listener,
		.loader = path_of_object(hw_pointer(_r_debug.r_brk)),
		.arguments = { HW_RECORDER_NAME, path_of_object((void *)hw_spawn_recorder) },
		.environment = { "HEAPWHY_CONF=mode:off", variable("LD_LIBRARY_PATH=") },
	};
	int is_subreaper = 0;
	sigset_t all, before;

	prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
	launch.adopts_orphans = is_subreaper || getpid() == 1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int pid = clone(go_between, stack + sizeof stack,
			launch.adopts_orphans ? 0 : CLONE_VM | CLONE_VFORK, &launch);
	int error = pid < 0 ? errno : launch.error;
	if (pid > 0 && !launch.adopts_orphans)
		waitpid(pid, NULL, (int)__WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = error;
	return !error;
}
