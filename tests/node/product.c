/* Node.js, for real. The scenarios are those of the accuracy benchmark. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/product/harness.h"

static void enter_with_node(void)
{
	scratch_enter();
	if (sh("node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'").status !=
	    0) {
		scratch_leave();
		cr_skip_test("Node.js 20 or later is not installed");
	}
}

TestSuite(node, .init = enter_with_node, .fini = scratch_leave);
/* tests/runtimes runs these on every version. The others depend on when V8 inlines and collects. */
TestSuite(node_engine, .init = enter_with_node, .fini = scratch_leave);

#define PLAY "node \"$SOURCE\"/bench/accuracy/node/run.js "
#define HOST(file) "\"$SOURCE\"/tests/node/" file

static double share_of(json_t *churn, const char *name)
{
	size_t index;
	json_t *group;

	json_array_foreach(json_at(churn, "groups"), index,
			   group) if (strcmp(text_at(group, "name"), name) ==
				      0) return number_at(group, "share");
	return 0;
}

Test(node, a_loop_that_never_yields_is_churn_in_the_function_that_v8_inlined)
{
	json_t *verdict = verdict_of("", PLAY "hot-loop 3");

	expect_text(verdict, "verdict", "churn");
	expect_text(verdict, "findings.0.sites.0.function", "processData");
	expect_text(verdict, "findings.0.sites.0.module", "churning.js");
	cr_expect_eq(number_at(verdict, "findings.0.sites.0.line"),
		     strtod(sh_ok("grep -n 'function processData' '%s'",
				  text_at(verdict, "findings.0.sites.0.file")),
			    NULL));
	expect_mention(verdict, "findings.0.evidence", "Collecting garbage paused the program for");
	expect_mention(verdict, "findings.0.advice", "typed arrays");
	cr_expect_gt(number_at(verdict, "javascript.collections.minor"), 10);
	cr_expect_gt(number_at(verdict, "javascript.pauses.minor_seconds"), 0);
	cr_expect_gt(number_at(verdict, "javascript.event_loop_delay.longest_seconds"), 2);
	expect_ledger_adds_up(verdict);
}

Test(node, two_packages_get_their_shares_through_a_launcher)
{
	sh_ok("mkdir -p node_modules/@web/parser node_modules/renderer && "
	      "from=\"$SOURCE\"/bench/accuracy/node && cp "
	      "\"$from\"/{run,clock,holding,production}.js . && "
	      "cp \"$from\"/parser.js node_modules/@web/parser/index.js && "
	      "cp \"$from\"/renderer.js node_modules/renderer/index.js && "
	      "sed 's|./parser.js|@web/parser|; s|./renderer.js|renderer|' \"$from\"/churning.js "
	      ">churning.js && "
	      "echo '{\"scripts\": {\"start\": \"node run.js two-modules 5\"}}' >package.json");
	/* The higher overhead narrows the sampling error, which a busy machine widens. */
	struct outcome run =
		sh("COLUMNS=500 npm_config_update_notifier=false npm_config_cache=cache "
		   "\"$HEAPWHY\" run -o app.hw --conf overhead:3 -- npm start --offline");
	const char *file = strstr(run.err, "app.hw.");

	cr_assert(run.status == 0 && file, "%s", run.err);
	cr_expect(strstr(run.err, "churn (") && strstr(run.err, "parseRequest"), "%s", run.err);

	char *path = strndup(file, strspn(file, "aphw.0123456789"));
	json_t *churn = sh_json("\"$HEAPWHY\" churn --json --group module %s", path);
	cr_expect_float_eq(share_of(churn, "@web/parser"), 0.7, 0.07);
	cr_expect_float_eq(share_of(churn, "renderer"), 0.3, 0.07);
	cr_expect_gt(share_of(churn, "@web/parser") + share_of(churn, "renderer"), 0.9);
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "processes.0.recording", path);
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on churn app.hw").status, 1);
	free(path);
}

Test(node, a_map_that_only_grows_is_a_leak_and_nothing_else)
{
	json_t *verdict = verdict_of("", PLAY "growing-map 4");

	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "rememberSession");
	expect_near(verdict, "findings.0.bytes", 17 * MIB, 7 * MIB);
	for (size_t i = 1; i < json_array_size(json_at(verdict, "findings")); i++)
		cr_expect_str_neq(text_at(json_array_get(json_at(verdict, "findings"), i), "class"),
				  "non-heap");
	cr_expect_lt(number_at(verdict, "ledger.live"), 8 * MIB,
		     "V8's heap was counted as malloc's");
	expect_ledger_adds_up(verdict);
}

Test(node, objects_and_buffers_that_are_in_flight_under_a_rising_load_are_no_leak)
{
	sh_ok("for name in rising-load{,-of-buffers}; do \"$HEAPWHY\" run -q --conf overhead:5 -o "
	      "$name.hw -- " PLAY "$name 12 & done; wait");
	expect_text(sh_json("\"$HEAPWHY\" verdict --json rising-load.hw"), "findings.0.kind",
		    "rising-load");
	sh_ok("\"$HEAPWHY\" verdict --fail-on leak rising-load-of-buffers.hw >&2");
}

Test(node_engine, objects_that_wait_for_a_full_collection_are_no_leak)
{
	sh_ok("\"$HEAPWHY\" run -q -o app.hw -- " PLAY "old-garbage 4 && "
	      "\"$HEAPWHY\" verdict --fail-on leak app.hw >&2");
	cr_expect_gt(number_at(sh_json("\"$HEAPWHY\" sites --json app.hw"), "sites.0.frees"),
		     10000);
}

Test(node_engine, kept_buffers_are_named_beside_a_larger_flow_of_others)
{
	json_t *verdict = verdict_of("--conf overhead:5", PLAY "kept-buffers-among-others 4");

	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "keepUpload");
	expect_near(verdict, "findings.0.sites.0.bytes", 25 * MIB, 10 * MIB);
	cr_expect_gt(number_at(site_of("keepUpload"), "live_bytes"), 10 * MIB,
		     "lost in the tear-down");
	expect_near(site_of("encodeFrame"), "allocated_bytes", 500 * MIB, 150 * MIB);
	expect_ledger_adds_up(verdict);
}

Test(node, a_buffer_that_grows_by_copying_is_a_leak_beneath_its_old_copies)
{
	sh_ok("echo 'let log = Buffer.alloc(0); const start = Date.now(); "
	      "function append(bytes) { log = Buffer.concat([log, Buffer.alloc(bytes, 1)]); } "
	      "setInterval(() => { const ms = Date.now() - start; "
	      "ms < 6000 ? append(2000 * ms - log.length) : process.exit(); }, 25);' >app.js");

	json_t *verdict = verdict_of("", "node app.js");
	expect_text(verdict, "findings.0.kind", "growing-buffer");
	expect_text(verdict, "findings.0.sites.0.function", "append");
}

Test(node, pools_that_kept_buffers_fill_are_charged_to_their_line)
{
	json_t *site = json_at(verdict_of("", PLAY "kept-small-buffers 4"), "findings.0.sites.0");

	expect_text(site, "function", "keepUpload");
	cr_expect_gt(number_at(site, "live_bytes"), 0.7 * number_at(site, "bytes"),
		     "the pools were moved to the Buffers' objects");
}

Test(node, kept_objects_are_not_put_down_to_the_pools_that_their_maker_also_begins)
{
	json_t *verdict = verdict_of("", PLAY "kept-objects-beside-small-buffers 5");

	expect_text(verdict, "verdict", "leak");
	cr_expect_null(strstr(json_dumps(json_at(verdict, "evidence"), 0), "pool"));
}

Test(node_engine, a_few_kept_buffers_pin_the_pools_that_others_began)
{
	json_t *verdict =
		verdict_of("--conf overhead:5",
			   "node --no-opt --no-maglev \"$SOURCE\"/bench/accuracy/node/run.js "
			   "kept-small-buffers-among-others 4");
	json_t *site = json_at(verdict, "findings.0.sites.0");

	expect_text(site, "function", "keepUpload");
	cr_expect_leq(number_at(site, "bytes"),
		      number_at(site, "live_bytes") + number_at(site, "pinned_bytes") + 2);
	cr_expect_gt(number_at(site_of("keepUpload"), "pinned_bytes"), 15 * MIB);
}

/* Debian 13's Node.js collects this script before its objects are first read. */
Test(node, a_function_keeps_its_name_after_its_script_is_collected)
{
	sh_ok("echo 'function keepOnce() { return new Array(1e6).fill(1); } "
	      "global.kept = [1, 2].map(() => keepOnce());' >app.js && "
	      "\"$HEAPWHY\" run -q -o app.hw -- node app.js");
	expect_text(sh_json("\"$HEAPWHY\" sites --json app.hw"), "sites.0.function", "keepOnce");
}

Test(node_engine, a_scan_names_what_holds_a_leak_and_writes_no_string_or_key)
{
	json_t *verdict = verdict_of("--scan", "node " HOST("listens.js"));
	const char *chain = text_at(verdict, "findings.0.retainers.0.summary");

	expect_text(verdict, "findings.0.retainers.0.variable", "bus");
	cr_expect(strstr(chain, "listeners") && strstr(chain, "closure from watchConfig"), "%s",
		  chain);
	cr_expect_eq(json_array_size(json_at(verdict, "findings.0.retainers")), 1,
		     "the catalogue did not grow");
	sh_ok("! grep -q s3cret app.hw");
}

Test(node_engine, a_leak_in_a_large_heap_is_told_by_a_collection_in_short_steps)
{
	/* The higher overhead brings the collections forward. */
	json_t *verdict =
		verdict_of("--conf overhead:20", PLAY "large-heap-added-listeners 14 0.7");

	expect_text(verdict, "verdict", "leak");
	cr_expect_gt(number_at(verdict, "javascript.collections.prompted"), 0);
}

Test(node, growth_that_no_collection_has_tested_is_not_healthy)
{
	json_t *verdict = verdict_of("--conf collect:false",
				     "node --initial-old-space-size=500 --no-memory-reducer "
				     "\"$SOURCE\"/bench/accuracy/node/run.js growing-map 5");

	/* Some versions collect of their own accord, whatever they are told. */
	expect_text(verdict, "verdict",
		    number_at(verdict, "javascript.collections.major") > 0 ? "leak"
									   : "inconclusive");
	cr_expect_eq(number_at(verdict, "javascript.collections.prompted"), 0);
}

Test(node_engine, an_idle_server_is_healthy)
{
	json_t *verdict = verdict_of("", PLAY "idle-server 3");

	expect_text(verdict, "verdict", "healthy");
	cr_expect_gt(number_at(verdict, "javascript.spaces.old_bytes"), MIB);
	cr_expect(json_is_null(json_at(sh_json("\"$HEAPWHY\" churn --json app.hw"), "sawtooth")));
}

Test(node_engine, a_module_that_v8_aborts_for_its_heap_has_a_verdict)
{
	struct outcome run = sh("ulimit -c 0; mkdir 'my app' && cp " HOST(
		"hoards.mjs") " 'my app' && "
			      "NODE_OPTIONS='--max-old-space-size=48 --max-semi-space-size=1' "
			      "\"$HEAPWHY\" run -q -o app.hw -- node 'my app'/hoards.mjs");
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");

	cr_expect_eq(run.status, 128 + 6, "%s", run.err);
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "hoardRow");
	expect_text(verdict, "findings.0.sites.0.module", "hoards.mjs");
	cr_expect_eq(access(text_at(verdict, "findings.0.sites.0.file"), R_OK), 0);
	expect_mention(verdict, "findings.0.evidence", "V8 aborts");
}

Test(node_engine, workers_end_as_they_would_and_give_their_objects_back)
{
	cr_expect_str_eq(sh_ok("\"$HEAPWHY\" run -q -o app.hw -- node " HOST("workers.js") " 2>&1"),
			 "returns 0,0\nexits 5,5\nthrows 1,1\nspins 1,1\n");

	json_t *site = site_of("fillInWorker");
	/* Three workers make 27 MiB. What the fourth adds depends on the processor that it gets. */
	cr_expect_gt(number_at(site, "allocated_bytes"), 20 * MIB);
	cr_expect_eq(number_at(site, "live_bytes"), 0, "%s", json_dumps(site, 0));
}

Test(node_engine, workers_that_ran_out_of_heap_are_no_sure_workload)
{
	json_t *verdict = verdict_of("", "node " HOST("exhausts.js"));

	expect_mention(verdict, "notes", "whose heap had reached its limit");
	cr_expect(strcmp(text_at(verdict, "verdict"), "workload") != 0 ||
		  strcmp(text_at(verdict, "confidence"), "low") == 0);
}

Test(node_engine, the_apps_own_profiler_and_ours_do_not_meet)
{
	cr_expect_str_eq(
		sh_ok("\"$HEAPWHY\" run -q -o app.hw -- node " HOST("inspects.js") " 2>&1"),
		"duringProfile\n");
	cr_expect_gt(number_at(site_of("beforeProfile"), "live_bytes"), MIB);
	cr_expect_gt(number_at(site_of("afterProfile"), "allocated_bytes"), MIB);
}

Test(node_engine, the_app_keeps_its_status_output_and_handlers)
{
	sh_ok("echo 'console.log(\"preloaded\")' >first.js && "
	      "echo 'process.on(\"exit\", (code) => console.log(code, "
	      "process.listenerCount(\"exit\"), "
	      "Object.keys(require.cache).length, process.getActiveResourcesInfo())); "
	      "process.exitCode = 3' >app.js");
	struct outcome plain = sh("NODE_OPTIONS='-r ./first.js' node app.js"),
		       recorded = sh("NODE_OPTIONS='-r ./first.js' \"$HEAPWHY\" run -q -o app.hw "
				     "-- node app.js");

	cr_expect_eq(recorded.status, 3);
	cr_expect_str_eq(recorded.out, plain.out);
	cr_expect_str_eq(recorded.err, plain.err);
}

Test(node_engine, preloading_is_enough_and_children_without_the_library_are_unharmed)
{
	sh_ok("mkdir 'my \"lib\"' && cp -r \"$BUILD\"/.libs/{libheapwhy.so.0*,heapwhy-node} 'my "
	      "\"lib\"' && "
	      "echo 'const { LD_PRELOAD, ...env } = process.env; require(\"child_process\")"
	      ".execFileSync(\"node\", [\"-p\", \"6 * 7\"], { env, stdio: \"inherit\" })' >app.js");
	cr_expect_str_eq(sh_ok("LD_LIBRARY_PATH=\"$PWD\"/'my \"lib\"' LD_PRELOAD=libheapwhy.so.0 "
			       "HEAPWHY_CONF=output:app.hw node app.js 2>&1"),
			 "42\n");
	cr_expect_eq(number_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "javascript.heaps"),
		     1);
}

Test(node_engine, an_agent_that_may_not_be_loaded_costs_one_line)
{
	struct outcome run =
		sh("flag=$(node --help | grep -oE -m1 -- '--(experimental-)?permission'); "
		   "\"$HEAPWHY\" run -q -o app.hw -- node --no-warnings $flag -p '6 * 7'");

	cr_expect_eq(run.status, 0);
	cr_expect_str_eq(run.out, "42\n");
	cr_expect(count_lines(run.err) == 1 && strstr(run.err, "JavaScript is not sampled"), "%s",
		  run.err);
}

Test(node, other_programs_have_no_javascript_and_no_new_variable)
{
	cr_expect_str_eq(sh_ok("env -u NODE_OPTIONS \"$HEAPWHY\" run -q -o app.hw -- "
			       "sh -c 'echo ${NODE_OPTIONS-unset}'"),
			 "unset\n");
	cr_expect(
		json_is_null(json_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "javascript")));
}
