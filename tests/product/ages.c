/* Life tables and the gauges of format 3, read back from real processes. */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/recording/reader.h"
#include "tests/product/harness.h"
#include "tools/recorder/thin.h"

SUITE(ages);

/* The recorder's clock is coarse, and a survey looks at the samples a moment after its time. */
#define SLACK_SECONDS 0.02
#define SURVEY_SLACK_SECONDS 0.2
#define HEIRLOOM_BYTES 300000

struct reading {
	struct hw_recording recording;
	struct hw_replay replay;
	size_t snapshots;
	struct hw_ages tables[HW_CLASSES]; /* by size class */
};

static json_t *record(const char *conf, const char *arguments)
{
	build_host("lifespans.c", "");
	return sh_json("LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,%s ./host %s", conf,
		       arguments);
}

static size_t size_of_file(int file)
{
	struct stat status;

	cr_assert_eq(fstat(file, &status), 0);
	return (size_t)status.st_size;
}

static struct reading *open_reading(const char *path)
{
	int file = open(path, O_RDONLY);
	size_t count = size_of_file(file);
	struct reading *reading = calloc(1, sizeof *reading + count);

	cr_assert_eq(read(file, reading + 1, count), (ssize_t)count);
	close(file);
	cr_assert_eq(hw_recording_parse(&reading->recording, (uint8_t *)(reading + 1), count), 0);
	cr_assert_eq(hw_replay_begin(&reading->replay, &reading->recording), 0);
	return reading;
}

static struct hw_ages *table_of(void *context, size_t bucket)
{
	struct reading *reading = context;

	return &reading->tables[reading->recording.buckets[bucket].size_class];
}

static bool advance(struct reading *reading)
{
	if (reading->snapshots == reading->recording.snapshot_count)
		return false;
	reading->snapshots++;
	hw_replay_next(&reading->replay);
	memset(reading->tables, 0, sizeof reading->tables);
	hw_replay_ages(&reading->replay, table_of, reading);
	return true;
}

static struct reading *read_to_end(const char *path)
{
	struct reading *reading = open_reading(path);

	while (advance(reading))
		;
	return reading;
}

static bool have_same_tables(const struct reading *one, const struct reading *other)
{
	/* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
	return memcmp(one->tables, other->tables, sizeof one->tables) == 0;
}

/* At every age, the bytes that are younger must lie between what the host's bounds allow. */
static void expect_table(const struct hw_ages *table, json_t *batches, unsigned size_class,
			 bool freed, double tolerance)
{
	double bytes = 0;

	for (unsigned age_class = 1; age_class < HW_CLASSES; age_class++) {
		double age = hw_age_class_seconds(age_class), least = 0, most = 0, all = 0;

		for (size_t i = 0; i < json_array_size(batches); i++) {
			json_t *batch = json_array_get(batches, i);
			double held = number_at(batch, "1"), oldest = number_at(batch, "4");

			if ((number_at(batch, "2") != 0) != freed ||
			    (size_class &&
			     hw_class_of((uint64_t)number_at(batch, "0")) != size_class))
				continue;
			oldest = freed ? oldest : table->seconds - oldest + SURVEY_SLACK_SECONDS;
			least += oldest + SLACK_SECONDS < age ? held : 0;
			most += number_at(batch, "3") - SLACK_SECONDS < age ? held : 0;
			all += held;
		}
		bytes += (freed ? table->dead_bytes : table->live_bytes)[age_class];
		cr_assert(bytes >= least - tolerance * all && bytes <= most + tolerance * all,
			  "size class %u has %.0f %s bytes under %g s, not %.0f to %.0f",
			  size_class, bytes, freed ? "freed" : "live", age, least, most);
		if (age > 2 * table->seconds)
			break;
	}
}

static void expect_exact_tables(const struct reading *reading, json_t *batches)
{
	for (size_t kind = 0; kind < 16; kind++) {
		unsigned size_class =
			hw_class_of((uint64_t)number_at(json_array_get(batches, kind), "0"));
		const struct hw_ages *table = &reading->tables[size_class];

		cr_assert_gt(table->seconds, 2);
		expect_table(table, batches, size_class, false, 0);
		expect_table(table, batches, size_class, true, 0);
	}
}

Test(ages, known_lifetimes_come_back_to_the_byte_when_exact)
{
	json_t *batches = record("mode:exact", "");

	expect_exact_tables(read_to_end("app.hw"), batches);
}

Test(ages, known_lifetimes_come_back_when_sampled)
{
	json_t *batches = record("mode:sampled", "");
	struct reading *reading = read_to_end("app.hw");
	struct hw_ages sum = { .seconds = 0 };

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		hw_ages_merge(&sum, &reading->tables[size_class]);
	cr_assert_gt(sum.seconds, 2);
	expect_table(&sum, batches, 0, false, 0.2);
	expect_table(&sum, batches, 0, true, 0.2);
}

Test(ages, a_file_that_was_thinned_as_it_grew_ends_with_the_right_tables)
{
	json_t *batches = record("mode:exact,max_size:64KiB,interval:1ms,overhead:50", "");

	expect_exact_tables(read_to_end("app.hw"), batches);
}

Test(ages, a_child_has_its_own_deaths_and_the_true_age_of_what_it_inherited)
{
	json_t *batches = record("mode:exact", "fork");
	struct reading *child = read_to_end(sh_ok("printf app.hw.[0-9]*"));
	const struct hw_ages *heirlooms = &child->tables[hw_class_of(HEIRLOOM_BYTES)];
	double older_bytes = 0;

	expect_exact_tables(child, batches);
	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++) {
		cr_expect_eq(heirlooms->dead_bytes[age_class], 0);
		if (hw_age_class_seconds(age_class) > heirlooms->seconds + 1.4)
			older_bytes += heirlooms->live_bytes[age_class];
	}
	cr_expect_eq(older_bytes, HEIRLOOM_BYTES);
}

static void thin(const char *from, const char *to, bool evenly)
{
	const struct hw_recording *recording = &open_reading(from)->recording;
	struct hw_thin_job job = {
		.input = open(from, O_RDONLY),
		.output = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0600),
		.bytes = recording->whole_bytes,
		.snapshots = recording->snapshot_count,
		.last_us = (uint64_t)(1e6 *
				      recording->snapshot_seconds[recording->snapshot_count - 1]),
		.bucket_capacity = recording->bucket_count,
		.evenly = evenly,
	};
	void *memory = calloc(1, hw_thin_memory_bytes(job.bucket_capacity));

	cr_assert_eq(hw_thin_step(hw_thin_begin(memory, &job), UINT64_MAX), 1);
	free(memory);
	close(job.input);
	close(job.output);
}

Test(ages, each_snapshot_that_thinning_keeps_has_the_tables_that_it_had)
{
	record("mode:exact,interval:5ms,overhead:50", "");
	thin("app.hw", "once.hw", false);
	thin("once.hw", "twice.hw", false);
	struct reading *whole = open_reading("app.hw"), *thinned = open_reading("twice.hw");

	cr_assert_lt(thinned->recording.snapshot_count, whole->recording.snapshot_count / 2);
	while (advance(thinned)) {
		while (whole->replay.seconds < thinned->replay.seconds && advance(whole))
			;
		cr_assert(have_same_tables(whole, thinned), "at %g s", whole->replay.seconds);
	}
}

/* Returns how many records of ages the last survey has, and says where the first of them ends. */
static size_t find_ages(const struct hw_recording *recording, size_t *first_end, size_t *in_file)
{
	struct hw_cursor input = { .at = recording->bytes + HW_FILE_HEADER_BYTES,
				   .end = recording->bytes + recording->whole_bytes };
	struct hw_record record;
	size_t count = 0;

	for (*in_file = 0; hw_wire_next(&input, &record) == 0;) {
		count = record.kind == HW_RECORD_SURVEY ? 0 : count;
		if (record.kind != HW_RECORD_AGES)
			continue;
		++*in_file;
		if (count++ == 0)
			*first_end = (size_t)(input.at - recording->bytes);
	}
	return count;
}

Test(ages, thinning_in_the_middle_of_a_survey_loses_none_of_it)
{
	size_t cut = 0, in_file;

	record("mode:exact", "");
	struct reading *whole = read_to_end("app.hw");

	cr_assert_geq(find_ages(&whole->recording, &cut, &in_file), 2);
	sh_ok("head -c %zu app.hw >part.hw", cut);
	thin("part.hw", "once.hw", false);
	sh_ok("tail -c +%zu app.hw >>once.hw", cut + 1);
	thin("once.hw", "twice.hw", false);
	cr_expect(have_same_tables(whole, read_to_end("once.hw")));
	cr_expect(have_same_tables(whole, read_to_end("twice.hw")));
}

Test(ages, a_file_with_little_room_keeps_only_the_latest_tables)
{
	size_t cut = 0, in_file;

	record("mode:exact", "");
	thin("app.hw", "even.hw", true);
	struct reading *thinned = read_to_end("even.hw");
	size_t latest = find_ages(&thinned->recording, &cut, &in_file);

	cr_expect_eq(in_file, latest);
	cr_expect(have_same_tables(read_to_end("app.hw"), thinned));
}

Test(ages, the_gauges_of_the_container_and_of_io_last_from_one_reading_to_the_next)
{
	record("interval:20ms", "");
	struct reading *reading = open_reading("app.hw");
	const uint64_t *gauges = reading->replay.gauges;
	uint64_t before[HW_GAUGES] = { 0 };

	for (; advance(reading); memcpy(before, gauges, sizeof before)) {
		uint64_t readings = gauges[HW_GAUGE_CGROUP_READING_COUNT];

		cr_assert_geq(gauges[HW_GAUGE_IO_WRITTEN], before[HW_GAUGE_IO_WRITTEN]);
		cr_assert_geq(gauges[HW_GAUGE_IO_STORAGE], before[HW_GAUGE_IO_STORAGE]);
		cr_assert_geq(readings, before[HW_GAUGE_CGROUP_READING_COUNT]);
		cr_assert(readings == 0 || gauges[HW_GAUGE_CGROUP_PROCESS_COUNT] > 0);
		for (enum hw_gauge gauge = HW_GAUGE_CGROUP_SHARED;
		     gauge <= HW_GAUGE_CGROUP_PROCESS_COUNT; gauge++)
			cr_assert(readings > before[HW_GAUGE_CGROUP_READING_COUNT] ||
				  gauges[gauge] == before[gauge]);
	}
	cr_expect_lt(gauges[HW_GAUGE_CGROUP_READING_COUNT], reading->snapshots / 2);
	if (access("/proc/self/io", R_OK) == 0)
		cr_expect_leq(fabs((double)gauges[HW_GAUGE_IO_WRITTEN] - 8.25 * MIB), 0.25 * MIB);
}

/* The corpus is of x86-64, and this is of ARM64, whose jemalloc has pages of 64 KiB. */
Test(ages, a_recording_is_read_on_either_processor)
{
	json_t *verdict =
		sh_json("\"$HEAPWHY\" verdict --json \"$SOURCE\"/tests/fixtures/arm64.hw");

	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.stack.1.function", "main");
	expect_near(verdict, "findings.0.bytes_per_second", 4.2 * MIB, 0.1 * MIB);
	expect_ledger_adds_up(verdict);
}

Test(ages, a_recording_of_format_version_3_opens_whole)
{
	sh_ok("cp \"$SOURCE\"/tests/fixtures/version-3.hw app.hw");
	struct reading *reading = read_to_end("app.hw");
	const uint64_t *gauges = reading->replay.gauges;
	const struct hw_ages *sessions = &reading->tables[hw_class_of(8000)],
			     *replies = &reading->tables[hw_class_of(1000)];
	double live_bytes = 0, dead_bytes = 0;

	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++) {
		live_bytes += sessions->live_bytes[age_class];
		dead_bytes += replies->dead_bytes[age_class];
	}
	cr_expect_eq(reading->recording.version, 3);
	cr_expect_eq(live_bytes, 2000 * 8000);
	cr_expect_eq(dead_bytes, 1800 * 1000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_READING_COUNT], 7);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_PROCESS_COUNT], 6);
	cr_expect_eq(gauges[HW_GAUGE_IO_WRITTEN], 2014209);
	cr_expect_eq(gauges[HW_GAUGE_IO_STORAGE], 61440);

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_text(verdict, "ended", "exit");
	expect_text(verdict, "findings.0.sites.0.function", "session_new");
	cr_expect_str_empty(sh("\"$HEAPWHY\" timeline app.hw").err);
}
