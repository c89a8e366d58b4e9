#include <criterion/criterion.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "alloc/mappings/table.h"
#include "stats/format/poisson.h"
#include "stats/runtimes.h"
#include "stats/verdict/mappings.h"
#include "tools/recorder/areas.h"
#include "tools/recorder/pagemap.h"

#define MIB ((size_t)1 << 20)

Test(mappings, random_maps_and_late_unmaps_agree_with_a_map_of_every_page)
{
	enum {
		PAGES = 600
	};
	static struct hw_owned_table table;
	uint32_t owners[PAGES] = { 0 }; /* each is its step, and so its ticket */
	uint64_t random = 1;

	for (uint32_t step = 1; step < 5000; step++) {
		uintptr_t start = (uintptr_t)(hw_uniform(&random) * (PAGES - 12)),
			  end = start + 1 + (uintptr_t)(hw_uniform(&random) * 10);
		uint32_t ticket = step - (uint32_t)(hw_uniform(&random) * (step % 100)),
			 found[PAGES] = { 0 };
		bool maps = hw_uniform(&random) < 0.6;

		if (maps)
			hw_owned_put(&table, &(struct hw_owned){ .start = start,
								 .end = end,
								 .ticket = step,
								 .bucket = step });
		else
			hw_owned_cut(&table, start, end, ticket);
		for (uintptr_t page = start; page < end; page++)
			owners[page] = maps ? step : owners[page] < ticket ? 0 : owners[page];
		for (const struct hw_owned *owned = hw_owned_above(&table, 0); owned;
		     owned = hw_owned_above(&table, owned->end))
			for (uintptr_t page = owned->start; page < owned->end; page++)
				found[page] += owned->bucket;
		cr_assert_arr_eq(found, owners, sizeof owners, "step %u", step);
	}
	cr_expect_lt(table.nodes.used, PAGES, "nodes are not reused");
}

Test(mappings, lines_of_the_kernels_list_are_read_for_what_they_are)
{
	struct hw_area area = { .start = 0 };

	cr_assert(hw_area_parse(&area, "1000-2000 ---p 00000000 00:00 0 "));
	cr_expect(!area.accessible);
	cr_assert(hw_area_parse(&area, "2000-802000 rw-p 00000000 00:00 0 "));
	cr_expect(area.looks_like_stack && area.has_anonymous && !hw_area_path(&area));
	cr_assert(hw_area_parse(&area,
				"900000-901000 r-xp 0000a000 fe:01 77     /a b/[stack] (deleted)"));
	cr_expect_str_eq(hw_area_path(&area), "/a b/[stack] (deleted)");
	cr_expect(area.is_file && !area.has_anonymous && !hw_area_is_shared_memory(&area));
	cr_assert(hw_area_parse(&area, "a00000-a01000 rw-s 00000000 00:01 9  /dev/zero (deleted)"));
	cr_expect(hw_area_is_shared_memory(&area) && !hw_area_path(&area));
	cr_expect(!hw_area_parse(&area, "") && !hw_area_parse(&area, "5-4 rw-p 0 0:0 0"));
}

Test(mappings, an_estimate_finds_both_ends_of_a_reservation_in_few_reads)
{
	const size_t bytes = 8192 * MIB;
	char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	cr_assert_neq(start, MAP_FAILED);
	madvise(start, bytes, MADV_NOHUGEPAGE);
	memset(start, 1, 50 * MIB);
	memset(start + bytes - 9 * MIB, 1, 9 * MIB);

	struct hw_pagemap pagemap =
		hw_pagemap_begin(open("/proc/self/pagemap", O_RDONLY), (uintptr_t)start);
	struct hw_residence found =
		hw_pagemap_estimate(&pagemap, (uintptr_t)start, (uintptr_t)start + bytes, 59 * MIB);
	cr_expect_eq(found.anonymous_bytes, 59 * MIB);
	cr_expect_lt(pagemap.reads, 400);
}

/* A worker's anonymous MiB: shared at the start and the end, and private at the end. */
static struct hw_copying copying_of(double was_shared, double shared, double private)
{
	struct hw_snapshot snapshots[21];
	struct hw_copying copying;

	for (size_t i = 0; i <= 20; i++) {
		double part = (double)i / 20;

		snapshots[i] = (struct hw_snapshot){
			.seconds = (double)i,
			.census = i + 1,
			.shared_bytes = (was_shared + part * (shared - was_shared)) * MIB,
			.private_bytes = part * private * MIB,
		};
		snapshots[i].rss_bytes =
			(int64_t)(snapshots[i].shared_bytes + snapshots[i].private_bytes);
	}
	hw_copying_of(snapshots, 21, &copying);
	return copying;
}

Test(mappings, only_pages_that_go_from_shared_to_private_are_copies)
{
	cr_expect_float_eq(copying_of(100, 60, 40).copied_bytes, 40 * MIB, 1);
	cr_expect_eq(copying_of(100, 60, 40).trend.floor, HW_FLOOR_RISING);
	cr_expect_float_eq(copying_of(100, 60, 90).copied_bytes, 40 * MIB, 1);
	cr_expect_float_eq(copying_of(100, 100, 40).copied_bytes, 0, 1, "new pages");
	cr_expect_float_eq(copying_of(100, 60, 0).copied_bytes, 0, 1, "pages given back");
	cr_expect(!copying_of(0, 0, 40).known);
}

static struct hw_workers family_of(struct hw_copying parent, struct hw_copying worker, int workers)
{
	struct hw_workers family = { .workers = 0 };

	while (workers-- > 0)
		hw_workers_add(&family, &worker, true);
	hw_workers_add(&family, &parent, false);
	return family;
}

Test(mappings, a_familys_copies_count_whoever_writes_and_pages_given_back_do_not)
{
	struct hw_copying copies = copying_of(100, 60, 40), idle = copying_of(100, 100, 0),
			  frees = copying_of(100, 60, 0);

	cr_expect_float_eq(family_of(copies, copies, 2).lasting_bytes, 80 * MIB, 1);
	cr_expect_float_eq(family_of(copies, copies, 1).lasting_bytes, 40 * MIB, 1);
	cr_expect_gt(family_of(copies, idle, 3).bytes_per_second, MIB);
	cr_expect(family_of(copies, idle, 3).is_finding);
	cr_expect(family_of(idle, copies, 3).is_finding);
	cr_expect(!family_of(copies, frees, 1).is_finding);
	cr_expect(!family_of(frees, copies, 1).is_finding);
}

Test(mappings, a_runtime_is_known_by_its_whole_module_name)
{
	cr_expect_eq(hw_runtime_of("libpython3.12.so.1.0", NULL, 0), HW_CPYTHON);
	cr_expect_eq(hw_runtime_of("libjvm.so", NULL, 0), HW_JVM);
	cr_expect_eq(hw_runtime_of(NULL, NULL, 0xc000400000), HW_GO);
	cr_expect_eq(hw_runtime_of("node_exporter", "main", 0), HW_NO_RUNTIME);
	cr_expect_eq(hw_runtime_of("python-proxy", NULL, 0), HW_NO_RUNTIME);
}
