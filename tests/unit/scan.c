/* What a verdict makes of scans that a test can dictate, and of ones that make no sense. */
#include <math.h>

#include <criterion/criterion.h>

#include "tests/support/forge.h"
#include "tests/support/study.h"

#define MIB (UINT64_C(1) << 20)
#define SITES 12
#define ROW(...) (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t)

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

TestSuite(retention, .fini = release);

static void put(const uint64_t *numbers, size_t count)
{
	hw_encode_numbers(&forge.encoder, HW_RECORD_SCAN, numbers, count);
}

/* Of site 0. */
static void put_scan(uint64_t second, enum hw_scan_outcome outcome, uint64_t held, uint64_t lost)
{
	put(ROW(HW_SCAN_BUCKETS, HW_SCAN_BUCKET_COLUMNS, 0, held, 1, lost, 1, 0, 0, 0));
	put(ROW(HW_SCAN_SUMMARY, HW_SCAN_COLUMNS, second * 1000000, HW_SCAN_ON_SCHEDULE, outcome, 1,
		1, held, 1, lost, 1, 0, 0, 0, 0));
}

/* Sites are counted from 1 in `from`, where 0 is a thread's stack. */
static void put_link(uint64_t from, uint64_t to, uint64_t bytes)
{
	put(ROW(HW_SCAN_LINKS, HW_LINK_COLUMNS, HW_ROOT_STACK, 0, from, to, bytes, 1, 0));
}

/* For 10 s, site 0 grows from 100 MiB by 4 MiB a second. `scan` is called each second. */
static const struct hw_retention *judge(void (*scan)(uint64_t second))
{
	forge_begin(&forge, sites, append_to_buffer, &file);
	for (size_t site = 0; site < SITES; site++)
		forge_add_site(&forge, 64);
	for (uint64_t step = 0; step <= 100; step++) {
		forge_hold(&forge, 0, (double)MIB * (100 + 0.4 * (double)step), 0);
		forge_snapshot(&forge, (double)step / 10);
		if (step > 0 && step % 10 == 0)
			scan(step / 10);
	}
	hw_encoder_flush(&forge.encoder);
	study = study_open(file.bytes, file.count, 0);
	cr_assert_eq(study->verdict.cause, HW_LEAK);
	return &study->verdict.retention;
}

static void lose_growth(uint64_t second)
{
	put_scan(second, HW_SCAN_COMPLETE, 100 * MIB, 4 * second * MIB);
}

Test(retention, a_held_baseline_does_not_hide_lost_growth)
{
	const struct hw_retention *retention = judge(lose_growth);

	cr_expect(retention->leak.known && !retention->leak.reachable);
	cr_expect_eq(retention->leak.held_bytes, 0);
	cr_expect_eq(retention->former.bytes, 0);
}

static void hold_growth(uint64_t second)
{
	put_scan(second, HW_SCAN_COMPLETE, 4 * second * MIB, 100 * MIB);
}

Test(retention, a_lost_baseline_does_not_hide_held_growth)
{
	const struct hw_retention *retention = judge(hold_growth);

	cr_expect(retention->leak.known && retention->leak.reachable);
	cr_expect_eq(retention->leak.lost_bytes, 0);
}

static void drop_growth(uint64_t second)
{
	uint64_t grown = 4 * second * MIB;

	if (second < 9)
		put_link(0, 0, grown);
	put_scan(second, HW_SCAN_COMPLETE, 100 * MIB + (second < 9 ? grown : 0),
		 second < 9 ? 0 : grown);
}

Test(retention, what_was_dropped_late_names_its_former_holder)
{
	const struct hw_retention *retention = judge(drop_growth);

	cr_expect(retention->leak.known && !retention->leak.reachable);
	cr_expect_eq(retention->former.seconds, 8);
	cr_expect_eq(retention->former.bytes, 32 * MIB);
	cr_expect(strstr(STUDY_SUMMARY(study), "was held by a thread's stack"));
}

static void doubt_growth(uint64_t second)
{
	put_scan(second, HW_SCAN_THREAD_UNSEEN, 100 * MIB, 4 * second * MIB);
}

Test(retention, what_a_doubtful_scan_did_not_reach_is_not_lost)
{
	cr_expect(!judge(doubt_growth)->leak.known);
	cr_expect_eq(study->verdict.retention.latest.lost_site_count, 0);
}

static void reach_all_then_fail(uint64_t second)
{
	put_scan(second, second < 6 ? HW_SCAN_THREAD_UNSEEN : HW_SCAN_NO_MEMORY,
		 second < 6 ? (100 + 4 * second) * MIB : 0, 0);
}

Test(retention, what_a_doubtful_scan_reached_is_held)
{
	const struct hw_retention *retention = judge(reach_all_then_fail);

	cr_expect(retention->leak.known && retention->leak.reachable);
	cr_expect_eq(retention->judge.scan.seconds, 5);
}

/* The root holds one block of site 0 itself, and the rest through a long way; site 11 loops back.
 */
static void hold_through_chain(uint64_t second)
{
	put_link(0, 0, 64);
	put_link(0, 1, 64);
	for (uint64_t site = 1; site < 10; site++)
		put_link(site + 1, site + 1, 64);
	put_link(11, 0, MIB);
	put_link(1, 11, MIB);
	put_link(12, 0, 2 * MIB);
	put_link(1, 0, 100 * MIB);
	hold_growth(second);
}

Test(retention, a_chain_takes_the_heavy_way_past_loops_and_keeps_its_ends)
{
	const struct hw_retainer *retainer = judge(hold_through_chain)->leak.retainers.all;
	const size_t expected[HW_CHAIN_STEPS] = { 1, 2, 3, 4, 8, 9, 10, 0 };

	cr_assert_eq(retainer->step_count, HW_CHAIN_STEPS);
	for (size_t i = 0; i < HW_CHAIN_STEPS; i++) {
		cr_expect_eq(study->recording.frames[retainer->steps[i].call->frame].address,
			     FORGE_OFFSET(expected[i]));
		cr_expect_eq(retainer->steps[i].direct, i != HW_CHAIN_STEPS / 2);
	}
}

static uint64_t random_below(uint64_t bound)
{
	static uint64_t state;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 33) % bound;
}

static void put_nonsense(uint64_t second)
{
	for (int record = 0; record < 300; record++) {
		uint64_t numbers[200] = { record % 50 ? 1 + random_below(3) : 0, random_below(20) };

		for (size_t i = 2; i < 200; i++)
			numbers[i] = random_below(30) ? random_below(SITES + 3)
						      : UINT64_MAX - random_below(2);
		put(numbers, random_below(200));
	}
	hold_growth(second);
}

Test(retention, nonsense_is_passed_over)
{
	const struct hw_retention *retention = judge(put_nonsense);

	cr_expect_eq(retention->latest.scan.seconds, 10);
	for (size_t i = 0; i < retention->latest.retainers.count; i++)
		cr_expect_lt(retention->latest.retainers.all[i].root, HW_ROOT_NONE);
}

/* A heap grows to 100 MiB, most of it becomes slab waste at step 100, and the process exits. */
static bool is_teardown(size_t full_step, size_t last_step, double unseen_seconds)
{
	struct hw_snapshot snapshots[104] = { { 0 } };

	for (size_t step = 0; step <= last_step; step++) {
		int64_t bytes =
			(int64_t)(100 * MIB * (step < full_step ? step : full_step) / full_step);

		snapshots[step].seconds = (double)step / 10 + (step < 100 ? 0 : unseen_seconds);
		snapshots[step].rss_bytes = bytes;
		snapshots[step].ledger[HW_LIVE] = step < 100 ? bytes : bytes / 4;
		snapshots[step].block_bytes = (double)snapshots[step].ledger[HW_LIVE];
		snapshots[step].ledger[HW_SLAB_WASTE] = bytes - snapshots[step].ledger[HW_LIVE];
	}
	return hw_timeline_before_teardown(&(struct hw_timeline){ .snapshots = snapshots,
								  .count = last_step + 1 }) <= 100;
}

Test(retention, a_deletion_is_a_tear_down_only_if_exit_follows_at_once)
{
	cr_expect(is_teardown(99, 100, 0));
	cr_expect_not(is_teardown(99, 103, 0));
	cr_expect(is_teardown(20, 100, 0));
	cr_expect_not(is_teardown(20, 103, 0));
	cr_expect(is_teardown(99, 100, 2));
	cr_expect_not(is_teardown(20, 100, 2));
}

Test(retention, a_snapshot_that_caught_the_first_frees_of_a_tear_down_is_part_of_it)
{
	struct hw_snapshot snapshots[50] = { { 0 } };
	const struct hw_timeline timeline = { .snapshots = snapshots, .count = 50 };

	for (size_t step = 0; step < 50; step++) {
		snapshots[step].seconds = (double)step / 10;
		snapshots[step].block_bytes = step < 49 ? (double)(step * MIB) : 0;
		snapshots[step].flow.freed_bytes = (double)(step * MIB) / 10;
	}
	cr_expect_eq(hw_timeline_before_teardown(&timeline), 49);
	snapshots[48].flow.freed_bytes += 5 * MIB;
	cr_expect_eq(hw_timeline_before_teardown(&timeline), 48);
}

/* 100 MiB are held for 7 s, nearly all let go of in 2 s, and the rest in the last second. */
static size_t snapshots_judged_of_an_ebb(double later_rate)
{
	struct hw_snapshot snapshots[100] = { { 0 } };

	for (int step = 0; step < 100; step++) {
		snapshots[step].seconds = step / 10.0;
		snapshots[step].block_bytes =
			fmin(fmax((90 - step) * 5, (99 - step) / 2.0), 100) * MIB;
		snapshots[step].flow.allocated_bytes =
			(fmin(step, 70) + later_rate * fmax(step - 70, 0)) * MIB;
	}
	return hw_timeline_before_teardown(
		&(struct hw_timeline){ .snapshots = snapshots, .count = 100 });
}

Test(retention, a_fall_through_which_the_work_goes_on_is_no_tear_down)
{
	cr_expect_eq(snapshots_judged_of_an_ebb(0.5), 100);
	cr_expect_leq(snapshots_judged_of_an_ebb(0), 71);
}

/* A script's heap grows to 100 MiB, and a collection leaves some of it just before the exit. */
static size_t snapshots_judged(double left_bytes)
{
	struct hw_snapshot snapshots[100] = { { 0 } };

	for (size_t step = 0; step < 100; step++) {
		snapshots[step].seconds = (double)step / 10;
		snapshots[step].rss_bytes = (int64_t)(step * MIB);
		snapshots[step].tenured_bytes = step < 99 ? (double)(step * MIB) : left_bytes;
	}
	return hw_timeline_before_teardown(
		&(struct hw_timeline){ .snapshots = snapshots, .count = 100 });
}

Test(retention, a_collection_that_empties_the_heap_at_exit_is_a_tear_down)
{
	cr_expect_eq(snapshots_judged(3 * MIB), 99);
	cr_expect_eq(snapshots_judged(80 * MIB), 100);
}
