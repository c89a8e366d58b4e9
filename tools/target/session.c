#include "tools/target/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/format/greeting.h"
#include "tools/cli.h"
#include "tools/target/room.h"

#define LINE (STDERR_FILENO + 1)

void hw_session_start(struct hw_session *session)
{
	pid_t parent = getpid();
	sigset_t all, before;
	int ends[2];

	/* Under `run`, the recorder must outlive a kill, to tell of it. */
	if (!session->bypass && hw_room_in_cgroup(session->pid).is_shared)
		hw_become_expendable();
	fflush(NULL);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(ends, O_CLOEXEC) != 0 || (session->recorder = fork()) < 0)
		hw_die("cannot start the recorder: %s", strerror(errno));
	if (session->recorder == 0) {
		setsid();
		prctl(PR_SET_NAME, HW_RECORDER_NAME);
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		dup2(ends[1], LINE);
		closefrom(LINE + 1);
		if (getppid() == parent)
			hw_session_record(session, LINE);
		_exit(HW_EXIT_USAGE);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	session->line = ends[0];
}

bool hw_session_await(struct hw_session *session)
{
	return read(session->line, session->path, sizeof session->path - 1) > 0;
}

void hw_session_stop(struct hw_session *session)
{
	if (waitpid(session->recorder, NULL, WNOHANG) == 0) {
		kill(session->recorder, SIGTERM);
		while (waitpid(session->recorder, NULL, 0) < 0 && errno == EINTR)
			;
	}
	close(session->line);
}
