#include "stats/format/settings.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stats/format/quantity.h"
#include "tests/support/shell.h"

static struct hw_settings settings;

Test(quantity, sizes_are_read_as_people_type_them)
{
	const char *const same[] = { "512M",      "512mb",        "512MiB", "512Mi",
				     "512 MB",    " 0.5G ",       ".5gib",  "524288k",
				     "536870912", "536_870_912B", "0,5G" };
	double bytes;

	for (size_t i = 0; i < sizeof same / sizeof *same; i++)
		cr_expect(hw_parse_bytes(same[i], &bytes) == 0 && bytes == 536870912, "%s",
			  same[i]);
}

Test(quantity, times_are_read_as_people_type_them)
{
	const char *const same[] = {
		"90",   "90s",     "1.5m",    "1.5 min",    "1m30s", "1m 30s",
		"1:30", "0:01:30", "90000ms", "90 Seconds", "1,5m",  "1,50 min"
	};
	double seconds;

	for (size_t i = 0; i < sizeof same / sizeof *same; i++)
		cr_expect(hw_parse_seconds(same[i], &seconds) == 0 && seconds == 90, "%s", same[i]);
}

Test(quantity, what_is_ambiguous_or_no_quantity_is_refused)
{
	const char *const bad[] = { "",
				    " ",
				    "M",
				    "-1",
				    "1,500",
				    "1,",
				    "1,5,5",
				    "1,5.5",
				    "1.2.3",
				    "12 34",
				    "5 parsecs",
				    "1h30",
				    "nan",
				    "inf",
				    "0x10",
				    "1:2:3:4",
				    "99999999999999999999999" };
	double value = 7;

	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
		cr_expect(hw_parse_bytes(bad[i], &value) && hw_parse_seconds(bad[i], &value), "%s",
			  bad[i]);
	cr_expect_eq(value, 7);
}

Test(settings, the_defaults_are_the_documented_ones)
{
	hw_settings_parse(&settings, "");
	cr_expect(settings.mode == HW_MODE_SAMPLED && settings.overhead_percent == 1 &&
		  settings.max_bytes == 64 << 20);
	cr_expect(!settings.interval_seconds && !settings.duration_seconds && !*settings.output &&
		  !settings.has_ignored);
}

Test(settings, blanks_quotes_case_and_equals_signs_are_forgiven)
{
	hw_settings_parse(&settings, "\" Mode = EXACT, output: 'a b:c.hw' "
				     ",overhead:2%,,max-size:1.5M,tag.v:1,tag.v:2.3,\"\r");
	cr_expect_not(settings.has_ignored);
	cr_expect(settings.mode == HW_MODE_EXACT && settings.overhead_percent == 2 &&
		  settings.max_bytes == 1572864);
	cr_expect_str_eq(settings.output, "a b:c.hw");
	cr_expect_eq(settings.tag_count, 1);
	cr_expect_str_eq(settings.tags[0], "v:2.3");
}

static void note(void *lines, const struct hw_conf_entry *entry)
{
	if (entry->problem)
		fprintf(lines, "\n" HW_ENTRY_COMPLAINT(entry));
}

static const char *complaints_of(const char *text)
{
	static char complaints[2000];
	FILE *lines = fmemopen(memset(complaints, 0, sizeof complaints), sizeof complaints, "w");

	hw_settings_visit(&settings, text, note, lines);
	fclose(lines);
	return complaints;
}

Test(settings, entries_are_told_apart_as_people_type_them)
{
	const char *const same[] = {
		"output:a.hw;max_size:1M;duration:1,5h;",
		"duration:1,5h,output:a.hw ; max_size:1,0M",
		"output:a.hw max_size:1M\tduration: 1 h 30 min",
		"output = a.hw\r\nmax_size = 1 MiB\r\nduration = 90m\r\n",
		"duration=1:30:00:output=a.hw:max_size=1M",
		"output:'a.hw' max_size:\"1M\", 'duration': '1,5h'",
		"\"output:a.hw,max_size:2M\",'max_size:1M';duration:90m",
	};

	for (size_t i = 0; i < sizeof same / sizeof *same; i++) {
		cr_expect_str_empty(complaints_of(same[i]), "%s", same[i]);
		cr_expect(strcmp(settings.output, "a.hw") == 0 && settings.max_bytes == 1 << 20 &&
				  settings.duration_seconds == 5400,
			  "%s", same[i]);
	}
}

Test(settings, text_keeps_its_blanks_and_colons_and_in_quotes_anything)
{
	cr_expect_str_empty(complaints_of(
		"output:'a,b;mode:off.hw',tag.at:Jan 5 10:30,tag.url:http://a/b?c=d"));
	cr_expect_str_eq(settings.output, "a,b;mode:off.hw");
	cr_expect_str_eq(settings.tags[0], "at:Jan 5 10:30");
	cr_expect_str_eq(settings.tags[1], "url:http://a/b?c=d");
	cr_expect_eq(settings.mode, HW_MODE_SAMPLED);
}

Test(settings, no_part_of_a_bad_value_is_applied)
{
	const char *const cases[][2] = {
		{ "duration:1,500s", "thousands" },
		{ "duration:1, 5h", "expected a time" },
		{ "duration:1;5h", "expected a time" },
		{ "output:a,b.hw", "quotes around" },
		{ "output:a;1.hw", "quotes around" },
		{ "tag.hosts:a,b", "quotes around" },
		{ "output:\"a.hw", "not closed" },
		{ "output:\u201ca.hw\u201d", "plain" },
		{ "output:", "empty" },
		{ "output:a.hw # new", "comment" },
		{ "output file:a.hw", "the keys are" },
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		for (const char *between = ", "; *between; between++) {
			char text[100];

			snprintf(text, sizeof text, "%s%cmax_size:1M", cases[i][0], *between);
			const char *lines = complaints_of(text);
			cr_expect(strstr(lines, cases[i][0]) && strstr(lines, cases[i][1]) &&
					  count_lines(lines) == 1,
				  "%s gave %s", text, lines);
			cr_expect(!settings.duration_seconds && !*settings.output &&
					  !settings.tag_count && settings.max_bytes == 1 << 20,
				  "%s", text);
		}
	}
}

Test(settings, each_bad_entry_is_named_and_the_others_hold)
{
	const char *lines =
		complaints_of("output:a.hw;colour:red,max_size:1k,duration:5m,exact,tag.v:1,scan");

	cr_expect(count_lines(lines) == 4 && strstr(lines, "\"colour:red\": the keys are") &&
			  strstr(lines, "\"max_size:1k\"") && strstr(lines, "\"exact\"") &&
			  strstr(lines, "\"scan\""),
		  "%s", lines);
	cr_expect(settings.max_bytes == 64 << 20 && settings.duration_seconds == 300 &&
		  strcmp(settings.output, "a.hw") == 0 && settings.tag_count == 1);
}

static const char *output_path(const char *output)
{
	static char pattern[PATH_MAX], path[PATH_MAX];

	cr_assert_geq(hw_output_resolve(pattern, output, "50%p"), 0);
	cr_assert_geq(hw_output_expand(path, pattern, 42), 0);
	return path;
}

Test(settings, an_output_becomes_an_absolute_path)
{
	cr_assert(chdir("/usr") == 0 && setenv("HOME", "/home/%p", 1) == 0);
	cr_expect_str_eq(output_path("a.%p.%%p.hw"), "/usr/a.42.%p.hw");
	cr_expect_str_eq(output_path(""), "/usr/heapwhy.50%p.42.hw");
	cr_expect_str_eq(output_path("/tmp"), "/tmp/heapwhy.50%p.42.hw");
	cr_expect_str_eq(output_path("~/a.hw"), "/home/%p/a.hw");
}

Test(settings, scan_makes_the_mode_exact_unless_it_is_off)
{
	const char *const on[] = { "scan:true", "scan:1", "Scan = YES", "scan:on,mode:sampled" };
	const char *const off[] = { "", "scan:false", "scan:1,scan:0", "scan:no",
				    "scan:1,mode:off" };

	for (size_t i = 0; i < sizeof on / sizeof *on; i++) {
		hw_settings_parse(&settings, on[i]);
		if (HW_CAN_SCAN)
			cr_expect(settings.scan && settings.mode == HW_MODE_EXACT, "%s", on[i]);
		else
			cr_expect(strstr(complaints_of(on[i]), "does not work on ARM64") &&
				  !settings.scan);
	}
	for (size_t i = 0; i < sizeof off / sizeof *off; i++) {
		hw_settings_parse(&settings, off[i]);
		cr_expect(!settings.scan && settings.mode != HW_MODE_EXACT &&
				  (!settings.has_ignored || !HW_CAN_SCAN),
			  "%s", off[i]);
	}
	cr_expect(strstr(complaints_of("scan:maybe"), "true or false") && !settings.scan);
}
