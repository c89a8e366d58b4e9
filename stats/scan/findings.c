#include "stats/scan/findings.h"

#include <stdlib.h>

size_t hw_place_among(const struct hw_profile *profile, const struct hw_site *sites, size_t count,
		      size_t bucket)
{
	uint32_t site = hw_profile_site_of(profile, bucket);
	size_t place = 0;

	while (place < count && hw_site_id(profile, &sites[place]) != site)
		place++;
	return place;
}

struct losses {
	const struct hw_profile *profile;
	struct hw_scan_findings *findings;
	double *bytes; /* by bucket */
};

static void take_loss(void *context, const uint64_t *row)
{
	struct hw_amount fates[HW_FATES] = { { 0, 0 } };

	hw_fates_add(fates, row + 1);
	((struct losses *)context)->bytes[row[0]] += hw_unreached_bytes(fates);
}

static double weigh_loss(const struct hw_profile *profile, size_t bucket, const void *bytes)
{
	(void)profile;
	return ((const double *)bytes)[bucket];
}

static void take_fates(void *context, const uint64_t *row)
{
	const struct losses *losses = context;
	struct hw_scan_findings *findings = losses->findings;
	size_t place = hw_place_among(losses->profile, findings->lost_sites,
				      findings->lost_site_count, row[0]);

	if (place < findings->lost_site_count)
		hw_fates_add(findings->lost_fates[place], row + 1);
}

void hw_scan_study(struct hw_scan_findings *findings, const struct hw_profile *profile,
		   const struct hw_scan *scan)
{
	struct losses losses = { profile, findings,
				 calloc(profile->recording->bucket_count + 1, sizeof(double)) };
	struct hw_links *links = hw_links_read(profile, scan);

	findings->known = true;
	findings->scan = *scan;
	if (links)
		hw_retainers_find(&findings->retainers, links, NULL, 0);
	if (losses.bytes && scan->outcome == HW_SCAN_COMPLETE) {
		hw_scan_visit(profile->recording, scan, HW_SCAN_BUCKETS, take_loss, &losses);
		findings->lost_site_count = hw_sites_top(
			profile, &(struct hw_ranking){ weigh_loss, .context = losses.bytes },
			findings->lost_sites, HW_LOST_SITES);
		hw_scan_visit(profile->recording, scan, HW_SCAN_BUCKETS, take_fates, &losses);
	}
	free(losses.bytes);
	free(links);
}
