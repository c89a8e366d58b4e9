/* Whose death an OOM kill was. */
#include "tests/vm/groups.h"

KERNEL_SUITE(kills);

/* So that it is the news of the kill that tells them apart, and no snapshot. */
#define SELDOM "HEAPWHY_CONF=output:app.hw,interval:6s "
#define STARTED "until [ -s progress ]; do sleep 0.1; done; sleep 7; "

/* `start` leaves the program's pid in $pid. */
static void expect_no_blame(const char *start, const char *siblings_group)
{
	group_make("pod", 100, 0);
	group_make("pod/app", 500, 0);
	group_make("pod/other", 500, 0);
	/*
	 * The kernel may choose a second victim before the first has let go of its memory. It also
	 * evicts the recorder's code, which a busy disk is slow to bring back: hence the wait.
	 */
	sh(WITHIN "echo -1000 >/proc/self/oom_score_adj; %s; (echo 0 >/proc/self/oom_score_adj; "
		  "within %s " GROWER "hold=300); echo $? >sibling; sleep 3; kill -9 $pid; wait",
	   start, siblings_group);
	cr_assert_str_eq(sh_ok("cat sibling"), "137\n");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	cr_expect(json_is_false(json_at(verdict, "process.oom_killed")), "%s",
		  text_at(verdict, "summary"));
	cr_expect_str_neq(text_at(verdict, "ended"), "running");
}

#define UNDER_RUN                                                                                  \
	SELDOM "within pod/app " RUN GROWER "hold=1 & " STARTED "pid=$(pgrep -x grower -P $!)"

Test(kills, a_kill_just_after_the_oom_kill_of_a_neighbour_is_no_oom_kill)
{
	expect_no_blame(UNDER_RUN, "pod/app");
}

Test(kills, nor_is_one_just_after_that_of_another_container)
{
	expect_no_blame(UNDER_RUN, "pod/other");
}

Test(kills, nor_is_one_that_is_watched)
{
	expect_no_blame("within pod/app " GROWER "hold=1 & pid=$!; sleep 1; " SELDOM
			"\"$HEAPWHY\" watch -q $pid & " STARTED ":",
			"pod/app");
}

Test(kills, a_watched_process_that_the_oom_killer_ends_is_said_to_be)
{
	group_make("app", 100, 0);
	sh_ok(WITHIN "within app " GROWER "leak=12 & sleep 1; \"$HEAPWHY\" watch -q -o app.hw $!");
	cr_expect(json_is_true(
		json_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "process.oom_killed")));
}
