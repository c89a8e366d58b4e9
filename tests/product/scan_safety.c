/* A scan must neither harm its host nor call a block lost that is not. */
#include <stdlib.h>

#include "stats/scan/scans.h"
#include "tests/product/harness.h"

SUITE(scan_safety);

Test(scan_safety, no_wait_ends_early_late_or_in_error)
{
	build_host("scan/waits.c", "-lm");
	cr_expect_gt(number_at(verdict_of("--scan", "./host"), "scan.count"), 2);
}

Test(scan_safety, nothing_is_lost_in_any_scan_of_busy_threads)
{
	static uint8_t bytes[16 << 20];
	struct hw_recording recording;
	size_t count, complete = 0;

	build_host("scan/turmoil.c", "");
	verdict_of("--scan", "./host");
	FILE *file = fopen("app.hw", "rb");
	cr_assert(file &&
		  hw_recording_parse(&recording, bytes, fread(bytes, 1, sizeof bytes, file)) == 0);

	struct hw_scan *scans = hw_scans_read(&recording, &count);
	for (const struct hw_scan *scan = scans; scan < scans + count; scan++) {
		if (scan->outcome != HW_SCAN_COMPLETE)
			continue;
		complete++;
		cr_expect_eq(hw_unreached_blocks(scan->totals), 0, "%.0f bytes were lost at %.3f s",
			     hw_unreached_bytes(scan->totals), scan->seconds);
	}
	cr_expect_geq(complete, 40);
	free(scans);
	fclose(file);
}

static json_t *scan_in(const char *situation, const char *options, const char *result)
{
	struct outcome outcome =
		sh("\"$HEAPWHY\" run --quiet %s -o app.hw -- ./host %s", options, situation);

	cr_expect_str_eq(outcome.out, result, "%s gave \"%s\" %s", situation, outcome.out,
			 outcome.err);
	return json_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "scan");
}

Test(scan_safety, a_scan_in_doubt_calls_nothing_lost)
{
	build_host("scan/doubts.c", "");
	expect_near(scan_in("plain", "--scan", "complete\n"), "lost_blocks", 2, 0);

	json_t *scan = scan_in("writer", "--scan", "EAGAIN\n");
	expect_text(scan, "outcome", "thread_unseen");
	cr_expect(json_is_null(json_at(scan, "lost_bytes")) && !json_at(scan, "lost_sites.0"));
	expect_text(scan_in("deaf", "--scan", "EAGAIN\n"), "outcome", "thread_unseen");
	expect_text(scan_in("paused", "--scan", "EAGAIN\n"), "outcome", "blocks_unseen");
	cr_expect(json_is_null(scan_in("plain", "--exact", "EOPNOTSUPP\n")));
}

Test(scan_safety, a_sleepers_registers_leave_in_doubt_only_what_they_could_hold)
{
	build_host("scan/doubts.c", "");
	json_t *scan = scan_in("receiver", "--scan", "complete\n");

	expect_near(scan, "lost_blocks", 2000, 2);
	expect_near(scan, "indirectly_lost_blocks", 0, 0);
	expect_near(scan, "doubtful_blocks", 3000, 2);
	cr_expect_eq(json_array_size(json_at(scan, "lost_sites")), 1);
}

Test(scan_safety, scans_survive_fork_and_exec)
{
	build_host("scan/doubts.c", "");
	scan_in("exec", "--scan", "complete\n");
	scan_in("child", "--scan", "complete\n");
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw.*"), "scan.lost_sites.0.function",
		    "lose_one");
}

Test(scan_safety, scans_keep_to_their_part_of_the_recording)
{
	build_host("scan/doubts.c", "");
	json_t *scan = scan_in("endless", "--scan --conf max_size:64KiB", "ENOSPC\n");

	expect_near(scan, "at_exit.lost_blocks", 2, 0);
	cr_expect_leq(json_integer_value(json_at(sh_json("echo [$(wc -c <app.hw)]"), "0")),
		      64 << 10);
}

Test(scan_safety, it_passes_seccomp_and_writes_no_heap_contents)
{
	sh_ok("cc -O2 -D_GNU_SOURCE -I\"$SOURCE\" "
	      "\"$SOURCE\"/tests/safety/hosts/processes/seccomp.c -o host");
	expect_text(verdict_of("--scan", "./host"), "scan.outcome", "complete");
	expect_text(
		verdict_of("--scan", "perl -e '@all = map { \"hunter\" . (1 + 1) x 40 } 1..10000'"),
		"scan.outcome", "complete");
	cr_expect_eq(sh("grep -c hunter2 app.hw").status, 1);
}
