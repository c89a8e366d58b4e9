/* Findings about churn. */
#include <math.h>
#include <stdlib.h>

#include "stats/own_code.h"
#include "tools/words/churn.h"
#include "tools/words/verdict.h"

static void tell_garbage(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_managed *heaps = &telling->verdict->managed;
	const char *name = telling->culprit.text;

	hw_sum_up(telling,
		  "No growth stands out, but %s of short-lived JavaScript objects, led by %s, "
		  "keeps the garbage collector busy.",
		  HW_RATE(finding->bytes_per_second), name);
	hw_line(&telling->evidence,
		"%s makes %.0f%% of them, and they are collected within a second.", name,
		100 * finding->sites->weight / finding->bytes);
	hw_line(&telling->evidence,
		"Collecting garbage paused the program for %s, %.1f%% of the time, in %s "
		"collections.",
		HW_SECONDS(heaps->minor_pause_seconds + heaps->major_pause_seconds),
		100 * heaps->pause_share, HW_COUNT(heaps->minor_count + heaps->major_count));
	if (hw_own_call_of(telling->profile->attribution, finding->sites) != finding->sites->call)
		hw_line(&telling->advice,
			"That is in %.100s, and not the app's own code. Call it less often, as by "
			"keeping what it builds from one request to the next.",
			finding->sites->call->module);
	else
		hw_line(&telling->advice,
			"Have %s reuse objects, arrays and Buffers from one call to the next, or "
			"keep its "
			"numbers in typed arrays.",
			name);
	if (heaps->major_pause_seconds > heaps->minor_pause_seconds || heaps->pause_share > 0.1)
		hw_line(&telling->advice, "Smaller batches, or a larger --max-semi-space-size, let "
					  "more of them die young, which costs the least.");
}

/* Sites are ranked by bytes, but malloc's time goes by blocks. */
static void advise_on_groups(struct hw_telling *telling, const struct hw_churn *churn)
{
	const struct hw_recording *recording = telling->profile->recording;

	for (size_t i = 1; i < churn->group_count; i++)
		if (churn->groups[i].allocations > 0.6 * churn->allocations &&
		    churn->groups[i].pattern != HW_PATTERN_SURVIVES)
			hw_line(&telling->advice,
				"Most of the blocks, and so of the time, are another site's. %s",
				hw_churn_group_in_words(recording, churn, &churn->groups[i])
					.advice);
	for (size_t i = 0; i < churn->group_count && telling->advice.count < 2; i++)
		if (churn->groups[i].pattern != HW_PATTERN_SURVIVES &&
		    (telling->advice.count == 0 || churn->groups[i].share >= 0.2))
			hw_line(&telling->advice, "%s",
				hw_churn_group_in_words(recording, churn, &churn->groups[i])
					.advice);
}

static void tell_short_lived(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	struct hw_churn churn;

	hw_sum_up(telling,
		  "No growth stands out, but %s short-lived blocks a second, led by %s, cost CPU "
		  "time.",
		  HW_COUNT(finding->churn.blocks_per_second), telling->culprit.text);
	hw_line(&telling->evidence, "%s passes through blocks that live less than a second.",
		HW_RATE(finding->bytes_per_second));
	if (finding->shape == HW_SAWTOOTH)
		hw_line(&telling->evidence, "Live memory climbs by %s and drops, every %s.",
			HW_BYTES(finding->trend.swing_bytes),
			HW_SECONDS(finding->trend.period_seconds));
	if (hw_churn_build(&churn, telling->profile, telling->verdict->end, HW_GROUP_BY_FUNCTION,
			   HW_FINDING_SITES) == 0)
		advise_on_groups(telling, &churn);
	free(churn.groups);
}

void hw_tell_churn(struct hw_telling *telling)
{
	const struct hw_churn_facts *facts = &telling->finding->churn;
	bool garbage = telling->finding->kind == HW_GARBAGE;

	(garbage ? tell_garbage : tell_short_lived)(telling);
	/* The cost is a model's, and is cut off at the whole. */
	hw_line(&telling->evidence,
		"At their usual cost, %s them would take %s of the process's %s of CPU time.",
		garbage ? "making and collecting" : "allocating and freeing",
		facts->cpu_seconds >= facts->process_cpu_seconds
			? "most"
			: hw_words("roughly %s, %.0f%%", HW_SECONDS(facts->cpu_seconds),
				   100 * facts->cpu_seconds / facts->process_cpu_seconds)
				  .text,
		HW_SECONDS(facts->process_cpu_seconds));
	hw_line(&telling->evidence, "%s rules out a leak faster than %s.",
		HW_SECONDS(telling->verdict->seconds),
		HW_RATE(telling->verdict->least_leak_bytes_per_second));
	hw_line(&telling->advice, "`heapwhy churn` shows the rates and lifetimes, by %s.",
		garbage ? "function, file or package" : "line, module or label");
}
