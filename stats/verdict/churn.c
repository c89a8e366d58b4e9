/* Churn: no memory finding, but short-lived blocks at a rate that costs real CPU time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/churn/churn.h"
#include "stats/verdict/rules.h"

/* An allocation and its free, with the cache misses that they bring in a real program. */
#define CACHED_PAIR_SECONDS 25e-9
#define UNCACHED_PAIR_SECONDS 250e-9
#define LEAST_SHARE_OF_A_CORE 0.025
#define LEAST_SHARE_OF_THE_PROCESS 0.05

static double short_lived_blocks(const struct hw_profile *profile, size_t id)
{
	return profile->recording->buckets[id].memory_kind == HW_MEMORY_HEAP
		       ? profile->buckets[id].frees * hw_short_lived_share(profile, id)
		       : 0;
}

static double cost_seconds(const struct hw_profile *profile, size_t id)
{
	bool cached = hw_class_bytes(profile->recording->buckets[id].size_class) <=
		      profile->recording->facts[HW_FACT_TCACHE_MAX_BYTES];

	return short_lived_blocks(profile, id) *
	       (cached ? CACHED_PAIR_SECONDS : UNCACHED_PAIR_SECONDS);
}

static double weigh_short_lived(const struct hw_profile *profile, size_t id, const void *context)
{
	(void)context;
	return short_lived_blocks(profile, id) > 0
		       ? profile->buckets[id].freed_bytes * hw_short_lived_share(profile, id)
		       : 0;
}

static void advise(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	struct hw_churn churn;

	if (hw_churn_build(&churn, inquiry->profile, inquiry->verdict->end, HW_GROUP_BY_FUNCTION,
			   HW_FINDING_SITES) == 0) {
		for (size_t i = 0; i < churn.group_count && finding->advice.count < 2; i++)
			if (churn.groups[i].pattern != HW_PATTERN_SURVIVES &&
			    (finding->advice.count == 0 || churn.groups[i].share >= 0.2))
				hw_line(&finding->advice, "%s", churn.groups[i].advice);
		if (churn.sawtooth.drops > 0) {
			finding->shape = HW_SAWTOOTH;
			hw_line(&finding->evidence, "Live memory climbs by %s and drops, every %s.",
				HW_BYTES(churn.sawtooth.amplitude_bytes),
				HW_SECONDS(churn.sawtooth.period_seconds));
		}
	}
	hw_line(&finding->advice,
		"`heapwhy churn` shows the rates and lifetimes, by line, module or label.");
	free(churn.groups);
}

void hw_tell_churn_cost(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			const char *work, double cpu_seconds)
{
	hw_line(&finding->evidence,
		"%s them takes roughly %s, %.0f%% of the process's %s of CPU time.", work,
		HW_SECONDS(finding->cpu_seconds),
		100 * finding->cpu_seconds / fmax(cpu_seconds, 1e-9), HW_SECONDS(cpu_seconds));
	hw_line(&finding->evidence, "%s rules out a leak faster than %s.",
		HW_SECONDS(inquiry->seconds),
		HW_RATE(inquiry->verdict->least_leak_bytes_per_second));
}

void hw_rule_churn(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	double cpu_seconds =
		hw_profile_last(profile)->cpu_seconds - profile->snapshots->cpu_seconds;
	double cost = 0, blocks = 0, bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		cost += cost_seconds(profile, profile->buckets_in_order[i]);
		blocks += short_lived_blocks(profile, profile->buckets_in_order[i]);
		bytes += weigh_short_lived(profile, profile->buckets_in_order[i], NULL);
	}
	if (inquiry->verdict->finding_count > 0 ||
	    cost < LEAST_SHARE_OF_A_CORE * inquiry->seconds ||
	    cost < LEAST_SHARE_OF_THE_PROCESS * cpu_seconds)
		return;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_CHURN, bytes);
	finding->shape = HW_LEVEL;
	finding->confidence =
		cost > 3 * LEAST_SHARE_OF_THE_PROCESS * cpu_seconds ? HW_HIGH : HW_MEDIUM;
	finding->bytes_per_second = bytes / inquiry->seconds;
	finding->cpu_seconds = fmin(cost, cpu_seconds);
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_short_lived, NULL, false });
	snprintf(finding->summary, sizeof finding->summary,
		 "No growth stands out, but %s short-lived blocks a second, led by %s, cost CPU "
		 "time.",
		 HW_COUNT(blocks / inquiry->seconds), HW_CULPRIT(inquiry, finding));
	hw_line(&finding->evidence, "%s passes through blocks that live less than a second.",
		HW_RATE(finding->bytes_per_second));
	hw_tell_churn_cost(inquiry, finding, "Allocating and freeing", cpu_seconds);
	advise(inquiry, finding);
}
