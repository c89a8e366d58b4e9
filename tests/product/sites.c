/* What each site is said to hold, and its stack. */
#include <stdio.h>

#include "tests/product/harness.h"

SUITE(sites);

Test(sites, exact_mode_equals_the_programs_own_count_under_threads_and_realloc)
{
	const char *const functions[] = { "create", "resize" }, *field;
	json_t *value;

	build_host("counted.c", "");
	verdict_of("--exact", "./host");
	json_t *truth = sh_json("cat out.txt");
	for (size_t i = 0; i < 2; i++) {
		json_t *site = site_of(functions[i]);

		cr_assert_eq(json_object_size(json_array_get(truth, i)), 5);
		json_object_foreach(json_array_get(truth, i), field, value)
			expect_near(site, field, json_number_value(value), 0);
	}
}

static void expect_creeping_buffers_to_be_followed(const char *options)
{
	build_host("creeping.c", "");
	json_t *verdict = verdict_of(options, "./host");

	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "append_to_journal");
	expect_near(site_of("append_to_journal"), "live_bytes", 24e6, 4e6);
	expect_near(site_of("append_to_reply"), "live_bytes", 0, 0);
	expect_near(site_of("forget_session"), "live_bytes", 12e6, 6e6);
}

Test(sites, a_buffer_that_is_resized_at_each_append_hides_neither_itself_nor_others)
{
	expect_creeping_buffers_to_be_followed("");
}

Test(sites, such_a_buffer_is_followed_on_jemalloc_too)
{
	expect_creeping_buffers_to_be_followed("--allocator jemalloc");
}

Test(sites, sampled_bytes_are_within_15_percent_for_20_mib)
{
	build_host("holders.c", "");
	verdict_of("", "./host");
	expect_near(site_of("hold_tiny"), "live_bytes", 20 * MIB, 3 * MIB);
	expect_near(site_of("hold_small"), "live_bytes", 20 * MIB, 3 * MIB);
	expect_near(site_of("hold_small_too"), "live_bytes", 40 * MIB, 6 * MIB);
	expect_near(site_of("hold_large"), "live_bytes", 22e6, 3.3e6);
	expect_near(site_of("main"), "live_bytes", 0, 0);
	/* It has a byte for each, and so far fewer samples. */
	cr_expect_gt(number_at(site_of("hold_empty"), "live_bytes"), 2e5);
}

static void expect_frames_of_backtrace(const char *kind)
{
	char command[64];
	size_t compared = 0;

	snprintf(command, sizeof command, "./host %s", kind);
	verdict_of("", command);
	json_t *truth = sh_json("cat out.txt"), *stack = json_at(site_of("allocate_here"), "stack");
	for (size_t i = 1; i < json_array_size(stack); i++) {
		json_t *frame = json_array_get(stack, i);

		if (!json_is_true(json_at(frame, "inlined")))
			cr_assert_eq(number_at(frame, "offset"),
				     json_number_value(json_array_get(truth, compared++)),
				     "%s: frame %zu differs", kind, i);
	}
	cr_expect(compared == json_array_size(truth) && compared >= 4, "%s: %zu frames of %zu",
		  kind, compared, json_array_size(truth));
}

Test(sites, frames_equal_backtraces_however_the_program_was_built)
{
	const char *const builds[] = { "", "-O0", "-no-pie -fno-omit-frame-pointer",
				       "-Wl,-z,max-page-size=0x200000" };
	const char *const kinds[] = { "deep",   "realigned",       "huge", "callback", "thread",
				      "signal", "alternate-signal" };

	for (size_t build = 0; build < sizeof builds / sizeof *builds; build++) {
		build_host("frames.c", builds[build]);
		for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
			expect_frames_of_backtrace(kinds[kind]);
	}
}

static void expect_wrappers_passed(const char *flags)
{
	build_host("wrappers.c", flags);
	verdict_of("--exact", "./host");
	expect_near(site_of("small_user"), "live_bytes", 40000, 0);
	expect_near(site_of("large_user"), "live_bytes", 4000000, 0);
	expect_near(site_of("small_nested_user"), "live_bytes", 72000, 0);
	expect_near(site_of("large_nested_user"), "live_bytes", 7200000, 0);
	expect_near(site_of("copy_text"), "live_blocks", 1000, 0);
	expect_near(site_of("session_new"), "live_blocks", 2000, 0);
	expect_text(site_of("session_new"), "stack.0.function", "obtain");
}

Test(sites, wrappers_are_known_by_how_they_behave)
{
	expect_wrappers_passed("-fno-ipa-icf");
}

Test(sites, wrappers_are_known_without_debug_information_too)
{
	expect_wrappers_passed("-fno-ipa-icf -g0");
}

Test(sites, two_callers_at_one_depth_keep_their_own_stacks)
{
	build_host("wrappers.c", "-fno-ipa-icf");
	verdict_of("--exact", "./host");

	json_t *sites = sh_json("\"$HEAPWHY\" sites --json --skip '^session_new$' app.hw");
	expect_near(site_named(sites, "log_in"), "live_bytes", 300000, 0);
	expect_near(site_named(sites, "log_in_again"), "live_bytes", 300000, 0);

	sites = sh_json("\"$HEAPWHY\" sites --json --focus again app.hw");
	cr_expect_eq(json_array_size(json_at(sites, "sites")), 1);
	expect_near(site_named(sites, "session_new"), "live_bytes", 300000, 0);
}

Test(sites, the_tables_hold_under_threads)
{
	cr_expect_eq(sh("\"$BUILD\"/tests/tables-stress").status, 0);
	cr_expect_eq(sh("\"$BUILD\"/tests/tables-stress exact").status, 0);
}
