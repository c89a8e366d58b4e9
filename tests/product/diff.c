/* `diff` on real processes. tests/unit/diff.c has the rules' edges. */
#include "tests/product/harness.h"

SUITE(diff);

#define DIFF "\"$HEAPWHY\" diff "
#define FIXTURE "\"$SOURCE\"/tests/fixtures/version-1.hw "
#define EVERY_GATE                                                                                 \
	"--fail-above rss=10%%,peak=10%%,growth=10%%,cpu=10%%,live=10%%,slab_waste=10%%,"          \
	"dirty=10%%,metadata=10%%,thread_cache=10%%,stacks=10%%,files=10%%,unexplained=10%% "
/* `record NAME COMMAND...` records into NAME.hw, in the background. */
#define RECORD "record() { \"$HEAPWHY\" run -q -o \"$1.hw\" -- \"${@:2}\" & }; "

static json_t *expect_outcome(const char *files, const char *outcome, const char *words)
{
	json_t *diff = sh_json(DIFF "--json %s", files);

	cr_expect_str_eq(text_at(diff, "outcome"), outcome, "%s: %s", files,
			 sh_ok(DIFF "%s", files));
	expect_mention(diff, "summary", words);
	return diff;
}

Test(diff, a_leak_is_followed_across_builds_whose_binaries_are_gone)
{
	build_host("versions.c", "-o old");
	build_host("versions.c", "-O1 -DSHIFTED -o shifted");
	build_host("versions.c", "-DKEEPER=log_request -o renamed");
	build_host("versions.c", "-O1 -s -o stripped");
	sh_ok(RECORD "record old ./old 12000 50 2000; record half ./shifted 12000 50 1000; "
		     "record fixed ./shifted 12000 50 0; record renamed ./renamed 12000 50 2000; "
		     "record stripped ./stripped 12000 50 2000; wait; rm old shifted renamed");

	json_t *diff = expect_outcome("old.hw half.hw", "smaller", "remember_request");
	expect_near(diff, "removed_share", 0.5, 0.12);
	expect_text(diff, "sites.0.function", "remember_request");
	cr_expect_gt(number_at(diff, "sites.0.after.line"), number_at(diff, "sites.0.before.line"));
	expect_near(diff, "sites.0.live_bytes", -12000 * 1000, MIB);
	expect_near(diff, "change.rss_bytes",
		    number_at(diff, "after.rss_bytes") - number_at(diff, "before.rss_bytes"), 0);
	expect_near(diff, "change.ledger.live", -12000 * 1000, MIB);
	cr_expect(json_is_false(json_at(site_named(diff, "load_settings"), "significant")));

	expect_text(expect_outcome("old.hw fixed.hw", "gone", "remember_request"), "after.verdict",
		    "healthy");
	expect_outcome("fixed.hw old.hw", "new", "remember_request");
	diff = expect_outcome("old.hw renamed.hw", "moved", "renamed");
	expect_text(site_named(diff, "log_request"), "other_name", "remember_request");

	expect_mention(expect_outcome("old.hw stripped.hw", "unchanged", "remember_request"),
		       "notes", "cannot be matched");

	struct outcome gate =
		sh(DIFF "--fail-above 'Peak RSS = +10 %%, slab-waste:50MB' half.hw old.hw");
	cr_expect(gate.status == 1 && !*gate.err && strstr(gate.out, "FAIL   peak") &&
			  strstr(gate.out, "Pass   slab_waste"),
		  "%s%s", gate.out, gate.err);
	sh_ok(DIFF EVERY_GATE "old.hw half.hw >&2");
}

Test(diff, two_runs_of_one_program_pass_the_gate_whatever_their_length_and_load)
{
	build_host("versions.c", "");
	build_host("versions.c", "-DCOUNTS -o counting");
	sh_ok(RECORD "record one ./host 10000 50 2000; record again ./host 10000 50 2000; "
		     "record longer ./host 18000 50 2000; record busy ./counting 14000 50 2000; "
		     "record calm ./counting 7000 25 2000; wait");
	sh_ok("for pair in one,again again,one one,longer longer,one calm,busy busy,calm; do " DIFF
		      EVERY_GATE "${pair%%,*}.hw ${pair#*,}.hw >&2 || exit; done");
	expect_outcome("one.hw longer.hw", "unchanged", "within sampling error");

	sh_ok(DIFF EVERY_GATE "--focus load_settings one.hw longer.hw >&2");

	json_t *diff = expect_outcome("busy.hw calm.hw", "unchanged", "per operation");
	expect_near(diff, "operations.growth_bytes_before", 2000, 200);
	expect_near(diff, "operations.growth_bytes_after", 2000, 200);
}

Test(diff, slab_waste_that_became_dirty_pages_has_only_moved)
{
	build_host("survivors.c", "-Wl,--no-as-needed -ljemalloc");
	sh_ok(RECORD "record mixed ./host; MALLOC_CONF=dirty_decay_ms:-1 record kept ./host apart; "
		     "MALLOC_CONF=dirty_decay_ms:0 record purged ./host apart; "
		     "\"$HEAPWHY\" run -q --isolate main -o all.hw -- ./host; wait");
	expect_mention(sh_json(DIFF "--json mixed.hw all.hw"), "notes", "saved little");
	expect_outcome("mixed.hw kept.hw", "moved", "freed but kept");

	json_t *diff = expect_outcome("mixed.hw purged.hw", "gone", "of the slab waste is gone");
	expect_text(diff, "problem", "fragmentation");
	cr_expect_gt(number_at(diff, "removed_share"), 0.9);
	expect_near(diff, "bins.0.size", 224, 0);
	expect_text(diff, "sites.0.function", "session_new");
	cr_expect_eq(sh(DIFF "--fail-above slab_waste=10%% purged.hw mixed.hw").status, 1);
}

Test(diff, a_wrapper_that_only_one_run_reveals_is_passed_over_in_both)
{
	build_host("revealed.c", "");
	sh_ok(RECORD "record one ./host; record both ./host both; wait");
	cr_assert(site_named(sh_json("\"$HEAPWHY\" sites --json one.hw"), "new_buffer"));
	json_t *diff = sh_json(DIFF "--json one.hw both.hw");

	cr_expect_null(site_named(diff, "new_buffer"));
	expect_near(site_named(diff, "load_index"), "live_bytes", 0, MIB);
	expect_text(diff, "sites.0.function", "load_images");
}

static double allowed_by(const char *limit)
{
	return number_at(sh_json(DIFF "--json --fail-above '%s' " FIXTURE FIXTURE, limit),
			 "gates.0.allowed");
}

Test(diff, a_family_is_compared_whole_however_its_work_is_shared_out)
{
	build_host("crew.c", "");
	sh_ok(RECORD
	      "record one ./host 1 120 0; record three ./host 3 40 0; record level ./host 1 0 0; "
	      "record more ./host 3 0 0; record helped ./host 1 0 150; wait");
	expect_outcome("one.hw three.hw", "unchanged", "2 processes became 4");
	sh_ok(DIFF "--fail-above rss=10%%,peak=10%%,growth=1M three.hw one.hw");
	expect_outcome("level.hw more.hw", "worse", "The family's memory");
	cr_expect_eq(sh(DIFF "--fail-above rss=10%% level.hw more.hw").status, 1);
	expect_outcome("level.hw helped.hw", "worse", "The family's peak");
	cr_expect_eq(sh(DIFF "--fail-above peak=10%% level.hw helped.hw").status, 1);
	sh_ok(DIFF "--fail-above rss=10%% level.hw helped.hw");
}

Test(diff, a_leak_that_went_into_a_child_is_not_gone)
{
	build_host("crew.c", "");
	sh_ok(RECORD "record alone ./host 0 120 0; record forked ./host 1 120 0; wait");
	expect_outcome("alone.hw forked.hw", "unchanged", "1 process became 2");
}

Test(diff, more_workers_with_the_same_cache_are_worse)
{
	build_host("crew.c", "");
	sh_ok(RECORD "record one ./host 1 200 0 100; record three ./host 3 200 0 100; wait");
	expect_outcome("one.hw three.hw", "worse", "The family's memory");
	expect_outcome("three.hw one.hw", "smaller", "The family's memory");
}

Test(diff, a_run_with_no_load_does_not_show_that_a_leak_is_gone)
{
	sh_ok(RECORD "record idle sleep 3; wait");
	expect_outcome("\"$SOURCE\"/tests/corpus/leak_begins_late.hw idle.hw", "inconclusive",
		       "under load");
}

Test(diff, a_second_run_that_crashed_passes_no_gate)
{
	sh(RECORD "record whole sleep 2; record crashed perl -e 'sleep 2; kill ABRT => $$'; wait");

	struct outcome outcome = sh(DIFF "--fail-above rss=1G whole.hw crashed.hw");
	cr_expect(outcome.status == 2 && strstr(outcome.err, "crashed.hw was killed"), "%s",
		  outcome.err);
	sh_ok(DIFF "--fail-above rss=1G crashed.hw whole.hw");
}

Test(diff, limits_are_read_as_people_type_them)
{
	cr_expect_eq(allowed_by("rss=50M"), 50 * MIB);
	cr_expect_eq(allowed_by(" Slab-Waste >= +1.5 mb ,"), 1.5 * MIB);
	cr_expect_eq(allowed_by("ledger.dirty:2Gi"), 2048 * MIB);
	cr_expect_eq(allowed_by("peak_rss_bytes=4096"), 4096);
	cr_expect_eq(allowed_by("growth=60MB/min"), MIB);
	cr_expect_eq(allowed_by("cpu=1m30s"), 90);
	cr_expect_eq(allowed_by("allocations=2.5k"), 2500);
}

static void expect_refusal(const char *arguments, const char *words)
{
	struct outcome outcome =
		sh(DIFF "%s 2>said; status=$?; grep -v warning: said >&2; exit $status", arguments);

	cr_expect(outcome.status == 2 && !*outcome.out && count_lines(outcome.err) == 1 &&
			  strstr(outcome.err, words),
		  "`%s` gave %d and: %s", arguments, outcome.status, outcome.err);
}

Test(diff, bad_input_gets_one_line_and_never_passes_for_a_gate_that_held)
{
	expect_refusal(FIXTURE, "two recordings");
	expect_refusal(FIXTURE "missing.hw", "missing.hw: No such file");
	expect_refusal("--fail-above waste=1% a b", "slab_waste, thread_cache");
	expect_refusal("--fail-above waste=1% a b", "rss, peak, growth, cpu, allocations");
	expect_refusal("--fail-above rss a b", "TERM=LIMIT");
	expect_refusal("--fail-above '' a b", "TERM=LIMIT");
	expect_refusal("--fail-above rss=-5% a b", "is no rise in rss");
	expect_refusal("--fail-above rss=1,5G a b", "\"5G\" is not TERM=LIMIT");
	expect_refusal("--fail-above cpu=50MB a b", "500ms");
	expect_refusal("--fail-above growth=1/op " FIXTURE FIXTURE, "heapwhy_count_operations");
	sh_ok("echo 'int main(void) { return 0; }' | cc -static -x c - -o static && "
	      "\"$HEAPWHY\" run -q -o static.hw -- ./static");
	expect_refusal("--fail-above rss=10% " FIXTURE "static.hw", "statically linked");
}
