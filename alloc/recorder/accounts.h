/*
 * alloc/recorder/accounts.h: the recorder's part of `overhead`. Each chore has an account of its
 * own, so that none can starve the others. For the recorder's thread alone.
 */
#pragma once
#include "alloc/base/base.h"

enum hw_chore {
	HW_CHORE_SNAPSHOT,
	HW_CHORE_CENSUS,
	HW_CHORE_SURVEY,
	HW_CHORE_CONTAINER,
	HW_CHORE_ROLLUP,
	HW_CHORES
};

struct hw_accounts {
	double balances_ns[HW_CHORES], common_balance_ns;
	int64_t earned_until_ns, thread_cpu_ns, spent_ns, sampling_spent_ns;
};

void hw_accounts_open(struct hw_accounts *accounts);
/* Up to the recording's age or the process's CPU time, whichever is more. */
void hw_accounts_earn(struct hw_accounts *accounts, int64_t until_ns);
/* Charges a chore with this thread's CPU time since the last charge, and returns that. */
int64_t hw_accounts_pay(struct hw_accounts *accounts, enum hw_chore chore);
/* Cancels what has been charged since. It still counts as spent. */
void hw_accounts_forgive(struct hw_accounts *accounts, const struct hw_accounts *before);
/* How long the next snapshot must wait: no longer than `usual_ns`, unless its debt is deep. */
int64_t hw_accounts_snapshot_wait_ns(const struct hw_accounts *accounts, int64_t usual_ns);
