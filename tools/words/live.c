/* Sentences that leaks, caches and the workload have in common. */
#include "tools/words/live.h"

#include <math.h>

struct hw_sentence hw_memory_in_words(const struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	if (finding->live.is_managed && telling->verdict->managed.runtime == HW_JVM)
		return hw_sentence("Live data in the Java heap");
	if (strcmp(telling->culprit.text, HW_WHOLE_PROGRAM) == 0)
		return hw_sentence("Live memory");
	return hw_sentence(
		"%s from %s%s", finding->live.is_managed ? "JavaScript's memory" : "Live memory",
		telling->culprit.text, hw_has_other_sites(finding) ? " and other sites" : "");
}

/* What came in the warm-up is not counted, which needs saying if the rise began then. */
struct hw_words hw_rise_in_words(const struct hw_telling *telling)
{
	const struct hw_profile *profile = telling->profile;
	size_t warm = profile->warm_point;

	return warm > 0 && warm + 1 < profile->point_count &&
			       telling->finding->trend.from_seconds <=
				       profile->point_seconds[warm + 1]
		       ? hw_words("%s after the first %s", HW_BYTES(telling->finding->bytes),
				  HW_SECONDS(profile->point_seconds[warm]))
		       : hw_words("%s", HW_BYTES(telling->finding->bytes));
}

void hw_tell_blocks(struct hw_telling *telling, const char *meaning)
{
	const struct hw_site *site = telling->finding->sites;
	double freed_share = site->frees / fmax(site->allocations, 1);

	hw_line(&telling->evidence,
		"%s holds %s, in %s block%s of about %s. Of all that it allocated, "
		"%s were freed.",
		hw_is_spread(telling->finding) ? "Its largest site" : telling->culprit.text,
		HW_BYTES(site->live_bytes), HW_COUNT(site->live_blocks),
		hw_plural(site->live_blocks),
		HW_BYTES(site->live_bytes / fmax(site->live_blocks, 1)),
		freed_share > 0.99 ? "over 99%" : hw_words("%.0f%%", 100 * freed_share).text);
	if (site->oldest_age_seconds > 0)
		hw_line(&telling->evidence, "Its blocks are %s old on average, the oldest %s.%s",
			HW_SECONDS(site->mean_age_seconds), HW_SECONDS(site->oldest_age_seconds),
			meaning);
}

void hw_tell_pools(struct hw_telling *telling)
{
	const struct hw_live_facts *facts = &telling->finding->live;

	if (facts->pool_bytes == 0)
		return;
	hw_line(&telling->evidence,
		"%s of the growth is the pools that small Buffers share. One Buffer keeps its "
		"whole pool alive, %s.",
		HW_BYTES(facts->pool_bytes),
		facts->pools_traced
			? "so they count as pinned by the code whose Buffers stayed. That may be a "
			  "small function which it calls, and V8 has inlined"
			: "and may be other code's than the one named, which only began the pool");
	hw_line(&telling->advice,
		"Copy a small Buffer that must last into Buffer.allocUnsafeSlow(), "
		"which takes no pool, or keep it as a string.");
}

void hw_tell_reservation(struct hw_telling *telling)
{
	hw_line(&telling->evidence,
		"It allocated no more, but %s became resident as its pages were first written.",
		HW_BYTES(telling->finding->bytes));
	if (telling->verdict->end->ledger[HW_UNTOUCHED] < 0)
		hw_line(&telling->evidence,
			"%s of the heap is still untouched, so RSS can rise by that much with no "
			"new allocation.",
			HW_BYTES(-telling->verdict->end->ledger[HW_UNTOUCHED]));
	hw_line(&telling->advice,
		"Find what fills the buffer or table that %s reserves. Drain or bound it, or "
		"reserve only what the process can afford to fill.",
		telling->culprit.text);
}

void hw_tell_untouched(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;

	if (hw_is_partly_untouched(telling->finding))
		hw_line(&telling->evidence,
			"Of the %s that it holds, %s has not been touched, and is not resident "
			"yet.",
			HW_BYTES(site->live_bytes), HW_BYTES(site->untouched_bytes));
}
