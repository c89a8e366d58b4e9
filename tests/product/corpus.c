/* Replays the recordings in tests/corpus, whose causes are known. */
#include <stdio.h>

#include "stats/format/wire.h"
#include "tests/product/harness.h"

SUITE(corpus);

struct entry {
	char name[64], cause[32], kind[32], site[32], cause_by_curves[32];
};

static void for_each_entry(void (*check)(const struct entry *))
{
	char *table = sh_ok("grep -v '^#' \"$SOURCE\"/tests/corpus/causes.txt");
	struct entry entry;

	cr_assert_eq(count_lines(table), count_lines(sh_ok("ls \"$SOURCE\"/tests/corpus/*.hw")));
	for (const char *line; (line = strsep(&table, "\n")) && *line;) {
		cr_assert_eq(sscanf(line, "%63s %31s %31s %31s %31s", entry.name, entry.cause,
				    entry.kind, entry.site, entry.cause_by_curves),
			     5);
		check(&entry);
	}
}

static json_t *replay(const char *name, const char *options)
{
	return sh_json("\"$HEAPWHY\" verdict --json --alone %s \"$SOURCE\"/tests/corpus/%s.hw",
		       options, name);
}

static void expect_field(const struct entry *entry, json_t *verdict, const char *path,
			 const char *expected)
{
	if (strcmp(expected, "-") != 0)
		cr_expect_str_eq(json_string_value(json_at(verdict, path)) ?: "", expected,
				 "%s: %s", entry->name, text_at(verdict, "summary"));
}

static void check_with_ages(const struct entry *entry)
{
	json_t *verdict = replay(entry->name, "");
	int status =
		sh("\"$HEAPWHY\" verdict --alone --fail-on leak \"$SOURCE\"/tests/corpus/%s.hw",
		   entry->name)
			.status;

	expect_field(entry, verdict, "verdict", entry->cause);
	expect_field(entry, verdict, "findings.0.kind", entry->kind);
	expect_field(entry, verdict, "findings.0.sites.0.function", entry->site);
	cr_expect_eq(status, strcmp(entry->cause, "leak") == 0, "%s: the gate gave %d", entry->name,
		     status);
}

Test(corpus, each_recording_gets_its_cause_kind_and_site)
{
	for_each_entry(check_with_ages);
}

static void check_without_ages(const struct entry *entry)
{
	static uint8_t bytes[1 << 20];
	struct hw_record record;

	sh_ok("cp \"$SOURCE\"/tests/corpus/%s.hw whole.hw", entry->name);
	FILE *in = fopen("whole.hw", "rb"), *out = fopen("curves.hw", "wb");
	struct hw_cursor input = { bytes + HW_FILE_HEADER_BYTES,
				   bytes + fread(bytes, 1, sizeof bytes, in), false };
	fwrite(bytes, 1, HW_FILE_HEADER_BYTES, out);
	for (const uint8_t *start = input.at; hw_wire_next(&input, &record) == 0; start = input.at)
		if (record.kind != HW_RECORD_AGES)
			fwrite(start, 1, (size_t)(input.at - start), out);
	fclose(in);
	fclose(out);
	expect_field(entry, sh_json("\"$HEAPWHY\" verdict --json --alone curves.hw"), "verdict",
		     entry->cause_by_curves);
}

Test(corpus, a_recording_with_no_ages_is_judged_by_its_curves)
{
	for_each_entry(check_without_ages);
}

Test(corpus, a_killed_process_leads_with_its_death_and_what_grew_last)
{
	json_t *verdict = replay("runaway", "");
	const char *summary = text_at(verdict, "summary");

	cr_expect(strstr(summary, "SIGKILL") == summary && strstr(summary, "suspect took"), "%s",
		  summary);
	expect_near(verdict, "findings.0.bytes", 72 * MIB, 10 * MIB);
	expect_text(verdict, "findings.1.class", "cache");
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on killed \"$SOURCE\"/tests/corpus/runaway.hw")
			     .status,
		     1);
	cr_expect_eq(sh("\"$HEAPWHY\" verdict --fail-on killed \"$SOURCE\"/tests/corpus/backlog.hw")
			     .status,
		     0);
}

Test(corpus, the_time_left_counts_what_tiny_blocks_take_beside_their_bytes)
{
	json_t *verdict = replay("leak_of_tiny_blocks", "--limit 100M");
	double rate = 150 * 800 * 32 / number_at(verdict, "seconds");

	expect_near(verdict, "limit.bytes_per_second", rate, rate / 5);
	expect_mention(verdict, "summary", "times that with the allocator's overhead");
}

Test(corpus, a_leak_under_waves_has_the_workload_beside_it)
{
	expect_text(replay("leak_under_waves", ""), "findings.1.kind", "waves");
}

Test(corpus, healthy_does_not_rule_out_growth_that_was_too_small_to_report)
{
	json_t *verdict = replay("cache_of_hot_keys", "--from 50%");

	expect_text(verdict, "verdict", "healthy");
	cr_expect_gt(number_at(verdict, "least_leak_bytes_per_second") *
			     number_at(verdict, "seconds"),
		     5 * MIB);
}

Test(corpus, a_leak_does_not_hide_the_cache_at_its_own_call)
{
	json_t *verdict = replay("leak_in_a_full_cache", "");

	expect_text(verdict, "findings.1.class", "cache");
	expect_text(verdict, "findings.1.sites.0.function", "suspect");
}

Test(corpus, headroom_is_above_peaks_that_recur)
{
	json_t *verdict = replay("brief_peaks", "--limit 400M");

	expect_near(verdict, "limit.headroom_bytes",
		    400 * MIB - number_at(verdict, "peak_rss_bytes"), MIB);
	cr_expect_gt(number_at(verdict, "peak_rss_bytes"),
		     number_at(verdict, "rss_bytes") + 100 * MIB);
}

Test(corpus, isolation_is_advised_for_survivors_and_not_after_a_mass_deletion)
{
	cr_expect(strstr(json_dumps(json_at(replay("survivors", ""), "advice"), 0),
			 "--isolate suspect"));
	cr_expect_null(
		strstr(json_dumps(json_at(replay("mass_deletion", ""), "advice"), 0), "isolat"));
}

Test(corpus, the_waste_in_a_headline_is_that_of_the_ledgers_bar)
{
	sh_ok("for name in mass_deletion survivors dirty_and_idle; do "
	      "\"$HEAPWHY\" verdict \"$SOURCE\"/tests/corpus/$name.hw >text; "
	      "bytes=$(head -n 1 text | grep -om 1 '[0-9.]* MiB,'); "
	      "grep -A 1 '^RSS ' text | tail -n 1 | grep -F \" ${bytes%%?} \" || exit; done");
}
