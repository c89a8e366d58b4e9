/* Sums the accounts that grew by their causes, and makes a finding of each sum that matters. */
#include <math.h>
#include <sys/param.h>

#include "stats/runtimes.h"
#include "stats/verdict/audit.h"

void hw_audit_enter(struct hw_audit *audit, const struct hw_growth *growth,
		    const struct hw_series *series)
{
	struct hw_cause_tally *tally = &audit->tallies[growth->cause];

	if (growth->trend.growth_bytes > tally->lead.trend.growth_bytes)
		tally->lead = *growth;
	tally->bytes += growth->trend.growth_bytes;
	tally->bytes_per_second +=
		growth->trend.floor == HW_FLOOR_RISING ? growth->trend.bytes_per_second : 0;
	hw_series_add(&tally->series, series, 1);
}

static bool is_worth_a_finding(const struct hw_audit *audit, enum hw_cause cause)
{
	const struct hw_verdict *verdict = audit->inquiry->verdict;
	const struct hw_cause_tally *tally = &audit->tallies[cause];
	double named_bytes = 0;

	if (cause != HW_LEAK)
		return hw_is_material(audit->inquiry, tally->bytes, HW_MATERIAL_SHARE);
	named_bytes = verdict->managed.growth_bytes;
	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++)
		named_bytes += hw_claim_of(audit, slot)->cause == HW_LEAK
				       ? hw_claim_of(audit, slot)->bytes
				       : 0;
	/* Each thread that piles up also holds a few blocks. */
	for (const struct hw_finding *other = verdict->findings;
	     other < verdict->findings + verdict->finding_count; other++)
		if (other->kind == HW_THREAD_STACKS && other->growing &&
		    tally->bytes < other->bytes / 2 &&
		    named_bytes < HW_MATERIAL_SHARE * other->bytes)
			return false;
	/* A cache's index is small, is rebuilt as it grows, and may take its last step late. */
	if (tally->lead.trend.steps < HW_LEAST_STEPS * HW_LEAST_STEPS &&
	    tally->bytes < HW_EPISODE_RATE_SHARE * audit->tallies[HW_CACHE].bytes &&
	    tally->series.freed_bytes[tally->series.count - 1] >
		    HW_EPISODE_RATE_SHARE * tally->bytes)
		return false;
	/* A few steps prove nothing if they are small, or beside a cache, or no sample met them. */
	return tally->lead.trend.confidence > HW_LOW ||
	       (named_bytes > 0 &&
		tally->bytes >= fmax(HW_MATERIAL_BYTES, audit->tallies[HW_CACHE].bytes / 2));
}

/* A trend from a few samples is rough. The total's is exact, and serves if it can be the same. */
static bool total_serves(const struct hw_audit *audit, const struct hw_cause_tally *tally)
{
	const struct hw_trend *total = &audit->inquiry->motion, *lead = &tally->lead.trend;
	/* The rate is taken over half of the rise. */
	double error =
		M_SQRT2 * lead->error_bytes / fmax(lead->until_seconds - lead->from_seconds, 1e-6);
	double all_bytes = 0;

	for (enum hw_cause cause = 0; cause < HW_GROWTH_CAUSES; cause++)
		all_bytes += audit->tallies[cause].bytes;

	bool is_alone = all_bytes == tally->bytes && !audit->inquiry->verdict->managed.known;
	bool both_rise =
		total->floor == HW_FLOOR_RISING && total->falls == 0 && tally->bytes_per_second > 0;
	bool agree = fabs(total->bytes_per_second - tally->bytes_per_second) <
		     HW_STANDARD_ERRORS * error;
	return is_alone && both_rise && agree;
}

static struct hw_finding finding_of(const struct hw_audit *audit, enum hw_cause cause)
{
	const struct hw_cause_tally *tally = &audit->tallies[cause];
	const struct hw_trend *total = &audit->inquiry->motion;
	bool is_exact = total_serves(audit, tally);
	struct hw_trend trend = tally->lead.trend;
	double bytes = tally->bytes;

	if (is_exact &&
	    fabs(total->growth_bytes - bytes) < HW_STANDARD_ERRORS * trend.error_bytes) {
		trend = *total;
		trend.confidence = tally->lead.trend.confidence;
		bytes = total->growth_bytes;
	}

	struct hw_finding finding =
		hw_finding_of(audit->inquiry, cause, tally->lead.kind, bytes, &trend);
	finding.growing &= cause == HW_LEAK;
	finding.bytes_per_second = cause == HW_CACHE ? 0
				   : is_exact        ? total->bytes_per_second
						     : tally->bytes_per_second;
	/* What goes on will be as much again. Beside a cache, only its later half was counted. */
	finding.threat_bytes = bytes * (finding.bytes_per_second <= 0 ? 1
					: trend.filled_bytes > 0      ? 4
								      : 2);
	return finding;
}

/* A collector's tables grow with its heap, of which it is not known whether that will stay. */
static bool is_collectors_books(const struct hw_managed *managed, const struct hw_finding *finding)
{
	const struct hw_call *call = finding->site_count ? finding->sites->call : NULL;
	/* ZGC takes two bits from malloc for each word of a page that it has ever used. */
	double bitmap_bytes = managed->is_zgc ? managed->resident_bytes / 32 : 0;

	return call &&
	       finding->bytes < fmax(HW_MATERIAL_SHARE * managed->unproven_bytes, bitmap_bytes) &&
	       hw_runtime_of(call->module, NULL, 0) == managed->runtime;
}

/* A cache fills as the program works. What came before any of that work may be a long start-up. */
static bool precedes_work(const struct hw_profile *profile, const struct hw_series *cache,
			  const struct hw_trend *rise)
{
	const double *time = cache->seconds;
	size_t warm = cache->warm, full = hw_series_point_at(cache, rise->until_seconds),
	       end = cache->count - 1;
	/* The work may begin between the last two points of the rise. */
	size_t most = warm + (full - warm) * 3 / 4;
	double later_rate = 0, shared_rate = 0;

	if (full < warm + 2 || full >= end || rise->from_seconds > time[warm + 1])
		return false;
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const struct hw_series *own = &profile->call_sites[slot].series;
		double rate =
			fmax(hw_series_made_between(own, full, end), 0) / (time[end] - time[full]);

		if (own->bytes[full] - own->bytes[warm] > rise->growth_bytes / 4)
			continue;
		later_rate += rate;
		shared_rate += fmin(rate, fmax(hw_series_made_between(own, warm, most), 0) /
						  (time[most] - time[warm]));
	}
	return shared_rate < HW_IDLE_SHARE * later_rate &&
	       later_rate * (time[end] - time[full]) > HW_MATERIAL_BYTES;
}

/* A total's frees are those of every site, so only the cache's own show that it evicts. */
static void settle_kind_of_cache(const struct hw_profile *profile, const struct hw_series *series,
				 struct hw_finding *cache)
{
	const struct hw_trend *rise = &cache->trend;
	/* A collected heap is seen only at its collections, so each of those is a step. */
	bool is_one_step = rise->steps > 0 && !cache->live.is_managed &&
			   rise->until_seconds - rise->from_seconds <
				   fmin(HW_IDLE_SHARE * rise->flat_seconds, HW_BRIEF_SECONDS);

	if (cache->site_count && cache->sites->frees < HW_MORTALITY * cache->sites->live_blocks)
		cache->kind = HW_FILLED;
	if (cache->kind == HW_EVICTING || !(is_one_step || precedes_work(profile, series, rise)))
		return;
	cache->kind = HW_LOADED;
	cache->confidence = MIN(cache->confidence, HW_MEDIUM);
}

static void report(struct hw_audit *audit, enum hw_cause cause)
{
	struct hw_inquiry *inquiry = audit->inquiry;
	const struct hw_cause_tally *tally = &audit->tallies[cause];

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
			if (hw_claim_of(audit, slot)->cause == cause)
				hw_claim_of(audit, slot)->cause = HW_HEALTHY;
		return;
	}

	struct hw_finding finding = finding_of(audit, cause);
	finding.live.first_rate = tally->lead.first_rate;
	finding.live.last_rate = tally->lead.last_rate;
	if (inquiry->verdict->managed.known)
		hw_managed_follow_pools(inquiry, &finding);
	hw_finding_rank_claimed(inquiry, &finding);
	if (finding.kind == HW_NEVER_FREED)
		hw_lead_with_keeper(inquiry->profile, &finding);
	hw_managed_weigh_proof(inquiry, &finding);
	if (finding.kind == HW_FILLED || finding.kind == HW_EVICTING)
		settle_kind_of_cache(inquiry->profile, &tally->series, &finding);
	/* What came once is a lesser threat than what goes on. */
	if (finding.kind == HW_LOADED && hw_verdict_finding(inquiry->verdict, HW_LEAK))
		finding.threat_bytes /= 4;
	finding.live.outgrows_heap =
		hw_recording_arrival(inquiry->profile->recording) == HW_ATTACHED &&
		finding.kind != HW_RESERVATION && !finding.live.is_managed &&
		finding.bytes > 2 * hw_series_greatest_rise(&inquiry->total);
	if (finding.live.outgrows_heap)
		finding.confidence = HW_LOW;
	if (is_collectors_books(&inquiry->verdict->managed, &finding)) {
		hw_admit_unseen(inquiry, finding.bytes);
		return;
	}

	double untouched_bytes = 0, live_bytes = 1;
	for (size_t i = 0; i < finding.site_count && finding.kind != HW_RESERVATION; i++) {
		untouched_bytes += finding.sites[i].untouched_bytes;
		live_bytes += finding.sites[i].live_bytes;
	}

	double resident_share = finding.trend.is_of_pages ? 1 : 1 - untouched_bytes / live_bytes;
	/* Addresses that were taken once, and are not used, are no memory. */
	if (cause == HW_CACHE && !finding.growing && resident_share < HW_IDLE_SHARE &&
	    !hw_is_material(inquiry, resident_share * finding.bytes, HW_MATERIAL_SHARE))
		return;
	if (finding.growing) {
		finding.resident_bytes_per_second =
			finding.bytes_per_second * resident_share *
			(finding.live.is_managed ? 1 : audit->footprint);
		hw_pace_by_operations(inquiry->profile, &tally->series, &finding);
	}
	hw_finding_add(inquiry, &finding);
}

/* Exchanges the claim of each site that has two for its other one. */
static void swap_claims(const struct hw_audit *audit, struct hw_audited_site *sites,
			enum hw_cause cause)
{
	for (size_t slot = 0; slot < audit->inquiry->profile->call_site_count; slot++) {
		struct hw_claim *claim = hw_claim_of(audit, slot);
		double bytes = claim->bytes;

		if (sites[slot].filled_bytes == 0)
			continue;
		*claim = (struct hw_claim){ cause, sites[slot].filled_bytes, 0 };
		sites[slot].filled_bytes = bytes;
	}
}

void hw_audit_report(struct hw_audit *audit, struct hw_audited_site *sites)
{
	report(audit, HW_LEAK);
	swap_claims(audit, sites, HW_CACHE);
	report(audit, HW_CACHE);
	swap_claims(audit, sites,
		    hw_verdict_finding(audit->inquiry->verdict, HW_LEAK) ? HW_LEAK : HW_HEALTHY);
	report(audit, HW_WORKLOAD);
}
