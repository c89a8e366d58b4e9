/* Findings about live bytes that follow the load. */
#include <math.h>
#include <stdio.h>

#include "tools/words/live.h"

static void tell_load(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	hw_sum_up(telling,
		  "%s grew by %s%s because the load rose: it follows the rate of %s, and not their "
		  "total.",
		  hw_memory_in_words(telling).text, HW_BYTES(finding->bytes),
		  hw_is_partly_untouched(finding) ? " (not all of it resident)" : "",
		  telling->verdict->operations > 0 ? "operations" : "allocations");
	hw_line(&telling->evidence, "%s",
		finding->live.is_managed && telling->verdict->managed.counts_survivors
			? "Its old objects are collected, but their ages are not known, so a leak "
			  "may lie beneath. Record under a steady load to tell."
			: "Its blocks turn over: they are freed as new ones come, and "
			  "live about as long as before.");
	if (finding->live.last_rate > finding->live.first_rate &&
	    finding->live.first_rate > finding->live.last_rate / 100)
		hw_line(&telling->evidence,
			"The process worked %.1f times as fast when memory was high as when it was "
			"low.",
			finding->live.last_rate / fmax(finding->live.first_rate, 1));
	hw_tell_untouched(telling);
	hw_line(&telling->advice,
		"Cap how much %s has in flight, or size the limit for the highest rate.",
		telling->culprit.text);
}

static void tell_waves(struct hw_telling *telling)
{
	const struct hw_trend *swing = &telling->finding->trend;

	hw_sum_up(telling, "%s swings by %s%s, and comes back down.",
		  hw_memory_in_words(telling).text, HW_BYTES(swing->swing_bytes),
		  telling->finding->live.may_be_garbage ? "" : " with the load");
	if (swing->falls > 1)
		hw_line(&telling->evidence, "It fell by %s or more %u times, about every %s.",
			HW_BYTES(swing->swing_bytes / 2), swing->falls,
			HW_SECONDS(swing->period_seconds));
	else
		hw_line(&telling->evidence, "It fell back once, by %s, and has risen since.",
			HW_BYTES(swing->swing_bytes));
	if (swing->above_floor_bytes > swing->swing_bytes / 20)
		hw_line(&telling->evidence, "At the end it was %s above its low points.",
			HW_BYTES(swing->above_floor_bytes));
	hw_line(&telling->advice,
		"To lower the peaks, cap how much %s has in flight: fewer requests at once, "
		"smaller batches, or streaming.",
		telling->culprit.text);
}

static void tell_peak(struct hw_telling *telling)
{
	const struct hw_peak *peak = &telling->verdict->peak;
	unsigned count = telling->finding->trend.falls;
	char often[32] = "once";

	if (count > 1)
		snprintf(often, sizeof often, "at least %u times", count);
	hw_sum_up(telling, "%s rose by %s%s, %s, and came back down.",
		  hw_memory_in_words(telling).text, count > 1 ? "up to " : "",
		  HW_BYTES(telling->finding->bytes), often);
	hw_line(&telling->evidence,
		"The kernel's high-water mark is %s, set at about %s. RSS is now %s.",
		HW_BYTES(peak->rss_bytes), HW_SECONDS(peak->seconds),
		HW_BYTES(telling->verdict->end->rss_bytes));
	hw_line(&telling->advice,
		"It is the peak that gets a process killed. Have %s work in smaller pieces, or cap "
		"the size of its input.",
		telling->culprit.text);
}

void hw_tell_workload(struct hw_telling *telling)
{
	if (telling->finding->kind == HW_RISING_LOAD)
		tell_load(telling);
	else if (telling->finding->kind == HW_SWINGS)
		tell_waves(telling);
	else
		tell_peak(telling);
}
