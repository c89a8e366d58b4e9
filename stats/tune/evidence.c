#include "stats/tune/evidence.h"

#include <math.h>

static double freed_page_bytes(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->ledger[HW_DIRTY] + snapshot->ledger[HW_MUZZY]);
}

static double pad_bytes(const struct hw_profile *profile)
{
	double large_blocks = 0;

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		if (!profile->recording->slabs[size_class][HW_SLAB_REGIONS])
			large_blocks += (double)profile->end.bins[size_class][HW_BIN_BLOCKS];
	return large_blocks * hw_ledger_pad_bytes(HW_FIGURES(&profile->end));
}

/* Threads may have ended before the last snapshot, and left their arenas behind. */
static double arenas_used(const struct hw_profile *profile)
{
	double threads =
		fmax((double)hw_recording_highest(profile->recording, HW_GAUGE_THREAD_COUNT), 1);

	if (hw_recording_allocator(profile->recording) == HW_ALLOCATOR_GLIBC)
		threads = INFINITY;
	return fmin(threads, (double)profile->end.gauges[HW_GAUGE_ARENA_COUNT]);
}

void hw_tune_evidence_gather(struct hw_tune_evidence *evidence, const struct hw_profile *profile,
			     const struct hw_verdict *verdict, double teardown_seconds)
{
	const struct hw_snapshot *end = hw_profile_last(profile);
	const uint64_t *facts = profile->recording->facts;
	double rss = (double)(end->rss_bytes - end->ledger[HW_PROFILER]);
	double freed = fmax(freed_page_bytes(end), freed_page_bytes(profile->peak_snapshot ?: end));

	if (facts[HW_FACT_BYPASSED]) {
		*evidence = (struct hw_tune_evidence){
			.allocator = facts[HW_FACT_BYPASSED] == HW_BYPASS_JEMALLOC_FIRST
					     ? HW_ALLOCATOR_JEMALLOC
					     : HW_ALLOCATOR_PLAIN,
			.has_own_malloc = facts[HW_FACT_BYPASSED] == HW_BYPASS_OWN_MALLOC
		};
		return;
	}
	*evidence = (struct hw_tune_evidence){
		.known = true,
		.allocator = hw_recording_allocator(profile->recording),
		.rss_bytes = rss,
		.peak_bytes = profile->peak_rss_bytes,
		.live_bytes = (double)end->ledger[HW_LIVE],
		.freed_page_bytes = fmin(freed, profile->peak_rss_bytes),
		.thread_cache_bytes = (double)end->ledger[HW_THREAD_CACHE],
		.metadata_bytes = (double)end->ledger[HW_METADATA],
		.slab_waste_bytes = (double)end->ledger[HW_SLAB_WASTE],
		.pad_bytes = pad_bytes(profile),
		.huge_page_bytes = (double)end->ledger[HW_HUGE_PAGES],
		.has_muzzy_pages = end->ledger[HW_MUZZY] > 0,
		.untrimmable_bytes = (double)profile->end.gauges[HW_GAUGE_UNTRIMMABLE],
		.has_raised_threshold =
			profile->end.gauges[HW_GAUGE_MMAP_THRESHOLD] > HW_FIRST_MMAP_THRESHOLD,
		.arenas = arenas_used(profile),
		.seconds = end->seconds,
		.teardown_share = teardown_seconds / fmax(end->seconds + teardown_seconds, 1e-3),
		.cause = verdict->cause,
		.leaks = verdict->cause == HW_LEAK ||
			 (verdict->cause == HW_NON_HEAP && verdict->findings[0].growing),
	};
}

double hw_tune_evidence_waste_bytes(const struct hw_tune_evidence *evidence)
{
	return evidence->freed_page_bytes + evidence->thread_cache_bytes +
	       evidence->metadata_bytes + evidence->slab_waste_bytes + evidence->pad_bytes +
	       evidence->huge_page_bytes;
}
