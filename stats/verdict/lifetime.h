/*
 * stats/verdict/lifetime.h: whether an account's bytes live for a bounded time.
 *
 * If they do, what is live follows what was made within that time, whatever the load does. A leak
 * or a backlog follows all that was ever made.
 */
#pragma once
#include "stats/series.h"

/* The lifetime that fits the curve, or INFINITY if none fits much better than no bound does. */
double hw_fit_lifetime(const struct hw_series *series);
