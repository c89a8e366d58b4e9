/* stats/diff/pace.h: lines two runs up by the work that they did. */
#pragma once
#include "stats/diff/diff.h"

struct hw_pace_side {
	const struct hw_profile *profile;
	/* Operations, seconds, or the share of the run: at each of the profile's points. */
	double progress[HW_MAX_POINTS];
	double progress_per_second;
	double unsteadiness;   /* how far the late pace is from that, as a share of it */
	double active_seconds; /* when it fell idle, or ended */
	double equal_seconds;  /* when it had done as much as the run that did less */
};

struct hw_pace {
	enum hw_basis basis;
	struct hw_pace_side sides[HW_SIDES];
	double operations[HW_SIDES];
	bool grows;      /* so that the run that went further would hold more for that alone */
	double busyness; /* frees per second, after over before; 1 if that measures nothing */
};

/* The first of its findings that is growing, or NULL. */
const struct hw_finding *hw_diff_growth_in(const struct hw_diff_run *run);
bool hw_diff_run_grows(const struct hw_diff_run *run);
void hw_pace_measure(struct hw_pace *pace, const struct hw_diff_run runs[HW_SIDES]);

/* Between points it interpolates. */
double hw_pace_value_at(const struct hw_series *series, double seconds);
/* For a count that only adds up, such as CPU time. The error is left at 0. */
struct hw_change hw_pace_compare_totals(const struct hw_pace *pace,
					const struct hw_series series[HW_SIDES]);
/* The share of any growth that the load may explain, for a change in this direction. */
double hw_pace_doubt(const struct hw_pace *pace, double change);
