#include "tests/product/instances.h"

SUITE(fleet);

#define HOUR 3600.0
#define FLEET "\"$HEAPWHY\" fleet "

Test(fleet, the_version_that_leaks_is_named_with_its_site)
{
	build_host("sessions.c", "");
	json_t *fleet = sh_json(
		"mkdir d; cp host app-2.2; cp host app-2.3; for i in 1 2 3; do "
		"\"$HEAPWHY\" run -q -o d/old$i.hw --conf tag.version:v2.2 -- ./app-2.2 3 0 & "
		"\"$HEAPWHY\" run -q -o d/new$i.hw --conf tag.version:v2.3 -- ./app-2.3 3 5 & "
		"done; wait; " FLEET "--json --by version d");

	expect_text(fleet, "groups.0.name", "v2.3");
	expect_text(fleet, "groups.0.verdict", "leak");
	expect_near(fleet, "groups.0.instances", 3, 0);
	expect_near(fleet, "groups.0.bytes_per_second", 5 * MIB, MIB);
	expect_text(fleet, "groups.1.verdict", "healthy");
	expect_text(fleet, "differences.0.site.function", "session_new");
	/* Both programs hold 8 MiB at table_new, which is one site though their names differ. */
	expect_text(fleet, "differences.1.site.function", "session_new");
	expect_mention(fleet, "summary", "v2.2 is level");
	cr_expect(strstr(sh_ok(FLEET "--by version d/*"), "/s at session_new (sessions.c:"));
}

Test(fleet, workers_are_totalled_by_pss)
{
	build_host("sessions.c", "");
	json_t *fleet = sh_json("\"$HEAPWHY\" run -q -o app.hw -- ./host 3 0 3; " FLEET
				"--json --by program app.hw");

	expect_near(fleet, "groups.0.instances", 1, 0);
	expect_near(fleet, "servers.0.processes", 4, 0);
	expect_near(fleet, "servers.0.summed_rss_bytes", (4 * 48 + 3 * 8 + 16) * MIB, 20 * MIB);
	expect_near(fleet, "servers.0.pss_bytes", (48 + 3 * 8 + 6) * MIB, 14 * MIB);
	expect_near(fleet, "groups.0.rss_bytes", number_at(fleet, "servers.0.pss_bytes"), 0);
	/* Names decide nothing. */
	expect_near(sh_json("mv app.hw server; " FLEET "--json --by program server"),
		    "servers.0.processes", 4, 0);
	/* A pid alone makes no family. */
	expect_near(sh_json("mkdir other; mv server other; " FLEET "--json --by program ."),
		    "groups.0.instances", 4, 0);
}

Test(fleet, the_workers_of_a_run_that_was_replaced_are_still_one_instance)
{
	build_host("sessions.c", "");
	sh_ok("for version in 1 2; do \"$HEAPWHY\" run -q -o app.hw --conf tag.version:$version -- "
	      "./host 2 0 3; done");
	cr_expect(strstr(sh(FLEET "--by version .").err, "counts only its workers"));

	json_t *fleet = sh_json(FLEET "--json --by version app.hw*");
	expect_near(fleet, "groups.0.instances", 1, 0);
	expect_near(fleet, "groups.1.instances", 1, 0);
}

Test(fleet, a_child_with_other_tags_is_another_instance)
{
	json_t *fleet = sh_json("\"$HEAPWHY\" run -q -o app.hw -- sh -c 'sleep 2 & "
				"HEAPWHY_CONF=tag.role:other sleep 2; wait'; " FLEET
				"--json --by program app.hw");

	expect_near(fleet, "servers.0.processes", 2, 0);
	expect_text(fleet, "servers.0.program", "sh");
	cr_expect_eq(json_array_size(json_at(fleet, "groups")), 2);
}

static void forge_old_and_young(void)
{
	forge_instance("old1.hw", 10 * HOUR, 40, TAGS("version:old"));
	forge_instance("old2.hw", 11 * HOUR, 40, TAGS("version:old"));
	forge_instance("young.hw", 1.5 * HOUR, 39, TAGS("version:young"));
}

Test(fleet, being_older_is_no_difference_between_versions)
{
	forge_old_and_young();
	json_t *fleet = sh_json(FLEET "--json --by tag.Version .");

	expect_near(fleet, "age_seconds", 1.5 * HOUR, 0);
	expect_near(fleet, "groups.0.rss_bytes", 84 * MIB, 4 * MIB);
	expect_near(fleet, "groups.1.rss_bytes", 84 * MIB, 4 * MIB);
	cr_expect_eq(json_array_size(json_at(fleet, "differences")), 0);
	expect_mention(fleet, "summary", "old grows 6");

	fleet = sh_json(FLEET "--json --by version --to 5h .");
	expect_near(fleet, "groups.0.rss_bytes", 224 * MIB, 4 * MIB);
	expect_near(fleet, "groups.1.compared", 0, 0);
	cr_expect(json_is_null(
		json_at(sh_json(FLEET "--json --by version --from -1h ."), "age_seconds")));
}

Test(fleet, by_age_the_old_ones_are_larger)
{
	forge_old_and_young();
	json_t *fleet = sh_json(FLEET "--json --by age .");

	expect_text(fleet, "differences.0.group", "6 h to 12 h");
	expect_text(fleet, "differences.0.reference", "1 h to 2 h");
	expect_text(fleet, "differences.0.term", "live");
	expect_near(fleet, "differences.0.value", 444 * MIB, MIB);
}

Test(fleet, one_instance_that_grows_among_level_ones_is_not_lost_in_the_median)
{
	forge_instance("a.hw", HOUR, 0, TAGS("version:1"));
	forge_instance("b.hw", HOUR, 0, TAGS("version:1"));
	forge_instance("c.hw", HOUR, 100, TAGS("version:1"));
	forge_instance("d.hw", HOUR, 0, TAGS("other:1"));
	json_t *fleet = sh_json(FLEET "--json --by version *.hw");

	expect_text(fleet, "groups.0.name", "(none)");
	expect_text(fleet, "groups.1.verdict", "healthy");
	expect_text(fleet, "groups.1.fastest.path", "c.hw");
	expect_mention(fleet, "summary", "1 of 3 instances");
}

Test(fleet, what_cannot_be_read_is_named_and_the_rest_count_once)
{
	forge_instance("app.hw", HOUR, 0, TAGS("version:\033[2Jv1"));
	sh_ok("mkdir -p d/host d/.hidden; for i in $(seq 150); do cp app.hw d/host/$i.hw; done; "
	      "for name in no-suffix app.hw.prev .heapwhy.1.tmp .hidden/a.hw; do cp app.hw "
	      "d/$name; done; "
	      "echo notes >d/notes.txt; echo junk >d/junk.hw; mkfifo pipe; ln -s . d/ring");
	struct outcome outcome = sh(FLEET "--json --by version d ./d/host/7.hw missing.hw pipe");
	json_t *fleet = json_loads(outcome.out, 0, NULL);

	cr_expect_eq(outcome.status, 0);
	cr_expect_eq(count_lines(outcome.err), 3, "%s", outcome.err);
	expect_near(fleet, "groups.0.instances", 151, 0);
	expect_text(fleet, "skipped.0.path", "d/junk.hw");
	expect_text(fleet, "skipped.1.path", "missing.hw");
	expect_text(fleet, "skipped.2.path", "pipe");
	cr_expect_null(strchr(sh_ok(FLEET "--by version app.hw"), '\033'));
}

Test(fleet, bad_usage_gets_one_line)
{
	forge_instance("app.hw", HOUR, 0, TAGS("version:1"));
	sh_ok("mkdir empty; echo junk >junk.hw");
	expect_one_line_refusal("fleet app.hw", "--by");
	expect_one_line_refusal("fleet --by verison app.hw", "group by version,");
	expect_one_line_refusal("fleet --by age empty", "no recording in empty");
	expect_one_line_refusal("fleet --by age junk.hw missing.hw", "junk.hw");
	expect_one_line_refusal("fleet --by age --to soon app.hw", "soon");
	expect_one_line_refusal("fleet --by age --from 2m --to 1m app.hw", "after");
}
