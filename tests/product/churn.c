/* Churn, on real processes. */
#include "tests/product/harness.h"

SUITE(churn);

static json_t *record(const char *options, const char *arguments)
{
	build_host("churning.c", "-DPARSER -shared -fPIC && mv host libparser.so");
	build_host("churning.c", "-DRENDERER -shared -fPIC && mv host librenderer.so");
	build_host("churning.c", "-L. -lparser -lrenderer -Wl,-rpath,\"$PWD\"");
	return verdict_of(options, arguments);
}

static json_t *churn_by(const char *grouping)
{
	return sh_json("\"$HEAPWHY\" churn --json --group %s app.hw", grouping);
}

static json_t *group_named(json_t *churn, const char *name)
{
	json_t *group;
	size_t i;

	json_array_foreach(json_at(churn, "groups"), i, group)
	{
		if (strcmp(text_at(group, "name"), name) == 0)
			return group;
	}
	cr_assert_fail("no group %s", name);
	return NULL;
}

Test(churn, two_modules_get_their_shares_of_the_bytes)
{
	json_t *verdict = record("", "./host modules"), *churn = churn_by("module");

	expect_text(churn, "groups.0.name", "libparser.so");
	expect_near(churn, "groups.0.share", 0.7, 0.03);
	expect_near(churn, "groups.0.short_lived_share", 1, 0.01);
	expect_text(churn, "groups.0.site.function", "parse_request");
	expect_text(churn, "groups.1.name", "librenderer.so");
	expect_near(churn, "groups.1.share", 0.3, 0.03);
	expect_near(churn, "groups.1.allocations_per_second",
		    2 * number_at(churn, "groups.0.allocations_per_second"),
		    0.3 * number_at(churn, "groups.0.allocations_per_second"));
	cr_expect_gt(number_at(churn, "groups.0.lifetimes.0.bytes"),
		     0.9 * number_at(churn, "groups.0.allocated_bytes"));
	cr_expect(json_is_null(json_at(churn, "sawtooth")));
	cr_expect_eq(json_array_size(json_at(churn, "groups.0.rates")),
		     json_array_size(json_at(churn, "rate_seconds")));

	expect_mention(churn_by("site"), "groups.0.name", "churning.c:11)");
	expect_near(churn_by("file"), "groups.0.share", 1, 0.01);
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" churn --group Module app.hw"), "libparser.so"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" churn app.hw"), " long-lived"),
		  "to survive is to be live at the end");

	expect_text(verdict, "verdict", "churn");
	expect_text(verdict, "findings.0.sites.0.function", "parse_request");
	cr_expect_gt(number_at(verdict, "findings.0.cpu_seconds"), 0);
	expect_mention(verdict, "advice.0", "reuse one buffer");
}

static void expect_patterns(const char *options)
{
	record(options, "./host patterns");

	json_t *churn = churn_by("function");
	expect_mention(group_named(churn, "append_text"), "advice", "Reserve");
	expect_mention(group_named(churn, "parse_request"), "advice", "reuse one buffer");
	expect_mention(group_named(churn, "queue_event"), "advice", "pool");
	expect_text(group_named(churn, "build_tree"), "pattern", "many-sizes");
	expect_text(group_named(churn, "load_index"), "pattern", "survives");
	expect_near(group_named(churn, "load_index"), "surviving_bytes", 1e7, 2e6);
	cr_expect(json_is_null(json_at(churn, "sawtooth")));
}

Test(churn, the_advice_fits_the_pattern)
{
	expect_patterns("");
}

Test(churn, the_advice_fits_the_pattern_in_exact_mode)
{
	expect_patterns("--exact");
}

Test(churn, a_sawtooth_has_its_period_and_amplitude)
{
	/* A loaded machine takes snapshots too rarely to see the tips. */
	record("--conf interval:45ms", "./host sawtooth 0.6");

	json_t *churn = churn_by("site");
	expect_near(churn, "sawtooth.period_seconds", 0.6, 0.09);
	expect_near(churn, "sawtooth.amplitude_bytes", 16 * MIB, 4 * MIB);
}

Test(churn, one_buffer_that_realloc_grows_is_a_sawtooth_too)
{
	record("", "./host buffer");
	expect_near(churn_by("site"), "sawtooth.period_seconds", 0.7, 0.1);
}

Test(churn, teeth_faster_than_the_snapshots_get_no_false_period)
{
	record("--conf interval:45ms", "./host sawtooth 0.041");
	cr_expect(json_is_null(json_at(churn_by("site"), "sawtooth")));
}
