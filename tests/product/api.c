/* heapwhy.h. */
#include <errno.h>

#include "tests/product/harness.h"

SUITE(api);

#define HEADER "-Wall -Wextra -Werror -I\"$SOURCE\"/alloc "
#define LINKED HEADER "-L\"$BUILD\"/.libs -lheapwhy -Wl,-rpath,\"$BUILD\"/.libs"

static json_t *record(const char *options, const char *command)
{
	build_host("instrumented.c", LINKED);
	return verdict_of(options, command);
}

Test(api, a_leak_is_told_per_operation_and_by_label)
{
	json_t *verdict = record("", "./host requests");

	expect_text(verdict, "verdict", "leak");
	expect_near(verdict, "findings.0.bytes_per_operation", 412, 40);
	expect_mention(verdict, "evidence", "bytes per operation");
	expect_text(verdict, "findings.0.labels.0.name", "acme");
	expect_near(verdict, "findings.0.labels.0.share", 1, 0.03);

	json_t *churn = sh_json("\"$HEAPWHY\" churn --json --group label app.hw");
	expect_text(churn, "groups.0.name", "acme");
	expect_text(churn, "groups.1.name", "<b>initech");
	expect_near(churn, "groups.1.share", 1000.0 / 2824, 0.04);
}

Test(api, a_leak_that_stops_only_when_the_load_does_is_no_cache)
{
	json_t *verdict = record("", "./host stops");

	expect_text(verdict, "verdict", "leak");
	expect_near(verdict, "findings.0.bytes_per_operation", 412, 40);
}

Test(api, a_leak_on_a_timer_is_not_put_down_to_operations)
{
	json_t *verdict = record("", "./host timer");

	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "evidence", "follows the clock");
	cr_expect(json_is_null(json_at(verdict, "findings.0.bytes_per_operation")));
}

Test(api, memory_that_follows_a_rising_rate_is_no_leak)
{
	expect_text(record("", "./host load"), "verdict", "workload");
	sh_ok("\"$HEAPWHY\" verdict --fail-on leak app.hw");
}

Test(api, marks_bound_a_window_exactly)
{
	record("", "./host");
	cr_expect_float_eq(
		number_at(sh_json("\"$HEAPWHY\" churn --json --from warm --to idle app.hw"),
			  "groups.0.allocated_bytes"),
		8 * MIB, 1);
	cr_expect_float_eq(
		number_at(sh_json("\"$HEAPWHY\" churn --json --from 'Warm#2' --to idle app.hw"),
			  "groups.0.allocated_bytes"),
		2 * MIB, 1);
	expect_text(sh_json("\"$HEAPWHY\" timeline --json app.hw"), "marks.2.name", "idle");
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" timeline app.hw"), "mark: warm"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" timeline --csv app.hw"), ",\"'=deploy()\"\n"));

	struct outcome outcome = sh("\"$HEAPWHY\" sites --from cold app.hw");
	cr_expect(outcome.status == 2 && strstr(outcome.err, "it has =deploy(), warm, idle\n"),
		  "%s", outcome.err);
}

Test(api, the_timeline_has_rates_and_each_moments_survivors)
{
	record("", "./host requests");

	json_t *snapshots = json_at(sh_json("\"$HEAPWHY\" timeline --json app.hw"), "snapshots"),
	       *row;
	double before = 0, early = 0, late = 0, allocated = 0, freed = 0, operations = 0;
	size_t i;
	json_array_foreach(snapshots, i, row)
	{
		double seconds = number_at(row, "seconds") - before;

		before += seconds;
		*(before < 1.5 ? &early : &late) +=
			json_number_value(json_at(row, "surviving_bytes"));
		allocated += seconds * number_at(row, "allocated_bytes_per_second");
		freed += seconds * number_at(row, "freed_bytes_per_second");
		operations += seconds * number_at(row, "operations_per_second");
	}
	cr_expect_float_eq(allocated / operations, 1412, 140);
	cr_expect_float_eq(freed / operations, 1000, 100);
	cr_expect_float_eq(early, 7500 * 412, 1.2e6);
	cr_expect_float_eq(early + late, 412 * operations, 3e6);
}

Test(api, a_program_reads_its_own_ledger_and_pauses)
{
	json_t *verdict = record("", "./host"), *own = sh_json("cat out.txt");

	expect_near(own, "error", 0, 0);
	expect_near(own, "live_growth", 14 * MIB, 0.2 * MIB);
	expect_near(own, "rss_growth", 14.5 * MIB, 1.5 * MIB);
	expect_near(own, "rest", 0, 0);
	expect_near(site_of("warm_cache"), "live_bytes", 8 * MIB, 0);
	cr_expect_not(site_named(sh_json("\"$HEAPWHY\" sites --json app.hw"), "while_paused"));
	expect_mention(verdict, "notes", "paused sampling");
	expect_text(sh_json("\"$HEAPWHY\" churn --json --group label app.hw"), "groups.1.name",
		    "background");
	expect_near(sh_json("HEAPWHY_CONF=mode:off ./host"), "error", -ENODATA, 0);
}

Test(api, the_calls_can_stay_in_a_build_without_the_library)
{
	build_host("instrumented.c", HEADER "-O0 -DHEAPWHY_DISABLE");
	expect_near(sh_json("\"$HEAPWHY\" run -q -- ./host"), "error", -ENODATA, 0);

	sh_ok("c++ -x c++ -DHEAPWHY_OPTIONAL " HEADER
	      "-I\"$SOURCE\" \"$SOURCE\"/tests/product/hosts/instrumented.c -o host");
	expect_near(sh_json("./host"), "error", -ENODATA, 0);
	expect_near(sh_json("\"$HEAPWHY\" run -q -- ./host"), "live_growth", 14 * MIB, 0.2 * MIB);
	sh_ok("echo '#include <heapwhy.h>' | cc -std=c99 -pedantic -DHEAPWHY_OPTIONAL " HEADER
	      "-fsyntax-only -x c -");
}

Test(api, a_flood_of_marks_and_labels_is_said_once_and_recording_goes_on)
{
	build_host("instrumented.c", LINKED);

	struct outcome outcome = sh("HEAPWHY_CONF=output:app.hw,max_size:256K ./host flood");
	cr_expect(outcome.status == 0 && count_lines(outcome.err) == 1, "%s", outcome.err);
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "ended", "exit");
	expect_text(sh_json("\"$HEAPWHY\" churn --json --group label app.hw"), "groups.0.name",
		    "(other labels)");
}
