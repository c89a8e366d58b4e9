/* Scans and retainers in the user's terms. */
#include <stdio.h>

#include "stats/verdict/mappings.h"
#include "tools/words/verdict.h"
#include "tools/words/words.h"

struct hw_name hw_root_name(const struct hw_recording *recording,
			    const struct hw_retainer *retainer)
{
	static const char *const unnamed[HW_ROOTS] = {
		[HW_ROOT_GLOBAL] = "a global",
		[HW_ROOT_THREAD_LOCAL] = "thread-local storage",
		[HW_ROOT_MAPPING] = "memory that the program mapped",
		[HW_ROOT_MAIN_STACK] = "the main thread's stack",
		[HW_ROOT_STACK] = "a thread's stack",
		[HW_ROOT_NONE] = "nothing",
	};
	const struct hw_call *call = retainer->name;
	const char *kind = retainer->root == HW_ROOT_GLOBAL ? "global" : "thread-local";
	struct hw_name name;

	if (!call)
		snprintf(name.text, sizeof name.text, "%s", unnamed[retainer->root]);
	else if (retainer->runtime)
		snprintf(name.text, sizeof name.text, "%s's heap",
			 hw_runtime_words[retainer->runtime].name);
	else if (retainer->root == HW_ROOT_MAPPING)
		snprintf(name.text, sizeof name.text, "a mapping from %.160s",
			 hw_call_name(recording, call).text);
	else if (call->function)
		snprintf(name.text, sizeof name.text, "%s `%.160s`", kind,
			 hw_call_name(recording, call).text);
	else
		snprintf(name.text, sizeof name.text, "a %s at %.160s", kind,
			 hw_call_name(recording, call).text);
	return name;
}

struct hw_chain_words hw_retainer_in_words(const struct hw_recording *recording,
					   const struct hw_retainer *retainer)
{
	struct hw_chain_words words;

	snprintf(words.text, sizeof words.text, "%s", hw_root_name(recording, retainer).text);
	for (const struct hw_step *step = retainer->steps;
	     step < retainer->steps + retainer->step_count; step++) {
		size_t length = strlen(words.text);
		bool is_one = step->amount.blocks == 1;

		snprintf(words.text + length, sizeof words.text - length, " →%s %s%s from %s",
			 step->direct ? "" : " ... →",
			 is_one ? HW_BYTES(step->amount.bytes) : HW_COUNT(step->amount.blocks),
			 is_one ? " block" : " blocks", hw_call_name(recording, step->call).text);
	}
	return words;
}

struct hw_chain_words hw_holder_in_words(const struct hw_holder *holder, const char *maker)
{
	struct hw_chain_words words = { "" };

	for (struct hw_cursor steps = holder->steps; hw_cursor_left(&steps) > 0 && !steps.bad;) {
		struct hw_cursor step = hw_cursor_bytes(&steps);
		size_t used = strlen(words.text);
		int kind = hw_cursor_left(&step) ? *step.at++ : 0,
		    length = (int)hw_cursor_left(&step);
		bool is_many = hw_cursor_left(&steps) == 0 && holder->objects > 0;
		const char *quote = kind == HW_HOLDER_VARIABLE ? "`" : "";

		snprintf(words.text + used, sizeof words.text - used, "%s%s%s%s%s%.*s%s%s%s",
			 used ? " → " : "", is_many ? HW_COUNT(holder->objects) : "",
			 is_many ? " × " : "",
			 kind == HW_HOLDER_LISTENERS ? "listeners"
			 : kind == HW_HOLDER_CLOSURE ? "closure"
						     : "",
			 quote, length, (const char *)step.at, quote,
			 is_many && maker ? " from " : "", is_many && maker ? maker : "");
	}
	return words;
}

struct hw_sentence hw_scan_in_words(const struct hw_scan *scan)
{
	const struct hw_amount *totals = scan->totals;
	const char *reason = hw_scan_outcome_reasons[scan->outcome];
	struct hw_words when = scan->occasion == HW_SCAN_AT_EXIT
				       ? (struct hw_words){ "exit" }
				       : hw_seconds_in_words(scan->seconds);
	struct hw_words reachable = hw_bytes_in_words(totals[HW_REACHABLE].bytes);
	double lost_blocks = hw_unreached_blocks(totals);

	if (!hw_scan_has_figures(scan))
		return hw_sentence("None was made at %s: %s.", when.text, reason);
	if (reason)
		return hw_sentence(
			"At %s, %s was reachable. Whether the other %s was lost is not known: %s.",
			when.text, reachable.text, HW_BYTES(hw_unreached_bytes(totals)), reason);
	if (lost_blocks == 0)
		return hw_sentence("At %s, all %s was reachable.", when.text, reachable.text);
	return hw_sentence(
		"At %s, %s was reachable, and %s in %s block%s was lost%s.%s", when.text,
		reachable.text, HW_BYTES(hw_unreached_bytes(totals)), HW_COUNT(lost_blocks),
		hw_plural(lost_blocks),
		totals[HW_INDIRECTLY_LOST].blocks > 0
			? hw_sentence(" (%s of it indirectly)",
				      HW_BYTES(totals[HW_INDIRECTLY_LOST].bytes))
				  .text
			: "",
		scan->doubtful.blocks > 0
			? hw_sentence(" A sleeping thread's registers may hold the other %s.",
				      HW_BYTES(scan->doubtful.bytes))
				  .text
			: "");
}

struct hw_sentence hw_pauses_in_words(const struct hw_retention *retention)
{
	if (retention->count == 1)
		return hw_sentence("It paused the program for %s.",
				   HW_SECONDS(retention->pause_seconds));
	return hw_sentence("%s scans paused the program for %s in all, and %s at most.",
			   HW_COUNT(retention->count), HW_SECONDS(retention->pause_seconds),
			   HW_SECONDS(retention->longest_pause_seconds));
}
