/* The evidence and advice for leaks and caches. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

enum manner {
	HOARD,
	SOME_KEPT,
	BACKLOG,
	ONE_BUFFER
};

/* Ages tell a backlog from a hoard: a queue's oldest blocks are gone, and a hoard's are not. */
static enum manner manner_of(const struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	const struct hw_site *site = &finding->sites[0];
	double growing_seconds =
		fmin(inquiry->seconds, finding->bytes / fmax(finding->bytes_per_second, 1));

	if (site->live_blocks < 4.5 && site->frees >= 2)
		return ONE_BUFFER;
	if (site->frees < 0.05 * site->allocations)
		return HOARD;
	return site->oldest_age_seconds > 0 && site->oldest_age_seconds < 0.8 * growing_seconds &&
			       site->mean_age_seconds < 0.42 * growing_seconds
		       ? BACKLOG
		       : SOME_KEPT;
}

static void tell_ages(struct hw_finding *finding, const char *meaning)
{
	const struct hw_site *site = &finding->sites[0];

	if (site->oldest_age_seconds > 0)
		hw_line(&finding->evidence, "Its blocks are %s old on average, the oldest %s%s.",
			HW_SECONDS(site->mean_age_seconds), HW_SECONDS(site->oldest_age_seconds),
			meaning);
}

static void tell_manner(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_site *site = &finding->sites[0];
	struct hw_name name = hw_culprit_name(inquiry, finding);
	enum manner manner = manner_of(inquiry, finding);

	if (manner == ONE_BUFFER) {
		hw_line(&finding->evidence,
			"%s holds %s in one growing buffer, replaced %s times by a larger one.",
			name.text, HW_BYTES(site->live_bytes), HW_COUNT(site->frees));
		hw_line(&finding->advice,
			"Find what appends to the buffer that %s grows, and drain, trim or bound "
			"it.",
			name.text);
		return;
	}
	hw_line(&finding->evidence,
		"%s holds %s blocks of about %s, and has freed %.0f%% of those it allocated.",
		name.text, HW_COUNT(site->live_blocks),
		HW_BYTES(site->live_bytes / fmax(site->live_blocks, 1)),
		100 * site->frees / fmax(site->allocations, 1));
	if (manner == BACKLOG) {
		tell_ages(finding, ": older ones were freed, so this is a backlog");
		hw_line(&finding->advice,
			"Blocks from %s arrive faster than they are consumed. Bound the queue and "
			"push back on the producer, or speed up the consumer.",
			name.text);
		return;
	}
	tell_ages(finding, ": the earliest are still there, so this is a hoard and not a backlog");
	if (manner == SOME_KEPT)
		hw_line(&finding->advice,
			"Look for the path, often an error or an early return, on which a block "
			"from %s is not freed or removed.",
			name.text);
	else
		hw_line(&finding->advice,
			"Follow the blocks that %s allocates. Free them when they are done with; "
			"if a table or list keeps them on purpose, give it a bound and evict.",
			name.text);
}

static double live_in(const struct hw_snapshot *snapshot)
{
	return (double)snapshot->ledger[HW_LIVE] + snapshot->managed_bytes;
}

/* Whether the process had a lull, and what became of the bytes in it. */
static void tell_idle(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_profile *profile = inquiry->profile;
	double usual = (hw_profile_last(profile)->flow.allocations -
			profile->points[profile->warm_point]->flow.allocations) /
		       inquiry->seconds;
	double longest = 0, change = 0;

	for (size_t point = profile->warm_point + 1, since = point - 1;
	     point < profile->point_count; point++) {
		const struct hw_snapshot *before = profile->points[point - 1],
					 *now = profile->points[point],
					 *start = profile->points[since];

		if (now->flow.allocations - before->flow.allocations >
			    usual * (now->seconds - before->seconds) / 20 ||
		    live_in(now) - live_in(start) > finding->bytes / 100) {
			since = point;
		} else if (now->seconds - start->seconds > longest) {
			longest = now->seconds - start->seconds;
			change = live_in(now) - live_in(start);
		}
	}
	if (longest < 0.08 * inquiry->seconds)
		hw_line(&finding->evidence, "The process was never idle, so this run does not show "
					    "whether the memory comes back then.");
	else if (-change < finding->bytes / 20)
		hw_line(&finding->evidence,
			"It did not come back in the longest idle spell, of %s.",
			HW_SECONDS(longest));
	else
		hw_line(&finding->evidence, "%s came back in the longest idle spell, of %s.",
			HW_BYTES(-change), HW_SECONDS(longest));
}

void hw_explain_leak(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		     const struct hw_trend *trend)
{
	snprintf(finding->summary, sizeof finding->summary,
		 "Live memory from %s grows by %s, with no bound seen in %s.",
		 HW_CULPRIT(inquiry, finding), HW_RATE(finding->bytes_per_second),
		 HW_SECONDS(inquiry->seconds));
	if (trend->shape == HW_STEPS)
		hw_line(&finding->evidence,
			"It grew by %s in %u steps, the last %s ago: no bound seen in %s.",
			HW_BYTES(finding->bytes), trend->steps, HW_SECONDS(trend->flat_seconds),
			HW_SECONDS(inquiry->seconds));
	else
		hw_line(&finding->evidence,
			"%s grew by %s, at %s, and has no plateau: no bound seen in %s.",
			trend->falls >= 3 ? "The floor beneath its swings" : "It",
			HW_BYTES(finding->bytes), HW_RATE(finding->bytes_per_second),
			HW_SECONDS(inquiry->seconds));
	if (finding->site_count &&
	    hw_call_is_script(inquiry->profile->recording, finding->sites[0].call))
		hw_script_tell_leak(inquiry, finding);
	else if (finding->site_count)
		tell_manner(inquiry, finding);
	else
		hw_line(&finding->advice, "Record again with --exact, which %s, to name the code.",
			inquiry->verdict->script.known ? "samples JavaScript densely"
						       : "meets every block");
	tell_idle(inquiry, finding);
	if (finding->site_count &&
	    finding->sites[0].untouched_bytes > finding->sites[0].live_bytes / 4)
		hw_line(&finding->evidence,
			"%s of it has not been touched, and is not resident yet.",
			HW_BYTES(finding->sites[0].untouched_bytes));
	hw_line(&finding->advice, "A cache that is still filling looks the same. If this is one, "
				  "record until it should be full.");
}

void hw_explain_cache(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      const struct hw_trend *trend)
{
	const struct hw_site *site = &finding->sites[0];
	bool still_rising = trend->bytes_per_second > 0;

	snprintf(finding->summary, sizeof finding->summary,
		 "Live memory from %s grew by %s with use, and %s.", HW_CULPRIT(inquiry, finding),
		 HW_BYTES(finding->bytes), still_rising ? "is levelling off" : "has levelled off");
	if (still_rising)
		hw_line(&finding->evidence,
			"It nears a plateau: its growth has slowed to %s, from %s over the whole "
			"run.",
			HW_RATE(finding->bytes_per_second),
			HW_RATE(finding->bytes / inquiry->seconds));
	else
		hw_line(&finding->evidence, "It has been on a plateau for the last %s of %s.",
			HW_SECONDS(trend->flat_seconds), HW_SECONDS(inquiry->seconds));

	bool evicts = site->frees > 0.1 * site->allocations &&
		      site->mean_age_seconds < trend->flat_seconds;
	if (finding->site_count) {
		hw_line(&finding->evidence,
			"%s holds %s in %s blocks, and has freed %.0f%% of those it allocated.",
			HW_CULPRIT(inquiry, finding), HW_BYTES(site->live_bytes),
			HW_COUNT(site->live_blocks),
			100 * site->frees / fmax(site->allocations, 1));
		tell_ages(finding,
			  evicts ? ": new ones replace old ones, so it evicts at a bound" : "");
	}
	tell_idle(inquiry, finding);
	if (evicts)
		hw_line(&finding->advice,
			"If %s is more than it is worth, lower the bound of the "
			"cache that %s fills.",
			HW_BYTES(finding->bytes), HW_CULPRIT(inquiry, finding));
	else
		hw_line(&finding->advice,
			"No eviction was seen, so new keys or larger inputs may grow it again. "
			"Give what %s fills a bound, or shrink its buffers after use.",
			HW_CULPRIT(inquiry, finding));
}
