/* The command line: usage, errors, streams and formats. */
#include <stdio.h>

#include "tests/product/harness.h"

SUITE(command);

#define FIXTURE "\"$SOURCE\"/tests/fixtures/version-1.hw"

static void expect_refusal(const char *arguments, int status, const char *words)
{
	struct outcome outcome = sh("\"$HEAPWHY\" %s", arguments);

	cr_expect(outcome.status == status && !*outcome.out && count_lines(outcome.err) == 1 &&
			  strstr(outcome.err, words),
		  "`%s` gave %d and: %s", arguments, outcome.status, outcome.err);
}

Test(command, bad_input_gets_one_line_that_names_the_cause)
{
	sh_ok("echo 'some other file' >text; touch empty; printf 'HEAPWHY\\n\\77\\0\\0\\0' >newer; "
	      "head -c 12 " FIXTURE " >huge; truncate -s 2G huge; head -c 40 " FIXTURE " >stub");
	expect_refusal("verdict missing.hw", 2, "missing.hw: No such file");
	expect_refusal("sites text", 2, "not a heapwhy recording");
	expect_refusal("bins empty", 2, "empty");
	expect_refusal("bins /dev/zero", 2, "not a heapwhy recording");
	expect_refusal("timeline .", 2, "Is a directory");
	expect_refusal("verdict newer", 2, "newer format version 63");
	expect_refusal("verdict huge", 2, "1 GiB");
	expect_refusal("verdict stub", 2, "before its first snapshot");
	expect_refusal("run -- no-such-command", 127, "no-such-command: command not found");
	expect_refusal("run ./text", 126, "Permission denied");
	cr_expect_str_eq(sh_ok("ls *.hw 2>/dev/null; true"), "");
}

Test(command, bad_usage_gets_one_line_that_names_the_cause)
{
	expect_refusal("", 2, "no command");
	expect_refusal("explain", 2, "no command \"explain\"");
	expect_refusal("run", 2, "needs a command");
	expect_refusal("run --fast true", 2, "--fast");
	expect_refusal("verdict", 2, "needs a recording");
	expect_refusal("verdict -x a.hw", 2, "-x");
	expect_refusal("verdict a.hw --limit", 2, "--limit needs a value");
	expect_refusal("verdict --limit lots a.hw", 2, "\"lots\" is no size");
	expect_refusal("verdict --fail-on leek a.hw", 2, "leak, cache");
	expect_refusal("sites --by size a.hw", 2, "live, growth");
	expect_refusal("sites --focus '(' a.hw", 2, "no regular expression");
	expect_refusal("sites --debug-dir nowhere a.hw", 2, "nowhere");
	expect_refusal("timeline --from noon " FIXTURE, 2, "\"noon\" is no time");
	expect_refusal("timeline --from 1h " FIXTURE, 2, "no snapshot");
	expect_refusal("timeline " FIXTURE " >/dev/full", 2, "No space");
}

Test(command, every_command_has_help_and_a_version)
{
	const char *const commands[] = { "",       "run",      "verdict",  "sites",
					 "bins",   "mappings", "timeline", "churn",
					 "top",    "diff",     "tune",     "report",
					 "export", "serve",    "fleet",    "names" };

	for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
		cr_expect(strstr(sh_ok("\"$HEAPWHY\" %s --help", commands[i]), "Usage: heapwhy"));
		cr_expect(strstr(sh_ok("\"$HEAPWHY\" %s --version", commands[i]), "heapwhy 0."));
	}
}

Test(command, run_leaves_streams_and_status_to_the_command)
{
	struct outcome outcome = sh("echo in | \"$HEAPWHY\" run -o 'a, b.hw' sh -c 'cat; exit 7'");

	cr_expect(outcome.status == 7 && strcmp(outcome.out, "in\n") == 0 &&
		  strstr(outcome.err, "inconclusive"));
	expect_text(sh_json("\"$HEAPWHY\" verdict --json - <'a, b.hw'"), "ended", "exit");

	outcome =
		sh("\"$HEAPWHY\" run -q --conf output:k.hw,tag.version:2.3 -- sh -c 'kill -9 $$'");
	cr_expect(outcome.status == 137 && !*outcome.err);
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json k.hw");
	expect_text(verdict, "ended", "cut");
	expect_near(verdict, "process.kill_signal", 9, 0);
	expect_text(verdict, "process.tags.version", "2.3");
}

Test(command, a_bad_key_or_path_gets_one_line_and_the_program_runs_on)
{
	expect_refusal("run -q --conf colour:red -- sh -c '/bin/true; exit 3'", 3, "colour:red");
	expect_refusal("run -o no/such.hw -- sh -c 'exit 3'", 3, "no/such.hw: No such file");
}

#define PRELOADED "LD_PRELOAD=\"$LIBHEAPWHY\" "
#define BAD_SETTINGS "'colour:red;output:a.hw;duration:1,500h'"

Test(command, each_bad_setting_gets_one_line_by_every_way_in)
{
	const char *const ways[] = {
		"\"$HEAPWHY\" run -q --conf " BAD_SETTINGS " -- env sh -c '/bin/true; :'",
		"HEAPWHY_CONF=" BAD_SETTINGS " \"$HEAPWHY\" run -q -- /sbin/ldconfig -V",
		"HEAPWHY_CONF=" BAD_SETTINGS " " PRELOADED "sh -c '/bin/true; :'",
		"sleep 60 & \"$HEAPWHY\" watch -q --duration 0,2s --conf " BAD_SETTINGS
		" $! 2>&1 | grep -v warning: >&2; kill $!",
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		const char *lines = sh("%s", ways[i]).err;

		cr_expect(count_lines(lines) == 2 && strstr(lines, "colour:red") &&
				  strstr(lines, "1,500h"),
			  "%s gave: %s", ways[i], lines);
		sh_ok("mv a.hw %zu.hw", i);
	}
	cr_expect(strstr(sh("HEAPWHY_CONF=mode:off,trim:soon " PRELOADED "/bin/true").err, "soon"));
}

Test(command, a_missing_directory_is_reported_once_and_before_the_program_starts)
{
	const char *const ways[] = {
		"\"$HEAPWHY\" run -o no/a.hw -- env sh -c 'echo ldconfig; /bin/true'",
		"\"$HEAPWHY\" run -o no/ -- /sbin/ldconfig -V",
		"HEAPWHY_CONF=output:no/a.hw " PRELOADED "env sh -c 'echo ldconfig; /bin/true'",
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		const char *said = sh_ok("%s 2>&1", ways[i]), *rest = strchrnul(said, '\n');

		cr_expect(memmem(said, (size_t)(rest - said), "No such file", 12) &&
				  strstr(rest, "ldconfig") && !strstr(rest, "heapwhy"),
			  "%s gave: %s", ways[i], said);
	}
	expect_refusal("watch -o no/a.hw $PPID", 2, "No such file");
	expect_refusal("attach -o no/a.hw $PPID", 2, "No such file");
}

Test(command, colour_is_for_a_terminal_that_wants_it)
{
	const char *on_terminal =
		"TERM=xterm NO_COLOR=%s script -qec '\"$HEAPWHY\" verdict " FIXTURE "' /dev/null";

	cr_expect(strchr(sh_ok(on_terminal, ""), '\033'));
	cr_expect_null(strchr(sh_ok(on_terminal, "1"), '\033'));
	cr_expect_null(strchr(sh_ok("\"$HEAPWHY\" verdict " FIXTURE), '\033'));
}

Test(command, a_recording_of_format_version_1_opens_whole)
{
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json " FIXTURE);
	json_t *snapshots = json_at(sh_json("\"$HEAPWHY\" timeline --json " FIXTURE), "snapshots");

	expect_text(verdict, "verdict", "fragmentation");
	expect_text(verdict, "ended", "exit");
	expect_near(verdict, "rss_bytes", 123469824, 0);
	expect_near(verdict, "ledger.slab_waste", 89689744, 0);
	expect_near(verdict, "findings.0.sites.0.offset", 4560, 0);
	cr_expect_eq(json_array_size(snapshots), 66);
	cr_expect_eq(count_lines(sh_ok("\"$HEAPWHY\" timeline --csv " FIXTURE)),
		     1 + json_array_size(snapshots));
	for (size_t i = 0; i < json_array_size(snapshots); i++)
		expect_ledger_adds_up(json_array_get(snapshots, i));
}

Test(command, a_recording_of_format_version_2_opens_whole)
{
	sh_ok("cp \"$SOURCE\"/tests/fixtures/version-2.hw app.hw");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw"),
	       *churn = sh_json("\"$HEAPWHY\" churn --json app.hw");
	expect_near(verdict, "rss_bytes", 21692416, 0);
	expect_text(verdict, "findings.0.sites.0.function", "session_new");
	expect_text(verdict, "findings.0.retainers.0.variable", "sessions");
	expect_text(verdict, "findings.0.labels.0.name", "acme");
	expect_near(verdict, "operations", 30000, 0);
	expect_text(verdict, "marks.0.name", "warm");
	expect_text(verdict, "mappings.1.owner.function", "map_table");
	expect_text(churn, "groups.0.name", "format_reply (service.c:8)");
	expect_text(churn, "groups.0.pattern", "growing-buffer");
	cr_expect_gt(number_at(churn, "groups.0.lifetimes.0.bytes"), 25e6);
	cr_expect_str_empty(sh("\"$HEAPWHY\" timeline app.hw").err);
}

Test(command, a_cut_or_damaged_file_is_read_with_a_warning)
{
	sh_ok("head -c 2500 " FIXTURE " >cut; (cat cut; echo damage; tail -c +2500 " FIXTURE
	      ") >damaged");
	struct outcome cut = sh("\"$HEAPWHY\" timeline --csv cut"),
		       damaged = sh("\"$HEAPWHY\" timeline --csv damaged");

	cr_expect(cut.status == 0 && count_lines(cut.out) > 5 &&
		  strstr(cut.err, "cut off at byte"));
	cr_expect(damaged.status == 0 && strcmp(damaged.out, cut.out) == 0 &&
			  strstr(damaged.err, "damaged at byte"),
		  "%s", damaged.err);
}

Test(command, the_library_exports_its_list_and_needs_no_unwinder)
{
	cr_expect_str_eq(sh_ok("nm -D --defined-only \"$LIBHEAPWHY\" | awk '{ print $3 }' | sort"),
			 sh_ok("sed -n 's/^\\t\\([A-Za-z_].*\\);/\\1/p' "
			       "\"$SOURCE\"/alloc/exports.map | sort"));
	cr_expect_null(strstr(sh_ok("readelf -d \"$LIBHEAPWHY\""), "unwind"));
}

Test(command, jemalloc_linked_first_is_noticed)
{
	build_host("terms.c", "-Wl,--no-as-needed -ljemalloc -L\"$BUILD\"/.libs -lheapwhy "
			      "-Wl,-rpath,\"$BUILD\"/.libs");
	struct outcome outcome = sh("HEAPWHY_CONF=output:app.hw ./host live");

	cr_expect(outcome.status == 0 && count_lines(outcome.err) == 1 &&
		  strstr(outcome.err, "-lheapwhy before -ljemalloc"));
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "verdict", "inconclusive");
}
