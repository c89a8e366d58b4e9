/* What a person reads first, and that its figures agree. */
#include "tests/product/harness.h"

SUITE(wording);

#define GROWER "\"$BUILD\"/tests/vm/hosts/grower "
#define CORPUS "\"$SOURCE\"/tests/corpus/"

Test(wording, three_lines_say_what_and_where_and_what_to_do_and_the_rest_fits_a_screen)
{
	cr_expect_str_empty(sh_ok("for file in " CORPUS
				  "*.hw; do \"$HEAPWHY\" verdict $file >text; "
				  "[[ $(head -3 text | cut -c1-5 | xargs) =~ "
				  "(leak|cache|workl|fragm).*\\ Where\\ Next$ || "
				  "$(head -3 text) =~ ^(healthy|allocator|inconclusive).*Next ]] "
				  "&& (($(wc -l <text) <= 30)) && "
				  "! grep -E 'slab_waste|other_anonymous|untouched  |Limit  None| "
				  "0 ms (ago|before)| -[0-9.]+ MiB' text || "
				  "cat text; done"));
}

Test(wording, the_time_left_states_the_rate_that_it_rests_on)
{
	json_t *verdict =
		sh_json("\"$HEAPWHY\" verdict --json --limit 4G " CORPUS "leak_under_waves.hw");

	expect_near(verdict, "limit.seconds_left",
		    number_at(verdict, "limit.headroom_bytes") /
			    number_at(verdict, "limit.bytes_per_second"),
		    0.1);
	expect_mention(verdict, "limit.summary", "left, as it fills by ");
}

Test(wording, a_leak_beside_a_larger_finding_is_in_the_headline)
{
	json_t *verdict = verdict_of("", GROWER "fragment=150 leak=4 for=5");

	expect_text(verdict, "verdict", "fragmentation");
	expect_mention(verdict, "summary", "There is also a leak of");
	expect_mention(verdict, "summary", "from leak_a_piece");
}

Test(wording, waste_that_a_slow_deletion_left_is_not_said_to_grow)
{
	sh_ok("cat >host.c <<'END'\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "int main(void) { static void *all[400000];\n"
	      "for (int i = 0; i < 400000; i++) all[i] = memset(malloc(200), 1, 200);\n"
	      "for (int i = 0; i < 400000; i++) { if (i %% 8) free(all[i]); if (i %% 2000 == 0) "
	      "usleep(15000); }\n"
	      "for (int i = 0; i < 30; i++, usleep(100000)) free(malloc(1 << 12)); }\nEND\ncc -g "
	      "host.c -o host");

	json_t *verdict = verdict_of("--allocator jemalloc", "./host");
	expect_text(verdict, "verdict", "fragmentation");
	cr_expect(!strstr(json_dumps(json_at(verdict, "evidence"), 0), "is growing"));
	/* Nor is it taken for free pages between two readings of jemalloc's figures. */
	json_t *rows =
		json_at(sh_json("\"$HEAPWHY\" timeline --json --from 30%% app.hw"), "snapshots");
	for (size_t i = 0; i < json_array_size(rows); i++)
		cr_assert_lt(number_at(json_array_get(rows, i), "ledger.dirty"), 3 * MIB);
}

Test(wording, sites_describes_the_verdicts_moment_unless_it_is_asked_for_the_end)
{
	sh_ok("cat >host.c <<'END'\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "int main(void) { static void *all[2000];\n"
	      "for (int i = 0; i < 2000; i++, usleep(1000)) all[i] = memset(malloc(20000), 1, "
	      "20000);\n"
	      "for (int i = 0; i < 2000; i++) free(all[i]); }\nEND\ncc -g host.c -o host");
	cr_assert_gt(number_at(verdict_of("", "./host"), "teardown_seconds"), 0);
	sh_ok("\"$HEAPWHY\" sites app.hw | grep -E '^ *[23][0-9.]+ MiB .* main'");
	sh_ok("\"$HEAPWHY\" sites --to end app.hw | grep -E '^ *0 B .* main'");
}

static double sum_in(json_t *report, const char *list, const char *field)
{
	double sum = 0;

	for (size_t i = 0; i < json_array_size(json_at(report, list)); i++)
		sum += number_at(json_array_get(json_at(report, list), i), field);
	return sum;
}

/* Between two walks of glibc's heap, only the ledger sees free space being reused. */
Test(wording, no_table_has_more_waste_than_the_ledger)
{
	sh_ok("cat >host.c <<'END'\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "int main(void) { static void *all[400000];\n"
	      "for (int i = 0; i < 400000; i++) all[i] = memset(malloc(200), 1, 200);\n"
	      "for (int i = 0; i < 400000; i++) if (i %% 8) free(all[i]);\n"
	      "for (int i = 0; i < 3000; i++, usleep(1000))\n"
	      "for (int j = 0; j < 20; j++) memset(malloc(200), 1, 200); }\nEND\n"
	      "cc -g host.c -o host");
	verdict_of("", "./host");
	for (int percent = 50; percent <= 100; percent += 10) {
		json_t *report =
			json_at(sh_json("\"$HEAPWHY\" report --json --to %d%% app.hw", percent),
				"recordings.0");
		double waste = number_at(report, "verdict.ledger.slab_waste") + 1000,
		       free = waste + number_at(report, "verdict.ledger.dirty");

		/* On a busy machine, the budget may pay for no survey before the last. */
		cr_expect(percent < 100 || sum_in(report, "sites", "pinned_bytes") > waste / 2);
		cr_expect_leq(sum_in(report, "sites", "pinned_bytes"), free);
		cr_expect_leq(sum_in(report, "bins", "waste_bytes"), free);
		cr_expect_leq(sum_in(report, "verdict.arenas", "slab_waste_bytes"), waste);
	}
}

Test(wording, pages_that_a_large_block_does_not_reach_come_off_the_rounding)
{
	sh_ok("echo 'void *malloc(unsigned long), *memset(void *, int, unsigned long); int "
	      "sleep(unsigned); "
	      "int main(void) { for (int i = 0; i < 4000; i++) memset(malloc(65600), 1, 65600); "
	      "sleep(2); }' | cc -xc - -o host");

	json_t *verdict = verdict_of("--allocator jemalloc", "./host");
	expect_near(verdict, "parts.live", 4000 * 65600, 8 * MIB);
}

Test(wording, threads_that_pile_up_are_counted)
{
	sh_ok("cat >host.c <<'END'\n"
	      "#include <pthread.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "static void *wait_on(void *unused) { char room[100000]; memset(room, 1, sizeof "
	      "room); pause(); return unused; }\n"
	      "int main(void) { pthread_t thread; for (int i = 0; i < 300; i++, usleep(10000)) "
	      "pthread_create(&thread, 0, wait_on, 0); }\n"
	      "END\n"
	      "cc -g host.c -o host");

	json_t *verdict = verdict_of("", "./host");
	expect_text(verdict, "findings.0.kind", "stacks");
	expect_mention(verdict, "advice", "Threads pile up");
}

static json_t *verdict_under(const char *limit)
{
	verdict_of("", "./host");
	return sh_json("\"$HEAPWHY\" verdict --json --limit %s app.hw", limit);
}

Test(wording, headroom_is_from_the_peaks_that_ride_on_a_leak)
{
	sh_ok("cat >host.c <<'END'\n"
	      "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "int main(void) { for (int i = 1; i < 480; i++, usleep(10000)) { "
	      "memset(malloc(200000), 1, 200000);\n"
	      "if (i %% 100 == 0) { char *batch = memset(malloc(80 << 20), 1, 80 << 20); "
	      "usleep(200000); free(batch); } } }\n"
	      "END\n"
	      "cc -g host.c -o host");

	json_t *verdict = verdict_under("1G");
	expect_near(verdict, "limit.headroom_bytes",
		    1024 * MIB - number_at(verdict, "peak_rss_bytes"), MIB);
}

Test(wording, headroom_ends_where_a_vector_can_no_longer_be_copied)
{
	sh_ok("echo '#include <vector>\n#include <unistd.h>\nint main() { std::vector<char> text; "
	      "for (int i = 0; i < 400; i++, usleep(10000)) for (int j = 0; j < 100000; j++) "
	      "text.push_back(1); }' | c++ -O2 -g -xc++ - -o host");

	/* It has filled 38 MiB of 64, and a second 64 do not fit. */
	expect_near(verdict_under("120M"), "limit.headroom_bytes", 26 * MIB, 6 * MIB);
}

Test(wording, the_advice_on_churn_begins_with_the_site_that_makes_most_blocks)
{
	sh_ok("cat >host.c <<'END'\n"
	      "#include <stdlib.h>\n#include <time.h>\n"
	      "void small(void) { free(malloc(8)); } void large(void) { free(malloc(900)); }\n"
	      "int main(void) { for (time_t end = time(0) + 3; time(0) < end; large()) for (int i "
	      "= 0; i < 20; i++) small(); }\n"
	      "END\n"
	      "cc -g host.c -o host");

	expect_mention(verdict_of("", "./host"), "advice.0", "small frees");
}
