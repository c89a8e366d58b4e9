/* Weeks and months of a service's life, forged in a moment. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "alloc/base/state.h"
#include "alloc/recorder/output.h"
#include "alloc/recorder/role.h"
#include "alloc/sampling/poisson.h"
#include "tests/support/forge.h"
#include "tests/support/shell.h"
#include "tests/support/study.h"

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

static const struct hw_verdict *judge_week(history *suspect, double days, double limit_bytes)
{
	begin(append_to_buffer, &file);
	for (int minute = 0; minute <= days * 24 * 60; minute++)
		live_through(60.0 * minute, suspect);
	forge_end(&forge);
	study = study_open(file.bytes, file.count, limit_bytes);
	cr_assert(study);
	return &study->verdict;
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

#define SPIKE_SECONDS (9 * DAY)

static double leak_with_one_spike(double seconds)
{
	return slow_leak(seconds) + (seconds == SPIKE_SECONDS ? 4096 * MIB : 0);
}

/* Through the library's own file handling, on a real file. */
Test(long_runs, a_month_stays_under_max_size_and_keeps_its_start_its_peak_and_its_verdict,
     .init = scratch_enter, .fini = scratch_leave)
{
	static struct hw_output output;
	struct stat status;

	hw_settings_parse(&hw_settings, "max_size:256K");
	hw_tracking = true;
	cr_assert(hw_output_resolve(hw_role.pattern, "month.hw", "") == 0 &&
		  hw_output_open(&output));
	begin(hw_output_append, &output);
	output.bucket_count = SITES;
	for (int minute = 0; minute <= 30 * 24 * 60; minute++) {
		live_through(60.0 * minute, leak_with_one_spike);
		hw_encoder_flush(&forge.encoder);
		output.snapshots++;
		output.last_us = 60000000 * (uint64_t)minute;
		hw_output_tend(&output);
		cr_assert(stat("month.hw", &status) == 0 && status.st_size <= 256 << 10);
	}
	cr_assert_eq(forge_end(&forge), 0);
	hw_output_leave(&output);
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
