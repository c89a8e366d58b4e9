/* The verdict on a collected heap, where one site loads data and another may leak. */
#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/forge.h"
#include "tests/support/study.h"

#define RUN_SECONDS 30
#define LIMIT_MIB 2000

enum {
	LOADER,
	HANDLER,
	SITES
};

struct script {
	double load_seconds, load_mib;
	double mib_per_second; /* from the end of the load on */
	int leaker;
	int last_collection_second; /* until which there is one every 3 s */
	int first_collection_second;
	double nursery_mib;
	double minor_seconds; /* in which the leaker's garbage fills the nursery; 0 if it makes none
			       */
	double sample_mib;    /* 0 if every object is counted */
	double missed_share;  /* of the objects, by the samples */
};

static struct forge forge;
static struct byte_buffer file;
static struct study *study;

static void release(void)
{
	if (study)
		study_free(study);
	free(file.bytes);
	study = NULL;
	file = (struct byte_buffer){ 0 };
}

TestSuite(managed_heap, .fini = release);

#define BUFFERS (1 + SITES) /* a bucket that a test may add */

/* Their buckets follow that of one site of malloc's. */
static void add_script_sites(void)
{
	static struct forge_site sites[BUFFERS + 1];
	struct hw_encoder *encoder = &forge.encoder;
	struct hw_recording recording;

	forge_begin(&forge, sites, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	hw_encoder_flush(encoder);
	hw_recording_parse(&recording, file.bytes, file.count);
	hw_encode_module(encoder, &(struct hw_module_identity){ .path = "app.js", .named = true });
	for (uint32_t site = 0; site < SITES; site++) {
		uint32_t frame = (uint32_t)recording.frame_count + site;

		hw_encode_numbers(encoder, HW_RECORD_FRAME, (uint64_t[]){ 1, site, 0 }, 3);
		hw_encode_numbers(encoder, HW_RECORD_STACK, (uint64_t[]){ 0, frame }, 2);
		hw_encode_numbers(
			encoder, HW_RECORD_BUCKET,
			(uint64_t[]){ recording.stack_count + site, 0, 0, HW_MEMORY_MANAGED }, 4);
	}
	hw_recording_free(&recording);
}

static void count_objects(uint32_t site, double mib, double sample_mib)
{
	const uint64_t counts[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = (uint64_t)(HW_MIB * mib),
		[HW_COUNT_DEVIATION_BYTES] = (uint64_t)(HW_MIB * sqrt(mib * sample_mib)),
	};

	hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1 + site, counts);
}

static const struct hw_verdict *conclude(void)
{
	forge_end(&forge);
	study = study_open(file.bytes, file.count, 0);
	return &study->verdict;
}

static const struct hw_verdict *judge(struct script script)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_LIMIT] = LIMIT_MIB << 20;
	gauges[HW_GAUGE_MANAGED_NEW_SPACE] = (uint64_t)(HW_MIB * script.nursery_mib);
	for (int tenth = 0; tenth <= 10 * RUN_SECONDS; tenth++) {
		double seconds = tenth / 10.0;
		double mib[SITES] = { script.load_mib * fmin(seconds / script.load_seconds, 1) };

		mib[script.leaker] +=
			script.mib_per_second * fmax(seconds - script.load_seconds, 0);
		bool collects = tenth % 30 == 0 && seconds >= script.first_collection_second &&
				seconds <= script.last_collection_second;
		if (script.minor_seconds > 0) {
			double cycles, young_mib = script.nursery_mib *
						   modf(seconds / script.minor_seconds, &cycles) *
						   !collects;

			gauges[HW_GAUGE_MANAGED_MINOR_COUNT] = (uint64_t)cycles;
			gauges[HW_GAUGE_MANAGED_NEW_SPACE] = (uint64_t)(HW_MIB * young_mib);
			mib[script.leaker] += young_mib;
		}
		for (uint32_t site = 0; site < SITES; site++)
			count_objects(site, mib[site] * (1 - script.missed_share),
				      script.sample_mib);
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
			gauges[HW_GAUGE_MANAGED_ALLOCATED] = gauges[HW_GAUGE_OTHER_ANONYMOUS] =
				(uint64_t)(HW_MIB * (mib[LOADER] + mib[HANDLER]));
		if (collects) {
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT]++;
			gauges[HW_GAUGE_MANAGED_RETAINED] = gauges[HW_GAUGE_MANAGED_USED];
		}
		forge_snapshot(&forge, seconds);
	}
	return conclude();
}

static void expect_finding(enum hw_cause cause, uint64_t site, double mib)
{
	const struct hw_finding *finding = hw_verdict_finding(&study->verdict, cause);

	cr_assert(finding && finding->site_count == 1);
	cr_expect_eq(study_offset(study, finding->sites), site);
	cr_expect_float_eq(finding->bytes / HW_MIB, mib, mib / 4);
}

Test(managed_heap, a_long_load_does_not_hide_the_leak_after_it)
{
	judge((struct script){ .load_seconds = 12,
			       .load_mib = 200,
			       .mib_per_second = 2,
			       .leaker = HANDLER,
			       .last_collection_second = RUN_SECONDS });
	expect_finding(HW_LEAK, HANDLER, 36);
	expect_finding(HW_CACHE, LOADER, 150);
	cr_expect_float_eq(study->verdict.managed.seconds_left, (LIMIT_MIB - 236) / 2.0, 50);
}

Test(managed_heap, the_young_generations_room_is_no_time_left)
{
	judge((struct script){ .mib_per_second = 2,
			       .nursery_mib = 100,
			       .leaker = HANDLER,
			       .last_collection_second = RUN_SECONDS });
	cr_expect_float_eq(study->verdict.managed.seconds_left,
			   (LIMIT_MIB - 3 * 128 - study->verdict.managed.used_bytes / HW_MIB) / 2,
			   50);
}

Test(managed_heap, a_heap_that_swings_between_censuses_leaves_nothing_unexplained)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	for (int second = 0; second < 20; second++) {
		/* Its own figure is a second late. */
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = second % 2 ? 150 << 20 : 50 << 20;
		gauges[HW_GAUGE_MANAGED_RESIDENT] = second % 2 ? 50 << 20 : 150 << 20;
		forge.skips_census = second != 0 && second != 11;
		forge_snapshot(&forge, second);
	}
	conclude();
	for (size_t i = 0; i < study->timeline.count; i++)
		cr_expect_eq(study->timeline.snapshots[i].ledger[HW_UNEXPLAINED], 0, "at %zu s", i);
}

Test(managed_heap, a_full_nursery_does_not_hide_what_one_collection_kept)
{
	judge((struct script){ .load_seconds = 1,
			       .load_mib = 300,
			       .mib_per_second = 1,
			       .leaker = HANDLER,
			       .first_collection_second = 12,
			       .last_collection_second = 12,
			       .nursery_mib = 16,
			       .minor_seconds = 6.05 });
	cr_expect_eq(study->verdict.cause, HW_LEAK);
	cr_expect_eq(study_offset(study, study->verdict.findings->sites), HANDLER);
}

Test(managed_heap, minor_collections_between_snapshots_do_not_bend_a_steady_leak)
{
	for (int step = 0; step < 12; step++) {
		const struct hw_verdict *verdict =
			judge((struct script){ .load_seconds = 1,
					       .mib_per_second = 0.25,
					       .leaker = HANDLER,
					       .last_collection_second = RUN_SECONDS,
					       .nursery_mib = 16,
					       .minor_seconds = 0.0470 + 0.0005 * step });

		cr_expect_eq(verdict->cause, HW_LEAK, "step %d", step);
		cr_expect_float_eq(verdict->findings->bytes_per_second / HW_MIB, 0.25, 0.01,
				   "step %d", step);
		release();
	}
}

Test(managed_heap, a_leak_that_is_still_in_the_nursery_is_no_plateau)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	for (uint64_t tenth = 0; tenth <= 43; tenth++) {
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
			gauges[HW_GAUGE_OTHER_ANONYMOUS] = (10 + tenth) << 20;
		gauges[HW_GAUGE_MANAGED_NEW_SPACE] = (tenth > 35 ? tenth - 35 : tenth % 5) << 20;
		gauges[HW_GAUGE_MANAGED_MINOR_COUNT] += tenth == 43;
		if (tenth % 5 == 0 && tenth <= 35) {
			gauges[HW_GAUGE_MANAGED_RETAINED] = gauges[HW_GAUGE_MANAGED_USED];
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT]++;
		}
		forge_snapshot(&forge, (double)tenth / 10);
	}
	cr_expect_eq(conclude()->cause, HW_LEAK);
}

Test(managed_heap, what_floats_from_one_collection_of_a_large_heap_to_the_next_is_no_leak)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	for (uint64_t second = 0, used_mib = 400; second <= 40; second++, used_mib += 4) {
		if (second == 12 || second == 18) {
			used_mib = second == 12 ? 400 : 404;
			gauges[HW_GAUGE_MANAGED_RETAINED] =
				(used_mib << 20) - (second == 18 ? 1 << 19 : 0);
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT]++;
		}
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
			gauges[HW_GAUGE_OTHER_ANONYMOUS] = used_mib << 20;
		forge_snapshot(&forge, (double)second);
	}
	cr_expect_null(hw_verdict_finding(conclude(), HW_LEAK));
}

Test(managed_heap, a_site_that_kept_next_to_nothing_is_not_named)
{
	judge((struct script){ .load_seconds = 1,
			       .mib_per_second = 1,
			       .leaker = HANDLER,
			       .last_collection_second = RUN_SECONDS,
			       .missed_share = 0.99 });
	cr_expect_eq(study->verdict.cause, HW_LEAK);
	cr_expect_eq(study->verdict.findings->site_count, 0);
}

static void begin_jvm(uint64_t heap_mib)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	hw_encode_row(&forge.encoder, HW_TABLE_FACTS, HW_FACT_RUNTIME, &(uint64_t){ HW_JVM });
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_RESIDENT] = gauges[HW_GAUGE_OTHER_ANONYMOUS] = heap_mib << 20;
}

Test(managed_heap, the_old_garbage_of_a_jvm_is_no_workload)
{
	uint64_t *gauges = forge.gauges;

	begin_jvm(200);
	for (uint64_t second = 0; second <= 40; second++) {
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_SURVIVING] =
			(60 + second % 8 * 12) << 20;
		gauges[HW_GAUGE_MANAGED_MINOR_COUNT]++;
		forge_snapshot(&forge, (double)second);
	}
	cr_expect_eq(conclude()->cause, HW_HEALTHY);
}

Test(managed_heap, a_jvms_eden_is_no_workload_beside_its_compilers_bursts)
{
	uint64_t *gauges = forge.gauges;

	begin_jvm(200);
	gauges[HW_GAUGE_MANAGED_SURVIVING] = 4 << 20;
	for (uint64_t second = 0; second <= 120; second++) {
		gauges[HW_GAUGE_MANAGED_NEW_SPACE] = second % 12 * 13 << 20;
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_NEW_SPACE] + (4 << 20);
		gauges[HW_GAUGE_MANAGED_MINOR_COUNT] = second / 12;
		forge_hold(&forge, 0, (second % 30 < 10 ? 18 : 10) * HW_MIB, 0);
		forge_snapshot(&forge, (double)second);
	}
	cr_expect_eq(conclude()->cause, HW_HEALTHY);
}

Test(managed_heap, threads_pile_up_though_their_stacks_were_last_measured_long_ago)
{
	uint64_t *gauges = forge.gauges;

	begin_jvm(20);
	for (uint64_t second = 0; second <= 40; second++) {
		gauges[HW_GAUGE_THREAD_COUNT] = 20 + 30 * second;
		gauges[HW_GAUGE_STACKS] = (second < 28 ? second : 28) << 21;
		forge_snapshot(&forge, (double)second);
	}

	const struct hw_finding *stacks = conclude()->findings;
	cr_expect(stacks->kind == HW_THREAD_STACKS && stacks->growing);
}

struct jvm_run {
	double mib_per_second, wave_mib, rate_rise;
	int cycle;  /* in half seconds, from one collection of 100 MiB of old garbage to the next */
	int stride; /* in those, from one snapshot to the next */
};

static const struct hw_verdict *judge_jvm(struct jvm_run run)
{
	uint64_t *gauges = forge.gauges;

	release();
	begin_jvm(400);
	for (int step = 0; step <= 120 * run.stride; step++) {
		double now = step / 2.0, live_mib = 40 + run.mib_per_second * now +
						    (step / 20 % 2 ? run.wave_mib : 0);

		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_SURVIVING] =
			(uint64_t)(HW_MIB * (live_mib + step % run.cycle * 100.0 / run.cycle));
		gauges[HW_GAUGE_MANAGED_ALLOCATED] +=
			(uint64_t)(HW_MIB * (50 + run.rate_rise * now));
		gauges[HW_GAUGE_MANAGED_MINOR_COUNT]++;
		/* G1 frees what it has marked in the collections that follow. */
		gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] += step % run.cycle == run.cycle - 1;
		if (step % run.stride == 0)
			forge_snapshot(&forge, now);
	}
	return conclude();
}

/* It keeps so much a second, is collected every so many seconds, and is seen for 20. */
static const struct hw_verdict *judge_collected(double mib_per_second, int period, double start_mib,
						double limit_mib)
{
	uint64_t *gauges = forge.gauges;

	release();
	begin_jvm(200);
	gauges[HW_GAUGE_MANAGED_LIMIT] = (uint64_t)(HW_MIB * limit_mib);
	for (int step = 0; step <= 80; step++) {
		double live_mib = fmin(start_mib + mib_per_second * step / 4, limit_mib);

		gauges[HW_GAUGE_MANAGED_USED] =
			(uint64_t)(HW_MIB * (live_mib + step % (4 * period)));
		if (step > 0 && step % (4 * period) == 0) {
			gauges[HW_GAUGE_MANAGED_SURVIVING] = gauges[HW_GAUGE_MANAGED_USED];
			gauges[HW_GAUGE_MANAGED_MINOR_COUNT] += live_mib < limit_mib;
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] += live_mib >= limit_mib;
			if (live_mib >= limit_mib)
				gauges[HW_GAUGE_MANAGED_RETAINED] = gauges[HW_GAUGE_MANAGED_USED];
		}
		forge_snapshot(&forge, step / 4.0);
	}
	return conclude();
}

Test(managed_heap, a_jvm_that_is_seldom_collected_rules_out_no_more_than_it_saw)
{
	for (int period = 5; period <= 18; period++) {
		const struct hw_verdict *verdict = judge_collected(2, period, 5, 1000);

		cr_expect(verdict->cause == HW_LEAK || verdict->cause == HW_INCONCLUSIVE ||
				  (verdict->cause == HW_HEALTHY && verdict->confidence < HW_HIGH &&
				   verdict->least_leak_bytes_per_second > 2 * HW_MIB),
			  "every %d s: %s", period, hw_cause_names[verdict->cause]);
		cr_expect_eq(judge_collected(0, period, 20, 1000)->cause, HW_HEALTHY, "every %d s",
			     period);
	}
}

Test(managed_heap, a_jvm_whose_old_generation_is_full_has_not_levelled_off)
{
	cr_expect_eq(judge_collected(4, 1, 5, 50)->cause, HW_LEAK);
	cr_expect_float_eq(study->verdict.findings->bytes_per_second / HW_MIB, 4, 0.4);
	cr_expect_eq(study->verdict.managed.seconds_left, 0);
	cr_expect_eq(judge_collected(0, 1, 50, 50)->cause, HW_INCONCLUSIVE);
}

Test(managed_heap, a_jvm_with_old_garbage_is_judged_by_its_troughs)
{
	cr_expect_eq(judge_jvm((struct jvm_run){ 0, 0, 0, 10, 1 })->cause, HW_HEALTHY);
	cr_expect_eq(judge_jvm((struct jvm_run){ 0, 0, 4, 10, 1 })->cause, HW_HEALTHY);
	cr_expect_eq(judge_jvm((struct jvm_run){ 2, 0, 0, 10, 1 })->cause, HW_LEAK);
	cr_expect_float_eq(study->verdict.findings->bytes_per_second / HW_MIB, 2, 0.2);

	cr_expect_eq(judge_jvm((struct jvm_run){ 2, 0, 4, 10, 1 })->cause, HW_WORKLOAD,
		     "it rises with the allocations");
	cr_expect_eq(study->verdict.confidence, HW_LOW);
	cr_expect_eq(judge_jvm((struct jvm_run){ 0, 120, 0, 10, 1 })->cause, HW_WORKLOAD,
		     "it comes and goes");
	cr_expect(study->verdict.findings->live.is_managed);
}

Test(managed_heap, old_garbage_that_comes_and_goes_between_snapshots_is_no_wave)
{
	cr_expect_eq(judge_jvm((struct jvm_run){ 0, 0, 0, 37, 50 })->cause, HW_HEALTHY);
	cr_expect_eq(judge_jvm((struct jvm_run){ 0.05, 0, 0, 37, 50 })->cause, HW_LEAK);
	cr_expect_eq(judge_jvm((struct jvm_run){ 0.05, 0, 0.1, 37, 50 })->cause, HW_WORKLOAD);
}

Test(managed_heap, a_collection_amid_the_load_is_no_baseline_though_it_is_seen_after)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	for (int second = 0; second <= 40; second++) {
		double loaded_mib = second < 4 ? 0 : 110, leaked_mib = fmax(second - 4, 0);

		count_objects(LOADER, loaded_mib, 0);
		count_objects(HANDLER, leaked_mib, 0);
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
			gauges[HW_GAUGE_OTHER_ANONYMOUS] =
				(uint64_t)(HW_MIB * (5 + loaded_mib + leaked_mib));
		if (second > 0 && second % 4 == 0) {
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT]++;
			gauges[HW_GAUGE_MANAGED_RETAINED] =
				second == 4 ? 50 << 20 : gauges[HW_GAUGE_MANAGED_USED];
		}
		forge_snapshot(&forge, second);
	}
	cr_expect_eq(conclude()->cause, HW_LEAK);
	expect_finding(HW_LEAK, HANDLER, 35);
}

Test(managed_heap, a_leak_that_few_samples_met_has_the_site_that_they_came_from)
{
	judge((struct script){ .load_seconds = 1,
			       .mib_per_second = 1,
			       .leaker = HANDLER,
			       .last_collection_second = RUN_SECONDS,
			       .sample_mib = 12 });
	expect_finding(HW_LEAK, HANDLER, 27);
}

Test(managed_heap, a_site_is_given_no_more_of_a_leak_than_it_holds)
{
	const struct hw_finding *leak =
		judge((struct script){ .load_seconds = 1,
				       .mib_per_second = 5,
				       .leaker = HANDLER,
				       .last_collection_second = RUN_SECONDS,
				       .missed_share = 0.4 })
			->findings;

	expect_finding(HW_LEAK, HANDLER, 135);
	cr_expect_float_eq(leak->sites->weight, leak->sites->live_bytes, HW_MIB);
}

Test(managed_heap, a_long_load_is_no_part_of_the_leak_after_it)
{
	judge((struct script){ .load_seconds = 12,
			       .load_mib = 48,
			       .mib_per_second = 4,
			       .leaker = HANDLER,
			       .last_collection_second = RUN_SECONDS });
	expect_finding(HW_LEAK, HANDLER, 72);
	expect_finding(HW_CACHE, LOADER, 36);
}

Test(managed_heap, a_site_that_began_after_the_last_collection_is_unproven)
{
	const struct hw_verdict *verdict = judge((struct script){ .load_seconds = 12,
								  .load_mib = 100,
								  .mib_per_second = 3,
								  .leaker = HANDLER,
								  .last_collection_second = 12 });

	cr_expect_null(hw_verdict_finding(verdict, HW_LEAK));
	cr_expect_float_eq(verdict->managed.unproven_bytes / HW_MIB, 54, 1);
	cr_expect_neq(verdict->confidence, HW_HIGH);
}

Test(managed_heap, a_plateau_that_no_collection_has_seen_is_not_sure)
{
	const struct hw_verdict *verdict = judge((struct script){ .load_seconds = 15,
								  .load_mib = 300,
								  .mib_per_second = 2,
								  .leaker = LOADER,
								  .last_collection_second = 21 });

	cr_expect_eq(verdict->cause, HW_CACHE);
	cr_expect_neq(verdict->confidence, HW_HIGH);
}

/* The handler makes ever more, and its objects live for a second and a share of the time so far. */
static enum hw_cause judge_rising_load(double wait_share, double kept_mib)
{
	uint64_t *gauges = forge.gauges;

	release();
	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_KEPT] = (uint64_t)(HW_MIB * kept_mib);
	for (int tenth = 0; tenth <= 10 * RUN_SECONDS; tenth++) {
		double now = tenth / 10.0, born = fmax(now * (1 - wait_share) - 1, 0);
		uint64_t made = (uint64_t)(HW_MIB * now * (10 + now)),
			 freed = (uint64_t)(HW_MIB * born * (10 + born));

		hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1 + HANDLER,
			      (uint64_t[HW_COUNTS]){ [HW_COUNT_LIVE_BYTES] = made - freed,
						     [HW_COUNT_FREED_BYTES] = freed });
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
			gauges[HW_GAUGE_OTHER_ANONYMOUS] = made - freed;
		if (tenth % 30 == 0) {
			gauges[HW_GAUGE_MANAGED_MAJOR_COUNT]++;
			gauges[HW_GAUGE_MANAGED_RETAINED] = made - freed;
		}
		forge_snapshot(&forge, now);
	}
	return conclude()->cause;
}

Test(managed_heap, a_rise_is_the_loads_if_it_is_young_and_no_steeper_than_its_rate)
{
	cr_expect_eq(judge_rising_load(0, 0.1), HW_WORKLOAD);
	expect_finding(HW_WORKLOAD, HANDLER, 54);
	cr_expect_eq(judge_rising_load(0, 30), HW_LEAK, "it is old");
	cr_expect_eq(judge_rising_load(0, 0), HW_LEAK, "its age was not recorded");
	cr_expect_eq(judge_rising_load(0.15, 0.1), HW_LEAK, "it is a backlog");
}

/* Of the five collections in every 15 s, one finds this much more than the usual 100 MiB. */
static const struct hw_verdict *judge_waves(double wave_mib)
{
	uint64_t *gauges = forge.gauges;

	release();
	add_script_sites();
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_RESIDENT] = gauges[HW_GAUGE_OTHER_ANONYMOUS] = 200 << 20;
	for (int tenth = 0; tenth <= 10 * RUN_SECONDS; tenth++) {
		gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RETAINED] =
			(uint64_t)(HW_MIB * (100 + (tenth % 150 / 30 == 3 ? wave_mib : 0)));
		gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] += tenth % 30 == 0;
		gauges[HW_GAUGE_CPU_US] += 50000;
		forge_snapshot(&forge, tenth / 10.0);
	}
	return conclude();
}

Test(managed_heap, waves_that_could_hide_a_leak_leave_no_sure_healthy)
{
	cr_expect_eq(judge_waves(0)->confidence, HW_HIGH);

	const struct hw_verdict *verdict = judge_waves(35);
	cr_expect_eq(verdict->cause, HW_HEALTHY);
	cr_expect_eq(verdict->confidence, HW_MEDIUM);
	cr_expect_gt(verdict->least_leak_bytes_per_second * RUN_SECONDS, 35 * HW_MIB / 2);
}

Test(managed_heap, a_load_that_nothing_follows_is_a_cache)
{
	const struct hw_verdict *verdict = judge((struct script){ .load_seconds = 12,
								  .load_mib = 100,
								  .mib_per_second = 0,
								  .leaker = HANDLER,
								  .last_collection_second = 15 });

	expect_finding(HW_CACHE, LOADER, 75);
	cr_expect_eq(verdict->finding_count, 1);
	cr_expect_eq(verdict->confidence, HW_HIGH);
}

Test(managed_heap, a_lone_collection_does_not_clear_a_site_whose_objects_outlasted_it)
{
	const struct hw_verdict *verdict = judge((struct script){ .load_seconds = 1,
								  .load_mib = 100,
								  .mib_per_second = 1,
								  .leaker = HANDLER,
								  .last_collection_second = 9,
								  .first_collection_second = 9,
								  .nursery_mib = 5,
								  .sample_mib = 10 });

	cr_expect_eq(verdict->doubt, HW_DOUBT_UNCOLLECTED);
}

/* The cache is full after 10 s, and what it evicts stays until a full collection at 20 s. */
static void add_buffers(void)
{
	uint64_t *gauges = forge.gauges;

	add_script_sites();
	forge.sites[BUFFERS].size_class = hw_class_of(8192);
	hw_encode_numbers(&forge.encoder, HW_RECORD_BUCKET,
			  (uint64_t[]){ 1 + HANDLER, forge.sites[BUFFERS].size_class }, 2);
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_LIMIT] = LIMIT_MIB << 20;
	gauges[HW_GAUGE_MANAGED_USED] = gauges[HW_GAUGE_MANAGED_RESIDENT] =
		gauges[HW_GAUGE_MANAGED_RETAINED] = gauges[HW_GAUGE_OTHER_ANONYMOUS] = 10 << 20;
}

Test(managed_heap, evicted_buffers_that_wait_for_a_collection_do_not_hide_who_keeps_the_rest)
{
	uint64_t *gauges = forge.gauges;

	add_buffers();
	for (int tenth = 0; tenth <= 300; tenth++) {
		double mib = tenth < 200 ? 0.6 * tenth : 60;

		gauges[HW_GAUGE_MANAGED_MINOR_COUNT]++;
		gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] += tenth >= 200 && tenth % 20 == 0;
		forge_hold(&forge, BUFFERS, HW_MIB * mib, 0);
		forge_snapshot(&forge, tenth / 10.0);
	}
	conclude();
	expect_finding(HW_CACHE, HANDLER, 42);
}

Test(managed_heap, a_plateau_of_sampled_buffers_gives_way_to_the_total_that_they_are)
{
	add_buffers();
	for (int tenth = 0; tenth <= 300; tenth++) {
		forge.gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] += tenth % 20 == 0;
		forge_hold(&forge, BUFFERS, HW_MIB * 0.2 * tenth, 0);
		count_objects(BUFFERS - 1, fmin(0.3 * tenth, 55), 0);
		forge_snapshot(&forge, tenth / 10.0);
	}
	cr_expect_eq(conclude()->cause, HW_LEAK);
}
