#include "alloc/recorder/accounts.h"

#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/sampling/sampler.h"

/* At overhead:1. Snapshots also get what the others, and sampling, leave unspent. */
static const struct {
	double share;
	int64_t opening_ns;
} allowances[HW_CHORES] = {
	[HW_CHORE_SNAPSHOT] = { 0.0018, 2 * HW_MS }, [HW_CHORE_CENSUS] = { 0.0018, HW_MS },
	[HW_CHORE_SURVEY] = { 0.0006, HW_MS },       [HW_CHORE_CONTAINER] = { 0.0003, HW_MS / 10 },
	[HW_CHORE_ROLLUP] = { 0.0001, HW_MS / 10 },
};
#define OVERDRAFT_NS (8 * HW_MS)
#define TOTAL_SHARE 0.0075
/* An account holds at most its opening balance and this much time's earnings. */
#define SAVINGS_NS (5 * HW_SECOND)

void hw_accounts_open(struct hw_accounts *accounts)
{
	*accounts = (struct hw_accounts){ .spent_ns = 0 };
	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++)
		accounts->balances_ns[chore] =
			hw_settings.overhead_percent * (double)allowances[chore].opening_ns;
}

void hw_accounts_earn(struct hw_accounts *accounts, int64_t until_ns)
{
	int64_t sampling_ns = HW_LOAD(hw_sampler_budget.spent_ns);
	double scale = hw_settings.overhead_percent,
	       passed_ns = (double)(until_ns - accounts->earned_until_ns);

	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++) {
		double most_ns = scale * ((double)allowances[chore].opening_ns +
					  allowances[chore].share * SAVINGS_NS);

		accounts->balances_ns[chore] = MIN(
			accounts->balances_ns[chore] + scale * allowances[chore].share * passed_ns,
			most_ns);
	}
	accounts->common_balance_ns =
		MIN(accounts->common_balance_ns + scale * TOTAL_SHARE * passed_ns,
		    scale * TOTAL_SHARE * SAVINGS_NS);
	/* Exact mode's sampling is outside the budget. */
	if (hw_settings.mode != HW_MODE_EXACT)
		accounts->common_balance_ns -= (double)(sampling_ns - accounts->sampling_spent_ns);
	accounts->earned_until_ns = until_ns;
	accounts->sampling_spent_ns = sampling_ns;
}

int64_t hw_accounts_pay(struct hw_accounts *accounts, enum hw_chore chore)
{
	int64_t cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID),
		cost_ns = cpu_ns - accounts->thread_cpu_ns;

	if (accounts->common_balance_ns < (double)cost_ns)
		accounts->balances_ns[chore] -= (double)cost_ns;
	accounts->common_balance_ns -= (double)cost_ns;
	accounts->spent_ns += cost_ns;
	accounts->thread_cpu_ns = cpu_ns;
	return cost_ns;
}

void hw_accounts_forgive(struct hw_accounts *accounts, const struct hw_accounts *before)
{
	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++)
		accounts->balances_ns[chore] =
			MAX(accounts->balances_ns[chore], before->balances_ns[chore]);
	accounts->common_balance_ns = MAX(accounts->common_balance_ns, before->common_balance_ns);
}

int64_t hw_accounts_snapshot_wait_ns(const struct hw_accounts *accounts, int64_t usual_ns)
{
	double scale = hw_settings.overhead_percent,
	       share = scale * allowances[HW_CHORE_SNAPSHOT].share,
	       debt_ns = -accounts->balances_ns[HW_CHORE_SNAPSHOT];
	/* A debt is paid off over several waits, and only a lasting one makes a kill lose more. */
	double wait_ns = MIN(debt_ns / share, (double)usual_ns);

	if (hw_settings.mode != HW_MODE_EXACT)
		wait_ns = MAX(wait_ns, (debt_ns - scale * OVERDRAFT_NS) / share);
	return (int64_t)wait_ns;
}
