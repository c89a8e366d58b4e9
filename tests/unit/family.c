/* What a family's members add up to. */
#include "stats/verdict/family.h"

#include <criterion/criterion.h>

#include "tests/support/forge.h"
#include "tests/support/shell.h"
#include "tests/support/study.h"

/* Four workers grow by 30 MiB each in one way, and a fifth by 50 MiB in another. */
static size_t worst_of_five(bool share_pages)
{
	struct hw_family_member members[5];

	for (size_t i = 0; i < 5; i++) {
		double bytes = (i < 4 ? 30 : 50) * MIB;

		members[i] = (struct hw_family_member){ .number = i,
							.signature = i < 4 ? 1 : 2,
							.has_common_pages = share_pages && i < 4,
							.bytes = bytes,
							.threat_bytes = bytes,
							.bytes_per_second = bytes / 10 };
	}
	hw_family_rank(members, 5);
	return members->number;
}

Test(family, growth_that_workers_have_in_common_adds_up_unless_it_is_the_same_pages)
{
	cr_expect_lt(worst_of_five(false), 4);
	cr_expect_eq(worst_of_five(true), 4);
}

Test(family, workers_that_end_one_by_one_are_all_counted)
{
	static struct hw_profile head;
	const struct hw_snapshot ends[] = { { .seconds = 0 }, { .seconds = 10 } };
	struct hw_family_member members[10];

	head.snapshots = ends;
	head.snapshot_count = 2;
	/* The first has been replaced by the second. */
	for (size_t i = 0; i < 10; i++)
		members[i] =
			(struct hw_family_member){ .birth_seconds = i == 1 ? 3 : 0,
						   .end_seconds = i ? 7.4 + 0.25 * (double)i : 3 };
	hw_family_mark_present(members, 10, &head);
	cr_expect_eq(hw_family_size_of(members, 10, 10).present_count, 9);
}

static bool is_copying_a_finding(double each_bytes)
{
	struct hw_workers family = { 0 };
	const struct hw_copying worker = { .known = true,
					   .private_bytes = each_bytes,
					   .shared_bytes = 4 * each_bytes,
					   .copied_bytes = each_bytes,
					   .trend.floor = HW_FLOOR_SETTLED };

	for (int i = 0; i < 4; i++)
		hw_workers_add(&family, &worker, true);
	hw_workers_add(&family, &(struct hw_copying){ .known = true }, false);
	return family.is_finding;
}

Test(family, the_few_pages_that_every_worker_copies_are_no_finding)
{
	cr_expect_not(is_copying_a_finding(3 * MIB));
	cr_expect(is_copying_a_finding(30 * MIB));
}

Test(family, the_pages_that_a_worker_copies_as_it_exits_were_not_its_own)
{
	static struct forge forge;
	static struct forge_site site;
	struct byte_buffer file = { 0 };

	forge_begin(&forge, &site, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	hw_encode_row(&forge.encoder, HW_TABLE_FACTS, HW_FACT_FORKED, &(uint64_t){ 1 });
	for (int second = 0; second <= 30; second++) {
		forge_hold(&forge, 0, 50 * MIB, 100);
		forge.gauges[HW_GAUGE_SHARED_DIRTY] = (uint64_t)(second < 30 ? 40 : 5) << 20;
		forge_snapshot(&forge, second);
	}
	cr_assert_eq(forge_end(&forge), 0);

	struct study *study = study_open(file.bytes, file.count, 0);
	cr_expect_float_eq(hw_family_member_of(&study->profile, &study->verdict).own_bytes,
			   10 * MIB, 3 * MIB);
	study_free(study);
	free(file.bytes);
}
