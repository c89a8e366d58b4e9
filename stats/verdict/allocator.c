/* The allocator's own share: freed pages that it keeps, caches, rounding and huge pages. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define PART_SHARE 0.12
#define DIRTY_SHARE 0.2
/* Sizes drawn at random lose about a tenth to rounding, and the worst lose a fifth. */
#define UNUSUAL_ROUNDING 0.155

enum part {
	DIRTY,
	THREAD_CACHE,
	ROUNDING,
	HUGE_PAGES,
	METADATA,
	PARTS
};

struct parts {
	double bytes[PARTS];
	double pad_bytes; /* of the rounding */
};

static double in_slabs_and_blocks(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->ledger[HW_LIVE] + snapshot->ledger[HW_ROUNDING] +
			snapshot->ledger[HW_SLAB_WASTE]);
}

/* How many bytes of pages the heap has let go of lately, and so may soon want again. */
static double recently_released(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_snapshot *last = hw_profile_last(profile), *snapshot = last;
	double recent = fmax(0.15 * inquiry->seconds,
			     inquiry->motion.falls > 1 ? 1.1 * inquiry->motion.period_seconds : 0);
	double highest = in_slabs_and_blocks(last), lowest = highest;

	/* A leak's old buffers are left behind at each of its steps. */
	if (hw_finding_of(inquiry, HW_LEAK) && hw_finding_of(inquiry, HW_LEAK)->shape == HW_STEPS)
		recent = inquiry->seconds / 2;
	/* jemalloc would have purged what is older, had the process not been idle. */
	for (recent = fmin(recent, 20);
	     snapshot > profile->snapshots &&
	     (last - snapshot < 2 || last->seconds - snapshot->seconds < recent);) {
		highest = fmax(highest, in_slabs_and_blocks(--snapshot));
		lowest = fmin(lowest, in_slabs_and_blocks(snapshot));
	}
	/* Waves that are still coming leave pages behind at every ebb, and do not reuse them all.
	 */
	if (inquiry->motion.falls > 0 && inquiry->motion.shape != HW_SPIKE &&
	    highest - lowest > inquiry->motion.swing_bytes / 4)
		return 2 * inquiry->motion.swing_bytes * inquiry->motion.falls;
	return 1.5 * fmax(highest - in_slabs_and_blocks(last), 0) +
	       2 * (last->large_freed_bytes - snapshot->large_freed_bytes);
}

static double still_seconds(const struct hw_inquiry *inquiry, double dirty)
{
	const struct hw_snapshot *last = hw_profile_last(inquiry->profile), *snapshot = last;

	while (snapshot > inquiry->profile->snapshots &&
	       fabs(in_slabs_and_blocks(snapshot - 1) - in_slabs_and_blocks(last)) < dirty / 10)
		snapshot--;
	return last->seconds - snapshot->seconds;
}

struct rounding {
	const struct hw_inquiry *inquiry;
	double pad_bytes; /* for each large block */
};

/* Rounding on blocks that leak, or are a cache's, is that finding's. */
static double weigh_rounding(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct rounding *rounding = context;
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	unsigned size_class = profile->recording->buckets[id].size_class;
	double each = (double)hw_class_bytes(size_class);

	/* The end of a very large block is never touched. */
	if (rounding->inquiry->claims[hw_profile_call_site_of(profile, id)].cause != HW_HEALTHY ||
	    each > 256 * HW_KIB)
		return 0;
	each += profile->recording->slabs[size_class][HW_SLAB_REGIONS] ? 0 : rounding->pad_bytes;
	return fmax(bucket->live_blocks * each - bucket->live_bytes, 0);
}

static void measure_rounding(const struct hw_inquiry *inquiry, const struct rounding *rounding,
			     struct parts *parts)
{
	const struct hw_profile *profile = inquiry->profile;
	double lost = 0, live = 0, untouched = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		double weight = weigh_rounding(profile, id, rounding);

		lost += weight;
		live += weight > 0 ? bucket->live_bytes : 0;
		untouched += weight * bucket->untouched_bytes / fmax(bucket->live_bytes, 1);
		if (weight > 0 &&
		    !profile->recording
			     ->slabs[profile->recording->buckets[id].size_class][HW_SLAB_REGIONS])
			parts->pad_bytes += bucket->live_blocks * rounding->pad_bytes;
	}
	if (lost > UNUSUAL_ROUNDING * (lost + live))
		parts->bytes[ROUNDING] = hw_resident_part(
			inquiry, fmin(lost - untouched, (double)inquiry->ledger[HW_ROUNDING]));
}

static void tell_dirty(const struct hw_inquiry *inquiry, struct hw_finding *finding, double bytes)
{
	const uint64_t *facts = inquiry->profile->recording->facts;
	bool muzzy = inquiry->ledger[HW_MUZZY] > inquiry->ledger[HW_DIRTY];
	const char *decay = muzzy ? "muzzy_decay_ms" : "dirty_decay_ms";
	uint64_t decay_ms = facts[muzzy ? HW_FACT_MUZZY_DECAY_MS : HW_FACT_DIRTY_DECAY_MS];

	hw_line(&finding->evidence,
		"%s of %s pages hold no live block. The heap has been still for %s, and they have "
		"not come back.",
		HW_BYTES(bytes), muzzy ? "muzzy" : "dirty",
		HW_SECONDS(still_seconds(inquiry, bytes)));
	if (decay_ms == 0)
		hw_line(&finding->evidence, "Purging is turned off: %s is -1.", decay);
	else if (!facts[HW_FACT_BACKGROUND_THREAD])
		hw_line(&finding->evidence,
			"jemalloc purges over %s, and only while the program calls it, so an idle "
			"process never does.",
			HW_SECONDS((double)(decay_ms - 1) / 1e3));
	hw_line(&finding->advice,
		"Set MALLOC_CONF=background_thread:true,%s so that freed pages go back to the "
		"kernel, even when the process is idle.",
		muzzy ? "dirty_decay_ms:1000,muzzy_decay_ms:0" : "dirty_decay_ms:1000");
}

static void tell_part(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      const struct parts *parts, enum part part)
{
	const struct hw_profile *profile = inquiry->profile;
	double bytes = parts->bytes[part],
	       threads = fmax((double)profile->end.gauges[HW_GAUGE_THREAD_COUNT], 1);
	double arenas = fmin((double)profile->end.gauges[HW_GAUGE_ARENA_COUNT], threads);
	const struct hw_site *site = &finding->sites[0];

	if (part == DIRTY) {
		tell_dirty(inquiry, finding, bytes);
	} else if (part == THREAD_CACHE) {
		hw_line(&finding->evidence,
			"The caches of %.0f threads hold %s of freed blocks, %s each.", threads,
			HW_BYTES(bytes), HW_BYTES(bytes / threads));
		hw_line(&finding->advice,
			"Set "
			"MALLOC_CONF=tcache_max:1024,tcache_nslots_small_max:20,background_thread:"
			"true,dirty_decay_ms:1000 to shrink the caches, and give back what they "
			"let go of. Or run fewer threads.");
	} else if (part == HUGE_PAGES) {
		hw_line(&finding->evidence,
			"Transparent huge pages keep %s resident that jemalloc has given up or "
			"never used.",
			HW_BYTES(bytes));
		hw_line(&finding->advice, "Set MALLOC_CONF=thp:never,metadata_thp:disabled.");
	} else if (part == METADATA) {
		hw_line(&finding->evidence,
			"jemalloc's metadata takes %s, for %.0f threads in %.0f arenas.",
			HW_BYTES(bytes), threads, arenas);
	} else if (parts->pad_bytes > bytes / 2) {
		hw_line(&finding->evidence,
			"Rounding takes %s, mostly the extra page that jemalloc gives each large "
			"block.",
			HW_BYTES(bytes));
		hw_line(&finding->advice,
			"Have %s take fewer and larger blocks, or blocks of 14 KiB or less, which "
			"get no such page. From jemalloc 5.3.1, MALLOC_CONF=cache_oblivious:false "
			"drops it.",
			HW_CULPRIT(inquiry, finding));
	} else if (finding->site_count) {
		double blocks = fmax(site->live_blocks, 1), asked = site->live_bytes / blocks;
		unsigned size_class = hw_class_of((uint64_t)fmin(asked, 0x1p50));

		hw_line(&finding->evidence,
			"Rounding up to size classes takes %s: %s asks for %.0f bytes, and is "
			"given %.0f.",
			HW_BYTES(bytes), HW_CULPRIT(inquiry, finding), asked,
			asked + site->weight / blocks);
		hw_line(&finding->advice,
			"Have %s pack several objects into one block, or trim each to the size "
			"class below%s%s.",
			HW_CULPRIT(inquiry, finding), size_class > 1 ? ", " : "",
			size_class > 1 ? HW_BYTES(hw_class_bytes(size_class - 1)) : "");
	}
	if ((part == DIRTY && arenas > 8) || part == METADATA)
		hw_line(&finding->advice,
			"Each of the %.0f arenas in use keeps pages of its own. Set "
			"MALLOC_CONF=narenas:2 to share them.",
			arenas);
}

static void measure(struct hw_inquiry *inquiry, const struct rounding *rounding,
		    struct parts *parts)
{
	const int64_t *ledger = inquiry->ledger;
	double dirty = hw_resident_part(inquiry, (double)(ledger[HW_DIRTY] + ledger[HW_MUZZY]));

	inquiry->moving_dirty_bytes = fmin(dirty, recently_released(inquiry));
	parts->bytes[DIRTY] = dirty - inquiry->moving_dirty_bytes;
	parts->bytes[THREAD_CACHE] = hw_resident_part(inquiry, (double)ledger[HW_THREAD_CACHE]);
	/* Where the system always uses them, even an empty heap takes a few. */
	parts->bytes[HUGE_PAGES] =
		(double)ledger[HW_HUGE_PAGES] >= 12 * HW_MIB ? (double)ledger[HW_HUGE_PAGES] : 0;
	/* A twentieth of the heap is the metadata that its blocks need. */
	parts->bytes[METADATA] =
		(double)(ledger[HW_METADATA] + ledger[HW_UNTOUCHED]) -
		(in_slabs_and_blocks(hw_profile_last(inquiry->profile)) + dirty) / 20;
	measure_rounding(inquiry, rounding, parts);
	for (enum part part = 0; part < PARTS; part++)
		if (!hw_is_material(inquiry, parts->bytes[part],
				    part == DIRTY ? DIRTY_SHARE : PART_SHARE))
			parts->bytes[part] = 0;
}

static enum part largest_part(const struct parts *parts)
{
	enum part largest = 0;

	for (enum part part = 0; part < PARTS; part++)
		largest = parts->bytes[part] > parts->bytes[largest] ? part : largest;
	return largest;
}

void hw_rule_allocator(struct hw_inquiry *inquiry)
{
	static const struct {
		const char *name;
		unsigned terms;
	} kinds[PARTS] = {
		[DIRTY] = { "freed pages that jemalloc has not given back",
			    1u << HW_DIRTY | 1u << HW_MUZZY },
		[THREAD_CACHE] = { "freed blocks in jemalloc's thread caches",
				   1u << HW_THREAD_CACHE },
		[ROUNDING] = { "the rounding of requests up to jemalloc's sizes",
			       1u << HW_ROUNDING },
		[HUGE_PAGES] = { "the unused parts of huge pages", 1u << HW_HUGE_PAGES },
		[METADATA] = { "jemalloc's metadata", 1u << HW_METADATA },
	};
	const struct rounding rounding = { inquiry, hw_ledger_pad_bytes(
							    HW_FIGURES(&inquiry->profile->end)) };
	struct parts parts = { .pad_bytes = 0 };
	double total = 0;

	measure(inquiry, &rounding, &parts);
	for (enum part part = 0; part < PARTS; part++)
		total += parts.bytes[part];
	if (total == 0)
		return;

	enum part largest = largest_part(&parts);
	bool tunable = total > parts.bytes[ROUNDING];
	struct hw_finding *finding = hw_finding_add(inquiry, HW_ALLOCATOR, total);
	hw_finding_follow_terms(inquiry, finding, kinds[largest].terms);
	finding->confidence = total > 0.3 * inquiry->rss_bytes ? HW_HIGH : HW_MEDIUM;
	if (parts.bytes[ROUNDING] > 0)
		hw_finding_rank_sites(inquiry, finding,
				      &(struct hw_ranking){ weigh_rounding, &rounding, false });
	snprintf(finding->summary, sizeof finding->summary, "%s, %.0f%% of RSS, is %s.",
		 HW_BYTES(parts.bytes[largest]), 100 * parts.bytes[largest] / inquiry->rss_bytes,
		 kinds[largest].name);
	for (; parts.bytes[largest] > 0; largest = largest_part(&parts)) {
		tell_part(inquiry, finding, &parts, largest);
		parts.bytes[largest] = 0;
	}
	if (tunable)
		hw_line(&finding->advice, "`heapwhy tune -- COMMAND` tries such settings, and "
					  "measures what each saves and costs.");
}
