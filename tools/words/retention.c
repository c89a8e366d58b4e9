/* What a scan adds to a leak's summary, evidence and advice. */
#include "stats/verdict/mappings.h"
#include "tools/words/verdict.h"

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

static struct hw_words part_in_words(double bytes, double other_bytes)
{
	double percent = 100 * bytes / (bytes + other_bytes);

	return percent < 99.5 ? hw_words("%.0f%%", percent) : hw_words("All");
}

static struct hw_name holder_name(const struct hw_telling *telling,
				  const struct hw_retainers *retainers)
{
	return retainers->count ? hw_root_name(telling->profile->recording, retainers->all)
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

/* ", from node_new,"; or nothing, unless the two parts come from different sites. */
static struct hw_sentence origin_of(const struct hw_telling *telling, bool lost)
{
	const struct hw_retention *retention = &telling->verdict->retention;
	const struct hw_finding *leak = telling->finding;
	const struct hw_holding *whole = &retention->leak;
	size_t chief = chief_place(retention, leak, lost);
	bool is_alone = part_of(&retention->leak_sites[chief], lost) >
			(1 - LEAST_PART) * part_of(whole, lost);

	if (chief != chief_place(retention, leak, !lost) &&
	    part_of(whole, !lost) > LEAST_PART * (whole->lost_bytes + whole->held_bytes))
		return hw_sentence(
			", %sfrom %s,", is_alone ? "" : "chiefly ",
			hw_call_name(telling->profile->recording, leak->sites[chief].call).text);
	return (struct hw_sentence){ "" };
}

static void extend_summary(struct hw_telling *telling, bool is_lost, bool is_held)
{
	const struct hw_retention *retention = &telling->verdict->retention;
	const struct hw_holding *holding = &retention->leak;
	struct hw_name root = holder_name(telling, &holding->retainers);
	struct hw_sentence lost_origin = origin_of(telling, true);

	if (is_lost && is_held)
		hw_sum_up(telling, " %s of it%s is lost, and the rest%s is held by %s.",
			  part_in_words(holding->lost_bytes, holding->held_bytes).text,
			  lost_origin.text, origin_of(telling, false).text, root.text);
	else if (is_lost && retention->former.retainers.count)
		hw_sum_up(telling, " It is lost, but was held by %s earlier.",
			  holder_name(telling, &retention->former.retainers).text);
	else if (is_lost)
		hw_sum_up(telling, " It is lost.");
	else
		hw_sum_up(telling, " It is held by %s.", root.text);
}

static void explain_dropped(struct hw_telling *telling, const char *site)
{
	const struct hw_former_holding *former = &telling->verdict->retention.former;
	struct hw_name root = holder_name(telling, &former->retainers);

	hw_line(&telling->evidence, "In a scan at %s, %s of it was still held, by %s.",
		HW_SECONDS(former->seconds), HW_BYTES(former->bytes), root.text);
	hw_line(&telling->advice,
		"Free the blocks from %s where %s lets go of them, and bound what it keeps until "
		"then.",
		site, root.text);
}

/* Nobody calls free there. */
static bool is_rust(const struct hw_call *call)
{
	const char *dot = call && call->file ? strrchr(call->file, '.') : NULL;

	return dot && strcmp(dot, ".rs") == 0;
}

static void explain_lost(struct hw_telling *telling)
{
	const struct hw_recording *recording = telling->profile->recording;
	const struct hw_retention *retention = &telling->verdict->retention;
	const struct hw_retainer *way = &retention->leak.retainers.lost;
	struct hw_name name =
		way->step_count ? hw_call_name(recording, way->steps[way->step_count - 1].call)
				: telling->culprit;

	hw_line(&telling->evidence,
		"%s of it%s is lost: in a scan at %s, no pointer from a variable or a stack led to "
		"it.",
		part_in_words(retention->leak.lost_bytes, retention->leak.held_bytes).text,
		origin_of(telling, true).text, HW_SECONDS(retention->judge.scan.seconds));
	if (retention->former.retainers.count)
		explain_dropped(telling, name.text);
	else if (is_rust(telling->finding->sites->call))
		hw_line(&telling->advice,
			"Look for a cycle of Rc or Arc among the values from %s, and make one link "
			"of it a Weak. "
			"Box::leak, into_raw and mem::forget also lose memory.",
			name.text);
	else if (way->step_count > 1)
		hw_line(&telling->advice,
			"Free the blocks from %s, and what they point to, before the last pointer "
			"to "
			"them is dropped. Those from %s are lost with them.",
			hw_call_name(recording, way->steps->call).text, name.text);
	else
		hw_line(&telling->advice,
			"Free each block from %s before its last pointer is dropped. Look for an "
			"early "
			"return, an overwritten pointer, or an owner that is freed without it.",
			name.text);
	if (!retention->former.retainers.count && way->step_count <= 1 &&
	    !is_rust(telling->finding->sites->call) &&
	    retention->judge.scan.totals[HW_INDIRECTLY_LOST].bytes >
		    retention->judge.scan.totals[HW_LOST].bytes)
		hw_line(&telling->advice,
			"Lost blocks point to one another. If they are counted by references, as "
			"with shared_ptr, look for a cycle, and make one link of it weak.");
}

static void explain_held(struct hw_telling *telling)
{
	const struct hw_retention *retention = &telling->verdict->retention;
	const struct hw_retainers *retainers = &retention->leak.retainers;
	const struct hw_retainer *first = retainers->all;

	hw_line(&telling->evidence,
		"%s of it%s is held: in a scan at %s, the program could still reach it.",
		part_in_words(retention->leak.held_bytes, retention->leak.lost_bytes).text,
		origin_of(telling, false).text, HW_SECONDS(retention->judge.scan.seconds));
	if (retainers->count && first->runtime)
		hw_line(&telling->advice,
			"Objects in %s's heap keep the blocks: look for a collection that only "
			"grows. %s",
			hw_runtime_words[first->runtime].name,
			hw_runtime_words[first->runtime].advice);
	else if (retainers->count)
		hw_line(&telling->advice,
			"Bound what %s keeps: remove and free the blocks from %s once they are "
			"done "
			"with, or evict or push back at a limit.",
			hw_root_name(telling->profile->recording, first).text,
			hw_call_name(telling->profile->recording,
				     first->steps[first->step_count - 1].call)
				.text);
}

static void explain_holders(struct hw_telling *telling)
{
	const struct hw_holders *holders = &telling->verdict->retention.holders;
	struct hw_chain_words chain = hw_holder_in_words(holders->all, NULL);

	hw_sum_up(telling, " It is held by %.160s.", chain.text);
	hw_line(&telling->evidence, "That chain gained %s between two scans, and held %s at %s.",
		HW_BYTES(holders->all->growth_bytes), HW_BYTES(holders->all->bytes),
		HW_SECONDS(holders->seconds));
}

static void explain_unknown(struct hw_telling *telling)
{
	const struct hw_retention *retention = &telling->verdict->retention;
	const char *reason = hw_scan_outcome_reasons[retention->latest.scan.outcome]
				     ?: hw_scan_outcome_reasons[retention->last_outcome];

	if (!reason && retention->latest.scan.doubtful.blocks > 0)
		reason = hw_scan_outcome_reasons[HW_SCAN_THREAD_UNSEEN];
	if (telling->finding->live.is_managed) {
		hw_line(&telling->evidence,
			"What holds it is not known: that takes two scans of the JavaScript heap "
			"as it grows, and there were %s. A heap is scanned only up to 400 MiB, and "
			"with ten times its size to spare.",
			HW_COUNT(retention->holders.scans));
		return;
	}
	if (!retention->known)
		reason = "no scan fell within the window";
	hw_line(&telling->evidence, "Whether it is lost or held is not known: %s.",
		reason ?: "no scan saw enough of it");
}

void hw_tell_small_loss(struct hw_telling *telling)
{
	const struct hw_verdict *verdict = telling->verdict;
	const struct hw_scan_findings *findings = verdict->retention.latest.lost_site_count
							  ? &verdict->retention.latest
							  : &verdict->retention.at_exit;
	const struct hw_retainer *way = &findings->retainers.lost;

	if (findings->lost_site_count)
		hw_line(&telling->advice,
			"The %s that is lost did not grow enough to be a leak in this run. To mend "
			"it, free the blocks from %s.",
			HW_BYTES(hw_unreached_bytes(findings->scan.totals)),
			hw_call_name(telling->profile->recording,
				     way->step_count ? way->steps->call
						     : findings->lost_sites->call)
				.text);
}

bool hw_tell_retention(struct hw_telling *telling)
{
	const struct hw_retention *retention = &telling->verdict->retention;
	const struct hw_holding *holding = &retention->leak;
	double least_bytes = LEAST_PART * (holding->lost_bytes + holding->held_bytes);
	bool is_lost = holding->lost_bytes > least_bytes,
	     is_held = holding->held_bytes > least_bytes;

	if (!retention->scanned ||
	    telling->finding != hw_verdict_finding(telling->verdict, HW_LEAK))
		return true;
	if (!holding->known) {
		explain_unknown(telling);
		return true;
	}
	if (retention->holders.count > 0) {
		explain_holders(telling);
		return true;
	}
	extend_summary(telling, is_lost, is_held);
	if (is_held && holding->reachable)
		explain_held(telling);
	if (is_lost)
		explain_lost(telling);
	if (is_held && !holding->reachable)
		explain_held(telling);
	return is_held;
}
