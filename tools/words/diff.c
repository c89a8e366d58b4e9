#include "tools/words/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tools/words/allocators.h"

static const char *const ordinals[HW_SIDES] = { "first", "second" };

static const struct {
	const char *problem, *yardstick;
} names[HW_HEALTHY] = {
	[HW_LEAK] = { "leak", "live memory" },
	[HW_CACHE] = { "cache", "live memory" },
	[HW_WORKLOAD] = { "workload's memory", "peak RSS" },
	[HW_FRAGMENTATION] = { "slab waste", "slab waste" },
	[HW_ALLOCATOR] = { "allocator's waste", "the allocator's own memory" },
	[HW_NON_HEAP] = { "memory outside the heap", "memory outside the heap" },
	[HW_CHURN] = { "churn", "the number of allocations" },
};

struct hw_words hw_measure_in_words(unsigned measure, double value)
{
	if (measure == HW_MEASURE_GROWTH)
		return hw_growth_in_words(value);
	if (measure == HW_MEASURE_CPU)
		return hw_seconds_in_words(value);
	return measure == HW_MEASURE_ALLOCATIONS ? hw_count_in_words(value)
						 : hw_bytes_in_words(value);
}

struct hw_words hw_measure_change_in_words(unsigned measure, double value)
{
	if (fabs(value) >= (measure == HW_MEASURE_CPU ? 0.0005 : 0.5))
		return hw_words("%c%s", value < 0 ? '-' : '+',
				hw_measure_in_words(measure, fabs(value)).text);
	return hw_words("0");
}

static void __attribute__((format(printf, 2, 3)))
say(struct hw_diff_words *words, const char *format, ...)
{
	size_t length = strlen(words->summary);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words->summary + length, sizeof words->summary - length, format, arguments);
	va_end(arguments);
}

/* The size of what was judged. */
static struct hw_words size_in(const struct hw_diff *diff, enum hw_side side)
{
	const struct hw_judgement *judgement = &diff->judgement;
	double size = judgement->size.fair[side];

	if (judgement->of == HW_JUDGED_LEVEL && judgement->finding->cause == HW_CHURN)
		return hw_count_in_words(size);
	if (judgement->of != HW_JUDGED_GROWTH)
		return hw_bytes_in_words(size);
	if (diff->basis != HW_BASIS_OPERATIONS)
		return hw_rate_in_words(size);
	size /= diff->operations_per_second;
	return size < 10 ? hw_words("%s per 1000 operations", HW_BYTES(1000 * size))
			 : hw_words("%s per operation", HW_BYTES(size));
}

/* "at session_new", or "outside the heap". */
static struct hw_sentence place_in(const struct hw_diff *diff, enum hw_side side)
{
	const struct hw_place *place =
		side == HW_BEFORE ? &diff->judgement.shift.from : &diff->judgement.shift.to;
	enum hw_cause cause = place->finding ? place->finding->cause : HW_HEALTHY;

	if (place->site)
		return hw_sentence(
			cause == HW_FRAGMENTATION ? "on pages that %s pins"
			: cause == HW_NON_HEAP    ? "in what %s maps"
						  : "at %s",
			hw_call_name(diff->runs[side].profile->recording, place->site->call).text);
	if (place->finding && hw_finding_is_managed(place->finding))
		return hw_sentence("in the collected heap");
	return hw_sentence(cause == HW_NON_HEAP        ? "outside the heap"
			   : cause == HW_FRAGMENTATION ? "in slab waste"
			   : cause == HW_ALLOCATOR     ? "in the allocator"
						       : "in the heap");
}

#define BEFORE (size_in(diff, HW_BEFORE).text)
#define AFTER (size_in(diff, HW_AFTER).text)
#define FROM (place_in(diff, HW_BEFORE).text)
#define TO (place_in(diff, HW_AFTER).text)
#define RSS(side) HW_BYTES(diff->measures[HW_MEASURE_RSS].fair[side])

static const char *sameness_of(const struct hw_change *change)
{
	return hw_change_sure(change) == 0 ? "unchanged, within sampling error and noise"
					   : "much the same";
}

static void say_moved(struct hw_diff_words *words, const struct hw_diff *diff, const char *what)
{
	const struct hw_shift *shift = &diff->judgement.shift;

	say(words, "The %s has only moved: it was %s %s, and is now %s, with the new part %s%s.",
	    what, BEFORE, FROM, AFTER, TO,
	    shift->renamed   ? ", which may be the same function renamed"
	    : shift->inlined ? ", which may be the same code inlined otherwise"
			     : "");
}

static void say_effect_on_rss(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_judgement *judgement = &diff->judgement;
	const struct hw_profile *after = diff->runs[HW_AFTER].profile;
	bool pages = judgement->riser == HW_DIRTY || judgement->riser == HW_MUZZY;

	if (judgement->displaced_bytes > 0)
		say(words, " But %s of it %s \"%s\", so", HW_BYTES(judgement->displaced_bytes),
		    judgement->only_displaced ? "has only moved, to" : "now counts as",
		    hw_term_words[judgement->riser]);
	say(words, " RSS went from %s to %s.", RSS(HW_BEFORE), RSS(HW_AFTER));
	if (pages)
		say(words, " %s", hw_allocator_words_of(after)->purging(after));
}

static void say_level(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_judgement *judgement = &diff->judgement;
	enum hw_cause cause = judgement->finding->cause;
	const char *what = names[cause].problem, *yardstick = names[cause].yardstick;

	if (judgement->outcome == HW_OUTCOME_WORSE)
		say(words, "It is worse: %s rose from %s to %s.", yardstick, BEFORE, AFTER);
	else if (judgement->outcome == HW_OUTCOME_MOVED)
		say_moved(words, diff, what);
	else if (judgement->outcome == HW_OUTCOME_UNCHANGED)
		say(words, "The %s is %s: %s was %s, and is %s.", what,
		    sameness_of(&judgement->size), yardstick, BEFORE, AFTER);
	else
		say(words, "%.0f%% of the %s is gone: %s fell from %s to %s.",
		    floor(100 * diff->removed_share), what,
		    strcmp(what, yardstick) == 0 ? "it" : yardstick, BEFORE, AFTER);
	if (judgement->left_ledger)
		say_effect_on_rss(words, diff);
}

static void say_growth_is_gone(struct hw_diff_words *words, const struct hw_diff *diff,
			       const char *what)
{
	say(words, "The %s %s is gone: it was %s, and now ", what, FROM, BEFORE);
	if (diff->judgement.plateau)
		say(words, "memory levels off after %s.", HW_BYTES(diff->judgement.plateau->bytes));
	else
		say(words, "nothing grows faster than %s.",
		    HW_RATE(diff->runs[HW_AFTER].verdict->least_leak_bytes_per_second));
	if (hw_change_sure(&diff->measures[HW_MEASURE_RSS]) > 0)
		say(words, " RSS is larger all the same: %s, up from %s.", RSS(HW_AFTER),
		    RSS(HW_BEFORE));
}

static void say_growth(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_judgement *judgement = &diff->judgement;
	const char *what = judgement->finding->cause == HW_LEAK ? "leak" : "growth";

	if (judgement->outcome == HW_OUTCOME_GONE)
		say_growth_is_gone(words, diff, what);
	else if (judgement->outcome == HW_OUTCOME_WORSE)
		say(words, "The %s is worse: %s, up from %s, with most of the rise %s.", what,
		    AFTER, BEFORE, TO);
	else if (judgement->outcome == HW_OUTCOME_MOVED)
		say_moved(words, diff, what);
	else if (judgement->outcome == HW_OUTCOME_SMALLER)
		say(words,
		    "The %s is %.0f%% smaller, but not gone: %s, down from %s. Most of what is "
		    "left is %s.",
		    what, 100 * diff->removed_share, AFTER, BEFORE, TO);
	else if (judgement->outcome == HW_OUTCOME_INCONCLUSIVE)
		say(words,
		    "No %s shows in the second run, but it is too short or too idle to rule out "
		    "one of %s. Record it for longer, under load.",
		    what, BEFORE);
	else if (judgement->size.fair[HW_AFTER] == 0)
		say(words, "Memory is the same after the same work, within sampling error, "
			   "although it had stopped growing by the end of the second run.");
	else
		say(words,
		    "The %s %s is unchanged, within sampling error: %s before, and %s after.", what,
		    FROM, BEFORE, AFTER);
}

static void say_outcome(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_judgement *judgement = &diff->judgement;
	enum hw_side side =
		diff->runs[HW_BEFORE].verdict->cause == HW_INCONCLUSIVE ? HW_BEFORE : HW_AFTER;
	struct hw_telling arrival;

	if (diff->arrival)
		hw_tell_finding(&arrival, diff->runs[HW_AFTER].profile,
				diff->runs[HW_AFTER].verdict, diff->arrival);
	if (judgement->of == HW_JUDGED_GROWTH)
		say_growth(words, diff);
	else if (judgement->of == HW_JUDGED_LEVEL)
		say_level(words, diff);
	else if (judgement->of == HW_JUDGED_RSS)
		say(words, "RSS is %s: it was %s, and is %s.",
		    judgement->outcome == HW_OUTCOME_WORSE     ? "larger"
		    : judgement->outcome == HW_OUTCOME_SMALLER ? "smaller"
							       : sameness_of(&judgement->size),
		    BEFORE, AFTER);
	if (diff->runs[side].verdict->cause == HW_INCONCLUSIVE)
		say(words, "%sThe %s run has no verdict. %s", judgement->of ? " " : "",
		    ordinals[side],
		    hw_verdict_summary(diff->runs[side].profile, diff->runs[side].verdict).text);
	else if (diff->lost_its_bound)
		say(words, " And it no longer levels off: %s", arrival.summary);
	else if (diff->arrival)
		say(words, "%s a new problem (%s): %s",
		    judgement->of ? " But there is" : "There is",
		    hw_cause_names[diff->arrival->cause], arrival.summary);
}

static void say_family(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_change *change = hw_diff_family_change(diff);
	size_t before = diff->runs[HW_BEFORE].family.present_count,
	       after = diff->runs[HW_AFTER].family.present_count;

	if (before != after)
		say(words, "%zu process%s became %zu. ", before, before == 1 ? "" : "es", after);
	if (change && (diff->outcome != HW_OUTCOME_WORSE || hw_change_fair(change) > 0))
		say(words, "The family's %s went from %s to %s. %s",
		    change == &diff->family_peak ? "peak" : "memory",
		    HW_BYTES(change->fair[HW_BEFORE]), HW_BYTES(change->fair[HW_AFTER]),
		    diff->judgement.of == HW_JUDGED_RSS ? "One process's " : "");
}

static void say_death(struct hw_diff_words *words, const struct hw_diff *diff)
{
	const struct hw_verdict *after = diff->runs[HW_AFTER].verdict;
	const char *signal = sigabbrev_np((int)after->death.signal);

	if (after->death.killed && !diff->runs[HW_BEFORE].verdict->death.killed &&
	    after->cause != HW_INCONCLUSIVE)
		say(words, " But the second run was killed%s%s after %s.", signal ? " by SIG" : "",
		    signal ?: "", HW_SECONDS(after->end->seconds));
}

static void note_load(struct hw_lines *notes, const struct hw_diff *diff)
{
	bool counted = diff->basis == HW_BASIS_OPERATIONS;

	for (enum hw_side side = 0; side < HW_SIDES && !counted; side++)
		if (diff->operations[side] > 0 && diff->operations[!side] == 0)
			hw_line(notes, "Only the %s run counted its operations.", ordinals[side]);
	if (diff->caveats.pace_factor == 1 || hw_diff_is_regrouped(diff))
		return;
	hw_line(notes,
		counted ? "The second run did %.2g times the operations a second. Memory that "
			  "follows the load is not scaled for that."
		: diff->basis == HW_BASIS_WHOLE_RUNS
			? "The second run went at %.2g times the first one's speed. If it did "
			  "other work, compare at one age with --to, or count the work with "
			  "heapwhy_count_operations."
			: "The second run allocated at %.2g times the first one's pace. If its "
			  "load differed, count the work with heapwhy_count_operations to compare "
			  "fairly.",
		diff->caveats.pace_factor);
}

static void note_late_growth(struct hw_lines *notes, const struct hw_diff *diff)
{
	if (diff->arrival && diff->arrival->growing && diff->basis == HW_BASIS_AGE &&
	    diff->arrival->trend.from_seconds > diff->caveats.shared_seconds / 2 &&
	    diff->arrival->trend.until_seconds > 1.25 * diff->caveats.shared_seconds)
		hw_line(notes,
			"That growth began at %s, and the first run may have been too short to "
			"show it.",
			HW_SECONDS(diff->arrival->trend.from_seconds));
}

static void note_allocators(struct hw_lines *notes, const struct hw_diff *diff)
{
	struct hw_name before = hw_allocator_in_words(diff->runs[HW_BEFORE].profile->recording),
		       after = hw_allocator_in_words(diff->runs[HW_AFTER].profile->recording);

	if (diff->caveats.allocators_differ)
		hw_line(notes,
			"The allocators differ: the first run was on %s, and the second on %s. "
			"RSS, "
			"live bytes and sites compare, but each divides its waste in its own way.",
			before.text, after.text);
}

static void note_run(struct hw_lines *notes, const struct hw_diff *diff, enum hw_side side)
{
	const struct hw_recording *recording = diff->runs[side].profile->recording;

	if (recording->isolated && side == HW_AFTER)
		hw_line(notes, "The second run isolated %s. %s", recording->isolated,
			diff->caveats.saved_slab_waste
				? "heapwhy_isolate_begin and heapwhy_isolate_end do that for good, "
				  "without the CPU time that --isolate spends on stacks."
				: "That saved little slab waste. If short-lived blocks are also "
				  "allocated under it, isolate a function that makes only the "
				  "long-lived ones.");
	else if (recording->isolated)
		hw_line(notes, "The first run isolated %s.", recording->isolated);
	if (diff->caveats.unmatched[side])
		hw_line(notes,
			"The %s run's main site has no name, so sites cannot be matched for sure "
			"across builds. Point --debug-dir at its debug file.",
			ordinals[side]);
	if (hw_profile_seen_as(diff->runs[side].profile) == HW_ALLOCATOR_PLAIN &&
	    hw_profile_seen_as(diff->runs[!side].profile) == HW_ALLOCATOR_GLIBC &&
	    !diff->caveats.allocators_differ)
		hw_line(notes,
			"The %s run's heap could not be read, so all of its waste counts as dirty.",
			ordinals[side]);
	if (recording->facts[HW_FACT_KILLED_BY_OOM])
		hw_line(notes, "The kernel's OOM killer ended the %s run.", ordinals[side]);
}

void hw_diff_tell(struct hw_diff_words *words, const struct hw_diff *diff)
{
	bool counted = diff->basis == HW_BASIS_OPERATIONS;

	*words = (struct hw_diff_words){
		.method = "Compared as whole runs, which seem to have done the same work."
	};
	if (diff->basis != HW_BASIS_WHOLE_RUNS)
		snprintf(words->method, sizeof words->method,
			 "Compared %s: growth and CPU time are taken over the first %s.",
			 counted ? "per operation" : "at equal age",
			 counted ? HW_COUNT(fmin(diff->operations[HW_BEFORE],
						 diff->operations[HW_AFTER]))
				 : HW_SECONDS(diff->caveats.shared_seconds));
	say_family(words, diff);
	say_outcome(words, diff);
	say_death(words, diff);
	note_late_growth(&words->notes, diff);
	note_allocators(&words->notes, diff);
	note_load(&words->notes, diff);
	note_run(&words->notes, diff, HW_BEFORE);
	note_run(&words->notes, diff, HW_AFTER);
	if (diff->runs[HW_BEFORE].profile->recording->facts[HW_FACT_EXACT] !=
	    diff->runs[HW_AFTER].profile->recording->facts[HW_FACT_EXACT])
		hw_line(&words->notes,
			"Only one run was exact, which adds to its RSS and CPU time.");
}

static struct hw_sentence process_in(const struct hw_diff *diff, enum hw_side side)
{
	const struct hw_recording *recording = diff->runs[side].profile->recording;

	return hw_sentence("process %" PRIu64 " (%.60s)", recording->facts[HW_FACT_PID],
			   recording->program ?: "a program");
}

void hw_diff_name_pair(struct hw_diff_words *words, const struct hw_diff *diff)
{
	say(words, " This compares %s with %s%s.", process_in(diff, HW_BEFORE).text,
	    process_in(diff, HW_AFTER).text,
	    diff->runs[HW_BEFORE].others_share + diff->runs[HW_AFTER].others_share > 0
		    ? ", but growth is that of all which share it"
		    : "");
}

void hw_diff_admit_gaps(struct hw_diff_words *words)
{
	say(words, " But part of the second run went unrecorded, and may have the problem still.");
}

void hw_diff_note_pair(struct hw_lines *notes, const struct hw_diff *diff, const char *summary)
{
	hw_line(notes, "From %s to %s: %s", process_in(diff, HW_BEFORE).text,
		process_in(diff, HW_AFTER).text, summary);
}

const char *hw_diff_legend(bool sites, bool classes)
{
#define STARS "A figure marked * is adjusted for that, or averaged over swings."
	return sites && classes ? STARS
	       : sites          ? STARS " No size class changed beyond sampling error."
	       : classes        ? STARS " No site changed beyond sampling error."
				: STARS " No site or size class changed beyond sampling error.";
}

struct hw_sentence hw_gate_in_words(const struct hw_gate *gate)
{
	static const char *const reasons[HW_RULINGS] = {
		[HW_GATE_WITHIN_ERROR] = ", but that is within sampling error and noise",
		[HW_GATE_TOO_SMALL] = ", but that is too little to count",
		[HW_GATE_UNKNOWN] = ", but an inconclusive run has no known growth",
	};
	unsigned measure = gate->bound.measure;
	bool is_percent = gate->bound.kind == HW_BOUND_PERCENT;

	return hw_sentence("%s changed by %s%s, with %s%s allowed%s.", hw_measure_name(measure),
			   hw_measure_change_in_words(measure, gate->change).text,
			   gate->pid ? hw_words(" in process %" PRIu64, gate->pid).text : "",
			   hw_measure_change_in_words(measure, gate->allowed).text,
			   is_percent ? hw_words(" (%g%%)", gate->bound.value).text : "",
			   reasons[gate->ruling] ?: "");
}
