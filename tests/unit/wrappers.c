/* Which functions are passed over, from what their callers did with the blocks. */
#include "stats/wrappers.h"

#include <criterion/criterion.h>

/* Two functions ask for blocks of one size, and both keep most of them. */
static bool is_wrapper(double freed_by_one, double freed_by_other)
{
	struct hw_caller_profile callers[2];

	for (uint32_t i = 0; i < 2; i++)
		callers[i] = (struct hw_caller_profile){
			.function_id = i,
			.least_class = 20,
			.most_class = 20,
			.total = { .allocated_bytes = 1e7,
				   .freed_bytes = 1e7 * (i ? freed_by_other : freed_by_one),
				   .allocations = 1e4,
				   .peak_bytes = 1e7,
				   .samples = 200 }
		};
	return hw_behaves_as_wrapper(HW_HINT_UNKNOWN, true, callers, 2);
}

Test(wrappers, a_caller_that_never_frees_is_told_from_one_whose_blocks_dwindle)
{
	cr_expect(is_wrapper(0, 0.25));
	cr_expect(is_wrapper(0.25, 0));
	cr_expect_not(is_wrapper(0.2, 0.25));
	cr_expect_not(is_wrapper(0, 0.01));
}
