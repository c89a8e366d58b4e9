/* The allocation functions keep the promises that they make under glibc and libstdc++. */
#include "tests/safety/harness.h"

SAFETY_SUITE(contract);

TestBothModes(contract, zero_sizes_give_distinct_blocks)
{
	expect_unharmed(mode, "contract/zero_sizes");
}

TestBothModes(contract, impossible_sizes_fail_with_enomem)
{
	expect_unharmed(mode, "contract/overflow");
}

TestBothModes(contract, every_aligning_function_aligns)
{
	expect_unharmed(mode, "contract/alignment");
}

TestBothModes(contract, success_leaves_errno_alone)
{
	expect_unharmed(mode, "contract/errno_kept");
}

TestBothModes(contract, usable_bytes_belong_to_the_block)
{
	expect_unharmed(mode, "contract/usable_size");
}

TestBothModes(contract, new_calls_the_handler_then_throws)
{
	expect_unharmed(mode, "contract/new_handler");
}

TestBothModes(contract, what_a_new_handler_throws_reaches_the_caller)
{
	expect_unharmed(mode, "contract/throwing_new_handler");
}

TestBothModes(contract, sized_delete_finds_the_size_class)
{
	expect_unharmed(mode, "contract/sized_delete");
}

TestBothModes(contract, other_operators_forward_to_replaced_ones)
{
	expect_unharmed(mode, "contract/replaced_operators");
}

TestBothModes(contract, a_failed_realloc_leaves_the_block_live)
{
	expect_unharmed(mode, "contract/failed_realloc");
	expect_landmark(mode, "app.hw", "allocate_survivor");
}

TestBothModes(contract, the_host_recovers_from_running_out_of_memory)
{
	struct outcome host = sh("%s " HOSTS "contract/out_of_memory", preload(mode, NULL));

	cr_assert_eq(host.status, 0, "status %d: %s", host.status, host.err);
	/* The recorder may run out too, but then it has to say so. */
	if (*host.err)
		expect_one_message(host.err);
	else
		expect_ended("app.hw", "exit");
}
