/* `heapwhy report`: its files, its refusals and its figures. tests/report drives the page. */
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "tests/product/harness.h"
#include "tests/support/forge.h"

#define MARKUP "</script><img src=x onerror=alert(1)>"
#define SPIKE_SNAPSHOT 2345

SUITE(report);

/* Site 0 leaks. The last site is empty but for one snapshot. The rest hold more, the later they
 * are. */
static void forge_recording(const char *path, size_t site_count, size_t snapshots)
{
	static struct forge forge;
	struct forge_site *sites = calloc(site_count, sizeof *sites);
	int file = open(path, O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, sites, hw_sink_descriptor, &file);
	for (size_t site = 0; site < site_count; site++)
		forge_hold(&forge, forge_add_site(&forge, 1024), 65536 + 1024 * (double)site, 0);
	for (size_t snapshot = 0; snapshot < snapshots; snapshot++) {
		forge_hold(&forge, 0, MIB * (double)snapshot, 0);
		forge_hold(&forge, site_count - 1, snapshot == SPIKE_SNAPSHOT ? 8192 * MIB : 0, 0);
		forge.gauges[HW_GAUGE_CGROUP_USAGE] = 1 << 30;
		forge.gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] = 3 + (snapshot >= 30);
		forge_snapshot(&forge, (double)snapshot);
	}
	cr_assert_eq(forge_end(&forge), 0);
	close(file);
	free(sites);
}

static void expect_refusal(const char *arguments, const char *words)
{
	struct outcome outcome = sh("\"$HEAPWHY\" report %s", arguments);

	cr_expect_eq(outcome.status, 2, "report %s", arguments);
	cr_expect(count_lines(outcome.err) == 1 && strstr(outcome.err, words), "report %s: %s",
		  arguments, outcome.err);
}

static double last_of(json_t *curve)
{
	return json_number_value(json_array_get(curve, json_array_size(curve) - 1));
}

Test(report, the_name_or_an_option_chooses_the_format)
{
	static const char *const cases[][2] = {
		{ "-o a.html app.hw && cat a.html", "<!doctype html>" },
		{ "app.hw --output='b c.HTM' && cat 'b c.HTM'", "<!doctype html>" },
		{ "-o a.md app.hw && cat a.md", "# Memory of " },
		{ "-o a.json app.hw && cat a.json", "{\"format\":1," },
		{ "-o a.txt --format Markdown app.hw && cat a.txt", "# Memory of " },
		{ "--format md - <app.hw", "# Memory of " },
		{ "-o - <(cat app.hw)", "<!doctype html>" },
	};

	forge_recording("app.hw", 3, 50);
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
		cr_expect(strncmp(sh_ok("\"$HEAPWHY\" report %s", cases[i][0]), cases[i][1],
				  strlen(cases[i][1])) == 0,
			  "report %s", cases[i][0]);
}

Test(report, bad_input_gets_one_line_and_loses_nothing)
{
	forge_recording("app.hw", 3, 50);
	sh_ok("cp app.hw other.hw; ln -s app.hw link.html; echo earlier >kept.html; mkdir d.html; "
	      "echo '{\"trials\": [1]}' >odd.json; echo '{\"tri' >cut.json");
	char *before = sh_ok("ls -A; cksum *.hw kept.html odd.json");

	expect_refusal("app.hw", "-o OUT.html");
	expect_refusal("-o other.hw app.hw", "would overwrite a recording");
	expect_refusal("-o link.html app.hw", "would overwrite a recording");
	expect_refusal("-o odd.json odd.json", "would overwrite an input");
	expect_refusal("-o a.pdf app.hw", "--format");
	expect_refusal("-o d.html app.hw", "Is a directory");
	expect_refusal("-o absent/a.html app.hw", "No such file");
	expect_refusal("-o /dev/full app.hw", "No space");
	expect_refusal("-o kept.html app.hw absent.hw", "absent.hw");
	expect_refusal("-o kept.html odd.json", "heapwhy tune --json");
	expect_refusal("-o kept.html cut.json", "broken in line 1");
	expect_refusal("-o kept.html --limit lots app.hw", "is no size");
	expect_refusal("-o kept.html --focus nowhere app.hw", "no stack matches");
	expect_refusal("-o kept.html $(yes app.hw | head -17)", "at most 16");
	cr_expect_eq(sh("ulimit -f 8; \"$HEAPWHY\" report -o kept.html app.hw").status, 2);
	cr_expect_str_eq(sh_ok("ls -A; cksum *.hw kept.html odd.json"), before);
}

Test(report, a_long_recording_is_cut_down_but_keeps_its_spike_and_its_totals)
{
	forge_recording("app.hw", 1000, 4000);
	json_t *recording = json_at(sh_json("\"$HEAPWHY\" report --json app.hw"), "recordings.0"),
	       *rss = json_at(recording, "history.rss_bytes"), *each;
	double most = 0, live = 0, most_peak = 0;
	size_t index;

	cr_expect(json_equal(json_at(recording, "verdict"),
			     sh_json("\"$HEAPWHY\" verdict --json app.hw")));
	cr_expect_leq(json_array_size(rss), 400);
	json_array_foreach(rss, index, each) most = fmax(most, json_number_value(each));
	cr_expect_eq(most, number_at(recording, "verdict.peak_rss_bytes"));
	cr_expect_eq(last_of(rss), number_at(recording, "verdict.rss_bytes"));
	cr_expect_float_eq(last_of(json_at(recording, "history.allocated_bytes_per_second")), MIB,
			   1);

	expect_near(recording, "site_count", 1000, 0);
	cr_expect_eq(json_array_size(json_at(recording, "sites")), 200);
	json_array_foreach(json_at(recording, "sites"), index, each)
	{
		cr_expect_eq(last_of(json_at(each, "curve")), number_at(each, "live_bytes"));
		most_peak = fmax(most_peak, number_at(each, "peak_bytes"));
	}
	cr_expect_eq(most_peak, 8192 * MIB,
		     "the site of the spike, which holds nothing now, is listed");

	json_t *all = json_at(sh_json("\"$HEAPWHY\" sites --json app.hw"), "sites");
	json_array_foreach(all, index, each) live += number_at(each, "live_bytes");
	expect_near(recording, "flame.0.live_bytes", live, 0);
	cr_expect_lt(json_array_size(json_at(recording, "flame")), 100);
}

static json_t *forged_report(struct forge *forge, int file)
{
	cr_assert_eq(forge_end(forge), 0);
	close(file);
	return json_at(sh_json("\"$HEAPWHY\" report --json app.hw"), "recordings.0");
}

Test(report, a_sawtooth_has_one_period_and_one_height)
{
	static struct forge forge;
	struct forge_site site;
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, &site, hw_sink_descriptor, &file);
	forge_add_site(&forge, 1024);
	forge.gauges[HW_GAUGE_OTHER_ANONYMOUS] = 20 << 20;
	/* The verdict's trend has too few points to see every tooth. */
	for (int second = 0; second < 3000; second++) {
		forge_hold(&forge, 0, 20.0 * MIB * (second % 13), 0);
		forge_snapshot(&forge, second);
	}

	json_t *recording = forged_report(&forge, file);
	expect_mention(recording, "churn.0.summary", "every 13.0 s");
	expect_mention(recording, "verdict.evidence", "every 13.0 s");

	double amplitude = number_at(recording, "churn.0.sawtooth.amplitude_bytes");
	expect_near(recording, "verdict.findings.0.bytes", amplitude, 1);
	/* A tooth's tip is inferred, and a site is given no more than it was seen to hold. */
	expect_near(recording, "verdict.findings.0.sites.0.bytes", fmin(amplitude, 240 * MIB), 1);
}

Test(report, the_curve_of_tmpfs_ends_at_the_verdicts_figure)
{
	static struct forge forge;
	struct forge_site site;
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, &site, hw_sink_descriptor, &file);
	forge_hold(&forge, forge_add_site(&forge, 1024), MIB, 0);
	forge.gauges[HW_GAUGE_RSS_SHARED] = 30 << 20;
	for (uint64_t second = 0; second <= 20; second++) {
		forge.gauges[HW_GAUGE_CGROUP_SHARED] = (30 + second) << 20;
		forge.gauges[HW_GAUGE_CGROUP_USAGE] = (40 + second) << 20;
		forge_snapshot(&forge, (double)second);
	}

	json_t *recording = forged_report(&forge, file);
	expect_near(recording, "verdict.container.tmpfs_bytes", 20 * MIB, 0);
	cr_expect_eq(last_of(json_at(recording, "history.tmpfs_bytes")), 20 * MIB);
}

Test(report, a_groups_rates_add_up_to_what_it_allocated)
{
	forge_recording("app.hw", 3, 50);
	json_t *group = json_at(sh_json("\"$HEAPWHY\" churn --json app.hw"), "groups.2");

	/* It took all its memory before the first snapshot, and the stretches last a second. */
	expect_near(group, "allocated_bytes", 65536 + 1024, 0);
	expect_near(group, "rates.0", 65536 + 1024, 0);
	expect_near(group, "freed_bytes", 0, 0);
}

Test(report, a_library_has_not_grown_by_being_counted_late)
{
	json_t *mappings =
		json_at(sh_json("\"$HEAPWHY\" report --json \"$SOURCE\"/tests/corpus/steady.hw"),
			"recordings.0.mappings");

	cr_expect_gt(number_at(mappings, "0.resident_bytes"), MIB / 2);
	expect_near(mappings, "0.growth_bytes", 0, MIB / 4);
	expect_near(mappings, "0.curve.0", number_at(mappings, "0.resident_bytes"), MIB / 4);
}

Test(report, no_site_peaks_above_what_it_allocated)
{
	/* The samples say a little more than the allocator counts. */
	static const uint64_t sampled[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = 104 << 20,    [HW_COUNT_LIVE_BLOCKS] = 104 << 10,
		[HW_COUNT_FREED_BYTES] = 1024,        [HW_COUNT_FREES] = 1,
		[HW_COUNT_DEVIATION_BYTES] = 4 << 20, [HW_COUNT_SAMPLES] = 700,
	};
	static struct forge forge;
	struct forge_site site;
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, &site, hw_sink_descriptor, &file);
	forge_add_site(&forge, 1024);
	for (int second = 0; second < 20; second++) {
		forge_hold(&forge, 0, 100.0 * MIB, 1);
		hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 0, sampled);
		forge_snapshot(&forge, second);
	}

	json_t *only = json_at(forged_report(&forge, file), "sites.0");
	expect_near(only, "live_bytes", 100 * MIB, MIB);
	cr_expect_leq(number_at(only, "peak_bytes"), number_at(only, "allocated_bytes"));
}

Test(report, a_table_that_does_not_add_up_to_its_part_of_rss_says_why)
{
	/* The samples say far more than the allocator counts. */
	static const uint64_t sampled[HW_COUNTS] = { [HW_COUNT_LIVE_BYTES] = 120 << 20,
						     [HW_COUNT_LIVE_BLOCKS] = 120 << 10,
						     [HW_COUNT_DEVIATION_BYTES] = 1 << 20 };
	static const uint64_t mapped[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = 10 << 20, [HW_COUNT_LIVE_BLOCKS] = 1
	};
	static struct forge forge;
	struct forge_site site;
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	forge_begin(&forge, &site, hw_sink_descriptor, &file);
	forge_add_site(&forge, 1024);
	hw_encode_numbers(&forge.encoder, HW_RECORD_BUCKET,
			  (uint64_t[]){ 0, 0, 0, HW_MEMORY_ANONYMOUS }, 4);
	hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1, mapped);
	for (int second = 0; second < 20; second++) {
		forge_hold(&forge, 0, 100.0 * MIB, 1);
		hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 0, sampled);
		forge.skips_census = second > 5;
		forge.gauges[HW_GAUGE_OTHER_ANONYMOUS] = (uint64_t)(second > 10 ? 60 : 10) << 20;
		forge_snapshot(&forge, second);
	}

	json_t *remainders = json_at(forged_report(&forge, file), "remainders");
	const char *markdown = sh_ok("\"$HEAPWHY\" report --format md -o - app.hw");
	cr_expect(
		strstr(text_at(remainders, "sites"), "come to 120 MiB, and live data is 100 MiB"));
	cr_expect(strstr(text_at(remainders, "mappings"),
			 "10.0 MiB when they were last counted, at 5.0 s"));
	expect_text(remainders, "bins", "");
	cr_expect(strstr(markdown, "come to 120 MiB") && strstr(markdown, "last counted"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" sites app.hw"), "come to 120 MiB"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" mappings app.hw"), "last counted"));
}

Test(report, a_holder_has_the_figures_of_its_row)
{
	json_t *recording = json_at(
		sh_json("\"$HEAPWHY\" report --json \"$SOURCE\"/tests/corpus/growing_buffer.hw"),
		"recordings.0");
	json_t *holder = json_at(recording, "verdict.holders.0"),
	       *row = site_named(recording, text_at(holder, "function"));

	cr_expect_gt(number_at(row, "frees"), 0);
	expect_near(holder, "allocated_bytes", number_at(row, "allocated_bytes"), 0);
	expect_near(holder, "peak_bytes", number_at(row, "peak_bytes"), 0);
}

Test(report, ages_are_in_bands_that_double)
{
	static struct forge forge;
	struct forge_site site;
	struct hw_ages ages = { .seconds = 60 };
	int file = open("app.hw", O_WRONLY | O_CREAT, 0600);

	ages.live_bytes[hw_age_class_of(INT64_C(3000000000))] = 10 << 20;
	ages.live_bytes[hw_age_class_of(INT64_C(50000000000))] = 30 * 0x1p20f;
	ages.dead_bytes[hw_age_class_of(INT64_C(5000000000))] = 7 << 20;
	forge_begin(&forge, &site, hw_sink_descriptor, &file);
	forge_hold(&forge, forge_add_site(&forge, 1024), 80 * MIB, 0);
	forge_snapshot(&forge, 0);
	forge_ages(&forge, 0, &ages, 1024);
	forge_snapshot(&forge, 60);

	json_t *bands = json_at(forged_report(&forge, file), "sites.0.ages");
	cr_expect_eq(json_array_size(bands), 7);
	expect_near(bands, "2.under_seconds", 4.096, 0);
	expect_near(bands, "2.live_bytes", 20 * MIB, 0);
	expect_near(bands, "3.freed_bytes", 7 * MIB, 0);
	expect_near(bands, "6.live_bytes", 60 * MIB, 0);
}

Test(report, a_kill_in_the_cgroup_has_its_time)
{
	forge_recording("app.hw", 3, 50);
	json_t *kills = json_at(sh_json("\"$HEAPWHY\" report --json app.hw"), "recordings.0.kills");

	cr_expect_eq(json_array_size(kills), 1);
	expect_near(kills, "0.seconds", 30, 0);
	cr_expect_eq(json_array_size(json_at(sh_json("\"$HEAPWHY\" report --json --to 20s app.hw"),
					     "recordings.0.kills")),
		     0);
}

Test(report, a_killed_process_is_said_to_be)
{
	sh("\"$HEAPWHY\" run --quiet -o app.hw -- bash -c 'read -t 0.3 <> <(:); kill -9 $$'");
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" report --format md app.hw"),
			 "**Kills:** killed by signal 9 at "));
}

Test(report, a_changed_site_with_no_name_has_its_address)
{
	char *report =
		sh_ok("\"$HEAPWHY\" report --format md \"$SOURCE\"/tests/fixtures/version-[12].hw");

	cr_expect(strstr(report, "`fragmenting+0x11d0`, pinned"), "%s", report);
}

Test(report, its_command_gives_its_verdict_again)
{
	forge_recording("-it's $(a) b.hw", 3, 50);
	json_t *recording =
		json_at(sh_json("\"$HEAPWHY\" report --json --limit 1.5G --from 10%% --to "
				"-5s --focus 'forg(e|x)d' --skip '^a b' -- -it*"),
			"recordings.0");
	json_t *again = sh_json("heapwhy() { \"$HEAPWHY\" \"$@\"; }; %s --json",
				text_at(recording, "reproduce.0.command"));

	expect_text(again, "processes.0.recording", "./-it's $(a) b.hw");
	json_string_set(json_at(again, "processes.0.recording"), "-it's $(a) b.hw");
	cr_expect(json_equal(json_at(recording, "verdict"), again));
	expect_mention(recording, "risks", "--focus");
	expect_mention(recording, "risks", "a bound beyond this window");
	expect_mention(recording, "risks", "would have gone unseen");
}

Test(report, markdown_has_the_findings_in_order_and_names_stay_text)
{
	static const char *const in_order[] = {
		"<h1>Memory of <code>host</code>: leak</h1>",
		"<h2>Verdict</h2>",
		"left, as it fills by",
		"<td><code>journal_append</code> in <code>",
		"<h2>Memory over time</h2>",
		"<code>expire</code> at ",
		"<h2>Sources</h2>",
		"<td><code>hold_under_markup</code> in <code>",
		"&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;|`*b*`.c:3</code></td>",
		"<h2>Fragmentation</h2>",
		"<td><code>session_new</code>",
		"<h2>Churn</h2>",
		"<h2>Next steps</h2>",
		"could not rule out</h3>",
	};

	build_host("reported.c", "-DHEAPWHY_OPTIONAL");
	verdict_of("--conf 'tag.build:" MARKUP "'", "./host");
	const char *rest = sh_ok("\"$HEAPWHY\" report --limit 1G --format md app.hw | cmark-gfm "
				 "--unsafe -e table");
	cr_expect(!strstr(rest, "<img") && !strstr(rest, "</script") && !strstr(rest, "<em>"));
	for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++) {
		cr_assert(strstr(rest, in_order[i]), "no %s in:\n%s", in_order[i], rest);
		rest = strstr(rest, in_order[i]);
	}
}
