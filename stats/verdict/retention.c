/* Chooses the scans that speak for the window, and divides a leak into the lost and the held. */
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/inquiry.h"

_Static_assert(HW_RETENTION_SITES == HW_FINDING_SITES, "a holding for each site");

/* Scans are looked at from the latest back, and older ones have seen little of a leak. */
#define MOST_CANDIDATES 16
/* Shares of a leak's growth that a scan must have seen: to be preferred, and to count at all. */
#define FAIR_SHARE 0.25
#define LEAST_SHARE 0.03
/* A scan that was not complete counts only if it reached nearly everything. */
#define MOST_DOUBTFUL_SHARE 0.1

struct window {
	struct hw_scan *first, *past;
};

struct leak {
	const struct hw_inquiry *inquiry;
	const struct hw_finding *finding;
	bool claimed[HW_FINDING_SITES]; /* some of the site's calls leak, and not the others */
	double baseline_bytes[HW_FINDING_SITES];
};

/* A scan's figures for a leak's sites. */
struct sight {
	const struct leak *leak;
	const struct hw_scan *scan;
	struct hw_amount fates[HW_FINDING_SITES][HW_FATES];
	double doubtful_bytes[HW_FINDING_SITES];
};

static bool is_claimed(const struct hw_inquiry *inquiry, size_t bucket)
{
	return inquiry->claims[hw_profile_call_site_of(inquiry->profile, bucket)].cause == HW_LEAK;
}

static size_t place_in_leak(const struct leak *leak, size_t bucket)
{
	size_t count = leak->finding->site_count,
	       place = hw_place_among(leak->inquiry->profile, leak->finding->sites, count, bucket);

	return place < count && leak->claimed[place] && !is_claimed(leak->inquiry, bucket) ? count
											   : place;
}

static void measure_leak(struct leak *leak)
{
	const struct hw_profile *profile = leak->inquiry->profile;
	const struct hw_finding *finding = leak->finding;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];
		size_t place = hw_place_among(profile, finding->sites, finding->site_count, bucket);

		if (place < finding->site_count)
			leak->claimed[place] |= is_claimed(leak->inquiry, bucket);
	}
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i];
		size_t place = place_in_leak(leak, bucket);

		if (place < finding->site_count)
			leak->baseline_bytes[place] += profile->buckets[bucket].live_bytes;
	}
	for (size_t place = 0; place < finding->site_count; place++)
		leak->baseline_bytes[place] =
			fmax(leak->baseline_bytes[place] - finding->sites[place].weight, 0);
}

static void take_leaking_bucket(void *context, const uint64_t *row)
{
	struct sight *sight = context;
	size_t place = place_in_leak(sight->leak, row[0]);

	if (place == sight->leak->finding->site_count)
		return;
	hw_fates_add(sight->fates[place], row + 1);
	sight->doubtful_bytes[place] += (double)row[HW_SCAN_BUCKET_DOUBTFUL_BYTES];
}

static struct sight sight_of(const struct leak *leak, const struct hw_scan *scan)
{
	struct sight sight = { .leak = leak, .scan = scan };

	if (scan)
		hw_scan_visit(leak->inquiry->profile->recording, scan, HW_SCAN_BUCKETS,
			      take_leaking_bucket, &sight);
	return sight;
}

static double growth_seen(const struct sight *sight, size_t place)
{
	const struct hw_amount *fates = sight->fates[place];

	return fmax(fates[HW_REACHABLE].bytes + hw_unreached_bytes(fates) -
			    sight->leak->baseline_bytes[place],
		    0);
}

/* By exit, main's variables are gone and a tear-down may have begun, so an earlier scan is better.
 */
static int merit_of(const struct sight *sight)
{
	const struct hw_finding *finding = sight->leak->finding;
	double seen = 0, unreached = 0, whole = 0;

	for (size_t place = 0; place < finding->site_count; place++) {
		seen += growth_seen(sight, place);
		unreached += hw_unreached_bytes(sight->fates[place]);
		whole += finding->sites[place].weight;
	}
	if (seen <= LEAST_SHARE * whole ||
	    (sight->scan->outcome != HW_SCAN_COMPLETE && unreached > MOST_DOUBTFUL_SHARE * seen))
		return 0;
	return seen < FAIR_SHARE * whole ? 1 : sight->scan->occasion == HW_SCAN_AT_EXIT ? 2 : 3;
}

static struct sight best_sight(const struct leak *leak, struct window window)
{
	struct sight best = sight_of(leak, NULL);
	int best_merit = 0, tried = 0;

	for (const struct hw_scan *scan = window.past;
	     scan > window.first && best_merit < 3 && tried < MOST_CANDIDATES;) {
		if (!hw_scan_has_figures(--scan))
			continue;

		struct sight sight = sight_of(leak, scan);
		int merit = merit_of(&sight);
		tried++;
		if (merit > best_merit) {
			best = sight;
			best_merit = merit;
		}
	}
	return best;
}

/* What was there before the growth, lost or held, says nothing about it. */
static void divide_site(struct hw_holding *holding, const struct sight *early,
			const struct sight *late, size_t place)
{
	const struct hw_amount *before = early->fates[place], *after = late->fates[place];
	double weight = late->leak->finding->sites[place].weight;
	double lost = fmax(hw_unreached_bytes(after) - hw_unreached_bytes(before), 0),
	       held = fmax(after[HW_REACHABLE].bytes - before[HW_REACHABLE].bytes, 0);

	if (!early->scan || lost + held < FAIR_SHARE / 2 * weight) {
		lost = fmin(hw_unreached_bytes(after), growth_seen(late, place));
		held = growth_seen(late, place) - lost;
	}
	if (late->scan->outcome != HW_SCAN_COMPLETE) {
		held = lost > MOST_DOUBTFUL_SHARE * (lost + held) ? 0 : held;
		lost = 0;
	}
	if (lost + held <= LEAST_SHARE * weight ||
	    late->doubtful_bytes[place] > MOST_DOUBTFUL_SHARE * (lost + held))
		return;
	holding->known = true;
	holding->reachable = held >= lost;
	holding->lost_bytes = weight * lost / (lost + held);
	holding->held_bytes = weight - holding->lost_bytes;
}

/* The last few blocks of a lost leak are always still in some variable. */
static void find_holders(struct hw_holding *holding, struct hw_links *links,
			 const struct hw_site *sites, size_t count)
{
	if (!holding->known || !links)
		return;
	hw_retainers_find(&holding->retainers, links, sites, count);
	if (holding->held_bytes < holding->lost_bytes / 20)
		holding->retainers.count = 0;
	if (holding->lost_bytes < holding->held_bytes / 20)
		holding->retainers.lost.step_count = 0;
}

/* What has passed from held to lost between two scans. */
static double dropped_bytes(const struct sight *early, const struct sight *late, size_t place)
{
	const struct hw_amount *before = early->fates[place], *after = late->fates[place];

	return fmax(fmin(before[HW_REACHABLE].bytes - after[HW_REACHABLE].bytes,
			 hw_unreached_bytes(after) - hw_unreached_bytes(before)),
		    0);
}

/* The variable that let go of the blocks is where to look for the missing free. */
static void find_former_holders(struct hw_retention *retention, const struct sight *late,
				struct window window)
{
	const struct hw_finding *finding = late->leak->finding;
	const struct hw_scan *best = NULL;
	struct hw_site dropped[HW_FINDING_SITES];
	double most_bytes = FAIR_SHARE * retention->leak.lost_bytes;
	size_t count = 0;

	for (size_t place = 0; place < finding->site_count; place++)
		if (retention->leak_sites[place].lost_bytes > 0)
			dropped[count++] = finding->sites[place];
	for (const struct hw_scan *scan = late->scan;
	     count && scan > window.first && late->scan - scan < MOST_CANDIDATES;) {
		struct sight early = sight_of(late->leak, --scan);
		double bytes = 0;

		for (size_t place = 0; place < finding->site_count; place++)
			bytes += dropped_bytes(&early, late, place);
		if (bytes > most_bytes) {
			most_bytes = bytes;
			best = scan;
		}
	}

	struct hw_links *links = best ? hw_links_read(late->leak->inquiry->profile, best) : NULL;
	if (!links)
		return;
	retention->former.seconds = best->seconds;
	retention->former.bytes = most_bytes;
	hw_retainers_find(&retention->former.retainers, links, dropped, count);
	free(links);
}

static void judge_leak(const struct hw_inquiry *inquiry, const struct hw_finding *finding,
		       struct window window)
{
	struct hw_retention *retention = &inquiry->verdict->retention;
	struct hw_holding *whole = &retention->leak;
	struct leak leak = { .inquiry = inquiry, .finding = finding };
	const struct hw_scan *first = window.first;

	measure_leak(&leak);
	struct sight late = best_sight(&leak, window);
	if (!late.scan)
		return;
	/* The first after the warm-up, or the last before it. */
	for (const struct hw_scan *scan = first; scan < late.scan; scan++)
		if (scan->outcome == HW_SCAN_COMPLETE &&
		    (first->outcome != HW_SCAN_COMPLETE ||
		     first->seconds <
			     inquiry->profile->point_seconds[inquiry->profile->warm_point]))
			first = scan;

	struct sight early = sight_of(
		&leak, first < late.scan && first->outcome == HW_SCAN_COMPLETE ? first : NULL);
	struct hw_links *links = hw_links_read(inquiry->profile, late.scan);
	for (size_t place = 0; place < finding->site_count; place++) {
		struct hw_holding *site = &retention->leak_sites[place];

		divide_site(site, &early, &late, place);
		find_holders(site, links, &finding->sites[place], 1);
		whole->lost_bytes += site->lost_bytes;
		whole->held_bytes += site->held_bytes;
	}
	whole->known = whole->lost_bytes + whole->held_bytes > finding->bytes / 2;
	whole->reachable = whole->held_bytes >= whole->lost_bytes;
	find_holders(whole, links, finding->sites, finding->site_count);
	if (whole->known)
		find_former_holders(retention, &late, window);
	hw_scan_study(&retention->judge, inquiry->profile, late.scan);
	free(links);
}

/* A collected heap loses nothing, and has scans of its own. */
static void judge_objects(const struct hw_inquiry *inquiry, const struct hw_finding *leak)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_holders *holders = &retention->holders;
	double bytes = leak && leak->live.is_managed ? leak->bytes : 0;

	hw_holders_find(&retention->holders, profile->recording,
			profile->point_seconds[profile->warm_point],
			hw_profile_last(profile)->seconds + 1e-7, bytes);
	retention->count += holders->scans;
	retention->pause_seconds += holders->pause_seconds;
	retention->longest_pause_seconds =
		fmax(retention->longest_pause_seconds, holders->longest_pause_seconds);
	if (holders->count > 0)
		retention->leak = (struct hw_holding){ .known = true,
						       .reachable = true,
						       .held_bytes = bytes };
}

/* A scan has its snapshot's time, to the microsecond. */
static struct window window_of(struct hw_scan *scans, size_t count, double from, double to)
{
	struct window window = { scans, scans + count };

	while (window.first < window.past && window.first->seconds < from - 1e-7)
		window.first++;
	while (window.first < window.past && window.past[-1].seconds > to + 1e-7)
		window.past--;
	return window;
}

static const struct hw_scan *latest_in(struct window window)
{
	for (const struct hw_scan *scan = window.past; scan > window.first;)
		if (hw_scan_has_figures(--scan))
			return scan;
	return window.first < window.past ? window.past - 1 : NULL;
}

void hw_measure_retention(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_finding *leak = hw_verdict_finding(inquiry->verdict, HW_LEAK);
	size_t count;
	struct hw_scan *scans = hw_scans_read(profile->recording, &count);

	if (!scans)
		return;
	retention->scanned = true;

	/* The second goes on through the tear-down. */
	struct window window = window_of(scans, count, profile->snapshots->seconds,
					 hw_profile_last(profile)->seconds),
		      whole = window_of(
			      scans, count, profile->snapshots->seconds,
			      profile->timeline->snapshots[profile->timeline->count - 1].seconds);
	const struct hw_scan *latest = latest_in(window) ?: latest_in(whole);
	for (const struct hw_scan *scan = whole.first; scan < whole.past; scan++) {
		retention->count++;
		retention->pause_seconds += scan->pause_seconds;
		retention->longest_pause_seconds =
			fmax(retention->longest_pause_seconds, scan->pause_seconds);
	}
	retention->known = latest;
	if (latest) {
		retention->last_outcome = whole.past[-1].outcome;
		hw_scan_study(&retention->latest, profile, latest);
		if (whole.past[-1].occasion == HW_SCAN_AT_EXIT)
			hw_scan_study(&retention->at_exit, profile, whole.past - 1);
		if (leak && !leak->live.is_managed)
			judge_leak(inquiry, leak, window);
	}
	judge_objects(inquiry, leak);
	free(scans);
}
