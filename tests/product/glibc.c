/* glibc's heap, against what glibc itself says of it, and each remedy against its effect. */
#include <math.h>
#include <stdio.h>

#include "tests/product/harness.h"

static void enter(void)
{
	scratch_enter();
	build_host("heaps.cc", "");
}

TestSuite(glibc, .init = enter, .fini = scratch_leave);

/* A busy machine leaves less of a percent for the walk, so these have more. */
static json_t *measure(const char *command)
{
	json_t *verdict = verdict_of("--conf overhead:10", command),
	       *truth = sh_json("cat out.txt");
	double in_use = number_at(verdict, "ledger.live") + number_at(verdict, "ledger.rounding") +
			number_at(verdict, "ledger.metadata") +
			number_at(verdict, "ledger.thread_cache");

	expect_ledger_adds_up(verdict);
	expect_near(truth, "in_use", in_use, fmax(0.03 * in_use, MIB / 4));
	return verdict;
}

static json_t *measure_trimmable(const char *command)
{
	json_t *verdict = measure(command);
	double trimmed = number_at(sh_json("cat out.txt"), "trimmed");

	expect_near(verdict, "ledger.dirty", trimmed, fmax(0.1 * trimmed, MIB));
	return verdict;
}

static void expect_finding(json_t *verdict, const char *kind, const char *function)
{
	expect_text(verdict, "findings.0.kind", kind);
	if (function)
		expect_text(verdict, "findings.0.sites.0.function", function);
}

static void expect_trim_to_work(json_t *before, const char *command)
{
	expect_mention(before, "advice", "malloc_trim(0)");

	json_t *after = measure(command);
	cr_expect_lt(number_at(after, "rss_bytes"),
		     number_at(before, "rss_bytes") - 0.9 * number_at(before, "findings.0.bytes"));
	cr_expect_lt(number_at(after, "ledger.dirty"), 2 * MIB);
}

Test(glibc, the_ledger_holds_while_threads_allocate)
{
	json_t *verdict = measure_trimmable("./host mixed");
	json_t *arenas = json_at(sh_json("\"$HEAPWHY\" bins --json app.hw"), "arenas");

	cr_assert_eq(json_array_size(arenas), 5);
	for (size_t i = 1; i < 5; i++)
		expect_near(json_array_get(arenas, i), "dirty_bytes",
			    number_at(verdict, "ledger.dirty") / 4, 10 * MIB);
}

Test(glibc, chunks_in_fast_bins_are_free)
{
	measure_trimmable("./host fast-bins");
	build_host("heaps.cc", "-no-pie");
	measure_trimmable("./host fast-bins");
}

Test(glibc, blocks_with_a_mapping_of_their_own_are_heap)
{
	json_t *verdict = measure_trimmable("./host mapped");

	expect_text(verdict, "verdict", "healthy");
	cr_expect_lt(number_at(verdict, "ledger.other_anonymous"), MIB);
}

Test(glibc, one_small_block_that_holds_down_the_heap_is_named)
{
	json_t *verdict = measure_trimmable("./host pinned-top");

	expect_finding(verdict, "dirty-pages", "write_summary");
	expect_near(site_of("write_summary"), "pinned_bytes", 91.5 * MIB, 2 * MIB);
	expect_near(verdict, "rss_bytes", number_at(sh_json("./host pinned-top"), "anonymous"),
		    8 * MIB);
	expect_trim_to_work(verdict, "./host pinned-top trim");
}

Test(glibc, survivors_are_fragmentation_that_no_trim_cures)
{
	json_t *verdict = measure_trimmable("./host survivors");

	expect_text(verdict, "verdict", "fragmentation");
	expect_finding(verdict, "survivors", "intern_name");
	cr_expect_null(strstr(sh_ok("\"$HEAPWHY\" verdict app.hw"), "all malloc_trim"));
	expect_mention(verdict, "advice.0", "at a time. Then malloc_trim(0)");
	expect_near(sh_json("\"$HEAPWHY\" bins --json app.hw"), "bins.0.size", 224, 0);
	cr_expect_lt(
		number_at(verdict_of("--allocator jemalloc", "env MALLOC_CONF=dirty_decay_ms:0 "
							     "./host survivors"),
			  "rss_bytes"),
		number_at(verdict, "rss_bytes") / 3);
}

Test(glibc, gaps_that_a_burst_leaves_are_not_taken_for_whole_pages)
{
	sh("\"$HEAPWHY\" run -q -o app.hw -- ./host waves");
	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");

	/* On a slow machine the walk that tells may not have been afforded yet. */
	cr_expect(!strcmp(text_at(verdict, "verdict"), "fragmentation") ||
			  !strcmp(text_at(verdict, "confidence"), "low"),
		  "%s", text_at(verdict, "summary"));
	expect_near(verdict, "ledger.other_anonymous", 24 * MIB, 48 * MIB);
}

Test(glibc, space_stranded_in_arenas_is_shared_by_the_advice)
{
	json_t *verdict = measure_trimmable("./host arenas");

	expect_finding(verdict, "stranded-arenas", NULL);
	expect_advice_to_work(verdict, "MALLOC_ARENA_MAX=", "", "./host arenas");
	expect_trim_to_work(verdict, "./host arenas trim");
}

Test(glibc, a_threshold_that_rose_is_fixed_by_the_advice_and_not_by_a_trim)
{
	json_t *verdict = measure("./host threshold");

	cr_expect_lt(number_at(sh_json("cat out.txt"), "trimmed"), MIB);
	expect_finding(verdict, "mmap-threshold", NULL);
	cr_expect_null(strstr(sh_ok("\"$HEAPWHY\" verdict app.hw"), "malloc_trim"));
	expect_advice_to_work(verdict, "MALLOC_MMAP_THRESHOLD_=", "", "./host threshold");
}

Test(glibc, a_trim_threshold_that_was_set_is_named)
{
	json_t *verdict = measure("env MALLOC_TRIM_THRESHOLD_=200000000 "
				  "MALLOC_MMAP_THRESHOLD_=20000000 ./host threshold");

	expect_finding(verdict, "dirty-pages", NULL);
	expect_advice_to_work(verdict, "MALLOC_TRIM_THRESHOLD_=", "MALLOC_MMAP_THRESHOLD_=20000000",
			      "./host threshold");
}

Test(glibc, a_threads_fast_bins_are_emptied_by_the_advice)
{
	json_t *verdict = measure("./host thread-fast-bins");

	cr_expect_null(strstr(sh_ok("\"$HEAPWHY\" verdict app.hw"), "malloc_trim"));
	expect_advice_to_work(verdict, "GLIBC_TUNABLES=", "", "./host thread-fast-bins");
}

Test(glibc, a_trim_is_not_promised_the_fast_bins_beneath_a_threads_top)
{
	json_t *verdict = measure("./host two-heaps-of-fast-bins");
	const char *promise = strstr(text_at(verdict, "advice.0"), "give back ");

	cr_assert(promise);
	expect_near(sh_json("cat out.txt"), "trimmed",
		    strtod(promise + strlen("give back "), NULL) * MIB, 6 * MIB);
}

Test(glibc, thread_caches_shrink_with_the_advice)
{
	json_t *verdict = measure("./host caches");

	expect_finding(verdict, "thread-caches", NULL);
	expect_advice_to_work(verdict, "GLIBC_TUNABLES=", "", "./host caches");
}

Test(glibc, tiny_blocks_are_mostly_headers_and_alignment)
{
	json_t *verdict = measure("./host tiny");

	expect_finding(verdict, "rounding", "intern_name");
	expect_near(verdict, "ledger.metadata", 1500000 * 8, MIB / 2);
}

Test(glibc, a_heap_that_cannot_be_read_has_one_total)
{
	json_t *verdict = verdict_of("", "./host no-brk");

	expect_finding(verdict, "waste", NULL);
	expect_text(verdict, "confidence", "medium");
	expect_ledger_adds_up(verdict);
	expect_near(verdict, "ledger.dirty", 91.5 * MIB, 4 * MIB);
}

Test(glibc, what_the_program_takes_with_sbrk_is_not_the_heaps_free_space)
{
	json_t *verdict = verdict_of("--conf overhead:10", "./host own-sbrk");

	expect_ledger_adds_up(verdict);
	expect_near(verdict, "ledger.other_anonymous", 37.5 * MIB, 2 * MIB);
	expect_near(verdict, "ledger.live", 600 * 20000, 4 * MIB);
	cr_expect_lt(number_at(verdict, "ledger.dirty") + number_at(verdict, "ledger.slab_waste"),
		     4 * MIB);
}

Test(glibc, the_page_that_a_shrunk_block_keeps_is_not_live)
{
	expect_near(measure("./host shrunk"), "ledger.live", 8000 * 300, 2 * MIB);
}

Test(glibc, the_trim_setting_gives_pages_back)
{
	cr_expect_lt(number_at(verdict_of("--conf trim:200ms", "./host pinned-top"), "rss_bytes"),
		     16 * MIB);
}
