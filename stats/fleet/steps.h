/* stats/fleet/steps.h: the steps of a comparison, in order. A result is 0 or -ENOMEM. */
#pragma once
#include "stats/fleet/fleet.h"

/* Makes the instances, with their ages, and gives each process its instance and offset. */
int hw_fleet_find_instances(struct hw_fleet *fleet);
/* Sums each instance's readings, but for their PSS. */
void hw_fleet_total_instances(struct hw_fleet *fleet);
int hw_fleet_total_pss(struct hw_fleet *fleet);
int hw_fleet_summarise_groups(struct hw_fleet *fleet);
int hw_fleet_find_differences(struct hw_fleet *fleet);
/* Fills in the term and the site. */
void hw_difference_explain(struct hw_difference *difference);
