/* Weeks and months of a service's life, forged in a moment. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "stats/format/poisson.h"
#include "tests/support/forge.h"
#include "tests/support/shell.h"
#include "tests/support/study.h"
#include "tools/recorder/output.h"

#define HOUR 3600.0
#define DAY (24 * HOUR)

enum {
	BASELINE,
	SESSIONS,
	SUSPECT,
	SITES
};

/* The suspect site's bytes at a time. */
typedef double history(double seconds);

static struct forge forge;
static struct forge_site sites[SITES];
static struct byte_buffer file;
static struct study *study;

static void release(void)
{
	if (study)
		study_free(study);
	free(file.bytes);
}

TestSuite(long_runs, .fini = release);

static void begin(hw_sink *sink, void *context)
{
	forge_begin(&forge, sites, sink, context);
	for (int site = 0; site < SITES; site++)
		forge_add_site(&forge, 128 << site);
}

/* 2 GiB of baseline, and sessions that follow a noisy daily cycle with quiet weekends. */
static void live_through(double seconds, history *suspect)
{
	static uint64_t random = 7;
	double weekend = fmod(seconds, 7 * DAY) > 5 * DAY ? 0.6 : 1;
	double load = (0.55 - 0.45 * cos(2 * M_PI * seconds / DAY)) * weekend *
		      (0.95 + 0.1 * hw_uniform(&random));

	forge_hold(&forge, BASELINE, 2048 * MIB * fmin(seconds / 600, 1), 0);
	forge_hold(&forge, SESSIONS, 1024 * MIB * load, 100000);
	forge_hold(&forge, SUSPECT, suspect(seconds), 0);
	forge_snapshot(&forge, seconds);
}

static const struct hw_verdict *conclude(double limit_bytes)
{
	forge_end(&forge);
	study = study_open(file.bytes, file.count, limit_bytes);
	cr_assert(study);
	return &study->verdict;
}

static const struct hw_verdict *judge_week(history *suspect, double days, double limit_bytes)
{
	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= days * 24 * 60; minute++)
		live_through(60.0 * minute, suspect);
	return conclude(limit_bytes);
}

static void expect_first(const struct hw_verdict *verdict, enum hw_cause cause, size_t site)
{
	cr_assert_eq(verdict->cause, cause, "%s: %s", hw_cause_names[verdict->cause],
		     STUDY_SUMMARY(study));
	cr_expect_eq(study_offset(study, verdict->findings[0].sites), FORGE_OFFSET(site));
}

static double nothing(double seconds)
{
	return 0 * seconds;
}

static double slow_leak(double seconds)
{
	return MIB * seconds / HOUR;
}

static double leak_since_deploy(double seconds)
{
	return 40 * MIB * fmax(seconds - 4 * DAY, 0) / HOUR;
}

static double table_added_by_deploy(double seconds)
{
	return 900 * MIB * fmin(fmax(seconds - 3 * DAY, 0) / HOUR, 1);
}

Test(long_runs, a_daily_cycle_that_ends_at_noon_is_workload)
{
	const struct hw_verdict *verdict = judge_week(nothing, 7.5, 0);

	expect_first(verdict, HW_WORKLOAD, SESSIONS);
	cr_expect_eq(verdict->shape, HW_WAVES);
	cr_expect_not(hw_verdict_gates(verdict) & 1u << HW_LEAK);
}

Test(long_runs, a_mebibyte_an_hour_shows_beneath_a_daily_gibibyte)
{
	const struct hw_verdict *verdict = judge_week(slow_leak, 7.5, 0);

	expect_first(verdict, HW_LEAK, SUSPECT);
	cr_expect_float_eq(verdict->findings[0].bytes_per_second * HOUR, MIB, MIB / 20);
	cr_expect_eq(verdict->confidence, HW_HIGH);
}

Test(long_runs, a_leak_that_came_with_a_deploy_has_its_own_rate_and_time_left)
{
	const struct hw_verdict *verdict = judge_week(leak_since_deploy, 7, 8192 * MIB);

	expect_first(verdict, HW_LEAK, SUSPECT);
	cr_expect_float_eq(verdict->findings[0].bytes_per_second * HOUR, 40 * MIB, 3 * MIB);
	cr_expect_float_eq(verdict->limit.headroom_bytes,
			   8192 * MIB - (double)verdict->end->rss_bytes, 1);
	cr_expect_float_eq(verdict->limit.seconds_left / HOUR,
			   verdict->limit.headroom_bytes / (40 * MIB), 8);
}

Test(long_runs, one_step_at_a_deploy_is_no_leak)
{
	const struct hw_verdict *verdict = judge_week(table_added_by_deploy, 7, 8192 * MIB);

	expect_first(verdict, HW_CACHE, SUSPECT);
	cr_expect_not(hw_verdict_gates(verdict) & 1u << HW_LEAK);
	cr_expect_lt(verdict->limit.seconds_left, 0);
}

#define WEEK_MINUTES (7 * 24 * 60)

/*
 * One call makes every session, on a daily cycle that peaks at 1 GiB, beside 2 GiB of baseline.
 * Each lasts an hour, but for what leaks. The load grows by `growth` times over the week.
 */
static const struct hw_verdict *judge_sessions(double leak_per_hour, double growth)
{
	static double made[WEEK_MINUTES + 1];
	struct hw_ages ages = { .seconds = 60.0 * WEEK_MINUTES };
	double live = 0;

	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= WEEK_MINUTES; minute++) {
		double ended = minute >= 60 ? made[minute - 60] : 0;
		unsigned age_class =
			hw_age_class_of((WEEK_MINUTES - minute) * INT64_C(60000000000));

		made[minute] = 1024 * MIB / 60 * (1 + growth * minute / WEEK_MINUTES) *
			       (0.6 - 0.4 * cos(2 * M_PI * minute / (24 * 60)));
		live += made[minute] + leak_per_hour / 60 - ended;
		ages.live_bytes[age_class] +=
			(float)(leak_per_hour / 60 +
				(minute > WEEK_MINUTES - 60 ? made[minute] : 0));
		ages.dead_bytes[hw_age_class_of(INT64_C(3600000000000))] += (float)ended;
		forge_hold(&forge, BASELINE, 2048 * MIB, 0);
		forge_hold(&forge, SESSIONS, live, (uint64_t)fmin(ended, made[minute]) / 256);
		if (minute == WEEK_MINUTES)
			forge_ages(&forge, SESSIONS, &ages, 1 << 19);
		forge_snapshot(&forge, 60.0 * minute);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	return &study->verdict;
}

Test(long_runs, two_mebibytes_an_hour_show_at_the_very_call_that_swings_by_a_gibibyte)
{
	const struct hw_verdict *verdict = judge_sessions(2 * MIB, 0);

	expect_first(verdict, HW_LEAK, SESSIONS);
	cr_expect_eq(verdict->findings->kind, HW_NEVER_FREED);
	cr_expect_float_eq(verdict->findings->bytes_per_second * HOUR, 2 * MIB, 0.4 * MIB);
}

Test(long_runs, a_load_that_triples_in_a_week_is_no_leak)
{
	const struct hw_verdict *verdict = judge_sessions(0, 2);

	expect_first(verdict, HW_WORKLOAD, SESSIONS);
	cr_expect_not(hw_verdict_gates(verdict) & 1u << HW_LEAK);
}

static double leak_in_the_last_hours(double seconds)
{
	return 100 * MIB * fmax(seconds - 7 * DAY + 3 * HOUR, 0) / HOUR;
}

Test(long_runs, a_leak_that_began_three_hours_ago_shows_after_a_week)
{
	const struct hw_verdict *verdict = judge_week(leak_in_the_last_hours, 7, 0);

	expect_first(verdict, HW_LEAK, SUSPECT);
	cr_expect_float_eq(verdict->findings->bytes_per_second * HOUR, 100 * MIB, 10 * MIB);
}

#define SPIKE_SECONDS (9 * DAY)

static double leak_with_one_spike(double seconds)
{
	return slow_leak(seconds) + (seconds == SPIKE_SECONDS ? 4096 * MIB : 0);
}

/* Through the recorder's own file handling, on a real file. */
Test(long_runs, a_month_stays_under_max_size_and_keeps_its_start_its_peak_and_its_verdict,
     .init = scratch_enter, .fini = scratch_leave)
{
	static struct hw_output output;
	static const struct hw_charter charter = { .pattern = "./month.hw" };
	struct hw_store store;
	struct stat status;

	cr_assert(hw_store_open(&store, &charter, 1 << 20) == 0 &&
		  hw_output_open(&output, &store, "month.hw", NULL, 256 << 10));
	begin(output.encoder.sink, &output);
	output.catalogue.bucket_count = SITES;
	for (int minute = 0; minute <= 30 * 24 * 60; minute++) {
		live_through(60.0 * minute, leak_with_one_spike);
		hw_encoder_flush(&forge.encoder);
		output.snapshots++;
		output.last_us = 60000000 * (uint64_t)minute;
		hw_output_tend(&output);
		cr_assert(stat("month.hw", &status) == 0 && status.st_size <= 256 << 10);
	}
	cr_assert_eq(forge_end(&forge), 0);
	hw_output_close(&output, true);
	cr_expect_str_eq(sh_ok("ls -A"), "month.hw\n");

	FILE *stream = fopen("month.hw", "rb");
	file.bytes = malloc(256 << 10);
	study = study_open(file.bytes, fread(file.bytes, 1, 256 << 10, stream), 0);
	fclose(stream);
	cr_assert(study && study->recording.ending == HW_ENDED_EXIT);
	cr_expect(study->recording.snapshot_seconds[0] == 0 &&
		  study->recording.snapshot_seconds[1] <= 120);
	cr_expect_eq(study->verdict.peak.seconds, SPIKE_SECONDS);
	cr_expect_eq(study->profile.peak_snapshot->rss_bytes, study->verdict.peak.rss_bytes);
	cr_expect_eq(study_offset(study, study->verdict.peak.sites), FORGE_OFFSET(SUSPECT));
	expect_first(&study->verdict, HW_LEAK, SUSPECT);
	cr_expect_float_eq(study->verdict.findings[0].bytes_per_second * HOUR, MIB, MIB / 10);
}

/* An hour in which the suspect's curve bends. `missed` of what it lost is in the exact total. */
static const struct hw_verdict *judge_bend(double missed)
{
	uint64_t unsampled_blocks = 0;

	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= 60; minute++) {
		double lost = 0.55 * MIB * fmax(minute - 46, 0);
		uint64_t blocks = (uint64_t)(missed * lost) / (128 << SUSPECT);

		forge_hold(&forge, SUSPECT, MIB * minute - lost, 0);
		forge.blocks[sites[SUSPECT].size_class] += blocks - unsampled_blocks;
		unsampled_blocks = blocks;
		forge_snapshot(&forge, 60.0 * minute);
	}
	return conclude(0);
}

Test(long_runs, a_bend_that_the_total_shares_is_a_cache)
{
	expect_first(judge_bend(0), HW_CACHE, SUSPECT);
}

Test(long_runs, a_bend_in_the_samples_alone_is_no_cache)
{
	const struct hw_verdict *verdict = judge_bend(1);

	expect_first(verdict, HW_LEAK, SUSPECT);
	cr_expect_null(hw_verdict_finding(verdict, HW_CACHE));
}

static const struct hw_verdict *judge_at(history *suspect, const double *gaps, size_t count)
{
	double seconds = 0;

	begin(append_to_buffer, &file);
	for (size_t snapshot = 0; snapshot < count; snapshot++) {
		forge_hold(&forge, SUSPECT, suspect(seconds), 0);
		forge_snapshot(&forge, seconds);
		seconds += gaps[snapshot];
	}
	return conclude(0);
}

static double plateau_with_a_late_dip(double seconds)
{
	return MIB * (fabs(seconds - 6.7) < 0.05 ? 30.5 : 11 * fmin(seconds, 3.05));
}

Test(long_runs, a_dip_at_the_end_does_not_hide_a_plateau)
{
	double gaps[69];

	for (size_t i = 0; i < 69; i++)
		gaps[i] = 0.1;
	expect_first(judge_at(plateau_with_a_late_dip, gaps, 69), HW_CACHE, SUSPECT);
}

static double teeth(double seconds)
{
	return MIB * (20 + 2.5 * fmod(seconds, 13.7));
}

Test(long_runs, troughs_that_late_snapshots_miss_are_no_leak)
{
	double gaps[57];

	for (size_t i = 0; i < 57; i++)
		gaps[i] = i < 53 ? 1 : 4.6;
	gaps[0] = 0.7;
	cr_expect_null(hw_verdict_finding(judge_at(teeth, gaps, 57), HW_LEAK));
}

/* An hour in which the suspect keeps 1 MiB a minute until the fortieth. All else is by the minute.
 */
struct slackening {
	double cpu_seconds[2], frees[2], operations[2]; /* before then, and after */
	int last_minute;
	double stir_bytes; /* what the suspect takes in that minute */
};

static const struct hw_verdict *judge_slackening(struct slackening life)
{
	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= life.last_minute; minute++) {
		bool after = minute > 40;

		forge.gauges[HW_GAUGE_CPU_US] += (uint64_t)(1e6 * life.cpu_seconds[after]);
		forge.gauges[HW_GAUGE_OPERATION_COUNT] += (uint64_t)life.operations[after];
		forge_hold(&forge, SESSIONS, MIB, (uint64_t)life.frees[after]);
		forge_hold(&forge, SUSPECT,
			   MIB * fmin(minute, 40) + (minute == life.last_minute) * life.stir_bytes,
			   0);
		forge_snapshot(&forge, 60.0 * minute);
	}
	return conclude(0);
}

Test(long_runs, polling_is_no_work_where_operations_are_counted)
{
	expect_first(judge_slackening((struct slackening){ .cpu_seconds = { 4, 3 },
							   .operations = { 1000, 0 },
							   .last_minute = 70 }),
		     HW_LEAK, SUSPECT);
}

Test(long_runs, cpu_time_alone_makes_no_sure_cache)
{
	const struct hw_verdict *verdict = judge_slackening((struct slackening){
		.cpu_seconds = { 4, 3 }, .frees = { 5000, 0 }, .last_minute = 70 });

	expect_first(verdict, HW_CACHE, SUSPECT);
	cr_expect_eq(verdict->confidence, HW_MEDIUM);
}

Test(long_runs, work_that_goes_on_at_its_pace_makes_a_sure_cache)
{
	const struct hw_verdict *verdict = judge_slackening((struct slackening){
		.cpu_seconds = { 4, 3 }, .frees = { 5000, 5000 }, .last_minute = 70 });

	expect_first(verdict, HW_CACHE, SUSPECT);
	cr_expect_eq(verdict->confidence, HW_HIGH);
}

Test(long_runs, a_few_frees_that_go_on_after_a_table_is_full_show_work)
{
	expect_first(judge_slackening((struct slackening){
			     .cpu_seconds = { 50, 5 }, .frees = { 20, 20 }, .last_minute = 52 }),
		     HW_CACHE, SUSPECT);
}

Test(long_runs, a_stir_after_a_long_rest_leaves_a_leak_its_rate)
{
	const struct hw_verdict *verdict = judge_slackening((struct slackening){
		.frees = { 5000, 0 }, .last_minute = 100, .stir_bytes = 0.8 * MIB });

	expect_first(verdict, HW_LEAK, SUSPECT);
	cr_expect_float_eq(verdict->findings->bytes_per_second * 60, MIB, MIB / 10);
}

/* Beside a cache that is full after 20 minutes, the suspect takes 1 MiB every ten. */
static const struct hw_finding *leak_beside_a_cache(bool is_rebuilt)
{
	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= 60; minute++) {
		double bytes = MIB * floor((minute + 5) / 10.0);

		forge_hold(&forge, SESSIONS, 3 * MIB * fmin(minute, 20), 1000);
		forge_hold(&forge, SUSPECT, bytes,
			   is_rebuilt && minute % 10 == 5 ? (uint64_t)MIB / 2 / (128 << SUSPECT)
							  : 0);
		forge_snapshot(&forge, 60.0 * minute);
	}
	return hw_verdict_finding(conclude(0), HW_LEAK);
}

Test(long_runs, a_caches_index_is_no_leak)
{
	cr_expect_null(leak_beside_a_cache(true));
}

Test(long_runs, small_steps_that_are_never_freed_are_a_leak_beside_a_cache)
{
	cr_expect_not_null(leak_beside_a_cache(false));
}
