#include "alloc/base/ranges.h"

#include <criterion/criterion.h>

#include "stats/format/poisson.h"

Test(ranges, random_assignments_agree_with_a_map_of_every_page)
{
	enum {
		PAGES = 200
	};
	static struct hw_range ranges[HW_MAX_RANGES];
	enum hw_owner owners[PAGES] = { HW_OWNER_HOST };
	uint64_t random = 1;

	for (int step = 0; step < 3000; step++) {
		uintptr_t first = 1 + (uintptr_t)(hw_uniform(&random) * (PAGES - 22)),
			  pages = 1 + (uintptr_t)(hw_uniform(&random) * 20);
		enum hw_owner owner = (enum hw_owner)(hw_uniform(&random) * 3),
			      found[PAGES] = { HW_OWNER_HOST };

		hw_ranges_assign(hw_pointer(first * HW_PAGE_BYTES), pages * HW_PAGE_BYTES - 1,
				 owner);
		for (uintptr_t page = first; page < first + pages; page++)
			owners[page] = owner;

		size_t count = hw_ranges_copy(ranges);
		for (size_t i = 0; i < count; i++) {
			if (i > 0)
				cr_assert(ranges[i - 1].end +
						  (ranges[i - 1].owner == ranges[i].owner) <=
					  ranges[i].start);
			for (uintptr_t page = ranges[i].start / HW_PAGE_BYTES;
			     page < ranges[i].end / HW_PAGE_BYTES; page++)
				found[page] = ranges[i].owner;
		}
		cr_assert_arr_eq(found, owners, sizeof owners, "step %d", step);
	}
}
