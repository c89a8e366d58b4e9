/* Churn: no memory finding, but short-lived blocks at a rate that costs real CPU time. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

/* An allocation and its free, with the cache misses that they bring in a real program. */
#define CACHED_PAIR_SECONDS 25e-9
#define UNCACHED_PAIR_SECONDS 250e-9
#define LEAST_SHARE_OF_A_CORE 0.025
#define LEAST_SHARE_OF_THE_PROCESS 0.05
#define SHORT_LIFE_SECONDS 1.0

static double short_lived_blocks(const struct hw_profile *profile, size_t id)
{
	const struct hw_source_profile *source = &profile->sources[id];
	double seconds = hw_profile_last(profile)->seconds - profile->moments->seconds;

	/* Little's law: the mean life is the number alive over the rate of deaths. */
	return source->live_blocks * seconds < SHORT_LIFE_SECONDS * source->frees ? source->frees
										  : 0;
}

static double cost_seconds(const struct hw_profile *profile, size_t id)
{
	bool cached = hw_class_bytes(profile->recording->sources[id].size_class) <=
		      profile->recording->facts[HW_FACT_TCACHE_MAX_BYTES];

	return short_lived_blocks(profile, id) *
	       (cached ? CACHED_PAIR_SECONDS : UNCACHED_PAIR_SECONDS);
}

static double weigh_short_lived(const struct hw_profile *profile, size_t id, const void *context)
{
	(void)context;
	return short_lived_blocks(profile, id) > 0 ? profile->sources[id].allocated_bytes : 0;
}

void hw_rule_churn(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	double cpu_seconds = hw_profile_last(profile)->cpu_seconds - profile->moments->cpu_seconds;
	double cost = 0, blocks = 0, bytes = 0;

	for (size_t i = 0; i < profile->source_count; i++) {
		cost += cost_seconds(profile, profile->sources_in_order[i]);
		blocks += short_lived_blocks(profile, profile->sources_in_order[i]);
		bytes += weigh_short_lived(profile, profile->sources_in_order[i], NULL);
	}
	/* A child's counts begin with its parent's. */
	if (profile->recording->facts[HW_FACT_FORKED] && profile->moments->snapshot == 0) {
		double own = 1 - profile->moments->flow.allocations /
					 fmax(hw_profile_last(profile)->flow.allocations, 1);

		cost *= own;
		blocks *= own;
		bytes *= own;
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
	hw_finding_rank_sites(inquiry, finding,
			      &(struct hw_ranking){ weigh_short_lived, NULL, false });
	snprintf(finding->summary, sizeof finding->summary,
		 "No growth stands out, but %s short-lived blocks a second, led by %s, cost CPU "
		 "time.",
		 HW_COUNT(blocks / inquiry->seconds), HW_CULPRIT(inquiry, finding));
	hw_line(&finding->evidence, "%s passes through blocks that live less than a second.",
		HW_RATE(finding->bytes_per_second));
	hw_line(&finding->evidence,
		"Allocating and freeing them takes roughly %.0f%% of the process's %s of CPU time.",
		100 * fmin(cost / fmax(cpu_seconds, 1e-9), 1), HW_SECONDS(cpu_seconds));
	hw_line(&finding->evidence, "%s rules out a leak faster than %s.",
		HW_SECONDS(inquiry->seconds),
		HW_RATE(inquiry->verdict->least_leak_bytes_per_second));
	hw_line(&finding->advice,
		"Have %s reuse a buffer or take its blocks from a pool, in place of allocating "
		"each time.",
		HW_CULPRIT(inquiry, finding));
}
