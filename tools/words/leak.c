/* Findings about live bytes that keep growing. */
#include <math.h>

#include "stats/format/scripts.h"
#include "tools/words/live.h"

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

	if (finding->kind == HW_GROWING_BUFFER && !in_heap) {
		hw_line(&telling->evidence,
			"%s makes ever longer Buffers, and the shorter ones wait for the "
			"collector.",
			telling->culprit.text);
		hw_line(&telling->advice,
			"Find what %s appends to, as with Buffer.concat, and drain, trim or bound "
			"it.",
			telling->culprit.text);
		return;
	}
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
			"V8 aborts when old objects reach their heap limit of about %s, which "
			"is %s away at this rate.",
			HW_BYTES(heaps->lasting_limit_bytes), HW_SECONDS(heaps->seconds_left));
	else if (heaps->heaps > 1 && in_heap)
		hw_line(&telling->evidence,
			"They may be a worker thread's: there are %.0f heaps, each with its own "
			"limit.",
			heaps->heaps);
	if (heaps->unproven_seconds > telling->verdict->seconds / 3)
		hw_line(&telling->evidence,
			"The last %s had no full collection, so some of the growth in that time "
			"may be garbage. A longer run, or `--conf overhead:5`, has more of them.",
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

/* A scan may have shown that it is lost, which is no queue or buffer, and given its own advice. */
static void tell_mechanism(struct hw_telling *telling, bool may_be_held)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_site *site = finding->sites;
	const char *name = telling->culprit.text;
	struct hw_lines unwanted = { 0 }, *advice = may_be_held ? &telling->advice : &unwanted;

	if (finding->kind == HW_RUNAWAY) {
		hw_tell_blocks(telling, "");
		hw_line(advice,
			"Find the request or input that made %s take so much. Cap its size, or "
			"work through it in parts.",
			name);
	} else if (finding->kind == HW_GROWING_BUFFER) {
		hw_line(&telling->evidence, "%s holds %s in %s growing buffer%s.", name,
			HW_BYTES(site->live_bytes),
			site->live_blocks < 1.5 ? "one" : HW_COUNT(site->live_blocks),
			site->live_blocks < 1.5 ? "" : "s");
		hw_line(advice,
			"Find what appends to the buffer that %s grows, and drain, trim or bound "
			"it.",
			name);
	} else if (finding->kind == HW_BACKLOG) {
		hw_tell_blocks(telling,
			       " They are freed, but later and later, so this is a backlog.");
		hw_line(advice,
			"Blocks from %s arrive faster than they are consumed. Bound the queue and "
			"push back on the producer, or speed up the consumer.",
			name);
	} else {
		/* After an attach, the oldest are not known. A queue may leave a few old blocks
		 * too. */
		hw_tell_blocks(
			telling,
			hw_recording_arrival(telling->profile->recording) ||
					2 * site->mean_age_seconds <
						finding->trend.until_seconds -
							finding->trend.from_seconds
				? ""
				: " The oldest were never freed, so this is not a queue that is "
				  "falling behind.");
		if (site->frees > site->allocations / 20)
			hw_line(advice,
				"Some blocks from %s are not freed. Look for an error path or "
				"early return that skips the free, or a table or list that keeps "
				"them.",
				name);
		else if (telling->advice.count == 0)
			hw_line(advice,
				"Free the blocks from %s when they are no longer needed, or bound "
				"the table or list that keeps them.",
				name);
	}
	hw_tell_untouched(telling);
}

static bool began_late(const struct hw_telling *telling)
{
	return telling->finding->trend.from_seconds - telling->verdict->from_seconds >
	       telling->verdict->seconds / 4;
}

static void tell_rise(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_trend *trend = &finding->trend;
	struct hw_words growth = hw_rise_in_words(telling);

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
	/* A doubling buffer's bytes are its room, and its rate is that of the part in use. */
	if (!(trend->stepped && finding->kind == HW_GROWING_BUFFER) &&
	    fabs(finding->bytes_per_second * (trend->until_seconds - trend->from_seconds) -
		 finding->bytes) > finding->bytes / 4)
		hw_line(&telling->evidence, "It has %s. The rate given is that of the later half.",
			finding->bytes_per_second * (trend->until_seconds - trend->from_seconds) >
					finding->bytes
				? "sped up, so a limit may come sooner"
				: "slowed");
	if (began_late(telling))
		hw_line(&telling->evidence, "That growth began at about %s.",
			HW_SECONDS(trend->from_seconds));
	if (trend->idle_seconds > telling->verdict->seconds / 20)
		hw_line(&telling->evidence,
			"It stopped only when the work did, and did not come back in %s of "
			"idleness.",
			HW_SECONDS(trend->idle_seconds));
	if (trend->stalled_seconds > telling->verdict->seconds / 20)
		hw_line(&telling->evidence,
			"For the last %s the process was %s, and could not grow.",
			HW_SECONDS(trend->stalled_seconds),
			telling->profile->suspended_seconds > 0 ? "suspended" : "at its limit");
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
	double seconds =
		verdict->seconds -
		(began_late(telling) ? finding->trend.from_seconds - verdict->from_seconds : 0);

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
			HW_SECONDS(seconds));
	else
		hw_sum_up(telling, "%s grows by %s%s, with no bound seen in %s.",
			  hw_memory_in_words(telling).text, HW_RATE(finding->bytes_per_second),
			  resident_rate_of(finding).text, HW_SECONDS(seconds));

	bool may_be_held = hw_tell_retention(telling);
	if (finding->kind != HW_RUNAWAY)
		tell_rise(telling);
	if (finding->kind == HW_RESERVATION)
		hw_tell_reservation(telling);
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
	hw_tell_pools(telling);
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
