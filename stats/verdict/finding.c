/* The tools that providers build findings with. */
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/inquiry.h"

const char *const hw_cause_names[HW_GATES] = { "leak",          "cache",     "workload",
					       "fragmentation", "allocator", "non-heap",
					       "churn",         "healthy",   "inconclusive",
					       "killed" };
const char *const hw_kind_names[HW_KINDS] = {
	"never-freed",     "backlog",        "growing-buffer", "runaway",       "reservation",
	"growth",          "loaded",         "filled",         "evicting",      "rising-load",
	"waves",           "peak",           "survivors",      "mass-deletion", "dirty-pages",
	"stranded-arenas", "mmap-threshold", "waste",          "thread-caches", "rounding",
	"huge-pages",      "metadata",       "anonymous",      "stacks",        "files",
	"copy-on-write",   "processes",      "tmpfs",          "kernel",        "sockets",
	"page-cache",      "short-lived",    "garbage",
};
const char *const hw_shape_names[HW_SHAPES] = { "level", "growing",  "plateau", "steps",
						"waves", "sawtooth", "spike" };
const char *const hw_confidence_names[HW_HIGH + 1] = { "low", "medium", "high" };

double hw_least_leak_bytes(const struct hw_inquiry *inquiry)
{
	double bytes = inquiry->verdict->managed.known ? HW_COARSE_FACTOR * HW_LEAST_LEAK_BYTES
			: inquiry->setting->least_leak_bytes ?: HW_LEAST_LEAK_BYTES;

	return fmax(bytes, HW_LEAST_LEAK_SHARE * inquiry->rss_bytes);
}

bool hw_is_material(const struct hw_inquiry *inquiry, double bytes, double share)
{
	return bytes >= HW_MATERIAL_BYTES &&
	       bytes >= (bytes >= HW_LARGE_BYTES ? share / 3 : share) * inquiry->rss_bytes;
}

double hw_resident_part(const struct hw_inquiry *inquiry, double bytes)
{
	const struct hw_profile *profile = inquiry->profile;

	/* Any other allocator's free space is counted by its resident pages. */
	if (hw_recording_allocator(profile->recording) != HW_ALLOCATOR_JEMALLOC)
		return fmax(bytes + (double)inquiry->ledger[HW_SWAPPED], 0);

	double absent = (double)-(inquiry->ledger[HW_UNTOUCHED] + inquiry->ledger[HW_SWAPPED]) -
			hw_sparse_part_of((double)inquiry->ledger[HW_METADATA]);

	for (size_t bucket = 0; bucket < profile->recording->bucket_count; bucket++)
		absent -= profile->buckets[bucket].untouched_bytes;
	return fmax(bytes - fmax(absent, 0), 0);
}

void hw_admit_unseen(const struct hw_inquiry *inquiry, double bytes)
{
	double *rate = &inquiry->verdict->least_leak_bytes_per_second;
	const int64_t *ledger = inquiry->ledger;
	double all_bytes = inquiry->rss_bytes - (double)(ledger[HW_UNTOUCHED] + ledger[HW_SWAPPED]);

	/* With room for the warm-up, and for the newest bytes, which are not judged. */
	*rate = fmax(*rate, fmin(1.5 * bytes, fmax(all_bytes, HW_MATERIAL_BYTES)) /
				    fmax(inquiry->seconds, 1e-3));
}

static enum hw_shape shape_of(const struct hw_trend *trend)
{
	if (trend->floor == HW_FLOOR_RISING)
		return trend->stepped && trend->falls < HW_LEAST_STEPS ? HW_STEPS : HW_GROWING;
	if (trend->floor != HW_FLOOR_LEVEL)
		return trend->floor == HW_FLOOR_SETTLED ? HW_PLATEAU : HW_STEPS;
	return trend->falls > 1 ? HW_WAVES : trend->falls ? HW_SPIKE : HW_LEVEL;
}

struct hw_finding hw_finding_of(const struct hw_inquiry *inquiry, enum hw_cause cause,
				enum hw_kind kind, double bytes, const struct hw_trend *trend)
{
	bool growing = trend->floor == HW_FLOOR_RISING;
	bool sure = inquiry->seconds >= HW_SURE_FACTOR * HW_LEAST_SECONDS &&
		    inquiry->profile->point_count >= HW_SURE_FACTOR * HW_LEAST_SNAPSHOTS;

	/* With no ages, a leak, a cache that fills and a load that rises all look the same. */
	if (hw_recording_arrival(inquiry->profile->recording) == HW_WATCHED &&
	    cause <= HW_WORKLOAD) {
		sure = false;
		kind = cause == HW_WORKLOAD || kind == HW_RUNAWAY || kind == HW_RESERVATION
			       ? kind
			       : HW_GROWTH;
	}
	return (struct hw_finding){
		.cause = cause,
		.kind = kind,
		.shape = shape_of(trend),
		.confidence =
			trend->floor == HW_FLOOR_LEVEL || (!sure && trend->confidence == HW_HIGH)
				? HW_MEDIUM
				: trend->confidence,
		.growing = growing,
		.bytes = bytes,
		.bytes_per_second = growing ? trend->bytes_per_second : 0,
		/* What still grows is taken to go on for as long again. */
		.threat_bytes = bytes + (growing ? fmin(trend->growth_bytes, bytes) : 0),
		.trend = *trend,
	};
}

struct hw_finding hw_finding_of_waste(const struct hw_inquiry *inquiry, enum hw_cause cause,
				      enum hw_kind kind, double bytes, unsigned terms)
{
	struct hw_series series;
	struct hw_trend trend;

	hw_profile_term_series(inquiry->profile, terms, &series);
	hw_trend_of(&series, fmax(HW_MATERIAL_SHARE * bytes, HW_LEAST_LEAK_BYTES), &trend);

	/* Waste that only took the place of live data will not go on when the work does. */
	const struct hw_snapshot
		*first = inquiry->profile->points[hw_series_point_at(&series, trend.from_seconds)],
		*last = inquiry->profile->points[hw_series_point_at(&series, trend.until_seconds)];
	if (trend.floor == HW_FLOOR_RISING &&
	    trend.idle_seconds > HW_LEAST_EPISODE_SHARE * inquiry->seconds &&
	    (double)(last->rss_bytes - first->rss_bytes) < trend.growth_bytes / 2)
		trend.floor = HW_FLOOR_SETTLED;

	struct hw_finding finding = hw_finding_of(inquiry, cause, kind, bytes, &trend);
	/* Free pages are reused, so their rise is no reason to expect as much again. */
	if (cause == HW_ALLOCATOR)
		finding.threat_bytes = bytes;
	finding.confidence =
		bytes > HW_SURE_FACTOR * HW_MATERIAL_SHARE * inquiry->rss_bytes &&
				trend.falls < 2 &&
				!hw_recording_is_transplanted(inquiry->profile->recording)
			? HW_HIGH
			: HW_MEDIUM;
	return finding;
}

/* Each site's part is estimated by itself, and the whole may be known better. */
static void fit_sites(struct hw_finding *finding)
{
	double bytes = 0;

	for (size_t i = 0; i < finding->site_count; i++)
		bytes += finding->sites[i].weight;
	if (bytes > finding->bytes)
		hw_finding_scale_sites(finding, finding->bytes / bytes);
}

void hw_finding_add(struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	struct hw_verdict *verdict = inquiry->verdict;
	size_t place = verdict->finding_count;
	/* What was growing last is what it died of, whatever else it held. */
	double threat_bytes = finding->threat_bytes +
			      (verdict->death.killed && finding->growing ? inquiry->rss_bytes : 0);

	if (place == HW_MAX_FINDINGS)
		return;
	for (; place > 0 && verdict->findings[place - 1].threat_bytes < threat_bytes; place--)
		verdict->findings[place] = verdict->findings[place - 1];
	verdict->findings[place] = *finding;
	verdict->findings[place].threat_bytes = threat_bytes;
	fit_sites(&verdict->findings[place]);
	verdict->finding_count++;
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

/* One sample's range reaches below a quarter of it, and that of two does not. */
static bool is_distraction(const struct hw_site *site, const struct hw_site *first)
{
	return site->weight < 1 ||
	       site->weight < first->weight / (site->weight_range.low < site->weight / 4 ? 4 : 100);
}

/* A total may show more than its samples do, and a site's buckets may peak at different times. */
static void keep_within_row(enum hw_cause cause, struct hw_site *site)
{
	if (cause == HW_CHURN)
		hw_site_cap(site, site->allocated_bytes);
	else if (cause <= HW_WORKLOAD)
		hw_site_cap(site, cause == HW_WORKLOAD
					  ? site->peak_bytes
					  : site->live_bytes + site->pinned_pool_bytes);
}

void hw_finding_rank_sites(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			   const struct hw_ranking *ranking)
{
	if (inquiry->profile->recording->label_count > 0)
		rank_labels(inquiry->profile, finding, ranking);

	size_t count = hw_sites_top(inquiry->profile, ranking, finding->sites, HW_FINDING_SITES);
	for (size_t i = 0; i < count; i++)
		keep_within_row(finding->cause, &finding->sites[i]);
	qsort(finding->sites, count, sizeof *finding->sites, hw_site_compare);
	finding->site_count = 0;
	for (size_t i = 0; i < count; i++)
		if (!is_distraction(&finding->sites[i], finding->sites))
			finding->sites[finding->site_count++] = finding->sites[i];
}

void hw_finding_scale_sites(struct hw_finding *finding, double scale)
{
	for (struct hw_site *site = finding->sites; site < finding->sites + finding->site_count;
	     site++) {
		struct hw_interval *range = &site->weight_range;

		range->high = fmin(scale * range->high, finding->bytes);
		site->weight = fmin(scale * site->weight, range->high);
		range->low = fmin(scale * range->low, site->weight);
		keep_within_row(finding->cause, site);
	}
}

struct claimed {
	const struct hw_claim *claims;
	enum hw_cause cause;
};

/*
 * A claim is divided among a call site's stacks as they grew; as they peaked, for the workload.
 * Those that are empty weigh a little, so that their frees are counted.
 */
static double share_of(const struct hw_bucket_profile *bucket, enum hw_cause cause)
{
	return cause == HW_WORKLOAD ? bucket->peak_bytes
				    : fmax(bucket->live_bytes - bucket->warm_bytes, 0) +
					      (bucket->live_bytes + 1) / 1e3;
}

static double weigh_claimed(const struct hw_profile *profile, size_t bucket, const void *context)
{
	const struct claimed *claimed = context;
	const struct hw_claim *claim = &claimed->claims[hw_profile_call_site_of(profile, bucket)];

	if (claim->cause != claimed->cause || claim->shares == 0)
		return 0;
	return claim->bytes * share_of(&profile->buckets[bucket], claim->cause) / claim->shares;
}

void hw_finding_rank_claimed(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct claimed claimed = { inquiry->claims, finding->cause };

	for (size_t call_site = 0; call_site < profile->attribution->call_site_count; call_site++)
		inquiry->claims[call_site].shares = 0;
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];

		inquiry->claims[hw_profile_call_site_of(profile, bucket)].shares +=
			share_of(&profile->buckets[bucket], finding->cause);
	}
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_claimed, .context = &claimed });
}
