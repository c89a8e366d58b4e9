/* Names that a recording keeps: by `run`, and by `names`. */
#include "tests/product/harness.h"

SUITE(names);

#define HW "\"$HEAPWHY\" "
#define PRELOAD "LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,mode:exact "
#define VIEWS                                                                                      \
	"{ " HW "sites --json app.hw; " HW "sites --stacks --skip inlined_site app.hw; " HW        \
	"verdict --json --focus Basket app.hw; } 2>&1"
#define SERVICE "./host 100000 10 2000"

static void record_preloaded(void)
{
	build_host("names.cc", "");
	sh_ok(PRELOAD "./host && cp app.hw original");
}

static void expect_left_alone(struct outcome names, const char *words)
{
	cr_expect(names.status == 2 && count_lines(names.err) == 1 && strstr(names.err, words),
		  "%d: %s", names.status, names.err);
	sh_ok("cmp original app.hw >&2");
}

Test(names, output_is_the_same_once_the_binary_is_overwritten_or_gone)
{
	record_preloaded();
	char *before = sh_ok(VIEWS);

	cr_assert(strstr(before, "host_of_inlined"));
	cr_expect(strstr(sh_ok(HW "names app.hw"), "kept the names"));
	cr_expect_str_eq(sh_ok("cp /bin/true host; " VIEWS), before);
	cr_expect_str_eq(sh_ok("rm host; " VIEWS), before);

	cr_expect_str_eq(sh_ok("cp app.hw once; " HW "names app.hw 2>&1"),
			 "app.hw: no names to add\n");
	sh_ok("cmp once app.hw >&2");
}

Test(names, run_keeps_them_in_silence_and_the_next_run_still_replaces_the_file)
{
	build_host("names.cc", "");
	struct outcome run = sh("for i in 1 2; do " HW "run -q --exact -o app.hw -- sh -c "
				"'exec ./host'; done; rm host; ls app.hw*");

	cr_expect_str_eq(run.out, "app.hw\n");
	cr_expect_str_empty(run.err);
	cr_expect_str_empty(sh(HW "sites app.hw").err);
	cr_expect_gt(number_at(site_of("inlined_site"), "line"), 0);
	expect_text(sh_json(HW "verdict --json app.hw"), "ended", "exit");
}

Test(names, every_child_of_a_killed_run_keeps_them)
{
	build_host("versions.c", "");
	struct outcome run = sh(HW "run -q -o app.hw -- sh -c 'for i in 1 2 3 4 5 6; do "
				   "./host 1500 10 2000 & done; wait; kill -9 $$'");

	cr_expect(run.status == 137 && !*run.err, "%d: %s", run.status, run.err);
	cr_expect_str_eq(sh_ok("rm host; for child in app.hw.*; do " HW
			       "sites $child 2>&1; done | grep -c remember_request"),
			 "6\n");
	expect_near(sh_json(HW "verdict --json app.hw"), "process.kill_signal", 9, 0);
}

Test(names, a_debug_file_betters_those_kept_from_a_stripped_binary)
{
	build_host("names.cc", "");
	sh_ok("mkdir debug && cp host debug && strip host && " HW
	      "run -q --exact -o app.hw -- ./host && rm host");
	cr_expect_str_empty(sh(HW "sites app.hw").err);
	cr_expect_null(site_named(sh_json(HW "sites --json app.hw"), "inlined_site"));
	cr_expect(site_named(sh_json(HW "sites --json --debug-dir debug app.hw"), "inlined_site"));
	sh_ok(HW "names --debug-dir debug app.hw && rm -r debug");
	site_of("inlined_site");
}

Test(names, a_culprit_with_no_name_comes_with_the_way_to_get_one)
{
	build_host("plain.c", "");
	sh_ok("mkdir debug && cp host debug && strip host");
	expect_mention(verdict_of("", "./host collect"), "notes", "--debug-dir");
	cr_expect_null(strstr(sh_ok(HW "verdict --debug-dir debug app.hw"), "No symbol"));
}

Test(names, a_culprit_with_no_name_is_told_by_the_programs_function_that_called_it)
{
	sh_ok("mkdir vendor; echo 'void *malloc(unsigned long); static void *take(void) { char "
	      "*block = malloc(4000); *block = 1; return block; } "
	      "void *(*make)(void) = take;' | cc -s -shared -fPIC -xc - -o vendor/libmake.so; "
	      "echo 'extern void *(*make)(void); int usleep(unsigned); void keep_one(void) { "
	      "make(); } "
	      "int main(void) { for (int i = 0; i < 2000; i++, usleep(1000)) keep_one(); }' | cc "
	      "-g -xc - -xnone \"$PWD\"/vendor/libmake.so -o host");
	expect_mention(verdict_of("", "./host"), "summary", "libmake.so (called from keep_one)");
}

Test(names, the_line_is_the_one_that_grew_most_however_many_sizes_it_asks_for)
{
	sh_ok("cat >host.c <<'END'\n"
	      "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "int main(void) { for (int i = 0; i < 2000; i++, usleep(1000)) {\n"
	      "memset(malloc(5000), 1, 5000);\n"
	      "for (int size = 1000; size < 5000; size += 1000) memset(malloc(size), 1, size); } "
	      "}\n"
	      "END\n"
	      "cc -g host.c -o host");
	expect_near(verdict_of("", "./host"), "findings.0.sites.0.line", 6, 0);
	expect_near(site_of("main"), "line", 6, 0);
}

Test(names, a_leak_from_many_sites_in_a_library_is_told_by_the_function_that_was_called)
{
	sh_ok("mkdir vendor; cat >vendor/parse.c <<'END'\n"
	      "#include <stdlib.h>\n#include <string.h>\n"
	      "#define PART(name) void name(void) { memset(malloc(2000), 1, 2000); }\n"
	      "PART(head) PART(body) PART(tail) PART(seal)\n"
	      "void parse(void) { head(); body(); tail(); seal(); }\n"
	      "END\n"
	      "echo 'void parse(void); int usleep(unsigned); int main(void) { "
	      "for (int i = 0; i < 2000; i++, usleep(1000)) parse(); }' >host.c; "
	      "cc -g host.c vendor/parse.c -o host");
	expect_mention(verdict_of("", "./host"), "summary", "parse (called from main)");
}

Test(names, a_missing_binary_is_told_once_and_can_be_made_up_for)
{
	record_preloaded();
	struct outcome names = sh("cp app.hw other.hw; mv host away; " HW "names app.hw other.hw");

	cr_expect(names.status == 0 && count_lines(names.err) == 1 &&
			  strstr(names.out, "left without"),
		  "%s%s", names.out, names.err);
	sh_ok("mv away host && " HW "names app.hw && rm host");
	site_of("inlined_site");
}

Test(names, a_recording_that_is_being_written_is_only_copied)
{
	build_host("versions.c", "");
	struct outcome names = sh(
		PRELOAD SERVICE
		" & trap 'kill $!' EXIT; "
		"until " HW "sites app.hw 2>&1 | grep -q remember_request; do sleep 0.05; done; " HW
		"names -q -o copy.hw app.hw; " HW "names app.hw");

	cr_expect(names.status == 2 && strstr(names.err, "still running"), "%s", names.err);
	cr_expect_str_eq(sh_ok("stat -c %%a copy.hw"), "600\n");
	cr_expect_str_eq(sh("grep -c remember_request app.hw").out, "0\n");
	cr_expect(strstr(sh_ok("rm host; " HW "sites copy.hw"), "remember_request"));
}

Test(names, a_partial_record_is_dropped_and_damage_is_left_for_a_copy)
{
	record_preloaded();
	sh_ok("truncate -s -3 app.hw && " HW "names app.hw");
	expect_text(sh_json(HW "verdict --json app.hw"), "ended", "cut");
	sh_ok("mv app.hw cut.hw; printf X | dd of=original bs=1 conv=notrunc "
	      "seek=$(($(stat -c %%s original) - 1)); cp original app.hw");
	expect_left_alone(sh(HW "names app.hw"), "damaged");
	cr_expect_str_eq(
		sh_ok(HW "names -q -o copy.hw app.hw && rm host && for file in cut copy; do " HW
			 "sites $file.hw; done | grep -c ' inlined_site'"),
		"2\n");
}

Test(names, a_write_that_fails_half_way_loses_nothing)
{
	record_preloaded();
	sh_ok("truncate -s -3 app.hw original");
	expect_left_alone(sh("prlimit --fsize=$(($(stat -c %%s app.hw) + 100)) " HW "names app.hw"),
			  "File too large");
}

Test(names, they_never_take_a_recording_past_max_size)
{
	sh_ok("for i in $(seq 40); do printf 'void f%%s(void) { keep(malloc(9)); }\\n' "
	      "$(printf '%%03000d' $i); done >long.h; "
	      "{ echo '#include \"tests/product/hosts/host.h\"'; cat long.h; echo 'int main(void) "
	      "{'; "
	      "sed -E 's/void (f[0-9]+).*/\\1();/' long.h; echo 'return 7; }'; } | "
	      "cc -I\"$SOURCE\" -x c - -o host");
	struct outcome run = sh(HW "run --exact --conf max_size:64K -o app.hw -- ./host");

	cr_expect(run.status == 7 && strstr(run.err, "past its limit of 64.0 KiB"), "%s", run.err);
	sh_ok("test $(stat -c %%s app.hw) -le 65536");
	cr_expect(strstr(sh_ok(HW "names app.hw"), "kept the names"));
}

Test(names, a_recording_of_the_first_version_is_read_whole_and_stays_one)
{
	sh_ok("cp \"$SOURCE\"/tests/fixtures/version-1.hw app.hw && chmod u+w app.hw");
	char *before = sh_ok("dd if=app.hw bs=50 2>/dev/null | " HW "verdict --json -");

	expect_text(json_loads(before, 0, NULL), "ended", "exit");
	sh_ok(HW "names app.hw && cmp -n $(stat -c %%s \"$SOURCE\"/tests/fixtures/version-1.hw) "
		 "app.hw "
		 "\"$SOURCE\"/tests/fixtures/version-1.hw");
	cr_expect_str_eq(sh_ok(HW "verdict --json - <app.hw"), before);
}
