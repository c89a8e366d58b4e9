#include "tools/commands/run/bystander.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/format/clock.h"

/* A service manager signals its processes one after another. */
#define SPREAD_NS (20 * HW_MS)
#define PATIENCE_MS 1000

static int line = -1;
static pid_t bystander;

/* It answers with whether a signal is pending, and takes it. */
static void stand_by(int own_line)
{
	/* `pkill heapwhy` is for us, and must not look as if it were for the whole group. */
	prctl(PR_SET_NAME, "bystander");
	memset(program_invocation_name, 0, strlen(program_invocation_name));
	dup2(own_line, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	for (unsigned char number; read(STDIN_FILENO, &number, 1) == 1;) {
		sigset_t asked;

		sigemptyset(&asked);
		sigaddset(&asked, number);

		bool got = sigtimedwait(&asked, NULL, &(struct timespec){ 0, SPREAD_NS }) == number;
		send(STDIN_FILENO, &got, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

void hw_bystander_start(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return;
	if ((bystander = fork()) == 0)
		stand_by(ends[1]);
	close(ends[1]);
	line = ends[0];
}

bool hw_bystander_got(int number)
{
	bool got = false;

	return send(line, &(unsigned char){ (unsigned char)number }, 1, MSG_NOSIGNAL) == 1 &&
	       poll(&(struct pollfd){ .fd = line, .events = POLLIN }, 1, PATIENCE_MS) == 1 &&
	       read(line, &got, 1) == 1 && got;
}

void hw_bystander_stop(void)
{
	close(line);
	if (bystander > 0 && waitpid(bystander, NULL, WNOHANG) == 0) {
		kill(bystander, SIGKILL);
		waitpid(bystander, NULL, 0);
	}
}
