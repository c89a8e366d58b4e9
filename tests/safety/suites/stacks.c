/* Walking an odd stack harms nobody, and still finds the innermost frame. */
#include "tests/safety/harness.h"

#include <string.h>

SAFETY_SUITE(stacks);

TestBothModes(stacks, coroutines_may_allocate)
{
	expect_unharmed(mode, "stacks/coroutines");
}

TestBothModes(stacks, a_made_up_return_address_does_not_lead_into_a_guard_page)
{
	expect_unharmed(mode, "stacks/made_up_return");
}

/* The byte is the version of the tables' index. */
Test(stacks, a_walker_that_cannot_walk_says_so_and_records_nothing)
{
	struct outcome run =
		sh("cp \"$LIBHEAPWHY\" broken.so && printf '\\7' | dd of=broken.so conv=notrunc "
		   "status=none bs=1 seek=$(($(readelf -lW broken.so | awk '/GNU_EH_FRAME/ { print "
		   "$2 }'))) && "
		   "LIBHEAPWHY=$PWD/broken.so && %s " HOSTS
		   "stacks/deep_recursion && test ! -e app.hw",
		   preload("sampled", NULL));

	cr_expect_eq(run.status, 0);
	expect_one_message(run.err);
	cr_expect(strstr(run.err, "stacks cannot be walked"), "%s", run.err);
}

TestBothModes(stacks, deep_recursion_may_allocate)
{
	expect_unharmed(mode, "stacks/deep_recursion");
}

TestBothModes(stacks, a_caller_needs_no_unwind_tables)
{
	expect_unharmed(mode, "stacks/no_unwind_tables");
}

TestBothModes(stacks, a_caller_may_be_generated_code)
{
	expect_unharmed(mode, "stacks/jit");
}
