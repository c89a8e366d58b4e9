/* What `export` writes, as the real pprof and promtool read it. */
#include "tests/product/instances.h"

SUITE(export);

#define EXPORT "\"$HEAPWHY\" export "
#define PPROF "\"$BUILD\"/tools/commands/export/real-pprof "

static void record(const char *options)
{
	build_host("labelled.c", "-DHEAPWHY_OPTIONAL");
	sh_ok("\"$HEAPWHY\" run -q -o app.hw %s -- ./host", options);
}

static double total_of_sites(const char *options, const char *field)
{
	json_t *sites = json_at(sh_json("\"$HEAPWHY\" sites --json %s app.hw", options), "sites");
	double total = 0;

	for (size_t i = 0; i < json_array_size(sites); i++)
		total += number_at(json_array_get(sites, i), field);
	return total;
}

static double total_of_pprof(const char *options)
{
	return strtod(
		sh_ok(PPROF
		      "-top -unit=B %s app.pb.gz | sed -n 's/.* of \\([0-9]*\\)B* total$/\\1/p'",
		      options),
		NULL);
}

Test(export, totals_equal_those_of_sites)
{
	static const char *const values[][2] = {
		{ "inuse_space", "live_bytes" },      { "inuse_objects", "live_blocks" },
		{ "alloc_space", "allocated_bytes" }, { "alloc_objects", "allocations" },
		{ "pinned_space", "pinned_bytes" },
	};
	char option[64];

	record("");
	sh_ok(EXPORT "--format pprof -o app.pb.gz app.hw");
	for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
		double ours = total_of_sites("", values[i][1]);
		char *folded = sh_ok(EXPORT "--format folded --by %s app.hw | awk '{ sum += $NF } "
					    "END { printf \"%%.0f\", sum }'",
				     values[i][0]);

		snprintf(option, sizeof option, "-nodefraction=0 -sample_index=%s", values[i][0]);
		cr_expect_gt(ours, 0);
		cr_expect_eq(total_of_pprof(option), ours, "%s", values[i][0]);
		cr_expect_eq(strtod(folded, NULL), ours, "%s", values[i][0]);
	}
	sh_ok(EXPORT "--format pprof --focus pin_ app.hw >app.pb.gz");
	cr_expect_eq(total_of_pprof(""), total_of_sites("--focus pin_", "live_bytes"));
}

Test(export, a_profile_says_that_it_leaves_out_the_descendants)
{
	build_host("sessions.c", "");
	sh_ok("\"$HEAPWHY\" run -q -o app.hw -- ./host 2 0 1");
	cr_expect(strstr(sh(EXPORT "--format folded app.hw").err, "such as app.hw."));
	cr_expect_not(strstr(sh_ok(EXPORT "--format folded --alone app.hw 2>&1"), "descendant"));
}

Test(export, pprof_sees_sites_lines_mappings_and_labels)
{
	record("--exact --conf tag.version:2.3,tag.pid:mine");
	json_t *site = site_of("keep_orders");
	sh_ok(EXPORT "--format pprof -o app.pb.gz app.hw; rm host");

	sh_ok(PPROF "-top -lines -unit=B app.pb.gz | grep -E '^ *4096000B .* keep_orders "
		    ".*labelled.c:%.0f$'",
	      number_at(site, "line"));
	sh_ok(PPROF "-top app.pb.gz | grep 'Build ID: %s'", text_at(site, "build_id"));
	sh_ok(PPROF "-top -unit=B -tagfocus='label=check \"out\"' app.pb.gz | grep 'accounting for "
		    "4096000B'");

	char *raw = sh_ok(PPROF "-raw app.pb.gz");
	cr_expect(strstr(raw, "version:[2.3]") && strstr(raw, "tag_pid:[mine]"), "%s", raw);
	cr_expect(strstr(raw, "bytes:[4096 bytes]"));
	cr_expect_null(strstr(raw, "Duration:"), "Parca would take its values for rates");
}

/* Records a command, and lists its profile's locations as "ADDRESS FUNCTION FILE:LINE". */
static void list_locations(const char *command, const char *list)
{
	sh_ok("\"$HEAPWHY\" run -q -o app.hw %s && " EXPORT
	      "--format pprof -o app.pb.gz app.hw && " PPROF
	      "-raw app.pb.gz | sed -En 's/^ *[0-9]+: (0x[0-9a-f]+) (M=[0-9]+ )?/\\1 /p' | sort -u "
	      ">%s",
	      command, list);
}

static void expect_an_address_for_each(const char *command, const char *other_command)
{
	list_locations(command, "first");
	list_locations(other_command, "second");
	cr_expect_str_empty(sh_ok("grep -E ' keep_(one|two) ' first | cut -d ' ' -f 1 | uniq -d"));
	cr_expect_str_eq(sh_ok("grep -E ' keep_(one|two) ' first | grep -Fxf second | cut -d ' ' "
			       "-f 2 | sort -u"),
			 "keep_one\nkeep_two\n", "%s", sh_ok("grep keep_ first second"));
}

/* Grafana Alloy merges samples whose addresses and labels are equal. */
Test(export, pythons_frames_have_addresses_that_are_distinct_and_stable)
{
	sh_ok("printf '%%s\\n' 'import sys' 'def keep_one(): return bytes(4 << 20)' 'def "
	      "keep_two(): return bytes(4 << 20)' 'kept = [globals()[name]() for name in "
	      "sys.argv[1:]]' >app.py");
	expect_an_address_for_each("-- /usr/bin/python3 app.py keep_one keep_two",
				   "-- /usr/bin/python3 app.py keep_two keep_one");
}

Test(export, javascripts_frames_have_addresses_that_are_distinct_and_stable)
{
	if (sh("node -e 'process.exit(+(parseInt(process.versions.node) < 20))'").status != 0)
		cr_skip_test("Node.js 20 or later is not installed");
	sh_ok("printf '%%s\\n' 'function keep_one() { return new Array(1e6).fill(1); }' 'function "
	      "keep_two() { return new Array(1e6).fill(2); }' 'global.kept = "
	      "process.argv.slice(2).map(name => eval(name)()); global.script = keep_one;' "
	      ">app.js");
	expect_an_address_for_each("-- node app.js keep_one keep_two",
				   "-- node app.js keep_two keep_one");
}

Test(export, a_library_loaded_in_the_place_of_another_has_other_addresses)
{
	sh_ok("for name in one two; do echo \"void *malloc(unsigned long); void *keep_$name(void) "
	      "{ "
	      "return malloc(4096); }\" | cc -g -shared -fPIC -Wl,-Ttext-segment=0x10000000000 -o "
	      "$name.so -x c -; done");
	build_host("plugins.c", "");
	list_locations("--exact -- ./host", "list");
	sh_ok("grep keep_one list && grep keep_two list");
	cr_expect_str_empty(sh_ok("grep ' keep_' list | cut -d ' ' -f 1 | uniq -d"));
}

Test(export, folded_stacks_end_at_the_site_and_names_cannot_split_them)
{
	record("--exact");
	cr_expect(strstr(sh_ok(EXPORT "--format folded app.hw"), ";main;keep_orders 4096000\n"));
	cr_expect(strstr(sh_ok(EXPORT "--format folded --wrappers app.hw"),
			 ";main;keep_orders;xmalloc 4096000\n"));

	char *odd = sh_ok("name=$'a;b\\nc'; strip -o \"$name\" host; \"$HEAPWHY\" run -q -o odd.hw "
			  "-- \"./$name\"; " EXPORT "--format folded odd.hw");
	cr_expect(strstr(odd, ";a:b?c+0x"), "%s", odd);
}

Test(export, metrics_pass_promtool_whatever_the_tags_are)
{
	forge_instance("a \"b\".hw", 3600, 40,
		       TAGS("version:say \"hi\"\\\n} 1", "trafficClass:x", "traffic-class:y",
			    "9lives:\xff\033", "term:t", "tag_term:u", "__name__:n", "job:j",
			    "größe:é"));
	char *metrics = sh_ok(EXPORT "--format openmetrics --limit 1G a*.hw | tee metrics");

	sh_ok("promtool check metrics <metrics");
	cr_expect(strstr(metrics, "heapwhy_verdict{recording=\"a \\\"b\\\".hw\",program=\"forged\","
				  "version=\"say \\\"hi\\\"\\\\\\n} "
				  "1\",traffic_class=\"x\",traffic_class_2=\"y\","
				  "tag_9lives=\"\\\\xff\\\\x1b\",tag_term=\"t\",tag_term_2=\"u\","
				  "tag___name__=\"n\","
				  "tag_job=\"j\",gr____e=\"é\",class=\"leak\"} 1\n"),
		  "%s", metrics);
	/* Only the importer has OpenMetrics's own parser, and it wants a time on each sample. */
	sh_ok("sed '/^#/!s/$/ 1700000000/' metrics >timed; promtool tsdb create-blocks-from "
	      "openmetrics timed blocks");
}

static double sum_of_metric(const char *name)
{
	return strtod(
		sh_ok("awk '/^heapwhy_%s[{]/ { sum += $NF } END { printf \"%%.1f\", sum }' metrics",
		      name),
		NULL);
}

Test(export, metrics_equal_the_verdict)
{
	forge_instance("app.hw", 3600, 40, TAGS("version:1"));
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json --limit 1G app.hw");

	sh_ok(EXPORT "--format=OpenMetrics --limit 1G --top 1 -o metrics app.hw");
	expect_near(verdict, "rss_bytes", sum_of_metric("resident_bytes"), 0);
	expect_near(verdict, "rss_bytes", sum_of_metric("ledger_bytes"), 0);
	expect_near(verdict, "limit.seconds_left", sum_of_metric("time_left_seconds"), 0.11);
	expect_near(verdict, "findings.0.bytes_per_second",
		    sum_of_metric("growth_bytes_per_second"), 0.11);
	cr_expect_eq(sum_of_metric("site_live_bytes"), 40 * MIB);
}

Test(export, bad_usage_gets_one_line_and_loses_nothing)
{
	forge_instance("app.hw", 3600, 40, TAGS("version:1"));
	sh_ok("cp app.hw copy; echo kept >out; echo junk >junk.hw");
	expect_one_line_refusal("export app.hw", "--format");
	expect_one_line_refusal("export --format svg app.hw", "pprof, folded, openmetrics");
	expect_one_line_refusal("export --format pprof -o app.hw app.hw", "overwrite");
	expect_one_line_refusal("export --format pprof -o out junk.hw", "junk.hw");
	expect_one_line_refusal("export --format folded -o out --focus nothing app.hw", "--focus");
	expect_one_line_refusal("export --format folded -o no/out app.hw", "no/out");
	expect_one_line_refusal("export --format openmetrics --top all app.hw", "100");
	expect_one_line_refusal("export --format folded app.hw >/dev/full", "No space");
	sh_ok("cmp app.hw copy && grep kept out");
}
