/* The comparison of groups, on processes that are only figures. */
#include "stats/fleet/fleet.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#define MIB 1048576.0
#define MOST_PROCESSES 400

enum site {
	TABLE,
	SESSION,
	QUEUE
};

static struct hw_process processes[MOST_PROCESSES];
static struct hw_fleet fleet = { .processes = processes };

/* It holds 100 MiB at TABLE, and grows at `site`. */
static struct hw_process *add(uint32_t group, double seconds, double mib_per_second, enum site site)
{
	struct hw_process *process = &processes[fleet.process_count++];
	double rate = mib_per_second * MIB;

	*process = (struct hw_process){
		.group = group,
		.seconds = seconds,
		.reading = { .cause = rate > 0 ? HW_LEAK : HW_HEALTHY,
			     .growing = rate > 0,
			     .rss_bytes = 100 * MIB,
			     .ledger[HW_LIVE] = 100 * MIB,
			     .bytes_per_second = rate,
			     .least_bytes_per_second = 0.01 * MIB,
			     .share_count = 2,
			     .shares = { { TABLE, TABLE, { 0, 100 * MIB } },
					 { site, site, { rate, 0 } } } },
	};
	return process;
}

static void add_several(int count, uint32_t group, double mib_per_second)
{
	while (count-- > 0)
		add(group, 600, mib_per_second, SESSION);
}

static struct hw_process *add_worker(const struct hw_process *parent, double start_seconds,
				     double seconds)
{
	struct hw_process *worker = add(parent->group, seconds, 1, SESSION);

	worker->parent = parent;
	worker->start_unix_seconds = floor(start_seconds);
	worker->start_uptime_seconds = start_seconds;
	worker->reading.pss_bytes = 30 * MIB;
	worker->reading.pss_seconds = seconds;
	return worker;
}

static void compare(void)
{
	cr_assert_eq(hw_fleet_plan(&fleet), 0);
	for (size_t i = 0; i < fleet.process_count; i++)
		processes[i].has_reading = processes[i].wanted;
	cr_assert_eq(hw_fleet_compare(&fleet), 0);
}

static void start_over(void)
{
	hw_fleet_free(&fleet);
	fleet = (struct hw_fleet){ .processes = processes };
}

TestSuite(fleet, .fini = start_over);

Test(fleet, each_group_that_grows_differs_from_the_level_one)
{
	add_several(3, 0, 0);
	add_several(3, 1, 2);
	add_several(3, 2, 2.1);
	compare();

	cr_assert_eq(fleet.difference_count, 2);
	cr_expect_eq(fleet.groups[0].id, 2);
	for (size_t i = 0; i < 2; i++) {
		cr_expect_eq(fleet.differences[i].reference->id, 0);
		cr_expect(fleet.differences[i].has_site && fleet.differences[i].key == SESSION);
	}
}

Test(fleet, the_one_version_that_was_mended_differs_from_the_rest)
{
	for (uint32_t group = 0; group < 4; group++)
		add_several(3, group, group == 2 ? 0 : 2);
	compare();

	cr_assert_eq(fleet.difference_count, 1);
	cr_expect(fleet.differences->is_lower);
	cr_expect_eq(fleet.differences->group->id, 2);
}

Test(fleet, the_site_named_is_the_new_one_and_not_the_fastest)
{
	add_several(4, 0, 3);
	for (int i = 0; i < 4; i++) {
		struct hw_reading *reading = &add(1, 600, 3, SESSION)->reading;

		reading->shares[reading->share_count++] =
			(struct hw_share){ QUEUE, QUEUE, { 2 * MIB, 0 } };
		reading->bytes_per_second += 2 * MIB;
	}
	compare();

	cr_assert_eq(fleet.difference_count, 1);
	cr_expect_eq(fleet.differences->key, QUEUE);
	cr_expect_float_eq(fleet.differences->site_amount, 2 * MIB, 1);
}

Test(fleet, waste_is_told_by_its_term_and_blames_no_site_that_is_the_same)
{
	add_several(3, 0, 0);
	for (int i = 0; i < 3; i++) {
		struct hw_reading *reading = &add(1, 600, 0, SESSION)->reading;

		reading->rss_bytes += reading->ledger[HW_DIRTY] = 60 * MIB;
	}
	compare();

	cr_assert_eq(fleet.difference_count, 1);
	cr_expect_eq(fleet.differences->aspect, HW_ASPECT_SIZE);
	cr_expect_eq(fleet.differences->term, HW_DIRTY);
	cr_expect_not(fleet.differences->has_site);
}

Test(fleet, growth_that_the_other_group_could_not_have_seen_is_no_difference)
{
	add_several(3, 0, 0.1);
	for (int i = 0; i < 3; i++)
		add(1, 600, 0, SESSION)->reading.least_bytes_per_second = 0.5 * MIB;
	compare();
	cr_expect_eq(fleet.difference_count, 0);
}

/* Of 1000 fleets whose rates scatter by 20%, how many show a difference. */
static int differing_fleets(uint32_t groups, int instances, double last_group_factor)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int count = 0;

	for (int trial = 0; trial < 1000; trial++) {
		for (uint32_t group = 0; group < groups; group++) {
			for (int i = 0; i < instances; i++) {
				double radius = sqrt(-2 * log(1 - erand48(seed)));

				add(group, 600,
				    exp(0.2 * radius * cos(2 * M_PI * erand48(seed))) *
					    (group + 1 == groups ? last_group_factor : 1),
				    SESSION);
			}
		}
		compare();
		count += fleet.difference_count > 0;
		start_over();
	}
	return count;
}

Test(fleet, noise_is_seldom_a_difference_and_a_real_one_is_seldom_missed)
{
	cr_expect_leq(differing_fleets(2, 1, 1), 25);
	cr_expect_leq(differing_fleets(2, 3, 1), 10);
	cr_expect_leq(differing_fleets(2, 10, 1), 10);
	cr_expect_leq(differing_fleets(20, 5, 1), 10);
	cr_expect_leq(differing_fleets(100, 1, 1), 25);
	cr_expect_geq(differing_fleets(2, 3, 4), 950);
	cr_expect_geq(differing_fleets(2, 30, 1.6), 950);
	cr_expect_geq(differing_fleets(100, 1, 5), 950);
}

Test(fleet, neither_a_straggler_nor_a_newcomer_sets_the_age)
{
	const double ages[][3] = { { 9000, 8000, 7000 }, { 3600, 3000, 20 }, { 15, 14, 13 } };

	for (uint32_t group = 0; group < 3; group++)
		for (int i = 0; i < 3; i++)
			add(group, ages[group][i], 0, SESSION);
	compare();

	cr_expect_eq(fleet.age_seconds, 3000);
	cr_expect_eq(processes[0].until_seconds, 3000);
	cr_expect_eq(fleet.groups[1].member_count, 2);
	cr_expect_eq(fleet.groups[1].instance_count, 3);
	cr_expect_not(fleet.groups[2].is_of_age);
}

Test(fleet, a_server_is_the_workers_that_were_alive_together)
{
	struct hw_process *master = add(0, 600, 0, SESSION);
	struct hw_process *recycled = add_worker(master, 0.5, 300);
	struct hw_process *successor = add_worker(master, 301, 298.5);

	add_worker(master, 0.5, 599.2);
	master->reading.pss_bytes = 20 * MIB;
	master->reading.pss_seconds = 590;
	compare();

	cr_assert_eq(fleet.instance_count, 1);
	cr_expect_not(recycled->wanted);
	cr_expect_float_eq(successor->until_seconds, 298.5, 1e-6);
	cr_expect_eq(fleet.instances->processes, 3);
	cr_expect_eq(hw_instance_bytes(fleet.instances), 80 * MIB);
	cr_expect_eq(fleet.groups->cause, HW_LEAK);
	cr_expect_eq(fleet.groups->spreads[HW_ASPECT_GROWTH].median, 2 * MIB);
}

Test(fleet, a_masters_pss_from_before_it_forked_is_not_believed)
{
	struct hw_process *master = add(0, 600, 0, SESSION);

	master->reading.pss_bytes = 100 * MIB;
	for (int i = 0; i < 3; i++)
		add_worker(master, 1, 599);
	compare();
	cr_expect_eq(hw_instance_bytes(fleet.instances), 120 * MIB);
	cr_expect_eq(fleet.instances->estimated_count, 1);
}

Test(fleet, workers_too_large_for_pss_are_totalled_by_their_census)
{
	struct hw_process *master = add(0, 600, 0, SESSION);

	for (int i = 0; i < 3; i++) {
		struct hw_reading *reading = &add_worker(master, 1, 599)->reading;

		reading->pss_bytes = 0;
		reading->census_shared_bytes = 80 * MIB;
	}
	compare();
	cr_expect_eq(hw_instance_bytes(fleet.instances), (80 + 4 * 20) * MIB);
}

Test(fleet, a_start_up_script_and_its_children_are_no_part_of_the_age)
{
	struct hw_process *master = add(0, 600, 0, SESSION);
	struct hw_process *helper = add_worker(master, 2, 5), *worker = add_worker(master, 31, 599);

	master->start_unix_seconds = 30;
	compare();
	cr_assert_eq(fleet.instance_count, 1);
	cr_expect(master->wanted && worker->wanted && !helper->wanted);
	cr_expect_eq(worker->offset_seconds, 1);
}

Test(fleet, a_pid_from_another_time_makes_no_family)
{
	struct hw_process *master = add(0, 600, 0, SESSION);

	add_worker(master, 700, 599);
	add_worker(master, -700, 599);
	compare();
	cr_expect_eq(fleet.instance_count, fleet.process_count);
}
