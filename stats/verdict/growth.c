/* Growth of the live bytes: the account of each call site, and the findings. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/audit.h"

static void open_accounts(struct hw_audit *audit, struct hw_audited_site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_verdict *verdict = audit->inquiry->verdict;

	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		audit->by_call_site[profile->call_sites[slot].call_site] = &sites[slot];
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_recorded_bucket *recorded = &profile->recording->buckets[id];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		struct hw_audited_site *site = hw_site_of_bucket(audit, id);

		if (!site)
			continue;
		site->has_objects |= recorded->memory_kind == HW_MEMORY_MANAGED;
		if (HW_LIVE_KINDS >> recorded->memory_kind & 1) {
			site->has_blocks = true;
			site->block_rise_bytes += bucket->live_bytes - bucket->warm_bytes;
		}
		site->is_managed |= hw_call_is_managed(
			profile->recording, profile->attribution->call_of_stack[recorded->stack]);
		site->live_bytes += bucket->live_bytes;
		site->live_blocks += bucket->live_blocks;
		site->warm_blocks +=
			bucket->warm_bytes /
			(recorded->size_class
				 ? (double)hw_class_bytes(recorded->size_class)
				 : fmax(bucket->allocated_bytes, 1) / fmax(bucket->allocations, 1));
		/* Of a size that the call did not hold before, and few or made by realloc. */
		if (bucket->warm_bytes == 0 &&
		    (recorded->resized || bucket->live_blocks < HW_LEAST_STEPS))
			site->buffer_bytes += bucket->live_bytes;
		site->account.oldest_seconds =
			fmax(site->account.oldest_seconds, bucket->oldest_age_seconds);
	}
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		struct hw_audited_site *site = &sites[slot];
		const struct hw_series *series = &profile->call_sites[slot].series;

		site->account.series = series;
		site->account.survey_seconds = profile->end.survey_seconds;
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
			hw_managed_sweep_site(&verdict->managed, &site->swept);
		}
	}
}

/*
 * After an attach, a steady cache or pool looks like a leak: its new blocks are seen to stay, and
 * its old ones are not seen to go. But their size class loses as many blocks from before.
 */
static void measure_replacements(struct hw_audit *audit)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	const struct hw_recording *recording = profile->recording;
	double freed[HW_CLASSES] = { 0 };

	for (size_t id = 0; id < recording->bucket_count; id++)
		if (hw_bucket_is_earlier(recording, id))
			freed[recording->buckets[id].size_class] = fmax(
				profile->buckets[id].warm_bytes - profile->buckets[id].live_bytes,
				0);
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		struct hw_audited_site *site = hw_site_of_bucket(audit, id);

		if (!site)
			continue;
		site->is_earlier |= hw_bucket_is_earlier(recording, id);
		/* Class 0 is of a heap whose sizes are not known. */
		site->replacing_bytes += fmin(
			fmax(profile->buckets[id].live_bytes - profile->buckets[id].warm_bytes, 0),
			freed[recording->buckets[id].size_class] + freed[0]);
	}
}

/* A site that mostly replaces older blocks, or whose rise the total lacks, is left to the total. */
static void take_off_replacements(struct hw_audit *audit, struct hw_audited_site *site,
				  struct hw_growth *growth)
{
	double new_share =
		fmax(1 - site->replacing_bytes / fmax(site->block_rise_bytes, 1), HW_IDLE_SHARE);
	bool stands = new_share >= 0.5 && hw_shows_in_total(audit, growth->trend.growth_bytes);

	growth->trend.growth_bytes *= new_share;
	growth->trend.bytes_per_second *= new_share;
	if (stands)
		return;
	site->kept_bytes = growth->trend.growth_bytes;
	audit->has_replacements = true;
	growth->cause = HW_HEALTHY;
}

/* One call may fill a cache and also leak, and the leak must not hide the cache. */
static void enter_filled(struct hw_audit *audit, struct hw_audited_site *site,
			 const struct hw_trend *leak)
{
	const struct hw_series *series = site->account.series;
	bool evicts = series->freed_bytes[series->count - 1] > leak->filled_bytes * HW_MORTALITY;
	const struct hw_growth filled =
		hw_cache_beside(leak, evicts ? HW_EVICTING : HW_FILLED, leak->filled_bytes);

	site->filled_bytes = leak->filled_bytes;
	hw_audit_enter(audit, &filled, series);
}

/* A few samples draw a few steps and pauses, where the exact total draws the true line. */
static bool is_faint(const struct hw_growth *growth)
{
	const struct hw_trend *trend = &growth->trend;

	return trend->growth_bytes < HW_MATERIAL_BYTES &&
	       (trend->confidence < (growth->cause == HW_LEAK ? HW_MEDIUM : HW_HIGH) ||
		trend->growth_bytes < 2 * HW_STANDARD_ERRORS * trend->error_bytes);
}

/* Samples, and the garbage among Buffers, may draw a bend or a plateau that the total lacks. */
static void defer_to_total(const struct hw_audit *audit, const struct hw_audited_site *site,
			   struct hw_growth *growth)
{
	struct hw_trend total;

	if (growth->cause != HW_CACHE || !site->has_blocks)
		return;
	hw_trend_of(&audit->inquiry->total, audit->least_bytes, &total);

	double share = growth->trend.growth_bytes / fmax(total.growth_bytes, 1);
	/* A total does not draw a straight line while most of it levels off. */
	bool contradicts = site->is_managed ? total.confidence != HW_LOW && share >= 0.75
					    : total.confidence == HW_HIGH && share > 0.5 &&
						      growth->kind == HW_FILLED;
	if (total.floor != HW_FLOOR_RISING || !contradicts || share > 1.25)
		return;
	total.confidence = HW_LOW;
	if (!site->is_managed) {
		total.growth_bytes *= share;
		total.bytes_per_second *= share;
	}
	*growth = (struct hw_growth){ .cause = HW_LEAK,
				      .kind = HW_NEVER_FREED,
				      .trend = total,
				      .kept_bytes = growth->kept_bytes };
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

static void judge_call_sites(struct hw_audit *audit, struct hw_audited_site *sites)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	struct hw_growth growth;

	audit->rest_ages = profile->other_ages;
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		struct hw_audited_site *site = &sites[slot];

		if (site->is_earlier)
			continue;
		double garbage_bytes =
			site->is_managed && site->has_blocks
				? hw_managed_garbage_bytes(&audit->inquiry->verdict->managed,
							   site->account.series)
				: 0;
		audit->inquiry->garbage_bytes += garbage_bytes;
		hw_admit_unseen(audit->inquiry, garbage_bytes);
		hw_account_judge(&site->account, fmax(audit->least_bytes, garbage_bytes), &growth);
		/* A site is charged for its whole blocks. */
		double block_bytes = growth.trend.growth_bytes;
		if ((site->account.is_buffers || hw_audit_is_filling_a_block(audit, site)) &&
		    hw_audit_pages_in_use(audit, site->account.series, &growth)) {
			growth.trend.growth_bytes = block_bytes;
			growth.trend.stepped = true;
			if (!site->account.is_buffers && growth.cause == HW_LEAK)
				growth.kind = HW_NEVER_FREED;
		}
		defer_to_total(audit, site, &growth);
		if (site->is_managed && site->has_blocks && !site->account.is_buffers &&
		    growth.cause != HW_HEALTHY)
			hw_audit_buffers_in_flight(&audit->inquiry->verdict->managed,
						   &profile->call_sites[slot], site->account.series,
						   &growth);
		hw_audit_largest_block(audit, &profile->call_sites[slot], site, &growth);
		site->kept_bytes = growth.kept_bytes;
		site->floor = growth.trend.floor;
		site->until_seconds = growth.trend.until_seconds;
		if (is_faint(&growth) && !profile->attribution->focused)
			growth.cause = HW_HEALTHY;

		bool grew = growth.cause != HW_HEALTHY;
		if (grew && hw_recording_arrival(profile->recording))
			take_off_replacements(audit, site, &growth);
		if (grew && !site->has_objects &&
		    !hw_shows_in_total(audit, growth.trend.growth_bytes))
			allow_for_others(&profile->call_sites[slot].ages, &growth);
		/* These are part of an earlier finding, and of none that is made here. */
		if (hw_claim_of(audit, slot)->cause != HW_HEALTHY) {
			hw_claim_of(audit, slot)->cause = HW_INCONCLUSIVE;
		} else if (growth.cause != HW_HEALTHY &&
			   (site->has_blocks || profile->attribution->focused)) {
			*hw_claim_of(audit, slot) =
				(struct hw_claim){ growth.cause, growth.trend.growth_bytes, 0 };
			hw_audit_enter(audit, &growth, site->account.series);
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

static void open_total(const struct hw_inquiry *inquiry, struct hw_series *total)
{
	const struct hw_profile *profile = inquiry->profile;

	hw_profile_term_series(profile,
			       profile->attribution->focused
				       ? 0
				       : 1u << HW_LIVE | 1u << hw_profile_data_term(profile),
			       total);
	/* The frees of blocks from before an attach are known only now and then. */
	for (size_t point = 0; !profile->attribution->focused &&
			       !hw_recording_arrival(profile->recording) && point < total->count;
	     point++)
		total->freed_bytes[point] = profile->points[point]->flow.freed_bytes;
	for (size_t slot = 0; profile->attribution->focused && slot < profile->call_site_count;
	     slot++)
		hw_series_add(total, &profile->call_sites[slot].series, 1);
}

/* A leak of tiny blocks is mostly their rounding and headers, and only its sum with those is exact.
 */
static double allow_for_footprint(const struct hw_profile *profile, struct hw_series *total)
{
	struct hw_series taken;
	size_t last = total->count - 1;
	bool has_headers = hw_recording_allocator(profile->recording) == HW_ALLOCATOR_GLIBC;

	hw_profile_term_series(
		profile, 1u << HW_LIVE | 1u << HW_ROUNDING | (unsigned)has_headers << HW_METADATA,
		&taken);

	double footprint =
		hw_series_greatest_rise(&taken) / fmax(hw_series_greatest_rise(total), 1);
	if (footprint < HW_TINY_FOOTPRINT || footprint > HW_MOST_FOOTPRINT ||
	    profile->attribution->focused)
		return 1;
	for (size_t point = 0; point <= last; point++)
		total->bytes[point] = fmax(
			total->bytes[last] + (taken.bytes[point] - taken.bytes[last]) / footprint,
			0);
	return footprint;
}

int hw_find_growth(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_managed *managed = &inquiry->verdict->managed;
	struct hw_audit *audit =
		calloc(1, sizeof *audit + profile->attribution->call_site_count *
						  sizeof(struct hw_audited_site *));
	struct hw_audited_site *sites = calloc(profile->call_site_count + 1, sizeof *sites);

	if (!audit || !sites) {
		free(audit);
		free(sites);
		return -ENOMEM;
	}
	audit->inquiry = inquiry;
	for (enum hw_cause cause = 0; cause < HW_GROWTH_CAUSES; cause++)
		hw_profile_series(profile, &audit->tallies[cause].series);
	open_total(inquiry, &inquiry->total);
	audit->footprint = allow_for_footprint(profile, &inquiry->total);
	audit->least_bytes = hw_least_leak_bytes(inquiry) / audit->footprint;
	hw_trend_of(&inquiry->total, audit->least_bytes, &inquiry->motion);
	if (managed->external_swing_bytes > HW_LEAST_LEAK_BYTES)
		hw_managed_sweep(managed, &inquiry->total);

	audit->rest = inquiry->total;
	open_accounts(audit, sites);
	if (hw_recording_arrival(profile->recording) == HW_ATTACHED)
		measure_replacements(audit);
	judge_call_sites(audit, sites);
	hw_audit_totals(audit, sites);
	hw_audit_report(audit, sites);
	free(sites);
	free(audit);
	return 0;
}
