/* `watch` on a process in a cgroup of its own, or beside a neighbour. */
#include "tests/product/running.h"

static void enter(void)
{
	scratch_enter();
	require_tracing();
	build_host("unprepared.cc", "");
}

TestSuite(containers, .init = enter, .fini = running_leave);

Test(containers, a_neighbour_that_grows_is_named_and_shortens_the_time_left)
{
	make_cgroup("memory");
	sh_ok("echo 400M >group/memory.limit_in_bytes");
	start_running("./enter ./host leak");
	start_running("./enter ./host healthy");

	json_t *verdict = verdict_of_running("watch --duration 6s --conf overhead:5");
	expect_text(verdict, "verdict", "healthy");
	expect_mention(verdict, "summary", "Other processes in its cgroup grow");
	cr_expect_gt(number_at(verdict, "limit.seconds_left"), 0);
}

Test(containers, files_that_filled_tmpfs_earlier_are_a_finding)
{
	require_tmpfs(400);
	make_cgroup("memory");
	start_running("./enter sh -c 'file=$(mktemp -p /dev/shm); exec 3>$file; rm $file; "
		      "head -c 100M /dev/zero >&3; exec ./host healthy'");

	json_t *verdict = verdict_of_running("watch --duration 3s");
	expect_text(verdict, "findings.0.kind", "tmpfs");
	expect_near(verdict, "findings.0.bytes", 100 * MIB, 2 * MIB);
	expect_mention(verdict, "summary", "holds");
}

Test(containers, a_leak_that_was_frozen_is_no_cache)
{
	make_cgroup("freezer");
	start_running("./enter ./host leak");
	sh_ok("(sleep 4; echo FROZEN >group/freezer.state) >/dev/null 2>&1 &");

	json_t *verdict = verdict_of_running("watch --duration 8s");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "notes", "frozen");
}

Test(containers, a_process_that_cannot_run_is_not_healthy)
{
	start_running("./host leak 100");
	sh_ok("kill -STOP $PID");

	json_t *verdict = verdict_of_running("watch --duration 2s");
	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "summary", "could not run");
}

Test(containers, a_process_that_has_ended_is_not_to_be_attached_to)
{
	start_running("./host leak 1000 5");
	expect_mention(verdict_of_running("watch"), "advice", "Once it runs again");
}

Test(containers, an_oom_kill_before_the_first_interval_has_passed_is_said_to_be_one)
{
	make_cgroup("memory");
	sh("echo 0 >group/memory.swappiness; echo 100M >group/memory.limit_in_bytes; "
	   "HEAPWHY_CONF=interval:1m \"$HEAPWHY\" run -o app.hw -- ./enter python3 -c '"
	   "import time; kept = [(time.sleep(0.02), b\"x\" * (4 << 20)) for _ in range(50)]'");
	cr_expect(json_is_true(
		json_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "process.oom_killed")));
}

Test(containers, an_analysis_with_no_room_gets_nothing_killed_and_keeps_the_exit_status)
{
	make_cgroup("memory");
	sh_ok("echo 0 >group/memory.swappiness");

	struct outcome outcome =
		sh("./enter \"$HEAPWHY\" run -o app.hw -- bash -c './host leak 1000 2; "
		   "echo $(($(awk \"/^rss / { print \\$2 }\" group/memory.stat) + 4000000)) "
		   ">group/memory.limit_in_bytes; exit 7'");
	cr_expect_eq(outcome.status, 7, "%s", outcome.err);
	sh_ok("grep -q 'oom_kill 0' group/memory.oom_control");
}

Test(containers, shared_memory_that_workers_have_used_is_no_file_in_tmpfs)
{
	make_cgroup("memory");
	start_running("./enter python3 -c 'import mmap, os, time\n"
		      "pool = mmap.mmap(-1, 200 << 20); pool[0] = 1\n"
		      "if os.fork() == 0: pool.write(bytes(100 << 20)); os._exit(0)\n"
		      "os.wait(); open(\"ready\", \"w\"); time.sleep(60)'");
	expect_text(verdict_of_running("watch --duration 3s"), "verdict", "healthy");
}
