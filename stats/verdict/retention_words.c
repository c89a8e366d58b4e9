/* What a scan adds to a leak's summary, evidence and advice. */
#include <stdio.h>

#include "stats/verdict/rules.h"

/* A smaller part of a leak goes unmentioned. */
#define LEAST_PART 0.05

const char *const hw_scan_outcome_names[HW_SCAN_OUTCOMES] = {
	"complete", "thread_unseen", "blocks_unseen", "not_stopped",
	"too_long", "no_memory",     "no_access",     "no_room",
};

const char *const hw_scan_outcome_reasons[HW_SCAN_OUTCOMES] = {
	[HW_SCAN_THREAD_UNSEEN] = "a thread was in a call that it is not safe to interrupt",
	[HW_SCAN_BLOCKS_UNSEEN] = "blocks were allocated during heapwhy_pause",
	[HW_SCAN_NOT_STOPPED] = "the threads could not all be stopped",
	[HW_SCAN_TOO_LONG] = "its pause would have passed 10 s, or 30 s at exit or on request",
	[HW_SCAN_NO_MEMORY] = "there was too little memory left for it, at 32 bytes a block",
	[HW_SCAN_NO_ACCESS] = "the process may not read its own memory through /proc",
	[HW_SCAN_NO_ROOM] = "scans have filled their quarter of max_size",
};

/* Moves the lines from `first` on to the front. */
static void bring_forward(struct hw_lines *lines, size_t first)
{
	struct hw_lines before = *lines;

	for (size_t i = 0; i < lines->count; i++)
		memcpy(lines->text[i], before.text[(first + i) % lines->count], HW_LINE_BYTES);
}

/* Keeps at most `most` lines, and returns how many are left. */
static size_t trim(struct hw_lines *lines, size_t most)
{
	return lines->count = lines->count < most ? lines->count : most;
}

static struct hw_words part_in_words(double bytes, double other_bytes)
{
	struct hw_words words = { "All" };
	double percent = 100 * bytes / (bytes + other_bytes);

	if (percent < 99.5)
		snprintf(words.text, sizeof words.text, "%.0f%%", percent);
	return words;
}

static void extend_summary(const struct hw_inquiry *inquiry, struct hw_finding *leak, bool is_lost,
			   bool is_held)
{
	const struct hw_holding *holding = &inquiry->verdict->retention.leak;
	struct hw_name root = holding->retainers.count ? hw_root_name(inquiry->profile->recording,
								      holding->retainers.all)
						       : (struct hw_name){ "many roots" };
	size_t length = strlen(leak->summary), room = sizeof leak->summary - length;

	if (is_lost && is_held)
		snprintf(leak->summary + length, room,
			 " %s of it is lost, and the rest is held by %s.",
			 part_in_words(holding->lost_bytes, holding->held_bytes).text, root.text);
	else if (is_lost)
		snprintf(leak->summary + length, room, " It is lost.");
	else
		snprintf(leak->summary + length, room, " It is held by %s.", root.text);
	if (leak == inquiry->verdict->findings)
		memcpy(inquiry->verdict->summary, leak->summary, sizeof leak->summary);
}

static void explain_lost(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_recording *recording = inquiry->profile->recording;
	const struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_retainer *way = &retention->leak.retainers.lost;
	struct hw_name name =
		way->step_count ? hw_call_name(recording, way->steps[way->step_count - 1].call)
				: hw_culprit_name(inquiry, leak);

	hw_line(&leak->evidence,
		"%s of it is lost: in a scan at %s, no pointer from a variable or a stack led to "
		"it.",
		part_in_words(retention->leak.lost_bytes, retention->leak.held_bytes).text,
		HW_SECONDS(retention->judge.scan.seconds));
	if (way->step_count > 1)
		hw_line(&leak->advice,
			"Free the blocks from %s, and what they point to, before the last pointer "
			"to "
			"them is dropped. Those from %s are lost with them.",
			hw_call_name(recording, way->steps->call).text, name.text);
	else
		hw_line(&leak->advice,
			"Free each block from %s before its last pointer is dropped. Look for an "
			"early "
			"return, an overwritten pointer, or an owner that is freed without it.",
			name.text);
}

static void explain_held(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_retainers *retainers = &retention->leak.retainers;
	const struct hw_retainer *first = retainers->all;

	hw_line(&leak->evidence,
		"%s of it is held: in a scan at %s, the program could still reach it.",
		part_in_words(retention->leak.held_bytes, retention->leak.lost_bytes).text,
		HW_SECONDS(retention->judge.scan.seconds));
	if (retainers->count)
		hw_line(&leak->advice,
			"Bound what %s keeps: remove and free the blocks from %s once they are "
			"done "
			"with, or evict or push back at a limit.",
			hw_root_name(inquiry->profile->recording, first).text,
			hw_call_name(inquiry->profile->recording,
				     first->steps[first->step_count - 1].call)
				.text);
}

static void explain_unknown(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_retention *retention = &inquiry->verdict->retention;
	const char *reason = hw_scan_outcome_reasons[retention->latest.scan.outcome]
				     ?: hw_scan_outcome_reasons[retention->last_outcome];

	if (!reason && retention->latest.scan.doubtful.blocks > 0)
		reason = hw_scan_outcome_reasons[HW_SCAN_THREAD_UNSEEN];
	if (!retention->known)
		reason = "no scan fell within the window";
	hw_line(&leak->evidence, "Whether it is lost or held is not known: %s.",
		reason ?: "no scan saw enough of it");
}

/* Losses that make no leak are still mistakes. */
static void explain_small_loss(const struct hw_inquiry *inquiry)
{
	struct hw_verdict *verdict = inquiry->verdict;
	const struct hw_scan_findings *findings = verdict->retention.latest.lost_site_count
							  ? &verdict->retention.latest
							  : &verdict->retention.at_exit;
	const struct hw_retainer *way = &findings->retainers.lost;

	if (findings->lost_site_count && verdict->cause == HW_HEALTHY)
		hw_line(&verdict->advice,
			"The %s that is lost did not grow enough to be a leak in this run. To mend "
			"it, free the blocks from %s.",
			HW_BYTES(hw_unreached_bytes(findings->scan.totals)),
			hw_call_name(inquiry->profile->recording,
				     way->step_count ? way->steps->call
						     : findings->lost_sites->call)
				.text);
}

/* With nothing freed, the first advice was to find out what the scan has now told. */
static void drop_first_advice(struct hw_finding *leak)
{
	if (leak->advice.count < 2 || leak->sites->frees >= LEAST_PART * leak->sites->allocations)
		return;
	bring_forward(&leak->advice, 1);
	leak->advice.count--;
}

void hw_explain_retention(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_holding *holding = &inquiry->verdict->retention.leak;
	double least_bytes = LEAST_PART * (holding->lost_bytes + holding->held_bytes);
	bool is_lost = holding->lost_bytes > least_bytes,
	     is_held = holding->held_bytes > least_bytes;

	if (!leak) {
		explain_small_loss(inquiry);
		return;
	}
	if (!holding->known) {
		explain_unknown(inquiry, leak);
		return;
	}

	drop_first_advice(leak);
	/* What is lost is no cache, queue or buffer, as the advice so far allows that it may be. */
	size_t evidence_count = trim(&leak->evidence, HW_MAX_LINES - 2),
	       advice_count = trim(&leak->advice, is_held ? HW_MAX_LINES - 2 : 0);
	extend_summary(inquiry, leak, is_lost, is_held);
	if (is_held && holding->reachable)
		explain_held(inquiry, leak);
	if (is_lost)
		explain_lost(inquiry, leak);
	if (is_held && !holding->reachable)
		explain_held(inquiry, leak);
	bring_forward(&leak->evidence, evidence_count);
	bring_forward(&leak->advice, advice_count);
}

void hw_suggest_scan(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	const struct hw_recording *recording = inquiry->profile->recording;

	/* A collected heap loses nothing. */
	for (size_t source = 0; leak && leak->site_count && source < recording->source_count;
	     source++) {
		if (recording->sources[source].stack == leak->sites->stack &&
		    recording->sources[source].realm == HW_REALM_HEAP) {
			hw_line(&leak->advice,
				"`heapwhy run --scan` tells whether it is lost, or what holds it.");
			return;
		}
	}
}
