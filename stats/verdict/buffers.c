/* One block that grows, whose own curve says little: it doubles, or its old copies hide it. */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

bool hw_audit_pages_in_use(const struct hw_audit *audit, const struct hw_series *series,
			   struct hw_growth *growth)
{
	struct hw_series resident;
	struct hw_trend trend;

	if (growth->trend.floor == HW_FLOOR_LEVEL ||
	    growth->trend.steps >= HW_LEAST_STEPS * HW_LEAST_STEPS)
		return false;
	hw_profile_term_series(audit->inquiry->profile, 1u << HW_UNTOUCHED, &resident);
	hw_series_add(&resident, series, 1);
	/* A snapshot that falls in the middle of a move sees only half of it. */
	hw_series_fill_dips(&resident);
	hw_trend_of(&resident, audit->least_bytes, &trend);
	if (trend.steps <= growth->trend.steps ||
	    trend.growth_bytes > 2 * growth->trend.growth_bytes ||
	    trend.growth_bytes < growth->trend.growth_bytes / 4 ||
	    trend.floor == HW_FLOOR_UNSETTLED)
		return false;
	growth->cause = trend.floor == HW_FLOOR_RISING ? HW_LEAK : HW_CACHE;
	growth->kind = trend.floor == HW_FLOOR_RISING ? HW_GROWING_BUFFER : HW_FILLED;
	growth->trend = trend;
	growth->trend.stepped = false;
	growth->trend.is_of_pages = true;
	return true;
}

void hw_audit_largest_block(const struct hw_audit *audit, const struct hw_call_site_series *own,
			    const struct hw_audited_site *site, struct hw_growth *growth)
{
	struct hw_series block;
	struct hw_trend trend;
	size_t held = 0;

	if (growth->cause == HW_LEAK)
		return;
	hw_profile_series(audit->inquiry->profile, &block);
	for (size_t point = 0; point < block.count; point++) {
		block.bytes[point] =
			fmax(own->largest_bytes[point], point ? block.bytes[point - 1] : 0);
		held += point >= block.warm && own->largest_bytes[point] >= block.bytes[point];
	}
	/* A buffer that is replaced by a longer copy is there all the time, and never shorter. */
	if ((double)held < HW_STEADY_RATIO * (double)(block.count - block.warm))
		return;
	hw_trend_of(&block, audit->least_bytes, &trend);
	if (trend.floor != HW_FLOOR_RISING || trend.steps < HW_LEAST_STEPS * HW_LEAST_STEPS)
		return;
	/* Unless the rest of the site's growth may be garbage, the block must be most of it. */
	if (!site->is_managed && growth->cause != HW_HEALTHY &&
	    trend.growth_bytes < growth->trend.growth_bytes / 2)
		return;
	trend.confidence = MIN(trend.confidence, HW_MEDIUM);
	*growth = (struct hw_growth){ .cause = HW_LEAK,
				      .kind = HW_GROWING_BUFFER,
				      .trend = trend,
				      .kept_bytes = trend.growth_bytes };
}

bool hw_audit_is_filling_a_block(const struct hw_audit *audit, const struct hw_audited_site *site)
{
	const struct hw_profile *profile = audit->inquiry->profile;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		const struct hw_bucket_profile *bucket =
			&profile->buckets[profile->buckets_in_order[i]];

		if (bucket->untouched_bytes > HW_LEAST_LEAK_BYTES &&
		    bucket->live_bytes - bucket->untouched_bytes > HW_MATERIAL_BYTES &&
		    hw_site_of_bucket(audit, profile->buckets_in_order[i]) == site)
			return true;
	}
	return false;
}
