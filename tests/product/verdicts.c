/* One real process for each class, from the accuracy benchmark's scenarios, and what is said of it.
 */
#include <stdio.h>
#include <unistd.h>

#include "tests/product/harness.h"

SUITE(verdicts);

static json_t *judge(const char *scenario, const char *cause)
{
	char command[128];

	snprintf(command, sizeof command, "\"$BUILD\"/bench/accuracy/scenarios %s 1", scenario);
	json_t *verdict = verdict_of("", command);
	cr_assert_str_eq(text_at(verdict, "verdict"), cause, "%s",
			 sh_ok("\"$HEAPWHY\" verdict app.hw"));
	expect_ledger_adds_up(verdict);
	cr_expect(json_array_size(json_at(verdict, "evidence")) > 0 &&
		  json_array_size(json_at(verdict, "advice")) > 0);
	cr_expect_leq(count_lines(sh_ok("\"$HEAPWHY\" verdict app.hw")), 30);
	return verdict;
}

static int gate(const char *classes)
{
	return sh("\"$HEAPWHY\" verdict --fail-on '%s' app.hw", classes).status;
}

Test(verdicts, a_leak_that_is_freed_at_exit_is_still_a_hoard)
{
	json_t *verdict = judge("leak-freed-at-exit", "leak");
	double rate = number_at(verdict, "findings.0.bytes_per_second"),
	       rss = number_at(verdict, "rss_bytes");

	expect_text(verdict, "shape", "growing");
	expect_mention(verdict, "summary", "no bound seen in");
	expect_mention(verdict, "evidence", "were never freed");
	expect_text(verdict, "process.allocator", "glibc");
	cr_expect_eq(json_array_size(json_at(verdict, "notes")), 0);
	cr_expect(json_is_null(json_at(verdict, "findings.0.reachable")));
	cr_expect(gate("leak") == 1 && gate("cache, Leak") == 1 && gate("fragmentation") == 0);

	verdict = sh_json("\"$HEAPWHY\" verdict --json --limit 4GiB app.hw");
	expect_near(verdict, "limit.headroom_bytes", 4096 * MIB - rss, 0);
	expect_near(verdict, "limit.seconds_left", (4096 * MIB - rss) / rate,
		    0.35 * 4096 * MIB / rate);
}

Test(verdicts, ages_tell_a_backlog)
{
	expect_mention(judge("leak-backlog", "leak"), "evidence", "this is a backlog");
}

Test(verdicts, a_cache_is_a_leak_until_its_bound_is_in_the_window)
{
	expect_text(judge("cache-evicts-oldest", "cache"), "shape", "plateau");
	cr_expect_eq(gate("leak"), 0);
	expect_text(sh_json("\"$HEAPWHY\" verdict --json --to 2s app.hw"), "verdict", "leak");
	expect_text(sh_json("\"$HEAPWHY\" verdict --json --from -40%% app.hw"), "verdict",
		    "healthy");
}

Test(verdicts, waves_own_the_dirty_pages_that_follow_them)
{
	cr_expect_eq(
		json_array_size(json_at(judge("workload-ends-on-crest", "workload"), "findings")),
		1);
}

Test(verdicts, a_brief_peak_has_the_kernels_mark_and_its_site)
{
	json_t *verdict = judge("workload-brief-peak", "workload");

	expect_text(verdict, "shape", "spike");
	cr_expect_gt(number_at(verdict, "peak_rss_bytes"), 1.5 * number_at(verdict, "rss_bytes"));
	cr_expect_gt(number_at(verdict, "peak.sites.0.bytes"),
		     10 * number_at(verdict, "peak.sites.0.live_bytes"));
	cr_expect_eq(json_array_size(json_at(verdict, "findings.0.sites")), 1,
		     "what was there all along is no part of the rise");
}

Test(verdicts, fragmentation_names_the_survivors_and_no_one_else)
{
	json_t *verdict = verdict_of("", "\"$BUILD\"/examples/fragmenting");

	expect_text(verdict, "verdict", "fragmentation");
	expect_text(verdict, "findings.0.sites.0.function", "session_new");
	expect_near(verdict, "findings.0.sites.0.bytes", number_at(verdict, "ledger.slab_waste"),
		    5 * MIB);
	expect_near(site_of("catalogue_load"), "pinned_bytes", 0, MIB);
	expect_near(site_of("catalogue_load"), "live_bytes", 20e6, 3e6);
	expect_near(site_of("request_parse"), "pinned_bytes", 0, 0);
	cr_expect_gt(number_at(sh_json("\"$HEAPWHY\" verdict --json --to -0.2s app.hw"),
			       "findings.0.sites.0.mean_age_seconds"),
		     2.5);
}

Test(verdicts, waste_has_its_site_though_the_burst_used_up_the_budget)
{
	verdict_of("--allocator jemalloc --conf overhead:0.3", "\"$BUILD\"/examples/fragmenting");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json --to 2s app.hw"),
	       *sites = sh_json("\"$HEAPWHY\" sites --json --by pinned --to 2s app.hw");
	/* So low a budget may also miss the last of the frees, and leaves few samples to go by. */
	cr_expect_geq(number_at(sites, "sites.0.pinned_bytes"),
		      number_at(verdict, "ledger.slab_waste") / 8 - 4 * MIB);
}

/* Runs the scenario again with the setting that the advice gives. */
static void expect_advice_works(const char *scenario)
{
	char command[128];

	snprintf(command, sizeof command, "\"$BUILD\"/bench/accuracy/scenarios %s 1", scenario);

	json_t *before = verdict_of("--allocator jemalloc", command);
	expect_text(before, "verdict", "allocator");
	expect_advice_to_work(before, "MALLOC_CONF=", "", command);
}

Test(verdicts, the_setting_for_idle_dirty_pages_frees_them)
{
	expect_advice_works("allocator-idle-after-start-up");
}

Test(verdicts, the_setting_for_thread_caches_shrinks_them)
{
	expect_advice_works("allocator-thread-caches");
}

Test(verdicts, growth_outside_the_heap_trips_a_gate_on_leaks)
{
	expect_text(judge("non-heap-mappings", "non-heap"), "shape", "growing");
	cr_expect_eq(gate("leak"), 1);
}

Test(verdicts, a_tight_loop_is_churn)
{
	expect_mention(judge("churn-tight-loop", "churn"), "evidence", "CPU time");
}

Test(verdicts, an_untouched_reservation_is_healthy)
{
	expect_mention(judge("healthy-untouched-reservation", "healthy"), "summary",
		       "rules out a leak faster than");
}

Test(verdicts, a_buffer_that_is_killed_as_it_doubles_once_more_is_no_runaway)
{
	build_host("doubling.c", "");
	sh("\"$HEAPWHY\" run -q -o app.hw -- ./host");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_text(verdict, "findings.0.kind", "growing-buffer");
	expect_text(verdict, "findings.0.sites.0.function", "enlarge");
}

/* Programs written with no care for pacing. */
static json_t *judge_plain(const char *kind, const char *cause, const char *function)
{
	char command[64];

	build_host("plain.c", "");
	snprintf(command, sizeof command, "./host %s", kind);
	json_t *verdict = verdict_of("", command);
	cr_assert_str_eq(text_at(verdict, "verdict"), cause, "%s",
			 sh_ok("\"$HEAPWHY\" verdict app.hw"));
	expect_text(verdict, "findings.0.sites.0.function", function);
	return verdict;
}

Test(verdicts, a_reservation_that_keeps_filling_is_a_leak)
{
	cr_expect(json_is_number(json_at(judge_plain("filling", "leak", "reserve_and_fill"),
					 "findings.0.bytes_per_second")));
	cr_expect_lt(number_at(sh_json("\"$HEAPWHY\" verdict --json --limit 100M app.hw"),
			       "limit.seconds_left"),
		     10);
}

Test(verdicts, a_block_that_is_filled_and_freed_at_once_made_the_peak)
{
	expect_text(judge_plain("burst", "workload", "burst"), "shape", "spike");
}

Test(verdicts, a_slow_leak_shows_beside_a_torrent_of_short_lived_blocks)
{
	build_host("plain.c", "");
	json_t *verdict = verdict_of("", "./host torrent");

	expect_text(verdict, "verdict", "leak");
	expect_near(verdict, "findings.0.bytes_per_second", MIB, 0.2 * MIB);
	/* No sample may have met it, and then no one else is accused. */
	if (json_at(verdict, "findings.0.sites.0"))
		expect_text(verdict, "findings.0.sites.0.function", "lose");
	else
		expect_mention(verdict, "advice", "--exact");

	/* Every stack matches, but a focus has only the samples to go by. */
	verdict = sh_json("\"$HEAPWHY\" verdict --json --focus main app.hw");
	if (strcmp(text_at(verdict, "verdict"), "leak") != 0)
		cr_expect_gt(number_at(verdict, "least_leak_bytes_per_second"), MIB);
}

Test(verdicts, a_leak_beneath_its_own_sawtooth_keeps_its_dirty_pages)
{
	json_t *findings = json_at(judge_plain("sawtooth", "leak", "collect"), "findings");

	/* The teeth themselves are near the size at which they are a finding. */
	for (size_t i = 1; i < json_array_size(findings); i++)
		expect_text(json_array_get(findings, i), "kind", "waves");
}

static void expect_inconclusive(const char *command, const char *reason)
{
	json_t *verdict = verdict_of("", command);

	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "summary", reason);
	cr_expect_gt(json_array_size(json_at(verdict, "advice")), 0);
}

Test(verdicts, what_cannot_be_seen_is_inconclusive_with_the_reason)
{
	expect_inconclusive("true", "too short");
	build_host("holders.c", "-static");
	expect_inconclusive("./host", "statically linked");
	expect_inconclusive("env -i sleep 1.5", "was not recording");
	build_host("terms.c", "-Wl,-Bstatic -ljemalloc_pic -Wl,-Bdynamic -lm -lstdc++");
	expect_inconclusive("./host live", "its own allocator");
}

Test(verdicts, a_setuid_program_is_inconclusive)
{
	if (sh("cp /bin/true other && chown 65534 other && chmod u+s other").status != 0 ||
	    geteuid() != 0)
		cr_skip("only root can give a program away");
	expect_inconclusive("./other", "setuid");
}

Test(verdicts, files_left_in_tmpfs_are_found_though_no_rss_has_them)
{
	require_tmpfs(200);
	/* A file that is deleted but open goes with the process, however the test ends. */
	sh_ok("cat >spool.pl <<'END'\n"
	      "open my $file, '+>', undef or die;\n"
	      "for (1 .. 150) { syswrite $file, 'x' x 2**20; select undef, undef, undef, 0.04 }\n"
	      "END");
	json_t *verdict = verdict_of("", "env TMPDIR=/dev/shm perl spool.pl");

	if (json_is_null(json_at(verdict, "container")))
		cr_skip_test("no memory cgroup is in sight");
	expect_text(verdict, "verdict", "non-heap");
	expect_text(verdict, "findings.0.kind", "tmpfs");
	expect_mention(verdict, "summary", "cannot reclaim");
	expect_near(verdict, "container.growth_bytes.tmpfs", 120 * MIB, 50 * MIB);
}

Test(verdicts, waves_in_a_heap_that_lua_collects_are_not_put_down_to_the_load)
{
	sh_ok("cat >app.lua <<'END'\n"
	      "local rows = {}\n"
	      "for i = 1, 40000 do rows[i] = ('x'):rep(1000) .. i end\n"
	      "for i = 1, 300000 do\n"
	      "  rows[i %% 40000 + 1] = ('x'):rep(1000) .. i\n"
	      "  if i %% 3000 == 0 then os.execute('sleep 0.05') end\n"
	      "end\n"
	      "END");
	json_t *verdict = verdict_of("", "lua5.4 app.lua");

	expect_text(verdict, "findings.0.kind", "waves");
	expect_text(verdict, "confidence", "medium");
	expect_mention(verdict, "advice", "setpause");
	cr_expect_null(strstr(text_at(verdict, "summary"), "with the load"));
}

Test(verdicts, a_site_in_a_dependency_comes_with_the_programs_own_frame)
{
	build_host("dependent.c", "-Wl,--no-as-needed -lz");
	char *said = sh_ok("\"$HEAPWHY\" run -o app.hw -- ./host 2>&1");
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");

	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "findings.0.sites.0.module", "libz");
	expect_text(verdict, "findings.0.sites.0.own_frame.function", "begin_reply");
	cr_expect(strstr(said, "begin_reply") && strstr(said, "dependent.c:"), "%s", said);
}

Test(verdicts, large_blocks_that_fill_one_after_another_are_a_leak)
{
	json_t *verdict = verdict_of(
		"", "python3 -c 'import ctypes, time\n"
		    "libc = ctypes.CDLL(None); libc.malloc.restype = ctypes.c_void_p\n"
		    "for n in range(330):\n"
		    " if n % 256 == 0: block = libc.malloc(64 << 20)\n"
		    " ctypes.memset(block + (n % 256 << 18), 1, 1 << 18); time.sleep(0.02)'");

	expect_text(verdict, "verdict", "leak");
}

Test(verdicts, a_queue_that_is_served_slowly_is_not_said_to_be_none)
{
	json_t *verdict =
		verdict_of("--exact", "python3 -c 'import collections, time\n"
				      "queue = collections.deque()\n"
				      "for n in range(4000):\n"
				      " queue.append(bytes(20000) + b\"x\"); time.sleep(0.002)\n"
				      " if n % 5 == 0: queue.popleft()'");

	expect_text(verdict, "verdict", "leak");
	cr_expect_null(strstr(sh_ok("\"$HEAPWHY\" verdict --json app.hw"), "not a queue"));
}
