/* The recorder is outside the host, which neither feels it nor depends on it. */
#include "tests/safety/harness.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

SAFETY_SUITE(recorder);

TestBothModes(recorder, a_single_threaded_host_stays_so_and_has_no_child)
{
	expect_unharmed(mode, "threads/alone");
}

TestBothModes(recorder, a_subreaper_does_not_inherit_it)
{
	cr_expect_str_empty(sh_ok("%s " HOSTS "threads/alone subreaper 2>&1", preload(mode, NULL)));
	/* This time the library is first loaded into the subreaper. */
	sh_ok("/usr/bin/python3 -c 'import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1); "
	      "os.execvp(sys.argv[1], sys.argv[1:])' %s " HOSTS "threads/alone",
	      preload(mode, NULL));
	expect_landmark(mode, "app.hw", "leave_landmark");
}

TestBothModes(recorder, a_containers_first_process_does_not_inherit_it)
{
	if (sh(IN_CONTAINER " true").status != 0)
		cr_skip_test("this user cannot make a pid namespace");
	sh_ok(IN_CONTAINER " %s " HOSTS "threads/alone", preload(mode, NULL));
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

TestBothModes(recorder, a_process_limit_allows_as_many_children)
{
	expect_unharmed(mode, "processes/process_limit");
}

TestBothModes(recorder, a_process_ends_with_its_last_thread)
{
	sh_ok("timeout -s KILL 20 %s " HOSTS "lifetime/last_thread_ends", preload(mode, NULL));
	expect_landmark(mode, "app.hw", "leave_landmark");
	cr_expect_eq(sh("timeout -s KILL 20 %s " HOSTS "lifetime/last_thread_ends seccomp",
			preload(mode, NULL))
			     .status,
		     128 + SIGSYS);
}

TestBothModes(recorder, a_program_runs_in_as_little_address_space_as_on_jemalloc)
{
	if (sh("ulimit -v 24576; LD_PRELOAD=libjemalloc.so.2 ls /").status != 0)
		cr_skip_test("plain jemalloc needs more here");
	for (int kib = 24576; kib < 40000; kib += 2048)
		cr_expect_str_eq(sh_ok("ulimit -v %d; %s ls /", kib, preload(mode, NULL)),
				 sh_ok("ls /"));
}

#ifdef SYS_poll
#define SUCCESSORS ""
#else
#define SUCCESSORS                                                                                 \
	"sed -E 's/\\bpoll/ppoll/; s/dup2/dup3/; s/getpgrp/getpgid/; s/readlink/&at/; "            \
	"s/epoll_wait/epoll_pwait/; "                                                              \
	"s/\\b(access|open)\\b/faccessat/g; s/arch_prctl//' | "
#endif

/* The numbers of the calls in these rows of the manual's table, and of the host's own. */
static const char *calls_in_manual(const char *rows, const char *own)
{
	return sh_ok(
		"(echo '#include <sys/syscall.h>'; (echo %s; grep -E '^\\| (%s) \\|' "
		"\"$SOURCE\"/docs/reference/limits.md | cut -d '|' -f 3 | tr -d '`,') | " SUCCESSORS
		"xargs printf 'SYS_%%s\\n') | cc -E -P - | xargs echo -n",
		own, rows);
}

/* What it needs on plain jemalloc or glibc. */
#define HOSTS_OWN "brk mmap munmap madvise clock_nanosleep exit_group"
#define HOSTS_OWN_TO_FORK                                                                          \
	HOSTS_OWN " clone set_robust_list wait4 openat write close newfstatat lseek"

TestBothModes(recorder, a_running_host_needs_only_the_manuals_calls)
{
	cr_expect_str_empty(sh_ok("%s " HOSTS "processes/allowed_calls now %s 2>&1",
				  preload(mode, NULL), calls_in_manual("at any time", HOSTS_OWN)));
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

TestBothModes(recorder, a_forking_host_needs_only_the_manuals_calls)
{
	cr_expect_str_empty(sh_ok("%s " HOSTS "processes/allowed_calls fork %s 2>&1",
				  preload(mode, NULL),
				  calls_in_manual("at any time|after `fork`", HOSTS_OWN_TO_FORK)));
	expect_ended(CHILD_RECORDING, "exit");
}

TestBothModes(recorder, a_filter_from_before_the_start_needs_only_the_manuals_calls)
{
	cr_expect_str_empty(sh_ok(
		"LATER=LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,mode:%s," COMPACTING
		" " HOSTS "processes/allowed_calls exec %s 2>&1",
		mode,
		calls_in_manual("at any time|after `fork`|at the start|in the recorder",
				HOSTS_OWN_TO_FORK
				" execve brk access read pread64 mprotect arch_prctl "
				"set_tid_address rseq prlimit64 readlink open getrandom "
				"sched_getaffinity futex")));
	expect_ended("app.hw", "exit");
	expect_ended(CHILD_RECORDING, "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups"

/* The build may be where another user cannot read it. */
static const char *preload_for_anyone(const char *mode)
{
	char *words;

	if (geteuid() != 0 || sh(AS_NOBODY " true").status != 0)
		cr_skip_test("only root can drop its rights");
	sh_ok("chmod 755 . && cp \"$LIBHEAPWHY\" " HOSTS "recording/service .");
	cr_assert(asprintf(&words, "%s LD_PRELOAD=$PWD/${LIBHEAPWHY##*/}",
			   preload(mode, COMPACTING)) > 0);
	return words;
}

TestBothModes(recorder, an_entry_point_may_drop_root_and_exec)
{
	const char *prefix = preload_for_anyone(mode);

	/* It has no right to the directory, and must be thinned all the same. */
	cr_expect_str_eq(
		sh_ok("mkdir -m 777 run; (%s " AS_NOBODY " sh -c 'cd run; exec ../service' 2>&1) & "
		      "until test -e run/ready; do sleep 0.01; done; first=$(stat -c %%i app.hw); "
		      "while test $(stat -c %%i app.hw) = $first; do sleep 0.01; done; touch "
		      "run/stop; wait",
		      prefix),
		"served\n");
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

TestBothModes(recorder, after_a_drop_from_root_commands_are_silent_and_workers_are_counted)
{
	cr_expect_str_empty(sh_ok("%s /usr/bin/python3 -c 'import mmap, os, time\n"
				  "os.setuid(65534)\n"
				  "os.system(\"sleep 0.4\")\n"
				  "child = os.fork()\n"
				  "if child == 0:\n"
				  "    pages = mmap.mmap(-1, 40 << 20, mmap.MAP_PRIVATE)\n"
				  "    pages.write(bytes(40 << 20))\n"
				  "    time.sleep(0.5)\n"
				  "    os._exit(0)\n"
				  "os.wait()\n"
				  "os.write(3, b\"%%d\" %% child)' 2>&1 3>child.pid",
				  preload_for_anyone(mode)));
	cr_expect_gt(number_at(sh_json("\"$HEAPWHY\" verdict --json " CHILD_RECORDING),
			       "ledger.other_anonymous"),
		     40 * MIB);
}

static void expect_service_to_outlast(const char *mode, int signal)
{
	pid_t service = host_start(preload(mode, NULL), "recording/service"),
	      recorder = recorder_of("app.hw");

	cr_assert_eq(kill(recorder, signal), 0);
	usleep(300000);
	host_stop(service);
	cr_expect_str_eq(sh_ok("cat host.out host.err"), "served\n");
	kill(recorder, SIGCONT);
}

TestBothModes(recorder, the_host_runs_on_if_it_is_killed)
{
	expect_service_to_outlast(mode, SIGKILL);
	expect_ended("app.hw", "cut");
}

TestBothModes(recorder, the_host_runs_on_if_it_is_stopped_and_it_then_catches_up)
{
	expect_service_to_outlast(mode, SIGSTOP);
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "leave_landmark");
}

TestBothModes(recorder, it_outlasts_a_signal_to_the_whole_service_and_ends_with_its_family)
{
	pid_t service = host_start(preload(mode, NULL), "recording/service"),
	      recorder = recorder_of("app.hw");
	char gone[80];

	cr_assert_eq(kill(recorder, SIGTERM), 0);
	host_stop(service);
	expect_ended("app.hw", "exit");
	sprintf(gone, "! grep -qs '^State:.[^Z]' /proc/%d/status", recorder);
	await(gone);
}

static void expect_burst(const char *recording, double least_peak_mib)
{
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json %s", recording);

	cr_expect_float_eq(live_bytes_at(recording, "read_upload"), 200 * MIB, MIB);
	cr_expect_str_eq(text_at(verdict, "findings.0.sites.0.function"), "read_upload");
	cr_expect_geq(number_at(verdict, "peak_rss_bytes"), least_peak_mib * MIB);
}

/* A recorder that has to wait for a processor sees less of the last pages. */
#define LEAST_PEAK_MIB 100

TestBothModes(recorder, a_burst_just_before_a_kill_is_recorded)
{
	sh("%s " HOSTS "recording/ends burst 1500", preload(mode, "interval:5s"));
	expect_burst("app.hw", LEAST_PEAK_MIB);
}

TestBothModes(recorder, a_burst_in_a_childs_first_moment_is_recorded)
{
	sh("%s sh -c \"" HOSTS "recording/ends burst; true\"", preload(mode, "interval:5s"));
	expect_burst("app.hw.[0-9]*", LEAST_PEAK_MIB);
}

TestBothModes(recorder, a_burst_is_recorded_though_the_whole_container_dies)
{
	if (sh(IN_CONTAINER " true").status != 0)
		cr_skip_test("this user cannot make a pid namespace");
	sh_ok(IN_CONTAINER " %s " HOSTS "recording/ends burst-exit 1500",
	      preload(mode, "interval:5s"));
	expect_burst("app.hw", LEAST_PEAK_MIB);
}

static const char *terminations_after(const char *kill_command)
{
	return sh_ok("rm -f ready; set -m; \"$HEAPWHY\" run -q -o app.hw -- " HOSTS
		     "signals/counts_terminations & "
		     "until test -e ready; do sleep 0.01; done; %s; wait",
		     kill_command);
}

Test(recorder, run_delivers_a_termination_once_however_it_is_addressed)
{
	cr_expect_str_eq(terminations_after("kill $!"), "1\n");
	cr_expect_str_eq(terminations_after("kill -- -$!"), "1\n");
	cr_expect_str_eq(terminations_after("kill $! $(cat /proc/$!/task/$!/children)"), "1\n");
}

Test(recorder, an_interrupt_stops_a_shell_loop_around_run)
{
	cr_expect_str_eq(
		sh_ok("set -m; env --default-signal=INT bash -c 'for i in 1 2; do echo $i; "
		      "\"$HEAPWHY\" run -q -o app.hw -- sh -c \"touch ready; exec sleep 5\"; done' "
		      "& "
		      "until test -e ready; do sleep 0.01; done; kill -INT -- -$!; wait"),
		"1\n");
}
