/* `heapwhy watch`, and `run` where it can only watch. */
#include <stdlib.h>

#include "tests/product/instances.h"
#include "tests/product/running.h"

RUNNING_SUITE(watch);

#define LEAKING_C                                                                                  \
	"cat >leak.c <<'END'\n"                                                                    \
	"#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"                          \
	"int main(void) { for (int i = 0; i < 4000; i++, usleep(1000)) {\n"                        \
	"char *volatile block = malloc(10000); memset(block, 1, 10000); } }\n"                     \
	"END\n"

/* The host trims itself after it has told. */
static json_t *truth(void)
{
	return sh_json("kill -USR1 $PID; until [ -e truth.json ]; do sleep 0.02; done; "
		       "cat truth.json");
}

static void expect_in_use_as_glibc_says(json_t *verdict, json_t *told)
{
	double bytes = number_at(told, "in_use");

	expect_near(verdict, "ledger.live",
		    bytes - number_at(verdict, "ledger.rounding") -
			    number_at(verdict, "ledger.metadata"),
		    0.03 * bytes);
	expect_ledger_adds_up(verdict);
}

Test(watch, a_healthy_server_is_healthy_and_gains_nothing)
{
	start_unprepared("healthy");
	sh_ok("wc -l </proc/$PID/maps >before");

	json_t *verdict = verdict_of_running("watch --duration 4s");
	expect_text(verdict, "verdict", "healthy");
	expect_text(verdict, "sampling.mode", "watched");
	expect_near(verdict, "ledger.profiler", 0, 0);
	sh_ok("wc -l </proc/$PID/maps | cmp - before");
	expect_in_use_as_glibc_says(verdict, truth());
}

Test(watch, a_level_heap_of_a_runtimes_is_no_finding_and_may_hide_a_leak)
{
	start_level_node();

	json_t *verdict = verdict_of_running("watch --duration 3s");
	expect_text(verdict, "verdict", "healthy");
	expect_mention(verdict, "notes", "V8's own heap");
	cr_expect_gt(number_at(verdict, "least_leak_bytes_per_second"), 5 * MIB);
}

Test(watch, a_leak_is_known_by_the_size_of_its_blocks)
{
	start_unprepared("leak");

	json_t *verdict = verdict_of_running("watch --duration 5s --limit 1G");
	expect_text(verdict, "verdict", "leak");
	expect_near(verdict, "sizes.0.block_bytes", 1016, 16);
	expect_mention(verdict, "advice", "heapwhy attach");
}

Test(watch, a_buffer_that_doubles_is_a_leak)
{
	start_running(
		"python3 -c 'import ctypes as c, time; libc = c.CDLL(None)\n"
		"libc.realloc.restype = c.c_void_p; log, room = None, 0; open(\"ready\", \"w\")\n"
		"for used in range(0, 1 << 27, 1 << 16):\n"
		" if used == room: room = 2 * room or 1 << 20; "
		"log = libc.realloc(c.c_void_p(log), room)\n"
		" c.memset(log + used, 1, 1 << 16); time.sleep(0.01)'");

	json_t *verdict = verdict_of_running("watch --duration 4s");
	expect_text(verdict, "verdict", "leak");
	cr_expect_lt(number_at(verdict, "findings.0.bytes"), number_at(verdict, "rss_bytes"));
}

Test(watch, fragmentation_is_told_from_live_data)
{
	start_unprepared("fragmented");

	json_t *verdict = verdict_of_running("watch --duration 3s");
	expect_text(verdict, "verdict", "fragmentation");
	expect_in_use_as_glibc_says(verdict, truth());
}

Test(watch, it_says_what_a_trim_returns)
{
	start_unprepared("trimmable");

	json_t *verdict = verdict_of_running("watch --duration 3s");
	double trimmed = number_at(truth(), "trimmed");
	expect_text(verdict, "verdict", "allocator");
	expect_near(verdict, "ledger.dirty", trimmed, 0.05 * trimmed);
}

Test(watch, data_that_looks_like_headers_does_not_mislead_it)
{
	start_unprepared("awkward");

	json_t *verdict = verdict_of_running("watch --duration 2s --conf overhead:20");
	expect_in_use_as_glibc_says(verdict, truth());
}

Test(watch, a_block_among_the_programs_own_mappings_is_counted_once)
{
	start_unprepared("buried");

	json_t *verdict = verdict_of_running("watch --duration 1s");
	expect_near(verdict, "ledger.other_anonymous", 40 * MIB, 9 * MIB);
	expect_in_use_as_glibc_says(verdict, truth());
}

Test(watch, what_the_program_took_with_sbrk_is_outside_the_heap)
{
	start_unprepared("sbrk-above");

	json_t *verdict = verdict_of_running("watch --duration 1s");
	expect_near(verdict, "ledger.other_anonymous", 60 * MIB, 9 * MIB);
	expect_in_use_as_glibc_says(verdict, truth());
}

Test(watch, a_heap_that_the_programs_sbrk_has_cut_up_is_not_called_live)
{
	start_unprepared("sbrk-between");

	json_t *verdict = verdict_of_running("watch --duration 1s");
	expect_near(verdict, "ledger.live", 0, 0);
	expect_mention(verdict, "notes", "is not known");
	expect_ledger_adds_up(verdict);
}

Test(watch, a_corrupt_heap_costs_accuracy_that_is_stated)
{
	start_unprepared("corrupt");

	json_t *verdict = verdict_of_running("watch --duration 2s --conf overhead:20");
	expect_mention(verdict, "notes", "corrupt");
	expect_near(verdict, "ledger.live", 300000 * 108 + 8e6,
		    0.03 * 40e6); /* its blocks and its log */
}

Test(watch, the_heap_is_found_in_the_middle_of_a_malloc)
{
	start_unprepared("halfway");
	expect_near(verdict_of_running("watch --duration 1s"), "ledger.live", 300000 * 108 + 8e6,
		    0.03 * 40e6);
}

Test(watch, a_heap_that_changes_under_it_is_still_healthy)
{
	start_unprepared("shuffled");
	sh_ok("sleep 2");
	cr_expect_str_neq(text_at(verdict_of_running("watch --duration 4s"), "verdict"), "leak");
}

Test(watch, the_first_answer_comes_before_the_verdict_and_ctrl_c_ends_it)
{
	start_unprepared("healthy");

	struct outcome outcome =
		sh("set -m; \"$HEAPWHY\" watch $PID 2>said & "
		   "until grep -q Watching said; do sleep 0.05; done; cp said first; "
		   "kill -INT $!; wait $!");
	cr_expect(outcome.status == 0 && !*outcome.out);
	sh_ok("grep -q '^RSS .* in host, still running' first && grep -q '^Sizes' first && "
	      "! grep -q 'Limit  None' first && grep -q \"^File   heapwhy.host.$PID.hw\" said");
}

Test(watch, every_reader_takes_its_recording)
{
	start_unprepared("leak");
	verdict_of_running("watch --duration 3s");
	sh_ok("for reader in verdict sites bins mappings timeline churn 'top --once' "
	      "'report -o page.html' 'export --format openmetrics' 'export --format pprof -o "
	      "out.pb.gz' 'fleet --by age'; do "
	      "\"$HEAPWHY\" $reader app.hw || exit; done; \"$HEAPWHY\" diff app.hw app.hw");
	cr_expect(strstr(sh("\"$HEAPWHY\" sites app.hw").err, "heapwhy attach"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" top --once --pid $PID"), "Sizes"));
}

Test(watch, a_childs_leak_is_found_and_the_watch_ends_with_the_process)
{
	require_tracing();
	build_host("unprepared.cc", "");
	start_running("bash -c './host leak 1000 6; true'");

	json_t *verdict = verdict_of_running("watch --duration 100s");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "summary", ", host.");
}

Test(watch, on_another_allocator_it_says_what_it_cannot_see)
{
	require_tracing();
	build_host("unprepared.cc", "-ljemalloc");
	start_running("./host leak");

	json_t *verdict = verdict_of_running("watch --duration 4s");
	expect_text(verdict, "verdict", "leak");
	cr_expect_str_neq(text_at(verdict, "confidence"), "high");
	expect_mention(verdict, "notes", "jemalloc, which heapwhy cannot read");
}

Test(watch, without_the_right_it_names_it_and_goes_on)
{
	require_root("setpriv --bounding-set -sys_ptrace true");
	build_host("unprepared.cc", "");
	start_running(
		"chmod 777 .; setpriv --reuid 65534 --regid 65534 --clear-groups ./host leak");

	struct outcome outcome = sh("setpriv --bounding-set -sys_ptrace \"$HEAPWHY\" watch -q "
				    "-o app.hw --duration 4s $PID");
	cr_expect(outcome.status == 0 && count_lines(outcome.err) == 1 &&
			  strstr(outcome.err, "CAP_SYS_PTRACE"),
		  "%s", outcome.err);
	expect_text(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "verdict", "leak");
}

Test(watch, what_is_no_process_or_no_recording_gets_one_line)
{
	expect_one_line_refusal("watch 4194303", "there is no process 4194303");
	expect_one_line_refusal("watch redis", "pgrep");
	expect_one_line_refusal("attach '12 13'", "several PIDs");
	expect_one_line_refusal("top $$", "heapwhy top --pid");
	expect_one_line_refusal("verdict $$", "heapwhy watch");
}

static json_t *expect_unseen_leak(const char *command, const char *reason)
{
	json_t *verdict = verdict_of("", command);

	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "notes", reason);
	return verdict;
}

Test(watch, run_watches_a_static_program_also_behind_a_script)
{
	sh_ok(LEAKING_C "cc -static leak.c -o leak");
	expect_unseen_leak("./leak", "statically linked");
	expect_unseen_leak("sh -c './leak; true'", "statically linked");
}

Test(watch, run_watches_a_program_on_musl_also_behind_a_script)
{
	if (sh(LEAKING_C "musl-gcc leak.c -o leak").status != 0)
		cr_skip_test("musl-gcc is not installed");
	expect_unseen_leak("./leak", "glibc");
	expect_unseen_leak("sh -c './leak && true'", "glibc");
}

static void require_go(void)
{
	if (sh("command -v go").status != 0)
		cr_skip_test("go is not installed");
}

/* It holds `held` blocks of 10 kB, and then makes 4,000 more, of which it keeps all or the last. */
static void build_go(int held, const char *keeping)
{
	require_go();
	sh_ok("cat >app.go <<'END'\n"
	      "package main\nimport (\"bytes\"; \"time\")\nvar kept [][]byte\n"
	      "func block() []byte { return bytes.Repeat([]byte{1}, 10000) }\n"
	      "func main() { for len(kept) < %d { kept = append(kept, block()) }\n"
	      "for i := 0; i < 4000; i++ { %s; time.Sleep(1e6) } }\n"
	      "END\nGOCACHE=$PWD/cache go build app.go",
	      held, keeping);
}

Test(watch, run_watches_a_go_program)
{
	build_go(0, "kept = append(kept, block())");

	json_t *verdict = expect_unseen_leak("./app", "Go program");
	expect_mention(verdict, "summary", "cannot see whether");
}

Test(watch, a_leak_through_cgo_is_charged_to_the_go_function)
{
	require_go();
	sh_ok("cat >app.go <<'END'\n"
	      "package main\nimport \"C\"\nimport (\"strings\"; \"time\")\n"
	      "func validate(text string) { C.CString(text) }\n"
	      "func main() { for i := 0; i < 3000; i++ { validate(strings.Repeat(\"a\", 20000)); "
	      "time.Sleep(1e6) } }\n"
	      "END\nGOCACHE=$PWD/cache go build app.go");

	json_t *verdict = verdict_of("", "./app");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "main.validate");
}

Test(watch, garbage_that_has_yet_to_double_a_heap_is_no_confident_leak)
{
	build_go(6000, "kept[0] = block()");

	json_t *verdict = verdict_of("", "./app");
	expect_text(verdict, "confidence", "low");
	expect_mention(verdict, "summary", "may all be garbage");
	cr_expect_gt(number_at(verdict, "least_leak_bytes_per_second"), 2 * MIB);
}
