/* stats/scan/findings.h: what one scan says of the whole process. */
#pragma once
#include "stats/scan/retainers.h"

#define HW_LOST_SITES 10

struct hw_scan_findings {
	bool known;
	struct hw_scan scan;
	struct hw_retainers retainers;
	/* Empty unless the scan was complete. A site's weight is all that it has lost. */
	struct hw_site lost_sites[HW_LOST_SITES];
	struct hw_amount lost_fates[HW_LOST_SITES][HW_FATES];
	size_t lost_site_count;
};

/* `findings` is zeroed. */
void hw_scan_study(struct hw_scan_findings *findings, const struct hw_profile *profile,
		   const struct hw_scan *scan);
/* Which of the sites a bucket belongs to; `count` if none. */
size_t hw_place_among(const struct hw_profile *profile, const struct hw_site *sites, size_t count,
		      size_t bucket);
