/*
 * tools/recorder/accounts.h: the recorder's part of a process's `overhead`. Each chore has an
 * account of its own, so that none can starve the others.
 */
#pragma once
#include "stats/format/clock.h"
#include "stats/format/settings.h"

/* A run of this length or more stays within `overhead`. A shorter one has an advance. */
#define HW_SETTLED_NS (10 * HW_SECOND)

enum hw_chore {
	HW_CHORE_SNAPSHOT, /* with the readings that the host takes */
	HW_CHORE_CENSUS,
	HW_CHORE_WALK,
	HW_CHORE_SURVEY,
	HW_CHORE_CONTAINER,
	HW_CHORE_ROLLUP,
	HW_CHORE_GLANCE,
	HW_CHORES
};

struct hw_accounts {
	double scale; /* the setting, in percent */
	bool is_exact, walks;
	double balances_ns[HW_CHORES], common_balance_ns;
	int64_t earned_until_ns, spent_ns; /* the second is the recorder's own */
	int64_t forgiven_ns, last_reading_ns, last_costs_ns[HW_CHORES];
	double counted_sampling_ns;
	int64_t sampling_ns, reading_ns; /* the host's */
};

void hw_accounts_open(struct hw_accounts *accounts, const struct hw_settings *settings, bool walks);
/* Up to the recording's age or the process's CPU time, whichever is more. */
void hw_accounts_earn(struct hw_accounts *accounts, int64_t until_ns);
/* Takes what the host says that it has spent in all. */
void hw_accounts_note_host(struct hw_accounts *accounts, int64_t sampling_ns, int64_t reading_ns);
/* Charges a chore with the recorder's CPU time since any account's last charge. */
void hw_accounts_pay(struct hw_accounts *accounts, enum hw_chore chore);
/* Cancels what has been charged since. It still counts as spent. */
void hw_accounts_forgive(struct hw_accounts *accounts, const struct hw_accounts *before);
bool hw_accounts_can_pay(const struct hw_accounts *accounts, enum hw_chore chore);
/* What a walk may cost now: its own balance, or with `is_urgent` a part of the common one. */
int64_t hw_accounts_walk_ns(const struct hw_accounts *accounts, bool is_urgent);
/* What the last snapshot may cost, with the run's whole cost still within `overhead`. */
int64_t hw_accounts_last_room_ns(const struct hw_accounts *accounts);
/* How long the next snapshot must wait: no longer than `usual_ns`, unless there is no room. */
int64_t hw_accounts_snapshot_wait_ns(const struct hw_accounts *accounts, int64_t usual_ns);
