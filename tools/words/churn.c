#include "tools/words/churn.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "tools/words/verdict.h"

#define SAY(text, ...) snprintf(text, sizeof(text), __VA_ARGS__)

const char *const hw_lifetime_names[HW_LIFETIMES] = { "under 10 us", "under 1 ms", "under 0.1 s",
						      "under 1 s",   "under 10 s", "under 100 s",
						      "longer" };

static void advise(struct hw_churn_words *words, const struct hw_churn_group *group,
		   const char *name)
{
	if (group->pattern == HW_PATTERN_GROWING_BUFFER)
		SAY(words->advice,
		    "%s grows its blocks step by step%s, copying as it goes. Reserve the "
		    "final size ahead, about %s, or keep the grown buffer for the next use.",
		    name, group->reallocates ? " in a realloc chain" : "",
		    HW_BYTES(group->block_bytes));
	else if (group->pattern == HW_PATTERN_ONE_AT_A_TIME)
		SAY(words->advice,
		    "%s frees its blocks almost at once. Have it reuse one buffer of about %s "
		    "for each thread. If it builds an object of several blocks, keep that from one "
		    "call to the next.",
		    name, HW_BYTES(group->block_bytes));
	else if (group->pattern == HW_PATTERN_ONE_SIZE)
		SAY(words->advice,
		    "%s keeps about %s blocks of one size, %s, alive at a time. Take them "
		    "from a pool, such as a free list of that size.",
		    name, HW_COUNT(group->live_blocks), HW_BYTES(group->block_bytes));
	else if (group->pattern == HW_PATTERN_MANY_SIZES)
		SAY(words->advice,
		    "%s keeps about %s blocks of many sizes alive at a time. Carve those that "
		    "die together out of one region, and reset it after each request or batch.",
		    name, HW_COUNT(group->live_blocks));
	else if (group->pattern == HW_PATTERN_MANAGED_OBJECTS)
		SAY(words->advice,
		    "%s makes objects that are collected at once. Reuse objects and arrays "
		    "from one call to the next, or keep numbers in typed arrays.",
		    name);
	else
		SAY(words->advice,
		    "Most of what %s allocates stays alive, so it is no churn. `heapwhy "
		    "verdict` says whether it piles up.",
		    name);
}

struct hw_churn_words hw_churn_group_in_words(const struct hw_recording *recording,
					      const struct hw_churn *churn,
					      const struct hw_churn_group *group)
{
	const struct hw_call *call = churn->grouping == HW_GROUP_BY_SITE ? group->site.call : NULL;
	const struct hw_module_identity *module =
		call ? &recording->modules[recording->frames[call->frame].module] : NULL;
	struct hw_name function = hw_call_name(recording, group->site.call);
	struct hw_churn_words words;

	if (call && call->line > 0)
		SAY(words.name, "%s (%.180s:%d)", function.text, basename(call->file), call->line);
	else if (call && call->function && !module->named)
		SAY(words.name, "%s (%.160s+0x%" PRIx64 ")", function.text, hw_module_name(module),
		    recording->frames[call->frame].address - module->bias);
	else if (churn->grouping <= HW_GROUP_BY_FUNCTION)
		SAY(words.name, "%s", function.text);
	else
		SAY(words.name, "%s",
		    group->key
			    ?: churn->grouping == HW_GROUP_BY_LABEL ? "(no label)"
								    : "(no stack)");
	advise(&words, group, function.text);
	return words;
}

void hw_churn_tell(struct hw_lines *lines, const struct hw_churn *churn,
		   const struct hw_profile *profile)
{
	if (hw_recording_arrival(profile->recording) == HW_WATCHED) {
		hw_line(lines, "Allocations cannot be seen from outside the process.");
		return;
	}
	if (churn->group_count == 0) {
		hw_line(lines, "No allocation was sampled in these %s%s.",
			HW_SECONDS(churn->seconds),
			profile->attribution->focused ? " whose stack matches --focus"
			: profile->end.gauges[HW_GAUGE_PAUSED_US]
				? "; the program had paused sampling"
				: "");
		return;
	}
	hw_line(lines,
		"Over %s it allocated %s a second on average, in %s blocks. %.0f%% of that was "
		"short-lived, freed within a second.",
		HW_SECONDS(churn->seconds), HW_BYTES(churn->allocated_bytes / churn->seconds),
		HW_COUNT(churn->allocations / churn->seconds),
		100 * churn->short_lived_bytes / fmax(churn->allocated_bytes, 1));
	if (churn->operations > 0)
		hw_line(lines, "That is %s in %.3g blocks per operation.",
			HW_BYTES(churn->allocated_bytes / churn->operations),
			churn->allocations / churn->operations);
	if (churn->sawtooth.drops)
		hw_line(lines, "Live memory is a sawtooth: it climbs by %s and drops, every %s.",
			HW_BYTES(churn->sawtooth.amplitude_bytes),
			HW_SECONDS(churn->sawtooth.period_seconds));
}
