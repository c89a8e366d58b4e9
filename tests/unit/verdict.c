/* Rules and figures that a test cannot make a real kernel produce. */
#include <criterion/criterion.h>
#include <signal.h>

#include "stats/verdict/inquiry.h"
#include "tests/support/forge.h"
#include "tests/support/shell.h"
#include "tests/support/study.h"

static struct forge forge;
static struct forge_site sites[2];
static struct byte_buffer file;
static struct study *study;

static void begin(void)
{
	forge_begin(&forge, sites, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	forge_add_site(&forge, 512);
}

static void release(void)
{
	study_free(study);
	free(file.bytes);
}

TestSuite(verdict, .init = begin, .fini = release);

/* For 10 s, each site goes in a straight line from one number of MiB to another. */
static const struct hw_verdict *judge(double first_from, double first_to, double second_from,
				      double second_to)
{
	for (int step = 0; step <= 100; step++) {
		forge_hold(&forge, 0, MIB * (first_from + (first_to - first_from) * step / 100), 0);
		forge_hold(&forge, 1, MIB * (second_from + (second_to - second_from) * step / 100),
			   0);
		forge.gauges[HW_GAUGE_CGROUP_USAGE] =
			forge.gauges[HW_GAUGE_CGROUP_LIMIT]
				? (uint64_t)(300 * MIB) + (forge.sites[0].live_blocks * 64)
				: 0;
		forge_snapshot(&forge, step / 10.0);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	return &study->verdict;
}

Test(verdict, swapped_heap_is_a_negative_term_and_not_untouched)
{
	forge.gauges[HW_GAUGE_SWAP] = 30 << 20;
	const struct hw_snapshot *end = judge(100, 100, 0, 0)->end;

	cr_expect_eq(end->ledger[HW_LIVE], 100 << 20);
	cr_expect_eq(end->ledger[HW_SWAPPED], -(30 << 20));
	cr_expect(end->ledger[HW_UNTOUCHED] == 0 && end->ledger[HW_UNEXPLAINED] == 0);
}

Test(verdict, a_leak_is_a_leak_while_a_cache_shrinks_to_make_room)
{
	const struct hw_verdict *verdict = judge(100, 10, 10, 100);

	cr_assert_eq(verdict->cause, HW_LEAK);
	cr_expect_eq(study_offset(study, verdict->findings->sites), FORGE_OFFSET(1));
}

Test(verdict, waves_are_not_made_to_look_small_by_the_dirty_pages_that_they_leave)
{
	forge.gauges[HW_GAUGE_DIRTY] = 160 << 20;
	for (int step = 0; step <= 100; step++) {
		forge_hold(&forge, 0, 30 * MIB, 0);
		forge_hold(&forge, 1, 3 * MIB * (step % 10), 0);
		forge_snapshot(&forge, step / 10.0);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.cause, HW_WORKLOAD);
}

Test(verdict, headroom_leaves_out_page_cache_and_counts_other_processes)
{
	forge.gauges[HW_GAUGE_CGROUP_LIMIT] = 1000 << 20;
	forge.gauges[HW_GAUGE_CGROUP_CACHE] = 200 << 20;
	forge.gauges[HW_GAUGE_CGROUP_KERNEL] = 10 << 20;
	forge.gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] = 3;
	const struct hw_verdict *verdict = judge(0, 100, 0, 0);

	cr_expect(verdict->limit.from_cgroup && verdict->limit.bytes == 1000 * MIB);
	cr_expect_float_eq(verdict->container.bytes[HW_CHARGE_OTHER_PROCESSES], 90 * MIB, 1);
	cr_expect_float_eq(verdict->limit.headroom_bytes, 800 * MIB, 1);
	cr_expect_float_eq(verdict->limit.seconds_left, 80, 0.5);

	struct hw_lines notes = { 0 };
	hw_tell_notes(&notes, &study->profile, verdict);
	cr_expect(strstr(notes.text[0], "3 OOM kills"));
}

Test(verdict, healthy_does_not_rule_out_a_leak_that_it_missed)
{
	const struct hw_verdict *verdict = judge(50, 50, 0, 0.2);

	cr_expect_eq(verdict->cause, HW_HEALTHY);
	cr_expect_gt(verdict->least_leak_bytes_per_second, 0.02 * MIB);
}

Test(verdict, a_leak_at_the_rate_that_healthy_rules_out_is_found)
{
	const struct hw_verdict *verdict = judge(50, 50, 0, 1.5);

	cr_expect_eq(verdict->cause, HW_LEAK);
	cr_expect_leq(verdict->least_leak_bytes_per_second, 0.1501 * MIB);
}

Test(verdict, growth_outside_the_heap_since_the_last_census_is_explained_before_a_tear_down)
{
	uint64_t *gauges = forge.gauges;

	for (uint64_t step = 0; step <= 50; step++) {
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = step < 50 ? step << 20 : 0;
		forge.skips_census = step > 40 && step < 50;
		forge_snapshot(&forge, (double)step / 10);
	}
	forge_end(&forge);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.cause, HW_NON_HEAP);
	cr_expect_eq(study->verdict.end->ledger[HW_OTHER_ANONYMOUS], 49 << 20);
	cr_expect_eq(study->verdict.end->ledger[HW_UNEXPLAINED], 0);
}

Test(verdict, a_rise_that_no_census_has_seen_is_not_put_down_to_huge_pages)
{
	forge.gauges[HW_GAUGE_HUGE] = 2 << 20;
	for (uint64_t step = 0; step <= 50; step++) {
		forge.gauges[HW_GAUGE_OTHER_ANONYMOUS] = step << 20;
		forge.skips_census = step > 0;
		forge_snapshot(&forge, (double)step / 10);
	}
	forge_end(&forge);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.doubt, HW_DOUBT_UNEXPLAINED);
	cr_expect_eq(study->verdict.end->ledger[HW_HUGE_PAGES], 0);
}

Test(verdict, a_collected_heap_explains_its_rise_before_a_census_has)
{
	for (uint64_t step = 1; step <= 50; step++) {
		forge.gauges[HW_GAUGE_OTHER_ANONYMOUS] = forge.gauges[HW_GAUGE_MANAGED_RESIDENT] =
			step << 20;
		forge.skips_census = step > 1;
		forge_snapshot(&forge, (double)step / 10);
	}
	forge_end(&forge);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.end->ledger[HW_OTHER_ANONYMOUS], 50 << 20);
}

Test(verdict, nor_does_that_rise_pass_for_the_waste_of_a_heap_that_cannot_be_read)
{
	hw_encode_row(&forge.encoder, HW_TABLE_FACTS, HW_FACT_ALLOCATOR,
		      &(uint64_t){ HW_ALLOCATOR_PLAIN });
	for (uint64_t step = 1; step <= 50; step++) {
		forge.gauges[HW_GAUGE_DIRTY] = forge.gauges[HW_GAUGE_MANAGED_RESIDENT] = step << 20;
		forge.skips_census = step > 1;
		forge_snapshot(&forge, (double)step / 10);
	}
	forge_end(&forge);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.end->ledger[HW_OTHER_ANONYMOUS], 50 << 20);
	cr_expect_eq(study->verdict.end->ledger[HW_DIRTY], 0);
}

static bool advises(const char *words)
{
	struct hw_telling telling;

	hw_tell_verdict(&telling, &study->profile, &study->verdict);
	for (size_t i = 0; i < telling.advice.count; i++)
		if (strcasestr(telling.advice.text[i], words))
			return true;
	return false;
}

Test(verdict, an_oom_kill_that_no_snapshot_explains_is_not_healthy)
{
	forge_kill(&forge, SIGKILL, true);
	const struct hw_verdict *verdict = judge(50, 50, 0, 0);

	cr_expect_eq(verdict->cause, HW_INCONCLUSIVE);
	cr_expect(hw_verdict_gates(verdict) & 1u << HW_GATE_KILLED);
	cr_expect(strstr(STUDY_SUMMARY(study), "OOM killer ended it after 10.0 s"), "%s",
		  STUDY_SUMMARY(study));
	cr_expect_not(advises("longer"));
}

Test(verdict, a_process_that_was_asked_to_stop_was_not_killed)
{
	forge_kill(&forge, SIGTERM, false);
	cr_expect_eq(hw_verdict_gates(judge(50, 50, 0, 0)), 1u << HW_HEALTHY);
}

Test(verdict, a_process_killed_within_a_second_still_shows_what_it_took)
{
	forge_kill(&forge, SIGKILL, true);
	for (int step = 0; step <= 3; step++) {
		forge_hold(&forge, 1, step * step * 100 * MIB, 0);
		forge_snapshot(&forge, step / 10.0);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_assert_eq(study->verdict.cause, HW_LEAK, "%s", STUDY_SUMMARY(study));
	cr_expect_eq(study->verdict.findings->kind, HW_RUNAWAY);
	cr_expect_eq(study_offset(study, study->verdict.findings->sites), FORGE_OFFSET(1));
	cr_expect_not(advises("longer"));
}

Test(verdict, so_does_one_that_took_a_little_longer_but_was_seldom_seen)
{
	forge_kill(&forge, SIGKILL, true);
	for (int step = 0; step <= 3; step++) {
		forge_hold(&forge, 1, step * 100 * MIB, 0);
		forge_snapshot(&forge, step);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_assert_eq(study->verdict.cause, HW_LEAK, "%s", STUDY_SUMMARY(study));
	cr_expect_eq(study_offset(study, study->verdict.findings->sites), FORGE_OFFSET(1));
}

Test(verdict, a_program_that_crashes_as_it_starts_has_not_run_away)
{
	forge_kill(&forge, SIGSEGV, false);
	for (int step = 0; step <= 3; step++) {
		forge_hold(&forge, 1, step * 12 * MIB, 0);
		forge_snapshot(&forge, step / 10.0);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.cause, HW_INCONCLUSIVE, "%s", STUDY_SUMMARY(study));
	cr_expect(hw_verdict_gates(&study->verdict) & 1u << HW_GATE_KILLED);
}

Test(verdict, after_an_attach_sites_that_outgrow_the_heap_are_doubted)
{
	hw_encode_row(&forge.encoder, HW_TABLE_FACTS, HW_FACT_ARRIVAL, &(uint64_t){ HW_ATTACHED });
	for (int step = 0; step <= 100; step++) {
		/* Six in ten were freed unseen. */
		for (size_t site = 0; site < 2; site++) {
			forge_hold(&forge, site, step * MIB, 0);
			forge.blocks[sites[site].size_class] = sites[site].live_blocks * 4 / 10;
		}
		forge_snapshot(&forge, step / 10.0);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_assert_eq(study->verdict.cause, HW_LEAK, "%s", STUDY_SUMMARY(study));
	cr_expect_eq(study->verdict.confidence, HW_LOW);
	cr_expect(strstr(STUDY_SUMMARY(study), "gone unseen"), "%s", STUDY_SUMMARY(study));
	cr_expect_eq(study->verdict.holder_count, 0);

	struct hw_lines notes = { 0 };
	hw_note_late(&notes, &study->profile);
	cr_expect(strstr(notes.text[0], "200 MiB, and live data is 80.0 MiB"), "%s", notes.text[0]);
}

static double weigh_live(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].live_bytes;
}

static size_t count_sites_with_deviation(uint64_t bytes)
{
	const uint64_t counts[HW_COUNTS] = { [HW_COUNT_LIVE_BYTES] = 4 << 20,
					     [HW_COUNT_LIVE_BLOCKS] = 8 << 10,
					     [HW_COUNT_DEVIATION_BYTES] = bytes };
	struct hw_finding finding = { .cause = HW_LEAK };

	forge_hold(&forge, 0, 100 * MIB, 0);
	forge_hold(&forge, 1, 4 * MIB, 0);
	hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1, counts);
	forge_snapshot(&forge, 0);
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	hw_finding_rank_sites(&(struct hw_inquiry){ .profile = &study->profile }, &finding,
			      &(struct hw_ranking){ weigh_live, .is_whole = true });
	return finding.site_count;
}

Test(verdict, one_sample_makes_no_second_site)
{
	cr_expect_eq(count_sites_with_deviation(4 << 20), 1);
}

Test(verdict, four_samples_do)
{
	cr_expect_eq(count_sites_with_deviation(2 << 20), 2);
}

Test(verdict, with_no_rss_it_is_blind_and_says_so)
{
	for (uint64_t step = 0; step <= 100; step++)
		hw_encode_numbers(&forge.encoder, HW_RECORD_SNAPSHOT, &(uint64_t){ step * 100000 },
				  1);
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->verdict.cause, HW_INCONCLUSIVE);
	cr_expect(strstr(STUDY_SUMMARY(study), "no RSS"));
}

static double reclaimable_share; /* of the kernel's memory; 0 as under cgroup v1 */

/* For 10 s, one of the cgroup's charges grows by 20 MiB a second. */
static const struct hw_verdict *judge_container(enum hw_gauge charge, uint64_t processes,
						uint64_t written_share)
{
	uint64_t *gauges = forge.gauges;

	forge_hold(&forge, 0, 50 * MIB, 0);
	gauges[HW_GAUGE_CGROUP_PROCESS_COUNT] = processes;
	gauges[HW_GAUGE_CGROUP_ANONYMOUS] = 50 << 20;
	for (uint64_t step = 0; step <= 100; step++) {
		if (step % 5 == 0) {
			gauges[HW_GAUGE_CGROUP_READING_COUNT]++;
			gauges[charge] = step << 21;
			gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE] =
				(uint64_t)(reclaimable_share *
					   (double)gauges[HW_GAUGE_CGROUP_KERNEL]);
			gauges[HW_GAUGE_CGROUP_USAGE] = (50 << 20) + gauges[charge];
			gauges[HW_GAUGE_IO_WRITTEN] = written_share * gauges[charge];
		}
		forge_snapshot(&forge, (double)step / 10);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 1000 * MIB);
	return &study->verdict;
}

Test(verdict, kernel_memory_is_a_finding_in_a_cgroup_of_its_own)
{
	reclaimable_share = 0.01;
	const struct hw_verdict *verdict = judge_container(HW_GAUGE_CGROUP_KERNEL, 2, 0);

	cr_assert(verdict->cause == HW_NON_HEAP && verdict->findings->kind == HW_KERNEL_MEMORY);
	cr_expect_float_eq(verdict->findings->bytes_per_second, 20 * MIB, MIB);
	cr_expect_float_eq(verdict->container.growth_bytes[HW_CHARGE_KERNEL], 200 * MIB, MIB);
	cr_expect_gt(verdict->limit.seconds_left, 0);
}

Test(verdict, kernel_caches_trip_no_gate_on_leaks)
{
	reclaimable_share = 0.95;
	cr_expect_eq(hw_verdict_gates(judge_container(HW_GAUGE_CGROUP_KERNEL, 2, 0)),
		     1u << HW_NON_HEAP);
}

Test(verdict, kernel_memory_that_may_be_caches_gives_no_time_left)
{
	const struct hw_verdict *verdict = judge_container(HW_GAUGE_CGROUP_KERNEL, 2, 0);

	cr_expect(verdict->cause == HW_NON_HEAP && verdict->confidence == HW_MEDIUM);
	cr_expect_lt(verdict->limit.seconds_left, 0);
}

Test(verdict, tmpfs_in_a_shared_cgroup_is_a_finding_if_its_own_writes_account_for_it)
{
	const struct hw_verdict *verdict = judge_container(HW_GAUGE_CGROUP_SHARED, 40, 1);

	cr_expect(verdict->cause == HW_NON_HEAP && verdict->findings->kind == HW_TMPFS);
	cr_expect(strstr(STUDY_SUMMARY(study), "cannot reclaim"));
}

Test(verdict, tmpfs_that_may_be_anothers_is_a_note)
{
	const struct hw_verdict *verdict = judge_container(HW_GAUGE_CGROUP_SHARED, 40, 0);
	struct hw_lines notes = { 0 };

	hw_tell_notes(&notes, &study->profile, verdict);
	cr_expect_eq(verdict->cause, HW_HEALTHY);
	cr_expect(strstr(notes.text[0], "200 MiB of files in tmpfs"), "%s", notes.text[0]);
}

Test(verdict, page_cache_trips_no_gate_on_leaks)
{
	cr_expect_not(hw_verdict_gates(judge_container(HW_GAUGE_CGROUP_CACHE, 1, 1)) &
		      1u << HW_LEAK);
}
