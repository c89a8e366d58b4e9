/* stats/diff/match.h: tells which sites of two builds are the same code. Never by line or address.
 */
#pragma once
#include "stats/diff/diff.h"

/*
 * Fills `pairs`, which has room for both lists, with each site once: beside its match, or alone.
 * Sets only `sites` and `twin`. Returns how many there are, or -ENOMEM.
 */
long hw_match_sites(const struct hw_diff_run runs[HW_SIDES], struct hw_site *const lists[HW_SIDES],
		    const size_t counts[HW_SIDES], struct hw_site_change *pairs);
/* The function that calls a site, in its heaviest stack. "" if it is unknown. */
const char *hw_site_caller(const struct hw_diff_run *run, const struct hw_site *site);
