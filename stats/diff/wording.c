#include "stats/diff/wording.h"

#include <stdarg.h>
#include <stdio.h>

void hw_outcome_say(struct hw_diff *diff, const char *format, ...)
{
	size_t length = strlen(diff->summary);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(diff->summary + length, sizeof diff->summary - length, format, arguments);
	va_end(arguments);
}

const struct hw_finding *hw_finding_in(const struct hw_verdict *verdict, enum hw_cause cause)
{
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].cause == cause)
			return &verdict->findings[i];
	return NULL;
}

bool hw_shift_is_move(const struct hw_shift *shift, double before)
{
	return shift->left >= before / 2 && shift->arrived >= shift->left / 2;
}

void hw_outcome_say_moved(struct hw_diff *diff, const char *what, const struct hw_shift *shift,
			  const char *before, const char *after)
{
	diff->outcome = HW_OUTCOME_MOVED;
	hw_outcome_say(
		diff, "The %s has only moved: it was %s %s, and is now %s, with the new part %s%s.",
		what, before, hw_place_name(diff, HW_BEFORE, &shift->from).text, after,
		hw_place_name(diff, HW_AFTER, &shift->to).text,
		shift->renamed   ? ", which may be the same function renamed"
		: shift->inlined ? ", which may be the same code inlined otherwise"
				 : "");
}
