/* The settings that are worth a trial, given what the ledger shows. */
#include <math.h>
#include <stdio.h>

#include "stats/tune/experiment.h"
#include "stats/units.h"

/* Under the saving that a winner needs, since two small parts may add up to it. */
#define LEAST_SHARE 0.03
#define LEAST_BYTES (1.5 * HW_MIB)
#define MANY_ARENAS 8

/* Returns whether the part is large enough. Where there is no ledger, anything may be. */
static bool propose(struct hw_experiment *experiment, enum hw_trial_allocator allocator,
		    enum hw_trial_family family, double bytes, const char *const *settings)
{
	const struct hw_tune_evidence *evidence = allocator == HW_ON_OWN
							  ? &experiment->native_evidence
							  : &experiment->jemalloc_evidence;

	if (evidence->known && bytes < fmax(LEAST_SHARE * evidence->rss_bytes, LEAST_BYTES))
		return false;
	for (struct hw_trial *trial; *settings; settings++)
		if ((trial = hw_experiment_add(experiment, allocator, family, *settings)))
			trial->waste_bytes = bytes;
	return true;
}

/* Gentlest first, since the first of equals wins. */
static void propose_decay(struct hw_experiment *experiment)
{
	static const char *const dirty[] = { "background_thread:true",
					     "background_thread:true,dirty_decay_ms:1000",
					     "dirty_decay_ms:0", NULL };
	static const char *const muzzy[] = {
		"background_thread:true,muzzy_decay_ms:0",
		"background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0",
		"dirty_decay_ms:0,muzzy_decay_ms:0", NULL
	};
	const struct hw_tune_evidence *evidence = &experiment->jemalloc_evidence;

	/* One trial checks a ledger that shows few freed pages. */
	if (!propose(experiment, HW_ON_JEMALLOC, HW_FAMILY_DECAY, evidence->freed_page_bytes,
		     evidence->has_muzzy_pages ? muzzy : dirty))
		hw_experiment_add(experiment, HW_ON_JEMALLOC, HW_FAMILY_DECAY, "dirty_decay_ms:0");
}

static void propose_for_jemalloc(struct hw_experiment *experiment)
{
	static const char *const arenas[] = { "narenas:4", "narenas:1", NULL };
	static const char *const caches[] = { "tcache_max:1024,tcache_nslots_small_max:20",
					      "tcache:false", NULL };
	static const char *const pad[] = { "cache_oblivious:false", NULL };
	static const char *const huge_pages[] = { "thp:never,metadata_thp:disabled", NULL };
	const struct hw_tune_evidence *evidence = &experiment->jemalloc_evidence;

	propose_decay(experiment);
	if (!evidence->known || evidence->arenas > 1)
		propose(experiment, HW_ON_JEMALLOC, HW_FAMILY_ARENAS,
			evidence->freed_page_bytes + evidence->slab_waste_bytes +
				evidence->metadata_bytes,
			arenas + (evidence->arenas <= MANY_ARENAS));
	propose(experiment, HW_ON_JEMALLOC, HW_FAMILY_THREAD_CACHE, evidence->thread_cache_bytes,
		caches);
	propose(experiment, HW_ON_JEMALLOC, HW_FAMILY_PAD, evidence->pad_bytes, pad);
	propose(experiment, HW_ON_JEMALLOC, HW_FAMILY_HUGE_PAGES, evidence->huge_page_bytes,
		huge_pages);
}

static void propose_for_glibc(struct hw_experiment *experiment)
{
	static const char *const arenas[] = { "MALLOC_ARENA_MAX:2", "MALLOC_ARENA_MAX:1", NULL };
	/* To set either threshold stops both from rising. The first leaves large blocks in the
	 * heap. */
	static const char *const risen[] = {
		"MALLOC_MMAP_THRESHOLD_:33554432,MALLOC_TRIM_THRESHOLD_:131072",
		"MALLOC_MMAP_THRESHOLD_:131072", NULL
	};
	static const char *const lowered[] = { "MALLOC_MMAP_THRESHOLD_:16384", NULL };
	static const char *const fast_bins[] = { "GLIBC_TUNABLES:glibc.malloc.mxfast=0", NULL };
	static const char *const caches[] = { "GLIBC_TUNABLES:glibc.malloc.tcache_count=1", NULL };
	const struct hw_tune_evidence *evidence = &experiment->native_evidence;
	double freed_bytes = evidence->freed_page_bytes;
	char trim[32];

	if (evidence->arenas > 1)
		propose(experiment, HW_ON_OWN, HW_FAMILY_ARENAS,
			freed_bytes + evidence->slab_waste_bytes, arenas + (evidence->arenas <= 4));
	propose(experiment, HW_ON_OWN, HW_FAMILY_THRESHOLDS, freed_bytes,
		evidence->has_raised_threshold ? risen : lowered);
	if (!evidence->has_raised_threshold)
		propose(experiment, HW_ON_OWN, HW_FAMILY_THREAD_CACHE, evidence->untrimmable_bytes,
			fast_bins);
	propose(experiment, HW_ON_OWN, HW_FAMILY_THREAD_CACHE, evidence->thread_cache_bytes,
		caches);

	/* Often enough to show within a run. */
	snprintf(trim, sizeof trim, HW_TRIM_KEY ":%s",
		 evidence->seconds >= 100  ? "10s"
		 : evidence->seconds >= 10 ? "1s"
		 : evidence->seconds >= 1  ? "100ms"
					   : "20ms");
	propose(experiment, HW_ON_OWN, HW_FAMILY_TRIM, freed_bytes - evidence->untrimmable_bytes,
		(const char *const[]){ trim, NULL });
}

void hw_experiment_propose(struct hw_experiment *experiment)
{
	if (experiment->native_evidence.allocator == HW_ALLOCATOR_GLIBC)
		propose_for_glibc(experiment);
	propose_for_jemalloc(experiment);
}
