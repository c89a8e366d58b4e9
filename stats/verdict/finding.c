/* The tools that rules build findings with. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define LEAST_FINDING_BYTES (6 * HW_MIB)
/* This much matters even in a large process, where it is a third of the usual share. */
#define LARGE_BYTES (256 * HW_MIB)

double hw_least_leak_bytes(const struct hw_inquiry *inquiry)
{
	return fmax(HW_MIB, 0.002 * inquiry->rss_bytes);
}

bool hw_is_material(const struct hw_inquiry *inquiry, double bytes, double share)
{
	return bytes >= LEAST_FINDING_BYTES &&
	       bytes >= (bytes >= LARGE_BYTES ? share / 3 : share) * inquiry->rss_bytes;
}

double hw_resident_part(const struct hw_inquiry *inquiry, double bytes)
{
	const struct hw_profile *profile = inquiry->profile;
	/* jemalloc's metadata includes a sparse tree, of which about 2 MiB is never touched. */
	double absent =
		(double)-(inquiry->ledger[HW_UNTOUCHED] + inquiry->ledger[HW_SWAPPED]) - 2 * HW_MIB;

	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++)
		absent -= profile->buckets[bucket].untouched_bytes;
	return fmax(bytes - fmax(absent, 0), 0);
}

struct hw_finding *hw_finding_add(struct hw_inquiry *inquiry, enum hw_cause cause, double bytes)
{
	struct hw_finding *finding = &inquiry->verdict->findings[inquiry->verdict->finding_count++];

	finding->cause = cause;
	finding->bytes = bytes;
	return finding;
}

struct hw_finding *hw_finding_of(const struct hw_inquiry *inquiry, enum hw_cause cause)
{
	for (size_t i = 0; i < inquiry->verdict->finding_count; i++)
		if (inquiry->verdict->findings[i].cause == cause)
			return &inquiry->verdict->findings[i];
	return NULL;
}

static void rank_labels(const struct hw_profile *profile, struct hw_finding *finding,
			const struct hw_ranking *ranking)
{
	const struct hw_recording *recording = profile->recording;
	double weights[HW_MAX_LABELS + 1] = { 0 }, total = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];
		double weight = fmax(ranking->weigh(profile, bucket, ranking->context), 0);

		weights[recording->buckets[bucket].label] += weight;
		total += weight;
	}
	for (finding->label_count = 0; finding->label_count < HW_FINDING_LABELS;) {
		unsigned heaviest = 1;

		for (unsigned label = 2; label <= recording->label_count; label++)
			heaviest = weights[label] > weights[heaviest] ? label : heaviest;
		if (weights[heaviest] <= total / 100)
			return;
		finding->labels[finding->label_count++] =
			(struct hw_label_part){ hw_recording_label(recording, heaviest),
						weights[heaviest] / total };
		weights[heaviest] = 0;
	}
}

void hw_finding_rank_sites(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			   const struct hw_ranking *ranking)
{
	if (inquiry->profile->recording->label_count > 0)
		rank_labels(inquiry->profile, finding, ranking);
	finding->site_count =
		hw_sites_top(inquiry->profile, ranking, finding->sites, HW_FINDING_SITES);
	/* A site with a hundredth of the first one's part is a distraction. */
	while (finding->site_count > 1 &&
	       finding->sites[finding->site_count - 1].weight < finding->sites[0].weight / 100)
		finding->site_count--;
}

struct claimed {
	const struct hw_claim *claims;
	enum hw_cause cause;
	double (*share)(const struct hw_bucket_profile *);
};

static double weigh_claimed(const struct hw_profile *profile, size_t bucket, const void *context)
{
	const struct claimed *claimed = context;
	const struct hw_claim *claim = &claimed->claims[hw_profile_call_site_of(profile, bucket)];

	if (claim->cause != claimed->cause || claim->shares == 0)
		return 0;
	return claim->bytes * claimed->share(&profile->buckets[bucket]) / claim->shares;
}

void hw_finding_rank_claimed(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			     double (*share)(const struct hw_bucket_profile *))
{
	const struct hw_profile *profile = inquiry->profile;
	const struct claimed claimed = { inquiry->claims, finding->cause, share };

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];
		struct hw_claim *claim = &inquiry->claims[hw_profile_call_site_of(profile, bucket)];

		claim->shares +=
			claim->cause == finding->cause ? share(&profile->buckets[bucket]) : 0;
	}
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_claimed, &claimed, false });
}

struct hw_trend hw_finding_follow_terms(const struct hw_inquiry *inquiry,
					struct hw_finding *finding, unsigned terms)
{
	struct hw_series series;
	struct hw_trend trend;

	hw_profile_term_series(inquiry->profile, terms, &series);
	hw_trend_of(&series, fmax(finding->bytes / 10, HW_MIB), &trend);
	finding->shape = trend.floor == HW_FLOOR_UNSETTLED ? HW_STEPS
			 : trend.floor == HW_FLOOR_PAUSED  ? HW_PLATEAU
							   : trend.shape;
	finding->growing = trend.floor == HW_FLOOR_RISING;
	finding->bytes_per_second = finding->growing ? trend.bytes_per_second : 0;
	return trend;
}

void hw_line(struct hw_lines *lines, const char *format, ...)
{
	va_list arguments;

	if (lines->count == HW_MAX_LINES)
		return;
	va_start(arguments, format);
	vsnprintf(lines->text[lines->count++], HW_LINE_BYTES, format, arguments);
	va_end(arguments);
}

struct hw_name hw_culprit_name(const struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	return finding->site_count
		       ? hw_call_name(inquiry->profile->recording, finding->sites[0].call)
		       : (struct hw_name){ "code that no sample met" };
}
