/* What is said of a process that was running before heapwhy came to it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "stats/runtimes.h"
#include "tools/words/allocators.h"
#include "tools/words/remainders.h"

/* A walk that read less than this says so. */
#define WHOLE_PERMILLE 990

static struct hw_name attach_command(const struct hw_profile *profile)
{
	struct hw_name command = { "Once it runs again, `heapwhy attach PID`" };

	if (profile->recording->ending != HW_ENDED_EXIT &&
	    !profile->recording->facts[HW_FACT_KILL_SIGNAL])
		snprintf(command.text, sizeof command.text, "`heapwhy attach %" PRIu64 "`",
			 profile->recording->facts[HW_FACT_PID]);
	return command;
}

struct hw_name hw_watched_culprit(const struct hw_profile *profile,
				  const struct hw_verdict *verdict,
				  const struct hw_finding *finding)
{
	const struct hw_size *size = verdict->sizes;
	struct hw_name name = { HW_WHOLE_PROGRAM };

	if (finding && finding->cause <= HW_CACHE && size->growth_bytes > finding->bytes / 2 &&
	    !hw_profile_is_opaque(profile))
		snprintf(name.text, sizeof name.text, "blocks of about %s",
			 HW_BYTES(size->block_bytes));
	return name;
}

static void tell_opaque_growth(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	if (finding->kind == HW_RUNAWAY)
		hw_sum_up(telling, "In its last %s, anonymous memory rose by %s.",
			  HW_SECONDS(finding->trend.until_seconds - finding->trend.from_seconds),
			  HW_BYTES(finding->bytes));
	else if (finding->growing)
		hw_sum_up(telling, "Anonymous memory grows by %s, with no bound seen in %s.",
			  HW_RATE(finding->bytes_per_second),
			  HW_SECONDS(telling->verdict->seconds));
	else
		hw_sum_up(telling, "Anonymous memory rose by %s, and %s.", HW_BYTES(finding->bytes),
			  finding->cause == HW_CACHE ? "has levelled off" : "came back down");
	if (finding->live.may_be_garbage)
		hw_sum_up(telling,
			  " That may all be garbage, which a collector lets double a heap.");
	else
		hw_sum_up(telling,
			  " heapwhy cannot see whether that is live data, garbage or waste.");
}

static bool is_go(const struct hw_recording *recording)
{
	return hw_unread_runtime_of(recording) == HW_GO;
}

static void advise_on_naming(struct hw_telling *telling)
{
	const struct hw_recording *recording = telling->profile->recording;

	if (is_go(recording))
		hw_line(&telling->advice, "%s", hw_runtime_words[HW_GO].advice);
	else if (recording->facts[HW_FACT_BYPASSED])
		hw_line(&telling->advice, "%s", hw_bypass_in_words(recording)->advice);
	else
		hw_line(&telling->advice, "%s names the code.",
			attach_command(telling->profile).text);
}

void hw_tell_watched(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	bool is_opaque = hw_profile_is_opaque(telling->profile);

	if (!finding) {
		if (is_opaque && telling->verdict->cause == HW_HEALTHY)
			advise_on_naming(telling);
		return;
	}
	if (finding->kind == HW_ANONYMOUS_MAPPINGS && finding->mapped.owner.runtime == HW_CPYTHON) {
		telling->advice.count = 0;
		hw_line(&telling->advice, "%s names the lines that make its objects.",
			attach_command(telling->profile).text);
	}
	/* Of another runtime's heap, an attach would name only the runtime. */
	if (finding->kind == HW_ANONYMOUS_MAPPINGS && !finding->mapped.owner.runtime) {
		hw_line(&telling->evidence, "It may be the heap of a runtime, or of an allocator "
					    "that is built into the program.");
		hw_line(&telling->advice, "%s names the code that maps more.",
			attach_command(telling->profile).text);
	}
	if (finding->cause > HW_WORKLOAD)
		return;
	telling->advice.count = 0;
	if (is_opaque) {
		*telling->summary = '\0';
		hw_tell_death(telling);
		tell_opaque_growth(telling);
	}
	if (finding->cause == HW_LEAK && finding->kind == HW_GROWTH)
		hw_line(&telling->evidence, "From outside, a cache that is still filling and a "
					    "load that is rising look the same.");
	advise_on_naming(telling);
}

static void note_opaque(struct hw_lines *notes, const struct hw_recording *recording)
{
	static const char meaning[] = "Its heap counts as \"not from malloc\", and what is live or "
				      "wasted there is not known.";

	if (is_go(recording))
		hw_line(notes, "This is a Go program, whose heap heapwhy cannot read. %s", meaning);
	else if (recording->facts[HW_FACT_BYPASSED])
		hw_line(notes, "%s %s", hw_bypass_in_words(recording)->reason, meaning);
	else if (hw_recording_allocator(recording) == HW_ALLOCATOR_GLIBC)
		hw_line(notes,
			"glibc's heap is unused here, or is not laid out as heapwhy expects. %s",
			meaning);
	else
		hw_line(notes, "It runs on %.40s, which heapwhy cannot read from outside. %s",
			hw_allocator_name(recording), meaning);
}

static void note_walk(struct hw_lines *notes, const uint64_t *gauges)
{
	double share = (double)gauges[HW_GAUGE_WALKED_PERMILLE] / 1000,
	       breaks = (double)gauges[HW_GAUGE_WALK_BREAK_COUNT];

	if (gauges[HW_GAUGE_WALKED_PERMILLE] >= WHOLE_PERMILLE && breaks == 0)
		return;
	hw_line(notes,
		"The last walk read %.3g%% of the heap, so what is in use is an estimate, within "
		"about %s.%s",
		100 * fmin(share, 0.999),
		HW_BYTES(fmax(2 * (double)gauges[HW_GAUGE_WALK_ERROR], HW_KIB)),
		breaks > 0 ? hw_sentence(" In %s place%s the heap changed under the walk, is "
					 "swapped out, or is corrupt.",
					 HW_COUNT(breaks), hw_plural(breaks))
				     .text
			   : " A higher `overhead` reads more.");
}

void hw_note_late(struct hw_lines *notes, const struct hw_profile *profile)
{
	enum hw_allocator seen_as = hw_profile_seen_as(profile);
	enum hw_runtime runtime = hw_unread_runtime_of(profile->recording);

	if (!hw_recording_arrival(profile->recording))
		return;
	if ((runtime == HW_V8 || runtime == HW_CPYTHON) && !hw_profile_is_opaque(profile))
		hw_line(notes,
			"%s's own heap cannot be read from outside, and counts as \"not from "
			"malloc\". `heapwhy run` sees into it.",
			hw_runtime_words[runtime].name);
	if (hw_profile_misses_frees(profile))
		hw_line(notes, "%s", hw_remainder_of_sites(profile).text);
	if (hw_profile_is_opaque(profile))
		note_opaque(notes, profile->recording);
	else if (seen_as == HW_ALLOCATOR_GLIBC)
		note_walk(notes, profile->end.gauges);
	else if (seen_as == HW_ALLOCATOR_PLAIN)
		hw_line(notes,
			"heapwhy cannot read this heap, so the memory from before the attach "
			"all counts as live, though some may be waste or outside the heap. Code "
			"that only replaces such memory looks like code that adds to it.");
}

struct hw_sentence hw_survivors_advice(const struct hw_profile *profile)
{
	if (hw_recording_arrival(profile->recording) == HW_WATCHED)
		return hw_sentence(
			"Take long-lived blocks from a pool of their own, or rebuild what is "
			"left after a mass deletion. %s names the code, if it is still making such "
			"blocks.",
			attach_command(profile).text);
	if (hw_recording_arrival(profile->recording) == HW_ATTACHED)
		return hw_sentence(
			"These blocks may be older than the attach. To name them, attach "
			"before the work that leaves them, or start it under `heapwhy run`.");
	return hw_sentence("Record again with --exact, which meets every block, to name the "
			   "survivors. `heapwhy bins` lists the sites of each size.");
}
