/* Retainers in the user's terms. */
#include <stdio.h>

#include "stats/scan/retainers.h"
#include "stats/units.h"
#include "stats/verdict/outside.h"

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
		snprintf(name.text, sizeof name.text, "%s's heap", retainer->runtime->name);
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
					   const struct hw_retainer *retainer, const char *arrow)
{
	struct hw_chain_words words;

	snprintf(words.text, sizeof words.text, "%s", hw_root_name(recording, retainer).text);
	for (const struct hw_step *step = retainer->steps;
	     step < retainer->steps + retainer->step_count; step++) {
		size_t length = strlen(words.text);
		bool is_one = step->amount.blocks == 1;

		snprintf(words.text + length, sizeof words.text - length, " %s%s%s %s%s from %s",
			 arrow, step->direct ? "" : " ... ", step->direct ? "" : arrow,
			 is_one ? HW_BYTES(step->amount.bytes) : HW_COUNT(step->amount.blocks),
			 is_one ? " block" : " blocks", hw_call_name(recording, step->call).text);
	}
	return words;
}
