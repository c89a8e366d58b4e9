/* CPython, on the programs of bench/accuracy/python. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/product/running.h"

RUNNING_SUITE(python);

#define PYTHON "/usr/bin/python3 -B "
#define PROGRAM "\"$SOURCE\"/bench/accuracy/python/run.py "

static void require_module(const char *module)
{
	if (sh(PYTHON "-c 'import %s'", module).status != 0)
		cr_skip_test("python3-%s is not installed", module);
}

static void expect_site(json_t *verdict, const char *class, const char *function, const char *text)
{
	expect_text(verdict, "verdict", class);
	expect_text(verdict, "findings.0.sites.0.function", function);
	expect_near(verdict, "findings.0.sites.0.line",
		    strtod(sh_ok("grep -nF '%s' " PROGRAM, text), NULL), 0);
	expect_ledger_adds_up(verdict);
}

static void expect_sessions_to_leak(json_t *verdict)
{
	expect_site(verdict, "leak", "remember_session", "sessions[random");
	cr_expect_gt(number_at(verdict, "ledger.live"), 10 * MIB);
}

Test(python, a_growing_dict_is_a_leak_at_its_line_on_either_allocator)
{
	json_t *verdict = verdict_of("", PYTHON PROGRAM "growing-dict 4");

	expect_sessions_to_leak(verdict);
	expect_mention(verdict, "advice", "functools.cache");
	cr_expect_lt(number_at(verdict, "ledger.other_anonymous"), 5 * MIB);
	expect_sessions_to_leak(verdict_of("--allocator jemalloc", PYTHON PROGRAM "threads 4"));
}

Test(python, code_whose_temporaries_refill_a_free_list_does_not_lead)
{
	sh_ok("cat >app.py <<'END'\n"
	      "import time\n"
	      "kept = []\n"
	      "def keep(i): kept.append([{'a': str(i) * 20}, {'b': i}])\n"
	      "def answer(i): return len([{'x': j} for j in range(30)])\n"
	      "for i in range(100000):\n"
	      "    keep(i), answer(i)\n"
	      "    if i %% 250 == 0: time.sleep(0.01)\n"
	      "END");
	json_t *verdict = verdict_of("", PYTHON "app.py");

	expect_text(verdict, "findings.0.sites.0.function", "keep");
	expect_mention(verdict, "evidence", "what is charged to answer");
}

Test(python, with_no_other_site_such_code_is_named_with_doubt)
{
	sh_ok("cat >app.py <<'END'\n"
	      "import time\n"
	      "kept = [None] * 100000\n"
	      "for i in range(100000):\n"
	      "    kept[i] = {'a': None}\n"
	      "    len([{'x': j} for j in range(100)])\n"
	      "    if i %% 250 == 0: time.sleep(0.01)\n"
	      "END");
	expect_mention(verdict_of("", PYTHON "app.py"), "summary", "may be elsewhere");
}

/* Whether waves of bytes are called garbage, when `release` is how a batch of them is let go of. */
static bool are_garbage(const char *python, const char *release)
{
	char command[400];

	sh_ok("cat >app.py <<'END'\n"
	      "import gc, time\n"
	      "gc.disable()\n"
	      "for wave in range(5):\n"
	      "    batch = []\n"
	      "    batch.append(batch)\n"
	      "    for _ in range(60):\n"
	      "        batch.append(b'x' * 500_000)\n"
	      "        time.sleep(0.008)\n"
	      "    %s\n"
	      "    gc.collect()\n"
	      "END",
	      release);
	snprintf(command, sizeof command, "%s app.py", python);

	json_t *verdict = verdict_of("", command);
	expect_text(verdict, "verdict", "workload");
	return strstr(text_at(verdict, "advice.0"), "cycle of references");
}

Test(python, waves_that_counted_references_free_are_no_garbage)
{
	cr_expect_not(are_garbage(PYTHON, "batch.clear()"));
}

/* HEAPWHY_TEST_PYTHONS is a pattern of paths, such as those of conda environments. */
Test(python, each_version_names_the_line_and_tells_cycles)
{
	glob_t found;

	cr_assert_eq(glob(getenv("HEAPWHY_TEST_PYTHONS") ?: "/usr/bin/python3", 0, NULL, &found),
		     0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char command[400];

		snprintf(command, sizeof command, "%s -B " PROGRAM "growing-dict 3",
			 found.gl_pathv[i]);
		expect_sessions_to_leak(verdict_of("", command));
		cr_expect(are_garbage(found.gl_pathv[i], "del batch"), "%s", found.gl_pathv[i]);
	}
}

Test(python, half_empty_arenas_are_fragmentation_at_the_line_that_pins_them)
{
	expect_site(verdict_of("--conf overhead:5", PYTHON PROGRAM "pinned-arenas 3"),
		    "fragmentation", "summarise", "summary of");
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" bins app.hw"), "in the interpreter's own arenas"));
}

Test(python, cycles_that_wait_for_the_collector_and_the_tear_down_are_no_finding)
{
	expect_text(verdict_of("", PYTHON PROGRAM "cycles 4"), "verdict", "healthy");
}

Test(python, gaps_that_a_shutdown_leaves_do_not_hide_a_leak_of_small_objects)
{
	sh_ok("cat >app.py <<'END'\n"
	      "import os, time\n"
	      "def remember(): return bytes(300)\n"
	      "kept, few = [None] * 100000, []\n"
	      "for i in range(100000):\n"
	      "    kept[i] = remember()\n"
	      "    if i %% 30 == 0: few.append(bytes(301))\n"
	      "    if i %% 300 == 0: time.sleep(0.01)\n"
	      "kept[:] = kept[:1] * 100000\n"
	      "os._exit(0)\n"
	      "END");

	json_t *verdict = verdict_of("", PYTHON "app.py");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "remember");
}

Test(python, an_extensions_memory_is_charged_to_the_line_that_asked_for_it)
{
	require_module("numpy");

	json_t *verdict = verdict_of("", PYTHON PROGRAM "numpy-kept-arrays 4");
	expect_site(verdict, "leak", "embed", "numpy.ones");
	expect_mention(verdict, "findings.0.sites.0.stack", "_multiarray_umath");
	expect_mention(verdict, "findings.0.sites.0.stack", "\"module\": \"numpy\"");
}

Test(python, a_native_library_that_leaks_is_named_beside_the_line)
{
	sh_ok("echo 'void *calloc(long, long); void *volatile last; void parse(void) { last = "
	      "calloc(1, 50000); }' | cc -w -shared -fPIC -x c - -o libparser.so");

	json_t *verdict = verdict_of(
		"", PYTHON
		"-c 'import ctypes, time\nlibrary = ctypes.CDLL(\"./libparser.so\")\n"
		"def handle(): library.parse()\nfor _ in range(400): handle(); time.sleep(0.01)'");
	expect_text(verdict, "findings.0.sites.0.function", "handle");
	expect_mention(verdict, "advice", "parse in libparser.so may leak");
}

Test(python, greenlets_have_their_own_stacks)
{
	require_module("gevent");
	expect_sessions_to_leak(verdict_of("", PYTHON PROGRAM "greenlets 4"));
}

Test(python, exact_mode_counts_every_object_and_names_stay_text)
{
	sh_ok("cat >größe.py <<'END'\n"
	      "def 作る():\n    return bytes(100)\n"
	      "kept = [作る() for _ in range(10000)]\nEND\n");
	verdict_of("--exact", PYTHON "größe.py");
	expect_near(site_of("作る"), "live_blocks", 10000, 10);
	expect_text(site_of("作る"), "module", "größe.py");
}

Test(python, tracemalloc_counts_the_same_beside_it)
{
	sh_ok("cat >app.py <<'END'\n"
	      "import tracemalloc\ntracemalloc.start()\n"
	      "kept = [bytes(100) for _ in range(100000)]\n"
	      "print(tracemalloc.get_traced_memory()[0] // 100000)\ntracemalloc.stop()\n"
	      "def later():\n    return bytes(200)\n"
	      "more = [later() for _ in range(100000)]\nEND\n");
	verdict_of("", PYTHON "app.py");
	sh_ok(PYTHON "app.py | cmp - out.txt");
	expect_near(site_of("later"), "live_bytes", 24e6, 8e6);
}

Test(python, a_run_that_raises_is_kept_as_a_failure)
{
	sh("for round in 1 2; do \"$HEAPWHY\" run -q -o app.hw -- " PYTHON
	   "-c 'kept = [bytes(100) for _ in range(100000)]; raise OSError'; done");
	sh_ok("[ -e app.hw.prev ]");
}

Test(python, attach_names_the_line_again_and_again)
{
	require_tracing();
	start_running("(sleep 1; touch ready) & " PYTHON PROGRAM "growing-dict 60");
	for (int round = 0; round < 2; round++)
		expect_sessions_to_leak(verdict_of_running("attach --duration 4s"));
}

Test(python, mappings_and_threads_are_charged_to_the_line_that_asked_for_them)
{
	sh_ok("printf '%%s\\n' 'import mmap, os, threading, time' "
	      "'def open_segment(): return mmap.mmap(-1, 32 << 20)' "
	      "'def accept(): threading.Thread(target=time.sleep, args=[99], daemon=True).start()' "
	      "'segment = open_segment(); segment.write(bytes(32 << 20))' "
	      "'for _ in range(100): accept()' 'time.sleep(1.5); os._exit(0)' >app.py && "
	      "\"$HEAPWHY\" run -q --conf overhead:20 -o app.hw -- " PYTHON "app.py");
	const char *mappings = sh_ok("\"$HEAPWHY\" mappings --top all app.hw");

	cr_expect(strstr(mappings, "open_segment") && strstr(mappings, "accept"), "%s", mappings);
}
