/* No failure's recording is lost, no other file is touched, and the disk is bounded. */
#include "tests/safety/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SAFETY_SUITE(keeping);

static void run_as(const char *tag, const char *arguments)
{
	sh("%s,tag.run:%s " HOSTS "recording/ends %s", preload("sampled", NULL), tag, arguments);
}

static void expect_kept(const char *tag)
{
	cr_expect_eq(sh("for file in app.hw*; do \"$HEAPWHY\" verdict --alone --json $file; done | "
			"grep -q '\"run\": \"%s\"'",
			tag)
			     .status,
		     0, "%s is not among:\n%s", tag, sh_ok("ls"));
}

static void expect_loop_to_keep_its_ends(const char *first, const char *others)
{
	run_as("first", first);
	for (int restart = 0; restart < 25; restart++)
		run_as("restart", others);
	run_as("latest", others);
	run_as("mended", "");
	expect_kept("first");
	expect_kept("latest");
	cr_expect_leq(count_lines(sh_ok("ls -A")), 14);
}

Test(keeping, a_loop_of_crashes_keeps_the_first_and_the_latest)
{
	expect_loop_to_keep_its_ends("crash 300", "crash");
}

Test(keeping, a_loop_of_failed_starts_keeps_the_first_and_the_latest)
{
	expect_loop_to_keep_its_ends("fail", "fail");
}

Test(keeping, commands_that_inherit_the_environment_leave_the_crash_where_it_is_looked_for)
{
	expect_loop_to_keep_its_ends("crash 300", "fail");
	sh_ok("\"$HEAPWHY\" verdict --json app.hw.prev | grep '\"run\": \"first\"'");
}

TestBothModes(keeping, a_program_that_runs_itself_again_keeps_its_first_life)
{
	sh_ok("%s " HOSTS "recording/ends exec 400", preload(mode, NULL));
	expect_landmark(mode, "app.hw.prev", "leave_landmark");
	cr_expect_eq(live_bytes_at("app.hw", "leave_landmark"), 0);
}

Test(keeping, a_file_that_is_no_recording_stays_as_it_is)
{
	sh_ok("echo notes >notes.txt; echo older >notes.txt.prev");
	for (int round = 0; round < 2; round++) {
		struct outcome run =
			sh("\"$HEAPWHY\" run -q -o notes.txt -- " HOSTS "recording/ends crash");

		expect_one_message(run.err);
		cr_expect(strstr(run.err, "is not a recording"));
	}
	cr_expect_str_eq(sh_ok("cat notes.txt notes.txt.prev"), "notes\nolder\n");
	cr_expect_eq(count_lines(sh_ok("ls notes.txt.[0-9]*")), 2);

	sh_ok("echo older >app.hw.prev");
	run_as("first", "crash");
	run_as("mended", "");
	cr_expect_str_eq(sh_ok("cat app.hw.prev"), "older\n");
	expect_kept("first");
}

static double bytes_on_disk(void)
{
	return strtod(sh("cat app*hw* .heapwhy* | wc -c").out, NULL);
}

Test(keeping, earlier_runs_give_way_but_a_copy_does_not)
{
	const char *prefix = preload("exact", "output:app.%p.hw,max_total_size:256K");

	sh_ok("%s " HOSTS "recording/brief && cp app.*.hw app.1.hw", prefix);
	sh_ok("for i in $(seq 300); do %s " HOSTS "recording/brief; done", prefix);
	cr_expect_leq(bytes_on_disk(), 256 << 10);
	cr_expect_gt(bytes_on_disk(), 128 << 10);
	sh_ok("test -s app.1.hw");
}

TestBothModes(keeping, live_workers_share_max_total_size)
{
	pid_t server = host_start(preload(mode, "max_total_size:1M,interval:2ms,overhead:50"),
				  "recording/workers");
	double most_bytes = 0;

	/* A slow machine takes longer to fill half of the room. */
	for (int looks = 0; looks < (most_bytes > MIB / 2 ? 60 : 240); looks++, usleep(50000)) {
		double bytes = bytes_on_disk();

		most_bytes = bytes > most_bytes ? bytes : most_bytes;
	}
	host_stop(server);
	cr_expect(most_bytes > MIB / 2 && most_bytes <= MIB, "%.0f bytes", most_bytes);
	cr_expect_str_empty(sh_ok("cat host.err"));
	expect_landmark(mode, "app.hw", "leave_landmark");
}

static void expect_folded(const char *mode, const char *arguments, int most_files)
{
	sh_ok("%s " HOSTS "recording/forking_server %s", preload(mode, NULL), arguments);
	await("\"$HEAPWHY\" verdict --json app.hw.children | grep -q '\"ended\": *\"exit\"'");

	int files = (int)count_lines(sh_ok("ls -A"));
	cr_expect_leq(files, most_files, "%d files", files);
	expect_landmark(mode, "app.hw.children", "handle_request");
	sh_ok("\"$HEAPWHY\" verdict --fail-on leak app.hw");
}

TestBothModes(keeping, children_of_a_moment_are_folded_into_one_recording)
{
	expect_folded(mode, "200 0", 2 + 16 + 10);
}

TestBothModes(keeping, children_that_had_recordings_are_folded_too)
{
	/* On a slow machine the first ones take too long to start and end to be short-lived. */
	expect_folded(mode, "120 400", 2 + 16 + 40);
}

Test(keeping, descendants_do_not_litter_their_own_directories)
{
	sh_ok("mkdir elsewhere; LD_PRELOAD=\"$LIBHEAPWHY\" bash -c 'cd elsewhere; sleep 0.4; "
	      "true'");
	cr_expect_str_empty(sh_ok("ls -A elsewhere"));
	sh_ok("ls heapwhy.bash.*.hw heapwhy.sleep.*.hw");
}

Test(keeping, a_large_pool_of_workers_keeps_every_recording)
{
	/* However slowly they start, they live through most of the server's time. */
	sh_ok("mkfifo gate; %s bash -c 'exec 3<>gate 4<gate; for i in {1..70}; do cat <&4 3>&- & "
	      "done; read -t $((2 * SECONDS + 2)) <&4; exec 3>&-; wait'",
	      preload("sampled", NULL));
	cr_expect_eq(count_lines(sh_ok("ls app.hw.[0-9]*")), 70);
}
