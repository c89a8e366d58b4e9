/* Fragmentation: free space on pages that a few live blocks keep resident. */
#include <math.h>

#include "stats/verdict/inquiry.h"

static double weigh_pinned(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];

	(void)context;
	return bucket->pinned_bytes - bucket->pinned_dirty_bytes - bucket->pinned_pool_bytes;
}

/* The waste that has been there throughout the last few snapshots, so not one caught mid-sweep. */
static double lasting_waste(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	double wastes[3];

	/* At exit no sweep is under way. */
	if (profile->recording->ending == HW_ENDED_EXIT &&
	    hw_profile_last(profile)->number + 1 == profile->recording->snapshot_count)
		return (double)inquiry->ledger[HW_SLAB_WASTE];

	for (size_t i = 0; i < 3; i++)
		wastes[i] = (double)profile->snapshots[profile->snapshot_count - 1 - i]
				    .ledger[HW_SLAB_WASTE];
	return fmin(2 * hw_median(wastes, 3), (double)inquiry->ledger[HW_SLAB_WASTE]);
}

/* Gaps that each wave fills again are the waves' room. Free pages are taken to be filled first. */
static double refilled_waste(const struct hw_inquiry *inquiry)
{
	return inquiry->motion.falls > 1
		       ? fmax(hw_recently_needed(inquiry) - (double)inquiry->ledger[HW_DIRTY], 0)
		       : 0;
}

static struct hw_slab_facts measure_slabs(const struct hw_replay *end, double bytes)
{
	struct hw_slab_facts facts = { .size_class = 0 };

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		double waste = hw_ledger_class_waste(HW_FIGURES(end), size_class);

		facts.wasteful_classes += waste > bytes / 25;
		if (waste > facts.waste_bytes) {
			facts.waste_bytes = waste;
			facts.size_class = size_class;
		}
	}

	double used = hw_ledger_class_in_use(HW_FIGURES(end), facts.size_class);
	facts.slabs = (double)end->bins[facts.size_class][HW_BIN_SLABS];
	facts.fullness = used / fmax(used + facts.waste_bytes, 1);
	return facts;
}

/* The gaps are where the site's own blocks were, and not another's temporaries. */
static bool left_own_gaps(const struct hw_profile *profile, const struct hw_site *site)
{
	/* Its blocks from before an attach were not seen, though their gaps are charged to it. */
	return site->peak_bytes - site->live_bytes > site->weight / 2 ||
	       (hw_recording_arrival(profile->recording) &&
		site->live_bytes < site->peak_bytes / 4);
}

int hw_find_fragmentation(struct hw_inquiry *inquiry)
{
	double waste = (double)inquiry->ledger[HW_SLAB_WASTE],
	       spare = waste + (double)(inquiry->ledger[HW_DIRTY] + inquiry->ledger[HW_MUZZY]);
	/* Untouched pages are shared out between slabs and dirty pages, having no better home. */
	double resident = hw_resident_part(inquiry, spare) / fmax(spare, 1);

	inquiry->verdict->moving_gap_bytes = fmin(resident * waste, refilled_waste(inquiry));

	bool is_pooled = (double)hw_pool_waste_of(inquiry->profile->end.gauges) > waste / 2;
	if ((hw_profile_seen_as(inquiry->profile) == HW_ALLOCATOR_PLAIN && !is_pooled) ||
	    !hw_is_material(inquiry,
			    resident * lasting_waste(inquiry) - inquiry->verdict->moving_gap_bytes,
			    HW_MATERIAL_SHARE))
		return 0;

	struct hw_finding finding = hw_finding_of_waste(inquiry, HW_FRAGMENTATION, HW_SURVIVORS,
							resident * waste, 1u << HW_SLAB_WASTE);
	hw_finding_rank_sites(inquiry, &finding,
			      &(struct hw_ranking){ weigh_pinned, .weighs_pinning = true });
	hw_finding_scale_sites(&finding, resident);
	/* The samples met next to none of the survivors, and would accuse the innocent. */
	if (finding.site_count && !inquiry->profile->attribution->focused &&
	    finding.sites->weight < HW_IDLE_SHARE * finding.bytes)
		finding.site_count = 0;
	if (finding.site_count && left_own_gaps(inquiry->profile, finding.sites))
		finding.kind = HW_MASS_DELETION;
	finding.slabs = measure_slabs(&inquiry->profile->end, finding.bytes);
	finding.slabs.is_pooled = is_pooled;
	hw_finding_add(inquiry, &finding);
	return 0;
}
