/* Findings about live bytes that rose and then stopped. */
#include <math.h>

#include "tools/words/live.h"

static void tell_loading(struct hw_telling *telling)
{
	const struct hw_trend *trend = &telling->finding->trend;

	hw_sum_up(telling, "%s grew once, by %s, and has been level since %s.",
		  hw_memory_in_words(telling).text, hw_rise_in_words(telling).text,
		  HW_SECONDS(trend->until_seconds));
	hw_line(&telling->evidence, "It did not fill with use, so it is likely a table, a pool or "
				    "code that was loaded.");
	if (telling->finding->site_count)
		hw_tell_blocks(telling, "");
	hw_line(&telling->advice,
		"If the program needs what %s loads, allow for it in the limit. `heapwhy verdict "
		"--from %.0fs` judges the time after it.",
		telling->culprit.text, ceil(trend->until_seconds));
}

void hw_tell_cache(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_trend *trend = &finding->trend;
	const char *name = telling->culprit.text;
	bool evicts = finding->kind == HW_EVICTING;
	double held_bytes = 0;

	if (finding->kind == HW_LOADED)
		return tell_loading(telling);
	for (size_t i = 0; i < finding->site_count; i++)
		held_bytes += finding->sites[i].live_bytes;
	hw_sum_up(telling, "%s grew by %s%s, and %s.",
		  finding->kind == HW_RESERVATION
			  ? hw_sentence("The resident part of what %s reserved", name).text
			  : hw_memory_in_words(telling).text,
		  hw_rise_in_words(telling).text,
		  held_bytes > 1.1 * finding->bytes && finding->kind != HW_RESERVATION
			  ? hw_words(", to %s", HW_BYTES(held_bytes)).text
			  : "",
		  trend->floor == HW_FLOOR_RISING ? "cannot grow past the size reserved"
		  : trend->bytes_per_second > 0   ? "is levelling off"
						  : "has levelled off");
	if (trend->floor == HW_FLOOR_RISING)
		hw_line(&telling->evidence, "It is still being filled, at %s.",
			HW_RATE(trend->bytes_per_second));
	else if (trend->bytes_per_second * (trend->until_seconds - trend->from_seconds) >
		 trend->growth_bytes)
		hw_line(&telling->evidence,
			"It still grows by %s, but ever more of its new blocks only replace old "
			"ones.",
			HW_RATE(trend->bytes_per_second));
	else if (trend->bytes_per_second > 0)
		hw_line(&telling->evidence,
			"It nears a plateau: its growth has slowed to %s, from %s over the whole "
			"rise.",
			HW_RATE(trend->bytes_per_second),
			HW_RATE(trend->growth_bytes /
				(trend->until_seconds - trend->from_seconds)));
	else
		hw_line(&telling->evidence, "It has been on a plateau for the last %s of %s.",
			HW_SECONDS(trend->flat_seconds + trend->idle_seconds),
			HW_SECONDS(telling->verdict->seconds));
	if (trend->may_follow_work)
		hw_line(&telling->evidence,
			"The load may have fallen at the same time, and a leak that follows the "
			"load would look the same. Record under a steady load to tell.");
	if (finding->kind == HW_RESERVATION) {
		hw_tell_reservation(telling);
		return;
	}
	if (finding->site_count)
		hw_tell_blocks(telling, evicts ? " New ones replace old ones, so their number or "
						 "their age has a bound."
					       : "");
	hw_tell_untouched(telling);
	/* A runtime reuses and frees objects in its own time, which hides what replaces what. */
	if (evicts ||
	    (finding->site_count && finding->sites->frees > finding->sites->allocations / 2))
		hw_line(&telling->advice,
			"If %s%s is more than it is worth, lower the bound of the cache that %s "
			"fills%s.",
			HW_BYTES(fmax(finding->bytes, held_bytes)),
			finding->live.is_managed ? ", with its garbage," : "", name,
			evicts ? "" : ", or give it one");
	else
		hw_line(&telling->advice,
			"If %s fills a cache that has a bound, lower it to save memory. If it has "
			"none, add one: new keys or larger inputs may grow it again.",
			name);
	hw_tell_pools(telling);
}
