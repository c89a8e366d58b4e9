#include "tools/commands/tune/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/words/words.h"

#define REPORTS 3 /* the keeper's descriptor for them */
#define KILL_PAUSE_NS 5000000
/* A process takes a while to give back hundreds of GiB. */
#define KILL_SECONDS 60
#define BRIEF_SECONDS 20
/* So that a flood of output does not hold up the readings. */
#define MOST_READS 16

struct report {
	int status, start_error;
};

static void tell(struct report report)
{
	/* If nobody reads it, the signal to kill the tree is on its way. */
	(void)!write(REPORTS, &report, sizeof report);
}

static void __attribute__((noreturn)) become_command(const struct hw_job_spec *spec)
{
	sigset_t none;

	setpgid(0, 0);
	if (spec->in_child)
		spec->in_child(spec->context);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(*spec->argv, spec->argv);
	tell((struct report){ .start_error = errno });
	_exit(127);
}

/* Until no descendant is left. */
static void reap(pid_t command, pid_t parent)
{
	struct hw_tree tree = { .root = getpid() };
	bool killing = getppid() != parent;
	sigset_t wakers;
	int status;

	sigemptyset(&wakers);
	sigaddset(&wakers, SIGCHLD);
	sigaddset(&wakers, SIGTERM);
	for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG | __WALL)) >= 0;) {
		if (ended == command)
			tell((struct report){ .status = status });
		if (ended > 0)
			continue;
		if (killing) {
			hw_tree_refresh(&tree);
			hw_tree_signal(&tree, SIGKILL);
		}
		killing |= sigtimedwait(&wakers, NULL,
					killing ? &(struct timespec){ 0, KILL_PAUSE_NS } : NULL) ==
			   SIGTERM;
	}
	hw_tree_free(&tree);
}

static void __attribute__((noreturn))
become_keeper(const struct hw_job_spec *spec, pid_t parent, int reports, int output)
{
	int nothing = open("/dev/null", O_RDWR);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	/* Away from the terminal, so that Ctrl-C reaches us alone. */
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(spec->input >= 0 ? spec->input : nothing, STDIN_FILENO);
	dup2(spec->drops_stdout ? nothing : output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	dup2(reports, REPORTS);
	fcntl(REPORTS, F_SETFD, FD_CLOEXEC);
	closefrom(REPORTS + 1);

	pid_t command = fork();
	if (command == 0)
		become_command(spec);
	if (command < 0)
		tell((struct report){ .start_error = errno });
	reap(command, parent);
	_exit(0);
}

void hw_job_start(struct hw_job *job, const struct hw_job_spec *spec)
{
	int reports[2], output[2];
	pid_t parent = getpid();

	signal(SIGCHLD, SIG_DFL);
	if (pipe2(reports, O_CLOEXEC | O_NONBLOCK) != 0 || pipe2(output, O_CLOEXEC) != 0)
		hw_die("cannot run %s: %s", *spec->argv, strerror(errno));
	pid_t keeper = fork();
	if (keeper < 0)
		hw_die("cannot run %s: %s", *spec->argv, strerror(errno));
	if (keeper == 0)
		become_keeper(spec, parent, reports[1], output[1]);
	close(reports[1]);
	close(output[1]);
	fcntl(output[0], F_SETFL, O_NONBLOCK);
	*job = (struct hw_job){
		.spec = *spec, .tree.root = keeper, .reports = reports[0], .output = output[0]
	};
}

void hw_job_descriptors(const struct hw_job *job, struct pollfd descriptors[HW_JOB_DESCRIPTORS])
{
	descriptors[0] = (struct pollfd){ hw_job_lives(job) ? job->reports : -1, POLLIN, 0 };
	descriptors[1] = (struct pollfd){ hw_job_lives(job) ? job->output : -1, POLLIN, 0 };
}

static void end_line(struct hw_job *job)
{
	job->line[job->line_bytes] = '\0';
	job->line_bytes = 0;
	if (!job->line[strspn(job->line, " \t")])
		return;
	snprintf(job->last_line, sizeof job->last_line, "%.*s", (int)sizeof job->last_line - 1,
		 job->line);
	if (job->spec.on_line)
		job->spec.on_line(job->spec.context, job->line);
}

static void take_output(struct hw_job *job)
{
	char bytes[16384];
	ssize_t count;

	for (int reads = 0;
	     reads < MOST_READS && (count = read(job->output, bytes, sizeof bytes)) > 0; reads++)
		for (ssize_t i = 0; i < count; i++) {
			if (bytes[i] == '\n' || bytes[i] == '\r')
				end_line(job);
			else if (job->line_bytes + 1 < sizeof job->line)
				job->line[job->line_bytes++] = bytes[i];
		}
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void bury(struct hw_job *job)
{
	struct rusage usage = { .ru_maxrss = 0 };

	wait4(job->tree.root, NULL, 0, &usage);
	job->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
	job->largest_rss_bytes = (double)usage.ru_maxrss * HW_KIB;
	take_output(job);
	end_line(job);
	close(job->reports);
	close(job->output);
	hw_tree_free(&job->tree);
	job->tree.root = 0;
	if (!job->ended)
		job->status = SIGKILL;
	job->ended = true;
}

void hw_job_update(struct hw_job *job)
{
	struct report report;
	ssize_t count;

	if (!hw_job_lives(job))
		return;
	while ((count = read(job->reports, &report, sizeof report)) == sizeof report) {
		job->ended = true;
		job->status = report.status;
		job->start_error = job->start_error ?: report.start_error;
	}
	take_output(job);
	if (count == 0)
		bury(job);
}

static void wait_until_gone(struct hw_job *job, double seconds)
{
	struct pollfd descriptors[HW_JOB_DESCRIPTORS];

	for (double end = hw_steady_seconds() + seconds;
	     hw_job_lives(job) && hw_steady_seconds() < end;) {
		hw_job_descriptors(job, descriptors);
		poll(descriptors, HW_JOB_DESCRIPTORS, 100);
		hw_job_update(job);
	}
}

void hw_job_kill(struct hw_job *job)
{
	if (hw_job_lives(job))
		kill(job->tree.root, SIGTERM);
	wait_until_gone(job, KILL_SECONDS);
	if (hw_job_lives(job))
		hw_die("cannot kill what %s started; see the children of process %d",
		       *job->spec.argv, job->tree.root);
}

void hw_job_run_briefly(struct hw_job *job, const struct hw_job_spec *spec)
{
	hw_job_start(job, spec);
	wait_until_gone(job, BRIEF_SECONDS);
	hw_job_kill(job);
}
