/* Processes that reach RLIMIT_AS or RLIMIT_DATA, and live on. */
#include "tests/product/running.h"

RUNNING_SUITE(rlimits);

Test(rlimits, a_leak_that_its_rlimit_holds_back_is_no_cache)
{
	build_host("refused.c", "");

	json_t *verdict = verdict_of("", "prlimit --data=67108864 ./host 6");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "record_request");
	expect_mention(verdict, "notes", "RLIMIT_DATA (`ulimit -d`) is 64.0 MiB");
	expect_mention(sh_json("\"$HEAPWHY\" verdict --json --to 2s app.hw"), "notes",
		       "Allocations will fail");
}

Test(rlimits, a_process_that_is_first_seen_at_its_rlimit_is_not_healthy)
{
	require_tracing();
	build_host("refused.c", "");
	start_running("prlimit --as=50000000 ./host 60");

	json_t *verdict = verdict_of_running("watch --duration 3s");
	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "notes", "RLIMIT_AS");
}

Test(rlimits, a_worker_whose_recording_had_to_stop_is_no_short_job)
{
	build_host("refused.c", "");
	cr_assert(strstr(sh_ok("\"$HEAPWHY\" run -q --exact -o app.hw -- ./host 8 child 2>&1"),
			 "recording stopped"));

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw 2>/dev/null");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "notes", "Recording stopped after");
}
