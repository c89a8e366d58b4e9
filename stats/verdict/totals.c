/*
 * Exact totals show the growth that samples missed: the rest of malloc's live bytes,
 * each size class, and the pages in use.
 */
#include <math.h>

#include "stats/verdict/audit.h"

void hw_audit_apportion(struct hw_audit *audit, const struct hw_audited_site *sites,
			const struct hw_growth *growth, const bool *within)
{
	size_t count = audit->inquiry->profile->call_site_count;
	double total = 0;

	for (size_t slot = 0; slot < count; slot++)
		total += within[slot] && hw_claim_of(audit, slot)->cause == HW_HEALTHY
				 ? sites[slot].kept_bytes
				 : 0;
	/* Sites that kept far less than the whole did not make it. */
	double scale = fmin(growth->trend.growth_bytes / fmax(total, 1), HW_STANDARD_ERRORS);
	if (scale * total < HW_MATERIAL_SHARE * growth->trend.growth_bytes)
		return;
	for (size_t slot = 0; slot < count; slot++)
		if (within[slot] && hw_claim_of(audit, slot)->cause == HW_HEALTHY &&
		    scale * sites[slot].kept_bytes > growth->trend.growth_bytes / 100)
			*hw_claim_of(audit, slot) =
				(struct hw_claim){ growth->cause, scale * sites[slot].kept_bytes,
						   0 };
}

/* Less growth than this meets too few samples to stand out. */
static double least_sampled_bytes(const struct hw_inquiry *inquiry)
{
	return inquiry->profile->recording->facts[HW_FACT_EXACT]
		       ? 0
		       : pow(HW_STANDARD_ERRORS, 2) * inquiry->verdict->mean_interval_bytes;
}

void hw_audit_admit_unseen(const struct hw_audit *audit, const struct hw_growth *total)
{
	const struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_trend *trend = &total->trend;
	/* Ages show it beneath swings once enough samples have met it. A curve needs troughs. */
	double hidden_bytes = total->aged ? fmin(trend->swing_bytes, least_sampled_bytes(inquiry))
					  : trend->swing_bytes / fmax(trend->falls, 1);

	hw_admit_unseen(inquiry, fmax(audit->least_bytes, HW_STANDARD_ERRORS * trend->error_bytes) +
					 trend->stir_bytes + hidden_bytes);
}

/* Amid much garbage, no function is proven to keep Buffers. If the total rose, the likely ones did.
 */
static void settle_for_buffers(const struct hw_audit *audit, struct hw_audited_site *sites,
			       double growth_bytes)
{
	size_t count = audit->inquiry->profile->call_site_count;
	double kept_bytes = 0;

	for (size_t slot = 0; slot < count; slot++)
		kept_bytes += sites[slot].has_blocks ? sites[slot].kept_bytes : 0;
	for (size_t slot = 0; kept_bytes < HW_MATERIAL_SHARE * growth_bytes && slot < count; slot++)
		if (sites[slot].is_managed && sites[slot].has_blocks)
			sites[slot].kept_bytes = fmax(sites[slot].block_rise_bytes, 0);
}

static bool judge_rest(struct hw_audit *audit, struct hw_audited_site *sites)
{
	const struct hw_series *rest = &audit->rest;
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_account account = { .series = rest,
					    .ages = audit->inquiry->verdict->managed.known ||
								    hw_recording_arrival(
									    profile->recording)
							    ? NULL
							    : &audit->rest_ages };
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	double claimed_bytes = 0;
	struct hw_growth growth;

	for (enum hw_cause cause = 0; cause < HW_GROWTH_CAUSES; cause++)
		claimed_bytes += audit->tallies[cause].bytes;
	/* What is left of subtracting large estimates is their error. */
	hw_account_judge(&account,
			 fmax(fmax(audit->least_bytes, audit->inquiry->garbage_bytes),
			      HW_MATERIAL_SHARE * claimed_bytes),
			 &growth);
	if (hw_recording_arrival(profile->recording) == HW_WATCHED)
		hw_audit_pages_in_use(audit, rest, &growth);
	hw_audit_admit_unseen(audit, &growth);
	if (growth.cause == HW_HEALTHY)
		return false;
	/* It may be charged to a site that only replaces its older blocks. */
	if (audit->has_replacements && growth.trend.confidence == HW_HIGH)
		growth.trend.confidence = HW_MEDIUM;
	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		within[slot] = sites[slot].has_blocks;
	settle_for_buffers(audit, sites, growth.trend.growth_bytes);
	hw_audit_apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, rest);
	return true;
}

/* How far a class sank while another rose. */
static double decline_of(const struct hw_series *series, const struct hw_trend *rise)
{
	double quarter = (rise->until_seconds - rise->from_seconds) / 4, early = INFINITY, late = 0;

	for (size_t point = 0; point < series->count; point++) {
		double since = series->seconds[point] - rise->from_seconds;

		if (since >= 0 && since <= quarter)
			early = fmin(early, series->bytes[point]);
		if (since >= 3 * quarter)
			late = fmax(late, series->bytes[point]);
	}
	return fmax(early - late, 0);
}

static void judge_class(struct hw_audit *audit, const struct hw_audited_site *sites,
			unsigned size_class)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	struct hw_growth growth = { .cause = HW_LEAK, .kind = HW_NEVER_FREED };
	struct hw_series series, other;
	double decline = 0;

	hw_profile_class_series(profile, size_class, &series);
	hw_trend_of(&series, audit->least_bytes, &growth.trend);
	/* The classes also count what jemalloc allocates for itself, such as each thread's cache.
	 */
	if (growth.trend.floor != HW_FLOOR_RISING || growth.trend.confidence == HW_LOW ||
	    !hw_shows_in_total(audit, growth.trend.growth_bytes))
		return;
	/* Blocks whose sizes drift pass from one class to another. */
	for (unsigned another = 1; another < HW_CLASSES; another++) {
		hw_profile_class_series(profile, another, &other);
		decline += decline_of(&other, &growth.trend);
	}
	if (decline > growth.trend.growth_bytes / 2)
		return;
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];

		if (hw_site_of_bucket(audit, id) && profile->buckets[id].live_bytes > 0 &&
		    profile->recording->buckets[id].size_class == size_class)
			within[hw_site_of_bucket(audit, id) - sites] = true;
	}
	growth.trend.confidence = HW_MEDIUM;
	hw_audit_apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, &series);
}

static void judge_classes(struct hw_audit *audit, const struct hw_audited_site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	bool taken[HW_CLASSES] = { false };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_audited_site *site = hw_site_of_bucket(audit, id);

		taken[profile->recording->buckets[id].size_class] |=
			(site && site->is_managed) ||
			audit->inquiry->claims[hw_profile_call_site_of(profile, id)].cause !=
				HW_HEALTHY;
	}
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++)
		if (!taken[size_class])
			judge_class(audit, sites, size_class);
}

/* Live bytes stay level while RSS grows, when a block that was reserved whole is being filled. */
static void judge_reservations(struct hw_audit *audit, struct hw_audited_site *sites)
{
	const struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_profile *profile = inquiry->profile;
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	struct hw_growth growth = { .kind = HW_RESERVATION };
	struct hw_series touched;

	hw_profile_term_series(profile, 1u << HW_UNTOUCHED, &touched);
	hw_trend_of(&touched, audit->least_bytes, &growth.trend);
	/* The reservation is its bound, unless that is far beyond what has been filled. */
	growth.cause = growth.trend.floor == HW_FLOOR_RISING &&
				       -touched.bytes[touched.count - 1] >
					       HW_SURE_FACTOR * growth.trend.growth_bytes
			       ? HW_LEAK
			       : HW_CACHE;
	/* A purge of pages that were never touched moves that term too, and not RSS. */
	if (growth.trend.floor == HW_FLOOR_LEVEL || growth.trend.floor == HW_FLOOR_UNSETTLED ||
	    growth.trend.falls > 0 ||
	    inquiry->rss_bytes - (double)profile->points[profile->warm_point]->rss_bytes <
		    growth.trend.growth_bytes / 2)
		return;
	if (!hw_is_material(inquiry, growth.trend.growth_bytes, HW_MATERIAL_SHARE)) {
		if (growth.trend.floor == HW_FLOOR_RISING) {
			hw_admit_unseen(inquiry, growth.trend.growth_bytes);
			audit->inquiry->growth_passed_over = true;
		}
		return;
	}
	for (size_t i = 0; i < profile->bucket_count; i++) {
		const struct hw_bucket_profile *bucket =
			&profile->buckets[profile->buckets_in_order[i]];
		struct hw_audited_site *site =
			hw_site_of_bucket(audit, profile->buckets_in_order[i]);

		if (!site || bucket->live_bytes < bucket->live_blocks * HW_LEAST_LEAK_BYTES / 4)
			continue;
		/* What is still untouched points to the block; once nothing is, only its size does.
		 */
		bool filling =
			bucket->untouched_bytes > 0 && bucket->untouched_bytes < bucket->live_bytes;
		site->kept_bytes = (within[site - sites] ? site->kept_bytes : 0) +
				   bucket->live_bytes * (filling ? 1 : HW_IDLE_SHARE * 5);
		within[site - sites] = true;
	}
	growth.trend.confidence = growth.trend.confidence == HW_HIGH ? HW_MEDIUM : HW_LOW;
	hw_audit_apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, &touched);
}

/* A focus has no exact total, so what the samples missed stays unseen. */
static void admit_unsampled(const struct hw_audit *audit)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_trend *total = &inquiry->motion;

	hw_admit_unseen(inquiry, fmax(HW_STANDARD_ERRORS * total->error_bytes,
				      least_sampled_bytes(inquiry)));
	inquiry->growth_passed_over |=
		total->growth_bytes > fmax(audit->least_bytes, 2 * total->error_bytes);
}

void hw_audit_totals(struct hw_audit *audit, struct hw_audited_site *sites)
{
	if (audit->inquiry->profile->attribution->focused) {
		admit_unsampled(audit);
		return;
	}
	if (audit->inquiry->verdict->managed.known)
		hw_audit_managed_heap(audit, sites);
	/* A class has no ages, so it cannot tell a leak from a load that is known to be rising. */
	if (!judge_rest(audit, sites) &&
	    audit->tallies[HW_LEAK].bytes + audit->tallies[HW_WORKLOAD].bytes == 0 &&
	    hw_classes_are_exact(audit->inquiry->profile->recording))
		judge_classes(audit, sites);
	if (audit->tallies[HW_LEAK].bytes == 0 &&
	    audit->tallies[HW_CACHE].bytes < HW_MATERIAL_BYTES)
		judge_reservations(audit, sites);
}
