/* Rules and figures that a test cannot make a real kernel produce. */
#include <criterion/criterion.h>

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
