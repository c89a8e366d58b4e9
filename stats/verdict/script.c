/* JavaScript's churn, and what the other findings owe to its collections. */
#include <math.h>
#include <stdio.h>

#include "stats/churn/churn.h"
#include "stats/verdict/rules.h"

/* Making objects and filling them in, apart from collecting them: 5 GB a second. */
#define MAKING_SECONDS_PER_BYTE 0.2e-9
#define LEAST_BYTES_PER_SECOND (20 * HW_MIB)
#define LEAST_SHARE_OF_A_CORE 0.025
#define LEAST_SHARE_OF_THE_PROCESS 0.05
/* Samples thin out as the flow grows, so a leak as large as this much of it may go unseen. */
#define HIDDEN_SECONDS 0.03
#define MOST_HIDDEN_BYTES (16 * HW_MIB)
#define IN_FLIGHT_SECONDS 0.5
/* Shares of the window. */
#define SURE_UNPROVEN_SHARE 0.35
#define DOUBTFUL_UNPROVEN_SHARE 0.7

static bool is_scripts(const struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	return finding && finding->site_count > 0 &&
	       hw_call_is_script(inquiry->profile->recording, finding->sites[0].call);
}

void hw_script_tell_leak(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_script *script = &inquiry->verdict->script;
	const struct hw_site *site = &finding->sites[0];
	struct hw_name name = hw_culprit_name(inquiry, finding);
	bool in_heap = script->external_rise_bytes < finding->bytes / 2;

	hw_line(&finding->evidence,
		"%s of the %s that %s made are still there. They outlasted full collections, so "
		"something still refers to them.",
		HW_BYTES(site->weight), in_heap ? "objects" : "Buffers", name.text);
	if (script->at_limit)
		hw_line(&finding->evidence,
			"The heap is full, at %s. V8 aborts the process when a collection cannot "
			"make room.",
			HW_BYTES(script->retained_bytes));
	else if (in_heap && script->heaps == 1 && finding->bytes_per_second > 0)
		hw_line(&finding->evidence,
			"V8 aborts at its heap limit of %s, which is %s away at this rate.",
			HW_BYTES(script->limit_bytes),
			HW_SECONDS(fmax(script->limit_bytes - script->used_bytes, 0) /
				   finding->bytes_per_second));
	hw_line(&finding->advice,
		"Find what keeps the %s that %s makes: a Map, an array, a closure, a listener or a "
		"timer. Remove entries that are done with, or give it a bound and evict.",
		in_heap ? "objects" : "Buffers", name.text);
}

/* Growth since the last full collection is only presumed to be like the growth before it. */
static void weigh_proof(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_script *script = &inquiry->verdict->script;
	double share = script->unproven_seconds / inquiry->seconds;

	if (!is_scripts(inquiry, finding) || share <= SURE_UNPROVEN_SHARE)
		return;
	if (share > DOUBTFUL_UNPROVEN_SHARE || finding->confidence == HW_HIGH)
		finding->confidence = share > DOUBTFUL_UNPROVEN_SHARE ? HW_LOW : HW_MEDIUM;
	hw_line(&finding->evidence,
		"The last %s had no full collection, so some of the growth in that time may be "
		"garbage.",
		HW_SECONDS(script->unproven_seconds));
}

static double weigh_short_lived(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct hw_recorded_bucket *bucket = &profile->recording->buckets[id];

	(void)context;
	return hw_call_is_script(profile->recording,
				 profile->attribution->call_of_stack[bucket->stack])
		       ? profile->buckets[id].freed_bytes * hw_short_lived_share(profile, id)
		       : 0;
}

static void explain_churn(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			  double cpu_seconds)
{
	const struct hw_script *script = &inquiry->verdict->script;
	double pause_seconds = script->minor_pause_seconds + script->major_pause_seconds;
	struct hw_name name = hw_culprit_name(inquiry, finding);

	snprintf(finding->summary, sizeof finding->summary,
		 "No growth stands out, but %s of short-lived JavaScript objects, led by %s, keeps "
		 "the "
		 "garbage collector busy.",
		 HW_RATE(finding->bytes_per_second), name.text);
	hw_line(&finding->evidence,
		"%s makes %.0f%% of them, and they are collected within a second.", name.text,
		100 * finding->sites[0].weight / finding->bytes);
	hw_line(&finding->evidence,
		"Collecting garbage paused the program for %s, %.1f%% of the time, in %s "
		"collections.",
		HW_SECONDS(pause_seconds), 100 * script->pause_share,
		HW_COUNT(script->minor_count + script->major_count));
	hw_tell_churn_cost(inquiry, finding, "Making and collecting", cpu_seconds);
	hw_line(&finding->advice,
		"Have %s reuse objects, arrays and Buffers from one call to the next, or keep its "
		"numbers in typed arrays.",
		name.text);
	if (script->major_pause_seconds > script->minor_pause_seconds || script->pause_share > 0.1)
		hw_line(&finding->advice, "Smaller batches, or a larger --max-semi-space-size, let "
					  "more of them die young, which costs the least.");
	hw_line(&finding->advice,
		"`heapwhy churn` shows the rates and lifetimes, by function, file or package.");
}

/* What a function has in flight, of objects that die within snapshots, is the churn itself. */
static bool leaves_room_for_churn(const struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		if ((finding->cause != HW_WORKLOAD && finding->cause != HW_CACHE) ||
		    !is_scripts(inquiry, finding) ||
		    finding->sites[0].allocated_bytes / inquiry->seconds * IN_FLIGHT_SECONDS <
			    finding->bytes)
			return false;
	return true;
}

static void find_churn(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_script *script = &inquiry->verdict->script;
	double cpu_seconds =
		hw_profile_last(profile)->cpu_seconds - profile->snapshots->cpu_seconds;
	double bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++)
		bytes += weigh_short_lived(profile, profile->buckets_in_order[i], NULL);

	/* On a busy machine, a pause is longer than the CPU time that it takes. */
	double pause_seconds = (script->minor_pause_seconds + script->major_pause_seconds);
	double cost = fmin(bytes * MAKING_SECONDS_PER_BYTE + fmin(pause_seconds, cpu_seconds / 2),
			   cpu_seconds);
	if (bytes < LEAST_BYTES_PER_SECOND * inquiry->seconds ||
	    cost < LEAST_SHARE_OF_A_CORE * inquiry->seconds ||
	    cost < LEAST_SHARE_OF_THE_PROCESS * cpu_seconds || !leaves_room_for_churn(inquiry))
		return;

	memset(inquiry->verdict->findings, 0, sizeof inquiry->verdict->findings);
	inquiry->verdict->finding_count = 0;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_CHURN, bytes);
	finding->shape = HW_SAWTOOTH;
	finding->confidence =
		cost > 3 * LEAST_SHARE_OF_THE_PROCESS * cpu_seconds ? HW_HIGH : HW_MEDIUM;
	finding->bytes_per_second = bytes / inquiry->seconds;
	finding->cpu_seconds = cost;
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_short_lived, NULL, false });
	explain_churn(inquiry, finding, cpu_seconds);
}

void hw_rule_script(struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_script *script = &verdict->script;
	double least_bytes = hw_least_growth_bytes(inquiry);
	double hidden_bytes = fmin(script->bytes_per_second * HIDDEN_SECONDS, MOST_HIDDEN_BYTES);

	if (!script->known)
		return;
	verdict->least_leak_bytes_per_second =
		fmax(verdict->least_leak_bytes_per_second,
		     fmax(1.5 * fmax(least_bytes, hidden_bytes), script->unproven_bytes) /
			     inquiry->seconds);
	weigh_proof(inquiry, hw_finding_of(inquiry, HW_LEAK));
	find_churn(inquiry);
	if (script->unproven_bytes > least_bytes && !hw_finding_of(inquiry, HW_LEAK))
		hw_line(&verdict->notes,
			"JavaScript holds %s more than it did, and no full collection has shown "
			"whether "
			"that is garbage. Record for longer, or raise `overhead` so that heapwhy "
			"may ask for one.",
			HW_BYTES(script->unproven_bytes));
}
