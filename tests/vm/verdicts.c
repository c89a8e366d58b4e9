/* Programs get their verdicts, and their code is named, on this processor and page size. */
#include <math.h>

#include "tests/vm/groups.h"

KERNEL_SUITE(verdicts);

static void expect_verdict(const char *command, const char *cause, const char *function,
			   const char *caller)
{
	json_t *verdict = sh_json("%s >out.txt && \"$HEAPWHY\" verdict --json app.hw", command);

	cr_assert_str_eq(text_at(verdict, "verdict"), cause, "%s", text_at(verdict, "summary"));
	cr_expect_str_eq(text_at(verdict, "findings.0.sites.0.function"), function);
	cr_expect_str_eq(text_at(verdict, "findings.0.sites.0.stack.1.function"), caller);
	cr_expect_leq(fabs(number_at(verdict, "ledger.unexplained")),
		      0.02 * number_at(verdict, "rss_bytes") + 2 * MIB);
}

#define ON_JEMALLOC "\"$HEAPWHY\" run --quiet --allocator jemalloc -o app.hw -- "

Test(verdicts, a_leak_on_glibc)
{
	expect_verdict(RUN GROWER "leak=10 for=6", "leak", "leak_a_piece", "main");
}

Test(verdicts, a_leak_on_jemalloc)
{
	expect_verdict(ON_JEMALLOC GROWER "leak=10 for=6", "leak", "leak_a_piece", "main");
}

Test(verdicts, a_leak_in_a_process_that_was_running)
{
	expect_verdict(GROWER "leak=10 for=60 & sleep 1; \"$HEAPWHY\" attach -q --duration 6s -o "
			      "app.hw $! && kill $!",
		       "leak", "leak_a_piece", "main");
}

Test(verdicts, fragmentation_on_glibc)
{
	expect_verdict(RUN GROWER "fragment=100 for=6", "fragmentation", "keep_a_survivor",
		       "prepare");
}

Test(verdicts, fragmentation_on_jemalloc)
{
	expect_verdict(ON_JEMALLOC GROWER "fragment=100 for=6", "fragmentation", "keep_a_survivor",
		       "prepare");
}
