/* Churn: short-lived blocks or objects, at a rate that costs real CPU time. */
#include "stats/churn/churn.h"

#include <math.h>

#include "stats/verdict/inquiry.h"

/* An allocation and its free, with the cache misses that they bring in a real program. */
#define CACHED_PAIR_SECONDS 25e-9
#define BINNED_PAIR_SECONDS 70e-9
#define LARGE_PAIR_SECONDS 250e-9
#define POOLED_PAIR_SECONDS 10e-9
/* Larger blocks are runs of pages, to be split and merged. */
#define MOST_BINNED_BYTES (32 << 10)
/* Making objects and filling them in, apart from collecting them: 5 GB a second. */
#define MAKING_SECONDS_PER_BYTE 0.2e-9

static double weigh_short_lived(const struct hw_profile *profile, size_t id, const void *managed)
{
	const struct hw_recorded_bucket *bucket = &profile->recording->buckets[id];
	bool wanted =
		*(const bool *)managed
			? hw_call_is_managed(profile->recording,
					     profile->attribution->call_of_stack[bucket->stack])
			: HW_LIVE_KINDS >> bucket->memory_kind & 1;

	return wanted ? profile->buckets[id].freed_bytes * hw_short_lived_share(profile, id) : 0;
}

static double pair_seconds(const struct hw_recording *recording, size_t id)
{
	uint64_t bytes = hw_class_bytes(recording->buckets[id].size_class);

	if (recording->buckets[id].memory_kind == HW_MEMORY_POOLED)
		return POOLED_PAIR_SECONDS;
	if (bytes <= recording->facts[HW_FACT_TCACHE_MAX_BYTES])
		return CACHED_PAIR_SECONDS;
	if (bytes > MOST_BINNED_BYTES)
		return LARGE_PAIR_SECONDS;
	/* tcmalloc and mimalloc have caches too, which cannot be read. */
	return hw_recording_allocator(recording) == HW_ALLOCATOR_PLAIN ? CACHED_PAIR_SECONDS
								       : BINNED_PAIR_SECONDS;
}

static struct hw_finding measure(const struct hw_inquiry *inquiry, bool managed)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_managed *heaps = &inquiry->verdict->managed;
	struct hw_finding finding = {
		.cause = HW_CHURN,
		.kind = managed ? HW_GARBAGE : HW_SHORT_LIVED,
		.shape = managed ? HW_SAWTOOTH : HW_LEVEL,
		.churn.process_cpu_seconds =
			hw_profile_last(profile)->cpu_seconds - profile->snapshots->cpu_seconds,
	};
	double cost = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		double bytes = weigh_short_lived(profile, id, &managed);
		double blocks =
			bytes > 0 ? profile->buckets[id].frees * hw_short_lived_share(profile, id)
				  : 0;

		finding.bytes += bytes;
		finding.churn.blocks_per_second += blocks / inquiry->seconds;
		cost += managed ? bytes * MAKING_SECONDS_PER_BYTE
				: blocks * pair_seconds(profile->recording, id);
	}
	/* Collections that mark a large heap are no churn, and a busy machine stretches a pause. */
	if (managed)
		cost += fmin(
			fmin(heaps->minor_pause_seconds + heaps->major_pause_seconds, cost * 5),
			finding.churn.process_cpu_seconds / 2);
	finding.churn.cpu_seconds = fmin(cost, finding.churn.process_cpu_seconds);
	finding.bytes_per_second = finding.bytes / inquiry->seconds;
	return finding;
}

/* What a function has in flight, of objects that soon die, is the churn itself. */
static bool is_garbage_in_flight(const struct hw_inquiry *inquiry, const struct hw_finding *finding)
{
	return (finding->cause == HW_WORKLOAD || finding->cause == HW_CACHE) &&
	       finding->site_count &&
	       hw_call_is_managed(inquiry->profile->recording, finding->sites->call) &&
	       finding->sites->allocated_bytes / inquiry->seconds * HW_LEAST_SECONDS / 2 >=
		       finding->bytes;
}

int hw_find_churn(struct hw_inquiry *inquiry)
{
	const struct hw_verdict *verdict = inquiry->verdict;
	struct hw_finding finding = measure(inquiry, verdict->managed.known);
	struct hw_sawtooth sawtooth;

	if (verdict->managed.known) {
		struct hw_finding native = measure(inquiry, false);

		finding = native.churn.cpu_seconds > finding.churn.cpu_seconds ? native : finding;
	}
	/* It costs time and no memory, so it is told only when memory is in order. */
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (!is_garbage_in_flight(inquiry, &verdict->findings[i]))
			return 0;

	double share = finding.churn.cpu_seconds / fmax(finding.churn.process_cpu_seconds, 1e-9);
	if (finding.churn.cpu_seconds < HW_CHURN_CORE_SHARE * inquiry->seconds ||
	    share < HW_CHURN_PROCESS_SHARE)
		return 0;
	finding.confidence =
		share > HW_SURE_FACTOR * HW_CHURN_PROCESS_SHARE && !inquiry->growth_passed_over
			? HW_HIGH
			: HW_MEDIUM;
	finding.threat_bytes = verdict->finding_count ? verdict->findings->threat_bytes + 1 : 0;
	if (verdict->operations > 0)
		finding.bytes_per_operation = finding.bytes / verdict->operations;
	if (hw_sawtooth_find(&sawtooth, inquiry->profile) == 0 && sawtooth.drops > 0) {
		finding.shape = HW_SAWTOOTH;
		finding.trend.swing_bytes = sawtooth.amplitude_bytes;
		finding.trend.period_seconds = sawtooth.period_seconds;
	}

	bool managed = finding.kind == HW_GARBAGE;
	hw_finding_rank_sites(
		inquiry, &finding,
		&(struct hw_ranking){ weigh_short_lived, &managed, .is_whole = true });
	hw_finding_add(inquiry, &finding);
	return 0;
}
