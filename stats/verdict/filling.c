/* Live bytes that stay level while RSS grows: blocks that were reserved whole, and are being
 * filled. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define FILLED_SHARE 0.1
#define RESERVATION_BYTES (256 << 10)

/* What is still untouched points to the block; once nothing is, only its size does. */
static double weigh_reserved(const struct hw_profile *profile, size_t id, const void *scale)
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];

	if (hw_class_bytes(profile->recording->buckets[id].size_class) < RESERVATION_BYTES)
		return 0;
	return *(const double *)scale * bucket->live_bytes *
	       (bucket->untouched_bytes > 0 && bucket->untouched_bytes < bucket->live_bytes ? 1
											    : 0.05);
}

static void rank_reservations(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	double scale = 1, total = 0;

	for (size_t i = 0; i < inquiry->profile->bucket_count; i++)
		total += weigh_reserved(inquiry->profile, inquiry->profile->buckets_in_order[i],
					&scale);
	scale = finding->bytes / fmax(total, 1);
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_reserved, &scale, false });
}

void hw_rule_filling(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_series touched;
	struct hw_trend trend;

	hw_profile_term_series(profile, 1u << HW_UNTOUCHED, &touched);
	hw_trend_of(&touched, hw_least_leak_bytes(inquiry), &trend);

	/* A purge of pages that were never touched moves that term too, and not RSS. */
	double rss_rise =
		inquiry->rss_bytes - (double)profile->points[profile->warm_point]->rss_bytes;
	bool rising = trend.floor == HW_FLOOR_RISING || trend.floor == HW_FLOOR_PAUSED;
	if ((!rising && trend.floor != HW_FLOOR_SETTLED) || trend.falls > 0 ||
	    rss_rise < trend.growth_bytes / 2 ||
	    !hw_is_material(inquiry, trend.growth_bytes, FILLED_SHARE) ||
	    hw_finding_of(inquiry, HW_LEAK) || hw_finding_of(inquiry, HW_CACHE) ||
	    profile->attribution->focused)
		return;

	struct hw_finding *finding =
		hw_finding_add(inquiry, rising ? HW_LEAK : HW_CACHE, trend.growth_bytes);
	finding->shape = trend.shape;
	finding->confidence = trend.confidence == HW_HIGH ? HW_MEDIUM : HW_LOW;
	finding->growing = rising;
	finding->bytes_per_second = finding->resident_bytes_per_second =
		rising ? trend.bytes_per_second : 0;
	rank_reservations(inquiry, finding);
	if (rising)
		snprintf(finding->summary, sizeof finding->summary,
			 "Memory that %s reserved is being filled at %s, with no bound seen in %s.",
			 HW_CULPRIT(inquiry, finding), HW_RATE(trend.bytes_per_second),
			 HW_SECONDS(inquiry->seconds));
	else
		snprintf(finding->summary, sizeof finding->summary,
			 "%s of the memory that %s reserved was filled with use, and that has "
			 "levelled off.",
			 HW_BYTES(finding->bytes), HW_CULPRIT(inquiry, finding));
	hw_line(&finding->evidence,
		"Live bytes are level, but %s of their pages became resident as they were first "
		"written.",
		HW_BYTES(finding->bytes));
	hw_line(&finding->evidence,
		"%s of the heap is still untouched, so RSS can rise by that much with no new "
		"allocation.",
		HW_BYTES(-inquiry->ledger[HW_UNTOUCHED]));
	hw_line(&finding->advice,
		"Find what fills the buffer or table that %s reserves. Drain or bound it, or "
		"reserve only what the process can afford to fill.",
		HW_CULPRIT(inquiry, finding));
}
