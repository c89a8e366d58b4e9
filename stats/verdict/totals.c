/*
 * Exact totals show the growth that samples missed: a collected heap, the rest of malloc's live
 * bytes, each size class, and the pages in use.
 */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

/* Divides an exact account's growth among the call sites that are `within` it, as they kept bytes.
 */
static void apportion(struct hw_audit *audit, const struct hw_audited_site *sites,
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
	for (size_t slot = 0; slot < count; slot++)
		if (within[slot] && hw_claim_of(audit, slot)->cause == HW_HEALTHY &&
		    scale * sites[slot].kept_bytes > growth->trend.growth_bytes / 100)
			*hw_claim_of(audit, slot) =
				(struct hw_claim){ growth->cause, scale * sites[slot].kept_bytes,
						   0 };
}

/*
 * A heap's size after its warm-up is no baseline: its garbage would hide as much growth from the
 * first full collection, and its nursery would pass for growth. Each site's garbage hides only its
 * own. Returns how much growth may still be hidden.
 */
static double set_baseline(const struct hw_inquiry *inquiry, const struct hw_audited_site *sites,
			   struct hw_series *heaps)
{
	const struct hw_profile *profile = inquiry->profile;
	size_t first = hw_managed_first_collection(&inquiry->verdict->managed, heaps);
	double least_bytes = INFINITY, nursery_bytes = 0, kept_bytes = 0;

	if (first == heaps->warm)
		return 0;
	for (size_t point = heaps->warm; point < first; point++) {
		least_bytes = fmin(least_bytes, heaps->bytes[point]);
		nursery_bytes =
			fmax(nursery_bytes,
			     (double)profile->point_gauges[point][HW_GAUGE_MANAGED_NEW_SPACE]);
	}
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const double *bytes = sites[slot].account.series->bytes;

		if (sites[slot].has_objects && sites[slot].kept_bytes > 0)
			kept_bytes += bytes[first] - bytes[heaps->warm];
	}

	double rise_bytes = heaps->bytes[first] - least_bytes;
	double shift_bytes = rise_bytes - fmax(fmax(kept_bytes, rise_bytes - nursery_bytes), 0);
	for (size_t point = 0; point < first; point++)
		heaps->bytes[point] = fmax(heaps->bytes[point] + shift_bytes, 0);
	return fmax(fabs(shift_bytes), nursery_bytes);
}

static double old_bytes_at(const struct hw_profile *profile, size_t point)
{
	const uint64_t *gauges = profile->point_gauges[point];

	return (double)gauges[HW_GAUGE_MANAGED_USED] - (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE];
}

/* Returns the rise that collections have neither borne out nor shown to be garbage. */
static double sweep_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			  struct hw_series *heaps)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_managed *managed = &audit->inquiry->verdict->managed;
	size_t first = hw_managed_first_collection(managed, heaps), last = first,
	       end = heaps->count - 1;
	double hidden_bytes = set_baseline(audit->inquiry, sites, heaps);

	for (size_t point = first; point <= end; point++)
		last = managed->collected[point] ? point : last;

	double first_rise = old_bytes_at(profile, MAX(first, 1) - 1) -
			    old_bytes_at(profile, heaps->warm),
	       last_rise = old_bytes_at(profile, end) - heaps->bytes[last];
	/* A nursery is mostly garbage. */
	double unproven_bytes = fmax(hw_managed_sweep(managed, heaps) - managed->new_bytes, 0);
	if (heaps->bytes[last] - heaps->bytes[heaps->warm] >= audit->least_bytes)
		return unproven_bytes;
	/* Too little was kept to go by. */
	for (size_t point = last; point <= end; point++)
		heaps->bytes[point] = heaps->bytes[last];
	return last == first && first_rise < hidden_bytes ? fmax(last_rise, 0) : unproven_bytes;
}

/* Beside a site that goes on rising, those that levelled off early were the start-up's. */
static void pass_start_up(const struct hw_inquiry *inquiry, const struct hw_audited_site *sites,
			  struct hw_series *heaps, bool *within)
{
	size_t count = inquiry->profile->call_site_count;
	bool rises = false;

	for (size_t slot = 0; slot < count; slot++)
		rises |= within[slot] && sites[slot].floor == HW_FLOOR_RISING;
	for (size_t slot = 0; rises && slot < count; slot++) {
		if (!within[slot] || sites[slot].floor == HW_FLOOR_RISING ||
		    sites[slot].until_seconds <= 0 ||
		    sites[slot].until_seconds > heaps->seconds[0] + inquiry->seconds / 3)
			continue;
		within[slot] = false;
		heaps->warm =
			MAX(heaps->warm, hw_series_point_at(heaps, sites[slot].until_seconds));
	}
}

/* Objects are sampled thinly, so their heap's exact size after full collections decides. */
static void judge_managed_heap(struct hw_audit *audit, const struct hw_audited_site *sites)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	struct hw_managed *managed = &inquiry->verdict->managed;
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	struct hw_series heaps;
	struct hw_growth growth;

	for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
		within[slot] = sites[slot].has_objects;
	if (managed->counts_survivors) {
		hw_managed_survivors(managed, inquiry->profile, &heaps);
	} else {
		hw_managed_series(inquiry->profile, &heaps);
		pass_start_up(inquiry, sites, &heaps, within);
		managed->unproven_bytes = sweep_heaps(audit, sites, &heaps);
	}
	hw_admit_unseen(inquiry, managed->unproven_bytes);
	inquiry->growth_passed_over |= managed->unproven_bytes > audit->least_bytes;
	hw_account_judge(&(struct hw_account){ .series = &heaps }, audit->least_bytes, &growth);
	hw_series_add(&inquiry->total, &heaps, 1);
	if (growth.cause == HW_HEALTHY)
		return;
	managed->growth_bytes = growth.trend.growth_bytes;
	apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, &heaps);
}

/* A leak must stand out from the total's error, and from its ups and downs. */
static void admit_unseen(const struct hw_audit *audit, const struct hw_growth *rest)
{
	const struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_trend *trend = &rest->trend;
	/* Ages show it beneath swings once enough samples have met it. A curve needs troughs. */
	double hidden_bytes =
		!rest->aged ? trend->swing_bytes / fmax(trend->falls, 1)
		: inquiry->profile->recording->facts[HW_FACT_EXACT]
			? 0
			: fmin(trend->swing_bytes,
			       pow(HW_STANDARD_ERRORS, 2) * inquiry->verdict->mean_interval_bytes);

	hw_admit_unseen(inquiry, fmax(audit->least_bytes, HW_STANDARD_ERRORS * trend->error_bytes) +
					 trend->stir_bytes + hidden_bytes);
}

static bool judge_rest(struct hw_audit *audit, const struct hw_audited_site *sites)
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
	admit_unseen(audit, &growth);
	if (growth.cause == HW_HEALTHY)
		return false;
	/* It may be charged to a site that only replaces its older blocks. */
	if (audit->has_replacements && growth.trend.confidence == HW_HIGH)
		growth.trend.confidence = HW_MEDIUM;
	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		within[slot] = sites[slot].has_blocks;
	apportion(audit, sites, &growth, within);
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
	apportion(audit, sites, &growth, within);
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
		    growth.trend.growth_bytes / 2 ||
	    !hw_is_material(inquiry, growth.trend.growth_bytes, HW_MATERIAL_SHARE))
		return;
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
	apportion(audit, sites, &growth, within);
	hw_audit_enter(audit, &growth, &touched);
}

void hw_audit_totals(struct hw_audit *audit, struct hw_audited_site *sites)
{
	if (audit->inquiry->verdict->managed.known)
		judge_managed_heap(audit, sites);
	if (!judge_rest(audit, sites) && audit->tallies[HW_LEAK].bytes == 0 &&
	    hw_classes_are_exact(audit->inquiry->profile->recording))
		judge_classes(audit, sites);
	if (audit->tallies[HW_LEAK].bytes == 0 &&
	    audit->tallies[HW_CACHE].bytes < HW_MATERIAL_BYTES)
		judge_reservations(audit, sites);
}
