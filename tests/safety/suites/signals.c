/* The host's signals are its own. */
#include "tests/safety/harness.h"

#include <signal.h>

SAFETY_SUITE(signals);

TestBothModes(signals, none_is_delivered_to_our_thread)
{
	expect_unharmed(mode, "signals/blocked");
}

TestBothModes(signals, masks_and_handlers_are_untouched)
{
	expect_unharmed(mode, "signals/dispositions");
}

TestBothModes(signals, a_handler_may_allocate)
{
	expect_unharmed(mode, "signals/handler_allocates");
	expect_landmark(mode, "app.hw", "landmark_on_alternate_stack");
}

Test(signals, run_forwards_sigterm)
{
	pid_t launcher = host_start("\"$HEAPWHY\" run -o app.hw --", "recording/service");

	cr_expect_eq(host_signal(launcher, SIGTERM), 128 + SIGTERM);
	/* Had only the launcher died, the host would still be running. */
	expect_ended("app.hw", "cut");
}
