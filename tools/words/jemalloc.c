/* What is said of jemalloc's waste. Advice is for its version, and for its state after a fork. */
#include <math.h>
#include <stdio.h>

#include "tools/words/allocators.h"

#define LEAST_CLASS_STEP_BYTES 16

/* A recording with no version is taken to be of 5.3.0. */
static bool is_older_than(const struct hw_profile *profile, const char *version)
{
	return strverscmp(profile->recording->allocator_version ?: "5.3.0", version) < 0;
}

/* A child of fork has none, whatever MALLOC_CONF says, unless it starts them itself. */
static bool has_background_threads(const struct hw_profile *profile)
{
	const uint64_t *facts = profile->recording->facts;
	uint64_t count = profile->end.gauges[HW_GAUGE_BACKGROUND_THREAD_COUNT];

	return count ? count > 1 : facts[HW_FACT_BACKGROUND_THREAD] && !facts[HW_FACT_FORKED];
}

/* The settings that have freed pages go back soon, also in a process that is idle. */
static const char *purge_settings(const struct hw_profile *profile)
{
	if (profile->recording->facts[HW_FACT_FORKED] && !has_background_threads(profile))
		return "dirty_decay_ms:0,muzzy_decay_ms:0";
	return profile->recording->facts[HW_FACT_MUZZY_DECAY_MS] == 1
		       ? "background_thread:true,dirty_decay_ms:1000"
		       : "background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0";
}

static const char *purging(const struct hw_profile *profile)
{
	static char sentence[HW_LINE_BYTES];

	snprintf(sentence, sizeof sentence,
		 "Set MALLOC_CONF=%s so that freed pages go back to the kernel, even when the "
		 "process is idle.",
		 purge_settings(profile));
	return sentence;
}

/* In single quotes unless it is plain, since a name may hold anything. */
static void quote_for_shell(char *quoted, size_t size, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:@/.+-";
	const char *quote = word[strspn(word, plain)] ? "'" : "";
	char *end = stpcpy(quoted, quote);

	for (; *word && end + 6 < quoted + size; word++)
		end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
	stpcpy(end, quote);
}

static void advise_on_survivors(struct hw_telling *telling)
{
	const struct hw_recording *recording = telling->profile->recording;
	const struct hw_call *call = telling->finding->sites[0].call;
	char target[HW_LINE_BYTES / 2], quoted[HW_LINE_BYTES - 160];

	hw_line(&telling->advice,
		"Keep the long-lived blocks of %s apart from short-lived ones: take them from a "
		"pool, or from an arena of their own, by putting "
		"heapwhy_isolate_begin() and heapwhy_isolate_end() around their allocation.",
		telling->culprit.text);
	if (!call || !call->function)
		return;
	if (recording->isolated && strstr(call->function, recording->isolated)) {
		hw_line(&telling->evidence, "They already have an arena of their own, so it is "
					    "their own short-lived siblings that leave the gaps.");
		return;
	}

	const struct hw_module_identity *module =
		&recording->modules[recording->frames[call->frame].module];
	bool in_library = strstr(hw_module_name(module), ".so");
	if (module->named ||
	    (size_t)snprintf(target, sizeof target, "%s%s%s", call->function, in_library ? "@" : "",
			     in_library ? module->path : "") >= sizeof target)
		return;
	quote_for_shell(quoted, sizeof quoted, target);
	hw_line(&telling->advice,
		"To see what an arena of their own would save, with no rebuild: `heapwhy run -o "
		"isolated.hw --isolate %s -- COMMAND`, then `heapwhy diff`.",
		quoted);
}

static void tell_pinned(struct hw_telling *telling)
{
	const struct hw_slab_facts *slabs = &telling->finding->slabs;

	hw_line(&telling->evidence,
		"The %s slabs of the %.0f-byte class are %.0f%% full, and waste %s.",
		HW_COUNT(slabs->slabs), (double)hw_class_bytes(slabs->size_class),
		100 * slabs->fullness, HW_BYTES(slabs->waste_bytes));
	if (slabs->wasteful_classes > 1)
		hw_line(&telling->evidence,
			"The waste is spread over %u size classes, and one class cannot use "
			"another's free regions.",
			slabs->wasteful_classes);
	if (!telling->profile->recording->facts[HW_FACT_CAN_ASK_SLABS])
		hw_line(&telling->evidence, "This jemalloc cannot say how full a block's slab is.");
}

static void tell_dirty(struct hw_telling *telling)
{
	const uint64_t *facts = telling->profile->recording->facts;
	const int64_t *ledger = telling->verdict->end->ledger;
	bool muzzy = ledger[HW_MUZZY] > ledger[HW_DIRTY];
	uint64_t decay_ms = facts[muzzy ? HW_FACT_MUZZY_DECAY_MS : HW_FACT_DIRTY_DECAY_MS];

	hw_line(&telling->evidence,
		"%s of %s pages hold no live block. The heap has been still for %s, and they have "
		"not come back.",
		HW_BYTES(telling->finding->bytes), muzzy ? "muzzy" : "dirty",
		HW_SECONDS(telling->finding->allocator.still_seconds));
	if (decay_ms == 0)
		hw_line(&telling->evidence, "Purging is turned off: %s is -1.",
			muzzy ? "muzzy_decay_ms" : "dirty_decay_ms");
	else if (!has_background_threads(telling->profile))
		hw_line(&telling->evidence,
			"jemalloc purges over %s, and only while the program calls it, so an idle "
			"process never does.",
			HW_SECONDS((double)(decay_ms - 1) / 1e3));
	hw_line(&telling->advice, "%s", purging(telling->profile));
	if (facts[HW_FACT_FORKED] && !has_background_threads(telling->profile))
		hw_line(&telling->advice, "jemalloc's background threads do not survive a fork. To "
					  "purge at less cost, "
					  "start them in each worker: call "
					  "mallctl(\"background_thread\") with true.");
}

static void tell_rounding(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_site *site = finding->sites;
	double blocks = fmax(site->live_blocks, 1), asked = site->live_bytes / blocks;
	double page = (double)telling->profile->recording->facts[HW_FACT_PAGE_BYTES];
	unsigned size_class = hw_class_of((uint64_t)fmin(asked, 0x1p50));

	if (finding->allocator.pad_bytes > finding->bytes / 2) {
		hw_line(&telling->evidence,
			"Rounding takes %s: %s asks for %.0f bytes, and a large block spans one "
			"page more than it needs.",
			HW_BYTES(finding->bytes), telling->culprit.text, asked);
		hw_line(&telling->advice,
			"Have %s take fewer and larger blocks, or blocks of 14 KiB or less, which "
			"get no such page.%s",
			telling->culprit.text,
			is_older_than(telling->profile, "5.3.1") ||
					ceil(asked / page) * page - asked > page / 2
				? ""
				: " Or set MALLOC_CONF=cache_oblivious:false to drop it.");
	} else if (finding->site_count) {
		hw_line(&telling->evidence,
			"Rounding up to size classes takes %s: %s asks for %.0f bytes, and is "
			"given %.0f.",
			HW_BYTES(finding->bytes), telling->culprit.text, asked,
			asked + site->weight / blocks);
		/* No class is so far above the one before it. */
		if (site->weight / blocks > fmax(asked / 2, LEAST_CLASS_STEP_BYTES))
			hw_line(&telling->advice,
				"Have %s ask for a smaller alignment, or pack several objects into "
				"one block.",
				telling->culprit.text);
		else
			hw_line(&telling->advice,
				"Have %s pack several objects into one block, or trim each to the "
				"size class below%s%s.",
				telling->culprit.text, size_class > 1 ? ", " : "",
				size_class > 1 ? HW_BYTES(hw_class_bytes(size_class - 1)) : "");
	}
}

static void tell_waste(struct hw_telling *telling)
{
	const struct hw_profile *profile = telling->profile;
	enum hw_kind kind = telling->finding->kind;
	double bytes = telling->finding->bytes,
	       threads = fmax((double)profile->end.gauges[HW_GAUGE_THREAD_COUNT], 1);
	double arenas = fmin((double)profile->end.gauges[HW_GAUGE_ARENA_COUNT], threads);

	if (kind == HW_SIZE_ROUNDING) {
		tell_rounding(telling);
	} else if (kind == HW_DIRTY_PAGES) {
		tell_dirty(telling);
	} else if (kind == HW_THREAD_CACHES) {
		hw_line(&telling->advice,
			"Set MALLOC_CONF=%s,%s to shrink the caches, and give back what they let "
			"go "
			"of. Or run fewer threads.",
			is_older_than(profile, "5.3")
				? "tcache:false"
				: "tcache_max:1024,tcache_nslots_small_max:20",
			purge_settings(profile));
	} else if (kind == HW_UNUSED_HUGE_PAGES) {
		hw_line(&telling->evidence,
			"Transparent huge pages keep %s resident that jemalloc has given up or "
			"never used.",
			HW_BYTES(bytes));
		hw_line(&telling->advice, "Set MALLOC_CONF=thp:never,metadata_thp:disabled.");
	} else {
		hw_line(&telling->evidence,
			"jemalloc's metadata takes %s, for %.0f threads in %.0f arenas.",
			HW_BYTES(bytes), threads, arenas);
	}
	if ((kind == HW_DIRTY_PAGES && arenas > 8) || (kind == HW_ALLOCATOR_METADATA && arenas > 2))
		hw_line(&telling->advice,
			"Each of the %.0f arenas in use keeps pages of its own. Set "
			"MALLOC_CONF=narenas:2 to share them.",
			arenas);
}

const struct hw_allocator_words hw_jemalloc_words = {
	.tell_waste = tell_waste,
	.purging = purging,
	.pinned_place = "in slabs",
	.rebuilding = "into new blocks in a fresh arena, or reload them, and free the old ones",
	.tell_pinned = tell_pinned,
	.advise_on_survivors = advise_on_survivors,
};
