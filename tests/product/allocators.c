/* Each program is recorded on the allocator that it has, and every call reaches the sampler. */
#include <stdio.h>

#include "tests/product/harness.h"

SUITE(allocators);

#define NATIVE "\"$BUILD\"/.libs/libheapwhy-native.so"
#define ON_JEMALLOC "-Wl,--no-as-needed -ljemalloc"
#define TCMALLOC "libtcmalloc_minimal.so.4"
#define MIMALLOC "libmimalloc.so"

static void expect_allocator(const char *prefix, const char *options, const char *name)
{
	expect_text(
		sh_json("%s \"$HEAPWHY\" run -q -o app.hw %s -- sleep 0 && \"$HEAPWHY\" verdict "
			"--json app.hw",
			prefix, options),
		"process.allocator", name);
}

Test(allocators, run_leaves_a_program_on_its_own_unless_jemalloc_is_called_for)
{
	expect_allocator("", "", "glibc");
	expect_allocator("MALLOC_CONF=", "", "glibc");
	expect_allocator("", "--allocator JEMALLOC", "jemalloc");
	expect_allocator("MALLOC_CONF=narenas:1", "", "jemalloc");
	expect_allocator("MALLOC_CONF=narenas:1", "--allocator native", "glibc");
	expect_allocator("LD_PRELOAD=libjemalloc.so.2", "", "jemalloc");
	expect_allocator("LD_PRELOAD=" TCMALLOC, "", "tcmalloc");

	struct outcome bad = sh("\"$HEAPWHY\" run --allocator tcmalloc -- true");
	cr_expect(bad.status == 2 && count_lines(bad.err) == 1, "%s", bad.err);
}

/* Each of the host's functions leaves one block of 3 MiB, and frees another. */
static void expect_every_entry_point(const char *flags, const char *preloaded, const char *options,
				     int count)
{
	char *all_flags;

	cr_assert(asprintf(&all_flags, "-std=c++17 -fno-builtin %s", flags) > 0);
	build_host("doors.cc", all_flags);
	sh_ok("LD_PRELOAD=%s \"$HEAPWHY\" run -q -o app.hw --exact %s -- ./host >out.txt",
	      preloaded, options);
	expect_ledger_adds_up(sh_json("\"$HEAPWHY\" verdict --json app.hw"));

	json_t *sites =
		sh_json("\"$HEAPWHY\" sites --json --skip 'posix_block|shrunk_in_place' app.hw");
	char *names = sh_ok("cat out.txt");
	cr_assert_eq(count_lines(names), count);
	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
		json_t *site = site_named(sites, name);

		cr_assert(site, "no site %s", name);
		cr_expect(number_at(site, "live_bytes") == 3 * MIB &&
				  number_at(site, "live_blocks") == 1,
			  "%s holds %.0f", name, number_at(site, "live_bytes"));
		cr_expect_geq(number_at(site, "frees"), 1, "%s", name);
	}
	free(all_flags);
}

Test(allocators, the_drop_in_library_counts_every_entry_point)
{
	expect_every_entry_point("-DJEMALLOC -ljemalloc", "", "--allocator jemalloc", 20);
}

Test(allocators, a_program_that_links_the_drop_in_library_is_counted_once_under_run)
{
	expect_every_entry_point(
		"-DJEMALLOC -L\"$BUILD\"/.libs -lheapwhy -Wl,-rpath,\"$BUILD\"/.libs", "", "", 20);
	cr_expect_str_eq(sh_ok("ls *.hw*"), "app.hw\n");
}

Test(allocators, a_programs_own_jemalloc_has_every_entry_point_counted)
{
	expect_every_entry_point("-DJEMALLOC -DNO_LIBC -Wl,-z,now -ljemalloc", "", "", 18);
}

Test(allocators, glibc_has_every_entry_point_counted)
{
	expect_every_entry_point("", "", "", 17);
}

Test(allocators, tcmalloc_has_every_entry_point_counted)
{
	expect_every_entry_point("", TCMALLOC, "", 17);
}

Test(allocators, mimalloc_has_every_entry_point_counted)
{
	expect_every_entry_point("", MIMALLOC, "", 17);
}

Test(allocators, a_program_on_glibc_finds_no_jemalloc)
{
	sh_ok("echo 'void *mallocx(), *free_sized(), *dlsym(); extern void *nallocx() "
	      "__attribute__((weak)); int main(void) { return nallocx || dlsym(0, \"mallctl\"); }' "
	      "| "
	      "cc -w -x c - -o host && LD_PRELOAD=" NATIVE " HEAPWHY_CONF=output:app.hw ./host && "
	      "test -s app.hw");
}

Test(allocators, a_library_with_deep_binding_trades_blocks_with_the_program)
{
	build_host("deep.c", "-DLIBRARY -shared -fPIC && mv host libdeep.so");
	build_host("deep.c", "");
	for (int on_jemalloc = 0; on_jemalloc < 2; on_jemalloc++) {
		verdict_of(on_jemalloc ? "--exact --allocator jemalloc" : "--exact", "./host");
		expect_near(site_of("offer"), "live_bytes", 0, 0);
		expect_near(site_of("trade"), "live_bytes", 3 * MIB, 0);
	}
}

static json_t *on_library(const char *library, const char *command)
{
	return sh_json("LD_PRELOAD=%s \"$HEAPWHY\" run -q -o app.hw -- %s >out.txt && \"$HEAPWHY\" "
		       "verdict --json app.hw",
		       library, command);
}

Test(allocators, a_leak_is_named_on_any_allocator)
{
	const char *const libraries[] = { TCMALLOC, MIMALLOC };

	for (size_t i = 0; i < 2; i++) {
		json_t *verdict = on_library(
			libraries[i], "\"$BUILD\"/bench/accuracy/scenarios leak-freed-at-exit 1");

		expect_text(verdict, "verdict", "leak");
		cr_expect_gt(number_at(verdict, "findings.0.sites.0.bytes"),
			     0.7 * number_at(verdict, "findings.0.bytes"));
		expect_ledger_adds_up(verdict);
	}
}

Test(allocators, tcmallocs_waste_is_one_total_and_the_advice_frees_it)
{
	build_host("heaps.cc", "");

	json_t *before = on_library(TCMALLOC, "./host pinned-top");
	expect_text(before, "findings.0.kind", "waste");
	expect_text(before, "confidence", "medium");
	expect_near(before, "ledger.dirty", 93 * MIB, 10 * MIB);
	cr_expect_lt(number_at(before, "ledger.other_anonymous"), 8 * MIB);
	expect_advice_to_work(before, "TCMALLOC_", "LD_PRELOAD=" TCMALLOC, "./host pinned-top");
}

Test(allocators, a_built_in_allocator_is_named_with_symbols_or_without)
{
	sh_ok("cc -O2 -g -I\"$SOURCE\" -c \"$SOURCE\"/tests/product/hosts/prefixed.c && "
	      "ld -r -u mallocx \"$(cc -print-file-name=libjemalloc_pic.a)\" -o all.o && "
	      "objcopy -G mallocx all.o && cc prefixed.o all.o -o host -lm && strip host -o "
	      "stripped");
	for (int stripped = 0; stripped < 2; stripped++) {
		json_t *verdict = verdict_of("", stripped ? "./stripped" : "./host");

		expect_mention(verdict, "summary", "jemalloc that is built into");
		expect_mention(verdict, "advice", "Rebuild");
		expect_text(verdict, "confidence", "low");
	}
}

Test(allocators, a_forked_worker_is_not_told_to_set_a_thread_that_it_cannot_have)
{
	build_host("forked_idler.c", ON_JEMALLOC);

	json_t *before = verdict_of("", "env MALLOC_CONF=background_thread:true ./host");
	expect_text(before, "findings.0.kind", "dirty-pages");
	cr_expect_null(strstr(text_at(before, "advice.0"), "background_thread"));
	expect_advice_to_work(before, "MALLOC_CONF=", "", "./host");
}

Test(allocators, a_glibc_program_on_jemalloc_gets_no_confident_claim_of_its_waste)
{
	build_host("heaps.cc", "");

	json_t *verdict = verdict_of("--allocator jemalloc", "./host mapped");
	expect_text(verdict, "verdict", "healthy");
	expect_text(verdict, "confidence", "medium");
	cr_expect_null(strstr(text_at(verdict, "summary"), "wasted"));
	sh_ok("mv app.hw jemalloc.hw");

	verdict = verdict_of("--allocator jemalloc", "./host pinned-top");
	expect_text(verdict, "confidence", "medium");
	expect_mention(verdict, "evidence", "--allocator native");

	verdict_of("", "./host mapped");
	expect_mention(sh_json("\"$HEAPWHY\" diff --json app.hw jemalloc.hw"), "notes",
		       "The allocators differ: the first run was on glibc");
}

Test(allocators, rounding_that_comes_of_an_alignment_is_not_put_down_to_the_size)
{
	build_host("heaps.cc", "");
	json_t *verdict = verdict_of("--allocator jemalloc", "./host aligned");

	expect_text(verdict, "findings.0.kind", "rounding");
	expect_mention(verdict, "advice", "smaller alignment");
}
