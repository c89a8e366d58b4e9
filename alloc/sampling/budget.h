/*
 * alloc/sampling/budget.h: picks the sampling interval that keeps sampling within its share of
 * `overhead`. Times are arguments, counted from the recording's start.
 *
 * Sampling earns its share of the time that passes, and pays for each sample. In credit, the
 * interval is at its floor. In debt, it doubles with each further step of debt, which settles
 * where spending equals earning at any allocation rate.
 *
 * A heap often fills in one burst, and those blocks must be sampled densely or never. So samples
 * that take the number alive to a new height are paid from a bounded advance, given once.
 *
 * One scratch buffer for each request would raise the interval until no small block is met. So
 * small blocks have a debt of their own, against half of the share, and are drawn at its interval
 * if that is shorter. The large blocks that this draws are then thinned to the whole debt's
 * interval.
 */
#pragma once
#include "alloc/base/base.h"

#define HW_LEAST_INTERVAL_BYTES 8192
#define HW_LEAST_THINNED_BYTES ((size_t)2 * HW_LEAST_INTERVAL_BYTES)

struct hw_budget {
	double share, doubling_ns, most_saved_ns;
	int64_t granted_ns;   /* beyond share × the time that has passed */
	int64_t extra_cpu_ns; /* by which the process's CPU time was ahead of the clock */
	uint64_t floor_bytes;
	int64_t spent_ns, advance_ns;
	int64_t small_spent_ns; /* on all but large samples, less its part of what was granted */
	uint64_t samples, deaths, most_alive;
};

void hw_budget_init(struct hw_budget *budget, double overhead_percent);
/* From any thread. */
double hw_budget_interval(struct hw_budget *budget, int64_t age_ns);
double hw_budget_small_interval(struct hw_budget *budget, int64_t age_ns);
void hw_budget_charge_sample(struct hw_budget *budget, size_t size, int64_t measured_ns);
/* For a large block that was drawn, and then thinned away. */
void hw_budget_charge_thinning(struct hw_budget *budget);
/* Leaves half of the share, from now on, to a runtime that samples its own heap. */
void hw_budget_halve(struct hw_budget *budget, int64_t age_ns);
void hw_budget_grant(struct hw_budget *budget, int64_t unused_ns);
/* For work that has an allowance of its own: it counts in the cost, and leaves the interval be. */
void hw_budget_charge_aside(struct hw_budget *budget, int64_t cost_ns);
void hw_budget_note_death(struct hw_budget *budget);
/* Now and then: credits CPU time beyond one core's, and caps what has been saved. */
void hw_budget_settle(struct hw_budget *budget, int64_t age_ns, int64_t process_cpu_ns);
