/* The window's last moments: a death, and a rise that came too late to have a trend. */
#include <math.h>
#include <signal.h>

#include "stats/format/process.h"
#include "stats/verdict/inquiry.h"

static bool is_brief(const struct hw_inquiry *inquiry)
{
	return inquiry->seconds <
	       (hw_has_few_snapshots(inquiry->profile) ? HW_BRIEF_SECONDS : HW_LEAST_SECONDS);
}

/* Pages of blocks that were live already. */
static double touched_since(const struct hw_inquiry *inquiry, const struct hw_snapshot *start)
{
	return (double)(inquiry->ledger[HW_UNTOUCHED] - start->ledger[HW_UNTOUCHED]);
}

/* The point from which RSS most outgrew several times its usual pace. */
static size_t start_of_surge(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	size_t last = profile->point_count - 1, start = last;
	double reach = fmin(HW_LEAST_EPISODE_SHARE * inquiry->seconds, HW_AMPLE_SECONDS), best = 0;
	double pace =
		(inquiry->rss_bytes - (double)profile->snapshots->rss_bytes) / inquiry->seconds;

	/* A life too short to have a trend is one surge. */
	if (is_brief(inquiry))
		return 0;
	for (size_t point = last; point-- > 0;) {
		double seconds = profile->point_seconds[last] - profile->point_seconds[point];
		double lead = inquiry->rss_bytes - (double)profile->points[point]->rss_bytes -
			      HW_PAUSE_FACTOR * fmax(pace, 0) * seconds;

		if (seconds > reach && point + 1 < last)
			break;
		if (lead > best) {
			best = lead;
			start = point;
		}
	}
	/* A large block is live before its pages are touched, and the surge began with its call. */
	if (touched_since(inquiry, profile->points[start]) > fmax(best / 2, HW_MATERIAL_BYTES))
		reach = fmax(reach, HW_BRIEF_SECONDS);
	for (size_t point = start;
	     best > 0 && point > 0 &&
	     profile->point_seconds[start] - profile->point_seconds[point] < reach;
	     point--)
		if ((double)(profile->points[point - 1]->ledger[HW_UNTOUCHED] -
			     profile->points[point]->ledger[HW_UNTOUCHED]) > best / 2)
			return point - 1;
	return start;
}

static void measure_surge(const struct hw_inquiry *inquiry, struct hw_surge *surge)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_snapshot *start = profile->points[start_of_surge(inquiry)];
	double highest = 0;

	/* A wave that is no higher than those before it is no news. */
	for (const struct hw_snapshot *at = profile->points[profile->warm_point]; at <= start; at++)
		highest = fmax(highest, (double)at->rss_bytes);
	if (!hw_is_material(inquiry, inquiry->rss_bytes - fmax(highest, (double)start->rss_bytes),
			    HW_MATERIAL_SHARE))
		return;
	surge->bytes = inquiry->rss_bytes - (double)start->rss_bytes;
	surge->seconds = inquiry->verdict->end->seconds - start->seconds;
	/* Pages that come into use are those of blocks that were live already. */
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		if (term != HW_UNTOUCHED &&
		    inquiry->ledger[term] - start->ledger[term] >
			    inquiry->ledger[surge->term] - start->ledger[surge->term])
			surge->term = term;
	if (inquiry->verdict->end->managed_bytes - start->managed_bytes > surge->bytes / 2 ||
	    (is_brief(inquiry) && touched_since(inquiry, start) > surge->bytes / 2))
		surge->term = HW_LIVE;
}

void hw_measure_end(struct hw_inquiry *inquiry)
{
	const struct hw_recording *recording = inquiry->profile->recording;
	const struct hw_snapshot *end = inquiry->verdict->end;
	struct hw_death *death = &inquiry->verdict->death;
	uint64_t signal = recording->facts[HW_FACT_KILL_SIGNAL];

	if (inquiry->seconds > 0)
		measure_surge(inquiry, &inquiry->verdict->surge);

	/* A container that is killed whole leaves no one to note the signal. */
	bool was_cut_in_surge =
		inquiry->setting->is_cut && inquiry->verdict->surge.bytes >= HW_LEAST_FATAL_BYTES;
	if (end->number + 1 < recording->snapshot_count || (signal == 0 && !was_cut_in_surge) ||
	    signal >= NSIG || hw_signal_is_orderly((int)signal))
		return;
	*death = (struct hw_death){ .killed = true,
				    .by_oom = recording->facts[HW_FACT_KILLED_BY_OOM],
				    .signal = (unsigned)signal };
	/* The last snapshot may have been taken early, so the longer of two gaps is the interval.
	 */
	for (size_t number = end->number; number > 0 && number + 2 > end->number; number--)
		death->unseen_seconds = fmax(death->unseen_seconds,
					     recording->snapshot_seconds[number] -
						     recording->snapshot_seconds[number - 1]);
}

/* A young child's first snapshot may come after the very call that it died of. */
static double rise_since(const struct hw_inquiry *inquiry, const struct hw_call_site_series *site,
			 size_t start)
{
	const struct hw_profile *profile = inquiry->profile;
	double live = site->series.bytes[profile->point_count - 1], born = 0;

	if (!is_brief(inquiry) || profile->snapshots->number > 0 ||
	    hw_recording_arrival(profile->recording))
		return live - site->series.bytes[start];
	if (!profile->recording->facts[HW_FACT_FORKED])
		return live;
	for (unsigned age = 1;
	     age < HW_CLASSES && hw_age_class_seconds(age - 1) <= site->ages.seconds; age++)
		born += site->ages.live_bytes[age];
	return fmax(born, live - site->series.bytes[start]);
}

/* A buffer that has grown all along dies as it doubles once more, and that is no sudden turn. */
static bool is_doubling(const struct hw_inquiry *inquiry, const struct hw_call_site_series *site,
			size_t start)
{
	const struct hw_profile *profile = inquiry->profile;
	const double *bytes = site->series.bytes;
	double rise = rise_since(inquiry, site, start), blocks = 0;

	if (is_brief(inquiry) || rise < inquiry->verdict->surge.bytes / 2 ||
	    bytes[start] - bytes[site->series.warm] < rise / HW_LEAST_STEPS)
		return false;
	for (size_t i = 0; i < profile->bucket_count; i++)
		if (hw_profile_call_site_of(profile, profile->buckets_in_order[i]) ==
		    site->call_site)
			blocks += profile->buckets[profile->buckets_in_order[i]].live_blocks;
	return blocks < HW_LEAST_STEPS;
}

int hw_find_runaway(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_surge *surge = &verdict->surge;
	size_t start = start_of_surge(inquiry);
	double bytes = 0;

	/* A program that crashes as it starts has not run out of memory. */
	if (is_brief(inquiry) && verdict->death.signal != SIGKILL &&
	    surge->bytes < HW_LEAST_FATAL_BYTES)
		return 0;
	if (!verdict->death.killed || surge->bytes == 0 ||
	    surge->term != hw_profile_data_term(profile))
		return 0;
	for (size_t slot = 0; slot < profile->call_site_count; slot++)
		if (is_doubling(inquiry, &profile->call_sites[slot], start))
			return 0;
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		double rise = rise_since(inquiry, &profile->call_sites[slot], start);

		if (rise < HW_MATERIAL_SHARE * surge->bytes)
			continue;
		inquiry->claims[profile->call_sites[slot].call_site] =
			(struct hw_claim){ HW_LEAK, rise, 0 };
		bytes += rise;
	}

	const struct hw_snapshot *before = profile->points[start];
	bytes = bytes > 0 ? bytes
			  : (double)(inquiry->ledger[surge->term] - before->ledger[surge->term]);
	struct hw_finding finding =
		hw_finding_of(inquiry, HW_LEAK, HW_RUNAWAY, bytes,
			      &(struct hw_trend){ .floor = HW_FLOOR_RISING,
						  .confidence = HW_MEDIUM,
						  .growth_bytes = bytes,
						  .bytes_per_second = bytes / surge->seconds,
						  .from_seconds = before->seconds,
						  .until_seconds = verdict->end->seconds });
	finding.threat_bytes += inquiry->rss_bytes;
	finding.resident_bytes_per_second = surge->bytes / surge->seconds;
	hw_finding_rank_claimed(inquiry, &finding);
	finding.live.is_managed =
		finding.site_count && hw_call_is_managed(profile->recording, finding.sites->call);
	hw_finding_add(inquiry, &finding);
	return 0;
}
