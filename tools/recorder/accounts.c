#include "tools/recorder/accounts.h"

#include <sys/param.h>

#include "stats/format/channel.h"

/* At overhead:1. Each also gets what the others, and sampling, leave unspent. */
static const struct {
	double share;
	int64_t opening_ns;
} allowances[HW_CHORES] = {
	[HW_CHORE_SNAPSHOT] = { 0.003, 2 * HW_MS }, [HW_CHORE_CENSUS] = { 0.001, HW_MS },
	[HW_CHORE_SURVEY] = { 0.0004, HW_MS },      [HW_CHORE_CONTAINER] = { 0.0002, HW_MS / 10 },
	[HW_CHORE_ROLLUP] = { 0.0001, HW_MS / 10 }, [HW_CHORE_GLANCE] = { 0.0002, 7 * HW_MS },
	[HW_CHORE_WALK] = { 0.0015, 3 * HW_MS },
};
#define COMMON_SHARE 0.0055
#define COMMON_OPENING_NS (15 * HW_MS)
/*
 * Past this share of the run, a chore waits until its own account covers it. A run has an advance
 * on its first seconds, and the rest of the percent is for its last snapshot.
 */
#define CEILING_SHARE 0.009
#define ADVANCE_NS (40 * HW_MS)
/* The last of the room is lent to no chore. */
#define RESERVE_NS (4 * HW_MS)
/* Past the ceiling, snapshots come at this many times the wait that their account could bear. */
#define THRIFT 4
/* Where system calls are slow, a start uses up the advance. A short run must still be judged. */
#define MOST_EARLY_WAIT_NS (400 * HW_MS)
#define USUAL_SNAPSHOT_NS 300000
/* An account holds at most its opening balance and this much time's earnings. */
#define SAVINGS_NS (5 * HW_SECOND)
/* One long walk tells more than many short ones. So much of the room is kept for it. */
#define WALK_SAVINGS_NS (40 * HW_SECOND)
#define WALK_RESERVE_NS (8 * HW_MS)
/* Until it is walked, new free space passes for trimmable. So that walk may come on credit. */
#define WALK_OVERDRAFT_NS (4 * HW_MS)

void hw_accounts_open(struct hw_accounts *accounts, const struct hw_settings *settings, bool walks)
{
	*accounts = (struct hw_accounts){ .scale = settings->overhead_percent,
					  .common_balance_ns =
						  settings->overhead_percent * COMMON_OPENING_NS,
					  .is_exact = settings->mode == HW_MODE_EXACT,
					  .walks = walks };
	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++)
		accounts->balances_ns[chore] =
			accounts->scale * (double)allowances[chore].opening_ns;
}

void hw_accounts_earn(struct hw_accounts *accounts, int64_t until_ns)
{
	double scale = accounts->scale,
	       passed_ns = (double)MAX(until_ns - accounts->earned_until_ns, 0);

	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++) {
		double most_ns = scale * ((double)allowances[chore].opening_ns +
					  allowances[chore].share *
						  (double)(chore == HW_CHORE_WALK ? WALK_SAVINGS_NS
										  : SAVINGS_NS));

		accounts->balances_ns[chore] = MIN(
			accounts->balances_ns[chore] + scale * allowances[chore].share * passed_ns,
			most_ns);
	}
	accounts->common_balance_ns =
		MIN(accounts->common_balance_ns + scale * COMMON_SHARE * passed_ns,
		    scale * (COMMON_OPENING_NS + COMMON_SHARE * SAVINGS_NS));
	accounts->earned_until_ns = MAX(until_ns, accounts->earned_until_ns);
}

static void charge(struct hw_accounts *accounts, enum hw_chore chore, int64_t cost_ns)
{
	/* Glances at a process that only grows, or walks of a large heap, would take all there is.
	 */
	if (accounts->common_balance_ns < (double)cost_ns || chore == HW_CHORE_GLANCE ||
	    chore == HW_CHORE_WALK)
		accounts->balances_ns[chore] -= (double)cost_ns;
	accounts->common_balance_ns -= (double)cost_ns;
}

void hw_accounts_note_host(struct hw_accounts *accounts, int64_t sampling_ns, int64_t reading_ns)
{
	/* Exact mode and a runtime's agent go beyond sampling's share, and must not starve us. */
	double counted_ns =
		MIN((double)sampling_ns,
		    accounts->scale * (HW_SAMPLING_ADVANCE_NS +
				       HW_SAMPLING_SHARE * (double)accounts->earned_until_ns));

	reading_ns = MAX(reading_ns, accounts->reading_ns);
	accounts->common_balance_ns -= counted_ns - accounts->counted_sampling_ns;
	accounts->counted_sampling_ns = counted_ns;
	accounts->last_reading_ns = reading_ns - accounts->reading_ns;
	charge(accounts, HW_CHORE_SNAPSHOT, accounts->last_reading_ns);
	accounts->sampling_ns = sampling_ns;
	accounts->reading_ns = reading_ns;
}

void hw_accounts_pay(struct hw_accounts *accounts, enum hw_chore chore)
{
	/* So the cost of starting, waking and greeting is someone's too. */
	static int64_t charged_ns;
	int64_t cost_ns = hw_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - charged_ns;

	charge(accounts, chore, cost_ns);
	accounts->spent_ns += cost_ns;
	accounts->last_costs_ns[chore] = cost_ns;
	charged_ns += cost_ns;
}

void hw_accounts_forgive(struct hw_accounts *accounts, const struct hw_accounts *before)
{
	for (enum hw_chore chore = 0; chore < HW_CHORES; chore++)
		accounts->balances_ns[chore] =
			MAX(accounts->balances_ns[chore], before->balances_ns[chore]);
	accounts->common_balance_ns = MAX(accounts->common_balance_ns, before->common_balance_ns);
	accounts->forgiven_ns +=
		accounts->spent_ns - before->spent_ns + accounts->reading_ns - before->reading_ns;
}

/* What may still be spent beneath the ceiling. */
static double room_ns(const struct hw_accounts *accounts)
{
	double run_ns = (double)accounts->earned_until_ns;
	double cost_ns =
		(double)(accounts->spent_ns + accounts->reading_ns - accounts->forgiven_ns) +
		accounts->counted_sampling_ns;

	return accounts->scale *
		       (CEILING_SHARE * run_ns + ADVANCE_NS * MAX(1 - run_ns / HW_SETTLED_NS, 0)) -
	       cost_ns;
}

static double room_for_others_ns(const struct hw_accounts *accounts)
{
	return room_ns(accounts) - (accounts->walks
					    ? MIN(MAX(accounts->balances_ns[HW_CHORE_WALK], 0),
						  accounts->scale * WALK_RESERVE_NS)
					    : 0);
}

bool hw_accounts_can_pay(const struct hw_accounts *accounts, enum hw_chore chore)
{
	/* After a dear start, snapshots would take all the room as it comes. They give way. */
	if (accounts->last_costs_ns[chore] > 0 &&
	    accounts->balances_ns[chore] >= (double)accounts->last_costs_ns[chore])
		return true;
	return (accounts->balances_ns[chore] > 0 || accounts->common_balance_ns > 0) &&
	       (chore == HW_CHORE_WALK || room_ns(accounts) > accounts->scale * RESERVE_NS);
}

int64_t hw_accounts_walk_ns(const struct hw_accounts *accounts, bool is_urgent)
{
	double balance_ns = accounts->balances_ns[HW_CHORE_WALK];

	if (is_urgent && balance_ns > 0)
		balance_ns = MAX(balance_ns, accounts->scale * WALK_OVERDRAFT_NS);
	return (int64_t)MIN(MAX(balance_ns, is_urgent ? accounts->common_balance_ns / 3 : 0),
			    room_ns(accounts));
}

int64_t hw_accounts_last_room_ns(const struct hw_accounts *accounts)
{
	return (int64_t)(room_ns(accounts) + accounts->scale * (0.01 - CEILING_SHARE) / 2 *
						     (double)accounts->earned_until_ns);
}

int64_t hw_accounts_snapshot_wait_ns(const struct hw_accounts *accounts, int64_t usual_ns)
{
	double share = accounts->scale * allowances[HW_CHORE_SNAPSHOT].share;
	/* A debt is paid off over several waits, and only the ceiling makes a kill lose more. */
	double wait_ns =
		accounts->common_balance_ns > 0
			? 0
			: MIN(-accounts->balances_ns[HW_CHORE_SNAPSHOT] / share, (double)usual_ns);

	if (!accounts->is_exact)
		wait_ns = MAX(wait_ns, MIN(-room_for_others_ns(accounts),
					   USUAL_SNAPSHOT_NS + (double)accounts->last_reading_ns) /
					       share * THRIFT);
	return (int64_t)MIN(wait_ns,
			    accounts->earned_until_ns < HW_SETTLED_NS / 2
				    ? MAX(MOST_EARLY_WAIT_NS / accounts->scale, (double)usual_ns)
				    : 3600 * HW_SECOND);
}
