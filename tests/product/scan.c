/* Lost or held: real processes with threads running, and Memcheck as the judge. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/product/harness.h"

SUITE(scan);

static json_t *leak_of(const char *manner)
{
	build_host("scan/growth.c", "");
	sh("\"$HEAPWHY\" run --quiet --scan -o app.hw -- ./host %s", manner);

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	cr_assert_str_eq(text_at(verdict, "findings.0.class"), "leak", "%s",
			 sh_ok("\"$HEAPWHY\" verdict app.hw"));
	cr_expect_gt(number_at(verdict, "scan.longest_pause_seconds"), 0);
	cr_expect_eq(number_at(verdict, "scan.threads"), 3);
	expect_ledger_adds_up(verdict);
	return verdict;
}

static json_t *held_by(const char *manner, const char *root, const char *variable)
{
	json_t *verdict = leak_of(manner), *leak = json_at(verdict, "findings.0");

	cr_assert(json_is_true(json_at(leak, "reachable")), "%s",
		  sh_ok("\"$HEAPWHY\" verdict app.hw"));
	cr_expect(json_is_true(json_at(leak, "sites.0.reachable")));
	cr_expect_eq(json_array_size(json_at(leak, "retainers")), 1);
	expect_text(leak, "retainers.0.root", root);
	if (variable)
		expect_text(leak, "retainers.0.variable", variable);
	expect_mention(leak, "advice.0", "Bound what");
	return verdict;
}

Test(scan, a_table_that_is_freed_at_exit_is_held)
{
	json_t *verdict = held_by("table", "global", "sessions"),
	       *chain = json_at(verdict, "findings.0.retainers.0.chain");

	cr_assert_eq(json_array_size(chain), 2);
	expect_text(chain, "0.function", "table_grow");
	expect_text(chain, "1.function", "session_new");
	expect_near(chain, "0.blocks", 1, 0);
	expect_near(chain, "1.bytes", 400 * number_at(chain, "1.blocks"), 0);
	expect_near(verdict, "scan.at_exit.lost_blocks", 0, 0);
	cr_expect(strstr(sh_ok("LC_ALL=C \"$HEAPWHY\" verdict app.hw"), "global `sessions` -> "));
	cr_expect(json_is_null(
		json_at(sh_json("\"$HEAPWHY\" verdict --json --to 0.2s app.hw"), "scan")));
}

Test(scan, a_killed_process_has_been_scanned)
{
	cr_expect(json_is_null(json_at(held_by("killed", "global", "sessions"), "scan.at_exit")));
}

Test(scan, a_global_array_is_one_retainer)
{
	held_by("array", "global", "by_id");
}

Test(scan, a_list_is_one_step)
{
	json_t *verdict = held_by("thread-local", "thread-local", "history");

	cr_expect_eq(json_array_size(json_at(verdict, "findings.0.retainers.0.chain")), 1);
}

Test(scan, the_programs_own_mapping_holds)
{
	expect_text(held_by("mapping", "mapping", NULL), "findings.0.retainers.0.mapped_by",
		    "index_map");
}

Test(scan, a_local_variable_holds_until_its_function_returns)
{
	json_t *verdict = held_by("local", "stack", NULL);

	expect_near(verdict, "scan.at_exit.lost_blocks", 1, 0);
	expect_near(verdict, "scan.at_exit.indirectly_lost_blocks", 59999, 0);
}

Test(scan, lost_blocks_lead_to_their_owner)
{
	json_t *leak = json_at(leak_of("lost"), "findings.0");

	cr_expect(json_is_false(json_at(leak, "reachable")));
	cr_expect_eq(json_array_size(json_at(leak, "retainers")), 0);
	expect_text(leak, "lost_chain.0.function", "request_new");
	expect_text(leak, "lost_chain.1.function", "body_new");
	expect_mention(leak, "advice.0", "Free the blocks from request_new");
	cr_expect_eq(json_array_size(json_at(leak, "advice")), 1);
}

static json_t *leak_in_rust(const char *argument)
{
	if (sh("command -v rustc").status != 0)
		cr_skip_test("rustc is not installed");
	sh_ok("rustc -O -g \"$SOURCE\"/tests/product/hosts/scan/cycle.rs -o host");
	return verdict_of("--scan", argument);
}

Test(scan, a_cycle_of_counted_references_is_to_be_broken_and_not_freed)
{
	expect_mention(leak_in_rust("./host cycle"), "advice.0", "cycle of Rc");
}

/* Rust gives each thread a stack for signals, on which a pause leaves the thread's registers. */
Test(scan, a_local_is_held_by_the_stack_and_not_by_the_signal_stack)
{
	expect_mention(leak_in_rust("./host"), "summary", "held by the main thread's stack");
}

/* The lost blocks share slabs with the held, so that the tear-down leaves slab waste. */
Test(scan, a_leak_may_be_part_lost_and_part_held)
{
	json_t *leak = json_at(leak_of("mixed"), "findings.0");

	cr_expect(json_is_true(json_at(leak, "reachable")));
	expect_near(leak, "lost_bytes", number_at(leak, "bytes") / 4,
		    number_at(leak, "bytes") / 20);
	cr_expect(json_is_true(json_at(leak, "sites.0.reachable")));
	expect_text(leak, "sites.1.function", "body_new");
	cr_expect(json_is_false(json_at(leak, "sites.1.reachable")));
	expect_mention(leak, "summary",
		       "from body_new, is lost, and the rest, from session_new, is held by global "
		       "`sessions`");
	expect_mention(leak, "advice", "Free each block from body_new");
}

Test(scan, a_runtimes_heap_is_known_by_name)
{
	json_t *verdict =
		verdict_of("--scan", "python3 -c 'import time; all = [(bytearray(200000), "
				     "time.sleep(0.005)) for _ in range(300)]'");

	expect_text(verdict, "findings.0.retainers.0.runtime", "CPython");
	expect_mention(verdict, "findings.0.summary", "held by CPython's heap");
	expect_mention(verdict, "findings.0.advice.0", "tracemalloc");
}

Test(scan, a_few_lost_blocks_are_told_without_a_leak)
{
	build_host("scan/growth.c", "");
	json_t *verdict = verdict_of("--scan", "./host few");

	expect_text(verdict, "verdict", "healthy");
	expect_near(verdict, "scan.at_exit.lost_bytes", 10 * 32, 0);
	expect_near(verdict, "scan.at_exit.indirectly_lost_bytes", 10 * 400, 0);
	expect_text(verdict, "scan.lost_sites.0.function", "body_new");
	expect_mention(verdict, "advice", "free the blocks from request_new");
}

/* Of the blocks from node_new. Each record ends with a blank line. */
static json_t *memcheck(int seed)
{
	return sh_json(
		"valgrind -q --fair-sched=yes --leak-check=full --show-leak-kinds=all ./host %d "
		"2>&1 | "
		"tr -d , | sed -E 's/^==[0-9]+== *//; s/^[0-9]+ \\(([0-9]+) direct[^)]*\\)/\\1/' | "
		"awk -v RS= '/node_new/ { sub(/^Thread[^\\n]*\\n/, \"\"); bytes[$7] += $1; "
		"blocks[$7] += $4 } "
		"END { print \"[\" blocks[\"definitely\"] \",\" blocks[\"indirectly\"] \",\" "
		"blocks[\"still\"] + blocks[\"possibly\"] \",\" bytes[\"still\"] + "
		"bytes[\"possibly\"] \"]\" }'",
		seed);
}

/* Which block of a cycle is the directly lost one depends on addresses, so only counts can agree.
 */
Test(scan, random_graphs_agree_with_memcheck)
{
	build_host("scan/graph.c", "");
	for (int seed = 1; seed <= 3; seed++) {
		char command[32];

		snprintf(command, sizeof command, "./host %d", seed);
		json_t *site = json_at(verdict_of("--scan", command), "scan.at_exit.lost_sites.0"),
		       *expected = memcheck(seed);
		expect_text(site, "function", "node_new");
		expect_near(site, "lost_blocks", number_at(expected, "0"), 0);
		expect_near(site, "indirectly_lost_blocks", number_at(expected, "1"), 0);
		expect_near(site, "reachable_blocks", number_at(expected, "2"), 0);
		expect_near(site, "reachable_bytes", number_at(expected, "3"), 0);
	}
}

Test(scan, variables_have_their_source_names_and_rank_by_bytes)
{
	build_host("scan/names.cc", "");
	json_t *retainers = json_at(verdict_of("--scan", "./host"), "scan.retainers");

	expect_text(retainers, "0.variable", "shop::Cart::open");
	expect_text(retainers, "1.variable", "shop::journal()::entries");
	expect_text(retainers, "2.variable", "shop::buffer");
	expect_near(retainers, "2.retained_bytes", 2000000, 0);

	sh_ok("mv host moved");
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "scan.retainers.2.variable",
		    "shop::buffer");

	sh_ok("strip moved -o host");
	retainers = json_at(verdict_of("--scan", "./host"), "scan.retainers");
	cr_expect(json_is_null(json_at(retainers, "0.variable")));
	expect_mention(retainers, "0.summary", "a global at host+0x");
}
