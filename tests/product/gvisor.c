/* In gVisor, which has a total for RSS, and no page map, pidfd or lock of an open file. */
#include <stdio.h>

#include "tests/product/harness.h"

SUITE(gvisor);

#define GROWER "\"$BUILD\"/tests/vm/hosts/grower leak=10 "
#define VERDICT "\"$HEAPWHY\" verdict --json app.hw"

/* What it writes is gone when it ends, so the script must print its result. */
static json_t *in_sandbox(const char *script)
{
	const char *sandbox = "runsc --root \"$PWD\" --network none --ignore-cgroups do";
	FILE *file = fopen("script", "w");

	cr_assert(file && fputs(script, file) >= 0 && fclose(file) == 0);
	if (sh("%s true", sandbox).status != 0)
		cr_skip_test("this machine or user cannot run gVisor");
	return sh_json("%s bash -c \"cd $PWD && . ./script\"", sandbox);
}

static void expect_leak(json_t *verdict)
{
	expect_text(verdict, "verdict", "leak");
	expect_near(verdict, "findings.0.bytes_per_second", 10 * MIB, 2 * MIB);
	expect_near(verdict, "rss_bytes", 55 * MIB, 25 * MIB);
}

Test(gvisor, a_leak_has_its_size_and_its_code)
{
	json_t *verdict =
		in_sandbox("\"$HEAPWHY\" run -q -o app.hw -- " GROWER "for=4 && " VERDICT);

	expect_leak(verdict);
	expect_text(verdict, "findings.0.sites.0.function", "leak_a_piece");
	expect_text(verdict, "ended", "exit");
	cr_expect_gt(number_at(verdict, "ledger.files"), MIB / 2);
}

Test(gvisor, a_process_that_runs_is_known_to_and_its_recorder_ends_with_it)
{
	json_t *verdict = in_sandbox(
		"HEAPWHY_CONF=output:app.hw LD_PRELOAD=$LIBHEAPWHY " GROWER "& sleep 4; " VERDICT
		"; kill -9 $!; while [ $(pgrep -cf 'libheapwhy.s[o]') != 0 ]; do sleep 0.1; done");

	expect_leak(verdict);
	expect_text(verdict, "ended", "running");
}

Test(gvisor, watch_sees_the_growth)
{
	expect_leak(in_sandbox(GROWER "for=4 & \"$HEAPWHY\" watch -q -o app.hw $! && " VERDICT));
}
