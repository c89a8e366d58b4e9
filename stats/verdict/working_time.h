/* stats/verdict/working_time.h: whether a process went on working after a rise from `first` to
 * `last`. */
#pragma once
#include "stats/series.h"

/* The part of a clock's run from `from` to `to` that ended at `point`. 1 if it did not run. */
double hw_share_of_step(const double *clock, size_t from, size_t to, size_t point);
/* A clock that runs only while the process works about as hard as it did during the rise. */
void hw_working_time(const struct hw_series *series, const double *floor, size_t first, size_t last,
		     double *working);
/* Whether that clock may have run on though the load had stopped. */
bool hw_may_have_idled(const struct hw_series *series, size_t first, size_t last);
