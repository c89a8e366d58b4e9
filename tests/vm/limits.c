/* The time left, against when the kernel really kills. */
#include <math.h>
#include <stdio.h>

#include "tests/vm/groups.h"

KERNEL_SUITE(limits);
KERNEL_SUITE(version_2);

/* Asks when that share of the growth was done, and returns the verdict. */
static json_t *expect_prediction(double share)
{
	char *ages = sh_ok("cat progress");
	double start = strtod(ages, &ages), end = strtod(ages, NULL),
	       asked = start + share * (end - start);
	json_t *verdict =
		sh_json("\"$HEAPWHY\" verdict --json --from %.3f --to %.3f app.hw", start, asked);
	double left = end - number_at(verdict, "from_seconds") - number_at(verdict, "seconds"),
	       predicted = number_at(verdict, "limit.seconds_left");

	cr_log_info("predicted %.1f s, and it had %.1f s", predicted, left);
	cr_expect_leq(fabs(predicted - left), 0.2 * left, "it had %.1f s left, not: %s", left,
		      text_at(verdict, "limit.summary"));
	return verdict;
}

static void kill_in(const char *group, const char *prefix, const char *steps)
{
	struct outcome run = sh(WITHIN "within %s %s " RUN GROWER "%s", group, prefix, steps);

	cr_assert_eq(run.status, 137, "%d: %s", run.status, run.err);
	cr_expect(json_is_true(
		json_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "process.oom_killed")));
}

Test(limits, page_cache_and_directory_cache_are_headroom)
{
	group_make("app", 128, 0);
	kill_in("app", "", "names=48 cache=64 leak=10");
	expect_prediction(0.4);
}

Test(limits, a_locked_file_is_no_headroom)
{
	group_make("app", 220, 0);
	kill_in("app", "", "lock=100 leak=10");
	expect_prediction(0.4);
}

Test(limits, the_ancestor_with_the_least_room_decides)
{
	group_make("pod", 300, 0);
	group_make("pod/app", 250, 0);
	group_make("pod/other", 250, 0);
	sh_ok(WITHIN "mkdir other && cd other; (echo -1000 >/proc/self/oom_score_adj; within "
		     "pod/other " GROWER "hold=180) & "
		     "until [ -s progress ]; do sleep 0.1; done");
	kill_in("pod/app", "", "leak=10");
	cr_expect_eq(number_at(expect_prediction(0.4), "limit.bytes"), 300 * MIB);
}

Test(limits, swap_is_headroom_before_and_while_it_fills)
{
	group_make("app", 64, 128);
	kill_in("app", "", "leak=10");
	cr_expect_eq(number_at(expect_prediction(0.2), "limit.swap_bytes"), 128 * MIB);
	expect_prediction(0.6);
}

Test(limits, a_namespace_with_an_inherited_mount_has_its_limit)
{
	group_make("pod", 120, 0);
	group_make("pod/app", 500, 0);
	group_make("decoy", 900, 0);
	group_make("decoy/app", 900, 0);
	kill_in("pod/app", "unshare --cgroup", "leak=10");
	cr_expect_eq(number_at(expect_prediction(0.4), "limit.bytes"), 120 * MIB);
}

Test(limits, pages_that_were_given_up_do_not_hasten_a_leak)
{
	group_make("app", 128, 0);
	kill_in("app", "", "leak=10 lazy=12");
	cr_expect_str_eq(text_at(expect_prediction(0.4), "verdict"), "leak");
}

static json_t *expect_no_threat(const char *steps)
{
	group_make("app", 100, 0);
	sh_ok(WITHIN "within app " RUN GROWER "%s for=10", steps);

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json --to 4.5 app.hw");
	cr_expect(json_is_null(json_at(verdict, "limit.seconds_left")), "%s",
		  text_at(verdict, "limit.summary"));
	cr_expect_gt(number_at(verdict, "limit.headroom_bytes"), 80 * MIB);
	return verdict;
}

Test(limits, pages_that_were_given_up_are_no_growth)
{
	json_t *verdict = expect_no_threat("lazy=15");

	cr_expect_str_eq(text_at(verdict, "verdict"), "healthy", "%s", text_at(verdict, "summary"));
	cr_expect_gt(number_at(verdict, "ledger.muzzy"), 30 * MIB);
}

Test(limits, a_mapped_file_that_is_read_in_is_no_threat)
{
	expect_no_threat("map=15");
}

Test(version_2, a_leak_that_its_limit_holds_back_is_no_cache)
{
	group_make("app", 900, 0);
	sh(WITHIN
	   "echo 80M >$GROUP/app/memory.high; within app " RUN GROWER "leak=10 & "
	   "until (($(<$GROUP/app/memory.current) > 80 << 20)); do sleep 0.1; done; sleep 12; "
	   "cp app.hw stalled.hw; echo max >$GROUP/app/memory.high; kill $!; wait");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json stalled.hw");
	cr_expect_str_eq(text_at(verdict, "verdict"), "leak", "%s", text_at(verdict, "summary"));
}

Test(version_2, it_stalls_at_memory_high)
{
	group_make("app", 900, 0);
	sh(WITHIN "echo 120M >$GROUP/app/memory.high; within app " RUN GROWER "leak=10 & "
		  "until (($(<$GROUP/app/memory.current) > 122 << 20)); do sleep 0.1; done; "
		  "cp progress stalled; echo max >$GROUP/app/memory.high; kill $!; wait; mv "
		  "stalled progress");

	json_t *verdict = expect_prediction(0.4);
	cr_expect_eq(number_at(verdict, "limit.bytes"), 120 * MIB);
	cr_expect(json_is_true(json_at(verdict, "limit.throttles")));
}
