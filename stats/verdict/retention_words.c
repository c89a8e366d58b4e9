/* What a scan adds to a leak's summary, evidence and advice. */
#include <stdio.h>

#include "stats/verdict/outside.h"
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

static struct hw_name holder_name(const struct hw_inquiry *inquiry,
				  const struct hw_retainers *retainers)
{
	return retainers->count ? hw_root_name(inquiry->profile->recording, retainers->all)
				: (struct hw_name){ "many roots" };
}

static double part_of(const struct hw_holding *holding, bool lost)
{
	return lost ? holding->lost_bytes : holding->held_bytes;
}

/* The site with most of the lost part, or of the held. */
static size_t chief_place(const struct hw_retention *retention, const struct hw_finding *leak,
			  bool lost)
{
	size_t chief = 0;

	for (size_t place = 1; place < leak->site_count; place++)
		if (part_of(&retention->leak_sites[place], lost) >
		    part_of(&retention->leak_sites[chief], lost))
			chief = place;
	return chief;
}

struct clause {
	char text[sizeof(struct hw_name) + 32];
};

/* ", from node_new,"; or nothing, unless the two parts come from different sites. */
static struct clause origin_of(const struct hw_inquiry *inquiry, const struct hw_finding *leak,
			       bool lost)
{
	const struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_holding *whole = &retention->leak;
	size_t chief = chief_place(retention, leak, lost);
	bool is_alone = part_of(&retention->leak_sites[chief], lost) >
			(1 - LEAST_PART) * part_of(whole, lost);
	struct clause clause = { "" };

	if (chief != chief_place(retention, leak, !lost) &&
	    part_of(whole, !lost) > LEAST_PART * (whole->lost_bytes + whole->held_bytes))
		snprintf(clause.text, sizeof clause.text, ", %sfrom %s,",
			 is_alone ? "" : "chiefly ",
			 hw_call_name(inquiry->profile->recording, leak->sites[chief].call).text);
	return clause;
}

/* The summary so far puts all of the growth down to the first site. */
static void admit_other_sites(const struct hw_inquiry *inquiry, struct hw_finding *leak)
{
	char culprit[sizeof(struct hw_name) + 8], rest[sizeof leak->summary];
	int length =
		snprintf(culprit, sizeof culprit, "from %s ", hw_culprit_name(inquiry, leak).text);
	char *at = strstr(leak->summary, culprit);

	if (!at)
		return;
	snprintf(rest, sizeof rest, "%s", at + length);
	if (snprintf(at, sizeof leak->summary - (size_t)(at - leak->summary), "from %zu sites %s",
		     leak->site_count, rest) < 0)
		*at = '\0';
}

static void extend_summary(const struct hw_inquiry *inquiry, struct hw_finding *leak, bool is_lost,
			   bool is_held)
{
	const struct hw_retention *retention = &inquiry->verdict->retention;
	const struct hw_holding *holding = &retention->leak;
	struct hw_name root = holder_name(inquiry, &holding->retainers);
	struct clause lost_origin = origin_of(inquiry, leak, true);

	if (is_lost && is_held && *lost_origin.text)
		admit_other_sites(inquiry, leak);

	size_t length = strlen(leak->summary), room = sizeof leak->summary - length;
	if (is_lost && is_held)
		snprintf(leak->summary + length, room,
			 " %s of it%s is lost, and the rest%s is held by %s.",
			 part_in_words(holding->lost_bytes, holding->held_bytes).text,
			 lost_origin.text, origin_of(inquiry, leak, false).text, root.text);
	else if (is_lost && retention->former.retainers.count)
		snprintf(leak->summary + length, room, " It is lost, but was held by %s earlier.",
			 holder_name(inquiry, &retention->former.retainers).text);
	else if (is_lost)
		snprintf(leak->summary + length, room, " It is lost.");
	else
		snprintf(leak->summary + length, room, " It is held by %s.", root.text);
	if (leak == inquiry->verdict->findings)
		memcpy(inquiry->verdict->summary, leak->summary, sizeof leak->summary);
}

static void explain_dropped(const struct hw_inquiry *inquiry, struct hw_finding *leak,
			    const char *site)
{
	const struct hw_former_holding *former = &inquiry->verdict->retention.former;
	struct hw_name root = holder_name(inquiry, &former->retainers);

	hw_line(&leak->evidence, "In a scan at %s, %s of it was still held, by %s.",
		HW_SECONDS(former->seconds), HW_BYTES(former->bytes), root.text);
	hw_line(&leak->advice,
		"Free the blocks from %s where %s lets go of them, and bound what it keeps until "
		"then.",
		site, root.text);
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
		"%s of it%s is lost: in a scan at %s, no pointer from a variable or a stack led to "
		"it.",
		part_in_words(retention->leak.lost_bytes, retention->leak.held_bytes).text,
		origin_of(inquiry, leak, true).text, HW_SECONDS(retention->judge.scan.seconds));
	if (retention->former.retainers.count)
		explain_dropped(inquiry, leak, name.text);
	else if (way->step_count > 1)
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
		"%s of it%s is held: in a scan at %s, the program could still reach it.",
		part_in_words(retention->leak.held_bytes, retention->leak.lost_bytes).text,
		origin_of(inquiry, leak, false).text, HW_SECONDS(retention->judge.scan.seconds));
	if (retainers->count && first->runtime)
		hw_line(&leak->advice,
			"Objects in %s's heap keep the blocks: look for a collection that only "
			"grows. %s",
			first->runtime->name, first->runtime->advice);
	else if (retainers->count)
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
	size_t evidence_count = trim(&leak->evidence, HW_MAX_LINES - 3),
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
	for (size_t bucket = 0; leak && leak->site_count && bucket < recording->bucket_count;
	     bucket++) {
		if (recording->buckets[bucket].stack == leak->sites->stack &&
		    recording->buckets[bucket].memory_kind == HW_MEMORY_HEAP) {
			hw_line(&leak->advice,
				"`heapwhy run --scan` tells whether it is lost, or what holds it.");
			return;
		}
	}
}
