/* Walking an odd stack harms nobody, and still finds the innermost frame. */
#include "tests/safety/harness.h"

SAFETY_SUITE(stacks);

TestBothModes(stacks, coroutines_may_allocate)
{
	expect_unharmed(mode, "stacks/coroutines");
}

TestBothModes(stacks, a_made_up_return_address_does_not_lead_into_a_guard_page)
{
	expect_unharmed(mode, "stacks/made_up_return");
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
