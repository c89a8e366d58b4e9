/* A recording that cannot be written ends with one line, and the host runs on. */
#include "tests/safety/harness.h"

#include <stdio.h>
#include <sys/resource.h>

SAFETY_SUITE(write_failures);

static void expect_one_message_and_service_as_usual(pid_t service)
{
	await("test -s host.err");
	host_stop(service);
	expect_one_message(sh_ok("cat host.err"));
	cr_expect_str_eq(sh_ok("cat host.out"), "served\n");
}

TestBothModes(write_failures, an_unwritable_path_gets_one_line)
{
	pid_t service = host_start(preload(mode, "output:missing/app.hw"), "recording/service");

	expect_one_message_and_service_as_usual(service);
}

TestBothModes(write_failures, a_removed_directory_gets_one_line)
{
	sh_ok("mkdir out");
	pid_t service = host_start(preload(mode, "output:out/app.hw"), "recording/service");

	await("test -s out/app.hw && rm -r out");
	expect_one_message_and_service_as_usual(service);
}

TestBothModes(write_failures, a_file_size_limit_gets_one_line_and_no_sigxfsz)
{
	/* Room for the message, since standard error is a file too. */
	const struct rlimit limit = { 1024, 1024 };
	pid_t service = host_start(preload(mode, NULL), "recording/service");

	await("\"$HEAPWHY\" sites --json app.hw | grep -q landmark_at_start");
	cr_assert_eq(prlimit(service, RLIMIT_FSIZE, &limit, NULL), 0);
	cr_assert_eq(prlimit(recorder_of("app.hw"), RLIMIT_FSIZE, &limit, NULL), 0);
	expect_one_message_and_service_as_usual(service);
	expect_landmark(mode, "app.hw", "landmark_at_start");
}

TestBothModes(write_failures, a_file_size_limit_of_zero_does_not_kill_a_starting_host)
{
	expect_one_message(sh_ok("set -o pipefail; (ulimit -f 0; %s " HOSTS
				 "recording/brief) 2>&1 | cat",
				 preload(mode, NULL)));
}

/* A small disk that only the command after these words can see. */
#define WITH_SMALL_DISK                                                                            \
	"unshare --map-root-user --mount "                                                         \
	"bash -c 'mount -t tmpfs -o size=1m none disk && exec \"$@\"' -"

TestBothModes(write_failures, a_full_disk_gets_one_line)
{
	char prefix[512];

	if (sh("mkdir disk && " WITH_SMALL_DISK " true").status != 0)
		cr_skip_test("this user cannot mount a tmpfs in a namespace");
	snprintf(prefix, sizeof prefix, WITH_SMALL_DISK " %s",
		 preload(mode, "output:disk/app.hw,interval:10ms"));
	pid_t service = host_start(prefix, "recording/service");

	sh_ok("cd /proc/%d/cwd && ! head -c 2M /dev/zero >disk/filler && test -s disk/filler",
	      service);
	expect_one_message_and_service_as_usual(service);
}

TestBothModes(write_failures, the_line_never_goes_into_a_replaced_standard_error)
{
	sh_ok("mkdir out");
	pid_t host = host_start(preload(mode, "output:out/app.hw"), "descriptors/replace_stderr");

	await("test -s out/app.hw && rm -r out");
	host_stop(host);
	cr_expect_str_empty(sh_ok("cat own.txt"));
}
