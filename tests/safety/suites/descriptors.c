/* The host's descriptors are its own. */
#include "tests/safety/harness.h"

SAFETY_SUITE(descriptors);

TestBothModes(descriptors, the_host_sees_no_descriptor_of_ours)
{
	expect_unharmed(mode, "descriptors/list");
}

TestBothModes(descriptors, reused_numbers_never_get_our_bytes)
{
	expect_unharmed(mode, "descriptors/reuse_all");
	cr_expect_str_eq(sh_ok("wc -c <own.txt"), "0\n");
}

TestBothModes(descriptors, a_pipe_ends_when_the_host_closes_it)
{
	sh_ok("set -o pipefail; %s " HOSTS
	      "descriptors/close_pipe 2>&1 9>&1 | { cat; touch pipe-ended; }",
	      preload(mode, NULL));
	expect_landmark(mode, "app.hw", "leave_landmark");
}
