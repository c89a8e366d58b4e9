/* The recorder's budget. */
#include "tools/recorder/accounts.h"

#include <criterion/criterion.h>

Test(accounts, past_the_ceiling_a_chore_is_done_once_its_own_account_covers_it)
{
	struct hw_accounts accounts;

	hw_accounts_open(&accounts, &(struct hw_settings){ .overhead_percent = 1 }, false);
	accounts.spent_ns = HW_SECOND;
	cr_expect_not(hw_accounts_can_pay(&accounts, HW_CHORE_CENSUS), "its cost is not known");
	accounts.last_costs_ns[HW_CHORE_CENSUS] = 3 * HW_MS;
	hw_accounts_earn(&accounts, HW_SECOND);
	cr_expect_not(hw_accounts_can_pay(&accounts, HW_CHORE_CENSUS));
	hw_accounts_earn(&accounts, 3 * HW_SECOND);
	cr_expect(hw_accounts_can_pay(&accounts, HW_CHORE_CENSUS));
}
