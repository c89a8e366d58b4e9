/* `run --isolate`, and the calls that make it permanent. */
#include "tests/product/harness.h"

SUITE(isolate);

#define HEADER "-I\"$SOURCE\"/alloc "

static double waste_with(const char *options, const char *command)
{
	return number_at(verdict_of(options, command), "ledger.slab_waste");
}

Test(isolate, the_advised_command_removes_the_waste_and_diff_says_so)
{
	build_host("survivors.cc", HEADER);

	json_t *before = verdict_of("--allocator jemalloc", "./host");
	expect_text(before, "verdict", "fragmentation");
	expect_mention(before, "advice",
		       "heapwhy run -o isolated.hw --isolate store::open_session -- COMMAND");
	sh_ok("\"$HEAPWHY\" run -q -o isolated.hw --isolate store::open_session -- ./host");

	json_t *diff = sh_json("\"$HEAPWHY\" diff --json app.hw isolated.hw");
	cr_expect_lt(number_at(diff, "change.ledger.slab_waste"),
		     -0.8 * number_at(before, "ledger.slab_waste"));
	cr_expect_str_neq(text_at(diff, "after.verdict"), "fragmentation");
	expect_mention(diff, "after.notes", "arena of their own");
	expect_mention(diff, "summary", "% of the slab waste is gone");
	cr_expect_geq(number_at(diff, "removed_share"), 0.8);
}

Test(isolate, a_name_is_taken_as_people_type_it_and_found_behind_a_launcher)
{
	build_host("survivors.cc", HEADER);
	cr_expect_lt(waste_with("--isolate 'open_session(int)' --exact", "sh -c 'exec ./host'"),
		     2 * MIB);
	expect_near(site_of("store::open_session"), "live_blocks", 5000, 0);
}

Test(isolate, what_a_child_isolates_counts)
{
	build_host("survivors.cc", HEADER);
	cr_expect_str_empty(
		sh("\"$HEAPWHY\" run -q -o app.hw --isolate open_session -- timeout 60 ./host")
			.err);
}

Test(isolate, a_function_in_a_library_is_found)
{
	build_host("survivors.cc", HEADER "-DLIBRARY -shared -fPIC && mv host libstore.so");
	sh_ok("echo 'int serve_all(void); int main(void) { return serve_all(); }' | cc -x c - -o "
	      "host -L. -lstore -Wl,-rpath,\"$PWD\"");
	cr_expect_lt(waste_with("--isolate open_session", "./host"), 2 * MIB);
}

Test(isolate, a_name_that_matches_nothing_is_refused_before_the_run)
{
	build_host("survivors.cc", HEADER);

	struct outcome outcome = sh("\"$HEAPWHY\" run -o app.hw --isolate session -- ./host");
	cr_expect(outcome.status == 2 && count_lines(outcome.err) == 1 &&
			  strstr(outcome.err, "no function \"session\""),
		  "%s", outcome.err);
	cr_expect_neq(sh("ls app.hw").status, 0);

	outcome = sh("\"$HEAPWHY\" run -q -o app.hw --isolate never_called@host -- ./host");
	cr_expect(outcome.status == 0 && strstr(outcome.err, "changed nothing"), "%s", outcome.err);

	outcome =
		sh("\"$HEAPWHY\" run -q -o app.hw --allocator native --isolate main@host -- true");
	cr_expect(outcome.status == 0 && strstr(outcome.err, "needs jemalloc"), "%s", outcome.err);
}

Test(isolate, the_calls_make_it_permanent)
{
	build_host("survivors.cc",
		   HEADER "-DFIXED -L\"$BUILD\"/.libs -lheapwhy -Wl,-rpath,\"$BUILD\"/.libs");
	cr_expect_lt(waste_with("", "./host"), 2 * MIB);
	expect_near(site_of("store::open_session"), "live_bytes", 5000 * 192, 0.4 * 5000 * 192);
}
