/* Processes that reach a quota of addresses, files or threads, and live on. */
#include "tests/product/running.h"

RUNNING_SUITE(quotas);

Test(quotas, a_leak_that_its_rlimit_holds_back_is_no_cache)
{
	build_host("refused.c", "");

	json_t *verdict = verdict_of("", "prlimit --data=67108864 ./host 6");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "record_request");
	expect_mention(verdict, "notes", "RLIMIT_DATA (`ulimit -d`) is 64.0 MiB");
	expect_mention(sh_json("\"$HEAPWHY\" verdict --json --to 2s app.hw"), "notes",
		       "Allocations will fail");
}

Test(quotas, a_leak_that_runs_out_of_files_is_no_cache)
{
	build_host("refused.c", "");

	json_t *verdict = verdict_of("--conf overhead:5", "prlimit --nofile=300 ./host 7 files");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "open_session");
	expect_mention(verdict, "notes", "300 open files");
}

Test(quotas, a_leak_that_runs_out_of_mappings_is_not_level)
{
	if (strtol(sh_ok("cat /proc/sys/vm/max_map_count"), NULL, 10) > 70000)
		cr_skip_test("vm.max_map_count is too high to reach");
	build_host("refused.c", "");

	json_t *verdict = verdict_of("--conf overhead:5", "./host 7 mappings");
	expect_text(verdict, "findings.0.sites.0.function", "map_segments");
	expect_mention(verdict, "notes", "vm.max_map_count");
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on leak app.hw").status, 1);
}

Test(quotas, a_crash_just_after_a_refusal_says_so)
{
	sh("\"$HEAPWHY\" run -q -o app.hw -- python3 -c 'import os\n"
	   "try: bytearray(1 << 50)\nexcept MemoryError: os.abort()'");
	expect_mention(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "summary",
		       "It had just been refused 1");
}

Test(quotas, a_cache_that_fills_beside_a_full_quota_is_no_leak)
{
	json_t *verdict = verdict_of(
		"--conf overhead:5",
		"prlimit --nofile=300 python3 -c 'import os, time\n"
		"files = [os.open(\"/dev/null\", 0) for _ in range(295)]; time.sleep(1); kept = "
		"[]\n"
		"for n in range(500): kept += [os.urandom(200000)] * (n < 200); time.sleep(0.01)'");

	expect_text(verdict, "verdict", "cache");
	expect_mention(verdict, "notes", "RLIMIT_NOFILE");
}

static void expect_threads_to_pile_up(const char *command, const char *quota)
{
	json_t *verdict = verdict_of("--conf overhead:5", command);

	expect_text(verdict, "findings.0.kind", "stacks");
	expect_mention(verdict, "advice", "Threads pile up");
	expect_mention(verdict, "notes", quota);
}

Test(quotas, threads_that_pile_up_to_the_users_limit_are_not_level)
{
	require_root("setpriv --reuid=47311 true");
	build_host("refused.c", "");
	sh_ok("chmod 755 .");
	expect_threads_to_pile_up("setpriv --reuid=47311 prlimit --nproc=300 ./host 7 threads",
				  "RLIMIT_NPROC");
}

Test(quotas, threads_that_pile_up_to_the_cgroups_limit_are_not_level)
{
	make_cgroup("pids");
	build_host("refused.c", "");
	sh_ok("echo 300 >group/pids.max");
	expect_threads_to_pile_up("./enter ./host 7 threads", "pids.max");
}

Test(quotas, a_process_that_is_first_seen_at_its_rlimit_is_not_healthy)
{
	require_tracing();
	build_host("refused.c", "");
	start_running("prlimit --as=50000000 ./host 60");

	json_t *verdict = verdict_of_running("watch --duration 3s");
	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "notes", "RLIMIT_AS");
}

Test(quotas, processes_that_the_recorder_has_no_descriptors_for_are_counted)
{
	json_t *verdict = sh_json("prlimit --nofile=128 \"$HEAPWHY\" run -q -o app.hw -- bash -c "
				  "'for n in {1..20}; do sleep 4 & done; wait' && \"$HEAPWHY\" "
				  "verdict --json app.hw");

	expect_mention(verdict, "notes", "went unrecorded");
	expect_text(verdict, "confidence", "medium");
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on inconclusive app.hw").status, 1);
	cr_expect_geq(strtol(sh_ok("ls app.hw.* | wc -l"), NULL, 10), 5);
}

Test(quotas, a_run_says_that_it_outlived_its_recorder)
{
	build_host("refused.c", "");

	json_t *verdict = sh_json("\"$HEAPWHY\" run -q -o app.hw -- ./host 9 nothing & sleep 4; "
				  "kill -KILL $(find /proc/[0-9]*/fd -lname \"$PWD/app.hw\" "
				  "2>/dev/null | cut -d/ -f3); "
				  "wait; \"$HEAPWHY\" verdict --json app.hw");
	expect_mention(verdict, "notes", "the process ran on");
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on inconclusive app.hw").status, 1);
	expect_text(verdict, "confidence", "medium");
}

Test(quotas, a_worker_whose_recording_had_to_stop_is_no_short_job)
{
	build_host("refused.c", "");
	cr_assert(strstr(sh_ok("\"$HEAPWHY\" run -q --exact -o app.hw -- ./host 8 child 2>&1"),
			 "recording stopped"));

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw 2>/dev/null");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "notes", "Recording stopped after");
}
