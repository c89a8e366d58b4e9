/*
 * Growth of the live bytes. The accounts are each call site, then a collected heap, then the rest
 * of the exact total, and then each size class, whose exact count shows what the samples missed.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/account.h"
#include "stats/verdict/inquiry.h"

#define GROWTH_CAUSES (HW_WORKLOAD + 1)

/* The accounts of one cause. */
struct tally {
	double bytes, bytes_per_second;
	struct hw_growth lead; /* the largest */
	struct hw_series series;
};

struct site {
	struct hw_account account;
	struct hw_series swept;
	double kept_bytes, filled_bytes, live_bytes, buffer_bytes, live_blocks, warm_blocks;
	bool has_objects, has_blocks, is_managed;
};

struct audit {
	struct hw_inquiry *inquiry;
	double least_bytes;
	struct tally tallies[GROWTH_CAUSES];
	struct hw_series rest; /* of malloc's live bytes, which no call site has explained */
	struct hw_ages rest_ages;

	struct site *by_call_site[]; /* NULL for one with no series */
};

static struct hw_claim *claim_of(const struct audit *audit, size_t slot)
{
	return &audit->inquiry->claims[audit->inquiry->profile->call_sites[slot].call_site];
}

static struct site *site_of_bucket(const struct audit *audit, uint32_t bucket)
{
	return audit->by_call_site[hw_profile_call_site_of(audit->inquiry->profile, bucket)];
}

static void open_accounts(struct audit *audit, struct site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_verdict *verdict = audit->inquiry->verdict;

	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		audit->by_call_site[profile->call_sites[slot].call_site] = &sites[slot];
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_recorded_bucket *recorded = &profile->recording->buckets[id];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		struct site *site = site_of_bucket(audit, id);

		if (!site)
			continue;
		site->has_objects |= recorded->memory_kind == HW_MEMORY_MANAGED;
		site->has_blocks |= recorded->memory_kind == HW_MEMORY_HEAP;
		site->is_managed |= hw_call_is_managed(
			profile->recording, profile->attribution->call_of_stack[recorded->stack]);
		site->live_bytes += bucket->live_bytes;
		site->live_blocks += bucket->live_blocks;
		site->warm_blocks +=
			bucket->warm_bytes / (double)hw_class_bytes(recorded->size_class ?: 1);
		/* Of a size that the call did not hold before, and few or made by realloc. */
		if (bucket->warm_bytes == 0 &&
		    (recorded->resized || bucket->live_blocks < HW_LEAST_STEPS))
			site->buffer_bytes += bucket->live_bytes;
		site->account.oldest_seconds =
			fmax(site->account.oldest_seconds, bucket->oldest_age_seconds);
	}
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		struct site *site = &sites[slot];
		const struct hw_series *series = &profile->call_sites[slot].series;

		site->account.series = series;
		site->account.ages = site->is_managed ? NULL : &profile->call_sites[slot].ages;
		site->account.is_buffers = site->buffer_bytes > site->live_bytes / 2 &&
					   series->freed_bytes[series->count - 1] > 0;
		site->account.blocks_enlarge =
			site->live_blocks * series->bytes[series->warm] <
				site->warm_blocks * series->bytes[series->count - 1] / 2 &&
			site->live_blocks < 1.5 * site->warm_blocks;
		if (site->is_managed) {
			site->swept = *series;
			site->account.series = &site->swept;
			hw_managed_sweep(&verdict->managed, &site->swept);
		}
	}
}

static void enter(struct audit *audit, const struct hw_growth *growth,
		  const struct hw_series *series)
{
	struct tally *tally = &audit->tallies[growth->cause];

	if (growth->trend.growth_bytes > tally->lead.trend.growth_bytes)
		tally->lead = *growth;
	tally->bytes += growth->trend.growth_bytes;
	tally->bytes_per_second +=
		growth->trend.floor == HW_FLOOR_RISING ? growth->trend.bytes_per_second : 0;
	hw_series_add(&tally->series, series, 1);
}

/* A buffer that doubles is a few steps, but the pages of it that are in use rise smoothly. */
static void judge_pages_in_use(const struct audit *audit, const struct site *site,
			       struct hw_growth *growth)
{
	struct hw_series resident;
	struct hw_trend trend;

	hw_profile_term_series(audit->inquiry->profile, 1u << HW_UNTOUCHED, &resident);
	hw_series_add(&resident, site->account.series, 1);
	/* A snapshot that falls in the middle of a move sees only half of it. */
	for (size_t point = 1; point + 1 < resident.count; point++)
		resident.bytes[point] =
			fmax(resident.bytes[point],
			     fmin(resident.bytes[point - 1], resident.bytes[point + 1]));
	hw_trend_of(&resident, audit->least_bytes, &trend);
	if (trend.steps <= growth->trend.steps ||
	    trend.growth_bytes > 2 * growth->trend.growth_bytes ||
	    trend.growth_bytes < growth->trend.growth_bytes / 4 ||
	    trend.floor == HW_FLOOR_UNSETTLED)
		return;
	growth->cause = trend.floor == HW_FLOOR_RISING ? HW_LEAK : HW_CACHE;
	growth->kind = trend.floor == HW_FLOOR_RISING ? HW_GROWING_BUFFER : HW_FILLED;
	trend.growth_bytes = growth->trend.growth_bytes;
	trend.stepped = true;
	growth->trend = trend;
}

/* One call may fill a cache and also leak, and the leak must not hide the cache. */
static void enter_filled(struct audit *audit, struct site *site, const struct hw_trend *leak)
{
	const struct hw_growth filled = {
		.cause = HW_CACHE,
		.kind = site->account.series->freed_bytes[site->account.series->count - 1] >
					leak->filled_bytes * HW_MORTALITY
				? HW_EVICTING
				: HW_FILLED,
		.trend = { .floor = HW_FLOOR_SETTLED,
			   .confidence = HW_MEDIUM,
			   .growth_bytes = leak->filled_bytes,
			   .flat_seconds = leak->judged_seconds }
	};

	site->filled_bytes = leak->filled_bytes;
	enter(audit, &filled, site->account.series);
}

/* Exchanges the claim of each site that has two for its other one. */
static void swap_claims(const struct audit *audit, struct site *sites, enum hw_cause cause)
{
	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++) {
		struct hw_claim *claim = claim_of(audit, slot);
		double bytes = claim->bytes;

		if (sites[slot].filled_bytes == 0)
			continue;
		*claim = (struct hw_claim){ cause, sites[slot].filled_bytes, 0 };
		sites[slot].filled_bytes = bytes;
	}
}

/* A few samples draw a few steps and pauses, where the exact total draws the true line. */
static bool is_faint(const struct hw_growth *growth)
{
	const struct hw_trend *trend = &growth->trend;

	return trend->growth_bytes < HW_MATERIAL_BYTES &&
	       (trend->confidence < (growth->cause == HW_LEAK ? HW_MEDIUM : HW_HIGH) ||
		trend->growth_bytes < 2 * HW_STANDARD_ERRORS * trend->error_bytes);
}

/* Whether the total, at any time, rose by a good part of this much. */
static bool shows_in_total(const struct audit *audit, double bytes)
{
	return hw_series_greatest_rise(&audit->inquiry->total) > HW_EPISODE_RATE_SHARE * bytes;
}

/*
 * One site gains what another loses. That is a leak if the gainer's old blocks never die. If they
 * do, data that was loaded at one site is being replaced at another.
 */
static void allow_for_others(const struct hw_ages *ages, struct hw_growth *growth)
{
	double dead_bytes = 0;

	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++)
		dead_bytes += ages->dead_bytes[age_class];
	if (growth->cause != HW_LEAK ||
	    (growth->kind == HW_NEVER_FREED &&
	     dead_bytes > HW_MORTALITY / 2 * growth->trend.growth_bytes))
		growth->cause = HW_HEALTHY;
	else if (growth->trend.confidence == HW_HIGH)
		growth->trend.confidence = HW_MEDIUM;
}

static void judge_call_sites(struct audit *audit, struct site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	struct hw_growth growth;

	audit->rest_ages = profile->other_ages;
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		struct site *site = &sites[slot];

		hw_account_judge(&site->account, audit->least_bytes, &growth);
		if (site->account.is_buffers && growth.trend.floor != HW_FLOOR_LEVEL &&
		    growth.trend.steps < HW_LEAST_STEPS * HW_LEAST_STEPS)
			judge_pages_in_use(audit, site, &growth);
		site->kept_bytes = growth.kept_bytes;
		if (is_faint(&growth) && !profile->attribution->focused)
			growth.cause = HW_HEALTHY;

		bool grew = growth.cause != HW_HEALTHY;
		if (grew && !site->has_objects && !shows_in_total(audit, growth.trend.growth_bytes))
			allow_for_others(&profile->call_sites[slot].ages, &growth);
		/* These are part of an earlier finding, and of none that is made here. */
		if (claim_of(audit, slot)->cause != HW_HEALTHY) {
			claim_of(audit, slot)->cause = HW_INCONCLUSIVE;
		} else if (growth.cause != HW_HEALTHY &&
			   (site->has_blocks || profile->attribution->focused)) {
			*claim_of(audit, slot) =
				(struct hw_claim){ growth.cause, growth.trend.growth_bytes, 0 };
			enter(audit, &growth, site->account.series);
			if (growth.cause == HW_LEAK &&
			    growth.trend.filled_bytes >= HW_MATERIAL_BYTES)
				enter_filled(audit, site, &growth.trend);
		} else {
			if (!grew || site->has_objects)
				hw_ages_merge(&audit->rest_ages, &profile->call_sites[slot].ages);
			continue;
		}
		if (site->has_blocks)
			hw_series_add(&audit->rest, site->account.series, -1);
	}
}

/* Divides an exact account's growth among the call sites that are `within` it, as they kept bytes.
 */
static void apportion(struct audit *audit, const struct site *sites, const struct hw_growth *growth,
		      const bool *within)
{
	size_t count = audit->inquiry->profile->call_site_count;
	double total = 0;

	for (size_t slot = 0; slot < count; slot++)
		total += within[slot] && claim_of(audit, slot)->cause == HW_HEALTHY
				 ? sites[slot].kept_bytes
				 : 0;
	/* Sites that kept far less than the whole did not make it. */
	double scale = fmin(growth->trend.growth_bytes / fmax(total, 1), HW_STANDARD_ERRORS);
	for (size_t slot = 0; slot < count; slot++)
		if (within[slot] && claim_of(audit, slot)->cause == HW_HEALTHY &&
		    scale * sites[slot].kept_bytes > growth->trend.growth_bytes / 100)
			*claim_of(audit, slot) =
				(struct hw_claim){ growth->cause, scale * sites[slot].kept_bytes,
						   0 };
}

/* Objects are sampled thinly, so their heap's exact size after full collections decides. */
static void judge_managed_heap(struct audit *audit, const struct site *sites)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	struct hw_managed *managed = &inquiry->verdict->managed;
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	struct hw_series heaps;
	struct hw_growth growth;

	hw_managed_series(inquiry->profile, &heaps);
	managed->unproven_bytes = hw_managed_sweep(managed, &heaps);
	hw_admit_unseen(inquiry, managed->unproven_bytes);
	hw_account_judge(&(struct hw_account){ .series = &heaps }, audit->least_bytes, &growth);
	hw_series_add(&inquiry->total, &heaps, 1);
	if (growth.cause == HW_HEALTHY)
		return;
	for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
		within[slot] = sites[slot].has_objects;
	apportion(audit, sites, &growth, within);
	enter(audit, &growth, &heaps);
}

/* A leak must stand out from the total's error, and from its ups and downs. */
static void admit_unseen(const struct audit *audit, const struct hw_growth *rest)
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

static bool judge_rest(struct audit *audit, const struct site *sites)
{
	const struct hw_series *rest = &audit->rest;
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_account account = { .series = rest,
					    .ages = audit->inquiry->verdict->managed.known
							    ? NULL
							    : &audit->rest_ages };
	bool within[HW_MAX_CALL_SITE_SERIES] = { false };
	double claimed_bytes = 0;
	struct hw_growth growth;

	for (enum hw_cause cause = 0; cause < GROWTH_CAUSES; cause++)
		claimed_bytes += audit->tallies[cause].bytes;
	/* What is left of subtracting large estimates is their error. */
	hw_account_judge(&account, fmax(audit->least_bytes, HW_MATERIAL_SHARE * claimed_bytes),
			 &growth);
	admit_unseen(audit, &growth);
	if (growth.cause == HW_HEALTHY)
		return false;
	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		within[slot] = sites[slot].has_blocks;
	apportion(audit, sites, &growth, within);
	enter(audit, &growth, rest);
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

static void judge_class(struct audit *audit, const struct site *sites, unsigned size_class)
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
	    !shows_in_total(audit, growth.trend.growth_bytes))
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

		if (site_of_bucket(audit, id) && profile->buckets[id].live_bytes > 0 &&
		    profile->recording->buckets[id].size_class == size_class)
			within[site_of_bucket(audit, id) - sites] = true;
	}
	growth.trend.confidence = HW_MEDIUM;
	apportion(audit, sites, &growth, within);
	enter(audit, &growth, &series);
}

static void judge_classes(struct audit *audit, const struct site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	bool taken[HW_CLASSES] = { false };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct site *site = site_of_bucket(audit, id);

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
static void judge_reservations(struct audit *audit, struct site *sites)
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
		struct site *site = site_of_bucket(audit, profile->buckets_in_order[i]);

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
	enter(audit, &growth, &touched);
}

static bool is_worth_a_finding(const struct audit *audit, enum hw_cause cause)
{
	const struct hw_verdict *verdict = audit->inquiry->verdict;
	const struct tally *tally = &audit->tallies[cause];
	double named_bytes = 0;

	if (cause != HW_LEAK)
		return hw_is_material(audit->inquiry, tally->bytes, HW_MATERIAL_SHARE);
	/* Each thread that piles up also holds a few blocks. */
	for (const struct hw_finding *other = verdict->findings;
	     other < verdict->findings + verdict->finding_count; other++)
		if (other->kind == HW_THREAD_STACKS && other->growing &&
		    tally->bytes < other->bytes / 2)
			return false;
	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++)
		named_bytes +=
			claim_of(audit, slot)->cause == HW_LEAK ? claim_of(audit, slot)->bytes : 0;
	/* A few steps prove nothing if they are small, or beside a cache, or no sample met them. */
	return tally->lead.trend.confidence > HW_LOW ||
	       (named_bytes > 0 &&
		tally->bytes >= fmax(HW_MATERIAL_BYTES, audit->tallies[HW_CACHE].bytes / 2));
}

static void report(struct audit *audit, enum hw_cause cause)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	const struct tally *tally = &audit->tallies[cause];

	if (tally->bytes == 0)
		return;
	if (!is_worth_a_finding(audit, cause)) {
		/* It has not been shown to have stopped. */
		if (tally->lead.trend.floor != HW_FLOOR_SETTLED ||
		    tally->lead.trend.confidence < HW_HIGH) {
			hw_admit_unseen(inquiry,
					fmax(tally->bytes, tally->lead.trend.bytes_per_second *
								   inquiry->seconds));
			inquiry->growth_passed_over = true;
		}
		for (size_t slot = 0; slot < inquiry->profile->call_site_count; slot++)
			if (claim_of(audit, slot)->cause == cause)
				claim_of(audit, slot)->cause = HW_HEALTHY;
		return;
	}

	struct hw_finding finding =
		hw_finding_of(inquiry, cause, tally->lead.kind, tally->bytes, &tally->lead.trend);
	finding.growing &= cause == HW_LEAK;
	finding.bytes_per_second = cause == HW_CACHE ? 0 : tally->bytes_per_second;
	finding.threat_bytes = tally->bytes * (finding.bytes_per_second > 0 ? 2 : 1);
	finding.live.first_rate = tally->lead.first_rate;
	finding.live.last_rate = tally->lead.last_rate;
	if (inquiry->verdict->managed.known)
		hw_managed_follow_pools(inquiry, &finding);
	hw_finding_rank_claimed(inquiry, &finding);
	hw_managed_weigh_proof(inquiry, &finding);

	double untouched_bytes = 0, live_bytes = 1;
	for (size_t i = 0; i < finding.site_count && finding.kind != HW_RESERVATION; i++) {
		untouched_bytes += finding.sites[i].untouched_bytes;
		live_bytes += finding.sites[i].live_bytes;
	}
	if (finding.growing) {
		finding.resident_bytes_per_second =
			finding.bytes_per_second * (1 - untouched_bytes / live_bytes);
		hw_pace_by_operations(inquiry->profile, &tally->series, &finding);
	}
	hw_finding_add(inquiry, &finding);
}

static void open_total(const struct hw_inquiry *inquiry, struct hw_series *total)
{
	const struct hw_profile *profile = inquiry->profile;

	hw_profile_term_series(profile, profile->attribution->focused ? 0 : 1u << HW_LIVE, total);
	for (size_t point = 0; !profile->attribution->focused && point < total->count; point++)
		total->freed_bytes[point] = profile->points[point]->flow.freed_bytes;
	for (size_t slot = 0; profile->attribution->focused && slot < profile->call_site_count;
	     slot++)
		hw_series_add(total, &profile->call_sites[slot].series, 1);
}

int hw_find_growth(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_managed *managed = &inquiry->verdict->managed;
	struct audit *audit = calloc(1, sizeof *audit + profile->attribution->call_site_count *
								sizeof(struct site *));
	struct site *sites = calloc(profile->call_site_count + 1, sizeof *sites);

	if (!audit || !sites) {
		free(audit);
		free(sites);
		return -ENOMEM;
	}
	audit->inquiry = inquiry;
	audit->least_bytes = hw_least_leak_bytes(inquiry);
	for (enum hw_cause cause = 0; cause < GROWTH_CAUSES; cause++)
		hw_profile_series(profile, &audit->tallies[cause].series);
	open_total(inquiry, &inquiry->total);
	hw_trend_of(&inquiry->total, audit->least_bytes, &inquiry->motion);
	if (managed->external_rise_bytes > HW_LEAST_LEAK_BYTES)
		hw_managed_sweep(managed, &inquiry->total);

	audit->rest = inquiry->total;
	open_accounts(audit, sites);
	judge_call_sites(audit, sites);
	if (!profile->attribution->focused) {

		if (managed->known)
			judge_managed_heap(audit, sites);
		if (!judge_rest(audit, sites) && audit->tallies[HW_LEAK].bytes == 0)
			judge_classes(audit, sites);
		if (audit->tallies[HW_LEAK].bytes == 0 &&
		    audit->tallies[HW_CACHE].bytes < HW_MATERIAL_BYTES)
			judge_reservations(audit, sites);
	}
	report(audit, HW_LEAK);
	swap_claims(audit, sites, HW_CACHE);
	report(audit, HW_CACHE);
	swap_claims(audit, sites,
		    hw_verdict_finding(inquiry->verdict, HW_LEAK) ? HW_LEAK : HW_HEALTHY);
	report(audit, HW_WORKLOAD);
	free(sites);
	free(audit);
	return 0;
}
