#include "alloc/sampling/budget.h"

#include <sys/param.h>

/* At overhead:1. */
#define OPENING_NS HW_MS
#define ADVANCE_NS (HW_SAMPLING_ADVANCE_NS - OPENING_NS)
#define DOUBLING_NS (0.7 * HW_MS)
#define MOST_SAVED_NS (16 * HW_MS)

#define MOST_DOUBLINGS 17
/* A longer sample was preempted, and the host lost no CPU time to it. */
#define LONGEST_SAMPLE_NS 300000
/* What the clock does not see: the block's free, and two mispredicted branches. */
#define UNTIMED_NS 70
/* Measured: the slow path, the clock, and a new credit. */
#define THINNING_NS 50

void hw_budget_init(struct hw_budget *budget, double overhead_percent)
{
	*budget = (struct hw_budget){
		.share = HW_SAMPLING_SHARE * overhead_percent,
		.doubling_ns = DOUBLING_NS * overhead_percent,
		.most_saved_ns = MOST_SAVED_NS * overhead_percent,
		.granted_ns = (int64_t)(OPENING_NS * overhead_percent),
		.advance_ns = (int64_t)(ADVANCE_NS * overhead_percent),
		.floor_bytes = HW_LEAST_INTERVAL_BYTES,
	};
}

static double debt_ns(struct hw_budget *budget, int64_t age_ns)
{
	return (double)(HW_LOAD(budget->spent_ns) - HW_LOAD(budget->granted_ns)) -
	       budget->share * (double)age_ns;
}

static double small_debt_ns(struct hw_budget *budget, int64_t age_ns)
{
	return (double)HW_LOAD(budget->small_spent_ns) - budget->share / 2 * (double)age_ns;
}

static double interval_at(struct hw_budget *budget, double owed_ns)
{
	double doublings = owed_ns / budget->doubling_ns;
	double floor_bytes = (double)HW_LOAD(budget->floor_bytes);

	if (doublings <= 0)
		return floor_bytes;
	/* Straight lines between the powers of two do as well as the curve. */
	int whole = (int)MIN(doublings, MOST_DOUBLINGS);
	return MAX(floor_bytes,
		   (double)(HW_LEAST_INTERVAL_BYTES << whole) * MIN(1 + doublings - whole, 2));
}

double hw_budget_interval(struct hw_budget *budget, int64_t age_ns)
{
	return interval_at(budget, debt_ns(budget, age_ns));
}

double hw_budget_small_interval(struct hw_budget *budget, int64_t age_ns)
{
	double whole_ns = debt_ns(budget, age_ns), small_ns = small_debt_ns(budget, age_ns);

	return interval_at(budget, MIN(whole_ns, small_ns));
}

void hw_budget_charge_sample(struct hw_budget *budget, size_t size, int64_t measured_ns)
{
	int64_t cost_ns = MIN(measured_ns, LONGEST_SAMPLE_NS) + UNTIMED_NS;
	int64_t alive = (int64_t)(HW_COUNT(budget->samples, 1) - HW_LOAD(budget->deaths));

	HW_COUNT(budget->spent_ns, cost_ns);
	if (alive > (int64_t)HW_LOAD(budget->most_alive) && HW_LOAD(budget->advance_ns) > 0) {
		HW_STORE(budget->most_alive, (uint64_t)alive);
		HW_ADD(budget->advance_ns, -cost_ns);
		HW_ADD(budget->granted_ns, cost_ns);
	} else if (size < HW_LEAST_THINNED_BYTES) {
		HW_COUNT(budget->small_spent_ns, cost_ns);
	}
}

void hw_budget_charge_thinning(struct hw_budget *budget)
{
	HW_COUNT(budget->spent_ns, THINNING_NS);
	HW_COUNT(budget->small_spent_ns, THINNING_NS);
}

void hw_budget_halve(struct hw_budget *budget, int64_t age_ns)
{
	double half = budget->share / 2;

	HW_ADD(budget->granted_ns, (int64_t)(half * (double)age_ns));
	HW_ADD(budget->small_spent_ns, -(int64_t)(half / 2 * (double)age_ns));
	budget->share = half;
}

void hw_budget_grant(struct hw_budget *budget, int64_t unused_ns)
{
	HW_ADD(budget->granted_ns, unused_ns);
}

void hw_budget_charge_aside(struct hw_budget *budget, int64_t cost_ns)
{
	HW_ADD(budget->granted_ns, cost_ns);
	HW_ADD(budget->spent_ns, cost_ns);
}

void hw_budget_note_death(struct hw_budget *budget)
{
	HW_COUNT(budget->deaths, 1);
}

void hw_budget_settle(struct hw_budget *budget, int64_t age_ns, int64_t process_cpu_ns)
{
	int64_t extra_cpu_ns = MAX(process_cpu_ns - age_ns, budget->extra_cpu_ns);
	int64_t earned_ns =
		(int64_t)(budget->share * (double)(extra_cpu_ns - budget->extra_cpu_ns));

	HW_ADD(budget->granted_ns, earned_ns);
	budget->extra_cpu_ns = extra_cpu_ns;

	double excess_ns = -debt_ns(budget, age_ns) - budget->most_saved_ns;
	if (excess_ns > 0)
		HW_ADD(budget->granted_ns, -(int64_t)excess_ns);

	/* Small blocks save nothing up, and never owe more than the whole does. */
	double before_ns = small_debt_ns(budget, age_ns),
	       after_ns = MIN(before_ns - (double)earned_ns / 2, debt_ns(budget, age_ns));
	HW_ADD(budget->small_spent_ns, (int64_t)(MAX(after_ns, 0) - before_ns));
}
