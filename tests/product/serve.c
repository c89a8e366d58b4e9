/* `serve` on a free port of loopback, with curl, pprof and a real Prometheus as its clients. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tests/product/instances.h"
#include "tests/support/forge.h"

#define CURL "curl -sS --noproxy '*' --max-time 60 "
#define MONITORING "\"$SOURCE\"/monitoring/"
#define PPROF "PPROF_TMPDIR=. \"$BUILD\"/tools/commands/export/real-pprof "
#define TRIES 600

static char *url;

static void stop_all(void)
{
	sh("for file in *.pid; do kill $(cat $file); done; [ ! -d far ] || fusermount -uz far");
	scratch_leave();
}

TestSuite(serve, .init = scratch_enter, .fini = stop_all);

/* It is killed when the test ends. */
static void start(const char *name, const char *command)
{
	sh_ok("%s >%s.out 2>%s.err & echo $! >%s.pid", command, name, name, name);
}

static char *await(const char *command)
{
	struct outcome outcome;

	for (int tries = 0; (outcome = sh("%s", command)).status != 0; tries++) {
		cr_assert_lt(tries, TRIES, "`%s` never succeeded:\n%s", command,
			     sh("tail *.err").out);
		usleep(100000);
	}
	outcome.out[strcspn(outcome.out, "\n")] = '\0';
	return outcome.out;
}

static void serve(const char *arguments)
{
	char command[256];

	snprintf(command, sizeof command, "timeout 200 \"$HEAPWHY\" serve --listen 127.0.0.1:0 %s",
		 arguments);
	start("serve", command);
	url = await("grep -o 'http://127.0.0.1:[0-9]*' serve.out");
	setenv("URL", url, 1);
}

static char *get(const char *path)
{
	return sh_ok(CURL "--fail \"$URL\"'%s'", path);
}

static int status_of(const char *options, const char *path)
{
	return (int)strtol(sh_ok(CURL "--path-as-is -o body -w '%%{http_code}' %s \"$URL\"'%s'",
				 options, path),
			   NULL, 10);
}

static void await_metric(const char *pattern)
{
	setenv("PATTERN", pattern, 1);
	await(CURL "$URL/metrics >metrics && grep -E \"$PATTERN\" metrics");
	sh_ok("promtool check metrics <metrics");
}

static void start_host(const char *name, const char *version, int leaked_mib_per_second)
{
	char command[256];

	snprintf(command, sizeof command,
		 "LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:d/%s.hw,tag.version:%s ./host 100 "
		 "%d",
		 name, version, leaked_mib_per_second);
	start(name, command);
}

Test(serve, recordings_are_followed_as_they_appear_grow_end_and_go)
{
	build_host("sessions.c", "");
	sh_ok("mkdir d");
	serve("d");
	await_metric("state=\"active\"} 0");
	start_host("app", "1", 5);
	await_metric("^heapwhy_site_growth_bytes_per_second.*version=\"1\".*session_new");
	await_metric("^heapwhy_recording_active.* 1$");
	sh_ok("kill -9 $(cat app.pid); rm app.pid; echo junk >d/junk.hw");
	await_metric("^heapwhy_recording_active.* 0$");
	await_metric("state=\"unreadable\"} 1");
	sh_ok("rm d/app.hw");
	cr_expect_null(strstr(get("/metrics"), "app.hw"));
	cr_expect_str_eq(sh_ok("grep -c junk.hw serve.err"), "1\n");
}

/* The copy grows as the recording does, and no lock shows on it. */
Test(serve, a_recording_that_grows_without_a_lock_is_active_until_it_falls_silent)
{
	build_host("sessions.c", "");
	sh_ok("mkdir d copies");
	serve("copies");
	start_host("app", "1", 5);
	await("test -s d/app.hw");
	start("copy", "{ exec tail -c +1 -s 0.1 -f d/app.hw >copies/app.hw; }");
	await_metric("^heapwhy_recording_active.* 1$");
	await_metric("^heapwhy_recording_info.*ended=\"running\"");

	sh_ok("kill -9 $(cat copy.pid); rm copy.pid");
	get("/metrics");
	cr_expect(strstr(get("/metrics"), "state=\"active\"} 1"));
	/* It is overdue soon after this last change, so the server must look again unprompted. */
	sh_ok("touch -d '119 seconds ago' copies/app.hw");
	await_metric("^heapwhy_recording_active.* 0$");
}

/* bindfs keeps locks to its own mount, as NFS does with `nolock`. */
Test(serve, on_a_mount_without_shared_locks_one_look_tells_that_it_is_running)
{
	const char *verdict = "\"$HEAPWHY\" verdict --json";

	if (sh("mkdir d far && bindfs --no-allow-other -o attr_timeout=0,entry_timeout=0 d far")
		    .status != 0)
		cr_skip_test("bindfs is not installed, or may not mount here");
	build_host("sessions.c", "");
	start_host("app", "1", 5);
	await("\"$HEAPWHY\" timeline d/app.hw");
	expect_text(sh_json("%s far/app.hw", verdict), "ended", "running");
	sh_ok("\"$HEAPWHY\" export --format openmetrics far/app.hw | grep "
	      "'^heapwhy_recording_active.* 1$'");
	expect_one_line_refusal("names far/app.hw", "still running");

	/* As when a container is killed with its recorder: no lock, and no word of the end. */
	expect_text(sh_json("cp d/app.hw d/cut.hw; %s d/cut.hw", verdict), "ended", "cut");
	expect_text(sh_json("touch -d '10 minutes ago' d/cut.hw; %s far/cut.hw", verdict), "ended",
		    "cut");

	/* The server's own disk is local to the reader, so only the writer knew. */
	start("client", "\"$HEAPWHY\" run -q -o far/client.hw -- sleep 30");
	await("\"$HEAPWHY\" timeline d/client.hw");
	expect_text(sh_json("%s d/client.hw", verdict), "ended", "running");

	/* A death that the writer has told of counts at once. */
	sh("\"$HEAPWHY\" run -q -o far/killed.hw -- sh -c 'sleep 0.1; kill -9 $$'");
	expect_text(sh_json("%s far/killed.hw", verdict), "ended", "cut");
}

static void start_prometheus(void)
{
	sh_ok("cp " MONITORING
	      "alerts.yml .; echo '{global: {scrape_interval: 1s}, rule_files: [alerts.yml], "
	      "scrape_configs: [{job_name: heapwhy, static_configs: [{targets: [\"%s\"]}]}]}' "
	      ">prometheus.yml",
	      url + strlen("http://"));
	start("prometheus", "timeout -s KILL 200 prometheus --config.file=prometheus.yml "
			    "--storage.tsdb.path=tsdb "
			    "--web.listen-address=127.0.0.1:0");
	setenv("PROMETHEUS",
	       await("sed -n 's/.*\"Listening on\" address=//p' prometheus.err | grep ."), 1);
}

#define QUERY CURL "--fail http://$PROMETHEUS/api/v1/query --data-urlencode query=\"$QUERY\""

static json_t *query(const char *promql)
{
	setenv("QUERY", promql, 1);
	return json_at(sh_json(QUERY), "data.result");
}

/* With its variables as Grafana first fills them in. */
static void expect_each_panel_works(void)
{
	json_t *panels =
		json_at(sh_json("sed 's/$group/version/g; s/$program\\|$recording/.*/g' " MONITORING
				"dashboard.json"),
			"panels");

	cr_assert_gt(json_array_size(panels), 0);
	for (size_t i = 0; i < json_array_size(panels); i++) {
		const char *promql = text_at(json_array_get(panels, i), "targets.0.expr");

		/* These hosts may pin nothing. */
		cr_expect(json_array_size(query(promql)) > 0 || strstr(promql, "pinned"), "%s",
			  promql);
	}
}

Test(serve, a_query_by_version_in_prometheus_finds_the_leaking_one)
{
	build_host("sessions.c", "");
	sh_ok("mkdir d");
	serve("--limit 2G d");
	start_prometheus();
	for (int i = 0; i < 4; i++)
		start_host((char[]){ (char)('a' + i), 0 }, i < 2 ? "v2.2" : "v2.3", i < 2 ? 0 : 2);
	setenv("QUERY", "count(heapwhy_age_seconds > 3) == 4", 1);
	await(QUERY " | grep value");

	json_t *growing = query("avg by (version) (heapwhy_growth_bytes_per_second) > 0");
	cr_assert_eq(json_array_size(growing), 1);
	expect_text(growing, "0.metric.version", "v2.3");
	cr_expect_float_eq(strtod(text_at(growing, "0.value.1"), NULL), 2 * MIB, MIB / 2);
	expect_text(query("topk(1, heapwhy_site_growth_bytes_per_second)"), "0.metric.function",
		    "session_new");
	expect_each_panel_works();

	json_t *rules = sh_json(CURL "http://$PROMETHEUS/api/v1/rules");
	json_t *alerting = query(text_at(rules, "data.groups.0.rules.0.query"));
	cr_expect_eq(json_array_size(alerting), 2);
	expect_text(alerting, "0.metric.version", "v2.3");
}

Test(serve, the_alert_rules_pass_their_tests)
{
	cr_expect(strstr(sh_ok("promtool test rules " MONITORING "alerts.test.yml"), "SUCCESS"));
}

static double scraped_mib(const char *path)
{
	return strtod(sh_ok(PPROF "-top -unit=B \"$URL\"'%s' | "
				  "sed -n 's/.* of \\([0-9]*\\)B total$/\\1/p'",
			    path),
		      NULL) /
	       MIB;
}

Test(serve, pprof_scrapes_all_recordings_or_those_chosen)
{
	forge_instance("a.hw", 3600, 0, TAGS("version:1"));
	forge_instance("b.hw", 3600, 40, TAGS("version:2"));
	serve("a.hw b.hw later.hw");
	await_metric("state=\"finished\"} 2");
	cr_expect_eq(scraped_mib("/debug/pprof/heap?gc=1"), 80);
	cr_expect_eq(scraped_mib("/debug/pprof/heap?tag.version=2"), 60);
	cr_expect_gt(scraped_mib("/debug/pprof/allocs"), 80);
	cr_expect_eq(status_of("", "/debug/pprof/heap?pid=2"), 404);
	forge_instance("later.hw", 3600, 0, TAGS("version:3"));
	await_metric("state=\"finished\"} 3");
}

/* What a profiler files it under: its kind of period, any duration, and its values.
 * The last value is the default whether or not it is marked so. */
static char *outline_of(const char *profile)
{
	return sh_ok(PPROF "-raw %s | sed -n '/^PeriodType:/p; /^Duration:/p; /^Samples:/{n; "
			   "s/.dflt.$//; p}'",
		     profile);
}

Test(serve, profiles_have_the_shape_of_gos_own)
{
	forge_instance("app.hw", 3600, 40, TAGS("version:1"));
	serve("app.hw");
	sh_ok("GOCACHE=$PWD/cache go run \"$SOURCE\"/tests/product/hosts/reference.go");
	await_metric("state=\"finished\"} 1");
	cr_assert_eq(count_lines(outline_of("go.heap")), 2);
	cr_expect_str_eq(outline_of("$URL/debug/pprof/heap"), outline_of("go.heap"));
	cr_expect_str_eq(outline_of("$URL/debug/pprof/allocs"), outline_of("go.allocs"));
	/* The recording is dated 1970. */
	sh_ok(PPROF "-raw $URL/debug/pprof/heap | grep '^Time: 2'");
}

Test(serve, pinned_space_is_a_profile_of_its_own)
{
	sh_ok("cp \"$SOURCE\"/tests/corpus/mass_deletion.hw app.hw");
	serve("app.hw");
	await_metric("state=\"finished\"} 1");

	double pinned = strtod(sh_ok("\"$HEAPWHY\" export --format folded --by pinned app.hw | awk "
				     "'{ sum += $NF } END { printf \"%%.0f\", sum }'"),
			       NULL);
	cr_expect_gt(pinned, MIB);
	cr_expect_eq(scraped_mib("/debug/pprof/pinned"), pinned / MIB);
	cr_expect_str_eq(outline_of("$URL/debug/pprof/pinned"),
			 "PeriodType: space bytes\npinned_space/bytes\n");
}

/* The corrections of this recording's estimates move both ways, and so does a sliding window. */
Test(serve, allocations_never_fall_from_one_scrape_to_the_next)
{
	serve("--from -1s app.hw");
	for (int tenths = 5; tenths < 10; tenths++)
		sh_ok("whole=\"$SOURCE\"/tests/corpus/leak_squeezes_cache.hw; head -c $(($(stat -c "
		      "%%s "
		      "\"$whole\") * %d / 10)) \"$whole\" >app.hw; " CURL
		      "--fail --retry 9 --retry-all-errors -o %d $URL/debug/pprof/allocs",
		      tenths, tenths);

	char *changes =
		sh_ok("for i in 6 7 8 9; do " PPROF "-top -addresses -unit=B -nodefraction=0 "
		      "-base $((i - 1)) $i; done | awk '$1 ~ /^-?[0-9]+B$/ { print $1 }'");
	cr_expect(*changes && !strchr(changes, '-'), "%s", changes);
}

Test(serve, the_index_leads_to_reports_and_names_stay_text)
{
	forge_instance("<img src=x>.hw", 3600, 40, TAGS("<b>:<script>alert(1)</script>"));
	serve(".");
	await_metric("state=\"finished\"} 1");
	char *index = get("/"), *link = strstr(index, "report/"), path[32];

	cr_expect(strstr(index, "&#60;img src=x&#62;.hw") && !strstr(index, "<script"), "%s",
		  index);
	cr_assert(link);
	snprintf(path, sizeof path, "/%.*s", (int)strcspn(link, "\""), link);
	cr_expect(strstr(get(path), "no bound seen"));
	cr_expect(strstr(get(path), "\"served\":true"));
	/* More at once than it works on. */
	cr_expect_str_eq(sh_ok("for i in 1 2 3 4 5 6; do " CURL
			       "-o page$i -w '%%{http_code}' $URL%s & done; wait",
			       path),
			 "200200200200200200");
	sh_ok("rm ./*.hw");
	cr_expect_eq(status_of("", path), 404);
}

Test(serve, the_index_has_the_date_the_death_and_every_cause)
{
	static struct forge forge;
	struct forge_site sites[2];
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, sites, hw_sink_descriptor, &file);
	hw_encode_row(&forge.encoder, HW_TABLE_FACTS, HW_FACT_START_UNIX_SECONDS,
		      &(uint64_t){ 1700000000 });
	size_t cache = forge_add_site(&forge, 1024), leak = forge_add_site(&forge, 64);
	for (int second = 0; second <= 200; second++) {
		forge_hold(&forge, cache, 10.0 * MIB * (second < 80 ? second : 80), 10);
		forge_hold(&forge, leak, 0.5 * MIB * second, 10);
		forge_snapshot(&forge, second);
	}
	forge_kill(&forge, SIGKILL, true);
	cr_assert_eq(forge_end(&forge), 0);
	close(file);
	serve(".");
	await_metric("state=\"finished\"} 1");

	char *index = get("/");
	cr_expect(strstr(index, ">cache</b>") && strstr(index, ">leak</b>"), "%s", index);
	cr_expect(strstr(index, "<td>OOM-killed"), "%s", index);
	cr_expect(strstr(index, "<time>2023-11-14 22:13:20</time>"), "%s", index);
}

Test(serve, nothing_else_is_served)
{
	static const char *const paths[] = { "/app.hw",
					     "/d/app.hw",
					     "/notes.txt",
					     "/../notes.txt",
					     "/report/",
					     "/report/d/app.hw",
					     "/report/..%2fnotes.txt",
					     "/metrics/../notes.txt",
					     "/debug/pprof/heap?id=d/app.hw" };

	sh_ok("mkdir d; echo private | tee notes.txt >d/notes.txt");
	forge_instance("d/app.hw", 3600, 0, TAGS("version:1"));
	serve("d");
	for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
		cr_expect_eq(status_of("", paths[i]), 404, "%s", paths[i]);
	cr_expect_eq(status_of("-d x=1", "/metrics"), 405);
	cr_expect_eq(status_of("-I", "/metrics"), 200);
	cr_expect_eq(status_of("-H 'Host: rebound.example'", "/metrics"), 403);
	cr_expect_eq(status_of("-H 'Host: 127.0.0.1.example:80'", "/"), 403);
	cr_expect_eq(status_of("-H 'Host: localhost:80'", "/"), 200);
	cr_expect_eq(status_of("-H 'Host: [::1]:80'", "/"), 200);
}

Test(serve, a_client_that_trickles_holds_nobody_up_and_is_cut_off)
{
	serve(".");
	sh_ok("exec 3<>/dev/tcp/127.0.0.1/${URL##*:}; printf 'GET / HTTP/1.1\\r\\nX-Slow: ' "
	      ">&3; " CURL "--fail $URL/metrics || exit; trap '' PIPE; "
	      "for i in $(seq 200); do printf x >&3 || exit 0; sleep 0.25; done; exit 1");
}

Test(serve, it_answers_again_after_a_full_house_of_idle_connections)
{
	serve(".");
	/* It is stopped while they connect, so that it takes them all, and drops them all, at once.
	 */
	sh_ok("server=$(pgrep -P $(cat serve.pid)); kill -STOP $server; for i in $(seq 256); do "
	      "exec {idle}<>/dev/tcp/127.0.0.1/${URL##*:}; done; kill -CONT $server; "
	      "until [ $(ls /proc/$server/fd | wc -l) -gt 256 ]; do sleep 0.05; done; "
	      "kill -STOP $server; sleep 5; kill -CONT $server; cat <&$idle; " CURL
	      "--max-time 20 --fail $URL/metrics");
}

/* Whoever opens the file waits, as on a slow disk, until the descriptor is closed. */
static int hold(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);

	signal(SIGIO, SIG_IGN);
	cr_assert_eq(fcntl(file, F_SETLEASE, F_WRLCK), 0, "no lease on %s: %m", path);
	return file;
}

static void await_workers(int count)
{
	setenv("COUNT", (char[]){ (char)('0' + count), 0 }, 1);
	await("[ $(pgrep -cP $(pgrep -P $(cat serve.pid))) = $COUNT ]");
}

Test(serve, a_profile_leaves_out_the_files_that_go_while_it_is_made)
{
	forge_instance("a.hw", 3600, 0, TAGS("version:1"));
	sh_ok("cp a.hw gone.hw; cp a.hw emptied.hw; cp a.hw z.hw");
	serve(".");
	await_metric("state=\"finished\"} 4");

	int held = hold("a.hw");
	sh_ok(CURL "-o heap -w '%%{http_code}' $URL/debug/pprof/heap >status &");
	await_workers(1);
	sh_ok("rm gone.hw; : >emptied.hw");
	close(held);
	cr_assert_str_eq(await("grep . status"), "200", "%s", sh_ok("cat heap"));
	sh_ok(PPROF "-top heap | grep 'of 40MB total'");
}

Test(serve, abandoned_requests_are_ended_and_hold_nobody_up)
{
	forge_instance("slow.hw", 3600, 0, TAGS("version:1"));
	forge_instance("quick.hw", 3600, 40, TAGS("version:2"));
	serve(".");
	await_metric("state=\"finished\"} 2");

	int held = hold("slow.hw");
	sh_ok("for i in 1 2 3 4 5; do " CURL
	      "$URL/debug/pprof/heap?tag.version=1 & echo $! >>clients; done");
	await_workers(2);
	sh_ok("kill $(cat clients)");
	/* Sooner than the 45 s after which the kernel takes a lease away. */
	cr_assert_eq(status_of("--max-time 20", "/debug/pprof/heap?tag.version=2"), 200);
	await_workers(0);
	close(held);
}

Test(serve, only_the_newest_are_served_and_unchanged_ones_are_not_read_again)
{
	forge_instance("app.hw", 3600, 40, TAGS("version:1"));
	sh_ok("mkdir d; for i in 1 2 3 4 5; do cp app.hw d/$i.hw; touch -d \"$i hours ago\" "
	      "d/$i.hw; done");
	serve("--max-recordings 3 d");
	await_metric("state=\"finished\"} 3");
	cr_expect(strstr(get("/metrics"), "state=\"omitted\"} 2") &&
		  !strstr(get("/metrics"), "4.hw"));

	/* Field 11 counts the page faults of the children that it has waited for. */
	const char *faults = "cut -d ' ' -f 11 /proc/$(pgrep -P $(cat serve.pid))/stat";
	char *before = sh_ok("%s", faults);
	get("/metrics");
	cr_expect_str_eq(sh_ok("%s", faults), before);
	forge_instance("d/1.hw", 7200, 40, TAGS("version:1"));
	await_metric("^heapwhy_age_seconds.*1.hw.* 7200$");
	cr_expect_str_neq(sh_ok("%s", faults), before);
}

Test(serve, bad_usage_gets_one_line)
{
	serve(".");
	expect_one_line_refusal("serve --listen $URL/ .", "in use");
	expect_one_line_refusal("serve --listen ${URL##*:} .", "in use");
	expect_one_line_refusal("serve --listen localhost:${URL##*:} .", "in use");
	expect_one_line_refusal("serve --listen 127.0.0.1:99999 .", "port");
	expect_one_line_refusal("serve --listen 127.0.0.1:0 missing", "missing");
	expect_one_line_refusal("serve --listen 127.0.0.1:0 --max-recordings none .", "none");
}
