/* A process is judged together with its descendants. */
#include "tests/product/running.h"

#define HW "\"$HEAPWHY\" "
#define CURL "curl -sSf --noproxy '*' --max-time 60 "
/* Waits for a condition, for as long as the last background job lives. */
#define AWAIT(condition) "until " condition "; do kill -0 $! && sleep 0.05 || exit; done; "
#define STOP_AT_EXIT "trap 'kill $! 2>/dev/null' EXIT; "

SUITE(family);

static json_t *judge(const char *arguments, const char *cause, size_t processes)
{
	json_t *verdict = sh_json(HW "verdict --json %s", arguments);

	cr_assert_str_eq(text_at(verdict, "verdict"), cause, "%s",
			 sh_ok(HW "verdict %s", arguments));
	cr_expect(!processes || json_array_size(json_at(verdict, "processes")) == processes, "%s",
		  sh_ok(HW "verdict %s", arguments));
	cr_expect_eq(sh(HW "verdict --fail-on leak %s", arguments).status,
		     strcmp(cause, "leak") == 0);
	return verdict;
}

static void expect_leak_in_a_descendant(json_t *verdict, const char *function)
{
	cr_expect_neq(number_at(verdict, "processes.0.pid"), number_at(verdict, "process.pid"));
	expect_near(verdict, "findings.0.process.pid", number_at(verdict, "processes.0.pid"), 0);
	expect_mention(verdict, "findings.0.sites.0.stack", function);
}

static double metric(const char *name)
{
	return strtod(sh_ok("grep '^heapwhy_%s{.*class=\"leak\"' metrics | cut -d '}' -f 2", name),
		      NULL);
}

Test(family, every_reader_leads_with_the_leaking_worker)
{
	build_host("family.c", "");
	char *said = sh_ok(HW "run -o app.hw -- ./host leaking 2>&1");
	json_t *verdict = judge("app.hw", "leak", 3);
	double pid = number_at(verdict, "processes.0.pid");

	expect_leak_in_a_descendant(verdict, "handle");
	cr_expect(strstr(strstr(said, "\nFile") ?: "", text_at(verdict, "processes.0.recording")),
		  "%s", said);
	expect_text(verdict, "processes.1.verdict", "healthy");
	judge("--alone app.hw", "healthy", 1);
	judge("--focus handle --from 10% app.hw", "leak", 3);

	json_t *report = json_at(sh_json(HW "report --json app.hw"), "recordings.0"),
	       *top = sh_json(HW "top --json app.hw");
	expect_near(report, "verdict.process.pid", pid, 0);
	expect_text(report, "sites.0.function", "handle");
	expect_near(top, "verdict.process.pid", pid, 0);
	expect_text(top, "sites.live.0.name", "handle");
	expect_text(sh_json(HW "report --json --alone app.hw"), "recordings.0.verdict.verdict",
		    "healthy");
	expect_text(sh_json(HW "top --json --alone app.hw"), "verdict.verdict", "healthy");

	sh_ok("for view in sites bins churn mappings timeline; do " HW
	      "$view app.hw | tail -n +2 | diff - <(" HW "$view '%s') >&2 && " HW
	      "$view app.hw | grep -q '^This is .* pid %.0f,' || exit; done",
	      text_at(verdict, "processes.0.recording"), pid);
	sh_ok(HW "sites --from 10%% --to 90%% app.hw | grep handle && ! " HW
		 "sites --alone app.hw | grep handle && ! " HW "sites --json app.hw | grep handle");

	sh_ok(HW "export --format openmetrics app.hw >metrics");
	cr_expect_eq(metric("verdict"), 1);
	cr_expect_float_eq(metric("family_finding_bytes"), number_at(verdict, "findings.0.bytes"),
			   1);
	sh_ok("! " HW "export --format openmetrics --alone app.hw | grep leak");

	sh_ok(HW "serve --limit 9G --listen 127.0.0.1:0 . >log & " STOP_AT_EXIT AWAIT(
		"url=$(grep -o 'http://127.0.0.1:[0-9]*' log)")
		      AWAIT(CURL "$url/metrics >metrics && [ $(grep -c '^heapwhy_verdict{' "
				 "metrics) = 3 ]") CURL "$url/ >index");
	cr_expect_str_eq(sh_ok("grep -c '^heapwhy_family_finding_bytes{.*leak' metrics"), "1\n");
	cr_expect_str_eq(sh_ok("grep -c '^heapwhy_time_left_seconds{' metrics"), "1\n");
	cr_expect_str_eq(sh_ok("grep -c 'class=\"member\"' index"), "3\n");
}

Test(family, alone_is_taken_only_where_it_acts)
{
	cr_expect_str_eq(
		sh_ok("for command in $(" HW "--completions | cut -f 1); do " HW
		      "--completions $command | grep -q ^--alone && echo $command; done | "
		      "sort | xargs"),
		"bins churn diff export mappings report serve sites timeline top verdict\n");
	cr_expect(strstr(sh(HW "names --alone app.hw").err, "no option --alone"));
}

Test(family, two_runs_in_one_directory_stay_apart_and_both_gates_fail)
{
	build_host("family.c", "");
	sh_ok(HW "run -q -o good.hw -- ./host fixed & " HW
		 "run -q -o bad.hw -- ./host leaking && wait $!");
	/* Names decide nothing. */
	sh_ok("for file in *.hw.*; do mv $file worker-$((++count)); done");
	judge("good.hw", "healthy", 3);
	judge("bad.hw", "leak", 3);

	struct outcome gate = sh(HW "diff --json --fail-above rss=10M,growth=1M good.hw bad.hw");
	json_t *diff = json_loads(gate.out, 0, NULL);
	cr_assert_eq(gate.status, 1, "%s", gate.err);
	expect_text(diff, "outcome", "new");
	cr_expect(json_is_true(json_at(diff, "gates.0.tripped")) &&
		  json_is_true(json_at(diff, "gates.1.tripped")));
	expect_text(sh_json(HW "diff --json --fail-above rss=10M,growth=1M bad.hw good.hw"),
		    "outcome", "gone");
	sh_ok(HW "diff --fail-above rss=10M,growth=1M bad.hw bad.hw");
	sh_ok(HW "diff --alone --fail-above rss=10M,growth=1M good.hw bad.hw");
}

Test(family, a_leak_that_recycled_workers_share_counts)
{
	build_host("family.c", "");
	sh_ok(HW "run -q -o app.hw -- ./host recycled");
	json_t *verdict = judge("app.hw", "leak", 4);

	expect_leak_in_a_descendant(verdict, "handle");
	expect_mention(verdict, "evidence", "replaced");
	cr_expect(json_is_null(
		json_at(sh_json(HW "verdict --json --limit 1GiB app.hw"), "limit.seconds_left")));
	/* One worker lives at a time. */
	sh_ok(HW "export --format openmetrics app.hw >metrics");
	cr_expect_float_eq(metric("family_finding_bytes"), number_at(verdict, "findings.0.bytes"),
			   0.5 * number_at(verdict, "findings.0.bytes"));
}

Test(family, a_worker_that_is_replaced_or_lasts_is_told_from_a_job)
{
	build_host("family.c", "");
	sh_ok("for mode in reloaded unreplaced reexecuted relapsed batches; do " HW
	      "run -q -o $mode.hw -- ./host $mode & done; wait");
	expect_leak_in_a_descendant(judge("reloaded.hw", "leak", 3), "handle");
	expect_mention(judge("unreplaced.hw", "healthy", 2), "summary", "1 short job");
	expect_mention(judge("reexecuted.hw", "leak", 4), "notes", "reexecuted.hw.prev");
	judge("reexecuted.hw.prev", "leak", 2);
	judge("relapsed.hw", "leak", 3);
	expect_text(judge("batches.hw", "leak", 4), "confidence", "low");
	expect_text(sh_json(HW "fleet --json --by program --from 10s relapsed.hw"),
		    "groups.0.verdict", "leak");
}

Test(family, a_descendant_that_was_killed_or_went_unrecorded_is_named)
{
	sh_ok("env LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw bash -c '"
	      "(sleep 0.5; exec env -i sleep 2) & echo $! >unrecorded; sleep 60 & echo $! >killed; "
	      "sleep 5 & sleep 4; kill -KILL $(<killed); wait'");

	json_t *verdict = judge("app.hw", "healthy", 0);
	expect_text(verdict, "confidence", "medium");
	expect_mention(verdict, "notes",
		       sh_ok("printf 'process %%d went on unrecorded' $(<unrecorded)"));
	cr_expect(strstr(sh_ok(HW "verdict app.hw | xargs -0 | tr -s ' \\n' ' '"),
			 sh_ok("printf 'process %%d' $(<killed)")));
}

Test(family, a_child_in_a_pid_namespace_of_its_own_counts_and_its_recorder_does_not)
{
	require_root("unshare --pid --fork --mount-proc true");
	build_host("family.c", "");
	sh_ok(HW "run -q -o app.hw -- unshare --pid --fork --mount-proc ./host leaking");
	expect_leak_in_a_descendant(judge("app.hw", "leak", 0), "handle");
	sh_ok("! " HW "verdict app.hw | grep -e heapwhy-record -e unrecorded");
}

Test(family, short_jobs_that_grow_are_no_leak)
{
	build_host("family.c", "");
	sh_ok("cp host job && " HW "run -q -o app.hw -- ./host jobs");
	expect_mention(judge("app.hw", "healthy", 4), "summary", "3 short jobs");
	judge("$(ls app.hw.* | head -1)", "leak", 1);
}

Test(family, processes_that_pile_up_are_growth_and_a_pool_that_turns_over_is_not)
{
	build_host("family.c", "");
	sh_ok("for mode in piling pool; do " HW "run -q -o $mode.hw -- ./host $mode & done; wait");

	json_t *verdict = sh_json(HW "verdict --json --limit 1GiB piling.hw");
	expect_text(verdict, "findings.0.kind", "processes");
	cr_expect_gt(number_at(verdict, "limit.seconds_left"), 50);
	cr_expect_eq(sh(HW "verdict --fail-on leak piling.hw").status, 1);
	cr_expect_eq(sh(HW "verdict --fail-on leak,non-heap pool.hw").status, 0);
	expect_text(sh_json(HW "fleet --json --by program piling.hw"), "groups.0.verdict",
		    "non-heap");
	expect_text(sh_json(HW "diff --json piling.hw pool.hw"), "outcome", "gone");
}

Test(family, shared_pages_that_workers_come_to_read_take_no_more_room)
{
	build_host("family.c", "");
	sh_ok(HW "run -q -o app.hw -- ./host reading");

	json_t *verdict = sh_json(HW "verdict --json --limit 1GiB app.hw");
	expect_text(verdict, "findings.0.kind", "files");
	expect_near(verdict, "limit.bytes_per_second", 0, 0);
}

Test(family, a_leak_too_slight_for_any_one_worker_counts_in_many)
{
	build_host("family.c", "");
	sh_ok(HW "run -q -o app.hw -- ./host dripping");
	expect_leak_in_a_descendant(judge("app.hw", "leak", 17), "drip");
}

Test(family, a_daemon_is_found_past_its_double_fork)
{
	build_host("family.c", "");
	/* The pipe stays open until the daemon has ended. */
	cr_expect(strstr(sh_ok(HW "run -o app.hw -- ./host daemon 2>&1 | cat"), "daemon"));
	expect_leak_in_a_descendant(judge("app.hw", "leak", 0), "handle");
	judge("--from 1s app.hw", "leak", 0);
}

Test(family, a_daemon_keeps_its_launchers_file_from_a_helper_and_after_a_kill_from_a_restart)
{
	sh_ok(HW "run -q -o app.hw -- bash -c '(sleep 60; :) >/dev/null 2>&1 & echo $! >daemon'; "
		 "until [ -s app.hw.$(<daemon) ]; do sleep 0.1; done; sleep 3; "
		 "first=$(cksum <app.hw); for n in {1..40}; do " HW
		 "run -q -o app.hw -- true; done; "
		 "helped=$(cksum <app.hw); kill -KILL $(<daemon) $(pgrep -P $(<daemon)); " HW
		 "run -q -o app.hw -- true; [ \"$helped\" = \"$first\" ]");
	cr_expect_eq(sh(HW "verdict --fail-on killed app.hw.prev").status, 1);
	cr_expect_eq(sh(HW "verdict --fail-on killed app.hw").status, 0);
}

Test(family, systemds_variables_are_readdressed_to_the_command)
{
	sh_ok("LISTEN_PID=$$ WATCHDOG_PID=1 exec " HW "run -q -o app.hw -- bash -c "
	      "'[ $LISTEN_PID = $$ ] && [ $WATCHDOG_PID = 1 ]'");
}

Test(family, gunicorn_with_a_growing_worker)
{
	if (sh("command -v gunicorn").status != 0)
		cr_skip_test("gunicorn is not installed");
	sh_ok("cat >app.py <<END\n"
	      "kept = []\n"
	      "def app(environment, respond):\n"
	      "    kept.append(b'x' * (200000 + len(kept)))\n"
	      "    respond('200 OK', [])\n"
	      "    return []\n"
	      "END");
	/* However slow the start-up was, the load is most of the run. */
	sh_ok(HW
	      "run -q -o app.hw -- gunicorn --workers 2 --bind unix:socket app:app & " STOP_AT_EXIT
	      "get() { " CURL "--unix-socket socket --rate 100/s http://localhost/$1; }; " AWAIT(
		      "get 2>/dev/null") "get [1-$((400 + 200 * SECONDS))] && kill $! && wait $!");
	expect_leak_in_a_descendant(judge("app.hw", "leak", 3), "python");
	cr_expect_eq(sh(HW "verdict --alone --from 50%% --fail-on leak app.hw").status, 0);
}

Test(family, postgresql_with_a_growing_backend)
{
	if (sh("ls /usr/lib/postgresql/*/bin/postgres").status != 0)
		cr_skip_test("PostgreSQL is not installed");
	/* It refuses to be root, and another user may not be able to read the build. */
	sh_ok("chmod 777 . && cp \"$LIBHEAPWHY\" . && "
	      "PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -1):$PATH; "
	      "[ $UID != 0 ] || as='setpriv --reuid nobody --regid nogroup --clear-groups'; "
	      "sql() { psql -Xq -v ON_ERROR_STOP=1 -h $PWD -U test postgres \"$@\"; }; "
	      "$as initdb --no-sync --no-locale -A trust -U test data >log || exit; "
	      "$as env LD_PRELOAD=$PWD/libheapwhy.so HEAPWHY_CONF=output:$PWD/app.hw "
	      "postgres -D data -k $PWD -h '' -F & " STOP_AT_EXIT AWAIT(
		      "sql -c '' 2>/dev/null") "for i in $(seq 300); do echo \"PREPARE s$i AS "
					       "SELECT ARRAY[$(seq -s , 300)]; "
					       "SELECT pg_sleep(0.01);\"; done >load && sql -f "
					       "load >log && kill $! && wait $!");
	json_t *verdict = judge("app.hw", "leak", 0);

	expect_leak_in_a_descendant(verdict, "PrepareQuery");
	cr_expect_eq(sh(HW "verdict --alone --from 50%% --fail-on leak app.hw").status, 0);
}
