/* Each kind of memory outside the heap, against a program that takes a known amount of it. */
#include <stdio.h>

#include "tests/product/harness.h"

#define TAKEN (48 * MIB)
/* A census counts files and shared memory again only when they have moved by more than this. */
#define FILE_DRIFT (0.5 * MIB)

SUITE(mappings);

static json_t *record(const char *kind)
{
	char command[64];

	build_host("mapper.c", "");
	snprintf(command, sizeof command, "./host %s 1.5", kind);
	json_t *verdict = verdict_of("", command);
	expect_ledger_adds_up(verdict);
	return verdict;
}

/* The verdict on a host that grows by one kind, with its largest row checked. */
static json_t *expect_growth(const char *scenario, const char *kind, const char *function)
{
	json_t *verdict = record(scenario);

	expect_text(verdict, "verdict", "non-heap");
	expect_text(verdict, "mappings.0.kind", kind);
	cr_expect_gt(number_at(verdict, "mappings.0.growth_bytes"),
		     number_at(verdict, "mappings.0.resident_bytes") / 2);
	if (function) {
		expect_text(verdict, "findings.0.sites.0.function", function);
		expect_text(verdict, "mappings.0.owner.function", function);
	} else {
		cr_expect(json_is_null(json_at(verdict, "mappings.0.owner")));
	}
	return verdict;
}

static double bytes_from(json_t *verdict, const char *function)
{
	double bytes = 0;
	size_t index;
	json_t *row;

	json_array_foreach(json_at(verdict, "mappings"), index, row)
	{
		const char *owner = json_string_value(json_at(row, "owner.function"));

		bytes += owner && strcmp(owner, function) == 0 ? number_at(row, "resident_bytes")
							       : 0;
	}
	return bytes;
}

Test(mappings, a_site_is_charged_what_is_resident_and_not_what_it_reserved)
{
	json_t *verdict = expect_growth("mappings", "anonymous", "lose_mapping");

	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, 0);
	expect_near(verdict, "mappings.0.count", 96, 0);
	cr_expect_eq(json_array_size(json_at(verdict, "findings.0.sites")), 1);
	cr_expect_null(site_named(sh_json("\"$HEAPWHY\" sites --json app.hw"), "lose_mapping"));

	json_t *listed = sh_json("\"$HEAPWHY\" mappings --json --focus lose_ app.hw");
	cr_expect_eq(json_array_size(json_at(listed, "mappings")), 1);
	expect_near(listed, "mappings.0.resident_bytes", TAKEN, 0);
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" mappings app.hw"), "96  anonymous  lose_mapping"));
}

Test(mappings, a_site_that_still_grows_comes_before_a_larger_one_that_has_stopped)
{
	build_host("mapper.c", "");

	json_t *verdict = verdict_of("--conf overhead:5", "./host beside 3");
	expect_text(verdict, "mappings.0.owner.function", "warm_cache");
	expect_text(verdict, "findings.0.sites.0.function", "lose_mapping");
	cr_expect_float_eq(bytes_from(verdict, "lose_mapping"), TAKEN, 3 * MIB);
}

Test(mappings, a_leak_in_a_tight_loop_is_told_from_its_wrappers_other_caller)
{
	json_t *verdict = expect_growth("loop", "anonymous", "keep_pages");

	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, 0.5 * MIB);
	cr_expect_leq(bytes_from(verdict, "borrow_pages"), 0.1 * MIB);
}

Test(mappings, a_small_steady_leak_is_found_past_its_wrappers)
{
	build_host("mapper.c", "");

	json_t *verdict = verdict_of("--conf overhead:5", "./host tiles 2");
	expect_text(verdict, "verdict", "non-heap");
	expect_text(verdict, "findings.0.sites.0.function", "map_tile");
	cr_expect_gt(number_at(verdict, "findings.0.bytes_per_second"), 0.5 * MIB);
}

Test(mappings, a_peak_outside_the_heap_names_its_owner)
{
	build_host("mapper.c", "");

	const char *said =
		sh_ok("\"$HEAPWHY\" run --conf overhead:5 -o app.hw -- ./host burst 2 2>&1");
	cr_expect(strstr(said, "outside the heap, from take_burst"), "%s", said);
}

Test(mappings, more_mappings_than_are_listed_keep_their_owner)
{
	expect_near(expect_growth("crowded", "anonymous", "lose_pages"),
		    "mappings.0.resident_bytes", TAKEN, 0.5 * MIB);
}

Test(mappings, a_small_part_of_a_vast_reservation_is_found)
{
	expect_near(expect_growth("vast", "anonymous", "reserve_heap"), "mappings.0.resident_bytes",
		    TAKEN, MIB);
}

Test(mappings, sbrk_has_its_caller)
{
	expect_near(expect_growth("break", "anonymous", "move_break"), "mappings.0.resident_bytes",
		    TAKEN, 0.1 * MIB);
}

Test(mappings, partial_unmaps_moves_and_fixed_mappings_are_followed)
{
	json_t *verdict = record("cuts");

	cr_expect_eq(bytes_from(verdict, "map_first"), 19 * MIB);
	cr_expect_eq(bytes_from(verdict, "map_over"), 3 * MIB);
	cr_expect_float_eq(bytes_from(verdict, "move_and_grow"), 5 * MIB, 0);
	expect_near(verdict, "mappings.1.resident_bytes", 7 * MIB, 0);
	cr_expect(json_is_null(json_at(verdict, "mappings.1.owner")));
}

Test(mappings, raw_system_calls_are_listed_by_address)
{
	json_t *verdict = expect_growth("raw", "anonymous", NULL);

	expect_mention(verdict, "mappings.0.address", "0x7");
	expect_mention(verdict, "findings.0.sites.0.module", "[anon 0x7");
	cr_expect_gt(number_at(verdict, "mappings.0.resident_bytes"), TAKEN / 2);
}

Test(mappings, static_variables_are_named_by_their_module)
{
	json_t *verdict = expect_growth("static", "anonymous", NULL);

	expect_mention(verdict, "mappings.0.path", "/host");
	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, 0.1 * MIB);
}

Test(mappings, a_file_is_named_by_path)
{
	json_t *verdict = record("file");
	bool in_memory = strstr(sh_ok("stat -f -c %%T ."), "tmpfs");

	expect_text(verdict, "mappings.0.kind", in_memory ? "shared" : "file");
	expect_text(verdict, "findings.0.sites.0.function", "read_archive");
	expect_mention(verdict, "mappings.0.path", "/an archive.bin");
	expect_mention(verdict, "findings.0.evidence", "/an archive.bin");
	expect_mention(verdict, "summary", "/an archive.bin");
	/* The kernel drops a file's pages before it kills. */
	cr_expect_eq(
		json_is_null(json_at(sh_json("\"$HEAPWHY\" verdict --json --limit 100M app.hw"),
				     "limit.seconds_left")),
		!in_memory);
	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, FILE_DRIFT);
}

Test(mappings, shared_memory_is_told_from_files)
{
	json_t *verdict = expect_growth("shared", "shared", "share_frame");

	expect_mention(verdict, "mappings.0.path", "memfd:frame");
	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, FILE_DRIFT);
}

Test(mappings, stacks_name_the_function_that_creates_the_threads)
{
	json_t *verdict = expect_growth("threads", "stack", "start_session");

	expect_near(verdict, "mappings.0.count", 96, 0);
	expect_near(verdict, "mappings.0.resident_bytes", TAKEN, 6 * MIB);
	cr_expect(json_is_false(json_at(verdict, "mappings.0.ended")));
}

Test(mappings, threads_that_were_never_joined_are_told_from_those_that_were)
{
	json_t *verdict = expect_growth("ended", "stack", "run_and_forget");

	cr_expect(json_is_true(json_at(verdict, "mappings.0.ended")));
	expect_near(verdict, "mappings.0.count", 2400, 100);
	expect_mention(verdict, "findings.0.evidence", "never joined");
	cr_expect_eq(json_array_size(json_at(verdict, "findings")), 1);
	cr_expect_lt(bytes_from(verdict, "run_and_tidy"), 0.2 * MIB);
}

Test(mappings, a_runtimes_own_heap_is_named_by_module_with_its_next_step)
{
	json_t *verdict = verdict_of(
		"",
		"php -d memory_limit=1G -r 'for ($n = 0; $n < 300000; $n++) { "
		"$kept[] = str_repeat(\"x\", 150 + $n % 2); if ($n % 3000 == 0) usleep(20000); }'");

	expect_text(verdict, "verdict", "non-heap");
	expect_mention(verdict, "findings.0.sites.0.module", "php");
	expect_text(verdict, "mappings.0.runtime", "PHP");
	expect_mention(verdict, "findings.0.advice", "memory_get_usage");
}

Test(mappings, waves_in_a_runtimes_own_heap_are_told_by_their_height)
{
	verdict_of("", "php -d memory_limit=1G -r 'for ($wave = 0; $wave < 5; $wave++) { "
		       "$rows = str_repeat(\"x\", 60 << 20); usleep(400000); $rows = null; "
		       "usleep(700000); }'");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json --limit 200M app.hw");
	expect_mention(verdict, "summary", "rises and falls");
	expect_near(verdict, "findings.0.bytes", 60 * MIB, 6 * MIB);
	expect_mention(verdict, "limit.summary", "at its peaks");
}

Test(mappings, libraries_that_pile_up_are_to_be_closed)
{
	sh_ok("echo 'char table[1 << 20]; __attribute__((constructor)) static void fill(void) "
	      "{ __builtin_memset(table, 1, sizeof table); }' | cc -shared -fPIC -xc - -o 0.so && "
	      "for n in $(seq 40); do cp 0.so $n.so; done");

	json_t *verdict = verdict_of("", "python3 -c 'import ctypes, time\nfor n in range(40): "
					 "ctypes.CDLL(\"./%d.so\" % n); time.sleep(0.12)'");
	expect_mention(verdict, "summary", "libraries that were loaded");
	expect_mention(verdict, "advice", "dlclose");
}

Test(mappings, stacks_of_fibers_are_not_blamed_on_threads)
{
	json_t *verdict = verdict_of(
		"", "python3 -c 'import ctypes as c, mmap, time\nkept = []\nfor n in range(200): "
		    "stack = mmap.mmap(-1, 1 << 18, mmap.MAP_PRIVATE | 0x20000); "
		    "stack.write(bytes(1 << 18)); kept.append(stack); c.CDLL(None).mprotect("
		    "c.c_void_p(c.addressof(c.c_char.from_buffer(stack))), 4096, 0); "
		    "time.sleep(0.02)'");

	expect_text(verdict, "findings.0.kind", "stacks");
	expect_mention(verdict, "advice", "fibers");
}

Test(mappings, stacks_that_only_grow_deeper_are_not_said_to_pile_up)
{
	json_t *verdict = verdict_of(
		"", "python3 -c 'import mmap, time\n"
		    "stacks = [mmap.mmap(-1, 1 << 18, mmap.MAP_PRIVATE | 0x20000) for n in "
		    "range(200)]\n"
		    "for stack in stacks: stack.write(bytes(1 << 18)); time.sleep(0.02)'");

	expect_text(verdict, "findings.0.kind", "stacks");
	expect_mention(verdict, "advice", "No more stacks were made");
}

Test(mappings, blocks_that_are_never_touched_are_no_cache)
{
	json_t *verdict = verdict_of("", "python3 -c 'import time\nkept = []\n"
					 "for n in range(50): kept += [bytes(64 << 20) for _ in "
					 "range(n < 16)]; time.sleep(0.1)'");

	expect_text(verdict, "verdict", "healthy");
	expect_mention(verdict, "notes", "has not touched");
}

static char *fork_workers(const char *kind, json_t **worker)
{
	build_host("mapper.c", "");

	char *said =
		sh_ok("\"$HEAPWHY\" run -o app.hw -- ./host %s 1.5 2>&1 | tr -s ' \\n' ' '", kind);
	*worker = sh_json("\"$HEAPWHY\" verdict --json $(ls app.hw.[0-9]* | head -1)");
	return said;
}

Test(mappings, copy_on_write_is_reported_for_each_worker_and_for_all)
{
	json_t *worker;
	const char *said = fork_workers("writers", &worker), *words = "Copy-on-write added ";

	cr_assert(strstr(said, words) && strstr(said, "this process and 3 workers"), "%s", said);
	cr_expect_float_eq(strtod(strstr(said, words) + strlen(words), NULL), 3 * 48, 20);

	json_t *parent = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_text(parent, "verdict", "non-heap");
	expect_near(parent, "findings.0.bytes", 3 * TAKEN, 20 * MIB);
	expect_text(worker, "verdict", "non-heap");
	expect_mention(worker, "summary", "Copy-on-write");
	expect_near(worker, "copy_on_write.copied_bytes", TAKEN, 8 * MIB);
	expect_near(worker, "copy_on_write.shared_bytes", 16 * MIB, 4 * MIB);
	if (!json_is_null(json_at(worker, "pss_bytes")))
		expect_near(worker, "pss_bytes", number_at(worker, "rss_bytes") - 14 * MIB,
			    8 * MIB);
}

Test(mappings, workers_that_only_read_have_copied_nothing)
{
	json_t *worker;

	cr_expect_null(strstr(fork_workers("readers", &worker), "Copy-on-write"));
	expect_text(worker, "verdict", "healthy");
	expect_near(worker, "copy_on_write.copied_bytes", 0, MIB);
	expect_near(worker, "copy_on_write.shared_bytes", 64 * MIB, 3 * MIB);
}

Test(mappings, handlers_threads_and_forks_may_all_map_at_once)
{
	build_host("map_storm.c", "");
	for (int exact = 0; exact < 2; exact++) {
		json_t *verdict = verdict_of(exact ? "--exact" : "", "./host");

		expect_text(verdict, "ended", "exit");
		cr_expect_eq(bytes_from(verdict, "keep_last"), 8 * MIB);
		cr_expect_eq(bytes_from(verdict, "map_and_unmap"), 0);
	}
}
