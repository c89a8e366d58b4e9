#include "tests/product/harness.h"

#define TUNE "\"$HEAPWHY\" tune --quiet "
/* By its path, so that other tests' hosts are not taken for ours. */
#define LEFTOVERS "ls -l /proc/[0-9]*/exe 2>/dev/null | grep -c \"$PWD/host\""

static void enter(void)
{
	scratch_enter();
	build_host("tunable.c", "");
}

TestSuite(tune, .init = enter, .fini = scratch_leave);

static json_t *trial_named(json_t *result, const char *name)
{
	json_t *trials = json_at(result, "trials");

	for (size_t i = 0; i < json_array_size(trials); i++)
		if (strcmp(text_at(json_array_get(trials, i), "name"), name) == 0)
			return json_array_get(trials, i);
	cr_assert_fail("no trial %s in %s", name, json_dumps(trials, 0));
	return NULL;
}

static void expect_halved(json_t *result)
{
	cr_expect_lt(number_at(result, "best.rss_bytes"),
		     number_at(result, "reference.rss_bytes") / 2);
}

Test(tune, a_setting_halves_the_rss_after_a_spike_and_bad_ones_never_win)
{
	json_t *result =
		sh_json(TUNE "--json --runs 1 --try no_such_key:1,dirty_decay_ms:0 "
			     "--try 'MALLOC_CONF=dirty_decay_ms=0, zero:true' -- ./host spike");

	expect_halved(result);
	expect_near(result, "native.rss_bytes", 42 * MIB, 3 * MIB);
	expect_near(result, "baseline.rss_bytes", 45 * MIB, 4 * MIB);
	expect_near(result, "best.peak_rss_bytes", 45 * MIB, 4 * MIB);
	cr_expect_geq(number_at(result, "best.runs"), 4);
	cr_expect_gt(number_at(result, "best.spread.cpu_seconds.low"), 0);
	expect_mention(result, "best.malloc_conf", "dirty_decay_ms");
	expect_mention(result, "advice", "LD_PRELOAD=/");
	expect_text(trial_named(result, "no_such_key:1,dirty_decay_ms:0"), "status", "rejected");
	expect_text(trial_named(result, "dirty_decay_ms:0,zero:true"), "status", "crashed");
}

Test(tune, a_crash_that_a_parent_hides_rules_a_setting_out)
{
	if (sh("uname -r | awk -F. '{ exit $1 * 100 + $2 < 615 }'").status != 0)
		cr_skip_test("this kernel forgets how a process ended once it is waited for");

	json_t *result = sh_json(
		TUNE
		"--json --runs 1 --try MALLOC_ARENA_MAX=3 -- sh -c "
		"'sh -c \"sleep 0.3; [ x$MALLOC_ARENA_MAX = x3 ] && kill -SEGV \\$\\$\"; true'");
	expect_text(trial_named(result, "MALLOC_ARENA_MAX=3"), "status", "crashed");
	expect_text(trial_named(result, "baseline"), "status", "ok");
}

Test(tune, settings_that_a_launcher_drops_are_not_said_to_be_useless)
{
	expect_mention(sh_json(TUNE "--json --runs 1 -- env -i ./host spike"), "summary",
		       "may not have reached");
}

Test(tune, glibcs_settings_and_other_allocators_are_tried_and_the_lines_work)
{
	json_t *result =
		sh_json(TUNE "--json --runs 1 --try 'MALLOC_ARENA_MAX=3' -- ./host threads");

	expect_text(trial_named(result, "MALLOC_ARENA_MAX=3"), "environment.MALLOC_ARENA_MAX", "3");
	expect_text(trial_named(result, "tcmalloc"), "status", "ok");
	expect_text(trial_named(result, "mimalloc"), "status", "ok");
	cr_expect_lt(number_at(trial_named(result, "MALLOC_ARENA_MAX=1"), "rss_bytes"),
		     number_at(result, "native.rss_bytes") / 2);
	expect_text(result, "best_native.allocator", "native");
	cr_expect_leq(number_at(result, "best_of_all.rss_bytes"),
		      number_at(result, "best_native.rss_bytes"));

	double own = strtod(sh_ok("./host threads"), NULL);
	cr_expect_lt(
		strtod(sh_ok("%s ./host threads", text_at(result, "best_native.line_to_paste")),
		       NULL),
		own / 2);
	cr_expect_lt(
		strtod(sh_ok("%s ./host threads", text_at(result, "best_of_all.line_to_paste")),
		       NULL),
		own / 2);
}

Test(tune, nothing_helps_a_plain_leak)
{
	json_t *result = sh_json(TUNE "--json --runs 2 -- ./host leak");

	cr_expect(json_is_null(json_at(result, "best")));
	expect_mention(result, "summary", "Tuning will not help");
	expect_near(result, "baseline.peak_rss_bytes", 45 * MIB, 4 * MIB);
}

Test(tune, the_line_keeps_the_users_settings_and_runs_keep_their_preload_and_input)
{
	char *out = sh_ok(
		"echo 'a b' | MALLOC_CONF=narenas:3,dirty_decay_ms:-1 LD_PRELOAD=libm.so.6 " TUNE
		"--runs 1 -- sh -c 'read x; echo noise; echo noise >&2; "
		"echo \"$x ${LD_PRELOAD##*:}\" >>seen; ./host spike' 2>&1");

	cr_expect_null(strstr(out, "\nnoise"));
	cr_expect(strstr(out, "current (your MALLOC_CONF)"), "%s", out);
	/* If it is also the best of all, the line begins with the preload. */
	char *line = strstr(out, "MALLOC_CONF=narenas:3,");
	cr_assert(line, "%s", out);
	cr_expect_null(strstr(line, "-1"));
	cr_expect_str_eq(sh_ok("sort -u seen"), "a b libm.so.6\n");
}

Test(tune, children_count_and_shared_pages_count_once)
{
	json_t *result = sh_json(TUNE "--json --runs 1 -- sh -c './host family; true'");

	expect_near(result, "native.rss_bytes", 62 * MIB, 3 * MIB);
	cr_expect_gt(number_at(result, "native.cpu_seconds"), 0.005);
}

Test(tune, a_slow_daemon_is_waited_for_driven_and_stopped)
{
	/* Only the first starts are slow, which is when it is not known to listen. */
	json_t *result =
		sh_json(TUNE "--json --runs 1 --load './host ask' --throughput '[\\d,.]+ requests' "
			     "--latency 'p99 (\\S+)' --prepare 'echo >>starts' -- "
			     "sh -c './host serve $(($(wc -l <starts) > 2 ? 50 : 1500))'");

	expect_halved(result);
	expect_near(result, "best.metrics.throughput", 12500.5, 0);
	expect_near(result, "best.spread.metrics.latency.high", 0.75, 1e-9);
	cr_expect_geq(number_at(result, "native.load_seconds"), 0.2);
	cr_expect_lt(number_at(result, "native.load_seconds"), number_at(result, "native.seconds"));
	cr_expect_str_eq(sh(LEFTOVERS).out, "0\n");
}

Test(tune, a_run_that_hangs_is_killed)
{
	json_t *result =
		sh_json(TUNE "--json --runs 1 --timeout 3s --try dss:disabled -- sh -c "
			     "'case $MALLOC_CONF in dss*) trap \"\" TERM; ./host spike; esac'");

	expect_text(trial_named(result, "dss:disabled"), "status", "hung");
	cr_expect_str_eq(sh(LEFTOVERS).out, "0\n");
}

/* Sends a signal during the third run, while a daemon and its load are both up. */
static struct outcome signalled(const char *name)
{
	return sh("TMPDIR=$PWD " TUNE "--json --ready 'test -S socket' --prepare 'rm -f socket' "
		  "--load 'echo >>loads; [ $(wc -l <loads) -lt 3 ] || "
		  "MALLOC_CONF=dss:disabled ./host spike' -- ./host serve 0 & "
		  "until [ $(cat loads 2>/dev/null | wc -l) = 3 ]; do kill -0 $! && sleep 0.02 || "
		  "exit; done; "
		  "kill -%s $!; wait $!",
		  name);
}

Test(tune, an_interruption_prints_what_is_known_and_leaves_nothing)
{
	struct outcome outcome = signalled("INT");
	json_t *result = json_loads(outcome.out, 0, NULL);

	cr_expect_eq(outcome.status, 130, "%s", outcome.err);
	cr_expect(json_is_true(json_at(result, "interrupted")));
	cr_expect(json_is_null(json_at(result, "best")));
	cr_expect_gt(number_at(result, "native.rss_bytes"), 0);
	expect_text(result, "baseline.status", "untried");
	cr_expect_str_eq(sh(LEFTOVERS).out, "0\n");
	cr_expect_str_eq(sh("ls | grep heapwhy").out, "");
}

Test(tune, even_sigkill_leaves_no_process)
{
	cr_expect_eq(signalled("KILL").status, 137);
	sh_ok("for i in $(seq 200); do " LEFTOVERS " || exit 0; sleep 0.05; done; exit 1");
}

Test(tune, bad_usage_gets_one_line)
{
	static const char *const cases[][2] = {
		{ "", "needs a command" },
		{ "--runs 0 -- true", "from 1 to 30" },
		{ "--try narenas -- true", "key:value" },
		{ "--latency '(' -- true", "no regular expression" },
		{ "--metric '[0-9]+' -- true", "NAME=REGEX" },
		{ "--ready true -- true", "needs --load" },
		{ "-- no-such-program", "command not found" },
		{ "-- sh -c 'echo no database >&2; exit 3'",
		  "exited with 3, after printing \"no database\"" },
		{ "--load true -- true", "ended before the load" },
		{ "--load 'echo refused; exit 7' -- ./host serve 0", "the load exited with 7" },
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		struct outcome outcome = sh(TUNE "%s", cases[i][0]);

		cr_expect_eq(outcome.status, 2, "%s", cases[i][0]);
		cr_expect(count_lines(outcome.err) == 1 && strstr(outcome.err, cases[i][1]),
			  "%s: %s", cases[i][0], outcome.err);
	}
}
