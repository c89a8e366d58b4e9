/* stats/diff/sites.h: the change at each site. */
#pragma once
#include "stats/diff/pace.h"

/* Fills in the diff's sites, once it has the ledger's changes. Returns 0 or -ENOMEM. */
int hw_diff_compare_sites(struct hw_diff *diff, const struct hw_pace *pace);
/* The change at a site that one run's verdict names. NULL for a site outside the heap. */
const struct hw_site_change *hw_diff_site(const struct hw_diff *diff, enum hw_side side,
					  const struct hw_site *site);
