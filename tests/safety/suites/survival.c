/* A recording outlives a kill, a failed start and a second writer. */
#include "tests/safety/harness.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

SAFETY_SUITE(survival);

#define START_IS_RECORDED "\"$HEAPWHY\" sites --json app.hw | grep -q landmark_at_start"

static pid_t start_recorded_service(const char *mode, const char *conf)
{
	sh_ok("rm -f app.hw*");
	pid_t service = host_start(preload(mode, conf), "recording/service");

	await(START_IS_RECORDED);
	return service;
}

static void kill_and_expect_cut(pid_t service)
{
	cr_assert_eq(host_signal(service, SIGKILL), 128 + SIGKILL);
	expect_ended("app.hw", "cut");
}

/* Returns as soon as a file is created or renamed here, as `events` asks. */
static void await_directory_event(uint32_t events)
{
	struct pollfd watch = { .fd = inotify_init1(IN_CLOEXEC), .events = POLLIN };

	cr_assert_geq(inotify_add_watch(watch.fd, ".", events), 0);
	cr_assert_eq(poll(&watch, 1, 40000), 1, "the recording was never compacted");
	/* The watch stays open: closing one takes longer than a compaction. */
}

TestBothModes(survival, a_recording_is_running_until_its_process_exits)
{
	pid_t service = start_recorded_service(mode, NULL);

	expect_ended("app.hw", "running");
	host_stop(service);
	expect_ended("app.hw", "exit");
}

TestBothModes(survival, what_a_reader_has_seen_survives_sigkill)
{
	kill_and_expect_cut(start_recorded_service(mode, NULL));
	expect_landmark(mode, "app.hw", "landmark_at_start");
}

TestBothModes(survival, the_recording_opens_after_sigkill_at_any_moment)
{
	unsigned seed = 4;

	/* Ever longer runs, from the first instruction of main to a quarter of a second. */
	for (int span_us = 1; span_us < 300000; span_us *= 4) {
		sh_ok("rm -f app.hw*");
		pid_t service =
			host_start(preload(mode, "interval:2ms,overhead:50"), "recording/service");

		usleep((useconds_t)(rand_r(&seed) % span_us));
		kill_and_expect_cut(service);
	}
}

TestBothModes(survival, a_compacted_recording_keeps_its_start_after_sigkill)
{
	unsigned seed = 4;

	for (int round = 0; round < 2; round++) {
		pid_t service = start_recorded_service(mode, COMPACTING);

		await_directory_event(IN_MOVED_TO);
		usleep((useconds_t)(rand_r(&seed) % 200000));
		kill_and_expect_cut(service);
		expect_landmark(mode, "app.hw", "landmark_at_start");
	}
}

TestBothModes(survival, sigkill_during_compaction_loses_nothing)
{
	pid_t service = start_recorded_service(mode, COMPACTING);

	await_directory_event(IN_CREATE);
	kill_and_expect_cut(service);
	expect_landmark(mode, "app.hw", "landmark_at_start");
}

TestBothModes(survival, a_restart_keeps_the_cut_recording)
{
	kill_and_expect_cut(start_recorded_service(mode, NULL));
	sh_ok("cp app.hw killed && %s " HOSTS "recording/brief", preload(mode, NULL));
	sh_ok("cmp killed app.hw.prev >&2");
	expect_ended("app.hw", "exit");
}

Test(survival, a_run_that_fails_to_start_keeps_the_old_recording)
{
	const char *commands[] = { "./missing", "./not-executable", "./no-interpreter" };

	sh_ok("touch not-executable && echo '#!/missing' >no-interpreter && chmod +x "
	      "no-interpreter");
	sh_ok("\"$HEAPWHY\" run -o app.hw -- " HOSTS "recording/brief && cp app.hw old");
	for (int i = 0; i < 3; i++) {
		cr_expect_neq(sh("\"$HEAPWHY\" run -o app.hw -- %s", commands[i]).status, 0);
		sh_ok("cmp old app.hw >&2");
	}
}

static void expect_second_writer_to_keep_out(const char *mode, pid_t service)
{
	struct outcome second = sh("%s " HOSTS "recording/brief", preload(mode, NULL));

	cr_expect_eq(second.status, 0);
	/* It may record under another name, or not at all, but not give up in silence. */
	if (*second.err)
		expect_one_message(second.err);
	else
		expect_landmark(mode, "app.hw.[0-9]*", "leave_landmark");

	expect_ended("app.hw", "running");
	host_stop(service);
	cr_expect_str_eq(text_at(expect_landmark(mode, "app.hw", "leave_landmark"), "module"),
			 "service");
	expect_landmark(mode, "app.hw", "landmark_at_start");
}

TestBothModes(survival, two_live_processes_never_share_a_file)
{
	expect_second_writer_to_keep_out(mode, start_recorded_service(mode, NULL));
}

Test(survival, a_file_is_still_taken_after_compaction)
{
	pid_t service = start_recorded_service("exact", COMPACTING);

	await_directory_event(IN_MOVED_TO);
	expect_second_writer_to_keep_out("exact", service);
}
