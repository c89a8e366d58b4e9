/* Allocation works from before the first constructor until after the last destructor. */
#include "tests/safety/harness.h"

SAFETY_SUITE(lifetime);

TestBothModes(lifetime, thread_destructors_may_allocate)
{
	expect_unharmed(mode, "lifetime/thread_destructors");
}

TestBothModes(lifetime, every_stage_of_exit_may_allocate)
{
	expect_unharmed(mode, "lifetime/after_exit");
}

TestBothModes(lifetime, the_process_ends_with_its_last_thread)
{
	expect_unharmed(mode, "lifetime/main_thread_exits");
}

TestBothModes(lifetime, code_before_main_may_allocate)
{
	expect_unharmed(mode, "lifetime/before_main");
	expect_landmark(mode, "app.hw", "landmark_in_constructor");
}

TestBothModes(lifetime, libraries_initialised_before_or_after_us_may_allocate)
{
	const char *orders[] = { "\"$LIBHEAPWHY\":" PLUGINS "eager.so",
				 PLUGINS "eager.so:\"$LIBHEAPWHY\"" };

	for (int i = 0; i < 2; i++) {
		cr_expect_str_eq(sh_ok("rm -f app.hw; %s LD_PRELOAD=%s " HOSTS
				       "recording/brief 2>&1",
				       preload(mode, NULL), orders[i]),
				 "constructed\ndestructed\n");
		expect_landmark(mode, "app.hw", "leave_landmark");
	}
}

TestBothModes(lifetime, an_immediate_exit_completes_the_recording)
{
	const char *functions[] = { "_exit", "_Exit" };

	for (int i = 0; i < 2; i++) {
		struct outcome host =
			sh("rm -f app.hw; %s " HOSTS "lifetime/immediate_exit %s 2>&1",
			   preload(mode, NULL), functions[i]);

		cr_expect_eq(host.status, 7);
		cr_expect_str_empty(host.out);
		expect_ended("app.hw", "exit");
		expect_landmark(mode, "app.hw", "leave_landmark");
	}
}
