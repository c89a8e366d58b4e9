/* Which calls the frontier samples while a heap is at its peak. */
#include "alloc/backend/glibc/frontier.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "stats/format/poisson.h"

static int claims_among(uint64_t seed, int kinds)
{
	int claims = 0;

	for (int kind = 0; kind < kinds; kind++)
		claims += hw_frontier_claims(
			&(struct hw_caller){ .ip = (uintptr_t)(hw_uniform(&seed) * 1e9) }, 100);
	return claims;
}

Test(frontier, calls_that_come_again_leave_the_samples_to_a_new_one)
{
	cr_expect_gt(claims_among(1, 500), 90);
	usleep(100000);
	cr_expect_eq(claims_among(1, 500), 0);
	cr_expect_eq(claims_among(2, 5), 5);
}
