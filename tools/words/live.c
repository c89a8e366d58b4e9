/* Findings about live bytes: leaks, caches and the workload. */
#include <math.h>
#include <stdio.h>

#include "stats/format/scripts.h"
#include "tools/words/verdict.h"

/* The subject of a summary. */
static struct hw_sentence memory_of(const struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	if (finding->live.is_managed && telling->verdict->managed.runtime == HW_JVM)
		return hw_sentence("Live data in the Java heap");
	return hw_sentence(
		"%s from %s%s", finding->live.is_managed ? "JavaScript's memory" : "Live memory",
		telling->culprit.text, hw_has_other_sites(finding) ? " and other sites" : "");
}

static void tell_blocks(struct hw_telling *telling, const char *meaning)
{
	const struct hw_site *site = telling->finding->sites;
	double freed_share = site->frees / fmax(site->allocations, 1);

	hw_line(&telling->evidence,
		"%s holds %s, in %s block%s of about %s. Of those that it allocated, "
		"%s were freed.",
		hw_is_spread(telling->finding) ? "Its largest site" : telling->culprit.text,
		HW_BYTES(site->live_bytes), HW_COUNT(site->live_blocks),
		hw_plural(site->live_blocks),
		HW_BYTES(site->live_bytes / fmax(site->live_blocks, 1)),
		freed_share > 0.99 ? "over 99%" : hw_words("%.0f%%", 100 * freed_share).text);
	if (site->oldest_age_seconds > 0)
		hw_line(&telling->evidence, "Its blocks are %s old on average, the oldest %s.%s",
			HW_SECONDS(site->mean_age_seconds), HW_SECONDS(site->oldest_age_seconds),
			meaning);
}

static void tell_inlining(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;
	struct hw_stack_place place = { 0 };

	for (const struct hw_call *call;
	     (call = hw_stack_next(telling->profile->attribution, site->stack, &place));)
		if (call->function && strcmp(call->function, HW_REMARK_INLINED) == 0 &&
		    (call = hw_stack_next(telling->profile->attribution, site->stack, &place)))
			return hw_line(
				&telling->evidence,
				"That name is inferred: V8 had inlined the function, and charges "
				"its objects to %s at %s:%d. --exact turns inlining off.",
				hw_call_name(telling->profile->recording, call).text,
				call->file ? basename(call->file) : "", call->line);
}

static void tell_managed_leak(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_managed *heaps = &telling->verdict->managed;
	bool in_heap = heaps->external_rise_bytes < finding->bytes / 2;

	if (finding->kind != HW_RUNAWAY)
		hw_line(&telling->evidence,
			"%s that %s made have outlasted full collections, so something "
			"still refers to them.",
			in_heap ? "Objects" : "Buffers", telling->culprit.text);
	tell_inlining(telling);
	if (heaps->at_limit)
		hw_line(&telling->evidence,
			"The heap is full, at %s. V8 aborts the process when a collection cannot "
			"make room.",
			HW_BYTES(heaps->retained_bytes));
	else if (heaps->seconds_left >= 0)
		hw_line(&telling->evidence,
			"V8 aborts at its heap limit of %s, which is %s away at this rate.",
			HW_BYTES(heaps->limit_bytes), HW_SECONDS(heaps->seconds_left));
	else if (heaps->heaps > 1 && in_heap)
		hw_line(&telling->evidence,
			"They may be a worker thread's: there are %.0f heaps, each with its own "
			"limit.",
			heaps->heaps);
	if (heaps->unproven_seconds > telling->verdict->seconds / 3)
		hw_line(&telling->evidence,
			"The last %s had no full collection, so some of the growth in that time "
			"may be garbage.",
			HW_SECONDS(heaps->unproven_seconds));
	if (telling->verdict->retention.holders.count > 0)
		hw_line(&telling->advice,
			"Remove what %s adds there once it is done with, or give it a bound and "
			"evict. If it is a stream, wait for it to drain.",
			hw_is_spread(finding) ? "the code" : telling->culprit.text);
	else if (hw_is_spread(finding))
		hw_line(&telling->advice, "Many functions made them, so something keeps whole "
					  "structures, such as requests. Look for the Map, array, "
					  "listener or timer that refers to those.");
	else
		hw_line(&telling->advice,
			"Find what keeps the %s that %s makes: a Map, an array, a closure, a "
			"listener, a timer or a stream that is not read. Remove entries that are "
			"done with, or give it a bound and evict.",
			in_heap ? "objects" : "Buffers", telling->culprit.text);
	if (!telling->verdict->retention.scanned)
		hw_line(&telling->advice, "`heapwhy run --scan` names the variable that holds "
					  "them, but stops the app for seconds at a time.");
}

static void tell_pools(struct hw_telling *telling)
{
	const struct hw_live_facts *facts = &telling->finding->live;

	if (facts->pool_bytes == 0)
		return;
	hw_line(&telling->evidence,
		"%s of the growth is the pools that small Buffers share. One Buffer keeps its "
		"whole pool alive, %s.",
		HW_BYTES(facts->pool_bytes),
		facts->pools_traced
			? "so they count as pinned by the code whose Buffers stayed. That may be a "
			  "small function which it calls, and V8 has inlined"
			: "and may be other code's than the one named, which only began the pool");
	hw_line(&telling->advice,
		"Copy a small Buffer that must last into Buffer.allocUnsafeSlow(), "
		"which takes no pool, or keep it as a string.");
}

static void tell_reservation(struct hw_telling *telling)
{
	hw_line(&telling->evidence,
		"It allocated no more, but %s became resident as its pages were first written.",
		HW_BYTES(telling->finding->bytes));
	hw_line(&telling->evidence,
		"%s of the heap is still untouched, so RSS can rise by that much with no new "
		"allocation.",
		HW_BYTES(-telling->verdict->end->ledger[HW_UNTOUCHED]));
	hw_line(&telling->advice,
		"Find what fills the buffer or table that %s reserves. Drain or bound it, or "
		"reserve only what the process can afford to fill.",
		telling->culprit.text);
}

static void tell_untouched(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;

	if (site->untouched_bytes > site->live_bytes / 8)
		hw_line(&telling->evidence,
			"Of the %s that it holds, %s has not been touched, and is not resident "
			"yet.",
			HW_BYTES(site->live_bytes), HW_BYTES(site->untouched_bytes));
}

/* A scan may have shown that it is lost, which is no queue or buffer, and given its own advice. */
static void tell_mechanism(struct hw_telling *telling, bool may_be_held)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_site *site = finding->sites;
	const char *name = telling->culprit.text;
	struct hw_lines unwanted = { 0 }, *advice = may_be_held ? &telling->advice : &unwanted;

	if (finding->kind == HW_RUNAWAY) {
		tell_blocks(telling, "");
		hw_line(advice,
			"Find the request or input that made %s take so much. Cap its size, or "
			"work through it in parts.",
			name);
	} else if (finding->kind == HW_GROWING_BUFFER) {
		hw_line(&telling->evidence,
			"%s holds %s in %s growing buffer%s, replaced %s times by a larger one.",
			name, HW_BYTES(site->live_bytes),
			site->live_blocks < 1.5 ? "one" : HW_COUNT(site->live_blocks),
			site->live_blocks < 1.5 ? "" : "s", HW_COUNT(site->frees));
		hw_line(advice,
			"Find what appends to the buffer that %s grows, and drain, trim or bound "
			"it.",
			name);
	} else if (finding->kind == HW_BACKLOG) {
		tell_blocks(telling, " They are freed, but later and later, so this is a backlog.");
		hw_line(advice,
			"Blocks from %s arrive faster than they are consumed. Bound the queue and "
			"push back on the producer, or speed up the consumer.",
			name);
	} else {
		tell_blocks(telling, " The oldest were never freed, so this is not a queue that is "
				     "falling behind.");
		if (site->frees > site->allocations / 20)
			hw_line(advice,
				"Look for the path, often an error or an early return, on which a "
				"block "
				"from %s is not freed or removed.",
				name);
		else if (telling->advice.count == 0)
			hw_line(advice,
				"Free the blocks from %s when they are no longer needed, or bound "
				"the table or list that keeps them.",
				name);
	}
	tell_untouched(telling);
}

/* What came in the warm-up is not counted, which needs saying if the rise began then. */
static struct hw_words growth_of(const struct hw_telling *telling)
{
	const struct hw_profile *profile = telling->profile;
	size_t warm = profile->warm_point;

	return warm > 0 && warm + 1 < profile->point_count &&
			       telling->finding->trend.from_seconds <=
				       profile->point_seconds[warm + 1]
		       ? hw_words("%s after the first %s", HW_BYTES(telling->finding->bytes),
				  HW_SECONDS(profile->point_seconds[warm]))
		       : hw_words("%s", HW_BYTES(telling->finding->bytes));
}

static void tell_rise(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_trend *trend = &finding->trend;
	struct hw_words growth = growth_of(telling);

	if (finding->shape == HW_STEPS)
		hw_line(&telling->evidence, "It grew by %s, in steps. The last was %s.",
			growth.text,
			hw_ago_in_words(telling->verdict, trend->flat_seconds + trend->idle_seconds)
				.text);
	else
		hw_line(&telling->evidence,
			trend->swing_bytes > finding->bytes / 10
				? "It rises and falls, but its low points have risen by %s."
			: trend->idle_seconds + trend->stalled_seconds >
					telling->verdict->seconds / 20
				? "It grew by %s."
				: "It grew by %s, and has not levelled off.",
			growth.text);
	if (fabs(finding->bytes_per_second * (trend->until_seconds - trend->from_seconds) -
		 finding->bytes) > finding->bytes / 4)
		hw_line(&telling->evidence, "It has %s. The rate given is that of the later half.",
			finding->bytes_per_second * (trend->until_seconds - trend->from_seconds) >
					finding->bytes
				? "sped up, so a limit may come sooner"
				: "slowed");
	if (trend->from_seconds - telling->verdict->from_seconds > telling->verdict->seconds / 4)
		hw_line(&telling->evidence, "That growth began at about %s.",
			HW_SECONDS(trend->from_seconds));
	if (trend->idle_seconds > telling->verdict->seconds / 20)
		hw_line(&telling->evidence,
			"It stopped only when the work did, and did not come back in %s of "
			"idleness.",
			HW_SECONDS(trend->idle_seconds));
	if (trend->stalled_seconds > telling->verdict->seconds / 20)
		hw_line(&telling->evidence,
			"For the last %s the process was at its limit, and could not grow.",
			HW_SECONDS(trend->stalled_seconds));
	if (finding->live.pacer == HW_PACER_CLOCK)
		hw_line(&telling->evidence, "It follows the clock and not the operations, so look "
					    "at timers and background work.");
	else if (finding->bytes_per_operation > 0)
		hw_line(&telling->evidence,
			"That is %.*f bytes per operation, over %s operations%s.",
			finding->bytes_per_operation < 10 ? 2 : 0, finding->bytes_per_operation,
			HW_COUNT(telling->verdict->operations),
			finding->live.pacer == HW_PACER_OPERATIONS
				? ": it follows their number, whatever their rate"
				: "");
}

static struct hw_sentence resident_rate_of(const struct hw_finding *finding)
{
	double rate = finding->resident_bytes_per_second;

	if (rate > finding->bytes_per_second)
		return hw_sentence(
			" (%.1f times that with the allocator's overhead on such small blocks)",
			rate / finding->bytes_per_second);
	return rate < 0.75 * finding->bytes_per_second
		       ? hw_sentence(" (%s of it resident)", HW_RATE(rate))
		       : (struct hw_sentence){ "" };
}

void hw_tell_leak(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_verdict *verdict = telling->verdict;

	if (finding->kind == HW_RUNAWAY)
		hw_sum_up(telling, "In its last %s, %s%s took %s.",
			  HW_SECONDS(finding->trend.until_seconds - finding->trend.from_seconds),
			  telling->culprit.text,
			  hw_has_other_sites(finding) ? " and other sites" : "",
			  HW_BYTES(finding->bytes));
	else if (finding->kind == HW_RESERVATION)
		hw_sum_up(
			telling,
			"Memory that %s reserved is being filled at %s, with no bound seen in %s.",
			telling->culprit.text, HW_RATE(finding->bytes_per_second),
			HW_SECONDS(verdict->seconds));
	else
		hw_sum_up(telling, "%s grows by %s%s, with no bound seen in %s.",
			  memory_of(telling).text, HW_RATE(finding->bytes_per_second),
			  resident_rate_of(finding).text, HW_SECONDS(verdict->seconds));

	bool may_be_held = hw_tell_retention(telling);
	if (finding->kind != HW_RUNAWAY)
		tell_rise(telling);
	if (finding->kind == HW_RESERVATION)
		tell_reservation(telling);
	else if (finding->live.is_managed && finding->site_count)
		tell_managed_leak(telling);
	else if (finding->site_count)
		tell_mechanism(telling, may_be_held);
	else if (hw_recording_arrival(telling->profile->recording) == HW_ATTACHED)
		hw_line(&telling->advice,
			"Attach for longer, or with a higher `overhead`, to name the code.");
	else
		hw_line(&telling->advice, "Record again with --exact, which %s, to name the code.",
			verdict->managed.known ? "samples JavaScript densely"
					       : "meets every block");
	tell_pools(telling);
	if (may_be_held && !verdict->death.killed && finding->kind == HW_NEVER_FREED)
		hw_line(&telling->advice,
			"A cache that is still filling looks the same. If this is one, "
			"record until it should be full.");
	/* A collected heap loses nothing. */
	if (!verdict->retention.scanned && finding->site_count && !finding->live.is_managed &&
	    finding->kind == HW_NEVER_FREED)
		hw_line(&telling->advice,
			"`heapwhy run --scan` tells whether it is lost, or what holds it.");
}

static void tell_loading(struct hw_telling *telling)
{
	const struct hw_trend *trend = &telling->finding->trend;

	hw_sum_up(telling, "%s grew once, by %s, and has been level since %s.",
		  memory_of(telling).text, growth_of(telling).text,
		  HW_SECONDS(trend->until_seconds));
	hw_line(&telling->evidence, "It did not fill with use, so it is likely a table, a pool or "
				    "code that was loaded.");
	if (telling->finding->site_count)
		tell_blocks(telling, "");
	hw_line(&telling->advice,
		"If the program needs what %s loads, allow for it in the limit. `heapwhy verdict "
		"--from %.0fs` judges the time after it.",
		telling->culprit.text, ceil(trend->until_seconds));
}

void hw_tell_cache(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_trend *trend = &finding->trend;
	const char *name = telling->culprit.text;
	bool evicts = finding->kind == HW_EVICTING;
	double held_bytes = 0;

	if (finding->kind == HW_LOADED)
		return tell_loading(telling);
	for (size_t i = 0; i < finding->site_count; i++)
		held_bytes += finding->sites[i].live_bytes;
	hw_sum_up(telling, "%s grew by %s%s, and %s.",
		  finding->kind == HW_RESERVATION
			  ? hw_sentence("The resident part of what %s reserved", name).text
			  : memory_of(telling).text,
		  growth_of(telling).text,
		  held_bytes > 1.1 * finding->bytes && finding->kind != HW_RESERVATION
			  ? hw_words(", to %s", HW_BYTES(held_bytes)).text
			  : "",
		  trend->floor == HW_FLOOR_RISING ? "cannot grow past the size reserved"
		  : trend->bytes_per_second > 0   ? "is levelling off"
						  : "has levelled off");
	if (trend->floor == HW_FLOOR_RISING)
		hw_line(&telling->evidence, "It is still being filled, at %s.",
			HW_RATE(trend->bytes_per_second));
	else if (trend->bytes_per_second * (trend->until_seconds - trend->from_seconds) >
		 trend->growth_bytes)
		hw_line(&telling->evidence,
			"It still grows by %s, but ever more of its new blocks only replace old "
			"ones.",
			HW_RATE(trend->bytes_per_second));
	else if (trend->bytes_per_second > 0)
		hw_line(&telling->evidence,
			"It nears a plateau: its growth has slowed to %s, from %s over the whole "
			"rise.",
			HW_RATE(trend->bytes_per_second),
			HW_RATE(trend->growth_bytes /
				(trend->until_seconds - trend->from_seconds)));
	else
		hw_line(&telling->evidence, "It has been on a plateau for the last %s of %s.",
			HW_SECONDS(trend->flat_seconds + trend->idle_seconds),
			HW_SECONDS(telling->verdict->seconds));
	if (finding->kind == HW_RESERVATION) {
		tell_reservation(telling);
		return;
	}
	if (finding->site_count)
		tell_blocks(telling,
			    evicts ? " New ones replace old ones, so it evicts at a bound." : "");
	/* A runtime reuses and frees objects in its own time, which hides what replaces what. */
	if (evicts ||
	    (finding->site_count && finding->sites->frees > finding->sites->allocations / 2))
		hw_line(&telling->advice,
			"If %s%s is more than it is worth, lower the bound of the cache that %s "
			"fills%s.",
			HW_BYTES(fmax(finding->bytes, held_bytes)),
			finding->live.is_managed ? ", with its garbage," : "", name,
			evicts ? "" : ", or give it one");
	else
		hw_line(&telling->advice,
			"Few of its blocks are freed, so new keys or larger inputs may grow it "
			"again. "
			"Give what %s fills a bound if it has none, or shrink its buffers after "
			"use.",
			name);
	tell_pools(telling);
}

static void tell_load(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	hw_sum_up(telling,
		  "%s grew by %s because the load rose: it follows the rate of %s, and not their "
		  "total.",
		  memory_of(telling).text, HW_BYTES(finding->bytes),
		  telling->verdict->operations > 0 ? "operations" : "allocations");
	hw_line(&telling->evidence, "Its blocks turn over: they are freed as new ones come, and "
				    "live about as long as before.");
	if (finding->live.last_rate > finding->live.first_rate &&
	    finding->live.first_rate > finding->live.last_rate / 100)
		hw_line(&telling->evidence,
			"The process worked %.1f times as fast when memory was high as when it was "
			"low.",
			finding->live.last_rate / fmax(finding->live.first_rate, 1));
	tell_untouched(telling);
	hw_line(&telling->advice,
		"Cap how much %s has in flight, or size the limit for the highest rate.",
		telling->culprit.text);
}

static void tell_waves(struct hw_telling *telling)
{
	const struct hw_trend *swing = &telling->finding->trend;

	hw_sum_up(telling, "%s swings by %s%s, and comes back down.", memory_of(telling).text,
		  HW_BYTES(swing->swing_bytes),
		  telling->finding->live.may_be_garbage ? "" : " with the load");
	if (swing->falls > 1)
		hw_line(&telling->evidence,
			"It fell by half of that or more %u times, about every %s.", swing->falls,
			HW_SECONDS(swing->period_seconds));
	else
		hw_line(&telling->evidence, "It fell back once, by %s, and has risen since.",
			HW_BYTES(swing->swing_bytes));
	if (swing->above_floor_bytes > swing->swing_bytes / 20)
		hw_line(&telling->evidence, "At the end it was %s above its low points.",
			HW_BYTES(swing->above_floor_bytes));
	hw_line(&telling->advice,
		"To lower the peaks, cap how much %s has in flight: fewer requests at once, "
		"smaller batches, or streaming.",
		telling->culprit.text);
}

static void tell_peak(struct hw_telling *telling)
{
	const struct hw_peak *peak = &telling->verdict->peak;
	unsigned count = telling->finding->trend.falls;
	char often[32] = "once";

	if (count > 1)
		snprintf(often, sizeof often, "at least %u times", count);
	hw_sum_up(telling, "%s rose by %s%s, %s, and came back down.", memory_of(telling).text,
		  count > 1 ? "up to " : "", HW_BYTES(telling->finding->bytes), often);
	hw_line(&telling->evidence,
		"The kernel's high-water mark is %s, set at about %s. RSS is now %s.",
		HW_BYTES(peak->rss_bytes), HW_SECONDS(peak->seconds),
		HW_BYTES(telling->verdict->end->rss_bytes));
	hw_line(&telling->advice,
		"It is the peak that gets a process killed. Have %s work in smaller pieces, or cap "
		"the size of its input.",
		telling->culprit.text);
}

void hw_tell_workload(struct hw_telling *telling)
{
	if (telling->finding->kind == HW_RISING_LOAD)
		tell_load(telling);
	else if (telling->finding->kind == HW_SWINGS)
		tell_waves(telling);
	else
		tell_peak(telling);
}
