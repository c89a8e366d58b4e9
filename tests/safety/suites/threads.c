/* Threads start, end, throw and are cancelled as they would be without us. */
#include "tests/safety/harness.h"

#include <string.h>

SAFETY_SUITE(threads);

TestBothModes(threads, the_smallest_stack_is_enough)
{
	expect_unharmed(mode, "threads/minimal_stack");
}

TestBothModes(threads, large_static_tls_does_not_stop_the_recorder)
{
	expect_unharmed(mode, "threads/large_tls");
}

TestBothModes(threads, cancellation_unwinds_and_never_starts_in_malloc)
{
	expect_unharmed(mode, "threads/cancellation");
}

TestBothModes(threads, exceptions_use_the_hosts_unwinder)
{
	expect_unharmed(mode, "threads/exceptions");
}

static void expect_counts(const char *function, double allocations, double frees)
{
	json_t *site = site_named(sh_json("\"$HEAPWHY\" sites --json app.hw"), function);

	cr_assert(site, "no site %s", function);
	cr_expect(number_at(site, "allocations") == allocations &&
			  number_at(site, "frees") == frees &&
			  number_at(site, "live_blocks") == allocations - frees,
		  "%s", json_dumps(site, 0));
}

TestBothModes(threads, blocks_outlive_thousands_of_short_threads)
{
	expect_unharmed(mode, "threads/short_lived");
	if (strcmp(mode, "exact") == 0)
		expect_counts("keep_one_block", 3000, 0);
}

TestBothModes(threads, a_free_on_another_thread_is_counted)
{
	expect_unharmed(mode, "threads/remote_free");
	cr_expect_eq(live_bytes_at("app.hw", "produce"), 0);
	if (strcmp(mode, "exact") == 0)
		expect_counts("produce", 50000, 50000);
}
