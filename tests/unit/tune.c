/* The experiment, on programs that are only numbers and noise. */
#include <criterion/criterion.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/words/tune.h"

static struct hw_experiment experiment;
static unsigned short seed[3] = { 1, 2, 3 };

static double normal(void)
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static void begin(size_t runs, const char *current)
{
	struct hw_conf conf;

	memset(&experiment, 0, sizeof experiment);
	hw_conf_read(&conf, current);
	hw_experiment_begin(&experiment, runs, &conf);
	experiment.is_on_jemalloc = true;
}

static void add(enum hw_trial_family family, const char *settings)
{
	cr_assert(hw_experiment_add(&experiment, HW_ON_JEMALLOC, family, settings));
}

static void add_sixteen(void)
{
	char settings[32];

	for (int i = 0; i < HW_MAX_USER_TRIALS; i++) {
		snprintf(settings, sizeof settings, "narenas:%d", i + 1);
		add(HW_FAMILY_USER, settings);
	}
}

/* It changes a run of 100 MiB, with a peak of 200, and 10 s of CPU time. */
typedef void program(const char *conf, struct hw_trial_run *run);

/* The winner's settings, or "none". */
static const char *conclude(program *behave)
{
	for (struct hw_trial *trial; (trial = hw_experiment_next(&experiment));) {
		struct hw_trial_run run = { .status = HW_TRIAL_OK,
					    .figures = { 100 * HW_MIB, 200 * HW_MIB, 10, 10,
							 NAN } };

		behave(trial->allocator == HW_ON_JEMALLOC || *trial->conf.text ? trial->conf.text
		       : trial->allocator == HW_ON_OWN                         ? ""
									       : trial->name.text,
		       &run);
		hw_trial_record(trial, &run);
	}
	return experiment.contests->best ? experiment.contests->best->conf.text : "none";
}

static void scattered(const char *conf, struct hw_trial_run *run)
{
	(void)conf;
	run->figures[HW_STEADY_RSS] += 15 * HW_MIB * normal();
	run->figures[HW_PEAK_RSS] += 30 * HW_MIB * normal();
}

static void one_of_two_sizes(const char *conf, struct hw_trial_run *run)
{
	(void)conf;
	run->figures[HW_STEADY_RSS] /= erand48(seed) < 0.5 ? 2 : 1;
}

static int count_wins(program *behave, size_t runs, int experiments)
{
	int wins = 0;

	for (int i = 0; i < experiments; i++) {
		begin(runs, "");
		add_sixteen();
		wins += strcmp(conclude(behave), "none") != 0;
	}
	return wins;
}

Test(tune, the_best_of_many_equal_settings_seldom_wins)
{
	for (size_t runs = 1; runs <= 5; runs += 2) {
		cr_expect_leq(count_wins(scattered, runs, 300), 9, "of 300, with %zu runs", runs);
		cr_expect_leq(count_wins(one_of_two_sizes, runs, 300), 9, "of 300, with %zu runs",
			      runs);
	}
}

static void one_saves_a_third(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_STEADY_RSS] *=
		(strcmp(conf, "narenas:7") == 0 ? 0.67 : 1) + 0.05 * normal();
}

Test(tune, a_real_saving_is_found_in_the_noise)
{
	int found = 0;

	for (int i = 0; i < 100; i++) {
		begin(3, "");
		add_sixteen();
		found += strcmp(conclude(one_saves_a_third), "narenas:7") == 0;
	}
	cr_expect_geq(found, 97);
}

static void saves_but_crashes_later(const char *conf, struct hw_trial_run *run)
{
	static int runs;

	run->figures[HW_STEADY_RSS] /= strstr(conf, "tcache") ? 10 : *conf ? 2 : 1;
	if (strstr(conf, "tcache") && ++runs == 5)
		run->status = HW_TRIAL_CRASHED;
}

Test(tune, a_setting_that_crashes_once_gives_way_to_the_next)
{
	begin(3, "");
	add(HW_FAMILY_USER, "tcache:false");
	add(HW_FAMILY_USER, "narenas:1");
	cr_expect_str_eq(conclude(saves_but_crashes_later), "narenas:1");
}

static void thread_sometimes_sleeps(const char *conf, struct hw_trial_run *run)
{
	bool purges = strstr(conf, "ms:0") || (*conf && erand48(seed) < 0.6);

	run->figures[HW_STEADY_RSS] /= purges ? 8 : 1;
}

Test(tune, settings_that_often_fail_to_purge_do_not_hide_one_that_always_does)
{
	int steady = 0;

	for (int i = 0; i < 100; i++) {
		begin(3, "");
		hw_experiment_propose(&experiment);
		const char *winner = conclude(thread_sometimes_sleeps);
		cr_assert_str_neq(winner, "none");
		steady += strstr(winner, "ms:0") != NULL;
	}
	cr_expect_geq(steady, 80);
}

static void needs_both(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_STEADY_RSS] /= strstr(conf, "tcache:false") && strstr(conf, "ms:0") ? 4 : 1;
}

Test(tune, settings_that_help_only_together_are_combined_on_the_users_own)
{
	begin(3, "prof:true,dirty_decay_ms:-1");
	add(HW_FAMILY_DECAY, "dirty_decay_ms:0");
	add(HW_FAMILY_THREAD_CACHE, "tcache:false");
	cr_expect_str_eq(conclude(needs_both), "prof:true,dirty_decay_ms:0,tcache:false");
}

static void leanest_is_slow(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_STEADY_RSS] *= strstr(conf, "ms:0") ? 0.2 : *conf ? 0.35 : 1;
	run->figures[HW_CPU_TIME] *= strstr(conf, "ms:0") ? 3 : 1;
}

Test(tune, a_little_more_memory_is_preferred_to_much_more_cpu_time)
{
	static struct hw_tune_words words;

	begin(3, "");
	add(HW_FAMILY_DECAY, "dirty_decay_ms:0");
	add(HW_FAMILY_DECAY, "background_thread:true");
	cr_expect_str_eq(conclude(leanest_is_slow), "background_thread:true");
	hw_tune_tell(&words, &experiment,
		     &(struct hw_tune_conditions){ .libraries[HW_ON_JEMALLOC] = "libjemalloc.so" });
	cr_expect_str_eq(words.tradeoff.text[words.tradeoff.count - 1],
			 "dirty_decay_ms:0 goes further, to 20.0 MiB of steady RSS, with 30.0 s of "
			 "CPU time.");
}

static void glibc_strands(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_STEADY_RSS] *= strstr(conf, "mimalloc")      ? 0.1
				       : strstr(conf, "ARENA_MAX:1") ? 0.3
								     : 1;
}

Test(tune, the_best_with_no_new_library_stands_beside_the_best_of_all)
{
	static struct hw_tune_words words;

	begin(1, "");
	experiment.is_on_jemalloc = false;
	experiment.native_evidence = (struct hw_tune_evidence){ .known = true,
								.allocator = HW_ALLOCATOR_GLIBC,
								.rss_bytes = 100 * HW_MIB,
								.freed_page_bytes = 80 * HW_MIB,
								.arenas = 16 };
	hw_experiment_propose(&experiment);
	hw_experiment_add(&experiment, HW_ON_MIMALLOC, HW_FAMILY_LIBRARY, "");
	cr_expect_str_eq(conclude(glibc_strands), "none");
	hw_tune_tell(&words, &experiment, &(struct hw_tune_conditions){ .never_listened = false });
	cr_expect_str_eq(words.summary,
			 "mimalloc cuts steady RSS to 10.0 MiB, from 100 MiB on the program's own "
			 "allocator. With no other allocator, MALLOC_ARENA_MAX=1 gives 30.0 MiB.");
}

static void leaner_with_a_higher_peak(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_STEADY_RSS] *= *conf ? 0.1 : 1;
	run->figures[HW_PEAK_RSS] *= *conf ? 1.5 : 1;
}

Test(tune, a_large_saving_that_does_not_win_is_not_called_no_help)
{
	static struct hw_tune_words words;

	begin(1, "");
	hw_experiment_add(&experiment, HW_ON_TCMALLOC, HW_FAMILY_LIBRARY, "");
	conclude(leaner_with_a_higher_peak);
	hw_tune_tell(&words, &experiment, &(struct hw_tune_conditions){ .never_listened = false });
	cr_expect(strstr(words.summary, "tcmalloc") && !strstr(words.summary, "not help"), "%s",
		  words.summary);
}

static void lowers_the_peak(const char *conf, struct hw_trial_run *run)
{
	run->figures[HW_PEAK_RSS] *= *conf ? 0.6 : 1;
}

Test(tune, a_lower_peak_is_a_saving_too)
{
	begin(3, "");
	add(HW_FAMILY_USER, "narenas:1");
	cr_expect_str_eq(conclude(lowers_the_peak), "narenas:1");
	cr_expect_eq(experiment.contests->goal, HW_PEAK_RSS);
}

Test(tune, slowing_a_leak_down_is_no_saving)
{
	begin(3, "");
	experiment.jemalloc_evidence = (struct hw_tune_evidence){ .known = true,
								  .leaks = true,
								  .rss_bytes = 100 * HW_MIB,
								  .freed_page_bytes = 4 * HW_MIB };
	hw_experiment_propose(&experiment);
	cr_expect_str_eq(conclude(leanest_is_slow), "none");
}

Test(tune, candidates_follow_the_ledger)
{
	begin(3, "");
	experiment.jemalloc_evidence = (struct hw_tune_evidence){ .known = true,
								  .rss_bytes = 100 * HW_MIB,
								  .arenas = 8,
								  .pad_bytes = 20 * HW_MIB,
								  .huge_page_bytes = 30 * HW_MIB };
	hw_experiment_propose(&experiment);
	cr_assert_eq(experiment.trial_count, 5);
	cr_expect_str_eq(experiment.trials[3].conf.text, "cache_oblivious:false");
	cr_expect_str_eq(experiment.trials[4].conf.text, "thp:never,metadata_thp:disabled");
}

Test(tune, rounds_go_forwards_and_backwards)
{
	const struct hw_trial_run run = { .status = HW_TRIAL_OK };
	char order[16] = "", *end = order;

	begin(3, "");
	add(HW_FAMILY_USER, "tcache:false");
	for (struct hw_trial *trial; (trial = hw_experiment_next(&experiment));) {
		*end++ = trial->name.text[0];
		hw_trial_record(trial, &run);
	}
	cr_expect_str_eq(order, "nbttbnnbt");
}

Test(tune, steady_rss_weighs_time_and_not_readings)
{
	const struct hw_rss_reading readings[] = { { 0, 1 },    { 1, 500 },  { 5, 80 },
						   { 9.7, 30 }, { 9.8, 20 }, { 9.9, 10 } };

	cr_expect_eq(hw_steady_rss(readings, 6, 10), 80);
	cr_expect_eq(hw_steady_rss(readings, 6, 4), 500);
}

Test(tune, a_late_reading_does_not_hide_the_gap_before_it)
{
	const struct hw_rss_reading readings[] = { { 1, 2 }, { 9, 60 }, { 10, 60 }, { 12, 60 } };

	cr_expect_eq(hw_steady_rss_gap(readings, 4, 10), 8);
	cr_expect_eq(hw_steady_rss_gap(readings, 4, 13), 2);
	cr_expect_eq(hw_steady_rss_gap(readings, 4, 20), 8);
	cr_expect_eq(hw_steady_rss_gap(readings, 0, 3), 3);
}

Test(tune, settings_are_read_as_people_type_them)
{
	static const char *const typed[] = {
		"narenas:2,tcache:false", " narenas: 2, tcache : false, ", "narenas=2,tcache=false",
		"export MALLOC_CONF=\"narenas:2,tcache:false\"", "narenas:9,narenas:2,tcache:false"
	};
	struct hw_conf conf;

	for (size_t i = 0; i < sizeof typed / sizeof *typed; i++) {
		cr_expect_eq(hw_conf_read(&conf, typed[i]), 0);
		cr_expect_str_eq(conf.text, typed[0]);
	}
	cr_expect_eq(hw_conf_read(&conf, "narenas"), -EINVAL);
	cr_expect_eq(hw_conf_read(&conf, "export MALLOC_ARENA_MAX=2 GLIBC_TUNABLES='a.b=1:a.c=2'"),
		     0);
	cr_expect_str_eq(conf.text, "MALLOC_ARENA_MAX:2,GLIBC_TUNABLES:a.b=1:a.c=2");
	cr_expect(hw_conf_is_glibcs(&conf));
}
